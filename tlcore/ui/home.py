"""The Home page."""

import streamlit as st

from tlcore.course.contents import FOUNDATIONS, TITLES, TRACKS, WHOLE, chapters_of, minutes_of
from tlcore.ui.headings import bookmark
from tlcore.ui.navigation import PAGES, go_to, link

PURPOSES = {
    "power_set": "PSF-MSTL: label a new domain from several labelled ones.",
    "adaptation_machine": "DAM: combine the sources' classifiers, with a few target labels or none.",
    "self_transfer": "sTL: recommend from ratings and unrated clicks.",
    "method": "Watch any other method, or your own, and overlay several.",
    "shift": "See whether, where and how a target differs from its sources.",
    "data": "Upload your own tables, pictures or ratings, and take predictions away.",
}


def show() -> None:
    st.title("Transfer Lab", anchor=False)
    st.markdown(
        "Transfer learning uses labelled data from some places, the sources, to predict in another, the "
        "target. It can help a lot, and it can do harm. Here you watch its methods at work, step by step, "
        "always beside what no transfer would give."
    )
    for column, (page, purpose) in zip(st.columns(len(PURPOSES)), PURPOSES.items(), strict=True):
        with column.container(gap=None):
            link(page, f"**{PAGES[page][0]}**")
            st.caption(purpose)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("The course", anchor=False, width="content")
        if st.button("Start the course", type="primary", icon=PAGES["course"][1]):
            _open(FOUNDATIONS, chapters_of(FOUNDATIONS)[0])
        st.caption("Each track stands alone. It needs no download, only that you know what a classifier is.")
    tracks = [track for track in TRACKS if track != WHOLE]
    for column, track in zip(st.columns(len(tracks)), tracks, strict=True):
        with column.container(border=True, height="stretch", key=f"track {track}", gap=None):
            title, purpose = TRACKS[track]
            st.markdown(f"**{title}** · {minutes_of(track)} minutes")
            st.caption(purpose)
            for number, key in enumerate(chapters_of(track), start=1):
                if st.button(f"{number}\\. {TITLES[key]}", f"{track} {key}", type="tertiary", wrap=True):
                    _open(track, key)
    st.html("<style>[class*=st-key-track] button { text-align: left; min-height: 1.8rem; }</style>")


def _open(track: str, chapter: str) -> None:
    go_to("course", bookmark(chapter) | {"track": track})

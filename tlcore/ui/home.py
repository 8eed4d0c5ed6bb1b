"""The Home page. It plays a recording, so that it waits for no library to load and no kernel to compile."""

from pathlib import Path

import streamlit as st

from tlcore.course.contents import FOUNDATIONS, TRACKS, WHOLE, chapters_of, minutes_of
from tlcore.ui.charts import player
from tlcore.ui.navigation import PAGES, bookmark, go_to, show_title

RECORDING = Path(__file__).with_name("home_film.json")  # written by tests/recording.py
RUN = {"data": "demo-text", "method": "psf"}


def show() -> None:
    show_title("Transfer Lab", "Watch transfer learning work, and fail.")
    st.markdown(
        "In this recording, a model learns from synthetic reviews in three shops (the **sources**) to tell "
        "praise from complaint in a fourth (the **target**), whose labels it never sees."
    )
    player(RECORDING.read_text("utf-8"), "home")
    watch, learn, bring = st.columns(3)
    with watch:
        if _way_on("Watch it live", "power_set", "The same run, with its settings in your hands."):
            go_to("power_set", RUN)
    with learn:
        if _way_on("Start the course", "course", "Short chapters with a slider each. Or choose a track:"):
            _open(FOUNDATIONS)
        with st.container(horizontal=True, gap="xsmall"):
            for track, (title, purpose) in TRACKS.items():
                help = f"{purpose} {minutes_of(track)} minutes."
                if track != WHOLE and st.button(title, help=help):
                    _open(track)
    with bring:
        if _way_on("Bring your data", "data", "Get predictions for your own files."):
            go_to("data")


def _way_on(label: str, page: str, purpose: str) -> bool:
    is_taken = st.button(label, type="primary", icon=PAGES[page][1], width="stretch")
    st.caption(purpose)
    return is_taken


def _open(track: str) -> None:
    go_to("course", bookmark(chapters_of(track)[0]) | {"track": track})

"""The Course page: one chapter at a time."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from tlcore.course.chapter import Chapter, Scene
from tlcore.course.contents import PARTS, TITLES, TRACKS, WHOLE, chapters_of, load_chapter
from tlcore.ui.charts import chart, load_chart_library
from tlcore.ui.forms import Form, button_row, pause, play_button
from tlcore.ui.glossary import explain
from tlcore.ui.navigation import PAGES, bookmark, link

PASSAGE_LINE = 26  # pixels that a line of text above the figures takes of their height
# Large enough for the back of a lecture room.
STYLE = """<style>
.st-key-prose p, .st-key-prose li, .st-key-reading p, .st-key-reveal p { font-size: 1.1rem; }
.st-key-options button, .st-key-options button > div { justify-content: flex-start; text-align: left; }
</style>"""
# On a phone the figures lie between the answer and its explanation, and must not be skipped.
TO_THE_EXPLANATION = """<script>
if (innerWidth > 640) document.querySelector(".st-key-reveal").scrollIntoView({ block: "nearest" });
</script>"""


@dataclass(frozen=True)
class Place:
    """Where the reader is."""

    form: Form
    track: str
    chapter: str

    def neighbour(self, step: int) -> str | None:
        chapters = chapters_of(self.track)
        place = chapters.index(self.chapter) + step
        return chapters[place] if 0 <= place < len(chapters) else None

    def button(self, label: str, chapter: str | None, **look: Any) -> None:
        st.button(label, disabled=chapter is None, on_click=self._open, args=(chapter,), **look)

    def _open(self, chapter: str) -> None:
        pause()
        self.form.clear()
        self.form.set(**bookmark(chapter) | {"track": self.track})


def show() -> None:
    form = Form("course")
    track = form.among("track", TRACKS, WHOLE)
    key = form.keep("chapter", form.among("chapter", TITLES, chapters_of(track)[0]), None)
    place = Place(form, form.keep("track", track if key in chapters_of(track) else WHOLE, WHOLE), key)
    chapter = load_chapter(key)
    answer = form.keep("answer", form.among("answer", range(len(chapter.options)), None), None)
    _heading(place)
    words, figures = st.columns([1 - chapter.figure_share, chapter.figure_share], gap="medium")
    with words:
        st.container(key="prose").markdown(f"{chapter.text}\n\n**{chapter.question}**")
        _options(form, chapter, answer)
    with figures:
        values = _sliders(form, chapter, is_revealed=answer is not None)
        bookmark(key).clear()
        bookmark(key).update(form.publish())
        scene = _scene(key, **values)
        _draw(key, scene)
    with st.container():
        if answer is not None:
            why, lesson = st.container(key="reveal").columns([8, 5], gap="medium")
            why.markdown(f"**Why.** {chapter.explanation}")
            lesson.info(f"**Take away.** {chapter.takeaway}")
            if st.session_state.pop("just answered", False):
                st.html(TO_THE_EXPLANATION, unsafe_allow_javascript=True)
    _footer(place, chapter, scene)


@lru_cache(maxsize=256)
def _scene(key: str, **values: Any) -> Scene:
    """Compute a scene once, so that a class that moves the same sliders shares one fit."""
    return load_chapter(key).scene(**values)


def _heading(place: Place) -> None:
    key = place.chapter
    chapters = chapters_of(place.track)
    with button_row():
        st.title(TITLES[key], anchor=False)
        with button_row(width="content"):
            place.button("Back", place.neighbour(-1), icon=":material/arrow_back:", shortcut="B")
            with st.popover(f"{chapters.index(key) + 1} of {len(chapters)}", key=f"contents {key}"):
                _contents(place, chapters)
            place.button("Next", place.neighbour(1), icon=":material/arrow_forward:", shortcut="N")
            load_chart_library()
    # The script differs by chapter, and so runs once for each.
    to_top = f"<script>/* {key} */ document.querySelector('[data-testid=stMain]').scrollTo(0, 0)</script>"
    st.html(STYLE)
    st.html(to_top, unsafe_allow_javascript=True)


def _contents(place: Place, chapters: list[str]) -> None:
    st.markdown(f"**{TRACKS[place.track][0]}**")
    for part, entries in PARTS.items():
        if listed := [key for key in entries if key in chapters]:
            with st.container(gap=None):
                st.caption(part)
                for key in listed:
                    place.button(f"{chapters.index(key) + 1}\\. {TITLES[key]}", key, type="tertiary")
    link("home", "Choose another track")


def _options(form: Form, chapter: Chapter, answer: int | None) -> None:
    with st.container(key="options", gap="xsmall"):
        for place, option in enumerate(chapter.options):
            icon = "radio_button_unchecked"
            if answer is not None and place in (answer, chapter.answer):
                icon = "check_circle" if place == chapter.answer else "cancel"
            st.button(
                option,
                f"option {place}",
                on_click=_answer,
                args=(form, chapter, place),
                icon=f":material/{icon}:",
                width="stretch",
                wrap=True,
            )
        if answer == chapter.answer:
            st.markdown(":green[**Right.**]")
        elif answer is not None:
            st.markdown(f":red[**Not quite.**] The answer is “{chapter.options[chapter.answer]}”.")


def _answer(form: Form, chapter: Chapter, place: int) -> None:
    """Record an answer, and move the sliders to where the right one shows."""
    for slider in chapter.sliders:
        form.take(slider.name)
    pause()
    form.set(answer=place)
    st.session_state["just answered"] = True


def _sliders(form: Form, chapter: Chapter, is_revealed: bool) -> dict[str, Any]:
    values = {}
    columns = st.container(key="pinned").columns(len(chapter.sliders), gap="medium")
    for slider, column in zip(chapter.sliders, columns, strict=True):
        with column, button_row():
            default = slider.reveal if is_revealed else slider.start
            values[slider.name] = form.slide(slider.name, slider.label, slider.values, default, slider.shown)
            if slider.plays:
                play_button(form, slider.name, slider.values, values[slider.name])
    return values


def _draw(key: str, scene: Scene) -> None:
    with st.container():
        if scene.passage:
            st.markdown(scene.passage)
    height = scene.height - PASSAGE_LINE * sum(map(bool, scene.passage.splitlines()))
    columns = st.columns(scene.widths or len(scene.columns))
    for number, (column, figures) in enumerate(zip(columns, scene.columns, strict=True)):
        with column.container(gap=None):
            shares = (1.0,) if len(figures) == 1 else (scene.split, 1 - scene.split)
            for row, (figure, share) in enumerate(zip(figures, shares, strict=True)):
                chart(figure, f"{key} {number} {row}", round(share * height))
    st.container(key="reading").markdown(scene.reading)


def _footer(place: Place, chapter: Chapter, scene: Scene) -> None:
    full = scene.link
    with button_row():
        explain(chapter.terms)
        label = full.label or f"Open these settings on the {PAGES[full.page][0]} page"
        lesson = f"{place.chapter}?{urlencode(bookmark(place.chapter))}"
        link(full.page, label, {**full.query, "lesson": lesson})
        st.caption("Synthetic data; real fits.", width="content")
        st.space("stretch")
        if following := place.neighbour(1):
            place.button("Next chapter", following, type="primary")
        else:
            link("data", "**The end. Now try your own data**")

"""A page's title, and the way back from a page to the course."""

from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import streamlit as st

from tlcore.course.contents import TITLES
from tlcore.ui.navigation import link

if TYPE_CHECKING:  # it loads the methods, which Home must not wait for
    from tlcore.ui.forms import Form


def show_title(title: str, tagline: str) -> Any:
    """Show a title over its tagline, and return the room beside them."""
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    with row.container(key="title", gap=None, width="content"):
        st.title(title, anchor=False)
        st.caption(tagline)
    return row.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")


def bookmark(chapter: str) -> dict[str, Any]:
    """The Course page's settings as the reader left them in this chapter. That page updates them."""
    return st.session_state.setdefault(f"bookmark {chapter}", {"chapter": chapter})


def show_way_back(form: "Form", data: str | None) -> None:
    """Link to the chapter that led here, for as long as the page is on the data that it arrived with.

    `lesson` is the chapter, and after a ? the Course page's settings, which so outlive a reload.
    """
    lesson = form.recall("lesson", "", str)
    chapter, _, settings = lesson.partition("?")
    arrived_with = st.session_state.setdefault(form.key("lesson", lesson), data)
    if chapter in TITLES and arrived_with == data:
        link(
            "course", "Back to the chapter", dict(parse_qsl(settings), chapter=chapter), help=TITLES[chapter]
        )
    else:
        form.take("lesson")

"""Users' text in Streamlit, which reads labels and messages as Markdown."""

import re
from collections.abc import Iterable
from typing import Any

import streamlit as st

from tlcore.notes import Note

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes and bare links are found after the escapes are read, so an invisible joiner breaks them up.
_SHORTCUT = re.compile(r"([:@](?=[\w/+-])|www(?=\.)|[-<>](?=[->=]))", re.IGNORECASE)


def literal(value: Any) -> str:
    text = _SHORTCUT.sub("\\1\u2060", " ".join(str(value).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def show_error(error: Exception, place: Any = st) -> None:
    place.error(literal(error), icon=":material/error:")


def show_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        if note.is_warning:
            st.warning(literal(note.text), icon=":material/warning:")
        else:
            st.caption(literal(note.text))

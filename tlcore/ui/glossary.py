"""The Glossary page, which shows docs/glossary.md."""

import re
from collections.abc import Iterable
from functools import cache

import streamlit as st

from tlcore.home import APP_FOLDER
from tlcore.ui.navigation import PAGES, link


@cache
def definitions() -> dict[str, str]:
    page = (APP_FOLDER / "docs" / "glossary.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^## (.+)\n\n((?:.+\n)+)", page, re.MULTILINE))


def show() -> None:
    st.title("Glossary", anchor=False)
    terms = list(definitions())
    half = (len(terms) + 1) // 2
    for column, some in zip(st.columns(2, gap="large"), (terms[:half], terms[half:]), strict=True):
        column.markdown(_entries(some))


def explain(terms: Iterable[str]) -> None:
    """Show a few terms in place, and the way to the rest."""
    with st.popover("Terms", icon=PAGES["glossary"][1], type="tertiary"), st.container(width=480):
        st.markdown(_entries(terms))
        link("glossary", "The whole glossary")


def _entries(terms: Iterable[str]) -> str:
    return "\n\n".join(f"**{term}.** {definitions()[term]}" for term in terms)

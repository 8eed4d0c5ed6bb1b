"""The Glossary page, which shows docs/glossary.md."""

from collections.abc import Iterable

import streamlit as st

from tlcore.course.contents import definitions
from tlcore.ui.navigation import PAGES, link


def show() -> None:
    st.title("Glossary", anchor=False)
    sought = st.text_input("Search the glossary", type="search", live=True, width=400).strip().casefold()
    terms = [term for term in definitions() if sought in _entries([term]).replace("\n", " ").casefold()]
    if not terms:
        st.info("No entry has those words. Try fewer.")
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

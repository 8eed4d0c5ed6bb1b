"""The Glossary page, which shows docs/glossary.md."""

import re
from collections.abc import Iterable
from functools import cache

import streamlit as st

from tlcore.home import APP_FOLDER
from tlcore.ui.forms import Form
from tlcore.ui.literal import literal
from tlcore.ui.navigation import PAGES, link


@cache
def definitions() -> dict[str, str]:
    page = (APP_FOLDER / "docs" / "glossary.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^## (.+)\n\n((?:.+\n)+)", page, re.MULTILINE))


def search(wanted: str) -> list[str]:
    """The terms whose entries hold all these words; first those with the words in their names."""

    def holds(text: str) -> bool:
        return all(word in text.casefold() for word in re.findall(r"\w+", wanted.casefold()))

    found = [term for term, definition in definitions().items() if holds(f"{term} {definition}")]
    return sorted(found, key=lambda term: not holds(term))


def show() -> None:
    st.title("Glossary", anchor=False)
    form = Form("glossary")
    wanted = form.text("search", "Search", "", "Finds words in the terms and in their definitions.")
    form.publish()
    terms = search(wanted)
    if not terms:
        st.info(f"No entry holds “{literal(wanted)}”. Try fewer words, or a part of one.")
    half = (len(terms) + 1) // 2
    for column, some in zip(st.columns(2, gap="large"), (terms[:half], terms[half:]), strict=True):
        column.markdown(_entries(some))


def explain(terms: Iterable[str]) -> None:
    """A few terms in place, and the way to the rest."""
    with st.popover("Terms", icon=PAGES["glossary"][1], type="tertiary"), st.container(width=480):
        st.markdown(_entries(terms))
        link("glossary", "The whole glossary")


def _entries(terms: Iterable[str]) -> str:
    return "\n\n".join(f"**{term}.** {definitions()[term]}" for term in terms)

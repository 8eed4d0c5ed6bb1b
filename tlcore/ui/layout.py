"""Lays out what the views return: sentences, headline numbers, figures and tables."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.export import to_csv
from tlcore.experiments.run import DomainFacts, Run
from tlcore.experiments.settings import OWN
from tlcore.experiments.store import without_rows
from tlcore.player.document import rows_in_file, run_document
from tlcore.ui.charts import chart_grid
from tlcore.ui.literal import literal, show_notes
from tlcore.ui.navigation import link
from tlcore.views import frame_of
from tlcore.views.base import Caption, Finding

TINTS = {"good": "green", "bad": "red", "doubtful": "orange"}


def show(*report: Any) -> None:
    """Lay out the parts of a view's `Report`."""
    for part in report:
        match part:
            case Caption():
                st.caption(literal(part))
            case str() | Finding():
                st.markdown(_markdown(part))
            case list():
                row = st.container(horizontal=True)  # on a phone they stay in a row
                for metric in part:
                    row.metric(literal(metric.label), str(metric), help=metric.help)
            case dict():
                chart_grid(part)
            case _:
                st.dataframe(part, hide_index=True, placeholder="")


def _markdown(sentence: str | Finding) -> str:
    if isinstance(sentence, str):
        return literal(sentence)
    lead = f"**{literal(sentence.lead)}**"
    if sentence.tone in TINTS:
        lead = f":{TINTS[sentence.tone]}[{lead}]"
    return f"{lead} {literal(sentence.text)}"


def show_headline(run: Run) -> None:
    """Show a run's numbers, its verdict and its warnings, without the player."""
    frame = frame_of(run)
    show(frame.view.headline(frame))
    st.markdown(" ".join(map(_markdown, frame.view.verdict(frame))))
    show_notes(run.facts.warnings())
    link_to_shift(run)


def link_to_shift(run: Run) -> None:
    """Lead from a run's warnings to the report on its task."""
    if run.facts.warnings() and isinstance(run.facts, DomainFacts):
        link("shift", "See what shifted", replace(run.settings, method="", parameters={}, against=()).flat())


def offer_file(run: Run | None, pinned: Run | None = None) -> None:
    """Offer a run as a file that plays offline. With a user's data, it first says which rows that holds."""
    label = "Save as a file"
    if run is None:
        st.button(label, icon=":material/download:", disabled=True)
    elif run.settings.data != OWN:
        download(
            label, "run.html", lambda: run_document(run, pinned), help="One page that plays this run offline."
        )
    else:
        with st.popover(label, icon=":material/download:"):
            st.markdown(rows_in_file(run))
            download("With these rows", "run.html", lambda: run_document(run, pinned))
            download("Only curves and scores", "run.html", lambda: run_document(without_rows(run), pinned))


def download(label: str, file_name: str, make: Callable[[], pd.DataFrame | bytes | str], **look: Any) -> None:
    """Offer a file, which is made on the click. A table becomes CSV."""

    def content() -> Any:
        made = make()
        return to_csv(made) if isinstance(made, pd.DataFrame) else made

    st.download_button(label, content, file_name, on_click="ignore", icon=":material/download:", **look)


def tell_of_the_rest(shown: int, total: int) -> None:
    if total > shown:
        st.caption(f"The first {shown:,} of {total:,} rows. The download has them all.")

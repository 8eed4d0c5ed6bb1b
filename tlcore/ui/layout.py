"""Lays out what the views return: sentences, headline numbers, figures and tables."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.export import to_csv
from tlcore.experiments.run import FINISHED, DomainFacts
from tlcore.ui.charts import chart_grid
from tlcore.ui.literal import literal, show_notes
from tlcore.ui.navigation import link
from tlcore.views import view_of
from tlcore.views.base import Caption, Finding, Frame

MOST_ROWS = 5000  # on screen; a download has them all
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


def show_headline(frame: Frame, status: Callable[[], object] = st.empty) -> None:
    """Show a run's numbers beside its `status`, then its verdict, and at its end its warnings."""
    view = view_of(frame.run)
    numbers, beside = st.columns([2.4, 1], vertical_alignment="center")
    with numbers:
        show(view.headline(frame))
    with beside:
        status()
    st.markdown(" ".join(map(_markdown, view.verdict(frame))) if frame.history else "Setting up…")
    if frame.is_last and (warnings := frame.run.facts.warnings()):
        show_notes(warnings)
        if isinstance(frame.run.facts, DomainFacts):
            query = replace(frame.run.settings, method="", parameters={}, against=()).flat()
            link("shift", "See what shifted", query)


def show_frame(frame: Frame, status: Callable[[], object]) -> None:
    """Show one moment of a run. `status` draws its progress bar, or its replay slider."""
    view = view_of(frame.run)
    show_headline(frame, status)
    chart_grid(view.figures(frame), height=350)
    if view.caption:
        st.caption(view.caption)
    if view.more_figures:
        more = st.expander("More charts", key="more charts", icon=":material/monitoring:", on_change="rerun")
        if more.open:  # closed, they cost nothing
            with more:
                chart_grid(view.more_figures(frame), height=320)


def replay(frame: Frame, key: str) -> None:
    """Show an ended run at the step that its slider points at."""
    steps = [row["iteration"] for row in frame.history]
    state = "Finished" if frame.run.status == FINISHED else "Stopped"
    last = len(steps) - 1

    def slider() -> None:
        if last > 0:
            st.select_slider(f"{state}. Replay:", range(len(steps)), last, lambda at: str(steps[at]), key)
        else:
            st.caption(f"{state}.")

    show_frame(replace(frame, history=frame.history[: st.session_state.get(key, last) + 1]), slider)


def download(label: str, file_name: str, make: Callable[[], pd.DataFrame | bytes | str], **look: Any) -> None:
    """Offer a file, which is made on the click. A table becomes CSV."""

    def content() -> Any:
        made = make()
        return to_csv(made) if isinstance(made, pd.DataFrame) else made

    st.download_button(label, content, file_name, on_click="ignore", icon=":material/download:", **look)


def show_table(table: pd.DataFrame, total: int | None = None, **options: Any) -> None:
    """Show a table's first rows. `total` counts the rows, if `table` is only the first of them."""
    st.dataframe(table.head(MOST_ROWS), hide_index=True, placeholder="", **options)
    tell_of_the_rest(min(len(table), MOST_ROWS), total or len(table))


def tell_of_the_rest(shown: int, total: int) -> None:
    if total > shown:
        st.caption(f"The first {shown:,} of {total:,} rows. The download has them all.")

"""The Shift page: whether the target differs from the sources, where, and which remedy fits."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd
import streamlit as st

from tlcore.data.domains import DomainTask
from tlcore.experiments.settings import RunSettings, method_title
from tlcore.methods.shared.problem import CATEGORY
from tlcore.pipeline.shift.columns import WORD
from tlcore.pipeline.shift.findings import HEADINGS, LEVEL, ShiftReport
from tlcore.pipeline.shift.report import report_on_set
from tlcore.plots import figure
from tlcore.plots.bars import bar_chart, column_chart, grouped_bars
from tlcore.ui import layout
from tlcore.ui.charts import chart, chart_grid, load_chart_library
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.task import Sidebar, choose_outcome, choose_task
from tlcore.ui.forms import Form
from tlcore.ui.limits import limits
from tlcore.ui.literal import literal, show_notes
from tlcore.ui.navigation import show_title
from tlcore.ui.page_table import open_settings
from tlcore.ui.results.studies import study
from tlcore.ui.visitor import current_visitor

# The most that are shown.
RANKED = 10
DRAWN = 3
LISTED = 500
SIDES = {"sources": "Sources", "target": "Target"}
COLOURS = (figure.BASELINE, figure.METHOD)
GIVING_VALUES = (
    "To give true values, type them into the target's blank cells in your file, and upload it again. If the "
    "target has all its values, set Target values, under Data options in the sidebar."
)
HELP = {
    "auc": "How often a classifier, on rows it has not seen, ranks a target row above a source row.",
    "proxy_a_distance": "2 − 4 × that classifier's error: 0 for domains that look alike, 2 if it never errs.",
    "p_value": f"The chance of so large a difference without a shift. Below {LEVEL} counts as shifted.",
    "coverage": "The share of the target's rows near a source row; for words, of those that the sources use.",
    "effect": "The share of the rows that must move for the two histograms to match, less what chance gives.",
}


def show() -> None:
    form = Form("shift")
    show_title("Shift", "See what changed between the sources and the target. No target label is used.")
    sidebar = Sidebar()
    kind = choose_outcome(form, sidebar)
    task = choose_task(form, sidebar, ("digits",), None, kind)
    offer_download(task.settings.data)
    form.publish()
    load_chart_library()
    if task.problem:
        current_visitor().drop(form.page)
        form.complain(task.problem)
        return
    settings = task.settings
    own = current_visitor().own_data(kind, settings.data)

    def work() -> tuple[ShiftReport, bool]:
        built = cast(DomainTask, kind.build_task(settings, own))
        megabytes = limits().budget.memory_megabytes
        report = report_on_set(built.data, built.target, built.sources, settings.seed, megabytes)
        return report, built.data.synthetic

    if done := study(form.page, work, (settings, own)):
        _show_report(settings, *done)


def _show_report(settings: RunSettings, report: ShiftReport, is_synthetic: bool) -> None:
    st.markdown("\n".join(f"- {literal(paragraph)}" for paragraph in report.paragraphs))
    if report.is_quantity:
        st.caption(GIVING_VALUES)
    if st.button(
        f"Run {method_title(report.remedy)} on this task", type="primary", icon=":material/play_arrow:"
    ):
        open_settings(replace(settings, method=report.remedy), run=1)
    if is_synthetic:
        st.caption("These data are synthetic.")

    is_word = report.columns["kind"] == WORD
    if not is_word.all():
        st.subheader("Which columns moved", anchor=False)
        _show_columns(report, report.columns[~is_word])
    if is_word.any():
        st.subheader("Which words moved", anchor=False)
        _show_words(report, report.columns[is_word])
    if not report.columns.empty:
        with st.expander("The full ranking"):
            _show_table(report.columns.head(LISTED))
            layout.download("Download the ranking", "columns.csv", lambda: report.columns)
    st.subheader("Each source, and the classes" if report.shares else "Each source", anchor=False)
    _show_table(report.sources)
    if report.shares:
        shares = _most_moved(pd.concat([report.shares.sources, report.shares.target], axis=1)).sort_index()
        chart_grid({"shares": _side_by_side("Class shares: the target's are estimated", shares)})
    show_notes(report.data_notes)


def _show_columns(report: ShiftReport, columns: pd.DataFrame) -> None:
    by_name = columns.set_index("column")
    top = by_name.head(RANKED)
    colours = [figure.METHOD if p_value < LEVEL else figure.BASELINE for p_value in top["p_value"]]
    title = "Largest effects (grey: within chance)"
    ranking = bar_chart(title, top["effect"], "Share of rows that moved", ".0%", colours)

    left, right = st.columns(2)
    with left:
        chart(ranking, "ranking", ranking.layout.height)
    drawn = right.multiselect(
        "Columns to draw", by_name.index, by_name.index[:DRAWN].tolist(), max_selections=3 * DRAWN
    )
    for name in drawn:
        right.caption(literal(f"{name}: {by_name['change'][name]}."))
    chart_grid({f"histograms {name}": _histograms(report, name, by_name["kind"][name]) for name in drawn})


def _histograms(report: ShiftReport, name: str, kind: str) -> Any:
    shares = report.histograms(name)
    if kind == CATEGORY:
        return _side_by_side(name, _most_moved(shares))
    return column_chart(name, shares.rename(columns=SIDES), COLOURS, name, "Share of rows")


def _show_words(report: ShiftReport, words: pd.DataFrame) -> None:
    moved = words["column"][words["p_value"] < LEVEL].head(10 * RANKED)
    if moved.empty:
        st.caption("No word differs beyond chance.")
        return
    shares = pd.DataFrame([report.histograms(word).iloc[0] for word in moved], moved)
    is_gained = shares["target"] > shares["sources"]
    sides = {"Commoner in the target": shares[is_gained], "Commoner in the sources": shares[~is_gained]}
    figures = {
        title: _side_by_side(title, each.head(RANKED), "Share of rows with the word")
        for title, each in sides.items()
        if len(each)
    }
    chart_grid(figures)


def _most_moved(shares: pd.DataFrame) -> pd.DataFrame:
    return shares.loc[(shares["target"] - shares["sources"]).abs().nlargest(RANKED).index]


def _side_by_side(title: str, shares: pd.DataFrame, x_title: str = "Share of rows") -> Any:
    return grouped_bars(title, shares.rename(columns=SIDES), COLOURS, x_title)


def _show_table(table: pd.DataFrame) -> None:
    config: dict[str, Any] = dict(HEADINGS)
    for name, help in HELP.items():
        number_format = "%.3f" if name == "p_value" else "%.2f"
        config[name] = st.column_config.NumberColumn(HEADINGS[name], help=help, format=number_format)
    st.dataframe(table, hide_index=True, placeholder="", column_config=config)

"""A sweep's report and charts, as its cells finish."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from tlcore.experiments.labels import with_labels_for_names
from tlcore.experiments.scoring import MEASURES, TITLES
from tlcore.experiments.settings import Data, method_title
from tlcore.experiments.sweeps.formats import FORMATS, diagram
from tlcore.experiments.sweeps.report import (
    NEGATIVE,
    Report,
    Table,
    choices_tables,
    failures,
    make_reports,
    scored_measures,
    table_with_settings,
)
from tlcore.experiments.sweeps.summaries import TIE, matching, summary
from tlcore.experiments.sweeps.sweep import Experiment, Sweep, settings_at
from tlcore.experiments.sweeps.work import SweepWork
from tlcore.notes import counted, joined
from tlcore.player.exploration import MOST_POSITIONS, Exploration
from tlcore.plots import figure
from tlcore.plots.bars import dot_chart
from tlcore.plots.curves import Line, line_chart
from tlcore.plots.grids import heat_map
from tlcore.ui.charts import chart, chart_grid
from tlcore.ui.forms import button_row, control_row
from tlcore.ui.layout import download
from tlcore.ui.limits import limits
from tlcore.ui.literal import literal
from tlcore.ui.page_table import open_settings
from tlcore.ui.results.studies import study
from tlcore.ui.visitor import current_visitor

MOST_DOTS = 60
MOST_CURVES = 7
MOST_TIES = 4
MOST_ROWS = 15  # a longer table scrolls
SLIDERS_JOB = "experiments sliders"


def show_sweep(experiment: Experiment, is_done: bool, work: SweepWork) -> None:
    """Show the cells so far. `is_done` says that no more will come, as after Stop."""
    reused = f", {work.reused:,} of them from earlier runs" if work.reused else ""
    st.caption(f"{work.done:,} of {counted(work.total, 'cell')}{reused}.")
    if measures := scored_measures(experiment, work.table()):
        measure = st.segmented_control(
            "Measure",
            measures,
            default=measures[0],
            required=True,
            format_func=TITLES.__getitem__,
            label_visibility="collapsed",
        )
        _show_reports(experiment, is_done, work, measure)
    for failure in failures(work):
        st.warning(literal(with_labels_for_names(failure, work.sweep.labels)), icon=":material/error:")
    if work.warning:
        st.warning(literal(work.warning.text), icon=":material/save:")
    if work.done:  # while cells come in, each refresh would void the click
        download(
            "Download every cell", "results.csv", lambda: table_with_settings(work), disabled=not is_done
        )


def offer_sliders(sweep: Sweep, own: Data | None) -> None:
    """Offer the runs of the first task and seed as one file, with a slider for each thing that varies."""
    grid = {name: values for name, values in {"method": sweep.methods, **sweep.grid}.items() if values[1:]}
    count = math.prod(map(len, grid.values()))
    if count > MOST_POSITIONS:
        st.caption(f"A file with sliders holds {MOST_POSITIONS} runs. This would need {count:,}.")
    elif grid:
        first = settings_at(sweep, {})
        task = {"data": first.data, "target": first.target, "seed": first.seed}
        with button_row():
            is_asked = SLIDERS_JOB in current_visitor().jobs or st.button("Make a file with sliders")
            explore = partial(Exploration, grid, partial(settings_at, sweep), own, limits().budget)
            if is_asked and (made := study(SLIDERS_JOB, explore)):
                download("Download the file", "sliders.html", made.to_html)
            st.caption(literal(f"Plays offline: {sweep.group_name(task)}."))


def _show_reports(experiment: Experiment, is_done: bool, work: SweepWork, measure: str) -> None:
    reports = make_reports(experiment, work, measure)
    is_map = len(experiment.by) == 2 and set(experiment.by) <= set(work.sweep.grid)
    best_cells = [_show_best(report, work) for report in reports]
    _offer_to_watch(work, best_cells[0] if best_cells else None)
    if is_map:
        _heat_maps(experiment, work, measure)
    for report in reports:
        if not is_map and len(report.summary) <= MOST_DOTS:
            _dots(report)
        _show_table(report.tables()[0])
    for table in choices_tables(work, measure):
        _show_table(table)
    if not (is_done and reports):
        return
    with control_row():
        st.subheader("For a paper", anchor=False, width="content")
        for suffix, (label, write) in FORMATS.items():
            download(label, f"summary{suffix}", partial(write, experiment.title, reports))
    for report in reports:
        for table in report.tables()[1:]:
            _show_table(table)
        if pd.notna(report.friedman_p):
            st.image(diagram("", [report]).decode())
    box = st.expander("Objective curves", icon=":material/monitoring:", key="curves", on_change="rerun")
    if box.open:
        with box:
            _show_objectives(work)


def _show_best(report: Report, work: SweepWork) -> int | None:
    """Name the best of a finished sweep's groups, with its ties, and return its first cell."""
    measure = MEASURES[report.measure]
    gains = report.summary["mean"] * measure.sign
    if report.unfinished or not measure.is_quality or gains.count() < 2:
        return None
    tied = report.summary[gains >= gains.max() - TIE]
    best = tied.iloc[0]
    form = measure.format_for(report.summary["mean"])
    score = f"{measure.title} {best['mean']:{form}} on {report.data}"
    if pd.notna(best["baseline"]):
        score += f", against the baseline's {best['baseline']:{form}}"
    names = joined([f"  \n“{literal(name)}”" for name in tied.index], MOST_TIES)
    st.markdown(
        f"**{'Best, tied' if len(tied) > 1 else 'Best'}.** {score}:{names}",
        help="It is picked by the held-out labels that also score it, so its score is optimistic.",
        width="content",
    )
    table = work.table()
    return (matching(table, best[report.by].dropna().to_dict()) & table.get("chosen", True)).idxmax()


def _cell_names(work: SweepWork) -> list[str]:
    """Name each cell by what tells it apart. Its task comes last, as the longest part."""
    plan = work.plan[["method", *work.sweep.varied, "seed", "task"]]
    telling = plan.loc[:, plan.nunique() > 1].astype(object)
    return [work.sweep.group_name(row) or "The only cell" for _, row in telling.iterrows()]


def _offer_to_watch(work: SweepWork, first: int | None) -> None:
    places = work.table().index.tolist()
    row = st.container(horizontal=True)
    place = row.selectbox(
        "Cell to watch",
        places,
        places.index(first or places[0]),
        _cell_names(work).__getitem__,
        label_visibility="collapsed",
    )
    if row.button("Watch it run", icon=":material/play_arrow:", help="Runs that cell on its method's page."):
        open_settings(work.cells[place].settings, trace=True, run=1)


def _heat_maps(experiment: Experiment, work: SweepWork, measure: str) -> None:
    """Draw every point of a grid of two settings, chosen or not."""
    across, down = experiment.by
    groups = summary(work.table(), experiment.by, measure).set_index([down, across])
    # The whole grid from the start, and in its own order.
    xs, ys = (work.plan[name].dropna().unique() for name in experiment.by)
    means, differences = (
        groups[name].unstack().reindex(index=ys, columns=xs) for name in ("mean", "difference")
    )
    labels = work.sweep.labels
    form = MEASURES[measure].format_for(groups["mean"])
    draw = partial(
        heat_map, x_title=labels[across], y_title=labels[down], low_is_good=MEASURES[measure].sign < 0
    )
    maps = {
        "means": draw(f"{TITLES[measure]}, mean", means, number_format=form),
        "gains": draw(
            "Difference from the baseline (blue is better)",
            differences,
            number_format=f"+{form}",
            around_zero=True,
        ),
    }
    chart_grid(maps)


def _dots(report: Report) -> None:
    measure = MEASURES[report.measure]
    groups = report.summary.dropna(subset="mean")
    hurts = groups["negative"] > groups["cells"] / 2
    means = groups["mean"].set_axis(groups.index.where(~hurts, "▼ " + groups.index))
    spreads = groups["spread"].fillna(0).to_numpy()
    baselines = groups["baseline"].dropna().round(9).unique().tolist()
    has_baseline = len(baselines) == 1
    dots = dot_chart(
        f"{measure.title}: mean ± standard deviation{', with the baseline dashed' if has_baseline else ''}",
        pd.DataFrame({"value": means, "low": means - spreads, "high": means + spreads}),
        measure.title,
        measure.format_for(means),
        [figure.HARM if hurt else figure.METHOD for hurt in hurts],
        baselines[0] if has_baseline else None,
    )
    chart(dots, f"means {report.data}", dots.layout.height)


def _show_table(table: Table) -> None:
    cells = table.cells.replace({NEGATIVE: {"^(?=[1-9])": "▼ "}}, regex=True)
    # A table keeps the widths of its first rows unless told, and would clip later ones.
    widths = {
        name: st.column_config.Column(width=24 + 6 * min(45, max(map(len, [name, *cells[name]]))))
        for name in cells
    }
    st.dataframe(
        table._replace(cells=cells).styled(),
        hide_index=True,
        column_config=widths,
        height="content" if len(cells) <= MOST_ROWS else "auto",
    )
    st.caption(literal(table.caption))


def _show_objectives(work: SweepWork) -> None:
    names = _cell_names(work)
    for method, steps in work.objective_curves().groupby("method", sort=False):
        lines = [
            Line(names[place], each["step"].tolist(), each["objective"].tolist(), figure.colour(index))
            for index, (place, each) in enumerate(list(steps.groupby("cell"))[:MOST_CURVES])
        ]
        if steps["step"].nunique() > 1:
            chart(line_chart(method_title(method), lines, "Step", "Objective"), f"objective {method}", 380)
    st.caption(
        f"A method that lowers an objective has a chart of its first {MOST_CURVES} cells. The file has all."
    )
    download("Objectives", "objectives.csv", work.objective_curves)

"""Whether a run has converged, how fast, and what its objective is made of."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from scipy.stats import gmean

from tlcore.experiments.convergence import (
    CONVERGED,
    LEAST_RESIDUAL,
    MOVING,
    OBJECTIVE_CHANGE,
    RISING,
    STALLED,
    TOLERANCE,
    Convergence,
    Verdict,
    tail_of,
)
from tlcore.experiments.run import Run
from tlcore.methods.steps import DUALITY_GAP, FIXED_POINT_RESIDUAL, GRADIENT_NORM, KKT_RESIDUAL
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import HARM, METHOD, PINNED, RIVAL, colour
from tlcore.ui.charts import chart_row
from tlcore.ui.literal import literal
from tlcore.ui.results.tabs import View, download, show_table
from tlcore.ui.visitor import Stage, current_visitor

SHARE, SECONDS = "Relative size", "Processor seconds"
TINTS = {CONVERGED: "green", MOVING: "blue", STALLED: "orange", RISING: "red"}
STEPS = {
    KKT_RESIDUAL: "Iteration",
    FIXED_POINT_RESIDUAL: "Iteration",
    DUALITY_GAP: "Solver steps",
    GRADIENT_NORM: "Epoch, over all rounds",
}
MEANINGS = {
    OBJECTIVE_CHANGE: "This method reports only its objective, so the verdict rests on how much a step "
    "changes it. Steps that are merely too short also look converged.",
    KKT_RESIDUAL: "The KKT residual adds up what moving each value of the factors, one at a time, could "
    "still gain. It is 0 only where no such move helps. The paper's updates often stall just short of "
    "that, because scaling back to sums of 1 undoes part of each step.",
    FIXED_POINT_RESIDUAL: "The fixed-point residual is how far the latest iteration moved the target's "
    "memberships or the classes' word profiles, as a share of their size. It is 0 once the updates change "
    "nothing. The objective here is the rescaled one.",
    DUALITY_GAP: "The duality gap is the distance between the objective and its dual, a floor that rises "
    "to meet it. The objective is at most that far above its minimum. DAM has only one minimum, so other "
    "starts would end in the same place.",
    GRADIENT_NORM: "The gradient norm is how steeply the objective still falls, over all ratings. It is 0 "
    "at a minimum. sTL shrinks its step size every epoch, so it comes to rest before that, which also "
    "limits over-fitting. Each round starts afresh, and the verdict is on the last.",
}


def convergence_tab(stage: Stage, *studies: View) -> dict[str, View]:
    """Empty for a method without an objective. `studies` follow the verdict."""

    def view(stage: Stage) -> None:
        show_convergence(stage.playback.run, current_visitor().pins.get(st.session_state["page"]))
        for study in studies:
            study(stage)

    return {"Convergence": view} if stage.playback.run.facts.convergence.has_verdict else {}


def show_convergence(run: Run, pinned: Run | None = None) -> None:
    convergence = run.facts.convergence
    if not convergence.has_verdict:
        return
    verdict = convergence.verdict
    st.markdown(f":{TINTS[verdict.state]}[**{verdict.state.capitalize()}.**] {verdict.reason}")
    figures = st.container(horizontal=True)
    figures.metric(
        literal(convergence.measure),
        _percent(verdict.residual),
        help=f"Relative to what it measures. Under {TOLERANCE:.2%} counts as converged.",
    )
    figures.metric("Its change a step", _change(verdict), help="Fitted to the last quarter of the steps.")
    figures.metric(
        "Steps still needed",
        "–" if verdict.steps_needed is None else f"{verdict.steps_needed:,}",
        help="To converge, if that rate lasts. It usually slows, so expect more.",
    )
    lines = _residual_lines("This run", convergence)
    if pinned and pinned.facts.convergence.measure == convergence.measure:
        lines = [*lines, *_residual_lines("Pinned", pinned.facts.convergence, PINNED, "dot")]
    chart_row(
        {
            "residual": _by_step(convergence.measure, [*lines[::2], *_fitted(convergence)]),
            "residual by time": _by_time(convergence.measure, lines[1::2]),
            **({"split": _terms_chart(convergence)} if convergence.terms else {}),
        },
        height=340,
    )
    st.caption(
        f"{MEANINGS.get(convergence.measure, '')} A minimum of the objective need not be a good model."
    )
    terms, starts = st.columns(2)
    with terms:
        if convergence.terms:
            _show_terms(convergence)
        download("Convergence", "convergence.csv", convergence.table)
    if len(convergence.starts) > 1:
        with starts:
            _show_starts(convergence)
    elif run.facts.get("subsets"):
        starts.caption(
            "Another start may end in another minimum. To fit several, raise Starts under Advanced."
        )


def overlay_convergence(runs: Iterable[tuple[str, Run]], height: int) -> None:
    """Each comes with its name in the legend."""
    measured = [(index, name, run.facts.convergence) for index, (name, run) in enumerate(runs)]
    for measure in dict.fromkeys(each.measure for *_, each in measured if each.has_verdict):
        lines = [
            line
            for index, name, each in measured
            if each.measure == measure
            for line in _residual_lines(name, each, colour(index))
        ]
        by_step, by_time = (
            _by_step(measure, lines[::2], names_all=True),
            _by_time(measure, lines[1::2], names_all=True),
        )
        chart_row({measure: by_step, f"{measure} by time": by_time}, height)


def _residual_lines(
    name: str, convergence: Convergence, tint: str = METHOD, dash: str = "solid"
) -> list[Line]:
    """By step, and by time."""
    points = convergence.kept
    residuals = [max(point.residual, LEAST_RESIDUAL) for point in points]
    along = [point.iteration for point in points], [point.seconds for point in points]
    return [Line(name, x, residuals, tint, dash) for x in along]


def _fitted(convergence: Convergence) -> list[Line]:
    rate, tail = convergence.verdict.rate, tail_of(convergence.kept)
    if rate is None:
        return []
    steps = np.array([point.iteration for point in tail])
    middle = gmean([max(point.residual, LEAST_RESIDUAL) for point in tail])
    return [
        Line(
            "Fitted rate", steps.tolist(), (middle * rate ** (steps - steps.mean())).tolist(), HARM, "dash", 2
        )
    ]


def _by_step(measure: str, lines: list[Line], **options: Any) -> Any:
    return _residual_chart(
        measure, lines, STEPS.get(measure, "Step"), log_x=measure == DUALITY_GAP, **options
    )


def _by_time(measure: str, lines: list[Line], **options: Any) -> Any:
    return _residual_chart(f"{measure} by time", lines, SECONDS, **options)


def _residual_chart(title: str, lines: list[Line], x_title: str, **options: Any) -> Any:
    extent = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
    goal = level("Converged", TOLERANCE, extent, RIVAL, "dot")
    return line_chart(title, [*lines, goal], x_title, SHARE, log=True, **options)


def _terms_chart(convergence: Convergence) -> Any:
    """Changes, because a large term that hardly moves would flatten the rest."""
    points, measure = convergence.kept, convergence.measure
    steps = [point.iteration for point in points]
    lines = [
        Line(
            name, steps, [point.terms[index] - points[0].terms[index] for point in points], colour(index + 2)
        )
        for index, name in enumerate(convergence.terms)
    ]
    x_title, is_doubling = STEPS.get(measure, "Step"), measure == DUALITY_GAP
    return line_chart(
        "The objective's terms", lines, x_title, "Change since the first step", log_x=is_doubling
    )


def _show_terms(convergence: Convergence) -> None:
    points = convergence.kept
    table = pd.DataFrame(
        {"Term": convergence.terms, "First step": points[0].terms, "Last step": points[-1].terms}
    )
    show_table(table, column_config=significant("First step", "Last step"))


def _show_starts(convergence: Convergence) -> None:
    table = pd.DataFrame(
        {
            "Start": f"{number} (kept)" if points is convergence.kept else str(number),
            "Objective": points[-1].objective,
            "Verdict": convergence.judge(points).state.capitalize(),
        }
        for number, points in enumerate(convergence.starts, 1)
    )
    show_table(table, column_config=significant("Objective"))


def significant(*columns: str) -> dict[str, Any]:
    return {name: st.column_config.NumberColumn(format="%.6g") for name in columns}


def _percent(share: float) -> str:
    return (
        "under 0.0001%" if share < 1e-6 else f"{100 * share:,.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"
    )


def _change(verdict: Verdict) -> str:
    return "–" if verdict.rate is None else f"{verdict.rate - 1:+.2%}"

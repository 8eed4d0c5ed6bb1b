"""Whether a run has converged, how fast, and what its objective is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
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
    tail_of,
)
from tlcore.experiments.run import Run
from tlcore.methods.steps import DUALITY_GAP, FIXED_POINT_RESIDUAL, GRADIENT_NORM, KKT_RESIDUAL
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import (
    BASELINE,
    HARM,
    METHOD,
    PINNED,
    RIVAL,
    axis,
    colour,
    csv_columns,
    figure,
    scatter,
)
from tlcore.views.base import Caption, Figures, Finding, Metric, Report, curve, objective_of, title_of
from tlcore.views.classifier import measure_of


def lowest(objectives: Sequence[Line]) -> int:
    """Find the place of the start whose objective ends lowest."""
    return int(np.argmin([line.y[-1] for line in objectives]))


def start_charts(
    objectives: Sequence[Line],
    scores: Sequence[Line],
    x_title: str,
    score: str,
    y_format: str = "",
    span: Sequence[float] | None = None,
) -> Figures:
    """Draw the starts' objectives, their scores if they have any, and where they end in both."""
    best = lowest(objectives)

    def styled(lines: Sequence[Line]) -> list[Line]:
        others = [replace(line, colour=BASELINE, width=1.2) for line in lines if line is not lines[best]]
        return [*others, replace(lines[best], name=f"{lines[best].name}, the lowest objective")]  # on top

    def fan(lines: Sequence[Line], y_title: str, y_format: str = "") -> Figure:
        title = f"{y_title} of each start"
        chart = line_chart(title, styled(lines), x_title, y_title, span=span, y_format=y_format)
        for place, trace in enumerate(chart.data[:-1]):  # one entry of the legend stands for them all
            trace.update(name="The other starts", text=trace.name, legendgroup="others", showlegend=not place)
        return chart

    if not scores[best].y:
        return {"start_objectives": fan(objectives, "Objective")}
    x, y = ([line.y[-1] for line in styled(lines)] for lines in (objectives, scores))
    names = [line.name for line in styled(scores)]
    marker = {"size": 11, "opacity": 0.8, "color": [line.colour for line in styled(scores)]}
    table = csv_columns({"Start": names, "Latest objective": x, score: y})
    ends = scatter(x, y, text=names, hoverinfo="text+x+y", marker=marker, **table)
    return {
        "start_objectives": fan(objectives, "Objective"),
        "start_scores": fan(scores, score, y_format),
        "start_ends": figure(
            f"{score} against the objective",
            [ends],
            axis("Latest objective"),
            axis(score, tickformat=y_format),
        ),
    }


SECONDS = "Processor seconds"
TONES: dict[str, Any] = {CONVERGED: "good", MOVING: "neutral", STALLED: "doubtful", RISING: "bad"}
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


def diagnosis(run: Run, pinned: Run | None = None) -> Report:
    """Judge a run's convergence. A method without an objective has nothing to show."""
    convergence = run.facts.convergence
    if not convergence.has_verdict:
        return []
    verdict = convergence.verdict
    points = convergence.kept
    fits = [("This run", convergence, METHOD)]
    if pinned and pinned.facts.convergence.measure == convergence.measure:
        fits.append(("Pinned", pinned.facts.convergence, PINNED))
    charts = residual_charts(fits, _fitted_rate(convergence))
    tables = []
    if convergence.terms:
        charts["terms"] = _terms_chart(convergence)
        terms = {"Term": convergence.terms, "First step": points[0].terms, "Last step": points[-1].terms}
        tables.append(significant(pd.DataFrame(terms)))
    relative = f"Relative to what it measures. Under {TOLERANCE:.2%} counts as converged."
    change = None if verdict.rate is None else verdict.rate - 1
    slows = "To converge, if that rate lasts. It usually slows, so expect more."
    return [
        Finding(f"{verdict.state.capitalize()}.", verdict.reason, TONES[verdict.state]),
        [
            Metric(
                convergence.measure, verdict.residual, ".4%" if verdict.residual < 0.01 else ",.1%", relative
            ),
            Metric("Its change a step", change, "+.2%", "Fitted to the last quarter of the steps."),
            Metric("Steps still needed", verdict.steps_needed, ",", slows),
        ],
        charts,
        Caption(
            f"{MEANINGS.get(convergence.measure, '')} A minimum of the objective need not be a good model."
        ),
        *tables,
    ]


def significant(table: pd.DataFrame) -> Any:
    """Show a table's fractions with six significant digits."""
    return table.style.format(dict.fromkeys(table.select_dtypes(float), "{:.6g}"), na_rep="")


def agreement(do_agree: bool, evidence: str) -> Finding:
    """Say whether several starts end alike."""
    return (
        Finding("The starts agree:", evidence)
        if do_agree
        else Finding("The starts disagree:", evidence, "doubtful")
    )


def residual_charts(fits: list[tuple[str, Convergence, str]], guides: list[Line]) -> Figures:
    """Draw the residuals of fits that share a measure, by step and by time. Each has a name and a colour."""
    measure = fits[0][1].measure

    def chart(title: str, x: str, x_title: str, guides: list[Line], log_x: bool = False) -> Figure:
        lines = [
            Line(
                name,
                [getattr(point, x) for point in fit.kept],
                _residuals(fit.kept),
                tint,
                grows=x == "iteration",
            )
            for name, fit, tint in fits
        ]
        extent = (min(line.x[0] for line in lines), max(line.x[-1] for line in lines))
        lines += [*guides, level("Converged", TOLERANCE, extent, RIVAL, "dot")]
        return line_chart(title, lines, x_title, "Relative size", log=True, log_x=log_x)

    return {
        measure: chart(measure, "iteration", STEPS.get(measure, "Step"), guides, measure == DUALITY_GAP),
        f"{measure} by time": chart(f"{measure} by time", "seconds", SECONDS, []),
    }


def _residuals(points: list[Any]) -> list[float]:
    return [max(point.residual, LEAST_RESIDUAL) for point in points]


def _fitted_rate(convergence: Convergence) -> list[Line]:
    if (rate := convergence.verdict.rate) is None:
        return []
    tail = tail_of(convergence.kept)
    steps = np.array([point.iteration for point in tail])
    fitted = gmean(_residuals(tail)) * rate ** (steps - steps.mean())
    return [Line("Fitted rate", steps.tolist(), fitted.tolist(), HARM, "dash", 2)]


def _terms_chart(convergence: Convergence) -> Figure:
    """Draw each term's change, because a large term that hardly moves would flatten the rest."""
    steps = [point.iteration for point in convergence.kept]
    terms = np.transpose([point.terms for point in convergence.kept])
    lines = [
        Line(name, steps, (terms[index] - terms[index, 0]).tolist(), colour(index + 2))
        for index, name in enumerate(convergence.terms)
    ]
    x_title = STEPS.get(convergence.measure, "Step")
    is_doubling = convergence.measure == DUALITY_GAP
    return line_chart(
        "The objective's terms", lines, x_title, "Change since the first step", log_x=is_doubling
    )


def race(runs: Mapping[str, Run]) -> Report:
    """Compare how fast fits of one task lower the same objective, such as with other update exponents."""
    first = next(iter(runs.values()))
    measure = measure_of(first)
    name = title_of(measure)
    goal = first.history[-1][objective_of(first.history)]
    by_step = []
    by_time = []
    scores = []
    rows = []
    for index, (fit, run) in enumerate(runs.items()):
        points = run.facts.convergence.kept
        line = curve(fit, run.history, objective_of(run.history), colour(index))
        by_step.append(line)
        by_time.append(replace(line, x=[point.seconds - points[0].seconds for point in points]))
        scores.append(curve(fit, run.history, measure, colour(index)))
        rows.append(
            {
                "Fit": fit,
                "Verdict": run.facts.convergence.verdict.state.capitalize(),
                "Last objective": line.y[-1],
                "Iterations to match": next(
                    (step for step, value in enumerate(line.y) if value <= goal), None
                ),
            }
        )
    return [
        {
            "race": _objective_chart("Objective by iteration", by_step, "Iteration"),
            "race_by_time": _objective_chart("Objective by time", by_time, SECONDS),
            "race_scores": line_chart(f"{name} by iteration", scores, "Iteration", name, y_format=".1~%"),
        },
        significant(pd.DataFrame(rows)),
        Caption("To match is to get as low as the first row ends."),
    ]


def _objective_chart(title: str, lines: list[Line], x_title: str) -> Figure:
    """Let an objective that explodes leave by the top, so that the rest stay readable."""
    first = lines[0].y[0]
    least = min(min(line.y) for line in lines)
    chart = line_chart(title, lines, x_title, "Objective")
    if least < first:
        chart.update_yaxes(range=[least - 0.05 * (first - least), first + 0.5 * (first - least)])
    return chart

"""What every regressor shows while it runs: its errors beside ridge's, and predicted against true."""

from typing import Any

import numpy as np
import streamlit as st

from tlcore.experiments.regression import intervals_in_words
from tlcore.experiments.run import Row, Run
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.scoring import TITLES
from tlcore.plots import figure
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.points import diagonal, point_chart
from tlcore.ui.literal import literal, show_notes
from tlcore.ui.live.frame import Frame, headline_row
from tlcore.ui.live.generic import STEP, chart_grid, curves, metrics, overlaid, score_bars, span, with_pinned
from tlcore.wording import amount

NO_DIFFERENCE = 0.01  # of ridge's error
INSIDE, OUTSIDE = "Within its 90% interval", "Outside it"
BELOW_THE_MEAN = (
    ":orange[**R² is below 0**]: the target's own mean would do better, so give it some target values."
)
HELP = {
    "rmse": "The root of the mean squared error, in the unit of the values. Large errors count most.",
    "mae": "The mean absolute error, in the unit of the values.",
    "r2": "The share of the variance explained: 1 is perfect, and 0 no better than the target's mean.",
    "left_out_rmse": "The error on rows with a known value, when they were left out of the fit.",
}
NAMES = {"rmse": "RMSE", "mae": "MAE", "r2": "R²", "left_out_rmse": TITLES["left_out_rmse"]}


def draw(frame: Frame) -> None:
    row = frame.history[-1] if frame.history else {}
    show_errors(headline_row(frame), frame.run, row)
    if not row:
        st.markdown("Setting up…")
        return
    show_verdict(frame.run, row, frame.is_last)
    measure = "rmse" if frame.run.facts.has_truth else "left_out_rmse"
    figures = {
        "predicted": predicted_chart(frame.run, row),
        "rmse": None if frame.is_single or "rmse" not in row else _error_chart(frame),
        "intervals": interval_chart(frame.run, row),
        "scores": score_bars(frame, measure, TITLES[measure], "RMSE", ",.4~r"),
    }
    chart_grid(figures | ({} if frame.is_single else curves(frame)))
    for column, name in metrics(frame).items() if frame.is_single else ():
        st.caption(f"{literal(name)}: {amount(row[column])}.")


def show_errors(place: Any, run: Run, row: Row) -> None:
    """Each of the step's errors, over that of ridge."""
    scores = {**run.scores.get(run.settings.method, {}), **row} if row else {}
    for measure in ("rmse", "mae", "r2") if run.facts.has_truth else ("left_out_rmse",):
        ridge = baseline_score(run, measure)
        place.metric(
            NAMES[measure],
            amount(scores[measure]) if measure in scores else "–",
            None if ridge is None else f"Ridge: {amount(ridge)}",
            delta_color="off",
            delta_arrow="off",
            help=HELP[measure],
        )


def show_verdict(run: Run, row: Row, is_last: bool) -> None:
    sentences = [_against_ridge(run, row)]
    if is_last:
        sentences += [BELOW_THE_MEAN * (row.get("r2", 0) < 0), intervals_in_words(run)]
    st.markdown(" ".join(sentences))
    show_notes(run.facts.warnings() if is_last else ())


def _against_ridge(run: Run, row: Row) -> str:
    if "rmse" not in row:
        return "The target has no held-out values, so its own error is unknown."
    ridge = baseline_score(run, "rmse")
    if not ridge or abs(gain := 1 - row["rmse"] / ridge) < NO_DIFFERENCE:
        return "**As good as ridge regression** on the pooled sources."
    if gain > 0:
        return f":green[**Better than ridge regression**] on the pooled sources: {gain:.0%} less error."
    return f":red[**Worse than ridge regression**] on the pooled sources: {-gain:.0%} more error."


def _error_chart(frame: Frame) -> Any:
    extent = span(frame)
    lines = with_pinned(frame, "This run", "rmse") + overlaid(frame, "rmse", extent[1])
    if (ridge := baseline_score(frame.run, "rmse")) is not None:
        lines.append(level("Ridge", ridge, extent, figure.BASELINE))
    return line_chart("Target error", lines, STEP, "RMSE", span=extent)


def predicted_chart(run: Run, row: Row) -> Any:
    """Against the true values, or without them against ridge's predictions."""
    facts = run.facts
    if "shown" not in row or not row["shown"]:
        return None
    points = np.column_stack([facts.true_values if facts.has_truth else facts.baseline_values, row["shown"]])
    if facts.has_truth:
        title, across = "Predicted against true", f"True {facts.outcome}"
        groups = np.where(np.abs(points[:, 0] - points[:, 1]) <= facts.margins, INSIDE, OUTSIDE).tolist()
        colours = {INSIDE: figure.METHOD, OUTSIDE: figure.HARM}
    else:
        title, across = "Predicted against ridge", "Ridge's prediction"
        groups, colours = ["A target row"] * len(points), {"A target row": figure.METHOD}
    axes = across, f"Predicted {facts.outcome}"
    return point_chart(title, points, groups, colours, axes=axes, under=[diagonal(points)])


def interval_chart(run: Run, row: Row) -> Any:
    if "shown" not in row or not row["shown"]:
        return None
    order = np.argsort(row["shown"])
    values, margins = np.array(row["shown"])[order], np.array(run.facts.margins)[order]
    places = list(range(1, len(order) + 1))
    lines = [
        Line("High", places, (values + margins).tolist(), figure.BASELINE, width=1),
        Line("Prediction", places, values.tolist()),
        Line("Low", places, (values - margins).tolist(), figure.BASELINE, width=1),
    ]
    return line_chart("90% intervals", lines, "Some target rows, by prediction", run.facts.outcome)

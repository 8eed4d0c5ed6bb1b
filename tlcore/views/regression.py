"""What every regressor shows: its errors beside ridge regression's, and predicted against true values."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from tlcore.experiments.regression import intervals_in_words
from tlcore.experiments.run import Row, Run, plain
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.scoring import MEASURES, TITLES
from tlcore.experiments.trial import Recorder
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.steps import Step
from tlcore.plots.bars import bar_chart
from tlcore.plots.curves import level
from tlcore.plots.figure import BASELINE, HARM, METHOD, guide, move
from tlcore.plots.points import point_chart
from tlcore.views.base import (
    Caption,
    Figures,
    Finding,
    Frame,
    Metric,
    Report,
    Sentences,
    View,
    own_curves,
    own_metrics,
    score_bars,
    score_lines,
    step_chart,
)

SHOWN_ROWS = 400
NO_DIFFERENCE = 0.01  # of ridge's error
INSIDE = "Within its 90% interval"
OUTSIDE = "Outside it"
BLANK = "No interval"
RMSE_IS = "The root of the mean squared error, in the unit of the values. Large errors count most."
R2_IS = "The share of the variance explained: 1 is perfect, and 0 no better than the target's mean."
LEFT_OUT_IS = "The error on rows with a known value, when they were left out of the fit."


class ValueRecorder(Recorder):
    """Records some of the target's rows: their true values and intervals, and each step's predictions."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        self._rows = trial.sample(trial.unlabelled_rows, SHOWN_ROWS)
        self.facts.true_values = plain(trial.task.truth[self._rows])

    def observe(self, step: Step) -> Row:
        if step.predictions is None:
            return {}
        if not self.trial.run.history:
            self.facts.baseline_values = plain(self.trial.baseline_predictions[self._rows])
        self.facts.margins = plain(self.trial.model.target_margins_[self._rows])
        return {"shown": step.predictions[self._rows]}


def headline(frame: Frame) -> list[Metric]:
    shown = {"left_out_rmse": (TITLES["left_out_rmse"], LEFT_OUT_IS)}
    if frame.facts.has_truth:
        shown = {"rmse": ("RMSE", RMSE_IS), "r2": ("R²", R2_IS)}
    metrics = []
    for measure, (name, help) in shown.items():
        ridge = baseline_score(frame.run, measure)
        number_format = "," + MEASURES[measure].format_for(ridge)
        metrics.append(Metric(name, frame.scores.get(measure), number_format, help))
        metrics.append(
            Metric(f"Ridge's {name}", ridge, number_format, "Ridge regression on the pooled sources.")
        )
    return metrics + own_metrics(frame)


def verdict(frame: Frame) -> Sentences:
    sentences = [_against_ridge(frame)]
    if frame.row.get("r2", 0) < 0:
        advice = "the target's own mean would do better, so give it some target values."
        sentences.append(Finding("R² is below 0:", advice, "doubtful"))
    return [*sentences, intervals_in_words(frame.run)]


def _against_ridge(frame: Frame) -> str | Finding:
    if "rmse" not in frame.row:
        return "The target has no held-out values, so its own error is unknown."
    ridge = baseline_score(frame.run, "rmse")
    if not ridge or abs(gain := 1 - frame.row["rmse"] / ridge) < NO_DIFFERENCE:
        return Finding("As good as ridge regression", "on the pooled sources.")
    if gain > 0:
        return Finding(
            "Better than ridge regression", f"on the pooled sources: {gain:.0%} less error.", "good"
        )
    return Finding("Worse than ridge regression", f"on the pooled sources: {-gain:.0%} more error.", "bad")


def figures(frame: Frame) -> Figures:
    measure = "rmse" if frame.facts.has_truth else "left_out_rmse"
    return {
        "predicted": _predicted_chart(frame) if frame.row.get("shown") else None,
        "rmse": _error_chart(frame) if "rmse" in frame.row and not frame.is_single else None,
        "scores": score_bars(frame, measure, TITLES[measure], "RMSE", ",.4~r"),
        **own_curves(frame),
    }


def _error_chart(frame: Frame) -> Figure:
    lines = score_lines(frame, "rmse")
    if (ridge := baseline_score(frame.run, "rmse")) is not None:
        lines.append(level("Ridge", ridge, frame.span))
    return step_chart(frame, "Target error", lines, "RMSE")


def _predicted_chart(frame: Frame) -> Figure:
    """Draw the predictions against the true values, or without them against ridge's predictions."""
    facts = frame.facts
    x = np.array(facts.true_values if facts.has_truth else facts.baseline_values, float)
    y = np.array(frame.by_step("shown"), float)
    if facts.has_truth:
        title = "Predicted against true"
        x_title = f"True {facts.outcome}"
        margins = np.array(facts.margins, float)
        codes = np.where(np.isnan(margins), 2, np.abs(y - x) > margins)
        colours = {INSIDE: METHOD, OUTSIDE: HARM} | ({BLANK: BASELINE} if codes.max() == 2 else {})
    else:
        title = "Predicted against ridge"
        x_title = "Ridge's prediction"
        codes = np.zeros(y.shape, int)
        colours = {"A target row": METHOD}
    points = np.column_stack([x, y[-1]])
    axes = (x_title, f"Predicted {facts.outcome}")
    ends = [points.min(), points.max()]
    diagonal = guide(ends, ends, BASELINE, dash="dash", width=1)
    chart = point_chart(title, points, codes[-1], colours, axes, [diagonal])
    return move(move(chart, 1, "y", plain(y)), 1, "marker.color", codes.tolist(), list(colours.values()))


VIEW = View(
    DomainRegressor,
    [ValueRecorder],
    headline,
    verdict,
    figures,
    holds=f"the true and predicted values of up to {SHOWN_ROWS} target rows",
    steps_a_second=10,
)


def choice(run: Run, blend: Any) -> Report:
    """Show what the blend chose, and how its candidates did."""
    errors = blend.candidates_.set_index("candidate")["share_of_ridge"]
    colours = np.where(errors.index == run.facts.choice, METHOD, BASELINE).tolist()
    return [
        run.facts.explanation,
        {"blends": bar_chart(TITLES["left_out_rmse"], errors, "As a share of ridge's", ".2f", colours)},
        Caption(
            "Each source is left out in turn; a lone source is halved. Of candidates within 0.01 of the "
            "best, the one with the fewest trees wins."
        ),
    ]

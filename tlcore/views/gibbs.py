"""The Recommender and Bayesian sTL: the trace of their Gibbs sampler."""

from dataclasses import replace
from functools import partial

from tlcore.experiments.run import Row
from tlcore.methods.ranking.estimator import Recommender
from tlcore.methods.ranking.rounds import BURN_IN, SAMPLING, TRIAL, stage_length
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import BASELINE
from tlcore.views import recommender, stl
from tlcore.views.base import Figures, Finding, Frame, Sentences, StepAxis, curve, step_chart

CAPTION = (
    "At the end it picks the items whose rating is more likely than not above r0. "
    "A sweep draws every factor anew from what the data leave plausible. One draw predicts worse than the "
    "mean of many, so the test error jumps where a stage starts its mean afresh. The chain mixes well if "
    "the draws cross their mean often."
)
STAGES = {BURN_IN: "burn-in", TRIAL: "trial", SAMPLING: "averaging"}
DOING = {
    BURN_IN: "Burn-in: each sweep draws every factor anew, and the draws move away from their random start.",
    TRIAL: "Trial: one chain of draws learns from the likely-positive items, and one does not.",
    SAMPLING: "Averaging: the model is the mean of the draws from here on.",
}
RECOMMENDERS = (
    "Bayesian sTL averages many sTL models, and needs no step size or λ. EASE, Item-kNN and Popularity "
    "predict what a user will take up, and no ratings. The Recommender joins the best of those three with "
    "Bayesian sTL."
)


def verdict(frame: Frame) -> Sentences:
    sentences = [_story(frame), *recommender.viewers_picks(frame), *recommender.verdict(frame)]
    if not frame.facts.test:
        sentences.append("Nothing is held out. A test share of 0.2 would measure it.")
    return sentences


def _story(frame: Frame) -> str | Finding:
    row = frame.row
    if "stage" not in row:
        return "It has learned from which items each user took up, and predicts no ratings."
    if not frame.is_last or row["stage"] != SAMPLING:
        return DOING[row["stage"]]
    if not (tried := [each for each in _trial_rows(frame) if each["round"] == 0]):
        return "No round of likely-positive items was tried."
    by = f"the validation error by {abs(_change(tried[-1])):.4f}."
    if row["round"]:
        return Finding("The likely-positive items stay in:", f"they lowered {by}")
    return Finding("The likely-positive items stay out:", f"they raised {by}")


def _trial_rows(frame: Frame) -> list[Row]:
    return [row for row in frame.history if row.get("stage") == TRIAL]


def _change(row: Row) -> float:
    """Compute what the picks add to the validation error."""
    return row["trial_rmse"] - row["validation_rmse"]


def _axis(frame: Frame) -> StepAxis:
    n_sweeps = frame.facts.n_sweeps
    starts = {row["stage"]: row["iteration"] for row in reversed(frame.history) if "stage" in row}
    breaks = [(iteration, STAGES[stage]) for stage, iteration in starts.items()]
    return StepAxis("Sweep", 2 * stage_length(n_sweeps) + n_sweeps, breaks)


def more_figures(frame: Frame) -> Figures:
    more = recommender.more_figures(frame)
    if "stage" in frame.row:
        draws = [
            curve("Each draw", frame.history, "draw", BASELINE),
            curve("Their mean", frame.history, "mean_draw"),
        ]
        more["draws"] = step_chart(frame, "Mixing: one rating, draw by draw", draws, "Predicted rating")
    if tried := _trial_rows(frame):
        steps = [row["iteration"] for row in tried]
        lines = [
            Line("With the picks", steps, list(map(_change, tried)), grows=True),
            level("Without", 0, (steps[0], steps[-1])),
        ]
        more["trial"] = line_chart("Do the picks help?", lines, "Sweep", "Change in validation RMSE")
    return more


VIEW = replace(
    stl.VIEW,
    estimator=Recommender,
    verdict=verdict,
    story=lambda frame: [_story(frame)],
    axis=_axis,
    step_name="Sweep",
    figures=partial(recommender.figures, objective=("Each draw's training error", "RMSE")),
    more_figures=more_figures,
    caption=f"{CAPTION} {recommender.NDCG_IS}",
    origin=RECOMMENDERS,
)

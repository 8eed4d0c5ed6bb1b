"""sTL: its rounds and epochs, and what other thresholds or seeds would do."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from tlcore.experiments.run import Run
from tlcore.methods.stl.estimator import SelfTransferLearning
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import PINNED, RIVAL
from tlcore.views import convergence, recommender
from tlcore.views.base import (
    Caption,
    Figures,
    Finding,
    Frame,
    Report,
    Sentences,
    StepAxis,
    curve,
)

STEPS = "Epoch, over all rounds"
NO_DIFFERENCE = 0.0005  # of RMSE
SAME_ERROR = 0.01  # as a share: seeds whose errors are so close agree
SELF_TRANSFER = [
    (
        r"\hat r_{ui} = \mu + b_u + b_i \\+ \Big(U_u + \sum_{s=0}^{\ell} \frac{\sum_{j \in I^s_u} W^s_j}"
        r"{\sqrt{|I^s_u|}}\Big) \cdot V_i",
        "A rating is biases plus taste times item. Taste also draws on the items $I^0_u$ that the user "
        "touched but did not rate. With that set alone, this is SVD++.",
    ),
    (
        r"I^{\ell+1}_u = \{\, i \in I^0_u \text{ unpicked} : \hat r_{ui} > r_0 \,\}",
        "After each round, unlabelled items predicted above **r0** become a new set of likely positives, and "
        "training starts again with it. A higher r0 picks fewer and surer items.",
    ),
    (
        r"\min \sum_{(u,i)} \tfrac12 (r_{ui} - \hat r_{ui})^2 \\+ \tfrac{\lambda}{2} \Big( "
        r"\lVert \Theta_{ui} \rVert^2 + \sum_{s,\, j} \lVert W^s_j - W^0_j \rVert^2 \Big)",
        "**λ** pulls all parameters $\\Theta$ to 0, and each picked item's vector $W^s$ to its plain one "
        "$W^0$.",
    ),
    (
        r"\text{take-up}_{ui} \cdot P(r_{ui} > r_0)^{\,w}",
        "sTL lists items by predicted rating. The **Recommender** orders them by this product: how likely a "
        "user is to rate or click an item at all, and how likely to like it. $w$ is the weight of liking.",
    ),
]


def story(frame: Frame) -> Sentences:
    return [f"Round {frame.row['round']}, epoch {frame.row['epoch']}.", _story(frame)]


def verdict(frame: Frame) -> Sentences:
    return [_story(frame), *recommender.viewers_picks(frame), *recommender.verdict(frame)]


def _story(frame: Frame) -> str | Finding:
    facts = frame.facts
    row = frame.row
    if not facts.n_rounds:
        return "With no further rounds, nothing is picked."
    if facts.unlabelled == 0:
        return "With no unlabelled pairs, sTL is plain MF. Add a click log, or raise the unlabelled share."
    if row["round"] and row["picks"] == 0:
        return f"r0 = {facts.r0:.3g} is above every prediction, so no pair is picked."
    if row["round"] and row["picks"] == facts.unlabelled:
        return f"r0 = {facts.r0:.3g} is below every prediction, so every pair is picked."
    if row["epoch"] == facts.n_epochs and row["round"] < facts.n_rounds:
        return "The round ends: items above r0 are picked as likely positive."
    if (rmse := frame.scores.get("rmse")) is None:
        return "No ratings are held out, so the error is unknown. A test share of 0.2 would measure it."
    if row["round"] == 0:
        return "Nothing is picked yet, so this is SVD++."
    if (svd := _rival_error(frame.run)) is None or not frame.is_last:
        return "It learns again, with the picks."
    if abs(rmse - svd) < NO_DIFFERENCE:
        return Finding("Self-transfer makes no difference here:", "SVD++ does as well.")
    if rmse < svd:
        return Finding(
            "Self-transfer helps:", f"the error is {1 - rmse / svd:.1%} below that of SVD++.", "good"
        )
    return Finding("Self-transfer hurts:", f"the error is {rmse / svd - 1:.1%} above that of SVD++.", "bad")


def _rival_error(run: Run) -> float | None:
    """Get the error of SVD++, which is sTL without picks."""
    return run.scores.get("svd++", {}).get("rmse")


def _axis(frame: Frame) -> StepAxis:
    epochs = frame.facts.n_epochs
    rounds = frame.facts.n_rounds + 1
    breaks = [(number * epochs + 1, f"round {number}" if rounds <= 4 else "") for number in range(rounds)]
    return StepAxis(STEPS, epochs * rounds, breaks)


VIEW = replace(
    recommender.VIEW,
    estimator=SelfTransferLearning,
    verdict=verdict,
    story=story,
    axis=_axis,
    step_name="Epoch",
    figures=partial(recommender.figures, objective=("Objective (Eq. 2)", "Error and penalty")),
    caption="An item that is above r0 when a round ends is picked for all later rounds. Each trains "
    "afresh, so the dots and the curves jump. " + recommender.NDCG_IS,
    equations=SELF_TRANSFER,
    main=("r0", "reg", "n_factors", "n_rounds", "n_epochs", "n_sweeps"),
)


def thresholds(run: Run, table: pd.DataFrame) -> Figures:
    """Draw the picks' quality and the error as r0 moves, from `threshold_table`."""
    r0 = table["r0"].tolist()
    extent = (r0[0], r0[-1])
    quality = [
        Line("Precision", r0, table["precision"].tolist()),
        Line("Recall", r0, table["recall"].tolist(), PINNED),
        level("Precision by chance", run.facts.base_rate, extent),
    ]
    errors = [Line("sTL", r0, table["rmse"].tolist())]
    if svd := _rival_error(run):
        errors.append(level("SVD++", svd, extent, RIVAL))
    return {
        "quality": line_chart("The picks as r0 moves", quality, "r0", "Share", y_format=".0%"),
        "errors": line_chart("The error as r0 moves", errors, "r0", "Test RMSE"),
    }


def seeds(runs: Mapping[str, Run]) -> Report:
    """Compare fits of one task from several seeds."""
    objectives, scores = (
        [curve(name, run.history, column) for name, run in runs.items()] for column in ("objective", "rmse")
    )
    charts = convergence.start_charts(objectives, scores, STEPS, "Test RMSE")
    if not scores[0].y:
        return [charts, Caption("No ratings are held out, so the starts' errors are unknown.")]
    errors = pd.Series({line.name: line.y[-1] for line in scores})
    do_agree = errors.max() <= errors.min() * (1 + SAME_ERROR)
    lowest = objectives[convergence.lowest(objectives)]
    return [
        charts,
        convergence.agreement(
            do_agree, f"their test errors run from {errors.min():.4f} to {errors.max():.4f}."
        ),
        Caption(
            f"{lowest.name} has the lowest objective, and {errors.idxmin()} the lowest test error. "
            "Each seed picks its own likely-positive items, so later rounds' objectives differ a little in "
            "what they count."
        ),
    ]

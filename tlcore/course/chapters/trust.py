from functools import cache
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from tlcore.course.chapter import Chapter, Scene, Slider, classify, link_to, percent, steps
from tlcore.data.domains import DomainTask
from tlcore.experiments.results.labelling import sample_order
from tlcore.experiments.runner import build_task
from tlcore.experiments.scoring import share_interval
from tlcore.experiments.settings import RunSettings
from tlcore.plots.bars import dot_chart
from tlcore.plots.figure import BASELINE, METHOD, RIVAL


class Range(NamedTuple):
    value: float
    low: float
    high: float


class Result(NamedTuple):
    estimate: Range
    sample: Range
    truth: float


def _settings(swapped: float, seed: int = 0) -> RunSettings:
    data = {"shift": 0.5, "distraction": 0.6, "per_domain": 150, "refiled": swapped}
    return RunSettings("synthetic-text", "auto", {}, data, seed=seed)


@cache
def _fit(seed: int) -> tuple[Range, np.ndarray, list[int]]:
    """Fit once, since no slider changes what the fit sees."""
    trial = classify(_settings(0, seed))
    estimate = Range(trial.model.estimated_accuracy_, *trial.model.accuracy_range_)
    return estimate, trial.predictions, sample_order(trial)


def measure(swapped: float, checked: int, seed: int = 0) -> Result:
    estimate, predictions, order = _fit(seed)
    is_right = predictions == cast(DomainTask, build_task(_settings(swapped, seed))).truth
    hits = is_right[order[:checked]].sum()
    return Result(estimate, Range(hits / checked, *share_interval(hits, checked)), is_right.mean())


def scene(swapped: float, checked: int) -> Scene:
    estimate, sample, truth = measure(swapped, checked)
    names = ["Estimate without labels", f"From {checked} random labels", "The truth"]
    ranges = pd.DataFrame([estimate, sample, (truth, truth, truth)], names)
    chart = dot_chart(
        "How accurate is it on the target?",
        ranges,
        "Accuracy, with its range",
        ".0%",
        [METHOD, RIVAL, BASELINE],
    )
    holds = "holds" if estimate.low <= truth <= estimate.high else "**misses**"
    return Scene(
        [[chart.update_xaxes(range=(0, 1.02))]],
        f"The true accuracy is **{truth:.0%}**. The estimate's range, {estimate.low:.0%} to "
        f"{estimate.high:.0%}, {holds} it. The {checked} labels say {sample.low:.0%} to {sample.high:.0%}.",
        link_to("power_set", _settings(swapped), view="The choice"),
    )


CHAPTER = Chapter(
    text="In real use the target has no labels, so nobody tells you the accuracy. The method "
    "**AutoTransfer** estimates it. It hides each source's labels in turn, learns how often it is right "
    "when it feels this sure, and gives a range.\n\nNow suppose that the target's editors file some "
    "documents under the other class. The documents themselves stay the same.",
    question="They refile four in ten. What does the estimate do?",
    options=("It falls with the truth", "Its range widens", "It does not move"),
    answer=2,
    explanation="This is concept shift, which leaves no trace in the inputs. No estimate made without target "
    "labels can see it. A small random sample of labels does, and its range narrows as you check more.",
    takeaway="An estimate without labels assumes that the classes mean the same in the target. Before you "
    "rely on a result, label a few dozen rows, drawn at random.",
    terms=("AutoTransfer", "Concept shift"),
    sliders=(
        Slider("swapped", "Documents refiled", steps(0, 0.6, 0.1), 0.0, 0.4, percent),
        Slider("checked", "Random rows that you label", [5, 10, 20, 30, 50, 100], 30, 30),
    ),
    scene=scene,
)

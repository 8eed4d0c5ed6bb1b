from typing import Any, NamedTuple

import numpy as np

from tlcore.course.chapter import (
    SCIENCE,
    SPORT,
    TENTHS,
    Chapter,
    Scene,
    Slider,
    classify,
    link_to,
    percent,
)
from tlcore.data.builtin.synthetic_text import make_text, planted_concept
from tlcore.experiments.settings import RunSettings
from tlcore.methods.registry import BASELINE
from tlcore.plots.plane import GRID, plane_chart


class Judged(NamedTuple):
    accuracy: float
    chart: Any


class Result(NamedTuple):
    sources: Judged  # documents that it was not trained on
    target: Judged
    leanings: dict[str, float]  # each word's weight; above 0 is sport
    examples: dict[str, str]  # a document on sport, by where it is from


def measure(shift: float, seed: int = 0) -> Result:
    trial = classify(_settings(shift, seed))
    data = trial.task.data
    weights = trial.model.scorer().model.weights
    fresh = make_text(shift=shift, per_domain=40, seed=seed + 1)
    fresh = fresh.take(np.flatnonzero(fresh.domains != trial.task.target))
    texts = data.rows["text"]

    def judge(title: str, documents: Any, labels: np.ndarray) -> Judged:
        """Place documents across by their probability of science, and up at random, to keep them apart."""
        science = trial.model.predict_proba(trial.pipeline.inputs_.transform(documents.raw))[:, 0]
        codes = (labels == SCIENCE).astype(int)
        wrong = science.round() != codes
        xy = np.column_stack([4.4 * science - 2.2, np.random.default_rng(0).uniform(-1.6, 1.6, len(codes))])
        chart = plane_chart(title, xy, codes, (SPORT, SCIENCE), margins=GRID[:, 0], wrong=wrong)
        return Judged(1 - wrong.mean(), chart.update_xaxes(title_text="← says sport · says science →"))

    return Result(
        judge("New source documents", fresh, fresh.labels),
        judge("Target documents", data.take(trial.task.target_rows), trial.task.truth),
        dict(zip(data.feature_names, weights[1] - weights[0], strict=True)),
        {"a source": texts.iloc[0], "the target": texts.iloc[trial.task.target_rows[0]]},
    )


def _settings(shift: float, seed: int = 0) -> RunSettings:
    return RunSettings("synthetic-text", BASELINE, {}, {"shift": shift, "per_domain": 100}, seed=seed)


def scene(shift: float) -> Scene:
    result = measure(shift)
    passage = [
        f"**On sport, from {place}:** "
        + " ".join(_marked(word, result.leanings[word]) for word in text.split())
        for place, text in result.examples.items()
    ]
    key = f"Topic words that it learned to read as :blue-background[{SPORT}] or :orange-background[{SCIENCE}]"
    return Scene(
        [[result.sources.chart], [result.target.chart]],
        f"Each point is a document. The classifier gets {result.sources.accuracy:.0%} right on the sources, "
        f"and **{result.target.accuracy:.0%}** on the target.",
        link_to("power_set", _settings(shift), method="psf"),
        "\n\n".join([*passage, f":small[{key}; **bold** ones it has never seen.]"]),
    )


def _marked(word: str, leaning: float) -> str:
    if planted_concept(word) == "filler":
        return f":gray[{word}]"
    return f"**{word}**" if leaning == 0 else f":{'blue' if leaning > 0 else 'orange'}-background[{word}]"


CHAPTER = Chapter(
    text="A classifier learns to tell sport from science. Its labelled documents, the **sources**, are on "
    "football, tennis and cycling, and on astronomy, biology and chemistry.\n\nThen it meets a new "
    "**domain**, the **target**: sailing and geology. Some topic words, such as “coach”, are used "
    "everywhere. Others, such as “regatta”, belong to one domain. The classifier takes no notice of the "
    "change, so we call it **no transfer**.",
    question="Let nine in ten topic words belong to one domain. What happens to its accuracy?",
    options=("It stays high everywhere", "It falls on the target only", "It falls everywhere"),
    answer=1,
    explanation="In the sources it has learned “goal” and “galaxy”, so nothing looks amiss. It has never "
    "seen “regatta” with a label, and gives it no weight. On a document with no familiar topic word, it "
    "guesses.",
    takeaway="A test score speaks only for the domain that it was measured on. **Transfer learning** tries "
    "to close the gap, with few target labels or none.",
    terms=("Transfer learning", "Domain", "Source", "Target", "No transfer"),
    sliders=(Slider("shift", "Topic words that belong to one domain", TENTHS, 0.2, 0.9, percent),),
    scene=scene,
)

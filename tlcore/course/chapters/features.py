from functools import lru_cache

import pandas as pd

from tlcore.course.chapter import Chapter, Scene, Slider, classify, link_to, scores_of
from tlcore.data.builtin.synthetic_text import TEXTS
from tlcore.experiments.settings import RunSettings
from tlcore.methods.registry import BASELINE
from tlcore.plots import figure
from tlcore.plots.bars import grouped_bars

METHODS = {BASELINE: "No transfer", "self-training": "Self-training", "psf-merged": "PSF-MSTL"}
LIBRARY = [40, 100, 200, 400, 1000, 2000, 4000]


def _settings(documents: int, seed: int = 0) -> RunSettings:
    """Describe a run on learned features, or with no documents on the words themselves."""
    data, options = ("learned-text", {"library": documents}) if documents else ("synthetic-text", TEXTS)
    return RunSettings(data, BASELINE, {}, options, seed=seed, against=tuple(METHODS)[1:])


@lru_cache(maxsize=32)
def measure(documents: int, seed: int = 0) -> dict[str, float]:
    """Give each method's accuracy, by its name."""
    return scores_of(classify(_settings(documents, seed)).run, "accuracy", METHODS)


def scene(documents: int) -> Scene:
    words = measure(0)
    learned = measure(documents)
    table = pd.DataFrame({"On words": words, "On learned features": learned})
    chart = grouped_bars(
        "Three methods, two kinds of features", table, (figure.BASELINE, figure.METHOD), "Accuracy"
    )
    chart.layout.xaxis.range = (0, 1)
    return Scene(
        [[chart]],
        f"On words, the methods get {_spread(words)}. On features learned from {documents:,} documents they "
        f"get **{_spread(learned)}**, and no transfer gets {learned['No transfer']:.0%}.",
        link_to("experiments", _settings(documents), methods=list(METHODS), seeds=1, in_turn=False),
    )


def _spread(scores: dict[str, float]) -> str:
    return " to ".join(dict.fromkeys(f"{end(scores.values()):.0%}" for end in (min, max)))


CHAPTER = Chapter(
    text="Besides the method, we can change the **features**: the numbers that stand for a document. So far "
    "they were counts of words.\n\nHere each word is described by the company that it keeps in a "
    "library of other documents, with no labels. This is a small stand-in for **pretrained features**, and a "
    "lucky one: its library covers the target's topics. Beside no transfer and PSF-MSTL stands "
    "**self-training**, which adds its surest guesses on the target to its training data.",
    question="On words, the choice of method matters a lot. And with a library of 4,000 documents?",
    options=("It matters even more", "It hardly matters", "All methods fail"),
    answer=1,
    explanation="In the library, “regatta” and “goal” both keep company with “coach”, so they get like "
    "numbers. The gap between the domains has shrunk before any classifier sees them. For the real "
    "comparison, choose real text on the full page, and pretrained features under Data options.",
    takeaway="Good features can leave a transfer method little to do, so try them first. They are only as "
    "good as the data that they learned from.",
    terms=("Features", "Pretrained features", "Self-training", "No transfer"),
    sliders=(Slider("documents", "Unlabelled documents in the library", LIBRARY, 40, 4000, "{:,}".format),),
    scene=scene,
)

from typing import NamedTuple

import numpy as np
import pandas as pd

from tlcore.course.chapter import (
    Chapter,
    Scene,
    Slider,
    beside_no_transfer,
    classify,
    link_to,
    percent,
    steps,
)
from tlcore.data.builtin.synthetic_text import planted_concept
from tlcore.experiments.run import Run
from tlcore.experiments.settings import RunSettings
from tlcore.plots.grids import matrix_chart

KINDS = {  # of words, by the concept that they were planted in
    "identical: sport": "any sport: coach",
    "alike: football": "football: goal",
    "alike: sailing": "sailing: boat",
    "filler": "filler: today",
    "alike: geology": "geology: rock",
    "alike: astronomy": "astronomy: star",
    "identical: science": "any science: study",
}
IDENTICAL = "Identical"
IN_SOURCE = "Alike, in the source"
IN_TARGET = "Alike, in the target"


class Result(NamedTuple):
    run: Run
    for_sport: pd.DataFrame  # kinds of words x blocks of concepts: the mean share that goes to sport


def measure(iterations: int, shift: float, seed: int = 0) -> Result:
    parameters = {"max_iter": iterations}
    sources = ("football / astronomy",)
    trial = classify(
        RunSettings("synthetic-text", "psf", parameters, {"shift": shift}, sources=sources, seed=seed)
    )
    (factors,) = trial.model.factors_
    words = trial.task.data.feature_names
    identical, alike = np.split(factors.associations.T, [trial.model.k1], axis=1)
    profiles = {  # science and sport x words
        IDENTICAL: identical @ factors.identical,
        IN_SOURCE: alike @ factors.alike_source,
        IN_TARGET: alike @ factors.alike_target,
    }
    shares = pd.DataFrame({name: sport / (science + sport) for name, (science, sport) in profiles.items()})
    by_kind = shares.groupby(np.array([planted_concept(word) for word in words])).mean()
    return Result(trial.run, by_kind.reindex([kind for kind in KINDS if kind in by_kind.index]))


def scene(iterations: int, shift: float) -> Scene:
    result = measure(iterations, shift)
    shares = result.for_sport
    chart = matrix_chart(
        "How much a word speaks for sport (1) or science (0)",
        shares.to_numpy(dtype=float),
        [KINDS[kind] for kind in shares.index],
        list(shares.columns),
    )
    reading = beside_no_transfer("PSF-MSTL", result.run)
    if "alike: sailing" in shares.index:
        sailing = shares.loc["alike: sailing", IN_TARGET]
        reading += f" In the target's alike concepts, sailing words speak **{sailing:.0%}** for sport."
    return Scene([[chart]], reading, link_to("power_set", result.run.settings, view="Concepts"))


CHAPTER = Chapter(
    text="The method **PSF-MSTL** explains documents by **concepts**: bags of words that go together, each "
    "tied to the classes. It improves them in small steps, called **iterations**.\n\nAn **identical** "
    "concept has the same words in source and target. An **alike** concept has one bag for each side, but "
    "a single tie to the classes. Here the source is on football and astronomy. The target, with no "
    "labels, is on sailing and geology.",
    question="In the source, the alike concepts come to say “sport” with “goal” and “striker”. And in the "
    "target?",
    options=("With the same football words", "With sailing words", "With nothing: it has no labels"),
    answer=1,
    explanation="Shared words such as “coach” give a first guess at each target document. Sailing words "
    "turn up in the same documents, and so join the sport concept. A word that a side never uses stays "
    "near one half there, and so do filler words, which say nothing.",
    takeaway="Shared words are the bridge between two domains, and alike concepts carry the labels over it.",
    terms=("PSF-MSTL", "Concept", "Identical concept", "Alike concept", "No transfer"),
    sliders=(
        Slider("iterations", "Iterations of training", [0, 1, 2, 3, 5, 10, 20, 40, 60], 0, 60),
        Slider("shift", "Topic words that belong to one domain", steps(0, 0.9, 0.1), 0.6, 0.6, percent),
    ),
    scene=scene,
)

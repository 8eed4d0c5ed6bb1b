from typing import Any

import pandas as pd

from tlcore.course.chapter import Chapter, Scene, Slider, accuracy, beside_no_transfer, classify, link_to
from tlcore.experiments.classification import Classification
from tlcore.experiments.settings import RunSettings
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import colour
from tlcore.plots.plane import GRID, plane_chart

POOLED = "svm-pooled-sources"  # bends as DAM does, which no transfer's line cannot
SELECTIVITY = [0.0, 3.0, 10.0, 30.0, 100.0, 300.0]


def measure(beta: float, flipped: str | None = None, seed: int = 0) -> Classification:
    data = {"flipped": flipped} if flipped else {}
    return classify(RunSettings("toy", "dam", {"beta": beta}, data, seed=seed, against=(POOLED,)))


def source_chart(trial: Classification, source: str) -> Any:
    data = trial.task.data
    rows = data.domains == source
    title = f"The {source} source, as labelled"
    classes = trial.model.classes_[::-1]
    return plane_chart(
        title, data.rows[rows].to_numpy(), (data.labels[rows] == classes[1]).astype(int), classes
    )


def target_chart(trial: Classification) -> Any:
    task = trial.task
    classes = trial.model.classes_[::-1]
    grid = trial.pipeline.inputs_.transform(pd.DataFrame(GRID, columns=task.data.rows.columns))
    return plane_chart(
        "The target, and DAM's boundary",
        task.data.rows.iloc[task.target_rows].to_numpy(),
        (task.truth == classes[1]).astype(int),
        classes,
        margins=-trial.model.decision_function(grid),
        wrong=trial.predictions != task.truth,
    )


def weight_chart(trial: Classification) -> Any:
    model = trial.model
    names = [
        f"{name} ({far:.2f})" for name, far in zip(model.source_names_, model.source_distances_, strict=True)
    ]
    colours = [colour(index) for index in range(len(names))]
    return bar_chart(
        "Sources (and distances)", pd.Series(model.source_weights_, names), "Weight", ".0%", colours, (0, 1)
    )


def scene(beta: float, source: str, flipped: str | None = None) -> Scene:
    trial = measure(beta, flipped)
    return Scene(
        [[source_chart(trial, source), weight_chart(trial)], [target_chart(trial)]],
        f"The near source has {trial.model.source_weights_[0]:.0%} of the weight. "
        f"{beside_no_transfer('DAM', trial.run)} One curved classifier on all sources gets "
        f"{accuracy(trial.run, POOLED):.0%}.",
        link_to("adaptation_machine", trial.run.settings, labels_per_class=0),
    )


CHAPTER = Chapter(
    text="The Domain Adaptation Machine (**DAM**) trains a classifier on each source, lets them vote on the "
    "target's points, and learns from that vote.\n\nOf these three sources, one lies near the target, and "
    "two are turned and moved away. DAM measures each one's distance from the target's cloud of points, the "
    "**MMD**, and gives a distant source's vote less weight. The setting β (beta) says how much less. At 0, "
    "all vote alike.",
    question="Raise β until one source has nearly all the say. What happens to the accuracy?",
    options=("It rises", "It stays the same", "It falls: two thirds of the labels go unused"),
    answer=0,
    explanation="The two distant sources were outvoting the near one, with boundaries that belong elsewhere. "
    "Their labels are right for their own points and wrong for the target's.",
    takeaway="More data is not always better data. One source that resembles the target can beat three "
    "together.",
    terms=("DAM", "MMD", "β", "No transfer"),
    sliders=(
        Slider("beta", "β · source selectivity", SELECTIVITY, 0.0, 100.0),
        Slider("source", "The source that you see", ["near", "middle", "far"], "far", "far"),
    ),
    scene=scene,
)

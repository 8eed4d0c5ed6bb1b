from functools import cache

import numpy as np

from tlcore.course.chapter import Chapter, Link, Scene, Slider
from tlcore.course.mechanisms import EPOCHS, MECHANISMS, REVERSAL, Stage
from tlcore.course.plane import Plane, Points
from tlcore.data.builtin.moons import SOURCE_POINTS, SOURCES, TARGET, TARGET_POINTS

IN_SOURCES = np.array([(-0.3, -1.2), (0.7, -0.5)])  # each class's centre
IN_TARGET = np.array([(-0.3, 0.9), (0.7, 0.9)])
SPREAD = 0.25


@cache
def _plane(seed: int) -> Plane:
    random = np.random.default_rng(seed)

    def clouds(centres: np.ndarray, count: int, is_labelled: bool) -> Points:
        ids = np.arange(count)
        return Points(random.normal(centres[ids % 2], SPREAD), ids % 2, ids, np.full(count, is_labelled))

    sources = {name: clouds(IN_SOURCES, SOURCE_POINTS, True) for name in SOURCES}
    return Plane({**sources, TARGET: clouds(IN_TARGET, TARGET_POINTS, False)}, seed)


def measure(epoch: int, reversal: float, seed: int = 0) -> Stage:
    progress = (epoch - 1) / (EPOCHS - 1)
    return MECHANISMS["dann"].stage(_plane(seed), True, progress, reversal)


def scene(epoch: int, reversal: float) -> Scene:
    stage = measure(epoch, reversal)
    boundary = stage.boundary
    query = {"data": "digits", "method": "dann", "reversal": reversal, "epochs": EPOCHS, "run": 1}
    inputs = stage._replace(
        title="The inputs, and the network's boundary", looks={"margins": boundary.margins}
    )
    return Scene(
        [[inputs.chart()], [stage.chart()]],
        f"The network gets **{boundary.accuracy:.0%}** of the target right. The adversary names the right "
        f"domain for **{boundary.step.metrics['domain_accuracy']:.0%}** of the points; a coin would get 50%.",
        Link("method", query, "Train this network on real digits"),
    )


CHAPTER = Chapter(
    text="A neural network learns its own **features**, the numbers that stand for a point, in a **hidden "
    "layer**. Here it leans on a shortcut: in the sources, orange lies higher. The whole target lies higher "
    "still.\n\n**DANN** adds an adversary: a domain classifier that reads the hidden layer. In each "
    "**epoch**, or pass over the data, the layer learns to serve the classes and to make the adversary fail.",
    question="Give the adversary a strong say. What does the network learn?",
    options=("To go by height alone", "To ignore height", "Nothing: the two aims cancel"),
    answer=1,
    explanation="Height gives the domain away, so the hidden layer drops it. Left and right still tell the "
    "classes, in every domain. Press Play to see the boundary stand up. Then try a strength of 1: a weak "
    "adversary changes little. We chose 6 by looking at the target's labels, which you could not do.",
    takeaway="DANN is alignment that is learned together with the classifier. It helps when what tells the "
    "domains apart is not needed for the classes.",
    terms=("DANN", "Hidden layer", "Features", "Domain classifier", "Epoch", "Alignment"),
    sliders=(
        Slider("epoch", "Epoch", [1, *range(2, EPOCHS + 1, 2)], EPOCHS, EPOCHS, plays=True),
        Slider("reversal", "The adversary's strength", [0.0, 1.0, 2.0, 4.0, REVERSAL, 10.0], 0.0, REVERSAL),
    ),
    scene=scene,
)

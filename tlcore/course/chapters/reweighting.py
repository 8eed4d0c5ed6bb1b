from typing import NamedTuple

import numpy as np

from tlcore.course.chapter import Chapter, Scene, Slider, percent, steps
from tlcore.course.mechanisms import MECHANISMS, Stage, playground_link
from tlcore.course.plane import Boundary, make_plane

METHOD = "importance-weighting"


class Result(NamedTuple):
    stage: Stage
    on_sources: float  # accuracy


def measure(power: float, crowd: float, seed: int = 0) -> Result:
    stage = MECHANISMS[METHOD].stage(make_plane(seed=seed, crowd=crowd), False, power)
    return Result(stage, _on_sources(stage.boundary))


def _on_sources(boundary: Boundary) -> float:
    sources = boundary.plane.sources
    return float(np.mean(boundary.scorer.scores(sources.xy).argmax(axis=1) == sources.codes))


def scene(power: float, crowd: float) -> Scene:
    (stage, on_sources) = measure(power, crowd)
    plain = measure(0.0, crowd)
    before = f" Without weights it got {plain.stage.boundary.accuracy:.0%} and {plain.on_sources:.0%}."
    return Scene(
        [[stage.chart()], [stage.boundary.chart("The target's true classes, and the line")]],
        f"The line gets **{stage.boundary.accuracy:.0%}** of the target right, and **{on_sources:.0%}** of "
        f"the sources.{before if power else ''}",
        playground_link([METHOD], curved=False, crowd=crowd, progress=power),
    )


CHAPTER = Chapter(
    text="This is covariate shift: the grey target gathers in the middle, where the sources' line is "
    "poor.\n\n**Importance weighting** makes a source point count more where the target is commoner. To find "
    "those places, a **domain classifier** learns to tell source points from target points. The **effective "
    "sample size** says how many evenly weighted points would teach as much.",
    question="Turn the weights on. What happens to the line's accuracy?",
    options=(
        "It rises on the target and on the sources",
        "It rises on the target, and falls on the sources",
        "It stays: no label was added",
    ),
    answer=1,
    explanation="A straight line cannot be right everywhere, and the weights say where it must be. The price "
    "is in the first title: most source points now hardly count. A curved boundary is right everywhere, and "
    "needs no weights; try it in the playground.",
    takeaway="Weights help a simple model under covariate shift. They cannot teach it about places where the "
    "sources have no points.",
    terms=("Importance weighting", "Covariate shift", "Domain classifier", "Effective sample size"),
    sliders=(
        Slider("power", "Strength of the weights", steps(0, 1, 0.1), 0.0, 1.0, percent, plays=True),
        Slider("crowd", "How much the target gathers", steps(0, 1, 0.1), 0.6, 0.6, percent),
    ),
    scene=scene,
)

"""Theorem 2 of Ben-David and others (2010), for straight lines. On the points themselves it is exact."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tlcore.course.chapter import TENTHS, Chapter, Scene, Slider, percent
from tlcore.course.mechanisms import playground_link
from tlcore.course.plane import KINDS, Boundary, line_under, shift_of
from tlcore.plots import figure
from tlcore.plots.bars import column_chart

# The lines that are tried.
ANGLES = np.radians(np.arange(0, 180, 5))
OFFSETS = np.linspace(-2, 2, 33)


class Result(NamedTuple):
    boundary: Boundary
    source_error: float
    distance: float  # half the HΔH-divergence
    joint_error: float

    @property
    def ceiling(self) -> float:
        return self.source_error + self.distance + self.joint_error


def measure(kind: str, amount: float, seed: int = 0) -> Result:
    boundary = line_under(kind, amount, seed)
    sources = boundary.plane.sources
    target = boundary.plane.target
    xy = np.vstack([sources.xy, target.xy])
    sides = (np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) @ xy.T)[:, None] > OFFSETS[:, None]
    # Lines x points, the fitted line first. Each line also stands for its opposite.
    says = np.vstack([boundary.scorer.scores(xy).argmax(axis=1), sides.reshape(-1, len(xy))])
    on_sources, on_target = np.split(says, [len(sources.xy)], axis=1)
    source_errors = (on_sources != sources.codes).mean(axis=1)
    target_errors = (on_target != target.codes).mean(axis=1)
    both = source_errors + target_errors
    distance = np.abs(_disagreements(on_sources) - _disagreements(on_target)).max()
    return Result(boundary, source_errors[0], distance, np.minimum(both, 2 - both).min())


def _disagreements(says: np.ndarray) -> np.ndarray:
    """Give, for each pair of lines, the share of the points on which they differ."""
    signs = (2 * says - 1).astype(np.float32)
    return (1 - signs @ signs.T / signs.shape[1]) / 2


def scene(kind: str, amount: float) -> Scene:
    result = measure(kind, amount)
    error = 1 - result.boundary.accuracy
    parts = pd.DataFrame(
        [[result.source_error, result.distance, result.joint_error, 0], [0, 0, 0, error]],
        ["Ceiling", "Truth"],
        ["Source error", "Distance", "Joint error", "Target error"],
    )
    colours = (figure.BASELINE, figure.RIVAL, figure.PALETTE[2], figure.HARM)
    bars = column_chart("The bound and the truth", parts, colours, "", "Error", barmode="stack")
    bars.layout.yaxis.range = (0, max(1, result.ceiling))
    return Scene(
        [[result.boundary.chart("The target, and the sources' line")], [bars]],
        f"Source error {result.source_error:.0%} + distance **{result.distance:.0%}** + joint error "
        f"**{result.joint_error:.0%}** gives a ceiling of {result.ceiling:.0%}. The target error is "
        f"{error:.0%}.",
        playground_link([], curved=False, **shift_of(kind, amount)),
    )


CHAPTER = Chapter(
    text="**Ben-David's bound** says that a line's error on the target is at most the sum of three terms.\n\n"
    "- Its **source error**.\n"
    "- The **distance**: draw any two lines, and compare the sources' share of points between them with the "
    "target's. Take the largest gap.\n"
    "- The **joint error**: source plus target error of the line that is best on both.",
    question="Raise the concept shift from 0 to 80%. Which term grows with it?",
    options=("The source error", "The distance", "The joint error"),
    answer=2,
    explanation="The points stay, so the distance stays. But no line can now be right in both domains, so "
    "the joint error grows. The other kinds of shift raise the distance. The ceiling always holds, and is "
    "often far too high. On real data, a domain classifier's **proxy A-distance** stands in for the "
    "distance.",
    takeaway="Training lowers the first term, and alignment the second. The third cannot be seen without "
    "target labels: every remedy takes it on trust.",
    terms=("Ben-David's bound", "Joint error", "Proxy A-distance", "Concept shift"),
    sliders=(
        Slider("kind", "Kind of shift", KINDS, "concept", "concept"),
        Slider("amount", "Amount", TENTHS, 0.0, 0.8, percent),
    ),
    scene=scene,
)

"""Importance weighting, the remedy for covariate shift."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from tlcore.methods.remedies.base import CURVED, Adaptation, Remedy, Rows
from tlcore.methods.remedies.maps import fit_classifier
from tlcore.methods.shared.landmarks import Landmarks
from tlcore.methods.shared.matrices import stack
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter

WEIGHT_PARAMETERS = {
    "weight_power": Parameter(
        "Weight power",
        "Each weight is raised to it. At 1 the correction is full, and at 0 all rows weigh the same.",
        float,
        0,
        1,
        0.05,
    ),
    "curved_weights": Parameter(
        "Curved domain classifier", "It then also finds a target that lies amid the sources.", bool
    ),
}


@with_settings
class ImportanceWeighting(Remedy):
    """Weights a source row by p_target(x) / p_source(x) (Shimodaira, 2000).

    That ratio is in proportion to the odds that a domain classifier gives the row of being the target's.
    """

    PARAMETERS: ClassVar = {**WEIGHT_PARAMETERS, "curved": CURVED}
    weight_power: float = 1.0
    curved_weights: bool = False
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        ratios = density_ratios(rows.sources, rows.target, self.curved_weights, random)
        yield Adaptation(source_weights=ratios**self.weight_power)


def density_ratios(
    sources: Matrix, target: Matrix, curved: bool, random: np.random.RandomState
) -> np.ndarray:
    """For each of the sources' rows, up to a common factor."""
    X = stack([sources, target])
    in_target = (np.arange(X.shape[0]) >= sources.shape[0]).astype(int)
    landmarks = Landmarks.of(X, random) if curved else None
    chances = fit_classifier(X, in_target, 2, landmarks=landmarks).scores(sources).clip(1e-12)
    return chances[:, 1] / chances[:, 0]

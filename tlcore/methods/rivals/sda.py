"""SDA (Dai and others, 2021), from descriptions alone: common features, and the nearest source's own."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from tlcore.methods.psf.subsets import Subset
from tlcore.methods.rivals.branches import BranchedFactorisation
from tlcore.methods.shared.problem import Problem


class SDA(BranchedFactorisation):
    """One branch has all sources merged, and one the nearest source. Both serve one classifier.

    Also fitted: `source_distances_`, between each source's mean row and the target's, at length 1 a row.
    """

    def _plan(self, problem: Problem) -> tuple[Sequence[Subset], Sequence[float]]:
        X = normalize(problem.X)
        centre = X[problem.target_rows].mean(axis=0)
        self.source_distances_ = {
            name: float(np.linalg.norm(X[rows].mean(axis=0) - centre))
            for name, rows in problem.sources.items()
        }
        nearest = min(problem.sources, key=self.source_distances_.__getitem__)
        return [tuple(problem.sources), (nearest,)], [1, 1]

    def _lessons(self, problem: Problem, membership: np.ndarray) -> Sequence[np.ndarray]:
        return [membership, membership]

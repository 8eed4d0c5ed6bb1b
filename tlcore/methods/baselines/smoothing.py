"""The baseline's scores, smoothed over the target's neighbours and held to class shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from tlcore.methods.baselines.logistic import PooledLogisticRegression
from tlcore.methods.psf.parameters import PSF_PARAMETERS
from tlcore.methods.shared.held_shares import HeldShares, share_offsets
from tlcore.methods.shared.neighbours import FAR, Graph, Smoothing
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.scaling import Directions
from tlcore.methods.shared.shares import asks_for_estimate, estimate_shares, stated_shares
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter


@stored("smoothed")
@dataclass(frozen=True)
class Smoothed:
    start: Scorer  # gives probabilities
    directions: Directions
    smoothing: Smoothing
    offsets: np.ndarray  # which hold the classes to their shares

    def scores(self, X: Matrix) -> np.ndarray:
        return softmax(self.smoothing.scores(self.directions(X), self.start.scores(X)) + self.offsets, axis=1)


@with_settings
class NeighbourSmoothing(PooledLogisticRegression):
    """Pooled logistic regression in which alike target rows share their scores. It takes any features.

    Fitted, beside what every classifier has: `class_shares_`, the shares that the target is held to, or None.
    """

    PARAMETERS: ClassVar = {
        "reach": Parameter(
            "Reach", "The share of a row's score that its neighbours set.", float, 0, 0.99, 0.05
        ),
        "class_prior": PSF_PARAMETERS["class_prior"],
    }
    reach: float = FAR
    class_prior: Any = "estimate"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self.class_shares_ = stated_shares(self.class_prior, problem)
        yield Step(phase="fitting the baseline")
        self._fit_regression(problem)
        yield Step(phase="linking the target's neighbours")
        X, codes, start = problem.X[problem.target_rows], problem.target_codes, super()._scorer()
        probabilities, seed = start.scores(X), self._seed()
        directions = Directions.of(X, as_histograms=self.feature_scale_ is None)
        graph = Graph.of(directions(X), codes, len(problem.classes), seed)
        if asks_for_estimate(self.class_prior):
            self.class_shares_ = estimate_shares(graph, probabilities, codes)
        smoothing = Smoothing.of(graph, probabilities, codes, self.reach)
        scores = smoothing.scores(directions(X), probabilities)
        offsets = share_offsets(HeldShares.of(self.class_shares_, codes), scores)
        self._smoothed = Smoothed(start, directions, smoothing, offsets)
        yield Step(phase=TRAIN, progress=1.0, scores=softmax(scores + offsets, axis=1))

    def _scorer(self) -> Scorer:
        return self._smoothed

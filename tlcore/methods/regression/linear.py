"""Ridge regression: the baseline beside every score, and the same with importance weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils import check_random_state

from tlcore.methods.regression.base import DomainRegressor, Predictor
from tlcore.methods.regression.intervals import feature_units
from tlcore.methods.remedies.base import effective_sample_size
from tlcore.methods.remedies.importance import WEIGHT_PARAMETERS, density_ratios
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.scaling import scale
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

PENALTY = Parameter(
    "Penalty",
    "On the squared weights. A higher one follows the known rows less closely.",
    float,
    1e-6,
    1e9,
    1,
)


@stored("linear values")
@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: float

    def values(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept


def fit_ridge(problem: Problem, penalty: float = 1.0, row_weights: np.ndarray | None = None) -> Linear:
    """On the known rows, which `row_weights` follow."""
    units, rows = feature_units(problem), problem.known_rows
    spread = problem.values[rows].std() or 1.0  # the sparse solver's tolerances must not depend on the unit
    ridge = Ridge(penalty, tol=1e-6).fit(
        scale(problem.X[rows], units), problem.values[rows] / spread, row_weights
    )
    return Linear(ridge.coef_ * spread / units, float(ridge.intercept_ * spread))


@with_settings
class PooledRidge(DomainRegressor):
    """One ridge regression on all rows that have a value, whatever their domain."""

    PARAMETERS: ClassVar = {"penalty": PENALTY}
    penalty: float = 1.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self.regression_ = fit_ridge(problem, self.penalty)
        yield Step(phase=TRAIN, progress=1.0)

    def _predictor(self) -> Predictor:
        return self.regression_


@with_settings
class WeightedRidge(PooledRidge):
    """Importance weighting: a source's row counts the more, the more it is like the target's.

    Fitted: `source_weights_`, with a mean of 1, for the sources' rows that have a value, a source at a time.
    """

    PARAMETERS: ClassVar = {**WEIGHT_PARAMETERS, "penalty": PENALTY}
    weight_power: float = 1.0
    curved_weights: bool = False

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="weighting the sources' rows")
        X, random = scale(problem.X, feature_units(problem)), check_random_state(self.random_state)
        ratios = density_ratios(X[problem.source_rows], X[problem.target_rows], self.curved_weights, random)
        self.source_weights_ = ratios**self.weight_power / np.mean(ratios**self.weight_power)
        weights = np.ones(X.shape[0])
        weights[problem.source_rows] = self.source_weights_
        self.regression_ = fit_ridge(problem, self.penalty, weights[problem.known_rows])
        metrics = {"effective_sample_size": effective_sample_size(self.source_weights_)}
        yield Step(phase=TRAIN, progress=1.0, metrics=metrics)

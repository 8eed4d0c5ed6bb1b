"""Any scikit-learn regressor as a method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tlcore.methods.outside import WrapsEstimator, in_its_form
from tlcore.methods.regression.base import DomainRegressor, Predictor
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.stored import stored
from tlcore.methods.shared.trees import CategoryCodes
from tlcore.methods.steps import TRAIN, Step, with_settings


@stored("outside regressor")
@dataclass(frozen=True)
class OutsideValues:
    estimator: Any
    codes: CategoryCodes | None = None  # if it takes a table's categories as such

    def values(self, X: Matrix) -> np.ndarray:
        return np.ravel(self.estimator.predict(in_its_form(self.estimator, X, self.codes))).astype(float)


@with_settings
class OutsideRegressor(DomainRegressor, WrapsEstimator):
    """It learns from all rows that have a value, whatever their domain."""

    def _steps(self, problem: Problem) -> Iterator[Step]:
        estimator, rows = self._seeded(), problem.known_rows
        codes = self._category_codes(problem)
        yield Step(phase=f"fitting {self._name()}")
        with self._naming_failures():
            self.estimator_ = estimator.fit(
                in_its_form(estimator, problem.X[rows], codes), problem.values[rows]
            )
            self._outside = OutsideValues(estimator, codes)
            predictions = self._values(problem.X[problem.target_rows])
            if not np.isfinite(predictions).all():
                raise ValueError("some of its predictions are not finite.")
        yield Step(phase=TRAIN, progress=1.0, predictions=predictions)

    def _predictor(self) -> Predictor:
        return self._outside

"""What every cross-domain regressor shares: fit, iter_fit, predict, intervals and transduction_."""

import warnings
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from sklearn.base import RegressorMixin, clone
from sklearn.metrics import r2_score
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from tlcore.errors import InputError
from tlcore.methods.regression.doubts import doubts_about
from tlcore.methods.regression.intervals import LEVEL, Intervals, intervals_around
from tlcore.methods.regression.problem import (
    ValueFold,
    ValueProblem,
    as_values,
    make_value_problem,
    value_folds,
)
from tlcore.methods.shared.domain_estimator import DomainEstimator
from tlcore.methods.shared.problem import CROSS_VALIDATING, Matrix, check_stacked
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.progress import report, track

VALIDATING = "leaving out each source"


@runtime_checkable
class Predictor(Protocol):
    """A stored part with all that a fitted regressor needs to predict new rows."""

    def values(self, X: Matrix) -> np.ndarray:
        """One for each row, whatever the other rows."""


class KnownValueScoreMixin(RegressorMixin):
    predict: Any

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows that have a value."""
        predictions = self.predict(X)
        known = ~np.isnan(values := as_values(y, len(predictions)))
        if not known.any():
            raise InputError(f"None of these rows has a value to score. {CROSS_VALIDATING}")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(r2_score(values[known], predictions[known], sample_weight=weights))


@with_settings
class DomainRegressor(KnownValueScoreMixin, DomainEstimator):
    """A subclass implements `_steps` and `_values`. Its intervals come from copies of it, fitted on folds.

    With `_predictor` in place of `_values`, its models can also be saved in tlcore's own format.

    Fitted, each has `history_`, `transduction_` (a value for each row of X, given values kept),
    `target_margins_` (half the width of each target row's 90% interval), `left_out_rmse_` and `doubts_`.
    """

    def _steps(self, problem: ValueProblem) -> Iterator[Step]:
        """Train. Each "train" step leaves `_values` working, and may carry the target's `predictions`."""
        raise NotImplementedError

    def _values(self, X: Matrix) -> np.ndarray:
        """For validated rows of the target domain."""
        return self._predictor().values(X)

    def _predictor(self) -> Predictor:
        """The model as it stands, made of stored parts."""
        raise NotImplementedError

    def _left_out_errors(self, folds: Sequence[ValueFold]) -> list[np.ndarray]:
        """For each fold, the predictions less the truth."""
        errors = []
        for fold in track(folds, VALIDATING):
            copy = clone(self)
            for step in copy._steps(fold.problem):
                report(step.phase, step.progress)
            errors.append(copy._values(fold.hidden_X) - fold.truth)
        return errors

    def predictor(self) -> Predictor:
        """A method without stored parts of its own is kept whole, as an outside estimator."""
        try:
            return self._predictor()
        except NotImplementedError:
            return WholeRegressor(self)

    def iter_fit(self, X: Any, y: Any = None, domains: Any = None) -> Generator[Step, None, None]:
        """Fit a step at a time. The folds come first, so that each training step has intervals."""
        self._begin()
        check_stacked(X, y)
        problem = make_value_problem(self._validate(X, reset=True), y, domains, self.target, self._blocks)
        self._given, self._target_rows = problem.values, problem.target_rows
        # The sources' rows without a value are predicted too.
        self._stray_rows = np.setdiff1d(np.flatnonzero(np.isnan(self._given)), self._target_rows)
        self._stray_X, target_X = problem.X[self._stray_rows], problem.X[self._target_rows]
        folds = value_folds(problem, np.random.default_rng(self._seed()))
        yield Step(phase=VALIDATING)
        errors = self._left_out_errors(folds)
        self.intervals_ = Intervals.of(problem, folds, errors)
        self.left_out_rmse_ = float(sum(f.weight * rmse(e) for f, e in zip(folds, errors, strict=True)))
        self.doubts_ = doubts_about(problem, self.intervals_)
        given = self._given[self._target_rows]
        self.target_margins_ = np.where(np.isnan(given), self.intervals_.margins(target_X), 0)
        for step in self._recorded(self._steps(problem)):
            if step.phase == TRAIN:
                predicted = self._values(target_X) if step.predictions is None else step.predictions
                self._target_values = np.where(np.isnan(given), predicted, given)
                step = replace(step, predictions=self._target_values)
            yield step

    def warn_of_doubts(self) -> None:
        for doubt in self.doubts_:
            warnings.warn(doubt, UserWarning, stacklevel=3)

    @property
    def transduction_(self) -> np.ndarray:
        values = self._given.copy()
        values[self._target_rows] = self._target_values
        if len(self._stray_rows):
            values[self._stray_rows] = self._values(self._stray_X)
        return values

    def predict(self, X: Any) -> np.ndarray:
        """A value for each new row of the target domain."""
        check_is_fitted(self)
        return self._values(self._validate(X, reset=False))

    def predict_interval(self, X: Any, level: float = LEVEL) -> np.ndarray:
        """Rows x 2: a low and a high end, between which about that share of the true values should lie."""
        return intervals_around(
            self.predict(X), self.intervals_.margins(self._validate(X, reset=False), level)
        )

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))


@stored("whole regressor")
@dataclass(frozen=True)
class WholeRegressor:
    regressor: DomainRegressor

    def values(self, X: Matrix) -> np.ndarray:
        return self.regressor.predict(X)


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))

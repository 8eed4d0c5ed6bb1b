"""What every cross-domain regressor shares: fit, iter_fit, predict, intervals and transduction_."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from sklearn.base import RegressorMixin, clone

from tlcore.methods.estimator import DomainEstimator, LabelledScoreMixin
from tlcore.methods.folds import Fold, value_folds
from tlcore.methods.regression.intervals import LEVEL, Intervals
from tlcore.methods.shared.problem import Matrix, Problem, make_value_problem
from tlcore.methods.shared.scaling import tamed, usual_range, wild_notes
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step
from tlcore.notes import warn_of
from tlcore.progress import report, track

VALIDATING = "leaving out each source"


@runtime_checkable
class Predictor(Protocol):
    """A stored part with all that a fitted regressor needs to predict new rows."""

    def values(self, X: Matrix) -> np.ndarray:
        """Predict a value for each row, whatever the other rows."""


class DomainRegressor(LabelledScoreMixin, RegressorMixin, DomainEstimator):
    """A subclass implements `_steps` and `_values`. Its intervals come from copies of it, fitted on folds.

    If it sets `_stored` in place of `_values`, its models can also be saved in tlcore's own format.

    Fitted, each has `history_`, `transduction_` (a value for each row of X, given values kept),
    `target_margins_` (how far each target row's 90% interval reaches, or NaN) and `left_out_rmse_`.
    """

    _stored: Any = None  # the model as it stands, made of stored parts

    def _values(self, X: Matrix) -> np.ndarray:
        """Predict a value for each validated row of the target domain."""
        return self._stored.values(X)

    def _left_out_errors(self, folds: Sequence[Fold]) -> list[np.ndarray]:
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
        return self._stored or WholeRegressor(self)

    def _make_problem(self, X: Matrix, y: Any, domains: Any) -> Problem:
        return make_value_problem(X, y, domains, self.target)

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        """The folds come first, so that each training step has intervals."""
        yield Step(phase=VALIDATING)
        problem = self._without_wild_values(problem)
        folds = value_folds(problem, np.random.default_rng(self._seed()))
        errors = self._left_out_errors(folds)
        self.intervals_ = Intervals.of(problem, folds, errors)
        self.left_out_rmse_ = sum(f.weight * rmse(e) for f, e in zip(folds, errors, strict=True))
        if len(problem.open_rows):
            self._notes += self.intervals_.notes(problem.X[problem.open_rows])
        X = problem.target_X
        for step in self._steps(problem):
            if step.phase == TRAIN:
                values = self.intervals_.floored(
                    self._values(X) if step.predictions is None else step.predictions
                )
                self.target_margins_ = np.where(problem.is_open, self.intervals_.margins(X, values), 0)
                step = replace(step, predictions=values)
            yield step

    def _without_wild_values(self, problem: Problem) -> Problem:
        values = tamed(problem.values, *usual_range(problem.values))
        is_wild = problem.is_known & (values != problem.values)
        if is_wild[problem.given_rows].sum() > max(1, len(problem.given_rows) / 2):
            return problem  # the target has another level
        self._notes += wild_notes(
            [f"{problem.values[at]:.15g} (row {at + 1})" for at in np.flatnonzero(is_wild)]
        )
        return replace(problem, y=values)

    def _predict(self, X: Matrix) -> np.ndarray:
        return self.intervals_.floored(self._values(X))

    def predict_interval(self, X: Any, level: float = LEVEL) -> np.ndarray:
        """Rows x 2: a low and a high end, between which about that share of the true values should lie."""
        values = self.predict(X)
        X = self._validate(X, reset=False)
        warn_of(self.intervals_.notes(X))
        return self.intervals_.around(values, self.intervals_.margins(X, values, level))


@stored("whole regressor")
class WholeRegressor:
    regressor: DomainRegressor

    def values(self, X: Matrix) -> np.ndarray:
        return self.regressor.predict(X)


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))

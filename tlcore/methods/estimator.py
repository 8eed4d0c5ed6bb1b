"""What classifiers and regressors share: one fit on the sources and a target, and cross-validation."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.metrics import r2_score
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tlcore.errors import InputError
from tlcore.methods.shared.problem import (
    CROSS_VALIDATING,
    Block,
    Matrix,
    Problem,
    Size,
    as_values,
    check_stacked,
)
from tlcore.methods.steps import Step, SteppedEstimator, with_settings
from tlcore.notes import Note, warn_of


@with_settings
class DomainEstimator(SteppedEstimator):
    COMPARES_FEATURES: ClassVar[bool] = False  # whether it has `views`, and chooses among kinds of features
    MEMORY_REMEDY: ClassVar[str] = "Take fewer rows or words"
    target: Any = None

    def fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Fit on sources and target together.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
            The rows of all domains.
        y : array of shape (n_rows,)
            Each row's label or value. None or NaN on the rows to predict.
        domains : array of shape (n_rows,), optional
            The name of each row's domain. Without it there is one source.
        """
        deque(self.iter_fit(X, y, domains), maxlen=0)
        warn_of(self.notes())
        return self

    def iter_fit(
        self, X: Any, y: Any = None, domains: Any = None, blocks: tuple[Block, ...] = ()
    ) -> Iterator[Step]:
        """Fit a step at a time. `blocks` say which features come from which column of a table."""
        self._begin()
        check_stacked(X, y)
        problem = self._make_problem(self._validate(X, reset=True), y, domains)
        if self.target is not None and not len(problem.open_rows):
            text = f"Every row of the target {self.target!r} has a label. Set to None those to predict."
            self._notes.append(Note.warning("target-fully-labelled", text))
        yield from self._fit(replace(problem, blocks=blocks))

    def iter_fit_problem(self, problem: Problem) -> Iterator[Step]:
        """Fit a step at a time, as a part of another method."""
        self._begin()
        return self._fit(replace(problem, X=self._validate(problem.X, reset=True)))

    def _make_problem(self, X: Matrix, y: Any, domains: Any) -> Problem:
        raise NotImplementedError

    def _steps(self, problem: Problem) -> Iterator[Step]:
        """Train. Each "train" step leaves the model usable, and may carry what it gives for the target.

        That is `scores` for a classifier, and `predictions` for a regressor.
        """
        raise NotImplementedError

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        """Go through `_steps`, and give each "train" step the target's `predictions`."""
        raise NotImplementedError

    def _predict(self, X: Matrix) -> np.ndarray:
        """Give the outcomes of validated rows."""
        raise NotImplementedError

    def _fit(self, problem: Problem) -> Iterator[Step]:
        self._problem = replace(problem, X=None)
        # A source's rows without an outcome are predicted too, and never trained on.
        self._stray_rows = np.setdiff1d(np.flatnonzero(~problem.is_known), problem.target_rows)
        self._stray_X = problem.X[self._stray_rows]
        self._outcomes = problem.classes[problem.y] if problem.n_classes else problem.y.copy()
        is_open = problem.is_open
        open_rows = problem.open_rows
        for step in self._recorded(self._predicting_steps(problem)):
            if step.predictions is not None:
                self._outcomes[open_rows] = step.predictions[is_open]
                step = replace(step, predictions=self._outcomes[problem.target_rows])
            yield step

    def predict(self, X: Any) -> np.ndarray:
        """Predict a label or a value for each new row of the target domain."""
        check_is_fitted(self)
        return self._predict(self._validate(X, reset=False))

    @property
    def transduction_(self) -> np.ndarray:
        """A label or a value for each row of the fit's X. The given ones are kept."""
        outcomes = self._outcomes.copy()
        if len(self._stray_rows):
            outcomes[self._stray_rows] = self._predict(self._stray_X)
        return outcomes

    def memory_bytes(self, size: Size) -> float:
        """About the most that a fit holds at once. This much is five copies of X, and the scores."""
        value = 8.0 if size.is_dense else 12.0  # a sparse one has an index
        return 5 * value * size.values + 64 * size.classes * (size.rows + size.features)

    @property
    def target_rows_(self) -> np.ndarray:
        """The positions in X of the target's rows."""
        return self._problem.target_rows

    def _validate(self, X: Any, reset: bool) -> Matrix:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LabelledScoreMixin:
    predict: Any

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label, or a regressor's R² on those that have a value."""
        predictions = self.predict(X)
        is_number = is_regressor(self)
        outcomes = as_values(y, len(predictions)) if is_number else np.asarray(y, dtype=object).ravel()
        known = ~pd.isna(outcomes)
        if not known.any():
            noun = "value" if is_number else "label"
            raise InputError(f"None of these rows has a {noun} to score. {CROSS_VALIDATING}")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        if is_number:
            return r2_score(outcomes[known], predictions[known], sample_weight=weights)
        return float(np.average(predictions[known] == outcomes[known], weights=weights))


class LeaveOneSourceOut(BaseCrossValidator):
    """A cross-validator that tests on each source in turn, and trains on the others and the target.

    Parameters
    ----------
    domains : array, optional
        The name of each row's domain. Without it, a search's `groups` are taken.
    target : str, optional
        The target's name. Without it, every domain whose rows all have a label is a source.

    Examples
    --------
    >>> from tlcore import LeaveOneSourceOut
    >>> folds = LeaveOneSourceOut(["shop", "shop", "forum", "forum", "kitchen"])
    >>> [test.tolist() for _, test in folds.split(y=[0, 1, 0, 1, None])]
    [[0, 1], [2, 3]]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, domains: Any = None, *, target: Any = None) -> None:
        self.domains = domains
        self.target = target

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        given = self.domains if groups is None else groups
        if given is None or y is None:
            raise InputError(
                "LeaveOneSourceOut needs y, and a domain for each row: LeaveOneSourceOut(domains)."
            )
        domains = np.asarray(given, dtype=object)
        labelled = ~pd.isna(np.asarray(y, dtype=object).ravel())
        sources = [name for name in pd.unique(domains[labelled]) if name != self.target]
        if self.target is None:
            sources = [name for name in sources if labelled[domains == name].all()]
        if len(sources) < 2:
            raise InputError(
                f"Leaving one source out needs at least two sources, and there are {len(sources)}."
            )
        for name in sources:
            yield np.flatnonzero(domains != name), np.flatnonzero((domains == name) & labelled)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return sum(1 for _ in self.split(X, y, groups))

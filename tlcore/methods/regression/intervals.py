"""Prediction intervals from the errors on rows that were left out, widened for rows far from the known."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from tlcore.errors import InputError
from tlcore.methods.folds import Fold
from tlcore.methods.remedies.base import effective_sample_size
from tlcore.methods.shared.problem import CATEGORY, NUMBER, TEXT, Matrix, Problem
from tlcore.methods.shared.scaling import are_directions, scale, standard_deviations
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note, shown

LEVEL = 0.9  # of the intervals that pages and commands give
LEVELS = np.linspace(0, 1, 1001)

FEW_ERRORS = 20  # of which a 90% interval leaves out two
MANY_ROWS = 0.2  # of the target
FAR = 2.0  # times the known rows' distance from their mean
ADVICE = "The intervals may be too narrow: give the true value of 20 or so of the target's rows."


def feature_units(problem: Problem) -> np.ndarray:
    """A measurement's standard deviation. Categories keep their 0 and 1. Words and embeddings share a unit.

    Unlike a classifier, a regressor never scales a row to length 1: its size may be what tells the value.
    """
    X = problem.X[problem.known_rows]
    kinds = {block.kind for block in problem.blocks}
    if TEXT in kinds or (kinds <= {NUMBER} and are_directions(X)):
        return np.full(X.shape[1], np.sqrt(np.mean(row_norms(X, squared=True))) or 1.0)
    units = standard_deviations(X)
    units[[at for block in problem.blocks if block.kind != NUMBER for at in block.features]] = 1
    return units


@stored("remoteness")
class Remoteness:
    """A row's distance from the mean of the known rows, as a multiple of theirs, and at least 1."""

    units: np.ndarray
    centre: np.ndarray
    radius: float = 1.0  # the root mean square of the known rows' distances

    @classmethod
    def of(cls, problem: Problem) -> "Remoteness":
        units = feature_units(problem)
        X = problem.X[problem.known_rows]
        centre = np.asarray(X.mean(axis=0)).ravel() / units
        return cls(units, centre, float(np.sqrt(np.mean(cls(units, centre)._distances(X) ** 2))) or 1.0)

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.maximum(self._distances(X) / self.radius, 1)

    def _distances(self, X: Matrix) -> np.ndarray:
        X = scale(X, self.units)
        if not sparse.issparse(X):
            return row_norms(X - self.centre)
        squares = row_norms(X, squared=True) - 2 * (X @ self.centre) + self.centre @ self.centre
        return np.sqrt(squares.clip(0))


@stored("intervals")
class Intervals:
    """Normalised conformal intervals. An error is taken to grow with the root of its row's remoteness."""

    remoteness: Remoteness
    quantiles: np.ndarray  # of the absolute errors at a remoteness of 1, at each of LEVELS
    count: int  # of those errors, were they evenly weighted

    @classmethod
    def of(cls, problem: Problem, folds: Sequence[Fold], errors: Sequence[np.ndarray]) -> "Intervals":
        """`errors` has those of each fold."""
        growths = [np.sqrt(Remoteness.of(fold.problem)(fold.hidden_X)) for fold in folds]
        sizes = np.abs(np.concatenate(errors)) / np.concatenate(growths)
        weights = np.concatenate([np.full(len(fold.truth), fold.weight / len(fold.truth)) for fold in folds])
        quantiles = np.quantile(sizes, LEVELS, weights=weights, method="inverted_cdf")
        return cls(Remoteness.of(problem), quantiles, round(effective_sample_size(weights)))

    def margins(self, X: Matrix, level: float = LEVEL) -> np.ndarray:
        """For each row, half the width of its interval."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level must lie between 0 and 1, such as 0.9, and is {level!r}.", "level")
        error = np.interp(level * (self.count + 1) / self.count, LEVELS, self.quantiles)
        return error * np.sqrt(self.remoteness(X))


def intervals_around(values: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Rows x 2: the low and the high end."""
    return np.column_stack([values - margins, values + margins])


def doubts_about(problem: Problem, intervals: Intervals) -> list[Note]:
    doubts = []
    if intervals.count < FEW_ERRORS:
        text = f"The intervals rest on the errors of only {intervals.count} rows, so they are a rough guess."
        doubts.append(Note.warning("few-errors", text))
    if len(problem.given_rows) < FEW_ERRORS and (
        finding := _new_category(problem) or _far(problem, intervals)
    ):
        doubts.append(Note.warning("unlike-sources", f"{finding} {ADVICE}"))
    return doubts


def _new_category(problem: Problem) -> str:
    """Name the target's commonest category among those that no row with a value has."""
    known, target = (
        np.asarray((problem.X[rows] != 0).mean(axis=0)).ravel()
        for rows in (problem.known_rows, problem.target_rows)
    )
    new = [
        (target[at], block.column, value)
        for block in problem.blocks
        if block.kind == CATEGORY and not block.part
        for at, value in zip(block.features, block.values, strict=True)
        if not known[at] and target[at] >= MANY_ROWS
    ]
    if not new:
        return ""
    share, column, value = max(new)
    return f"{share:.0%} of the target's rows have {shown(value)} in {column!r}, which no source has."


def _far(problem: Problem, intervals: Intervals) -> str:
    share = np.mean(intervals.remoteness(problem.target_X) > FAR)
    return f"{share:.0%} of the target's rows lie far from the sources'." if share > 0.5 else ""

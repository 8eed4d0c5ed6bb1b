"""Prediction intervals from the errors on rows that were left out, widened for rows far from the known."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from tlcore.errors import InputError
from tlcore.methods.folds import Fold
from tlcore.methods.remedies.base import effective_sample_size
from tlcore.methods.shared.problem import CATEGORY, NUMBER, TEXT, Block, Matrix, Problem
from tlcore.methods.shared.scaling import are_directions, scale, standard_deviations
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note, counted

LEVEL = 0.9  # of the intervals that pages and commands give
LEVELS = np.linspace(0, 1, 1001)

FAR = 2.0  # times the remoteness of the furthest row that was left out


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
        centre = np.ravel(X.mean(axis=0)) / units
        return cls(units, centre, np.sqrt(np.mean(cls(units, centre)._distances(X) ** 2)) or 1.0)

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.maximum(self._distances(X) / self.radius, 1)

    def _distances(self, X: Matrix) -> np.ndarray:
        X = scale(X, self.units)
        if not sparse.issparse(X):
            return row_norms(X - self.centre)
        squares = row_norms(X, squared=True) - 2 * (X @ self.centre) + self.centre @ self.centre
        return np.sqrt(squares.clip(0))


@stored("error sizes")
class ErrorSizes:
    """The usual size of an error: level for the lowest fifth of the predictions, and then a rising line."""

    base: float = 1.0
    start: float = 0.0
    slope: float = 0.0

    @classmethod
    def of(cls, values: np.ndarray, sizes: np.ndarray) -> "ErrorSizes":
        start = np.quantile(values, 0.2)
        base = sizes[values <= start].mean() or sizes.mean() or 1.0
        above = (values - start).clip(0)
        return cls(base, start, max(above @ (sizes - base) / (above @ above or 1.0), 0.0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.base + self.slope * (values - self.start).clip(0)


@stored("intervals")
class Intervals:
    """Normalised conformal intervals. An error grows with its prediction, and the root of its remoteness."""

    remoteness: Remoteness
    quantiles: np.ndarray  # of the errors so normalised, in the widest fold, at each of LEVELS
    count: int  # of those errors, were they evenly weighted
    sizes: ErrorSizes = ErrorSizes()
    floor: float | None = None  # of predictions and low ends, where no known value is negative
    reach: float | None = None  # the remoteness up to which the errors tell
    categories: dict[str, np.ndarray] | None = None  # the known ones' features, where no fold met new ones

    def __post_init__(self) -> None:
        if min(self.quantiles.min(), self.sizes.base, self.sizes.slope, self.count - 1) < 0:
            raise ValueError("An interval would end below its start.")

    @classmethod
    def of(cls, problem: Problem, folds: Sequence[Fold], errors: Sequence[np.ndarray]) -> "Intervals":
        """`errors` has those of each fold."""
        remote = [Remoteness.of(fold.problem)(fold.hidden_X) for fold in folds]
        values = [fold.truth + each for fold, each in zip(folds, errors, strict=True)]
        misses = [np.abs(each) / np.sqrt(far) for each, far in zip(errors, remote, strict=True)]
        sizes = ErrorSizes.of(np.concatenate(values), np.concatenate(misses))
        quantiles = [np.quantile(m / sizes(v), LEVELS) for m, v in zip(misses, values, strict=True)]
        weights = np.concatenate([np.full(len(fold.truth), fold.weight / len(fold.truth)) for fold in folds])
        lowest = np.nanmin(problem.values)
        return cls(
            Remoteness.of(problem),
            np.max(quantiles, axis=0),
            round(effective_sample_size(weights)),
            sizes,
            lowest / 100 if lowest >= 0 else None,  # all but 0, as a target may well be cheaper
            FAR * max(map(np.max, remote)),
            _unmet_categories(problem, folds),
        )

    def floored(self, values: np.ndarray) -> np.ndarray:
        return values if self.floor is None else np.maximum(values, self.floor)

    def margins(self, X: Matrix, values: np.ndarray, level: float = LEVEL) -> np.ndarray:
        """For each row and its prediction, how far its interval reaches. NaN where the errors cannot tell."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level must lie between 0 and 1, such as 0.9, and is {level!r}.", "level")
        if level > max(self._highest_level, LEVEL):
            message = f"{self.count:,} left-out errors support no level above {self._highest_level:.6g}."
            raise InputError(f"{message} Choose a lower one, or give more rows with a value.", "level")
        error = np.interp(level / self._highest_level, LEVELS, self.quantiles)
        margins = error * self.sizes(values) * np.sqrt(self.remoteness(X))
        for rows in self._blanks(X).values():
            margins[rows] = np.nan
        return margins

    def around(self, values: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Rows x 2: the low and the high end."""
        return np.column_stack([self.floored(values - margins), values + margins])

    def notes(self, X: Matrix) -> list[Note]:
        """Say why rows get no interval. A few such rows are only remarked on."""
        return [
            Note(
                "warning" if rows.mean() > 1 - LEVEL else "remark",
                "no-interval",
                f"No interval for {rows.sum():,} of {counted(len(rows), 'row')}: {reason}. To measure "
                "their errors, fit with the true value of 20 or so such rows.",
            )
            for reason, rows in self._blanks(X).items()
            if rows.any()
        ]

    @property
    def _highest_level(self) -> float:
        return self.count / (self.count + 1)

    def _blanks(self, X: Matrix) -> dict[str, np.ndarray]:
        if self.reach is None:  # an older model
            return {}
        if self._highest_level < LEVEL:
            return {f"only {self.count} rows could be left out of the fit": np.ones(X.shape[0], bool)}
        return {"they lie far beyond the known rows": self.remoteness(X) > self.reach} | {
            f"no row with a value has their {column!r}": _are_new(X, known)
            for column, known in (self.categories or {}).items()
        }


def _unmet_categories(problem: Problem, folds: Sequence[Fold]) -> dict[str, np.ndarray]:
    """Find the columns in which the folds met new categories at most half as often as the target does."""
    unmet = {}
    for block in problem.blocks:
        if block.kind == CATEGORY:
            known = _known(problem, block)
            met = sum(f.weight * _are_new(f.hidden_X, _known(f.problem, block)).mean() for f in folds)
            if met <= _are_new(problem.target_X, known).mean() / 2:
                unmet[f"{block.column} {block.part}".strip()] = known
    return unmet


def _known(problem: Problem, block: Block) -> np.ndarray:
    features = np.array(block.features)
    return features[np.ravel(problem.X[:, features][problem.known_rows].sum(axis=0)) > 0]


def _are_new(X: Matrix, known: np.ndarray) -> np.ndarray:
    return np.ravel(X[:, known].sum(axis=1)) == 0

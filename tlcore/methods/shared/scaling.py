"""Rows of features, dense or sparse: what kind they are, and how they are scaled, joined and sampled."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import row_norms

from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.notes import Note, joined

Random = np.random.RandomState | np.random.Generator

FEWEST_BINS = 32  # of a histogram that is not mostly zeros
PARALLEL = 0.95  # a mean cosine between rows, at which an offset or one large column hides the rest

MOST_DENSE_FEATURES = 1024  # wider sparse rows are never made dense

DOMAIN_ROWS = 500  # of a source in a quick sample, or CLASS_ROWS for each class if that is more

LEAST_ROWS = 10  # of a fold's target

WILD = 10  # times the width of the other values' range: how far beyond it a wild value lies


def are_histograms(X: Matrix) -> bool:
    """True of word counts and pixels. False of signed features, a few columns, or columns in mixed units."""
    if X.min() < 0 or (X.shape[1] < FEWEST_BINS and not _is_mostly_zero(X)):
        return False
    return bool(np.square(normalize(X).mean(axis=0)).sum() < PARALLEL)


def are_word_counts(X: Matrix) -> bool:
    """True of histograms that are mostly zero. Columns of only 0 and 1 are a table's categories."""
    return _is_mostly_zero(X) and are_histograms(X) and (X != 0).sum() > (X == 1).sum()


def _is_mostly_zero(X: Matrix) -> bool:
    return bool((X != 0).sum() < X.shape[0] * X.shape[1] / 2)


def are_directions(X: Matrix) -> bool:
    """True of histograms, and of rows that come at length 1, as embeddings do."""
    return are_histograms(X) or bool(np.isin(row_norms(X).round(2), (0, 1)).all())


def standard_deviations(X: Matrix) -> np.ndarray:
    """Each feature's standard deviation, or 1 if it is constant."""
    return StandardScaler(with_mean=False).fit(X).scale_


def usual_range(values: np.ndarray) -> tuple[float, float]:
    """Give the range without the wild values, which a wide gap sets apart, and are a tenth at most."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(distinct):
        return np.nan, np.nan
    outwards = np.argsort(np.abs(distinct - np.median(distinct)))
    lows = np.minimum.accumulate(distinct[outwards])
    highs = np.maximum.accumulate(distinct[outwards])
    is_most = counts[outwards].cumsum() >= 0.9 * counts.sum()
    is_last = is_most & np.append(are_wild(distinct[outwards][1:], lows[:-1], highs[:-1]), True)
    return lows[is_last][0], highs[is_last][0]


def are_wild(values: np.ndarray, low: Any, high: Any) -> np.ndarray:
    return (high > low) & (np.abs(values - values.clip(low, high)) > WILD * (high - low))


def tamed(values: np.ndarray, low: Any, high: Any) -> np.ndarray:
    """Move the wild values to the nearer end of the usual range."""
    return np.where(are_wild(values, low, high), values.clip(low, high), values)


def wild_notes(found: list[str]) -> list[Note]:
    text = (
        f"Far beyond all other values, and so taken as the nearest of those: {joined(found)}. "
        "Correct any slip, and empty any placeholder."
    )
    return [Note.warning("wild-values", text)] if found else []


def units_of(X: Matrix, rows: Any = slice(None)) -> np.ndarray | None:
    """Choose the units for `scale`: none for directions, and else the standard deviations in `rows`."""
    return None if are_directions(X) else standard_deviations(X[rows])


def scale(X: Matrix, units: np.ndarray | None) -> Matrix:
    """Each feature in its unit; without units, each row at length 1."""
    return normalize(X) if units is None else X @ sparse.diags_array(1 / units)


def scale_to_fit(X: Matrix, units: np.ndarray | None) -> Matrix:
    """Scale for a regression. Rows of length 1 lose nothing in single precision, which is thrice as fast."""
    return scale(X, units).astype(np.float32 if units is None else np.float64, copy=False)


@stored("scaled")
class Scaled:
    units: np.ndarray | None
    model: Scorer

    def scores(self, X: Matrix) -> np.ndarray:
        return self.model.scores(scale(X, self.units))


@stored("directions")
class Directions:
    """Rows placed so that the cosine of two says how alike they are."""

    units: np.ndarray | None = None
    centre: np.ndarray | None = None

    @classmethod
    def of(cls, X: Matrix, as_histograms: bool) -> "Directions":
        if as_histograms:
            return cls()
        return cls(standard_deviations(X), None if sparse.issparse(X) else X.mean(axis=0))

    def __call__(self, X: Matrix) -> Matrix:
        if self.units is None:
            return normalize(X)
        if self.centre is not None:
            X = dense(X) - self.centre
        # The constant keeps apart the points of one ray, which matters where features are few.
        return normalize(side_by_side([scale(X, self.units), np.ones((X.shape[0], 1))]))


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def stack(blocks: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def side_by_side(blocks: Sequence[Matrix]) -> Matrix:
    return sparse.hstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.hstack(blocks)


def sample_rows(X: Matrix, most: int, random: Random) -> Matrix:
    """Draw at most so many rows, and keep their order."""
    return X[np.sort(random.permutation(X.shape[0])[:most])]


def shuffled_parts(rows: np.ndarray, outcomes: np.ndarray, count: int, random: Random) -> list[np.ndarray]:
    """Deal `rows` into sorted parts, each with its share of every outcome."""
    rows = random.permutation(rows)
    ordered = rows[np.argsort(outcomes[rows], kind="stable")]
    return [np.sort(ordered[turn::count]) for turn in range(min(count, len(rows)))]


def stratified_folds(codes: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """Each row's fold. Unlike in scikit-learn's, a class may have fewer rows than there are folds."""
    return np.argsort(np.argsort(codes + random.random(len(codes)))) % count

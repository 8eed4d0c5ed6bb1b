"""Rows that may be dense or sparse: joined, sampled and dealt into folds."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tlcore.methods.shared.problem import Matrix

MOST_DENSE_FEATURES = 1024  # wider sparse rows are never made dense


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def stack(blocks: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def side_by_side(blocks: Sequence[Matrix]) -> Matrix:
    return sparse.hstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.hstack(blocks)


def sample_rows(X: Matrix, most: int, random: np.random.RandomState | np.random.Generator) -> Matrix:
    """Draw at most so many rows, and keep their order."""
    return X[np.sort(random.permutation(X.shape[0])[:most])]


def stratified_folds(codes: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """Each row's fold. Unlike in scikit-learn's, a class may have fewer rows than there are folds."""
    return np.argsort(np.argsort(codes + random.random(len(codes)))) % count

"""Rows on a plane, and how far domains lie apart."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import normalize

from tlcore.data.domains import DomainSet
from tlcore.features.registry import feature_defaults, is_pretrained
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import are_histograms, standard_deviations

SAMPLE_ROWS = 900


def map_rows(X: Matrix) -> np.ndarray:
    """Project a thousand rows or so on their two main directions. Two features are their own map."""
    if X.shape[1] == 2:
        return X.toarray() if sparse.issparse(X) else np.asarray(X)
    if X.shape[0] < 2:
        return np.zeros((X.shape[0], 2))
    # With the linear kernel this is PCA, which then takes sparse rows and few columns alike.
    return KernelPCA(2, eigen_solver="dense").fit_transform(_comparable(X))


def survey(data: DomainSet) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Map some rows of each domain (row, domain, x, y), and measure the distances between the domains.

    A distance is the energy distance of two samples over the mean distance of rows: 0 if they are alike.
    """
    random = np.random.default_rng(0)
    names = data.domain_names
    drawn = [random.permutation(np.flatnonzero(data.domains == name)) for name in names]
    rows = np.concatenate([each[: SAMPLE_ROWS // len(names)] for each in drawn])
    sample = data.take(rows)
    if is_pretrained(data.features):  # an encoder takes too long for a first look
        sample = sample.with_features(**feature_defaults(data.kind))
    points = pd.DataFrame(map_rows(sample.X), columns=["x", "y"]).assign(row=rows, domain=sample.domains)

    apart = pairwise_distances(_comparable(sample.X))
    members = (sample.domains == np.array(names, dtype=object)[:, None]).astype(float)
    counts = members.sum(axis=1)
    means = members @ apart @ members.T / np.maximum(np.outer(counts, counts) - np.diag(counts), 1)
    energy = 2 * means - means.diagonal() - means.diagonal()[:, None]
    return points, pd.DataFrame(energy.clip(0) / (apart.mean() or 1), names, names)


def _comparable(X: Matrix) -> Matrix:
    """Histograms are compared by direction, and measurements in standard deviations."""
    return normalize(X) if sparse.issparse(X) or are_histograms(X) else X / standard_deviations(X)

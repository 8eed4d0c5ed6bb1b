"""Rows on a plane."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import normalize

from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import are_histograms, dense, standard_deviations


def map_rows(X: Matrix) -> np.ndarray:
    """Project a thousand rows or so on their two main directions. Two features are their own map."""
    if X.shape[1] == 2:
        return dense(X)
    if X.shape[0] < 2:
        return np.zeros((X.shape[0], 2))
    # Histograms are compared by direction, and measurements in standard deviations.
    scaled = normalize(X) if sparse.issparse(X) or are_histograms(X) else X / standard_deviations(X)
    # With the linear kernel this is PCA, which then takes sparse rows and few columns alike.
    return KernelPCA(2, eigen_solver="dense").fit_transform(scaled)

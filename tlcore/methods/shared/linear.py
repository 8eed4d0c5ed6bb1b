"""Logistic regression on class codes, and a Gaussian kernel as a few features, so that it can bend."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored

LANDMARKS = 100
NEAR = 0.2  # the share of the pairs of rows that lie within the Gaussian kernel's width


@stored("logistic")
class Logistic:
    """A fitted regression that scores every class, also those that its rows lacked."""

    weights: np.ndarray  # classes x features
    intercepts: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return softmax(X @ self.weights.T + self.intercepts, axis=1)


def fit_logistic(
    X: Matrix, codes: np.ndarray, n_classes: int, C: float = 1.0, row_weights: np.ndarray | None = None
) -> Logistic:
    seen = np.unique(codes)
    weights = np.zeros((n_classes, X.shape[1]))
    intercepts = np.full(n_classes, -np.inf)
    intercepts[seen] = 0.0
    if len(seen) > 1:
        model = LogisticRegression(C=C, solver="newton-cg", max_iter=200).fit(X, codes, row_weights)
        fitted = seen[1:] if len(seen) == 2 else seen
        weights[fitted] = model.coef_
        intercepts[fitted] = model.intercept_
    return Logistic(weights, intercepts)


def probabilities_of(logits: np.ndarray) -> np.ndarray:
    """Give rows x classes. A single column holds the log-odds of the second of two classes."""
    return softmax(logits if logits.shape[1] > 1 else np.hstack([np.zeros_like(logits), logits]), axis=1)


@stored("landmark map")
class Nystroem:
    """Nyström's method: the kernel with some rows chosen at random, whitened."""

    rows: Matrix
    gamma: float
    whitening: np.ndarray

    @classmethod
    def of(cls, X: Matrix, random: np.random.RandomState) -> "Nystroem":
        rows = X[random.permutation(X.shape[0])[:LANDMARKS]]
        distances = euclidean_distances(rows, squared=True)
        gaps = distances[distances > 1e-9]
        gamma = 1 / float(np.quantile(gaps, NEAR)) if len(gaps) else 1.0
        return cls(rows, gamma, matrix_power(np.exp(-gamma * distances), -0.5))

    def __call__(self, X: Matrix) -> np.ndarray:
        return rbf_kernel(X, self.rows, gamma=self.gamma) @ self.whitening


def matrix_power(symmetric: np.ndarray, power: float) -> np.ndarray:
    """Directions without spread are left out, as they cannot be inverted."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = values > 1e-10 * values[-1]
    return (vectors[:, kept] * values[kept] ** power) @ vectors[:, kept].T

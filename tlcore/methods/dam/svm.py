"""One-against-rest SVMs on precomputed kernels, in bounded memory."""

import math
from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from tlcore.methods.dam.expansion import Expansion
from tlcore.methods.dam.kernels import Kernel, kernel_matrices
from tlcore.methods.shared.problem import Matrix
from tlcore.progress import track

PART_ROWS = 4000  # their kernel matrix takes 128 MB, and LIBSVM under a second
MAX_SOLVER_STEPS = 500_000  # unscaled features under a linear kernel would run for hours

Solution = tuple[np.ndarray, np.ndarray]  # coefficients (rows x columns) and intercepts


def deal(rows: np.ndarray, codes: np.ndarray, random: np.random.RandomState) -> list[np.ndarray]:
    """`rows` in parts of at most PART_ROWS, each with its share of every class."""
    count = math.ceil(len(rows) / PART_ROWS)
    if count <= 1:
        return [rows]
    shuffled = random.permutation(rows)
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    return [np.sort(by_class[start::count]) for start in range(count)]


def sample(rows: np.ndarray, limit: int, random: np.random.RandomState) -> np.ndarray:
    return rows if len(rows) <= limit else np.sort(random.choice(rows, limit, replace=False))


def solve_svm(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray | float) -> tuple[np.ndarray, float]:
    """`costs` is C, for all rows or for each. Rows of one sign give that sign everywhere."""
    coefficients = np.zeros(len(signs))
    if (signs == signs[0]).all():
        return coefficients, float(signs[0])
    # A fixed seed keeps scikit-learn off NumPy's global generator; the solver does not use it.
    model = SVC(kernel="precomputed", max_iter=MAX_SOLVER_STEPS, random_state=0)
    model.fit(gram, signs, sample_weight=np.full(len(signs), costs, dtype=float))
    coefficients[model.support_] = model.dual_coef_[0]
    return coefficients, float(model.intercept_[0])


def solve_svms(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray | float) -> Solution:
    coefficients, intercepts = np.zeros(signs.shape), np.zeros(signs.shape[1])
    for column in track(range(signs.shape[1]), "training the SVMs"):
        coefficients[:, column], intercepts[column] = solve_svm(gram, signs[:, column], costs)
    return coefficients, intercepts


def fit_bank(X: Matrix, signs: np.ndarray, kernels: Sequence[Kernel], C: float) -> Expansion:
    grams = kernel_matrices(kernels, X, X)
    solutions = [solve_svms(next(grams), signs, C) for _ in track(kernels, "training the SVMs")]
    return Expansion.of(X, kernels, solutions)

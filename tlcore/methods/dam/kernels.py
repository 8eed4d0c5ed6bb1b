"""The paper's kernels and kernel banks, and the classifiers that are weighted sums of kernel values.

Classes are told apart one against the rest, a column each. Two classes share one column.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from tlcore.errors import InputError
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.progress import checkpoint, track

DISTANCE_KERNELS = ("rbf", "laplacian", "inverse square distance", "inverse distance")
KERNELS = (*DISTANCE_KERNELS, "linear")
BANKS = {"gaussian": ("rbf",), "all": DISTANCE_KERNELS}
BANK_FACTORS = 1.2 ** np.arange(-0.5, 4.5, 0.5)
LARGEST_VALUE = 1e15  # LIBSVM keeps products of features in float32

BLOCK_VALUES = 4_000_000  # kernel values worked out at a time
# Some rows at a time, with their decision values: kernels x rows x columns.
Blocks = Iterator[tuple[slice, np.ndarray]]


@stored("kernel")
class Kernel:
    name: str
    gamma: float

    def __str__(self) -> str:
        return self.name if self.name == "linear" else f"{self.name}, γ = {self.gamma:.3g}"

    def matrix(self, A: Matrix, B: Matrix) -> np.ndarray:
        return next(kernel_matrices([self], A, B))

    def of_squared_distances(self, squared: np.ndarray, out: np.ndarray) -> np.ndarray:
        np.multiply(squared, self.gamma, out=out)
        if self.name in ("laplacian", "inverse distance"):
            np.sqrt(out, out=out)
        if self.name in ("rbf", "laplacian"):
            return np.exp(np.negative(out, out=out), out=out)
        return np.reciprocal(np.add(out, 1, out=out), out=out)


def kernel_matrices(kernels: Sequence[Kernel], A: Matrix, B: Matrix) -> Iterator[np.ndarray]:
    """Each kernel between A's and B's rows, from one set of distances. A matrix overwrites the last."""
    products = np.ascontiguousarray(safe_sparse_dot(A, B.T, dense_output=True))
    if kernels[0].name == "linear":  # it is in no bank
        yield products
        return
    squared = products
    squared *= -2
    squared += row_norms(A, squared=True)[:, None]
    squared += row_norms(B, squared=True)
    np.maximum(squared, 0, out=squared)
    out = squared if len(kernels) == 1 else np.empty_like(squared)
    for kernel in kernels:
        yield kernel.of_squared_distances(squared, out)


def make_kernel(name: str, gamma: float | str, X: Matrix) -> Kernel:
    """A gamma of "scale" is scikit-learn's: 1 / (features x the variance of all values)."""
    if max(X.max(), -X.min()) > LARGEST_VALUE:
        raise InputError(f"Some features are larger than {LARGEST_VALUE:g}. Scale them down.", "data")
    if not isinstance(gamma, str):
        return Kernel(name, float(gamma))
    variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
    return Kernel(name, float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0)


def class_signs(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Rows x columns: +1 where the row is of the column's class, else -1."""
    columns = [1] if n_classes == 2 else np.arange(n_classes)
    return np.where(codes[:, None] == columns, 1.0, -1.0)


def class_scores(columns: np.ndarray) -> np.ndarray:
    """Rows x classes from rows x columns."""
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns


@stored("expansion")
class Expansion:
    """One classifier for each kernel, all on the same rows, so that they share their distances."""

    rows: Matrix
    kernels: tuple[Kernel, ...]
    coefficients: np.ndarray  # kernels x rows x columns
    intercepts: np.ndarray  # kernels x columns

    @classmethod
    def of(cls, X: Matrix, kernels: Sequence[Kernel], solutions: Sequence[tuple]) -> Self:
        """Join each kernel's coefficients and intercepts, and keep only the support vectors."""
        coefficients, intercepts = map(np.array, zip(*solutions, strict=True))
        used = np.count_nonzero(coefficients, axis=(0, 2)) > 0
        used[0] |= not used.any()  # a constant classifier keeps one row, so that no matrix is empty
        return cls(X[used], tuple(kernels), coefficients[:, used], intercepts)

    def scaled(self, factor: np.ndarray | float) -> Self:
        return replace(self, coefficients=self.coefficients * factor, intercepts=self.intercepts * factor)

    def blocks(self, X: Matrix) -> Blocks:
        size = int(np.clip(BLOCK_VALUES // (self.rows.shape[0] * len(self.kernels)), 128, 4096))
        for start in range(0, X.shape[0], size):
            checkpoint()
            block = slice(start, start + size)
            matrices = kernel_matrices(self.kernels, X[block], self.rows)
            values = [matrix @ each for matrix, each in zip(matrices, self.coefficients, strict=True)]
            yield block, np.array(values) + self.intercepts[:, None]


@stored("kernel machine")
class Machine:
    """The sum of some classifiers."""

    expansions: tuple[Expansion, ...]

    def values(self, X: Matrix) -> np.ndarray:
        """Give rows x columns."""
        total = np.zeros((X.shape[0], self.expansions[0].intercepts.shape[1]))
        for expansion in track(self.expansions, "scoring the rows"):
            for block, values in expansion.blocks(X):
                total[block] += values.sum(axis=0)
        return total

    def scores(self, X: Matrix) -> np.ndarray:
        return class_scores(self.values(X))

"""Trained kernel classifiers: weighted sums of kernel values against their support vectors.

Classes are told apart one against the rest, a column each. Two classes share one column.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tlcore.methods.dam.kernels import Kernel, kernel_matrices
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.progress import checkpoint, track

BLOCK_VALUES = 4_000_000  # kernel values worked out at a time


def class_signs(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Rows x columns: +1 where the row is of the column's class, else -1."""
    columns = [1] if n_classes == 2 else np.arange(n_classes)
    return np.where(codes[:, None] == columns, 1.0, -1.0)


def class_scores(columns: np.ndarray) -> np.ndarray:
    """Rows x classes from rows x columns."""
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns


@stored("expansion")
@dataclass(frozen=True)
class Expansion:
    """One classifier for each kernel, all on the same rows, so that they share their distances."""

    rows: Matrix
    kernels: tuple[Kernel, ...]
    coefficients: np.ndarray  # kernels x rows x columns
    intercepts: np.ndarray  # kernels x columns

    @classmethod
    def of(cls, X: Matrix, kernels: Sequence[Kernel], solutions: Sequence[tuple]) -> Self:
        """From each kernel's coefficients and intercepts. Only the support vectors are kept."""
        coefficients, intercepts = (np.array(values) for values in zip(*solutions, strict=True))
        used = np.count_nonzero(coefficients, axis=(0, 2)) > 0
        used[0] |= not used.any()  # a constant classifier keeps one row, so that no matrix is empty
        return cls(X[used], tuple(kernels), coefficients[:, used], intercepts)

    @property
    def n_support(self) -> np.ndarray:
        """For each column, summed over the kernels."""
        return np.count_nonzero(self.coefficients, axis=(0, 1))

    def scaled(self, factor: np.ndarray | float) -> Self:
        return replace(self, coefficients=self.coefficients * factor, intercepts=self.intercepts * factor)

    def blocks(self, X: Matrix) -> Iterator[tuple[slice, np.ndarray]]:
        """Some rows of X at a time, with their decision values: kernels x rows x columns."""
        size = int(np.clip(BLOCK_VALUES // (self.rows.shape[0] * len(self.kernels)), 128, 4096))
        for start in range(0, X.shape[0], size):
            checkpoint()
            block = slice(start, start + size)
            matrices = kernel_matrices(self.kernels, X[block], self.rows)
            values = [matrix @ each for matrix, each in zip(matrices, self.coefficients, strict=True)]
            yield block, np.array(values) + self.intercepts[:, None]


def decision_values(expansions: Sequence[Expansion], X: Matrix) -> np.ndarray:
    """Rows x columns: the sum of all the classifiers."""
    total = np.zeros((X.shape[0], expansions[0].intercepts.shape[1]))
    for expansion in track(expansions, "scoring the rows"):
        for block, values in expansion.blocks(X):
            total[block] += values.sum(axis=0)
    return total


@stored("kernel machine")
@dataclass(frozen=True)
class Machine:
    expansions: tuple[Expansion, ...]

    def scores(self, X: Matrix) -> np.ndarray:
        return class_scores(decision_values(self.expansions, X))

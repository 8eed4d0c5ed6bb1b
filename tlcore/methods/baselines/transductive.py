"""The transductive SVM (Joachims, 1999), alone and beside the sources' SVMs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tlcore.methods.baselines.base import SVMBaseline
from tlcore.methods.baselines.fused import fuse
from tlcore.methods.dam.base import (
    KERNEL_PARAMETERS,
    SAMPLE_PARAMETERS,
    sample_unlabelled,
)
from tlcore.methods.dam.expansion import Expansion, class_signs
from tlcore.methods.dam.kernels import Kernel
from tlcore.methods.dam.sources import SVMSource, informed_columns
from tlcore.methods.dam.svm import deal, solve_svm
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.steps import with_settings
from tlcore.progress import checkpoint, track

UNLABELLED_COSTS = np.geomspace(1e-3, 1, 7)  # as shares of C
MAX_ROUNDS = 10  # of label swaps at each of those costs


@with_settings
class TransductiveSVM(SVMBaseline):
    """T-SVM_T: labels the target's unlabelled rows too, so that the margin over all its rows is wide."""

    NEEDS_TARGET_LABELS = True
    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **SAMPLE_PARAMETERS}
    max_unlabeled: int = 4000

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        return fuse([self._target(problem, random)])

    def _target(self, problem: Problem, random: np.random.RandomState) -> "_Target":
        labelled = deal(problem.given_rows, problem.codes, random)[0]
        rows = np.concatenate([labelled, sample_unlabelled(problem, self.max_unlabeled, random)])
        signs = class_signs(problem.codes[labelled], len(problem.classes))
        return _Target(problem.X[rows], signs, self.kernel_, self.C)


class TransductiveSourceSVM(TransductiveSVM):
    """T-SVM_ST: the mean of the sources' SVMs and T-SVM_T."""

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        target = self._target(problem, random)
        sources = [
            SVMSource(problem, rows, [self.kernel_], self.C, random) for rows in problem.sources.values()
        ]
        return fuse([*sources, target])


@dataclass(frozen=True)
class _Target:
    X: Matrix  # the labelled rows come first
    signs: np.ndarray  # of the labelled rows
    kernel: Kernel
    C: float

    @property
    def informed(self) -> np.ndarray:
        return informed_columns(self.signs)

    def train(self, weight: np.ndarray) -> list[Expansion]:
        gram, n_columns = self.kernel.matrix(self.X, self.X), self.signs.shape[1]
        coefficients, intercepts = np.zeros((len(gram), n_columns)), np.zeros(n_columns)
        for column in track(range(n_columns), "training the SVMs"):
            coefficients[:, column], intercepts[column] = _transduce(gram, self.signs[:, column], self.C)
        return [Expansion.of(self.X, [self.kernel], [(coefficients, intercepts)]).scaled(weight)]


def _transduce(gram: np.ndarray, given: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    count = len(given)
    coefficients, intercept = solve_svm(gram[:count, :count], given, C)
    if count == len(gram):
        return coefficients, intercept
    # The unlabelled rows keep the labelled rows' share of positives, the best ranked first.
    signs = np.concatenate([given, np.full(len(gram) - count, -1.0)])
    guesses, ranking = signs[count:], np.argsort(-gram[count:, :count] @ coefficients, kind="stable")
    guesses[ranking[: round(len(guesses) * np.mean(given > 0))]] = 1.0
    for cost in track(UNLABELLED_COSTS, "swapping labels"):
        costs = np.where(np.arange(len(gram)) < count, C, cost * C)
        for _ in range(MAX_ROUNDS):
            checkpoint()
            coefficients, intercept = solve_svm(gram, signs, costs)
            if not _swap(guesses, gram[count:] @ coefficients + intercept):
                break
    return coefficients, intercept


def _swap(guesses: np.ndarray, values: np.ndarray) -> bool:
    """Swaps each pair of opposite guesses whose swap lowers the hinge loss. True if there was one."""
    order = np.argsort(values, kind="stable")
    positives, negatives = order[guesses[order] > 0], order[guesses[order] < 0][::-1]
    pairs = min(len(positives), len(negatives))
    positives, negatives = positives[:pairs], negatives[:pairs]
    low, high = values[positives], values[negatives]
    # Closer than LIBSVM's tolerance, two rows would swap back and forth.
    swapped = (low < 1) & (high > -1) & (high - low > 1e-3)
    guesses[positives[swapped]], guesses[negatives[swapped]] = -1.0, 1.0
    return bool(swapped.any())

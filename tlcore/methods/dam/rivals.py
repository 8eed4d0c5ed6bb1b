"""The SVMs that DAM's paper compares it with.

Adaptive SVM is after Yang, Yan and Hauptmann (2007), and the transductive SVM after Joachims (1999).
"""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize

from tlcore.errors import InputError
from tlcore.methods.dam.base import (
    BANK_PARAMETERS,
    KERNEL_PARAMETERS,
    SAMPLE_PARAMETERS,
    WEIGHT_PARAMETERS,
    KernelClassifier,
)
from tlcore.methods.dam.kernels import Expansion, Machine, class_signs
from tlcore.methods.dam.sources import (
    PART_ROWS,
    Solution,
    SVMSource,
    column_weights,
    deal,
    distance_weights,
    sample,
    solve_svm,
    solve_svms,
)
from tlcore.methods.shared.problem import Problem, Size
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter
from tlcore.progress import checkpoint, track

TARGET = 0  # beside the sources' numbers

UNLABELLED_COSTS = np.geomspace(1e-3, 1, 7)  # as shares of C
MAX_ROUNDS = 10  # of label swaps at each of those costs


class SVMBaseline(KernelClassifier):
    """A subclass implements `_train`. A fit has one training step, its last."""

    def _train(self, problem: Problem) -> list[Expansion]:
        """Classifiers whose sum is the decision function."""
        raise NotImplementedError

    def _steps(self, problem: Problem) -> Iterator[Step]:
        if self.NEEDS_TARGET_LABELS and not len(problem.given_rows):
            raise InputError(
                "This method learns from labelled target rows, and the target has none. "
                "Give it at least one label a class.",
                "labels_per_class",
            )
        yield Step(phase="training the SVMs")
        self._stored = Machine(tuple(self._train(problem)))
        yield Step(phase=TRAIN, progress=1.0, metrics={"support_vectors": self.n_support_.mean()})


def fuse(sources: Sequence[SVMSource], weights: np.ndarray | None = None) -> list[Expansion]:
    """Train each source. The result adds up to their mean, by `weights` or equal."""
    weights = np.ones(len(sources)) if weights is None else weights
    pairs = zip(track(sources, "training the SVMs"), column_weights(weights, sources), strict=True)
    return [expansion for source, weight in pairs for expansion in source.train(weight)]


class TargetSVM(SVMBaseline):
    """SVM_T: an SVM on the target's labelled rows alone."""

    NEEDS_TARGET_LABELS = True

    def _train(self, problem: Problem) -> list[Expansion]:
        return fuse(self._svm_sources(problem, [problem.given_rows]))


@with_settings
class SourceSVM(SVMBaseline):
    """SVM_S: the mean of the sources' SVMs."""

    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **BANK_PARAMETERS}
    bank: str | None = None

    def _train(self, problem: Problem) -> list[Expansion]:
        return fuse(self._svm_sources(problem, problem.sources.values(), self.bank))


class ConvexCombinationSVM(SourceSVM):
    """MCC-SVM: the mean of the sources' SVMs and the target's."""

    NEEDS_TARGET_LABELS = True

    def _train(self, problem: Problem) -> list[Expansion]:
        return fuse(self._svm_sources(problem, [*problem.sources.values(), problem.given_rows], self.bank))


@with_settings
class AdaptiveSVM(SourceSVM):
    """A-SVM: the sources' weighted vote, plus the smallest correction that fits the target's labels.

    Its `source_weights_` are DAM's. Every prediction goes through all the source classifiers.
    """

    NEEDS_TARGET_LABELS = True
    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **WEIGHT_PARAMETERS, **BANK_PARAMETERS}
    beta: float | None = None
    rho: float = 2.0

    def _train(self, problem: Problem) -> list[Expansion]:
        sources = self._svm_sources(problem, problem.sources.values(), self.bank)
        distances = self._distances(problem, problem.sources.values())
        self.source_weights_ = distance_weights(distances, self.beta, self.rho)
        expansions = fuse(sources, self.source_weights_)

        rows = self._labelled_rows(problem)
        X = problem.X[rows]
        signs = class_signs(problem.codes[rows], problem.n_classes)
        votes = Machine(tuple(expansions)).values(X)
        gram = self.kernel_.matrix(X, X)
        columns = track(range(signs.shape[1]), "fitting the corrections")
        coefficients = np.column_stack(
            [_correction(gram, signs[:, at], votes[:, at], self.C) for at in columns]
        )
        return [*expansions, Expansion.of(X, [self.kernel_], [(coefficients, np.zeros(signs.shape[1]))])]


def _correction(gram: np.ndarray, signs: np.ndarray, votes: np.ndarray, C: float) -> np.ndarray:
    """Minimises ½‖w‖² + C Σ max(0, 1 - y(vote + w·φ(x))) through its dual. LIBSVM takes no such offset."""

    def dual(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        correction = gram @ coefficients
        return coefficients @ (correction / 2 + votes - signs), correction + votes - signs

    bounds = Bounds(np.minimum(C * signs, 0), np.maximum(C * signs, 0))
    options = {"ftol": 1e-12, "maxiter": 1000}
    return minimize(dual, np.zeros(len(signs)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


class PooledSVM(SVMBaseline):
    """One SVM on the sources and on any labelled target rows."""

    def _train(self, problem: Problem) -> list[Expansion]:
        domains = problem.source_numbers
        target = self._labelled_rows(problem)
        domains[target] = TARGET
        # Many source rows are trained in parts, which each get the target's few rows.
        parts = deal(np.setdiff1d(problem.source_rows, target), problem.codes, self._random)
        expansions = []
        for part in track(parts, "training the SVMs"):
            rows = np.concatenate([part, target])
            X = problem.X[rows]
            codes = problem.codes[rows]
            signs = class_signs(codes, problem.n_classes)
            costs = self.C * np.where(domains[rows] == TARGET, 1.0, len(parts))
            solution = self._solve(self.kernel_.matrix(X, X), signs, costs, domains[rows], codes)
            expansions.append(Expansion.of(X, [self.kernel_], [solution]).scaled(1 / len(parts)))
        return expansions

    def _solved_rows(self, size: Size) -> int:
        return min(sum(size.sources.values()), PART_ROWS) + min(size.target_labels, PART_ROWS)

    def _solve(
        self, gram: np.ndarray, signs: np.ndarray, costs: np.ndarray, domains: np.ndarray, codes: np.ndarray
    ) -> Solution:
        """Coefficients for the plain kernel between these rows and a target row. It may overwrite `gram`."""
        return solve_svms(gram, signs, costs)


class PooledSourcesSVM(PooledSVM):
    """One SVM on the sources, which leaves out the target's labels."""

    def _labelled_rows(self, problem: Problem) -> np.ndarray:
        return np.empty(0, dtype=np.intp)


class FeatureReplication(PooledSVM):
    """Each row gets a shared copy of its features and one for its domain (Daumé III, 2007).

    That doubles the kernel between rows of the same domain.
    """

    NEEDS_TARGET_LABELS = True

    def _solve(
        self, gram: np.ndarray, signs: np.ndarray, costs: np.ndarray, domains: np.ndarray, codes: np.ndarray
    ) -> Solution:
        np.multiply(gram, 2, out=gram, where=domains[:, None] == domains)
        coefficients, intercepts = solve_svms(gram, signs, costs)
        coefficients[domains == TARGET] *= 2
        return coefficients, intercepts


@with_settings
class MultiKMM(PooledSVM):
    """Moves each class of each source towards the target's mean of that class, in the kernel's space.

    After Schweikert, Widmer, Schölkopf and Rätsch, 2009.
    """

    NEEDS_TARGET_LABELS = True
    PARAMETERS: ClassVar = {
        **KERNEL_PARAMETERS,
        "shift": Parameter(
            "α · mean shift", "At 1 the class means meet; at 0 this is the pooled SVM.", float, 0, 1, 0.1
        ),
    }
    shift: float = 1.0

    def _solve(
        self, gram: np.ndarray, signs: np.ndarray, costs: np.ndarray, domains: np.ndarray, codes: np.ndarray
    ) -> Solution:
        # The shifted rows are A·Φ with A = I + members·moves, so their kernel is A·K·Aᵀ.
        groups, group_of_row = np.unique(np.column_stack([domains, codes]), axis=0, return_inverse=True)
        members = sparse.eye_array(len(groups), format="csr")[group_of_row]
        moves = np.zeros((len(groups), len(codes)))
        for group, (_, code) in enumerate(groups):
            own = group_of_row == group
            goal = (domains == TARGET) & (codes == code)
            if goal.any():
                moves[group] = self.shift * (goal / goal.sum() - own / own.sum())
        gram += (moves @ gram)[group_of_row]
        gram += (gram @ moves.T)[:, group_of_row]
        coefficients, intercepts = solve_svms(gram, signs, costs)
        return coefficients + moves.T @ (members.T @ coefficients), intercepts


@with_settings
class TransductiveSVM(SVMBaseline):
    """T-SVM_T: labels the target's unlabelled rows too, so that the margin over all its rows is wide."""

    NEEDS_TARGET_LABELS = True
    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **SAMPLE_PARAMETERS}
    max_unlabeled: int = 4000

    def _train(self, problem: Problem) -> list[Expansion]:
        return fuse([self._target(problem)])

    def _target(self, problem: Problem) -> SVMSource:
        labelled = self._labelled_rows(problem)
        rows = np.concatenate([labelled, sample(problem.open_rows, self.max_unlabeled, self._random)])
        return SVMSource(problem, [rows], [self.kernel_], self.C, _transduce)


class TransductiveSourceSVM(TransductiveSVM):
    """T-SVM_ST: the mean of the sources' SVMs and T-SVM_T."""

    def _train(self, problem: Problem) -> list[Expansion]:
        target = self._target(problem)
        return fuse([*self._svm_sources(problem, problem.sources.values()), target])


def _transduce(gram: np.ndarray, given: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Solve an SVM whose first rows have the `given` signs, and whose others get those that suit it."""
    count = len(given)
    coefficients, intercept = solve_svm(gram[:count, :count], given, C)
    if count == len(gram):
        return coefficients, intercept
    # The unlabelled rows keep the labelled rows' share of positives, the best ranked first.
    signs = np.concatenate([given, np.full(len(gram) - count, -1.0)])
    guesses = signs[count:]
    ranking = np.argsort(-gram[count:, :count] @ coefficients, kind="stable")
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
    positives = order[guesses[order] > 0]
    negatives = order[guesses[order] < 0][::-1]
    pairs = min(len(positives), len(negatives))
    positives = positives[:pairs]
    negatives = negatives[:pairs]
    low = values[positives]
    high = values[negatives]
    # Closer than LIBSVM's tolerance, two rows would swap back and forth.
    swapped = (low < 1) & (high > -1) & (high - low > 1e-3)
    guesses[positives[swapped]] = -1.0
    guesses[negatives[swapped]] = 1.0
    return swapped.any()

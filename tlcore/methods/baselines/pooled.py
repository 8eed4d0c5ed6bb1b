"""One SVM on the rows of all domains: as they are, with replicated features, or with shifted means."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from tlcore.methods.baselines.base import SVMBaseline
from tlcore.methods.dam.base import KERNEL_PARAMETERS
from tlcore.methods.dam.expansion import Expansion, class_signs
from tlcore.methods.dam.svm import PART_ROWS, Solution, deal, solve_svms
from tlcore.methods.shared.problem import Problem, Size
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter
from tlcore.progress import track

TARGET = 0  # among the numbers of the domains


class PooledSVM(SVMBaseline):
    """One SVM on the sources and on any labelled target rows."""

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        domains = np.zeros(len(problem.codes), dtype=int)
        for number, rows in enumerate(problem.sources.values(), start=TARGET + 1):
            domains[rows] = number
        target = self._labelled_rows(problem, random)
        domains[target] = TARGET
        # Many source rows are trained in parts, which each get the target's few rows.
        parts, expansions = deal(np.setdiff1d(problem.source_rows, target), problem.codes, random), []
        for part in track(parts, "training the SVMs"):
            rows = np.concatenate([part, target])
            X, codes = problem.X[rows], problem.codes[rows]
            signs = class_signs(codes, len(problem.classes))
            costs = self.C * np.where(domains[rows] == TARGET, 1.0, len(parts))
            solution = self._solve(self.kernel_.matrix(X, X), signs, costs, domains[rows], codes)
            expansions.append(Expansion.of(X, [self.kernel_], [solution]).scaled(1 / len(parts)))
        return expansions

    def _solved_rows(self, size: Size) -> int:
        return min(sum(size.sources.values()), PART_ROWS) + min(size.target_labels, PART_ROWS)

    def _labelled_rows(self, problem: Problem, random: np.random.RandomState) -> np.ndarray:
        return deal(problem.given_rows, problem.codes, random)[0]

    def _solve(
        self, gram: np.ndarray, signs: np.ndarray, costs: np.ndarray, domains: np.ndarray, codes: np.ndarray
    ) -> Solution:
        """Coefficients for the plain kernel between these rows and a target row. It may overwrite `gram`."""
        return solve_svms(gram, signs, costs)


class PooledSourcesSVM(PooledSVM):
    """One SVM on the sources, which leaves out the target's labels."""

    def _labelled_rows(self, problem: Problem, random: np.random.RandomState) -> np.ndarray:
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
            own, goal = group_of_row == group, (domains == TARGET) & (codes == code)
            if goal.any():
                moves[group] = self.shift * (goal / goal.sum() - own / own.sum())
        gram += (moves @ gram)[group_of_row]
        gram += (gram @ moves.T)[:, group_of_row]
        coefficients, intercepts = solve_svms(gram, signs, costs)
        return coefficients + moves.T @ (members.T @ coefficients), intercepts

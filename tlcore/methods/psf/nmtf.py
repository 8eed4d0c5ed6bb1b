"""Plain non-negative matrix tri-factorisation: Eq. 3 of the PSF-MSTL paper."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.psf.membership import ClassProfiles, Factorisation, Memberships, Start
from tlcore.methods.psf.start import plsa, start_regressions
from tlcore.methods.shared.compiled import kernel
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

FLOOR = 1e-100  # a multiplicative update never leaves 0


@with_settings
class NMTF(Factorisation):
    """Each domain has its own concepts F, and all share the associations H of concepts with classes.

    Fitted: `concepts_` (the sources, then the target, x words x concepts), `associations_` and `n_iter_`.
    """

    PARAMETERS: ClassVar = {
        "k": Parameter("k · concepts", "Topics of each domain.", int, 1, 1000),
        "max_iter": PSFMSTL.PARAMETERS["max_iter"],
    }
    k: int = 40
    max_iter: int = 100

    def memory_bytes(self, size: Size) -> float:
        concepts = 16 * self.k * size.features * (len(size.sources) + 1)
        return super().memory_bytes(size) + concepts + 16 * self.k * size.rows

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="fitting the starting classifier")
        start = Start(start_regressions(problem, [tuple(problem.sources)]))
        rows = np.concatenate([problem.source_rows, problem.target_rows])
        topics = plsa(problem.X, rows, self.k, self._seed())
        concepts = np.maximum(topics.T.astype(float, order="C"), FLOOR)
        self.concepts_ = np.array([concepts] * (len(problem.sources) + 1))
        self.associations_ = np.full((self.k, problem.n_classes), 1 / self.k)

        X = problem.target_X
        sources = [_statistics(problem.X[r], problem.one_hot(r)) for r in problem.sources.values()]
        squared_norm = np.square(problem.X[rows].data).sum()
        membership = start.memberships(X)
        fused = self._profiles()
        for iteration in range(self.max_iter + 1):
            self.n_iter_ = iteration
            membership = problem.with_given_labels(membership)
            totals, grams = map(np.array, zip(*sources, _statistics(X, membership), strict=True))
            profiles = self.concepts_ @ self.associations_
            self._stored = Memberships(self.row_norm, start, fused, iteration)
            yield Step(
                phase=TRAIN,
                iteration=iteration,
                objective=squared_norm + (profiles * (profiles @ grams - 2 * totals)).sum(),
                progress=(iteration + 1) / (self.max_iter + 1),
                scores=membership,
            )
            if iteration < self.max_iter:
                self._update_factors(totals, grams)
                fused = self._profiles()
                membership = fused.update(membership, X)

    def _update_factors(self, totals: np.ndarray, grams: np.ndarray) -> None:
        F = self.concepts_
        H = self.associations_
        pull, push = np.zeros((2, *H.T.shape))
        for domain in range(len(F)):
            _update_concepts(F[domain], np.ascontiguousarray(H.T), totals[domain], grams[domain], pull, push)
        self.associations_ = np.maximum(H * np.sqrt(pull / np.maximum(push, FLOOR)).T, FLOOR)

    def _profiles(self) -> ClassProfiles:
        return ClassProfiles.fuse([(self.concepts_[-1] @ self.associations_).T])


def _statistics(X: Matrix, membership: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """X·G and GᵀG: all that the updates need of a domain."""
    return X.T @ membership, membership.T @ membership


@kernel
def _update_concepts(
    F: np.ndarray, Ht: np.ndarray, totals: np.ndarray, gram: np.ndarray, pull: np.ndarray, push: np.ndarray
) -> None:
    """One domain's F, in place, a word at a time. Adds to the numerator and denominator of Hᵀ's update."""
    n_classes, k = Ht.shape
    up = np.empty(k)
    down = np.empty(k)
    masses = np.zeros(k)
    fitted = np.empty(n_classes)
    for w in range(len(F)):
        _fit_word(fitted, F, w, Ht, gram)
        for j in range(k):
            up[j] = down[j] = 0
        for c in range(n_classes):
            for j in range(k):
                up[j] += totals[w, c] * Ht[c, j]
                down[j] += fitted[c] * Ht[c, j]
        for j in range(k):
            F[w, j] = max(F[w, j] * np.sqrt(up[j] / max(down[j], FLOOR)), FLOOR)
            masses[j] += F[w, j]
        _fit_word(fitted, F, w, Ht, gram)
        for c in range(n_classes):
            for j in range(k):
                pull[c, j] += F[w, j] * totals[w, c]
                push[c, j] += F[w, j] * fitted[c]
    for w in range(len(F)):
        for j in range(k):
            F[w, j] /= masses[j]


@kernel
def _fit_word(fitted: np.ndarray, F: np.ndarray, w: int, Ht: np.ndarray, gram: np.ndarray) -> None:
    """Row w of F·H·GᵀG."""
    for c in range(len(Ht)):
        fitted[c] = 0
    for other in range(len(Ht)):
        profile = 0.0
        for j in range(F.shape[1]):
            profile += F[w, j] * Ht[other, j]
        for c in range(len(Ht)):
            fitted[c] += profile * gram[other, c]

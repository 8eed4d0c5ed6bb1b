"""Refined collaborative dual PLSA (Zhuang and others, 2010 and 2012).

P(w, d | c) = Σ_yz P(w | y, c) P(d | z, c) P(y, z), for word w, document d, domain c, concept y and class z.
Summing over y first leaves a words x classes `profile`, so EM never forms a posterior over y and z.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from tlcore.methods.psf.membership import Factorisation, documents
from tlcore.methods.psf.start import start_regressions
from tlcore.methods.shared.linear import Logistic
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

FLOOR = np.float32(1e-15)  # of the concepts; the product of two is still a normal float32
TINY = 1e-100  # EM never leaves a probability of 0


@with_settings
class RCDPLSA(Factorisation):
    """Each domain has its own words for a concept, and all share how concepts go with classes.

    Fitted: `concepts_` (the sources, then the target, x concepts x words), `associations_` (P(y, z))
    and `n_iter_`. The objective is the negative log-likelihood of all domains.
    """

    PARAMETERS: ClassVar = {
        "k": Parameter("k · concepts", "Topics, each with its own words in each domain.", int, 1, 1000),
        "max_iter": Parameter("Iterations together", "Steps of EM on all domains.", int, 0, 10_000, 10),
        "refine_iter": Parameter(
            "Iterations on the target alone",
            "Further steps of EM. With 0 this is CD-PLSA.",
            int,
            0,
            10_000,
            10,
        ),
    }
    k: int = 64
    max_iter: int = 50
    refine_iter: int = 50

    def memory_bytes(self, size: Size) -> float:
        factors = (4 * self.k + 32 * size.classes) * size.features * (len(size.sources) + 5)
        return super().memory_bytes(size) + factors

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="fitting the starting classifier")
        (regression,) = start_regressions(problem, [tuple(problem.sources)])
        n_classes = problem.n_classes
        # A start from the topics of PLSA gave lower accuracy.
        words = check_random_state(self.random_state).random((self.k, problem.X.shape[1])) + FLOOR
        self.concepts_ = np.array([normalize(words, "l1")] * (len(problem.sources) + 1), np.float32)
        self.associations_ = np.full((self.k, n_classes), 1 / (self.k * n_classes))

        X = problem.target_X
        # A source's labels fix P(d | z), so EM needs only each class's words: sources x words x classes.
        totals = np.array([problem.X[rows].T @ problem.one_hot(rows) for rows in problem.sources.values()])
        class_sizes = [problem.one_hot(rows).sum(axis=0) for rows in problem.sources.values()]
        labels_fit = -xlogy(totals.sum(axis=1), class_sizes).sum()  # P(d | z)'s part of the log-likelihood
        last = self.max_iter + self.refine_iter
        membership = problem.with_given_labels(regression.scores(normalize(X)))
        by_class = _columns(membership + TINY)  # P(d | z)
        for iteration in range(last + 1):
            self.n_iter_ = iteration
            if iteration <= self.max_iter:  # afterwards the sources keep their last model
                profiles = [self._profile(domain) for domain in range(len(totals))]
                sources_fit = labels_fit + (totals * np.log(profiles)).sum()
            profile = self._profile(-1)
            self._stored = FoldingIn(regression, _columns(profile), iteration)
            expected = _expected(X, by_class, profile)
            yield Step(
                phase=TRAIN,
                iteration=iteration,
                objective=-(sources_fit + X.data @ np.log(expected)),
                progress=(iteration + 1) / (last + 1),
                scores=membership,
            )
            if iteration == last:
                return
            ratios = _over(X, expected)
            pulls = {-1: ratios.T @ by_class}
            if iteration < self.max_iter:
                pulls |= dict(enumerate(totals / profiles))
            self._update_factors(pulls)
            counts = by_class * (ratios @ profile)
            by_class = _columns(counts + TINY)
            membership = _rows(by_class * self.associations_.sum(axis=0) * (counts > 0), membership)

    def _profile(self, domain: int) -> np.ndarray:
        """P(w, z | c)."""
        return (self.associations_.T.astype(np.float32) @ self.concepts_[domain]).T.astype(float)

    def _update_factors(self, pulls: dict[int, np.ndarray]) -> None:
        """`pulls` has, for each domain that takes part, the likelihood's gradient by its profile."""
        joint = self.associations_.astype(np.float32)
        counts = np.zeros_like(self.associations_)
        for domain, pull in pulls.items():
            words = self.concepts_[domain]
            gradient = pull.astype(np.float32)
            own = joint * (words @ gradient)
            words *= (joint / np.maximum(own.sum(axis=1, keepdims=True), FLOOR**2)) @ gradient.T
            np.maximum(words, FLOOR, out=words)
            counts += own
        self.associations_ = np.maximum(counts / max(counts.sum(), TINY), FLOOR)


@stored("folding in")
class FoldingIn:
    """EM on each new row's own mixture of the classes."""

    start: Logistic
    words: np.ndarray  # P(w | z), words x classes
    updates: int

    def scores(self, X: Matrix) -> np.ndarray:
        X = documents(X, "l1")
        membership = self.start.scores(normalize(X))
        for _ in range(self.updates):
            mixture = membership + TINY
            membership = _rows(
                mixture * (_over(X, _expected(X, mixture, self.words)) @ self.words), membership
            )
        return membership


def _expected(X: Matrix, by_class: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """The model's value at each of the entries that X stores."""
    lengths = np.diff(X.indptr)
    expected = np.zeros(X.nnz)
    for of_documents, of_words in zip(by_class.T, profile.T, strict=True):
        expected += np.repeat(of_documents, lengths) * of_words[X.indices]
    return expected


def _over(X: Matrix, expected: np.ndarray) -> Matrix:
    return sparse.csr_array((X.data / expected, X.indices, X.indptr), X.shape)


def _columns(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=0)


def _rows(values: np.ndarray, if_empty: np.ndarray) -> np.ndarray:
    sums = values.sum(axis=1, keepdims=True)
    return np.divide(values, sums, out=if_empty.copy(), where=sums > 0)

"""Eq. 19: how strongly each document belongs to each class, in the target and for new rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from tlcore.errors import InputError
from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.compiled import kernel
from tlcore.methods.shared.linear import Logistic
from tlcore.methods.shared.neighbours import Smoothing
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.shares import FLOOR, logarithms
from tlcore.methods.shared.stored import stored


def documents(X: Matrix, row_norm: str) -> Matrix:
    """A sparse copy whose rows have a norm of 1."""
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return normalize(X, norm=row_norm, copy=False)


class Factorisation(ProbabilisticClassifier):
    """A classifier of documents: non-negative rows, each scaled to a norm of 1."""

    row_norm = "l1"

    def _validate(self, X: Any, reset: bool) -> Matrix:
        X = documents(super()._validate(X, reset), self.row_norm)
        if (X.data < 0).any():
            raise InputError(
                "Negative values in data: this method splits features into non-negative parts, so it cannot "
                "take them. Choose the Domain Adaptation Machine, or run this method in a TransferPipeline, "
                "which splits each feature into its positive and its negative part.",
                "data",
            )
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        # It sees only a row's direction, so blobs in a plane defeat it.
        tags.classifier_tags.poor_score = True
        return tags


@stored("class profiles")
class ClassProfiles:
    """The subsets' class profiles, fused."""

    total: np.ndarray  # Σ F·H, words x classes
    gram: np.ndarray  # Σ Hᵀ·Fᵀ·F·H

    @classmethod
    def fuse(cls, profiles: Sequence[np.ndarray], weights: Iterable[float] = (1.0,)) -> "ClassProfiles":
        """Add up the profiles, each times its weight. A lone one needs none."""
        total = np.zeros(profiles[0].shape)
        gram = np.zeros((len(profiles[0]),) * 2)
        for profile, weight in zip(profiles, weights, strict=True):
            _add_profile(total, gram, np.ascontiguousarray(profile), weight)
        return cls(np.ascontiguousarray(total.T), gram)

    def update(
        self, membership: np.ndarray, X: Matrix, repeats: int = 1, exponent: float = 0.5
    ) -> np.ndarray:
        """Apply Eq. 19 and scale each row to sum to 1. An empty document keeps its membership."""
        evidence = X @ self.total
        is_empty = ~evidence.any(axis=1, keepdims=True)
        for _ in range(repeats):
            factor = np.where(is_empty, 1.0, (evidence / (membership @ self.gram)) ** exponent)
            membership = np.maximum(membership * factor, FLOOR)
            membership /= membership.sum(axis=1, keepdims=True)
        return membership

    def classify(self, X: Matrix, repeats: int) -> np.ndarray:
        """Give each row's code after so many updates from even memberships."""
        even = np.full((X.shape[0], len(self.gram)), 1 / len(self.gram))
        return self.update(even, X, repeats).argmax(axis=1)


@dataclass(frozen=True)
class OwnUpdate(ClassProfiles):
    """Fused profiles that leave Eqs. 19 and 20 to a method's own code."""

    equation: Callable
    normalize: Callable
    FH: list[np.ndarray]
    weights: np.ndarray

    def update(
        self, membership: np.ndarray, X: Matrix, repeats: int = 1, exponent: float = 0.5
    ) -> np.ndarray:
        has_words = np.diff(X.indptr) > 0
        for _ in range(repeats):
            new = self.equation(membership.copy(), X.T, self.FH, self.weights)
            if np.shape(new) != membership.shape or not (np.isfinite(new) & (new >= 0))[has_words].all():
                raise InputError(
                    "Eq. 19 must return documents x classes, all finite and none negative. Check "
                    "update_memberships, and the equations before it."
                )
            membership = np.where(has_words[:, None], self.normalize(np.maximum(new, FLOOR)), membership)
        return membership


@dataclass(frozen=True)
class MembershipUpdate:
    """The terms of one use of Eq. 19, which multiplies each membership by a numerator over a denominator.

    A class's lead over a rival is its ratio less the rival's. The numerator is linear in the subsets and in
    the words, so the lead splits exactly into their pushes, and one more term for the denominators.
    """

    profiles: Sequence[np.ndarray]  # each subset's F·H for the target, as classes x words
    weights: np.ndarray  # of the subsets
    denominators: np.ndarray  # the target's rows x classes


@kernel
def _add_profile(total: np.ndarray, gram: np.ndarray, profile: np.ndarray, weight: float) -> None:
    """In float64, without a float64 copy of the profile."""
    for c in range(len(profile)):
        for w in range(profile.shape[1]):
            total[c, w] += weight * profile[c, w]
        for other in range(c + 1):
            product = 0.0
            for w in range(profile.shape[1]):
                product += np.float64(profile[c, w]) * np.float64(profile[other, w])
            gram[c, other] = gram[other, c] = gram[c, other] + weight * product


@stored("power set start")
class Start:
    regressions: tuple[Logistic, ...]  # one a subset
    weights: np.ndarray | None = None
    smoothing: Smoothing | None = None

    def memberships(self, X: Matrix) -> np.ndarray:
        """Average the regressions' class probabilities, and smooth them if asked to."""
        weights = np.ones(len(self.regressions)) if self.weights is None else self.weights
        directions = normalize(X)
        pairs = zip(weights, self.regressions, strict=True)
        regressed = sum(weight * each.scores(directions) for weight, each in pairs) / weights.sum()
        return regressed if self.smoothing is None else self.smoothing.memberships(X, regressed)


@stored("memberships")
class Memberships:
    row_norm: str
    start: Start
    profiles: ClassProfiles
    updates: int
    offsets: np.ndarray | None = None  # of the logarithms; they hold the target to its class shares
    exponent: float = 0.5

    def scores(self, X: Matrix) -> np.ndarray:
        X = documents(X, self.row_norm)
        memberships = self.profiles.update(self.start.memberships(X), X, self.updates, self.exponent)
        if self.offsets is None:
            return memberships
        return softmax(logarithms(memberships) + self.offsets, axis=1)

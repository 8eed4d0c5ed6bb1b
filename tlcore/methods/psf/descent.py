"""One start on its way down the objective."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tlcore.methods.psf.factors import MOST_RISE, Statistics, SubsetFactors
from tlcore.methods.psf.membership import ClassProfiles, MembershipUpdate
from tlcore.methods.shared.compiled import Mapper
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.shares import HeldShares
from tlcore.methods.steps import FIXED_POINT_RESIDUAL, KKT_RESIDUAL, Reading


@dataclass(frozen=True)
class Rules:
    """What all starts share."""

    X: Matrix  # the target's rows
    problem: Problem
    held: HeldShares | None
    weights: np.ndarray  # of the subsets
    normalization: str
    exponent: float
    tol: float
    update_subset: Callable  # Eqs. 14-18, as `SubsetFactors.update`
    fuse: Callable  # the subsets' profiles, for Eq. 19, as `ClassProfiles.fuse`


class Descent:
    """One start's factors and memberships, as they are updated.

    `objective` and `subset_objectives` are what the fit is judged by: under Eq. 20, the rescaled ones.
    """

    def __init__(self, rules: Rules, factors: list[SubsetFactors], membership: np.ndarray) -> None:
        self._rules = rules
        self.factors = factors
        self.n_iter = 0
        self.is_settled = False
        self._fuse([each.target_profile for each in factors], membership)
        self._arrive(membership)
        self._before = np.zeros_like(self.membership), np.zeros_like(self.profiles.total)

    def advance(self, mapper: Mapper) -> None:
        """Eqs. 14-19."""
        rules = self._rules
        previous = self.objective
        self._before = self.membership, self.profiles.total
        update = partial(rules.update_subset, target=self._target)
        self._fuse(list(mapper(update, self.factors)), self.membership)
        self._arrive(self.profiles.update(self.membership, rules.X, exponent=rules.exponent))
        self.n_iter += 1
        self.is_settled = abs(previous - self.objective) < rules.tol * self.objective

    def reading(self) -> Reading:
        sources, target = (self._rules.weights @ self._errors).tolist()
        terms = {"Error on the sources": sources, "Error on the target": target}
        if self._rules.normalization == "columns":
            return Reading(KKT_RESIDUAL, self.objective, self._kkt_residual(), terms)
        # Under Eq. 20 the updates are no descent, so they can come to rest away from any minimum.
        move = max(map(relative_move, self._before, (self.membership, self.profiles.total)))
        return Reading(FIXED_POINT_RESIDUAL, self.objective, move * self.objective, terms)

    def _fuse(self, profiles: list[np.ndarray], membership: np.ndarray) -> None:
        self.profiles = self._rules.fuse(profiles, self._rules.weights)
        self.update = MembershipUpdate(profiles, self._rules.weights, membership @ self.profiles.gram)

    def _kkt_residual(self) -> float:
        X = self._rules.X
        weights = self._rules.weights
        # Labelled and empty rows keep their memberships, so those are no variables.
        is_free = self._rules.problem.is_open & (np.diff(X.indptr) > 0)
        profiles = ClassProfiles.fuse([each.target_profile for each in self.factors], weights)
        of_factors = weights @ [each.residual(self._target) for each in self.factors]
        membership = self.membership[is_free]
        slopes = membership @ profiles.gram - (X @ profiles.total)[is_free]
        slopes -= (membership * slopes).sum(axis=1, keepdims=True)
        curvatures = profiles.gram.diagonal()
        moves = np.clip(slopes / curvatures, -MOST_RISE, membership)
        return float(of_factors + (curvatures * moves**2).sum())

    def _arrive(self, membership: np.ndarray) -> None:
        rules = self._rules
        self.membership = rules.problem.with_given_labels(
            rules.held.hold(membership) if rules.held else membership
        )
        self._target = Statistics.of(rules.X, self.membership)
        errors = np.array([each.errors(self._target, rules.normalization) for each in self.factors])
        raw, self._errors = errors.swapaxes(0, 1)
        self.raw_objective = float((rules.weights * raw.sum(axis=1)).sum())  # Eq. 5
        self.subset_objectives = self._errors.sum(axis=1)
        self.objective = float((rules.weights * self.subset_objectives).sum())


def relative_move(before: np.ndarray, after: np.ndarray) -> float:
    """Measure a move as a share of the larger length, so that a move from nothing is 1."""
    return float(np.linalg.norm(after - before) / max(np.linalg.norm(before), np.linalg.norm(after)))

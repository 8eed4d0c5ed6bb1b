"""The NMTF base on which the PSF-MSTL paper ran its rivals, with its own k1, k2 and iterations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tlcore.errors import InputError
from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.membership import ClassProfiles, Memberships, Start
from tlcore.methods.psf.parameters import PSF_PARAMETERS
from tlcore.methods.psf.start import start_factors, start_membership, start_regressions
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.shared.compiled import Threads
from tlcore.methods.shared.factorisation import Factorisation
from tlcore.methods.shared.problem import UNLABELLED, Problem, Size
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import TRAIN, Step, with_settings


@dataclass
class Branch:
    """Some sources, factorised with the target."""

    sources: Subset
    factors: SubsetFactors
    membership: np.ndarray  # its own opinion of the target's rows


@with_settings
class BranchedFactorisation(Factorisation):
    """A subclass says which branches there are, and from which memberships each learns the target.

    The target's classifier is the branches' class profiles, fused as in Eq. 19.
    Fitted: `branches_` and `n_iter_`.
    """

    PARAMETERS: ClassVar = {name: PSF_PARAMETERS[name] for name in ("k1", "k2", "max_iter", "normalization")}
    k1: int = 20
    k2: int = 20
    max_iter: int = 100
    normalization: str = "rows"

    def _plan(self, problem: Problem) -> tuple[Sequence[Subset], Sequence[float]]:
        """Each branch's sources, and its say in the target's classifier."""
        raise NotImplementedError

    def _lessons(self, problem: Problem, membership: np.ndarray) -> Sequence[np.ndarray]:
        """For each branch, the target's memberships to fit next. `membership` is the fused classifier's."""
        raise NotImplementedError

    def memory_bytes(self, size: Size) -> float:
        concepts, branches = self.k1 + 2 * self.k2, len(size.sources) + 1
        each = 4 * size.features * (concepts + 8 * size.classes) + 32 * size.target_rows * size.classes
        return super().memory_bytes(size) + branches * each + 16 * concepts * (size.rows + size.features)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        if self.k1 + self.k2 == 0:
            raise InputError("k1 and k2 are both 0, and the model needs at least one concept.", "k2")
        X, codes = problem.X[problem.target_rows], problem.target_codes
        given, one_hot = (codes != UNLABELLED)[:, None], np.eye(len(problem.classes))[codes]
        yield Step(phase="fitting the starting classifiers")
        weights = self._grow(problem)
        membership = self._start.memberships(X)
        self._profiles = ClassProfiles.fuse([each.factors.target_profile for each in self.branches_], weights)
        for iteration in range(self.max_iter + 1):
            self.n_iter_, membership = iteration, np.where(given, one_hot, membership)
            targets = [
                Statistics.of(X, np.where(given, one_hot, m)) for m in self._lessons(problem, membership)
            ]
            pairs = list(zip(self.branches_, targets, strict=True))
            errors = [
                branch.factors.errors(target, self.normalization).sum(axis=1) for branch, target in pairs
            ]
            raw, rescaled = (weights @ errors).tolist()
            yield Step(
                phase=TRAIN,
                iteration=iteration,
                objective=raw,
                metrics={"rescaled_objective": rescaled} if self.normalization == "rows" else {},
                progress=(iteration + 1) / (self.max_iter + 1),
                scores=membership,
            )
            if iteration == self.max_iter:
                return
            profiles = [branch.factors.update(target, self.normalization) for branch, target in pairs]
            for branch, profile in zip(self.branches_, profiles, strict=True):
                branch.membership = ClassProfiles.fuse([profile]).update(branch.membership, X)
            self._profiles = ClassProfiles.fuse(profiles, weights)
            membership = self._profiles.update(membership, X)

    def _grow(self, problem: Problem) -> np.ndarray:
        """Each branch starts as a subset of PSF-MSTL does."""
        (subsets, says), X = self._plan(problem), problem.X[problem.target_rows]
        seed = self._seed()
        regressions = start_regressions(problem, subsets)
        with Threads(None) as threads:
            factors = start_factors(problem, subsets, self.k1, self.k2, False, seed, threads)
        starts = [start_membership([regression], X) for regression in regressions]
        self.branches_ = list(map(Branch, subsets, factors, starts))
        weights = np.array(says, dtype=float)
        self._start = Start(tuple(regressions), weights)
        return weights

    def _scorer(self) -> Scorer:
        return Memberships(self.row_norm, self._start, self._profiles, self.n_iter_)

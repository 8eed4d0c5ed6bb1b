"""MST3L, MCPC and SDA: the paper's rivals that are built from PSF-MSTL's own factorisation.

Each follows a description alone: MST3L its abstract (Cheng, Wang and Cao, 2014), MCPC the PSF-MSTL paper's
account, and SDA that and its abstract (Dai and others, 2021).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.membership import ClassProfiles, Factorisation, Memberships, Start
from tlcore.methods.psf.start import start_factors, start_regressions
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.shared.problem import UNLABELLED, Problem, Size
from tlcore.methods.steps import TRAIN, Step, with_settings

ROUND = 10  # iterations between two votes
DISCOUNT = 0.5  # of a source row's weight, each time the target's classifier gets it wrong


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

    PARAMETERS: ClassVar = {
        name: PSFMSTL.PARAMETERS[name] for name in ("k1", "k2", "max_iter", "normalization")
    }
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
        concepts = self.k1 + 2 * self.k2
        branches = len(size.sources) + 1
        each = 4 * size.features * (concepts + 8 * size.classes) + 32 * size.target_rows * size.classes
        return super().memory_bytes(size) + branches * each + 16 * concepts * (size.rows + size.features)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        X = problem.target_X
        yield Step(phase="fitting the starting classifiers")
        # Each branch starts as a subset of PSF-MSTL does.
        subsets, says = self._plan(problem)
        weights = np.array(says, dtype=float)
        start = Start(start_regressions(problem, subsets), weights)
        factors = start_factors(problem, subsets, self.k1, self.k2, self._seed())
        opinions = [regression.scores(normalize(X)) for regression in start.regressions]
        self.branches_ = list(map(Branch, subsets, factors, opinions))
        membership = start.memberships(X)
        fused = ClassProfiles.fuse([each.target_profile for each in factors], weights)
        for iteration in range(self.max_iter + 1):
            self.n_iter_ = iteration
            self._stored = Memberships(self.row_norm, start, fused, iteration)
            membership = problem.with_given_labels(membership)
            targets = [
                Statistics.of(X, problem.with_given_labels(each))
                for each in self._lessons(problem, membership)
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
            fused = ClassProfiles.fuse(profiles, weights)
            membership = fused.update(membership, X)


class MCPC(BranchedFactorisation):
    """One branch has all sources merged, and as much say as the others together, which have one each."""

    def _plan(self, problem: Problem) -> tuple[Sequence[Subset], Sequence[float]]:
        sources = tuple(problem.sources)
        return [sources, *zip(sources)], [len(sources), *[1] * len(sources)]

    def _lessons(self, problem: Problem, membership: np.ndarray) -> Sequence[np.ndarray]:
        """Half a branch's own opinion, and half the other side's."""
        joint, *separate = (branch.membership for branch in self.branches_)
        return [(joint + np.mean(separate, axis=0)) / 2, *((own + joint) / 2 for own in separate)]


class MST3L(BranchedFactorisation):
    """Target rows on which all branches agree count as labelled, until the next vote.

    Also fitted: `agreed_`, each target row's agreed place in `classes_` or -1, and `row_weights_`,
    for each source the weights of its rows.
    """

    def _plan(self, problem: Problem) -> tuple[Sequence[Subset], Sequence[float]]:
        self.agreed_ = np.full(len(problem.target_rows), UNLABELLED)
        self.row_weights_ = {name: np.ones(len(rows)) for name, rows in problem.sources.items()}
        return list(zip(problem.sources)), [1] * len(problem.sources)

    def _lessons(self, problem: Problem, membership: np.ndarray) -> Sequence[np.ndarray]:
        if self.n_iter_ % ROUND == 0:
            votes = np.array([branch.membership.argmax(axis=1) for branch in self.branches_])
            self.agreed_ = np.where((votes == votes[0]).all(axis=0), votes[0], UNLABELLED)
            if self.n_iter_:
                self._discount_sources(problem)
        is_agreed = (self.agreed_ != UNLABELLED)[:, None]
        agreed = np.eye(problem.n_classes)[self.agreed_]
        return [np.where(is_agreed, agreed, branch.membership) for branch in self.branches_]

    def _discount_sources(self, problem: Problem) -> None:
        for branch, (name, rows) in zip(self.branches_, problem.sources.items(), strict=True):
            X = problem.X[rows]
            self.row_weights_[name][self._stored.profiles.classify(X, ROUND) != problem.codes[rows]] *= (
                DISCOUNT
            )
            roots = sparse.diags_array(np.sqrt(self.row_weights_[name]))  # of a weighted squared error
            branch.factors.sources = Statistics.of(roots @ X, roots @ problem.one_hot(rows))


class SDA(BranchedFactorisation):
    """One branch has all sources merged, and one the nearest source. Both serve one classifier.

    Also fitted: `source_distances_`, between each source's mean row and the target's, at length 1 a row.
    """

    def _plan(self, problem: Problem) -> tuple[Sequence[Subset], Sequence[float]]:
        X = normalize(problem.X)
        centre = X[problem.target_rows].mean(axis=0)
        self.source_distances_ = {
            name: float(np.linalg.norm(X[rows].mean(axis=0) - centre))
            for name, rows in problem.sources.items()
        }
        nearest = min(problem.sources, key=self.source_distances_.__getitem__)
        return [tuple(problem.sources), (nearest,)], [1, 1]

    def _lessons(self, problem: Problem, membership: np.ndarray) -> Sequence[np.ndarray]:
        return [membership, membership]

"""PSF-MSTL to read beside the paper, in its symbols: X ≈ F·H·Gᵀ, where X is words x documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tlcore.methods.classifier import Whole
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.psf.factors import Statistics, SubsetFactors, bounded
from tlcore.methods.psf.membership import OwnUpdate
from tlcore.methods.shared.problem import Matrix


@dataclass
class Pair:
    """One subset of the sources (s), with the target (t)."""

    F1: np.ndarray  # the identical concepts: words x k1
    F2: np.ndarray  # the alike concepts in the sources: words x k2
    F2t: np.ndarray  # and in the target
    H1: np.ndarray  # how much each identical concept serves each class: k1 x classes
    H2: np.ndarray  # and each alike one
    XGs: np.ndarray  # Xs·Gs, the words of each class: words x classes
    GGs: np.ndarray  # Gsᵀ·Gs: classes x classes
    XGt: np.ndarray
    GGt: np.ndarray

    @property
    def modelled_XGs(self) -> np.ndarray:
        """The paper's (As + Bs)·Gs, which is Xs·Gs with the model in place of Xs."""
        return (self.F1 @ self.H1 + self.F2 @ self.H2) @ self.GGs

    @property
    def modelled_XGt(self) -> np.ndarray:
        """The paper's (At + Bt)·Gt."""
        return (self.F1 @ self.H1 + self.F2t @ self.H2) @ self.GGt


class PlainPSFMSTL(PSFMSTL):
    """PSF-MSTL in plain NumPy, with a method for each equation, which a subclass can override.

    It has the settings and attributes of `PSFMSTL`. Each update multiplies a factor by what the data show
    over what the model gives, raised to `exponent`. That is 0.5 by default: the paper's square root.

    Examples
    --------
    >>> import tlcore
    >>> class Frozen(tlcore.PlainPSFMSTL):
    ...     def update_memberships(self, Gt, Xt, FH, weights):
    ...         return Gt  # without Eq. 19, the target keeps its first labels
    >>> run = tlcore.run(Frozen, against=["psf"], k1=10, k2=10, max_iter=30)
    >>> run.scores["Frozen"]["accuracy"] < run.scores["psf"]["accuracy"]
    True
    """

    def update_identical_concepts(self, pair: Pair) -> np.ndarray:
        """Give the new F1, by Eq. 14."""
        numerator = (pair.XGs + pair.XGt) @ pair.H1.T
        denominator = (pair.modelled_XGs + pair.modelled_XGt) @ pair.H1.T
        return pair.F1 * (numerator / denominator) ** self.exponent

    def update_source_concepts(self, pair: Pair) -> np.ndarray:
        """Give the new F2, by Eq. 15."""
        numerator = pair.XGs @ pair.H2.T
        denominator = pair.modelled_XGs @ pair.H2.T
        return pair.F2 * (numerator / denominator) ** self.exponent

    def update_target_concepts(self, pair: Pair) -> np.ndarray:
        """Give the new F2t, by Eq. 16."""
        numerator = pair.XGt @ pair.H2.T
        denominator = pair.modelled_XGt @ pair.H2.T
        return pair.F2t * (numerator / denominator) ** self.exponent

    def update_identical_associations(self, pair: Pair) -> np.ndarray:
        """Give the new H1, by Eq. 17."""
        numerator = pair.F1.T @ (pair.XGs + pair.XGt)
        denominator = pair.F1.T @ (pair.modelled_XGs + pair.modelled_XGt)
        return pair.H1 * (numerator / denominator) ** self.exponent

    def update_alike_associations(self, pair: Pair) -> np.ndarray:
        """Give the new H2, by Eq. 18."""
        numerator = pair.F2.T @ pair.XGs + pair.F2t.T @ pair.XGt
        denominator = pair.F2.T @ pair.modelled_XGs + pair.F2t.T @ pair.modelled_XGt
        return pair.H2 * (numerator / denominator) ** self.exponent

    def update_memberships(
        self, Gt: np.ndarray, Xt: Matrix, FH: Sequence[np.ndarray], weights: np.ndarray
    ) -> np.ndarray:
        """Give the new Gt, by Eq. 19. It also labels new documents.

        Gt is documents x classes, and Xt is words x documents, sparse. FH has each subset's F1·H1 + F2t·H2,
        as words x classes. The subsets' `weights` are all 1 in the paper.
        """
        numerator = Xt.T @ sum(weight * P for weight, P in zip(weights, FH, strict=True))
        denominator = Gt @ sum(weight * P.T @ P for weight, P in zip(weights, FH, strict=True))
        return Gt * (numerator / denominator) ** self.exponent

    def normalize(self, factor: np.ndarray) -> np.ndarray:
        """Make each row of an F, an H or Gt sum to 1, by Eq. 20."""
        return factor / factor.sum(axis=1, keepdims=True)

    def _update_subset(self, factors: SubsetFactors, target: Statistics) -> np.ndarray:
        """Take one subset through Algorithm 1. Each equation sees the newest values."""
        pair = Pair(*factors.matrices(target))
        pair.F1 = bounded(self.update_identical_concepts(pair))
        pair.F2 = bounded(self.update_source_concepts(pair))
        pair.F2t = bounded(self.update_target_concepts(pair))
        pair.H1 = bounded(self.update_identical_associations(pair))
        pair.H2 = bounded(self.update_alike_associations(pair))
        FH = pair.F1 @ pair.H1 + pair.F2t @ pair.H2  # Eq. 19 takes it from before Eq. 20
        F = [pair.F1, pair.F2, pair.F2t]
        H = np.vstack([pair.H1, pair.H2])
        if self.normalization == "rows":
            factors.assign([self.normalize(each) for each in F], self.normalize(H), target)
        else:  # constraint 6: each concept sums to 1
            factors.assign([each / each.sum(axis=0) for each in F], H)
        return FH.T.astype(np.float32)

    def _fuse(self, profiles: Sequence[np.ndarray], weights: np.ndarray) -> OwnUpdate:
        """Once all subsets are updated, Gt goes through Eq. 19 and then Eq. 20."""
        FH = [each.T.astype(float) for each in profiles]
        fused = super()._fuse(profiles, weights)
        return OwnUpdate(fused.total, fused.gram, self.update_memberships, self.normalize, FH, weights)

    def scorer(self) -> Whole:
        """Keep the whole estimator in a saved model, since its equations are code."""
        return Whole(self)

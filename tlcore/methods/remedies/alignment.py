"""Two linear maps of the sources onto the target: by covariance, and by principal components."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.utils.extmath import randomized_svd

from tlcore.methods.remedies.base import APART, CURVED, Adaptation, Affine, MappingRemedy, Rows
from tlcore.methods.shared.linear import matrix_power
from tlcore.methods.shared.scaling import standard_deviations
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter


@with_settings
class CORAL(MappingRemedy):
    """Whitens each source, and gives it the target's covariance and mean (Sun, Feng and Saenko, 2016).

    Each domain is standardised first, so that a feature's change of unit is undone exactly.
    """

    PARAMETERS: ClassVar = {
        "shrinkage": Parameter(
            "Shrinkage",
            "How far correlations are drawn towards 0. At 1 only each feature's mean and spread are matched. "
            "Auto is Ledoit and Wolf's rule.",
            float,
            0,
            1,
            0.05,
            choices=("auto",),
        ),
        "apart": APART,
        "curved": CURVED,
    }
    shrinkage: float | str = "auto"
    apart: bool = True
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        whitened = np.vstack([self._whitened(_standard(source)) for source in rows.each_source(self.apart)])
        target = _standard(rows.target)
        coloured = whitened @ self._shrunk_power(target, target.T @ target, 0.5)
        yield Adaptation(mapped_sources=coloured * rows.target.std(axis=0) + rows.target.mean(axis=0))

    def _whitened(self, X: np.ndarray) -> np.ndarray:
        if len(X) < X.shape[1]:  # f(XXᵀ)·X equals X·f(XᵀX), and is then the cheaper
            return self._shrunk_power(X, X @ X.T, -0.5) @ X
        return X @ self._shrunk_power(X, X.T @ X, -0.5)

    def _shrunk_power(self, X: np.ndarray, products: np.ndarray, power: float) -> np.ndarray:
        """A power of the shrunk correlations of X, from the products of its columns or of its rows."""
        if self.shrinkage != "auto":
            shrinkage = float(self.shrinkage)
        else:
            shrinkage = ledoit_wolf_shrinkage(X) if len(X) > 1 else 0.0
        return matrix_power((1 - shrinkage) * products / len(X) + shrinkage * np.eye(len(products)), power)


def _standard(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / standard_deviations(X)


@with_settings
class SubspaceAlignment(MappingRemedy):
    """Projects each domain on its own principal components, then the sources' on the target's.

    After Fernando, Habrard, Sebban and Tuytelaars, 2013. A mapped row `z` stands for the point
    `z @ components_ + target_mean_`.
    """

    PARAMETERS: ClassVar = {
        "components": Parameter(
            "Components",
            "How many principal components each domain keeps. With as many as features, only the means move.",
            int,
            1,
            256,
        ),
        "apart": APART,
        "curved": CURVED,
    }
    components: int = 30
    apart: bool = True
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        self.target_mean_ = rows.target.mean(axis=0)
        basis = self._basis(rows.target - self.target_mean_, random)
        self.components_ = basis.T
        mapped = []
        for source in rows.each_source(self.apart):
            centred = source - source.mean(axis=0)
            own = self._basis(centred, random)
            mapped.append(centred @ own @ (own.T @ basis))
        yield Adaptation(
            mapped_sources=np.vstack(mapped), target_maps=(Affine(basis, -self.target_mean_ @ basis),)
        )

    def _basis(self, centred: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        """Features x components, the strongest first."""
        count = min(self.components, max(len(centred) - 1, 1))
        return randomized_svd(centred, count, n_iter=3, random_state=random)[2].T

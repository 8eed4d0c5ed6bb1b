"""Adaptive SVM (Yang, Yan and Hauptmann, 2007)."""

from typing import ClassVar

import numpy as np
from scipy.optimize import Bounds, minimize

from tlcore.methods.baselines.base import SVMBaseline
from tlcore.methods.baselines.fused import fuse
from tlcore.methods.dam.base import (
    BANK_PARAMETERS,
    KERNEL_PARAMETERS,
    WEIGHT_PARAMETERS,
)
from tlcore.methods.dam.expansion import Expansion, class_signs, decision_values
from tlcore.methods.dam.kernels import make_bank
from tlcore.methods.dam.sources import SVMSource
from tlcore.methods.dam.svm import deal
from tlcore.methods.dam.weights import distance_weights, mean_discrepancies
from tlcore.methods.shared.problem import Problem
from tlcore.methods.steps import with_settings
from tlcore.progress import track


@with_settings
class AdaptiveSVM(SVMBaseline):
    """A-SVM: the sources' weighted vote, plus the smallest correction that fits the target's labels.

    Its `source_weights_` are DAM's. Every prediction goes through all the source classifiers.
    """

    NEEDS_TARGET_LABELS = True
    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **WEIGHT_PARAMETERS, **BANK_PARAMETERS}
    beta: float | None = None
    rho: float = 2.0
    bank: str | None = None

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        bank, source_rows = make_bank(self.kernel_, self.bank), list(problem.sources.values())
        sources = [SVMSource(problem, rows, bank, self.C, random) for rows in source_rows]
        distances = mean_discrepancies(self.kernel_, problem.X, source_rows, problem.target_rows, random)
        self.source_weights_ = distance_weights(distances, self.beta, self.rho)
        expansions = fuse(sources, self.source_weights_)

        rows = deal(problem.given_rows, problem.codes, random)[0]
        X, signs = problem.X[rows], class_signs(problem.codes[rows], len(problem.classes))
        votes = decision_values(expansions, X)
        gram, coefficients = self.kernel_.matrix(X, X), np.zeros(signs.shape)
        for column in track(range(signs.shape[1]), "fitting the corrections"):
            coefficients[:, column] = _correction(gram, signs[:, column], votes[:, column], self.C)
        return [*expansions, Expansion.of(X, [self.kernel_], [(coefficients, np.zeros(signs.shape[1]))])]


def _correction(gram: np.ndarray, signs: np.ndarray, votes: np.ndarray, C: float) -> np.ndarray:
    """Minimises ½‖w‖² + C Σ max(0, 1 - y(vote + w·φ(x))) through its dual. LIBSVM takes no such offset."""

    def dual(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        correction = gram @ coefficients
        return coefficients @ (correction / 2 + votes - signs), correction + votes - signs

    bounds = Bounds(np.minimum(C * signs, 0), np.maximum(C * signs, 0))
    options = {"ftol": 1e-12, "maxiter": 1000}
    return minimize(dual, np.zeros(len(signs)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x

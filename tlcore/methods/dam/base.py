"""What DAM and the SVMs that it is compared with share: settings, and prediction from support vectors."""

from typing import Any

import numpy as np

from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.dam.kernels import BANKS, KERNELS, Expansion, Machine
from tlcore.methods.dam.sources import PART_ROWS, sample
from tlcore.methods.shared.problem import Problem, Size
from tlcore.methods.shared.stored import Scorer
from tlcore.parameters import Parameter

KERNEL_PARAMETERS = {
    "kernel": Parameter(
        "k · kernel", "How alike two rows are. rbf is the Gaussian; linear suits text.", choices=KERNELS
    ),
    "gamma": Parameter(
        "γ · kernel sharpness",
        "Higher makes the boundary more local. Scale sets it from the features' variance.",
        float,
        1e-12,
        1e12,
        0.1,
        choices=("scale",),
    ),
    "C": Parameter("C · error cost", "Higher fits the training rows more closely.", float, 1e-6, 1e6, 0.5),
}
BANK_PARAMETERS = {
    "bank": Parameter(
        "Kernel bank",
        "Train each source with 10 Gaussian kernels (DAM_50) or with 40 of all four kinds (DAM_200).",
        choices=(None, *BANKS),
    )
}
WEIGHT_PARAMETERS = {
    "beta": Parameter(
        "β · source selectivity",
        "Higher favours the sources nearest the target; 0 weighs all alike. None suits the distances' scale.",
        float,
        0,
        1e12,
        100.0,
        choices=(None,),
    ),
    "rho": Parameter(
        "ρ · distance power", "The power of a source's distance in its weight.", float, 0.1, 8, 0.5
    ),
}
SAMPLE_PARAMETERS = {
    "max_unlabeled": Parameter(
        "Unlabelled rows",
        "At most this many unlabelled target rows are drawn for training. All are predicted.",
        int,
        1,
        10_000,
        500,
    )
}


class KernelClassifier(DomainClassifier):
    """A subclass trains `_expansions`, whose sum is its decision function."""

    MEMORY_REMEDY = "Take fewer rows, or a method without kernels"
    _expansions: list[Expansion]

    @property
    def n_support_(self) -> np.ndarray:
        """For each class, the support vectors of all the classifiers that a prediction goes through."""
        return np.resize(sum(expansion.n_support for expansion in self._expansions), len(self.classes_))

    def decision_function(self, X: Any) -> np.ndarray:
        """Rows x classes; with two classes, one value a row, positive for the second."""
        scores = self._class_scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def memory_bytes(self, size: Size) -> float:
        """A kernel matrix grows with the square of its rows. Larger sets are dealt into parts."""
        return super().memory_bytes(size) + 24.0 * self._solved_rows(size) ** 2

    def _solved_rows(self, size: Size) -> int:
        target = min(size.target_labels, PART_ROWS)
        target += min(size.target_rows - size.target_labels, getattr(self, "max_unlabeled", 0))
        return max(target, min(max(size.sources.values(), default=0), PART_ROWS))

    def _scorer(self) -> Scorer:
        return Machine(tuple(self._expansions))


def sample_unlabelled(problem: Problem, limit: int, random: np.random.RandomState) -> np.ndarray:
    return sample(problem.open_rows, limit, random)

"""What DAM and the SVMs that it is compared with share: settings, and prediction from support vectors."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.dam.kernels import BANK_FACTORS, BANKS, KERNELS, Kernel, make_kernel
from tlcore.methods.dam.sources import PART_ROWS, SVMSource, deal, sample
from tlcore.methods.shared.problem import Problem, Size
from tlcore.methods.steps import Step, with_settings
from tlcore.parameters import Parameter
from tlcore.progress import track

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


@with_settings
class KernelClassifier(DomainClassifier):
    """A subclass trains a `Machine`, and keeps it in `_stored`."""

    MEMORY_REMEDY = "Take fewer rows, or a method without kernels"
    PARAMETERS: ClassVar = KERNEL_PARAMETERS
    kernel: str = "rbf"
    gamma: float | str = "scale"
    C: float = 1.0

    @property
    def n_support_(self) -> np.ndarray:
        """For each class, the support vectors of all the classifiers that a prediction goes through."""
        counts = [np.count_nonzero(each.coefficients, axis=(0, 1)) for each in self._stored.expansions]
        return np.resize(sum(counts), len(self.classes_))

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

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        self._random = check_random_state(self.random_state)
        self.kernel_ = make_kernel(self.kernel, self.gamma, problem.X)
        return super()._predicting_steps(problem)

    def _svm_sources(
        self, problem: Problem, domains: Iterable[np.ndarray], bank: str | None = None
    ) -> list[SVMSource]:
        kernels = [self.kernel_]
        if bank:
            kernels = [
                Kernel(name, self.kernel_.gamma * factor) for name in BANKS[bank] for factor in BANK_FACTORS
            ]
        return [
            SVMSource(problem, deal(rows, problem.codes, self._random), kernels, self.C) for rows in domains
        ]

    def _labelled_rows(self, problem: Problem) -> np.ndarray:
        """Take the target's labelled rows, or as many as one kernel matrix may hold."""
        return deal(problem.given_rows, problem.codes, self._random)[0]

    def _distances(self, problem: Problem, sources: Collection[np.ndarray]) -> np.ndarray:
        """Measure the squared distance between each source's kernel mean and the target's (MMD)."""
        matrix = self.kernel_.matrix
        target = problem.X[sample(problem.target_rows, PART_ROWS, self._random)]
        within_target = matrix(target, target).mean()
        distances = []
        for rows in track(sources, "measuring the sources' distances"):
            source = problem.X[sample(rows, PART_ROWS, self._random)]
            distances.append(
                matrix(source, source).mean() + within_target - 2 * matrix(source, target).mean()
            )
        return np.maximum(distances, 0)

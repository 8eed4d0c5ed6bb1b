"""An SVM for each domain, and the mean of their decision values."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

import numpy as np

from tlcore.methods.baselines.base import SVMBaseline
from tlcore.methods.dam.base import BANK_PARAMETERS, KERNEL_PARAMETERS
from tlcore.methods.dam.expansion import Expansion
from tlcore.methods.dam.kernels import make_bank
from tlcore.methods.dam.sources import SVMSource
from tlcore.methods.dam.weights import column_weights
from tlcore.methods.shared.problem import Problem
from tlcore.methods.steps import with_settings
from tlcore.progress import track


class Member(Protocol):
    @property
    def informed(self) -> np.ndarray: ...

    def train(self, weight: np.ndarray) -> list[Expansion]: ...


def fuse(sources: Sequence[Member], weights: np.ndarray | None = None) -> list[Expansion]:
    """Trains each source. The result adds up to their mean, by `weights` or equal."""
    weights = np.ones(len(sources)) if weights is None else weights
    by_column = column_weights(weights, np.array([source.informed for source in sources]))
    expansions = []
    for index in track(range(len(sources)), "training the SVMs"):
        expansions += sources[index].train(by_column[index])
    return expansions


class TargetSVM(SVMBaseline):
    """SVM_T: an SVM on the target's labelled rows alone."""

    NEEDS_TARGET_LABELS = True

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        return fuse([SVMSource(problem, problem.given_rows, [self.kernel_], self.C, random)])


@with_settings
class SourceSVM(SVMBaseline):
    """SVM_S: the mean of the sources' SVMs."""

    PARAMETERS: ClassVar = {**KERNEL_PARAMETERS, **BANK_PARAMETERS}
    bank: str | None = None

    def _domains(self, problem: Problem) -> list[np.ndarray]:
        return list(problem.sources.values())

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        bank = make_bank(self.kernel_, self.bank)
        return fuse([SVMSource(problem, rows, bank, self.C, random) for rows in self._domains(problem)])


class ConvexCombinationSVM(SourceSVM):
    """MCC-SVM: the mean of the sources' SVMs and the target's."""

    NEEDS_TARGET_LABELS = True

    def _domains(self, problem: Problem) -> list[np.ndarray]:
        return [*problem.sources.values(), problem.given_rows]

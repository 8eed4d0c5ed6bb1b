"""The frame of the comparison methods that are built from SVMs."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from sklearn.utils import check_random_state

from tlcore.errors import InputError
from tlcore.methods.dam.base import KERNEL_PARAMETERS, KernelClassifier
from tlcore.methods.dam.expansion import Expansion, class_scores, decision_values
from tlcore.methods.dam.kernels import make_kernel
from tlcore.methods.shared.problem import Problem
from tlcore.methods.steps import TRAIN, Step, with_settings


@with_settings
class SVMBaseline(KernelClassifier):
    """A subclass implements `_train`. A fit has one training step, its last."""

    PARAMETERS: ClassVar = KERNEL_PARAMETERS
    kernel: str = "rbf"
    gamma: float | str = "scale"
    C: float = 1.0

    def _train(self, problem: Problem, random: np.random.RandomState) -> list[Expansion]:
        """Classifiers whose sum is the decision function."""
        raise NotImplementedError

    def _steps(self, problem: Problem) -> Iterator[Step]:
        if self.NEEDS_TARGET_LABELS and not len(problem.given_rows):
            raise InputError(
                "This method learns from labelled target rows, and the target has none. "
                "Give it at least one label a class.",
                "labels_per_class",
            )
        self.kernel_ = make_kernel(self.kernel, self.gamma, problem.X)
        yield Step(phase="training the SVMs")
        self._expansions = self._train(problem, check_random_state(self.random_state))
        values = decision_values(self._expansions, problem.X[problem.target_rows])
        metrics = {"support_vectors": float(self.n_support_.mean())}
        yield Step(phase=TRAIN, progress=1.0, metrics=metrics, scores=class_scores(values))

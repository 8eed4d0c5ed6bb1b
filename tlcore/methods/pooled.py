"""The plain learners beside every score: regression and boosted trees on the pooled sources."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.estimator import DomainEstimator
from tlcore.methods.shared.linear import fit_logistic, probabilities_of
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.shared.scaling import Scaled, scale_to_fit, units_of
from tlcore.methods.shared.shares import logarithms
from tlcore.methods.shared.stored import stored
from tlcore.methods.shared.trees import LEARNING_RATE, LEAVES, MOST_NUMBERS, ROUNDS, Trees, fit_trees
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter


class PooledLogisticRegression(ProbabilisticClassifier):
    """One regression on all labelled rows, whatever their domain.

    Histograms and embeddings are kept at unit length. Measurements are divided by their standard deviations.
    """

    C = 1.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self._stored = fit_pooled(problem, self.C)
        yield Step(phase=TRAIN, progress=1.0)


def fit_pooled(problem: Problem, C: float = 1.0) -> Scaled:
    rows = problem.known_rows
    units = units_of(problem.X, rows)
    X = scale_to_fit(problem.X[rows], units)
    return Scaled(units, fit_logistic(X, problem.codes[rows], problem.n_classes, C))


@with_settings
class PenalisedRegression(PooledLogisticRegression):
    """The baseline with another C: a higher one fits the labelled rows more closely."""

    C: float = 1.0


@stored("tree classifier")
class TreeScorer:
    trees: Trees

    def scores(self, X: Matrix) -> np.ndarray:
        return probabilities_of(self.trees.values(X))


class GrowsTrees(DomainEstimator):
    def memory_bytes(self, size: Size) -> float:
        return super().memory_bytes(size) + 32.0 * size.rows * min(size.features, MOST_NUMBERS)


@with_settings
class Boosting(GrowsTrees):
    """The settings of boosted trees, for classes and for numbers."""

    PARAMETERS: ClassVar = {
        "rounds": Parameter(
            "Rounds", "Each adds a tree that mends the errors of those before.", int, 1, 2000
        ),
        "learning_rate": Parameter(
            "Learning rate", "The share of each tree's correction that is kept.", float, 0.001, 1, 0.01
        ),
        "leaves": Parameter("Leaves", "Of each tree. More can combine more columns.", int, 2, 255),
    }
    rounds: int = ROUNDS
    learning_rate: float = LEARNING_RATE
    leaves: int = LEAVES

    def _tree_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.PARAMETERS} | {"random_state": self._seed()}


class BoostedTrees(ProbabilisticClassifier, Boosting):
    """Histogram gradient boosting on all labelled rows, whatever their domain. It does not adapt.

    A table's categories are split as categories. The objective is the log-loss on the labelled rows.
    """

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        rows = problem.known_rows
        for rounds, trees, values in fit_trees(problem, **self._tree_settings()).stages(problem.X):
            self._stored = TreeScorer(trees)
            scores = probabilities_of(values)
            yield Step(
                phase=TRAIN,
                iteration=rounds,
                progress=rounds / self.rounds,
                objective=-logarithms(scores[rows, problem.codes[rows]]).mean(),
                scores=scores[problem.target_rows],
            )

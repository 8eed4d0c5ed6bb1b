"""The plain learners beside every score: regression and boosted trees on the pooled sources."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.linear import fit_logistic
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.shared.scaling import Scaled, are_directions, scale_to_fit, standard_deviations
from tlcore.methods.shared.shares import logarithms
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.shared.trees import LEARNING_RATE, LEAVES, MOST_NUMBERS, ROUNDS, Trees, fit_trees
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter


class PooledLogisticRegression(ProbabilisticClassifier):
    """One regression on all labelled rows, whatever their domain.

    Histograms and embeddings are kept at unit length. Measurements are divided by their standard deviations.
    """

    C = 1.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self._fit_regression(problem)
        yield Step(phase=TRAIN, progress=1.0, scores=self._scores(problem.X[problem.target_rows]))

    def _fit_regression(self, problem: Problem) -> None:
        X = problem.X
        labelled = problem.is_known
        self.feature_scale_ = None if are_directions(X) else standard_deviations(X[labelled])
        self.regression_ = fit_logistic(
            scale_to_fit(X[labelled], self.feature_scale_),
            problem.codes[labelled],
            len(problem.classes),
            self.C,
        )

    def _scorer(self) -> Scorer:
        return Scaled(self.feature_scale_, self.regression_)


@with_settings
class PenalisedRegression(PooledLogisticRegression):
    """The baseline with another C: a higher one fits the labelled rows more closely."""

    C: float = 1.0


STAGES = 20  # of the rounds, after which a fit reports its scores


@stored("tree classifier")
@dataclass(frozen=True)
class TreeScorer:
    trees: Trees

    def scores(self, X: Matrix) -> np.ndarray:
        return _probabilities(self.trees.values(X))


def fit_tree_scorer(problem: Problem, **settings: Any) -> TreeScorer:
    """On all labelled rows. The settings are those of `fit_trees`."""
    rows = problem.known_rows
    X = problem.X[rows]
    codes = problem.codes[rows]
    return TreeScorer(fit_trees(HistGradientBoostingClassifier, X, codes, problem.blocks, **settings))


@with_settings
class BoostedTrees(ProbabilisticClassifier):
    """Histogram gradient boosting on all labelled rows, whatever their domain. It does not adapt.

    A table's categories are split as categories. The objective is the log-loss on the labelled rows.
    """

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

    def memory_bytes(self, size: Size) -> float:
        return super().memory_bytes(size) + 32.0 * size.rows * min(size.features, MOST_NUMBERS)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        settings = {name: getattr(self, name) for name in self.PARAMETERS}
        settings["random_state"] = self._seed()
        trees = fit_tree_scorer(problem, **settings).trees
        rows = problem.known_rows
        for rounds, values in trees.staged_values(problem.X, STAGES):
            self._so_far = replace(trees, roots=trees.roots[:rounds])
            scores = _probabilities(values)
            yield Step(
                phase=TRAIN,
                iteration=rounds,
                progress=rounds / self.rounds,
                objective=-float(logarithms(scores[rows, problem.codes[rows]]).mean()),
                scores=scores[problem.target_rows],
            )

    def _scorer(self) -> Scorer:
        return TreeScorer(self._so_far)


def _probabilities(values: np.ndarray) -> np.ndarray:
    return softmax(values if values.shape[1] > 1 else np.hstack([np.zeros_like(values), values]), axis=1)

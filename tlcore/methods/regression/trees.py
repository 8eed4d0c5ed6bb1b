"""Gradient-boosted trees for a number."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from tlcore.methods.baselines.trees import STAGES, BoostedTrees
from tlcore.methods.regression.base import DomainRegressor, Predictor, rmse
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.shared.stored import stored
from tlcore.methods.shared.trees import LEARNING_RATE, LEAVES, MOST_NUMBERS, ROUNDS, Trees, fit_trees
from tlcore.methods.steps import TRAIN, Step, with_settings


@stored("tree values")
@dataclass(frozen=True)
class TreeValues:
    trees: Trees

    def values(self, X: Matrix) -> np.ndarray:
        return self.trees.values(X)[:, 0]

    def stages(self, X: Matrix) -> Iterator[tuple[int, "TreeValues", np.ndarray]]:
        """The rounds so far, their trees, and those trees' values."""
        for rounds, values in self.trees.staged_values(X, STAGES):
            yield rounds, TreeValues(replace(self.trees, roots=self.trees.roots[:rounds])), values[:, 0]


def fit_tree_values(problem: Problem, **settings: Any) -> TreeValues:
    """On the known rows. The settings are those of `fit_trees`."""
    X, values = problem.X[problem.known_rows], problem.values[problem.known_rows]
    mean, spread = values.mean(), values.std() or 1.0  # the booster works in single precision
    trees = fit_trees(HistGradientBoostingRegressor, X, (values - mean) / spread, problem.blocks, **settings)
    return TreeValues(replace(trees, start=trees.start * spread + mean, value=trees.value * spread))


def training_step(problem: Problem, values: np.ndarray, rounds: int, progress: float) -> Step:
    """From the `values` of all rows. The objective is the RMSE on the known ones."""
    objective = rmse((values - problem.values)[problem.known_rows])
    predictions = values[problem.target_rows]
    return Step(
        phase=TRAIN, iteration=rounds, progress=progress, objective=objective, predictions=predictions
    )


class GrowsTrees(DomainRegressor):
    def memory_bytes(self, size: Size) -> float:
        return super().memory_bytes(size) + 32.0 * size.rows * min(size.features, MOST_NUMBERS)


@with_settings
class RegressionTrees(GrowsTrees):
    """Histogram gradient boosting on all rows that have a value. Beyond their range it stays level."""

    PARAMETERS: ClassVar = BoostedTrees.PARAMETERS
    rounds: int = ROUNDS
    learning_rate: float = LEARNING_RATE
    leaves: int = LEAVES

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        settings = {name: getattr(self, name) for name in self.PARAMETERS}
        trees = fit_tree_values(problem, **settings, random_state=self._seed())
        for rounds, self._so_far, values in trees.stages(problem.X):
            yield training_step(problem, values, rounds, rounds / self.rounds)

    def _predictor(self) -> Predictor:
        return self._so_far

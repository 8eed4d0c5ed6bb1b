"""Ridge, boosted trees, and the default: the blend of the two that does best on sources it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.utils import check_random_state

from tlcore.methods.folds import Fold
from tlcore.methods.pooled import Boosting, GrowsTrees
from tlcore.methods.regression.base import VALIDATING, DomainRegressor, rmse
from tlcore.methods.regression.intervals import Remoteness, feature_units
from tlcore.methods.remedies.base import effective_sample_size
from tlcore.methods.remedies.reweighting import WEIGHT_PARAMETERS, density_ratios
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.scaling import scale
from tlcore.methods.shared.stored import stored
from tlcore.methods.shared.trees import ROUNDS, Trees, fit_trees
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.notes import amount, counted
from tlcore.parameters import Parameter
from tlcore.progress import track

PENALTY = Parameter(
    "Penalty",
    "On the squared weights. A higher one follows the known rows less closely.",
    float,
    1e-6,
    1e9,
    1,
)


@stored("linear values")
class Linear:
    weights: np.ndarray
    intercept: float

    def values(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept


def fit_ridge(problem: Problem, penalty: float = 1.0, row_weights: np.ndarray | None = None) -> Linear:
    """Fit a ridge regression to the known rows, which `row_weights` follow."""
    units = feature_units(problem)
    rows = problem.known_rows
    spread = problem.values[rows].std() or 1.0  # the sparse solver's tolerances must not depend on the unit
    ridge = Ridge(penalty, tol=1e-6).fit(
        scale(problem.X[rows], units), problem.values[rows] / spread, row_weights
    )
    return Linear(ridge.coef_ * spread / units, ridge.intercept_ * spread)


@with_settings
class PooledRidge(DomainRegressor):
    """One ridge regression on all rows that have a value, whatever their domain."""

    PARAMETERS: ClassVar = {"penalty": PENALTY}
    penalty: float = 1.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self._stored = fit_ridge(problem, self.penalty)
        yield Step(phase=TRAIN, progress=1.0)


@with_settings
class WeightedRidge(PooledRidge):
    """Importance weighting: a source's row counts the more, the more it is like the target's.

    Fitted: `source_weights_`, with a mean of 1, for the sources' rows that have a value, a source at a time.
    """

    PARAMETERS: ClassVar = {**WEIGHT_PARAMETERS, "penalty": PENALTY}
    weight_power: float = 1.0
    curved_weights: bool = False

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="weighting the sources' rows")
        X = scale(problem.X, feature_units(problem))
        random = check_random_state(self.random_state)
        ratios = density_ratios(X[problem.source_rows], X[problem.target_rows], self.curved_weights, random)
        ratios = ratios**self.weight_power
        self.source_weights_ = ratios / ratios.mean()
        weights = np.ones(X.shape[0])
        weights[problem.source_rows] = self.source_weights_
        self._stored = fit_ridge(problem, self.penalty, weights[problem.known_rows])
        metrics = {"effective_sample_size": effective_sample_size(self.source_weights_)}
        yield Step(phase=TRAIN, progress=1.0, metrics=metrics)


@stored("tree values")
class TreeValues:
    trees: Trees

    def values(self, X: Matrix) -> np.ndarray:
        return self.trees.values(X)[:, 0]


def fit_tree_values(problem: Problem, **settings: Any) -> TreeValues:
    """Fit trees to the known rows. The settings are those of `fit_trees`."""
    values = problem.values[problem.known_rows]
    # The booster works in single precision.
    mean = values.mean()
    spread = values.std() or 1.0
    trees = fit_trees(replace(problem, y=(problem.values - mean) / spread), **settings)
    return TreeValues(replace(trees, start=trees.start * spread + mean, value=trees.value * spread))


def training_step(problem: Problem, values: np.ndarray, rounds: int, progress: float) -> Step:
    """Make a step from the `values` of all rows. The objective is the RMSE on the known ones."""
    objective = rmse((values - problem.values)[problem.known_rows])
    predictions = values[problem.target_rows]
    return Step(
        phase=TRAIN, iteration=rounds, progress=progress, objective=objective, predictions=predictions
    )


class RegressionTrees(DomainRegressor, Boosting):
    """Histogram gradient boosting on all rows that have a value. Beyond their range it stays level."""

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        for rounds, trees, values in fit_tree_values(problem, **self._tree_settings()).trees.stages(
            problem.X
        ):
            self._stored = TreeValues(trees)
            yield training_step(problem, values[:, 0], rounds, rounds / self.rounds)


CANDIDATES = {0.0: "Ridge", 0.25: "25% trees", 0.5: "50% trees", 0.75: "75% trees", 1.0: "Trees"}
TIE = 0.01  # of ridge's error. Within it, the candidate with fewer trees wins


@stored("blended values")
class BlendedValues:
    ridge: Linear
    remoteness: Remoteness
    trees: TreeValues | None = None
    tree_share: float = 0.0
    offset: float = 0.0

    def values(self, X: Matrix) -> np.ndarray:
        ridge = self.ridge.values(X)
        if self.trees is None:
            return ridge + self.offset
        return _blended(ridge, self.trees.values(X), self.tree_share, self.remoteness(X)) + self.offset


class BlendedRegressor(DomainRegressor, GrowsTrees):
    """Chooses the trees' share by leaving out each source, and moves to the level of the target's values.

    Fitted: `candidates_`, a table of their left-out errors; `choice_`, `tree_share_`, `offset_` and
    `explanation_`.
    """

    def _left_out_errors(self, folds: Sequence[Fold]) -> list[np.ndarray]:
        errors: dict[float, list[np.ndarray]] = {share: [] for share in CANDIDATES}
        for fold in track(folds, VALIDATING):
            part = fold.problem
            X = part.target_X
            ridge = fit_ridge(part).values(X)
            remoteness = Remoteness.of(part)(X)
            trees = fit_tree_values(part, random_state=self._seed()).values(X)
            for share, each in errors.items():
                values = _blended(ridge, trees, share, remoteness)
                offset = _offset((part.values[part.target_rows] - values)[~fold.is_hidden])
                each.append(values[fold.is_hidden] + offset - fold.truth)
        rmses = np.array([list(map(rmse, each)) for each in errors.values()])  # candidates x folds
        weights = [fold.weight for fold in folds]
        # As shares of ridge's, so that no one hard source decides.
        ratios = np.divide(rmses, rmses[0], out=np.ones_like(rmses), where=rmses[0] > 0) @ weights
        best = int(np.argmax(ratios <= ratios.min() + TIE))
        self.tree_share_, self.choice_ = list(CANDIDATES.items())[best]
        self.candidates_ = pd.DataFrame(
            {"candidate": list(CANDIDATES.values()), "rmse": rmses @ weights, "share_of_ridge": ratios}
        )
        self._gain = 1 - ratios[best]
        return errors[self.tree_share_]

    def _steps(self, problem: Problem) -> Iterator[Step]:
        ridge = fit_ridge(problem)
        remoteness = Remoteness.of(problem)
        given = problem.given_rows
        linear = ridge.values(problem.X)
        remote = remoteness(problem.X)

        def step(trees: TreeValues | None, values: np.ndarray, rounds: int, progress: float) -> Step:
            self.offset_ = _offset(problem.values[given] - values[given])
            self._stored = BlendedValues(ridge, remoteness, trees, self.tree_share_, self.offset_)
            self.explanation_ = self._explanation(problem)
            values = values.copy()
            values[problem.target_rows] += self.offset_
            return training_step(problem, values, rounds, progress)

        if not self.tree_share_:
            yield step(None, linear, 0, 1.0)
            return
        yield Step(phase="growing the trees")
        for rounds, trees, values in fit_tree_values(problem, random_state=self._seed()).trees.stages(
            problem.X
        ):
            blended = _blended(linear, values[:, 0], self.tree_share_, remote)
            yield step(TreeValues(trees), blended, rounds, rounds / ROUNDS)

    def _explanation(self, problem: Problem) -> str:
        chosen = (
            f"Chose {self.tree_share_:.0%} trees. Ridge gives the rest, and more for rows far from the known "
            f"ones. On rows that were left out, the error was {self._gain:.0%} below that of ridge alone."
            if self.tree_share_
            else "Chose ridge alone. On rows that were left out, trees did not clearly lower its error."
        )
        if not (count := len(problem.given_rows)):
            return chosen
        moved = f", which also moved every prediction by {amount(self.offset_)}" if self.offset_ else ""
        return f"{chosen} It learned from {counted(count, 'value')} of the target{moved}."


def _blended(ridge: np.ndarray, trees: np.ndarray, tree_share: float, remoteness: np.ndarray) -> np.ndarray:
    """Trees cannot extrapolate, so their share falls as a row lies further out."""
    return ridge + tree_share / remoteness**2 * (trees - ridge)


def _offset(residuals: np.ndarray) -> float:
    """The residuals' mean, shrunk to 0 as far as chance explains it (James and Stein's positive part)."""
    if len(residuals) < 3 or not (mean := residuals.mean()):
        return 0.0
    return float(mean * max(0, 1 - residuals.var(ddof=1) / len(residuals) / mean**2))

"""The default regressor: the blend of ridge and trees that does best on sources that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tlcore.methods.regression.base import VALIDATING, Predictor, rmse
from tlcore.methods.regression.intervals import Remoteness
from tlcore.methods.regression.linear import Linear, fit_ridge
from tlcore.methods.regression.trees import GrowsTrees, TreeValues, fit_tree_values, training_step
from tlcore.methods.shared.folds import Fold
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.stored import stored
from tlcore.methods.shared.trees import ROUNDS
from tlcore.methods.steps import Step, with_settings
from tlcore.progress import track
from tlcore.wording import amount, counted

CANDIDATES = {0.0: "Ridge", 0.25: "25% trees", 0.5: "50% trees", 0.75: "75% trees", 1.0: "Trees"}
TIE = 0.01  # of ridge's error. Within it, the candidate with fewer trees wins


@stored("blended values")
@dataclass(frozen=True)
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


@with_settings
class BlendedRegressor(GrowsTrees):
    """Chooses the trees' share by leaving out each source, and moves to the level of the target's values.

    Fitted: `candidates_`, a table of their left-out errors; `choice_`, `tree_share_`, `offset_` and
    `explanation_`.
    """

    def _left_out_errors(self, folds: Sequence[Fold]) -> list[np.ndarray]:
        errors: dict[float, list[np.ndarray]] = {share: [] for share in CANDIDATES}
        for fold in track(folds, VALIDATING):
            part, X = fold.problem, fold.problem.X[fold.problem.target_rows]
            ridge, remoteness = fit_ridge(part).values(X), Remoteness.of(part)(X)
            trees = fit_tree_values(part, random_state=self._seed()).values(X)
            for share, each in errors.items():
                values = _blended(ridge, trees, share, remoteness)
                offset = _offset((part.values[part.target_rows] - values)[~fold.is_hidden])
                each.append(values[fold.is_hidden] + offset - fold.truth)
        self._choose(np.array([list(map(rmse, each)) for each in errors.values()]), [f.weight for f in folds])
        return errors[self.tree_share_]

    def _choose(self, rmses: np.ndarray, weights: list[float]) -> None:
        """`rmses` is candidates x folds. As shares of ridge's, so that no one hard source decides."""
        ratios = np.divide(rmses, rmses[0], out=np.ones_like(rmses), where=rmses[0] > 0) @ weights
        best = int(np.argmax(ratios <= ratios.min() + TIE))
        self.tree_share_, self.choice_ = list(CANDIDATES.items())[best]
        self.candidates_ = pd.DataFrame(
            {"candidate": list(CANDIDATES.values()), "rmse": rmses @ weights, "share_of_ridge": ratios}
        )

    def _steps(self, problem: Problem) -> Iterator[Step]:
        ridge, remoteness, given = fit_ridge(problem), Remoteness.of(problem), problem.given_rows
        linear, remote = ridge.values(problem.X), remoteness(problem.X)

        def step(trees: TreeValues | None, values: np.ndarray, rounds: int, progress: float) -> Step:
            self.offset_ = _offset(problem.values[given] - values[given])
            self._blend = BlendedValues(ridge, remoteness, trees, self.tree_share_, self.offset_)
            self.explanation_ = self._explanation(problem)
            values = values.copy()
            values[problem.target_rows] += self.offset_
            return training_step(problem, values, rounds, progress)

        if not self.tree_share_:
            yield step(None, linear, 0, 1.0)
            return
        yield Step(phase="growing the trees")
        for rounds, trees, values in fit_tree_values(problem, random_state=self._seed()).stages(problem.X):
            yield step(trees, _blended(linear, values, self.tree_share_, remote), rounds, rounds / ROUNDS)

    def _explanation(self, problem: Problem) -> str:
        gain = 1 - self.candidates_.set_index("candidate")["share_of_ridge"][self.choice_]
        chosen = (
            f"Chose {self.tree_share_:.0%} trees. Ridge gives the rest, and more for rows far from the known "
            f"ones. On rows that were left out, the error was {gain:.0%} below that of ridge alone."
            if self.tree_share_
            else "Chose ridge alone. On rows that were left out, trees did not clearly lower its error."
        )
        if not (count := len(problem.given_rows)):
            return chosen
        moved = f", which also moved every prediction by {amount(self.offset_)}" if self.offset_ else ""
        return f"{chosen} It learned from {counted(count, 'value')} of the target{moved}."

    def _predictor(self) -> Predictor:
        return self._blend


def _blended(ridge: np.ndarray, trees: np.ndarray, tree_share: float, remoteness: np.ndarray) -> np.ndarray:
    """Trees cannot extrapolate, so their share falls as a row lies further out."""
    return ridge + tree_share / remoteness**2 * (trees - ridge)


def _offset(residuals: np.ndarray) -> float:
    """Their mean, shrunk to 0 as far as chance explains it (James and Stein's positive part)."""
    if len(residuals) < 3 or not (mean := residuals.mean()):
        return 0.0
    return float(mean * max(0, 1 - residuals.var(ddof=1) / len(residuals) / mean**2))

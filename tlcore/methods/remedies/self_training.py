"""Two ways to learn from the target's unlabelled rows: from the surest labels, and from neighbours."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.pooled import fit_pooled
from tlcore.methods.shared.linear import fit_logistic
from tlcore.methods.shared.neighbours import FAR, Graph, Smoothing
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem
from tlcore.methods.shared.scaling import Directions, Scaled, are_histograms, scale_to_fit, units_of
from tlcore.methods.shared.shares import (
    HeldShares,
    asks_for_estimate,
    estimate_shares,
    share_offsets,
    stated_shares,
)
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

CLOSE_FIT = 10.0  # a C. The usual 1 leaves a regression on word counts too timid, as each word is rare


@with_settings
class SelfTraining(ProbabilisticClassifier):
    """Each round adds more of the target's surest rows, with their predicted labels, and refits.

    Every predicted class gives the same share of its rows, so no class shares are assumed. The whole
    target weighs at least as much as the sources. Iteration 0 of `history_` is the regression alone.
    """

    PARAMETERS: ClassVar = {
        "rounds": Parameter("Rounds", "How often the regression is refitted on its own labels.", int, 0, 100),
        "last_share": Parameter(
            "Share of the target", "How many of its rows the last round learns from.", float, 0.05, 1, 0.05
        ),
        "C": Parameter(
            "C · error cost",
            "Higher fits the training rows more closely. None is 10 for word counts, and else 1.",
            float,
            1e-6,
            1e6,
            0.5,
            choices=(None,),
        ),
    }
    rounds: int = 3
    last_share: float = 0.8
    C: float | None = None

    def _steps(self, problem: Problem) -> Iterator[Step]:
        labelled = problem.is_known
        target = problem.target_rows
        units = units_of(problem.X, labelled)
        X = scale_to_fit(problem.X, units)
        C = self.C or (CLOSE_FIT if are_histograms(problem.X) else 1)
        is_open = problem.is_open
        codes = problem.codes
        weights = np.ones(len(labelled))
        for iteration in range(self.rounds + 1):
            rows = np.flatnonzero(codes != UNLABELLED)
            self._stored = Scaled(
                units, fit_logistic(X[rows], codes[rows], problem.n_classes, C, weights[rows])
            )
            scores = self._scores(problem.target_X)
            is_last = iteration == self.rounds or not is_open.any()
            yield Step(
                phase=TRAIN,
                iteration=iteration,
                progress=1.0 if is_last else (iteration + 1) / (self.rounds + 1),
                metrics={"added_rows": float(len(rows) - labelled.sum())},
                scores=scores,
            )
            if is_last:
                return
            codes = problem.codes.copy()
            codes[problem.open_rows] = _surest(
                scores[is_open], self.last_share * (iteration + 1) / self.rounds
            )
            weights[target] = max(1, len(problem.source_rows) / len(target))


def _surest(probabilities: np.ndarray, share: float) -> np.ndarray:
    """Codes for that share of each predicted class, and UNLABELLED for the other rows."""
    codes = probabilities.argmax(axis=1)
    confidence = probabilities.max(axis=1)
    for code in np.unique(codes):
        is_member = codes == code
        least = np.quantile(confidence[is_member], 1 - share, method="lower")
        codes[is_member & (confidence < least - 1e-9)] = UNLABELLED  # rounding must not part equal rows
    return codes


@stored("smoothed")
class Smoothed:
    start: Scorer  # gives probabilities
    directions: Directions
    smoothing: Smoothing
    offsets: np.ndarray  # which hold the classes to their shares

    def scores(self, X: Matrix) -> np.ndarray:
        return softmax(self.smoothing.scores(self.directions(X), self.start.scores(X)) + self.offsets, axis=1)


@with_settings
class NeighbourSmoothing(ProbabilisticClassifier):
    """Pooled logistic regression in which alike target rows share their scores. It takes any features.

    Fitted, beside what every classifier has: `class_shares_`, the shares that the target is held to, or None.
    """

    reach: float = FAR  # the share of a row's score that its neighbours set
    class_prior: Any = "estimate"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self.class_shares_ = stated_shares(self.class_prior, problem)
        yield Step(phase="fitting the baseline")
        start = fit_pooled(problem)
        yield Step(phase="linking the target's neighbours")
        X = problem.target_X
        codes = problem.target_codes
        probabilities = start.scores(X)
        directions = Directions.of(X, as_histograms=start.units is None)
        graph = Graph.of(directions(X), codes, problem.n_classes, self._seed())
        if asks_for_estimate(self.class_prior):
            self.class_shares_ = estimate_shares(graph, probabilities, codes)
        smoothing = Smoothing.of(graph, probabilities, codes, self.reach)
        scores = smoothing.scores(directions(X), probabilities)
        offsets = share_offsets(HeldShares.of(self.class_shares_, codes), scores)
        self._stored = Smoothed(start, directions, smoothing, offsets)
        yield Step(phase=TRAIN, progress=1.0, scores=softmax(scores + offsets, axis=1))

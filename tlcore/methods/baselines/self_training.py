"""A regression that learns from its own surest labels for the target."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.logistic import fit_logistic
from tlcore.methods.shared.problem import UNLABELLED, Problem
from tlcore.methods.shared.scaling import Scaled, are_directions, are_histograms, scale_to_fit, spreads
from tlcore.methods.shared.stored import Scorer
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
        labelled, target = problem.is_known, problem.target_rows
        self.feature_scale_ = None if are_directions(problem.X) else spreads(problem.X[labelled])
        X, C = (
            scale_to_fit(problem.X, self.feature_scale_),
            self.C or (CLOSE_FIT if are_histograms(problem.X) else 1),
        )
        is_open, codes, weights = ~labelled[target], problem.codes, np.ones(len(labelled))
        for iteration in range(self.rounds + 1):
            rows = np.flatnonzero(codes != UNLABELLED)
            self.regression_ = fit_logistic(X[rows], codes[rows], len(problem.classes), C, weights[rows])
            scores, is_last = (
                self._scores(problem.X[target]),
                iteration == self.rounds or not is_open.any(),
            )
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
            codes[target[is_open]] = _surest(scores[is_open], self.last_share * (iteration + 1) / self.rounds)
            weights[target] = max(1, len(problem.source_rows) / len(target))

    def _scorer(self) -> Scorer:
        return Scaled(self.feature_scale_, self.regression_)


def _surest(probabilities: np.ndarray, share: float) -> np.ndarray:
    """Codes for that share of each predicted class, and UNLABELLED for the other rows."""
    codes, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    for code in np.unique(codes):
        is_member = codes == code
        least = np.quantile(confidence[is_member], 1 - share, method="lower")
        codes[is_member & (confidence < least - 1e-9)] = UNLABELLED  # rounding must not part equal rows
    return codes

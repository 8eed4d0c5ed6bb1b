"""What a classifier aims at, and the thresholds between its classes that follow from that."""

from dataclasses import replace
from typing import Any

import numpy as np

from tlcore.errors import InputError
from tlcore.methods.shared.stored import stored

ACCURACY = "accuracy"
BALANCED_ACCURACY = "balanced_accuracy"
F1 = "f1"
GOAL_TITLES = {ACCURACY: "accuracy", BALANCED_ACCURACY: "balanced accuracy", F1: "F1"}
TINY = 1e-12


@stored("goal")
class Goal:
    name: str = ACCURACY
    positive: int | None = None  # the code of the class whose F1 counts
    weights: np.ndarray | None = None  # of each class's probability; the highest product wins
    reach: float = 1.0  # how much of the way to its best value F1's threshold moves, in log-odds

    @classmethod
    def of(cls, name: str, positive: Any, classes: np.ndarray, codes: np.ndarray) -> "Goal":
        """`positive` is a class, also as it would be typed. None is the rarest among the labels' `codes`."""
        if positive is None:
            return cls(name, int(np.bincount(codes, minlength=len(classes)).argmin()))
        for spelling in (lambda label: label, str, lambda label: str(label).casefold()):
            if spelling(positive) in (known := list(map(spelling, classes.tolist()))):
                return cls(name, known.index(spelling(positive)))
        listed = ", ".join(map(repr, classes[:20].tolist()))
        raise InputError(f"positive must be one of the classes {listed}, not {positive!r}.", "positive")

    def tuned(self, probabilities: np.ndarray) -> "Goal":
        """Set the weights that should do best on these rows, if the probabilities are calibrated."""
        if self.name == ACCURACY or not len(probabilities):
            return self
        if self.name == BALANCED_ACCURACY:
            return replace(self, weights=1 / np.maximum(probabilities.mean(axis=0), TINY))
        # The best F1 flags the rows whose probability is over half of it (Lipton and others, 2014).
        found = np.sort(probabilities[:, self.positive])[::-1].cumsum()  # by flagging the 1, 2, 3... surest
        flagged = np.arange(1, len(found) + 1)
        expected_f1 = 2 * found / (flagged + found[-1])
        threshold = max(expected_f1.max() / 2, TINY)
        is_positive = np.arange(probabilities.shape[1]) == self.positive
        return replace(self, weights=np.where(is_positive, ((1 - threshold) / threshold) ** self.reach, 1.0))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Each row's class, as a code."""
        return (scores if self.weights is None else scores * self.weights).argmax(axis=1)

    def row_scores(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """A number for each row. Their mean is the score, and their spread gives its standard error."""
        is_right = 1.0 * (predicted == truth)
        if self.name == ACCURACY:
            return is_right
        if self.name == BALANCED_ACCURACY:
            counts = np.bincount(truth)
            return is_right * len(truth) / (np.count_nonzero(counts) * counts[truth])
        # F1 is a ratio of two means, so each row gets its first-order effect on that.
        found = 2 * is_right * (truth == self.positive)
        flagged_or_true = 1.0 * (predicted == self.positive) + (truth == self.positive)
        scale = max(flagged_or_true.mean(), TINY)
        f1 = found.mean() / scale
        return f1 + (found - f1 * flagged_or_true) / scale


HIGHEST_WINS = Goal()

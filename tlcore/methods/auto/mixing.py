"""From the log-odds of the baseline and of the winner to the target's probabilities and labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from tlcore.methods.auto.blend import capped_weight, mix
from tlcore.methods.auto.estimate import AccuracyEstimator
from tlcore.methods.auto.validation import for_goal
from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.goals import Goal
from tlcore.methods.shared.held_shares import HeldShares, share_offsets


@dataclass(frozen=True)
class Mixed:
    weight: float  # the winner's
    offsets: np.ndarray  # which hold the classes to stated shares
    sharpness: float
    probabilities: np.ndarray
    goal: Goal  # tuned to the target
    estimate: Estimate
    changed: float  # the share of the baseline's labels that changed
    wanted: float  # and that which would have, without the cap


@dataclass(frozen=True)
class Mixer:
    baseline: np.ndarray
    is_unlabelled: np.ndarray
    change_cap: float
    held: HeldShares | None
    goal: Goal
    accuracy: AccuracyEstimator

    def mix(self, chosen: np.ndarray) -> Mixed:
        before, after = self._deciding(self.baseline, 0.0), self._deciding(chosen, 1.0)
        weight = capped_weight(before, after, self.change_cap)
        scores = mix(self.baseline, chosen, weight)
        scores += (offsets := share_offsets(self.held, scores))
        sharpness = self.accuracy.sharpness(scores[self.is_unlabelled], weight)
        probabilities = softmax(sharpness * scores, axis=1)
        goal = self.goal.tuned(unlabelled := probabilities[self.is_unlabelled])
        labels = goal.decide(unlabelled)
        estimate = self.accuracy.estimate(unlabelled[np.arange(len(labels)), labels], weight)
        changed, wanted = (
            np.sum(each != before.argmax(axis=1)) / max(len(labels), 1)
            for each in (labels, after.argmax(axis=1))
        )
        return Mixed(weight, offsets, sharpness, probabilities, goal, estimate, changed, wanted)

    def _deciding(self, scores: np.ndarray, weight: float) -> np.ndarray:
        """The unlabelled rows' scores, moved so that the highest is the label that they would get."""
        scores = (scores + share_offsets(self.held, scores))[self.is_unlabelled]
        return for_goal(self.goal, scores, lambda: self.accuracy.sharpness(scores, weight))

"""The target's probabilities and labels, and their accuracy, estimated without any of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tlcore.methods.auto.blend import capped_weight, inverse_temperature_for, mix
from tlcore.methods.auto.validation import for_goal
from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.divergence import domain_test
from tlcore.methods.shared.goals import Goal
from tlcore.methods.shared.neighbours import Graph
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import LEAST_ROWS
from tlcore.methods.shared.shares import HeldShares, share_offsets

COVERAGE = 0.8  # how often the range is meant to hold the truth
SIGNIFICANCE = 0.01  # at which a target clearly differs
TESTED_ROWS = 200  # of the sources and of the target, to test whether they differ
LEAST_PROBABILITY = 0.01  # rows that are surer than this are no more often right

HOW_TO_MEASURE = "To measure it, label about 50 random rows of the target and count the right predictions."
FEW_ROWS = f"There are too few labelled rows to validate on. {HOW_TO_MEASURE}"
ONE_SOURCE = (
    f"The target clearly differs from the only source, which cannot show what that costs. {HOW_TO_MEASURE}"
)


@dataclass(frozen=True)
class HeldOut:
    """The log-odds that the baseline and the chosen candidate gave to rows with known labels."""

    baseline: np.ndarray
    chosen: np.ndarray
    truth: np.ndarray
    graph: Graph


@dataclass(frozen=True)
class AccuracyEstimator:
    held_out: Sequence[HeldOut]
    graph: Graph | None  # of the target's unlabelled rows, if they are enough
    folds_lack_shift: bool  # whether they are halves of one source, from which the target clearly differs

    def inverse_temperature(self, scores: np.ndarray, weight: float) -> float:
        """Find the inverse temperature at which a mix's mean confidence is its estimated accuracy.

        The folds show how often a label is right, given the confidence of the row and of its neighbours.
        """
        if not self.held_out:
            return 1.0
        mixes, is_right = self._validated(weight)
        inverse_temperature = inverse_temperature_for(np.vstack(mixes), is_right.mean())
        if self.graph is None:
            return inverse_temperature
        pairs = zip(self.held_out, mixes, strict=True)
        features = np.vstack([_confidences(fold.graph, inverse_temperature * each) for fold, each in pairs])
        regression = LogisticRegression().fit(np.vstack([features, *2 * [features.mean(axis=0)]]), is_right)
        of_target = _confidences(self.graph, inverse_temperature * scores)
        return inverse_temperature_for(scores, regression.predict_proba(of_target)[:, 1].mean())

    def estimate(self, confidences: np.ndarray, weight: float) -> Estimate:
        """Estimate the accuracy from the calibrated probability of each unlabelled row's label.

        The range is Student's prediction interval for one more fold, of the target's size. It reaches that
        far beyond both the folds' mean and the estimate, and is in whole points, as shown.
        """
        if self.folds_lack_shift or len(self.held_out) < 2:
            return Estimate(None, caveat=ONE_SOURCE if self.folds_lack_shift else FEW_ROWS)
        mixes, is_right = self._validated(weight)
        pairs = zip(self.held_out, mixes, strict=True)
        folds = [np.mean(each.argmax(axis=1) == fold.truth) for fold, each in pairs]
        mean = np.clip(np.mean(folds), 1 / len(is_right), 1 - 1 / len(is_right))
        accuracy = mean if self.graph is None else confidences.mean()
        sampling = mean * (1 - mean) / (len(confidences) or len(is_right))
        variance = np.var(folds, ddof=1) * (1 + 1 / len(folds)) + sampling
        margin = student.ppf((1 + COVERAGE) / 2, len(folds) - 1) * np.sqrt(variance)
        low = max(np.floor(100 * (min(mean, accuracy) - margin)), 0) / 100
        high = min(np.ceil(100 * (max(mean, accuracy) + margin)), 100) / 100
        return Estimate(float(accuracy), float(low), float(high))

    def _validated(self, weight: float) -> tuple[list[np.ndarray], np.ndarray]:
        """Each fold's mix, and which rows it gets right. One more of each kind keeps the mean off 0 and 1."""
        mixes = [mix(fold.baseline, fold.chosen, weight) for fold in self.held_out]
        truth = np.concatenate([fold.truth for fold in self.held_out])
        return mixes, np.append(np.vstack(mixes).argmax(axis=1) == truth, [False, True])


def clearly_differ(labelled: Matrix, unlabelled: Matrix, seed: int) -> bool:
    """Whether a classifier tells the two apart better than chance would."""
    if min(labelled.shape[0], unlabelled.shape[0]) < LEAST_ROWS:
        return False
    return domain_test(labelled, unlabelled, TESTED_ROWS, seed).p_value < SIGNIFICANCE


def _confidences(graph: Graph, scores: np.ndarray) -> np.ndarray:
    """For each of the graph's rows: the log-odds of its label, by its own scores and by its neighbours'."""
    own = softmax(scores[graph.rows], axis=1)
    around = normalize(graph.links, norm="l1") @ own
    chosen = (np.arange(len(own)), own.argmax(axis=1))
    return logit(
        np.clip(np.column_stack([own[chosen], around[chosen]]), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    )


@dataclass(frozen=True)
class Mixed:
    weight: float  # the winner's
    offsets: np.ndarray  # which hold the classes to stated shares
    inverse_temperature: float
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
        before = self._deciding(self.baseline, 0.0)
        after = self._deciding(chosen, 1.0)
        weight = capped_weight(before, after, self.change_cap)
        scores = mix(self.baseline, chosen, weight)
        offsets = share_offsets(self.held, scores)
        scores += offsets
        inverse_temperature = self.accuracy.inverse_temperature(scores[self.is_unlabelled], weight)
        probabilities = softmax(inverse_temperature * scores, axis=1)
        unlabelled = probabilities[self.is_unlabelled]
        goal = self.goal.tuned(unlabelled)
        labels = goal.decide(unlabelled)
        estimate = self.accuracy.estimate(unlabelled[np.arange(len(labels)), labels], weight)
        changed, wanted = (
            np.sum(each != before.argmax(axis=1)) / max(len(labels), 1)
            for each in (labels, after.argmax(axis=1))
        )
        return Mixed(weight, offsets, inverse_temperature, probabilities, goal, estimate, changed, wanted)

    def _deciding(self, scores: np.ndarray, weight: float) -> np.ndarray:
        """The unlabelled rows' scores, moved so that the highest is the label that they would get."""
        scores = (scores + share_offsets(self.held, scores))[self.is_unlabelled]
        return for_goal(self.goal, scores, lambda: self.accuracy.inverse_temperature(scores, weight))

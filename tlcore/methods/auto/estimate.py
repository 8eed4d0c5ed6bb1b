"""The target's probabilities and labels, and their accuracy, estimated without any of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tlcore.methods.auto.blend import capped_weight, inverse_temperature_for, mix
from tlcore.methods.auto.validation import STANDARD_ERRORS, for_goal
from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.divergence import domain_test
from tlcore.methods.shared.goals import Goal
from tlcore.methods.shared.neighbours import Graph
from tlcore.methods.shared.problem import UNLABELLED, Matrix
from tlcore.methods.shared.scaling import LEAST_ROWS, Directions
from tlcore.methods.shared.shares import HeldShares, share_offsets

# A new domain moves the accuracy about as much as drawing only this many rows would. It is set so that
# the range holds the truth on four of five benchmark tasks.
SHIFT_ROWS = 50
TABLE_WIDENING = 2  # times that variance is added where a table's shift is complete; set in the same way
UNSEEN_LOSS = 0.25  # of a table's lead over chance, lost to a complete shift that no fold had
STRONG_SHIFT = 0.5  # a domain classifier's AUC of 0.75
TOO_WIDE = 0.3  # a range that says little
TESTED_ROWS = 200  # of the sources and of the target, to measure the shift
LEAST_PROBABILITY = 0.01  # rows that are surer than this are no more often right

FEW_ROWS = "There are too few rows to say more: label a random sample of the target."
ONE_SOURCE = (
    "There is little to go on: the target clearly differs from the only source, which cannot show what that "
    "costs. Label a random sample of the target."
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
    shift: float  # from `measured_shift`
    is_table: bool  # texts and pictures always look shifted, whatever that costs
    folds_lack_shift: bool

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
        accuracy = regression.predict_proba(of_target)[:, 1].mean()
        if self.is_table and self.folds_lack_shift:
            accuracy -= UNSEEN_LOSS * self.shift * (accuracy - 1 / scores.shape[1])
        return inverse_temperature_for(scores, accuracy)

    def estimate(self, confidences: np.ndarray, weight: float) -> Estimate:
        """Estimate the accuracy from the calibrated probability of each unlabelled row's label."""
        if not self.held_out:
            return Estimate(float(confidences.mean()) if len(confidences) else 0.5, 0.0, 1.0, FEW_ROWS)
        _, is_right = self._validated(weight)
        if self.graph is None:
            return self._with_range(is_right.mean(), len(is_right) - 2)
        return self._with_range(confidences.mean(), len(is_right) - 2, len(confidences))

    def _with_range(self, accuracy: float, *counts: int) -> Estimate:
        """Wilson's interval, which leans away from 0 and 1. It is in whole points, as shown."""
        spread = (1 + TABLE_WIDENING * self.shift * self.is_table) / SHIFT_ROWS
        spread += STANDARD_ERRORS**2 * sum(1 / count for count in counts)
        middle = (accuracy + spread / 2) / (1 + spread)
        half = np.sqrt(spread * accuracy * (1 - accuracy) + spread**2 / 4) / (1 + spread)
        low = max(np.floor(100 * (middle - half)), 0) / 100
        high = min(np.ceil(100 * (middle + half)), 100) / 100
        caveat = FEW_ROWS if high - low > TOO_WIDE else ""
        if self.folds_lack_shift and self.shift > STRONG_SHIFT:
            caveat = ONE_SOURCE
        return Estimate(float(accuracy), float(low), float(high), caveat)

    def _validated(self, weight: float) -> tuple[list[np.ndarray], np.ndarray]:
        """Each fold's mix, and which rows it gets right. One more of each kind keeps the mean off 0 and 1."""
        mixes = [mix(fold.baseline, fold.chosen, weight) for fold in self.held_out]
        truth = np.concatenate([fold.truth for fold in self.held_out])
        return mixes, np.append(np.vstack(mixes).argmax(axis=1) == truth, [False, True])


def measured_shift(labelled: Matrix, unlabelled: Matrix, seed: int) -> float:
    """2·AUC - 1 of a domain classifier: 0 where the two look alike, and 1 where it tells every row."""
    if labelled.shape[0] < LEAST_ROWS:
        return 0.0
    return 2 * domain_test(labelled, unlabelled, TESTED_ROWS, seed).auc - 1


def neighbour_graph(X: Matrix, as_directions: bool, n_classes: int, seed: int) -> Graph:
    return Graph.of(Directions.of(X, as_directions)(X), np.full(X.shape[0], UNLABELLED), n_classes, seed)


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

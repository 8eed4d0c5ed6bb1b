"""The winner mixed with the baseline, and calibrated to the accuracy that the folds let us expect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit, softmax
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.divergence import domain_test
from tlcore.methods.shared.goals import ACCURACY, Goal
from tlcore.methods.shared.neighbours import Graph
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import LEAST_ROWS
from tlcore.methods.shared.shares import FLOOR, HeldShares, logarithms, share_offsets
from tlcore.methods.shared.stored import Scorer, stored

# As logarithms: from nearly even to nearly certain, for any candidate's scores.
INVERSE_TEMPERATURES = (-12.0, 8.0)

COVERAGE = 0.8  # how often the range is meant to hold the truth
SIGNIFICANCE = 0.01  # at which a target clearly differs
TESTED_ROWS = 200  # of the sources and of the target, to test whether they differ
LEAST_PROBABILITY = 0.01  # rows that are surer than this are no more often right

HOW_TO_MEASURE = "To measure it, label about 50 random rows of the target and count the right predictions."
FEW_ROWS = f"There are too few labelled rows to validate on. {HOW_TO_MEASURE}"
ONE_SOURCE = (
    f"The target clearly differs from the only source, which cannot show what that costs. {HOW_TO_MEASURE}"
)


@stored("log-odds")
class LogOdds:
    model: Scorer
    gives_probabilities: bool
    columns: tuple[int, int]

    def scores(self, X: Matrix) -> np.ndarray:
        return log_scores(self.model.scores(X[:, slice(*self.columns)]), self.gives_probabilities)


@stored("calibrated blend")
class Blend:
    baseline: Scorer
    chosen: Scorer
    weight: float  # the chosen one's, from 0 to 1
    sharpness: float  # the inverse of a temperature
    offsets: np.ndarray | float = 0.0  # which hold the classes to stated shares

    def scores(self, X: Matrix) -> np.ndarray:
        scores = self.baseline.scores(X)
        if self.weight:
            scores = mix(scores, self.chosen.scores(X), self.weight)
        return softmax(self.sharpness * (scores + self.offsets), axis=1)


def log_scores(scores: np.ndarray, are_probabilities: bool) -> np.ndarray:
    """Give log-odds that are finite, also for a class that a model never saw."""
    return logarithms(scores) if are_probabilities else np.maximum(scores, np.log(FLOOR))


def mix(baseline: np.ndarray, chosen: np.ndarray, weight: float) -> np.ndarray:
    return (1 - weight) * baseline + weight * chosen


def capped_weight(baseline: np.ndarray, chosen: np.ndarray, change_cap: float) -> float:
    """The weight at which the mix overrules the baseline on at most that share of the rows.

    The first rows to change are those where the candidate is sure and the baseline is not.
    """
    kept = baseline.argmax(axis=1)[:, None]
    lead = np.take_along_axis(baseline, kept, axis=1) - baseline
    push = chosen - np.take_along_axis(chosen, kept, axis=1)
    changes_at = np.divide(lead, lead + push, out=np.full(lead.shape, np.inf), where=push > 0).min(axis=1)
    too_many = np.sort(np.append(changes_at, np.inf))[min(int(change_cap * len(kept)), len(kept))]
    return 1.0 if np.isinf(too_many) else (changes_at[changes_at < too_many].max(initial=0) + too_many) / 2


def inverse_temperature_for(scores: np.ndarray, accuracy: float) -> float:
    """Find the inverse temperature at which the winning classes' mean probability is `accuracy`."""
    gaps = np.ascontiguousarray((scores.max(axis=1, keepdims=True) - scores).T)  # behind the winner

    def excess(logarithm: float) -> float:
        odds = np.exp(-np.minimum(np.exp(logarithm) * gaps, 100))
        return np.mean(1 / odds.sum(axis=0)) - accuracy

    low, high = INVERSE_TEMPERATURES
    if excess(low) >= 0:
        return np.exp(low)
    return np.exp(high if excess(high) <= 0 else brentq(excess, low, high, xtol=1e-4))


def for_goal(goal: Goal, scores: np.ndarray, calibrate: Callable[[], float]) -> np.ndarray:
    """Log-odds moved so that the highest is the goal's label. `calibrate` gives the inverse temperature."""
    if goal.name == ACCURACY:
        return scores
    inverse_temperature = calibrate()
    weights = goal.tuned(softmax(inverse_temperature * scores, axis=1)).weights
    return scores if weights is None else scores + np.log(weights) / inverse_temperature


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

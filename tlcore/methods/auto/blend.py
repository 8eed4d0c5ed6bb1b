"""The winner mixed with the baseline, and the temperature that calibrates the mix."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.shares import FLOOR, logarithms
from tlcore.methods.shared.stored import Scorer, stored

# As logarithms: from nearly even to nearly certain, for any candidate's scores.
INVERSE_TEMPERATURES = (-12.0, 8.0)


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
    return (
        1.0 if np.isinf(too_many) else float(changes_at[changes_at < too_many].max(initial=0) + too_many) / 2
    )


def inverse_temperature_for(scores: np.ndarray, accuracy: float) -> float:
    """Find the inverse temperature at which the winning classes' mean probability is `accuracy`."""
    gaps = np.ascontiguousarray((scores.max(axis=1, keepdims=True) - scores).T)  # behind the winner

    def excess(logarithm: float) -> float:
        odds = np.exp(-np.minimum(np.exp(logarithm) * gaps, 100))
        return np.mean(1 / odds.sum(axis=0)) - accuracy

    low, high = INVERSE_TEMPERATURES
    if excess(low) >= 0 or excess(high) <= 0:
        return float(np.exp(low if excess(low) >= 0 else high))
    return float(np.exp(brentq(excess, low, high, xtol=1e-4)))

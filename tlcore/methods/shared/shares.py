"""The target's class shares: stated or estimated, and the thresholds that hold the labels to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from tlcore.methods.shared.neighbours import FAR, MIDDLE, NEAR, Graph, Smoothing
from tlcore.methods.shared.problem import UNLABELLED, Problem, checked_weights
from tlcore.notes import Note
from tlcore.parameters import Parameter

FLOOR = 1e-100  # of a probability: 0 has no logarithm, and no multiplication could make it grow again
ROUNDS = 20
SLACK = 0.002  # of the rows, by which a class may miss its share
CLASS_PRIOR = Parameter(
    "Class shares",
    "Hold the target's classes to the sources' shares, to estimated ones, or to your own.",
    choices=(None, "sources", "estimate"),
    also=(Mapping, pd.Series),
)

STEPS = 60
TOLERANCE = 1e-3  # of a row's membership
OUTLIERS = 0.1  # of an even share: so many outliers are clipped, which could otherwise pass for a class
PRIOR_COUNTS = 0.05  # pseudo-counts, as a share of the rows, spread evenly so that no class dies out
MET = 0.01  # of the rows, by which a class may miss its stated share
LEAST_GAIN = 0.04  # in log-likelihood a row: two even groups about three standard deviations apart
MOST_CROSSING = 0.5
MOST_CROSSING_AMONG_MANY = 0.3  # stricter, because three or more Gaussians nearly always gain enough
VOTE_WEIGHT = 0.75  # votes overstate a skew, and the mean probabilities understate it


@dataclass(frozen=True)
class HeldShares:
    rows: np.ndarray  # the target's unlabelled rows
    shares: np.ndarray  # what the whole target's shares leave for them

    @classmethod
    def of(cls, shares: np.ndarray | None, codes: np.ndarray) -> "HeldShares | None":
        rows = np.flatnonzero(codes == UNLABELLED)
        if shares is None or len(rows) < 2:
            return None
        left = shares * len(codes) - np.bincount(codes[codes != UNLABELLED], minlength=len(shares))
        left = np.maximum(left, 0)
        return cls(rows, left / left.sum())

    def hold(self, membership: np.ndarray) -> np.ndarray:
        """Scale each class so that it wins its share of the target, and each row to sum to 1."""
        logs = logarithms(membership)
        return softmax(logs + self.offsets(logs), axis=1)

    def offsets(self, scores: np.ndarray) -> np.ndarray:
        """Find what to add to each class's scores on the target so that it wins its share.

        The cut between each class's winners and the rest moves until it falls at that share.
        Winners are counted, not memberships: those start near even, so that matching their mean to
        20:80 would hand every row to the larger class.
        """
        logs = scores[self.rows]
        n_rows, n_classes = logs.shape
        winners = np.round(self.shares * n_rows).astype(int)
        offsets = np.zeros(n_classes)
        for _ in range(ROUNDS):
            scores = logs + offsets
            if (
                np.abs(np.bincount(scores.argmax(axis=1), minlength=n_classes) - winners).max()
                <= SLACK * n_rows + 1
            ):
                break
            second, first = np.sort(scores, axis=1)[:, -2:].T[:, :, None]
            deficits = np.sort(np.where(scores == first, second, first) - scores, axis=0)
            edges = np.vstack([deficits[0] - 1, deficits, deficits[-1] + 1])
            moves = (edges[winners, range(n_classes)] + edges[winners + 1, range(n_classes)]) / 2
            offsets += moves / 2  # all move at once, so that their order cannot matter; two meet halfway
        return offsets


def share_offsets(held: HeldShares | None, scores: np.ndarray) -> np.ndarray:
    return np.zeros(scores.shape[1]) if held is None else held.offsets(scores)


def logarithms(membership: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(membership, FLOOR))


def fit_mixture(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit a Gaussian to each class. Gives each row's class, and a row's gain in log-likelihood over one."""
    n_rows, n_classes = scores.shape
    clipped = np.clip(scores, *np.quantile(scores, [OUTLIERS / n_classes, 1 - OUTLIERS / n_classes], axis=0))
    centred = clipped - clipped.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    axes, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    points = axes[:, sizes > 1e-6] * np.sqrt(n_rows)  # whitened
    identity = np.eye(points.shape[1])
    membership = np.eye(n_classes)[centred.argmax(axis=1)]
    for _ in range(STEPS):
        counts = membership.sum(axis=0) + 1e-9
        means = membership.T @ points / counts[:, None]
        covariance = (1 + 1e-6) * identity - means.T @ (means * counts[:, None]) / n_rows
        precision = np.linalg.inv(covariance)
        shares = (counts / n_rows + PRIOR_COUNTS / n_classes) / (1 + PRIOR_COUNTS)
        logs = points @ precision @ means.T - (means @ precision * means).sum(axis=1) / 2 + np.log(shares)
        previous = membership
        membership = softmax(logs, axis=1)
        if np.abs(membership - previous).max() < TOLERANCE:
            break
    spread = np.trace(precision - identity) + np.linalg.slogdet(covariance)[1]
    return logs.argmax(axis=1), logsumexp(logs, axis=1).mean() - spread / 2


def counted_shares(codes: np.ndarray, n_classes: int) -> np.ndarray:
    return np.bincount(codes, minlength=n_classes) / len(codes)


def stated_shares(class_prior: Any, problem: Problem) -> np.ndarray | None:
    """The shares that `class_prior` states, or None if it is None or asks for an estimate."""
    if isinstance(class_prior, Mapping | pd.Series):
        shares = checked_weights(dict(class_prior), problem.classes.tolist(), "class_prior")
        return shares / shares.sum()  # so counts or percentages will do
    if class_prior == "sources":
        return counted_shares(problem.codes[problem.source_rows], problem.n_classes)
    return None


def missed_shares(shares: np.ndarray, classes: np.ndarray, labels: np.ndarray) -> list[Note]:
    """A warning, if the target's labels miss a stated share by more than rounding does."""
    counts = (labels[:, None] == classes).sum(axis=0)
    worst = np.abs(counts - shares * len(labels)).argmax()
    if abs(counts[worst] - shares[worst] * len(labels)) <= MET * len(labels) + 1:
        return []
    text = (
        f"The stated class shares were not met: {counts[worst] / len(labels):.1%} of the target is "
        f"{str(classes[worst])!r}, not {shares[worst]:.1%}. Rows that look alike get one class, your own "
        "labels stay, and a goal other than accuracy sets its own thresholds."
    )
    return [Note.warning("shares-not-met", text)]


def asks_for_estimate(class_prior: Any) -> bool:
    return isinstance(class_prior, str) and class_prior == "estimate"


def estimate_shares(graph: Graph, probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Estimate the target's shares from a source classifier's probabilities for its rows.

    Its votes are biased in a new domain. Smoothed over the graph, its scores gather into a group for
    each class, whose sizes are free of that bias. The reach that separates the groups best is taken.
    Where none shows groups, the votes are used.
    """
    n_classes = probabilities.shape[1]
    smoothed = [Smoothing.of(graph, probabilities, codes, reach).values for reach in (NEAR, MIDDLE, FAR)]
    groups, gain = max(map(fit_mixture, smoothed), key=lambda mixture: mixture[1])
    most_crossing = MOST_CROSSING if n_classes == 2 else MOST_CROSSING_AMONG_MANY
    if gain > LEAST_GAIN and graph.crossing(groups) < most_crossing:
        return counted_shares(groups, n_classes)
    votes = counted_shares(smoothed[0].argmax(axis=1), n_classes)
    return VOTE_WEIGHT * votes + (1 - VOTE_WEIGHT) * probabilities.mean(axis=0)

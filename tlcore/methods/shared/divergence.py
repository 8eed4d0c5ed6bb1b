"""How far a target is from its sources, and the signs that a model's labels for it cannot be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from sklearn.metrics import pairwise_distances, roc_auc_score
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_random_state

from tlcore.errors import InputError
from tlcore.methods.shared.linear import Nystroem, fit_logistic
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import (
    DOMAIN_ROWS,
    LEAST_ROWS,
    MOST_DENSE_FEATURES,
    are_directions,
    are_word_counts,
    dense,
    sample_rows,
    scale,
    side_by_side,
    stack,
    standard_deviations,
    stratified_folds,
    units_of,
)
from tlcore.notes import Note

FOLDS = 4  # and so the fewest rows of a side
TESTED_ROWS = 2000  # of a side
MMD_ROWS = 1000
OUTLYING = 4.0  # standard deviations, at which a value is cut

NEARLY_ALL = 0.95
USUAL = 0.99  # of the labelled rows lie within the usual distance of another


@dataclass(frozen=True)
class DomainTest:
    auc: float  # from 0.5, where the domains look alike, to 1
    error: float  # the mean of the two sides' error rates, at most 0.5
    p_value: float
    target_rows: np.ndarray  # those that were tested, as positions in the target
    target_chances: np.ndarray  # for each, the held-out probability of being the target's

    @property
    def proxy_a_distance(self) -> float:
        """From 0 to 2 (Ben-David and others, 2007)."""
        return 2 * (1 - 2 * self.error)


def domain_test(
    source: Matrix, target: Matrix, most_rows: int = TESTED_ROWS, random_state: Any = 0
) -> DomainTest:
    """Cross-validates a classifier that tells a sample of the target from one of the source."""
    if min(source.shape[0], target.shape[0]) < FOLDS:
        raise InputError(f"To compare two domains, each needs at least {FOLDS} rows.", "target")
    random = check_random_state(random_state)
    source = sample_rows(source, most_rows, random)
    tested = sample_rows(np.arange(target.shape[0]), most_rows, random)
    X = curved_features(stack([source, target[tested]]), random)
    sides = np.repeat([0, 1], [source.shape[0], len(tested)])
    weights = len(sides) / 2 / np.bincount(sides)[sides]
    folds = stratified_folds(sides, FOLDS, random)
    chances = np.empty(len(sides))
    aucs = []
    for held_out in (folds == fold for fold in range(FOLDS)):
        model = fit_logistic(X[~held_out], sides[~held_out], 2, row_weights=weights[~held_out])
        chances[held_out] = model.scores(X[held_out])[:, 1]
        # Rounding errors must not order equal rows.
        aucs.append(roc_auc_score(sides[held_out], chances[held_out].round(12)))
    auc = float(np.mean(aucs))
    error = float(np.average((chances > 0.5) != sides, weights=weights))
    # Mann and Whitney's variance, doubled: each pair of rows counts twice, as either is held out in turn.
    variance = 2 * (len(sides) + FOLDS) / (12 * source.shape[0] * len(tested))
    p_value = float(ndtr((0.5 - auc) / np.sqrt(variance)))
    return DomainTest(max(auc, 0.5), min(error, 0.5), p_value, tested, chances[sides == 1])


def curved_features(X: Matrix, random: np.random.RandomState) -> Matrix:
    """Features in which a regression sees a difference of means, of spreads, or of the whole's shape."""
    X = _comparable(X)
    is_signed = not sparse.issparse(X) and X.min() < 0
    sizes = [np.abs(X[:, ~_are_binary(X)])] if is_signed else []
    return side_by_side([X, *sizes, Nystroem.of(X, random)(X)])


def _comparable(X: Matrix) -> Matrix:
    """Rows of about length 1, in which no column drowns the others."""
    X = X.astype(np.float64)
    if are_directions(X):
        return scale(X, None)
    if X.shape[1] > MOST_DENSE_FEATURES and sparse.issparse(X):
        return scale(scale(X, standard_deviations(X)), None)
    X = dense(X)
    # Standardised, the many rare categories of one column would outweigh all the others.
    units = np.where(_are_binary(X), np.ptp(X, axis=0), X.std(axis=0))
    X = ((X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, units, np.inf)).clip(-OUTLYING, OUTLYING)
    return X / (np.sqrt(X.var(axis=0).sum()) or 1)


def _are_binary(X: np.ndarray) -> np.ndarray:
    return (np.equal(X, X.min(axis=0)) | np.equal(X, X.max(axis=0))).all(axis=0)


def mmd(source: Matrix, target: Matrix, random_state: Any = 0) -> float:
    """The root of the unbiased estimate of MMD² (Gretton and others, 2012); 0 if that is negative.

    The Gaussian kernel is as wide as the median distance, so that a change of unit changes nothing.
    """
    random = check_random_state(random_state)
    source, target = (sample_rows(X, MMD_ROWS, random) for X in (source, target))
    distances = euclidean_distances(_comparable(stack([source, target])), squared=True)
    gaps = distances[distances > 1e-9]
    kernel = np.exp(-distances / (np.median(gaps) if len(gaps) else 1))
    n = source.shape[0]
    np.fill_diagonal(kernel, np.nan)
    squared = np.nanmean(kernel[:n, :n]) + np.nanmean(kernel[n:, n:]) - 2 * kernel[:n, n:].mean()
    return float(np.sqrt(max(squared, 0)))


def one_class(predictions: np.ndarray) -> list[Note]:
    if len(predictions) < LEAST_ROWS:
        return []
    labels, counts = np.unique(predictions.astype(str), return_counts=True)
    if (share := counts.max() / len(predictions)) < NEARLY_ALL:
        return []
    text = (
        f"Nearly all rows ({share:.0%}) get one class, {str(labels[counts.argmax()])!r}. Unless you expect "
        "that, the model cannot tell these rows apart: label a few of them."
    )
    return [Note.warning("one-class", text)]


def unlike_sources(sources: Matrix, target: Matrix) -> list[Note]:
    if min(sources.shape[0], target.shape[0]) < LEAST_ROWS or (covered := coverage(sources, target)) >= 0.5:
        return []
    finding = (
        f"The target shares few words with the sources: they know {covered:.0%} of what it says."
        if are_word_counts(sources)
        else f"The target is unlike the sources: {1 - covered:.0%} of its rows lie far from every source row."
    )
    text = f"{finding} Check that it holds the same kind of rows, measured alike, and label a sample."
    return [Note.warning("unlike-sources", text)]


def coverage(sources: Matrix, target: Matrix) -> float:
    """The share of the target's words that the sources use; or of its rows that lie near a source row."""
    if are_word_counts(sources):
        weights = np.ravel(abs(target).sum(axis=0))
        return float(weights[np.ravel(sources.sum(axis=0)) > 0].sum() / max(weights.sum(), 1e-12))
    units = units_of(sources)
    known, new = (
        scale(sample_rows(X, rows, np.random.default_rng(0)), units)
        for X, rows in [(sources, 2 * DOMAIN_ROWS), (target, DOMAIN_ROWS)]
    )
    usual = np.partition(pairwise_distances(known), 1, axis=1)[:, 1]  # the nearest is the row itself
    return float(np.mean(pairwise_distances(new, known).min(axis=1) <= np.quantile(usual, USUAL) + 1e-6))

"""Signs, without any target label, that a model's labels cannot be trusted."""

import numpy as np
from sklearn.metrics import pairwise_distances

from tlcore.methods.shared.folds import DOMAIN_ROWS, LEAST_ROWS
from tlcore.methods.shared.matrices import sample_rows
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import are_directions, are_word_counts, scale, spreads
from tlcore.notes import Note

NEARLY_ALL = 0.95
USUAL = 0.99  # of the labelled rows lie within the usual distance of another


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
    text = f"{finding} Its labels, and any estimate of their accuracy, may be far off."
    return [Note.warning("unlike-sources", text)]


def coverage(sources: Matrix, target: Matrix) -> float:
    """The share of the target's words that the sources use; or of its rows that lie near a source row."""
    if are_word_counts(sources):
        weights = np.asarray(abs(target).sum(axis=0)).ravel()
        return float(weights[np.asarray(sources.sum(axis=0)).ravel() > 0].sum() / max(weights.sum(), 1e-12))
    units = None if are_directions(sources) else spreads(sources)
    known, new = (
        scale(sample_rows(X, rows, np.random.default_rng(0)), units)
        for X, rows in [(sources, 2 * DOMAIN_ROWS), (target, DOMAIN_ROWS)]
    )
    usual = np.partition(pairwise_distances(known), 1, axis=1)[:, 1]  # the nearest is the row itself
    return float(np.mean(pairwise_distances(new, known).min(axis=1) <= np.quantile(usual, USUAL) + 1e-6))

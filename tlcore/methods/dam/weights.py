"""How much each source counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from tlcore.errors import InputError
from tlcore.methods.dam.kernels import Kernel
from tlcore.methods.dam.svm import PART_ROWS, sample
from tlcore.methods.shared.problem import Matrix
from tlcore.progress import track


def mean_discrepancies(
    kernel: Kernel,
    X: Matrix,
    sources: Sequence[np.ndarray],
    target_rows: np.ndarray,
    random: np.random.RandomState,
) -> np.ndarray:
    """For each source's rows, the squared distance between its kernel mean and the target's (MMD)."""
    target, distances = X[sample(target_rows, PART_ROWS, random)], []
    within_target = kernel.matrix(target, target).mean()
    for rows in track(sources, "measuring the sources' distances"):
        source = X[sample(rows, PART_ROWS, random)]
        within_source = kernel.matrix(source, source).mean()
        distances.append(within_source + within_target - 2 * kernel.matrix(source, target).mean())
    return np.maximum(distances, 0)


def distance_weights(distances: np.ndarray, beta: float | None, rho: float) -> np.ndarray:
    """In proportion to exp(-β·distance^ρ). With no β, distances count as multiples of their mean."""
    if beta is None:
        distances, beta = distances / (distances.mean() or 1.0), 1.0
    return softmax(-beta * distances**rho)


def given_weights(given: Any, names: Sequence[Any]) -> np.ndarray:
    """A user's weights, by source name or in the sources' order, scaled to sum to 1."""
    if isinstance(given, Mapping):
        given = [given[name] for name in names] if set(given) == set(names) else []
    try:
        weights = np.array(given, dtype=float)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (len(names),) or not 0 < weights.sum() < np.inf or (weights < 0).any():
        raise InputError(
            "source_weights needs a number of at least 0 for each source, and not all of them 0. "
            f"The sources are: {', '.join(map(str, names))}.",
            "source_weights",
        )
    return weights / weights.sum()


def column_weights(weights: np.ndarray, informed: np.ndarray) -> np.ndarray:
    """Sources x columns. A source that has not seen both sides of a column leaves it to those that have."""
    spread = weights[:, None] * informed
    spread = np.where(spread.any(axis=0), spread, weights[:, None])
    return spread / spread.sum(axis=0)

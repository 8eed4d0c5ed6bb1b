"""Which source helped: Shapley values over the subsets of the sources."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from sklearn.utils import check_array

from tlcore.errors import InputError
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.remedies.self_training import NeighbourSmoothing
from tlcore.methods.screening import doubtful_sources
from tlcore.methods.shared.neighbours import MIDDLE
from tlcore.methods.shared.problem import make_problem


def shapley_values(
    sources: Sequence[Any], worth: Mapping[Subset, float], empty: float = 0.0
) -> dict[Any, float]:
    """Each source's mean gain on joining a subset. They sum to the worth of all sources less `empty`.

    `worth` holds every non-empty subset. `empty` is the worth of no source: for accuracy, that of guessing.
    """
    known = {frozenset(subset): value for subset, value in {**worth, (): empty}.items()}
    values = dict.fromkeys(sources, 0.0)
    for size in range(1, len(sources) + 1):
        weight = 1 / (size * comb(len(sources), size))
        for subset in combinations(sources, size):
            members = frozenset(subset)
            if members not in known:
                raise InputError(
                    f"Contributions need every subset of the sources, and {subset!r} is missing.", "subsets"
                )
            for source in subset:
                values[source] += weight * float(known[members] - known[members - {source}])
    return values


def estimated_worth(
    X: Any, y: Any, domains: Any, target: Any, predictions: Mapping[Subset, Any]
) -> dict[Subset, float]:
    """A stand-in for each subset's accuracy, from 0 to 1, that needs no target label.

    `predictions` hold a label for each target row. A subset is worth its agreement with a reference:
    neighbour smoothing on all sources but the doubtful ones. Where that is wrong, so is the estimate.
    """
    problem = make_problem(check_array(X, accept_sparse="csr"), y, domains, target)
    reference = NeighbourSmoothing(reach=MIDDLE)
    *_, last = reference.iter_fit_problem(problem.without(doubtful_sources(problem, seed=0)))
    rows = problem.is_open if problem.is_open.any() else slice(None)
    return {
        subset: float(np.mean((np.asarray(labels) == last.predictions)[rows]))
        for subset, labels in predictions.items()
    }

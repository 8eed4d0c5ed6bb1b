"""The guards that validate on the sources: where to stop, and how much say each subset has."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone

from tlcore.errors import InputError
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.shared.folds import source_folds
from tlcore.methods.shared.problem import Problem
from tlcore.methods.shared.screening import doubtful_sources
from tlcore.progress import track

SLACK = 0.005  # of accuracy: a smaller fall is noise


def weigh_subsets(setting: Any, subsets: Sequence[Subset], problem: Problem, seed: int) -> np.ndarray:
    """Weights in the order of `subsets`, with a mean of 1."""
    if setting is None:
        return np.ones(len(subsets))
    weights = _learned(subsets, problem, seed) if isinstance(setting, str) else _given(setting, subsets)
    return weights / weights.mean()


def _learned(subsets: Sequence[Subset], problem: Problem, seed: int) -> np.ndarray:
    """A subset with a doubtful source has no say, unless that would silence them all."""
    doubtful = doubtful_sources(problem, seed)
    weights = np.array([doubtful.keys().isdisjoint(subset) for subset in subsets], dtype=float)
    return weights if weights.any() else np.ones(len(subsets))


def _given(setting: Any, subsets: Sequence[Subset]) -> np.ndarray:
    weights = (
        _in_order(setting, subsets)
        if isinstance(setting, Mapping)
        else np.atleast_1d(np.array(setting, dtype=object)).tolist()
    )
    if len(weights) != len(subsets):
        message = (
            f"subset_weights must hold a weight for each of the {len(subsets)} subsets, not {len(weights)}."
        )
        raise InputError(message, "subset_weights")
    if not all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights) or not any(
        weights
    ):
        message = f"subset_weights must be numbers of at least 0, and not all 0: {weights}."
        raise InputError(message, "subset_weights")
    return np.array(weights, dtype=float)


def _in_order(setting: Mapping[Any, Any], subsets: Sequence[Subset]) -> list[Any]:
    """A key is a tuple of sources in any order, or one source. Subsets left out weigh 1."""
    weights: dict[frozenset, Any] = dict.fromkeys(map(frozenset, subsets), 1.0)
    for key, weight in setting.items():
        members = frozenset(key if isinstance(key, tuple | frozenset) else [key])
        if members not in weights:
            message = (
                f"subset_weights names {key!r}, which is not one of the subsets, such as {subsets[-1]!r}."
            )
            raise InputError(message, "subset_weights")
        weights[members] = weight
    return list(weights.values())


def accuracy_curve(model: Any, problem: Problem, seed: int) -> np.ndarray | None:
    """The held-out sources' mean accuracy at each iteration, or None if they are too small to try."""
    heard = {
        source
        for subset, say in zip(model.subsets_, model.subset_weights_, strict=True)
        if say
        for source in subset
    }
    folds = source_folds(problem.without(problem.sources.keys() - heard), seed)
    stand_in = clone(model).set_params(
        stopping=None, tol=0.0, n_init=1, subsets="merged", max_subset_size=None, subset_weights=None
    )
    curves = [
        [np.mean(scores[fold.is_hidden].argmax(axis=1) == fold.truth) for scores in fold.scores(stand_in)]
        for fold in track(folds, "trying each source as the target")
    ]
    return np.mean(curves, axis=0) if curves else None


def best_iteration(curve: np.ndarray) -> int:
    """The peak, if the curve falls after it. Else the end: the target may need longer than its stand-ins."""
    return int(curve.argmax()) if curve[-1] < curve.max() - SLACK else len(curve) - 1

"""Which subsets of the sources take part, how much say each has, and when they stop."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from sklearn.base import clone

from tlcore.errors import InputError
from tlcore.methods.folds import source_folds
from tlcore.methods.screening import doubtful_sources
from tlcore.methods.shared.problem import Problem, checked_weights
from tlcore.progress import track

FAMILIES = ("power set", "merged", "singles", "singles and merged")
MAX_SUBSETS = 255  # the power set of 8 sources

Subset = tuple[Any, ...]

SLACK = 0.005  # of accuracy: a smaller fall is noise


def choose_subsets(sources: Sequence[Any], family: Any, max_size: int | None) -> list[Subset]:
    """`family` is one of FAMILIES, or a list of subsets, each a list of source names."""
    if not isinstance(family, str):
        return _listed(sources, family)
    n = len(sources)
    families = {"power set": range(1, n + 1), "merged": [n], "singles": [1], "singles and merged": [1, n]}
    sizes = sorted({size for size in families[family] if max_size is None or size <= max_size})
    count = sum(comb(n, size) for size in sizes)
    if count == 0:
        raise InputError(
            f"The merged subset holds {n} sources, more than max_subset_size.", "max_subset_size"
        )
    if count > MAX_SUBSETS:
        raise InputError(
            f"{n} sources give {count:,} subsets, and the limit is {MAX_SUBSETS}. Pick at most 8 sources, "
            "or cap the size of a subset (max_subset_size).",
            "sources",
        )
    return [subset for size in sizes for subset in combinations(sources, size)]


def _listed(sources: Sequence[Any], family: Sequence[Any]) -> list[Subset]:
    subsets = []
    for members in family:
        if (
            not isinstance(members, list | tuple | set | frozenset)
            or not members
            or set(members) - set(sources)
        ):
            message = f"A subset is a list of one or more of the sources {list(sources)}, not {members!r}."
            raise InputError(message, "subsets")
        subsets.append(tuple(source for source in sources if source in members))
    if not 0 < len(set(subsets)) <= MAX_SUBSETS:
        raise InputError(f"subsets must list 1 to {MAX_SUBSETS} subsets.", "subsets")
    return list(dict.fromkeys(subsets))


def weigh_subsets(setting: Any, subsets: Sequence[Subset], problem: Problem, seed: int) -> np.ndarray:
    """Give weights in the order of `subsets`, with a mean of 1."""
    if setting is None:
        return np.ones(len(subsets))
    if isinstance(setting, str):
        # A subset with a doubtful source has no say, unless that would silence them all.
        doubtful = doubtful_sources(problem, seed)
        is_sound = [doubtful.keys().isdisjoint(subset) for subset in subsets]
        setting = is_sound if any(is_sound) else np.ones(len(subsets))
    elif isinstance(setting, Mapping):
        setting = _in_order(setting, subsets)
    names = [" + ".join(map(str, subset)) for subset in subsets]
    weights = checked_weights(setting, names, "subset_weights")
    return weights / weights.mean()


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

"""The starting point: concepts from PLSA, the target's classes from logistic regression."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from sklearn.preprocessing import normalize

from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.plsa import EM_STEPS, PLSA
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.shared.compiled import Threads
from tlcore.methods.shared.logistic import Logistic, fit_logistic
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.progress import track

FINDING = "finding the starting concepts"


def start_regressions(problem: Problem, subsets: Sequence[Subset]) -> list[Logistic]:
    X, regressions = normalize(problem.X), []
    for subset in track(subsets, "fitting the starting classifiers"):
        rows = _rows(problem, subset)
        regressions.append(fit_logistic(X[rows], problem.codes[rows], len(problem.classes)))
    return regressions


def start_membership(regressions: Sequence[Logistic], X: Matrix) -> np.ndarray:
    """The mean of the subsets' class probabilities."""
    X = normalize(X)
    return reduce(add, (regression.scores(X) for regression in regressions)) / len(regressions)


def start_factors(
    problem: Problem, subsets: Sequence[Subset], k1: int, k2: int, shared: bool, seed: int, threads: Threads
) -> list[SubsetFactors]:
    """PLSA on each subset with the target, or once on all their documents when `shared`."""
    used = tuple(source for source in problem.sources if any(source in subset for subset in subsets))
    groups = [used] if shared else list(subsets)
    seeds = np.random.SeedSequence(seed).generate_state(len(groups))
    one_hot = np.eye(len(problem.classes))
    statistics = {
        source: Statistics.of(problem.X[rows], one_hot[problem.codes[rows]])
        for source, rows in problem.sources.items()
    }

    def begin(group: int) -> PLSA:
        rows = np.concatenate([_rows(problem, groups[group]), problem.target_rows])
        return PLSA(problem.X, rows, k1 + k2, seeds[group])

    factors = []
    # A few at a time, to bound memory.
    for first in track(range(0, len(groups), threads.count), FINDING):
        batch = range(first, min(first + threads.count, len(groups)))
        models = threads.map(begin, batch)
        for _ in track(range(EM_STEPS), FINDING):
            threads.map(PLSA.step, models)
        for group, model in zip(batch, models, strict=True):
            topics = model.topics
            for subset in subsets if shared else [groups[group]]:
                factors.append(
                    SubsetFactors(topics, k1, reduce(add, (statistics[source] for source in subset)))
                )
    return factors


def _rows(problem: Problem, subset: Subset) -> np.ndarray:
    return np.concatenate([problem.sources[source] for source in subset])

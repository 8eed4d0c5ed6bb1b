"""Finding the sources whose labels are noise, or contradict the other sources'."""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils.extmath import safe_sparse_dot

from tlcore.methods.folds import sample_sources
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.methods.shared.scaling import Directions, are_histograms

NOISE = "its labels cannot be learned from its rows"
CONTRARY = "its labels contradict those of the other sources"
LEAST_SKILL = 0.35  # as a share of the best source's
STANDARD_ERRORS = 3.0


def ranking_skill(scores: np.ndarray, codes: np.ndarray) -> float:
    """2·AUC - 1, one class against the rest, averaged over the rows: 0 is chance and 1 is perfect."""
    ranks = rankdata(scores, axis=0)[np.arange(len(codes)), codes]
    others = len(codes) - np.bincount(codes)[codes]
    return np.mean((2 * ranks - len(codes) - 1) / others) if others.all() else 0.0


def doubtful_sources(problem: Problem, seed: int) -> dict[Any, str]:
    """Each doubtful source, with the reason. The rest still hold every class."""
    samples = sample_sources(problem, np.random.default_rng(seed))
    samples = {name: rows for name, rows in samples.items() if len(np.unique(problem.codes[rows])) > 1}
    if len(samples) < 2:
        return {}
    names = list(samples)
    directions = Directions.of(problem.X[np.concatenate(list(samples.values()))], are_histograms(problem.X))
    codes = [problem.codes[rows] for rows in samples.values()]
    skills = _skills([directions(problem.X[rows]) for rows in samples.values()], codes, problem.n_classes)
    largest = np.array([np.bincount(each).max() for each in codes])
    others = [len(each) for each in codes] - largest
    errors = np.sqrt((1 / largest + 1 / others) / 3)  # about the standard error of random scores' skill

    own = np.diag(skills)
    best = own.argmax()
    is_noise = (own < LEAST_SKILL * own[best]) & (
        own[best] - own > STANDARD_ERRORS * np.hypot(errors, errors[best])
    )
    doubtful = {names[index]: NOISE for index in np.flatnonzero(is_noise)}
    learnable = np.flatnonzero(~is_noise)
    mutual = (skills + skills.T) / 2
    for index in learnable if len(learnable) > 2 else []:
        rest = learnable[learnable != index]
        agreement = mutual[np.ix_(rest, rest)][np.triu_indices(len(rest), 1)].mean()
        least = max(STANDARD_ERRORS * errors[index], LEAST_SKILL * own[best])
        if mutual[index, rest].max() < 0 and mutual[index, rest].mean() < -least and agreement > 0:
            doubtful[names[index]] = CONTRARY
    kept = np.concatenate(
        [problem.codes[rows] for name, rows in problem.sources.items() if name not in doubtful]
    )
    return doubtful if np.isin(problem.codes[problem.source_rows], kept).all() else {}


def _skills(sources: list[Matrix], codes: list[np.ndarray], n_classes: int) -> np.ndarray:
    """How well a ridge regression on each source ranks each source's rows; its own are left out in turn."""
    skills = np.zeros((len(sources), len(sources)))
    for trained_on, (X, labels) in enumerate(zip(sources, codes, strict=True)):
        signs = np.eye(n_classes)[labels]
        signs -= signs.mean(axis=0)
        inverse = np.linalg.inv(safe_sparse_dot(X, X.T, dense_output=True) + np.eye(len(signs)))
        duals = inverse @ signs
        weights = X.T @ duals
        left_out = signs - duals / np.diag(inverse)[:, None]
        for scored_on, rows in enumerate(sources):
            skills[trained_on, scored_on] = ranking_skill(
                left_out if scored_on == trained_on else rows @ weights, codes[scored_on]
            )
    return skills

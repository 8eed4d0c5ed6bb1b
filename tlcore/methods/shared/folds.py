"""Validation on the sources: folds in which each plays the target, and the sources whose labels are doubtful."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.utils.extmath import safe_sparse_dot

from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem
from tlcore.methods.shared.scaling import Directions, are_histograms, sample_rows

DOMAIN_ROWS = 500  # of a source in a quick sample, or CLASS_ROWS for each class if that is more
CLASS_ROWS = 15
MOST_FOLDS = 4
VALUE_ROWS = 3000  # of a source in a regressor's fold
TELLING_VALUES = 10  # with so many given values, the target's own folds count as much as the sources'
LEAST_ROWS = 10  # of a fold's target


@dataclass(frozen=True)
class FoldBuilder:
    """Groups of row numbers, which are left out in turn. It serves classes and numeric outcomes alike."""

    groups: list[np.ndarray]
    is_halved: bool = False  # whether the groups are halves of one source, and so have no shift between them

    @classmethod
    def of(
        cls, sources: Iterable[np.ndarray], outcomes: np.ndarray, most_rows: int, random: np.random.Generator
    ) -> "FoldBuilder":
        """Many sources are merged into MOST_FOLDS groups. A lone one is halved, stratified by outcome."""
        ranked = sorted(sources, key=len, reverse=True)
        groups = [np.concatenate(ranked[turn::MOST_FOLDS]) for turn in range(min(len(ranked), MOST_FOLDS))]
        if is_halved := sum(len(rows) >= LEAST_ROWS for rows in groups) < 2:
            rows = random.permutation(np.concatenate(ranked))[: 2 * most_rows]
            groups = _halves(rows, outcomes[rows])
        return cls([sample_rows(rows, most_rows, random) for rows in groups], is_halved)

    def splits(self) -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
        """The groups to train on and the one left out, for each of the MOST_FOLDS largest."""
        for index in np.argsort([-len(rows) for rows in self.groups], kind="stable")[:MOST_FOLDS]:
            yield self.groups[:index] + self.groups[index + 1 :], self.groups[index]


@dataclass(frozen=True, eq=False)
class Fold:
    """A small problem whose target's outcomes are known, and hidden from it."""

    problem: Problem
    is_hidden: np.ndarray  # for each row of its target
    truth: np.ndarray  # of the hidden rows, as in the real problem's `y`
    shares: np.ndarray  # of the real problem's classes, in its target
    classes: np.ndarray  # the real problem's codes of those that it trains on
    weight: float = 1.0

    @classmethod
    def of(
        cls,
        whole: Problem,
        sources: list[np.ndarray],
        target: np.ndarray,
        hidden: np.ndarray,
        weight: float = 1.0,
    ) -> "Fold":
        problem = whole.part(dict(enumerate(sources)), target, hidden)
        counts = np.equal.outer(whole.y[target], np.arange(len(whole.classes))).sum(axis=0)
        shares = counts / max(counts.sum(), 1)
        classes = pd.Index(whole.classes).get_indexer(problem.classes)
        return cls(
            problem, np.isin(np.sort(target), hidden), whole.y[np.sort(hidden)], shares, classes, weight
        )

    @property
    def hidden_X(self) -> Matrix:
        return self.problem.X[self.problem.target_rows[self.is_hidden]]

    @property
    def is_usable(self) -> bool:
        """Whether it trains on two classes or more, of which its target has one."""
        return len(self.classes) > 1 and bool(self.shares[self.classes].any())

    def scores(self, model: DomainClassifier) -> Iterator[np.ndarray]:
        """Fit a copy of the model. Each step gives the target's rows x the real problem's classes.

        A model that is told the real target's shares is told this target's.
        """
        model = clone(model)
        if isinstance(getattr(model, "class_prior", None), Mapping | pd.Series):
            shares = self.shares[self.classes] + 1e-9
            model.set_params(class_prior=dict(zip(self.problem.classes.tolist(), shares, strict=True)))
        for step in model.iter_fit_problem(self.problem):
            if step.scores is not None:
                scores = np.full((len(self.is_hidden), len(self.shares)), -np.inf)
                scores[:, self.classes] = step.scores
                yield scores


def source_folds(problem: Problem, seed: int) -> list[Fold]:
    """Folds of a quick sample, whose targets show as large a share of their labels as the real one."""
    random = np.random.default_rng(seed)
    groups = list(sample_sources(problem, random).values())
    if sum(len(rows) >= LEAST_ROWS for rows in groups) == 1:
        lone = groups.pop(int(np.argmax([len(rows) for rows in groups])))
        groups += _halves(lone, problem.codes[lone] + random.random(len(lone)))
    shown = min(float(np.mean(problem.target_codes != UNLABELLED)), 0.5)
    folds = []
    for sources, rows in FoldBuilder(groups).splits():
        if len(rows) >= LEAST_ROWS and sources:
            folds.append(
                Fold.of(problem, sources, rows, random.permutation(rows)[math.ceil(shown * len(rows)) :])
            )
    return [fold for fold in folds if fold.is_usable]


def value_folds(problem: Problem, random: np.random.Generator) -> list[Fold]:
    """Let each source play the target, and show as many values as the real one. The weights sum to 1.

    With enough values given, each half of those is hidden in turn too.
    """
    builder = FoldBuilder.of(problem.sources.values(), problem.values, VALUE_ROWS, random)
    given = problem.given_rows
    splits = list(builder.splits())
    splits = [split for split in splits if len(split[1]) >= LEAST_ROWS] or splits
    own_weight = len(given) / (len(given) + TELLING_VALUES) if len(given) >= LEAST_ROWS else 0.0
    folds = []
    for sources, rows in splits:
        hidden = random.permutation(rows)[min(len(given), len(rows) // 2) :]
        folds.append(Fold.of(problem, sources, rows, hidden, (1 - own_weight) / len(splits)))
    if own_weight:
        rows = random.permutation(sample_rows(given, 2 * VALUE_ROWS, random))
        folds += [
            Fold.of(problem, builder.groups, rows, half, own_weight / 2) for half in np.array_split(rows, 2)
        ]
    return folds


def sample_sources(problem: Problem, random: np.random.Generator) -> dict[Any, np.ndarray]:
    """A quick sample of each source. More than MOST_FOLDS sources share the rows of so many."""
    most = max(DOMAIN_ROWS, CLASS_ROWS * len(problem.classes))
    most = max(most * MOST_FOLDS // max(len(problem.sources), MOST_FOLDS), DOMAIN_ROWS // 5)
    return {name: sample_rows(rows, most, random) for name, rows in problem.sources.items()}


def _halves(rows: np.ndarray, strata: np.ndarray) -> list[np.ndarray]:
    ordered = rows[np.argsort(strata, kind="stable")]
    return [ordered[::2], ordered[1::2]]


NOISE = "its labels cannot be learned from its rows"
CONTRARY = "its labels contradict those of the other sources"
LEAST_SKILL = 0.35  # as a share of the best source's
STANDARD_ERRORS = 3.0  # standard errors


def ranking_skill(scores: np.ndarray, codes: np.ndarray) -> float:
    """2·AUC - 1, one class against the rest, averaged over the rows: 0 is chance and 1 is perfect."""
    ranks = rankdata(scores, axis=0)[np.arange(len(codes)), codes]
    others = len(codes) - np.bincount(codes)[codes]
    return float(np.mean((2 * ranks - len(codes) - 1) / others)) if others.all() else 0.0


def chance_error(codes: np.ndarray) -> float:
    """About the standard error of the skill of random scores. `codes` hold at least two classes."""
    largest = np.bincount(codes).max()
    return float(np.sqrt((1 / largest + 1 / (len(codes) - largest)) / 3))


def doubtful_sources(problem: Problem, seed: int) -> dict[Any, str]:
    """Each doubtful source, with the reason. The rest still hold every class."""
    samples = sample_sources(problem, np.random.default_rng(seed))
    samples = {name: rows for name, rows in samples.items() if len(np.unique(problem.codes[rows])) > 1}
    if len(samples) < 2:
        return {}
    names = list(samples)
    sizes = np.array([len(rows) for rows in samples.values()])
    rows = np.concatenate(list(samples.values()))
    X = Directions.of(problem.X[rows], are_histograms(problem.X))(problem.X[rows])
    parts = np.split(np.arange(len(rows)), np.cumsum(sizes)[:-1])
    codes = [problem.codes[each] for each in samples.values()]
    skills = _skills([X[part] for part in parts], codes, len(problem.classes))
    errors = np.array([chance_error(each) for each in codes])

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

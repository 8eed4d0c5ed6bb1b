"""Validation on the sources: folds in which each plays the target."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.shared.problem import NUMBER, Matrix, Problem
from tlcore.methods.shared.scaling import DOMAIN_ROWS, LEAST_ROWS, dense, sample_rows

CLASS_ROWS = 15
MOST_FOLDS = 4
VALUE_ROWS = 3000  # of a source in a regressor's fold
TELLING_VALUES = 10  # with so many given values, the target's own folds count as much as the sources'

Split = tuple[list[np.ndarray], np.ndarray]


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
        is_halved = sum(len(rows) >= LEAST_ROWS for rows in groups) < 2
        if is_halved:
            rows = random.permutation(np.concatenate(ranked))[: 2 * most_rows]
            groups = _halves(rows, outcomes[rows])
        return cls([sample_rows(rows, most_rows, random) for rows in groups], is_halved)

    def splits(self) -> Iterator[Split]:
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
        counts = np.equal.outer(whole.y[target], np.arange(whole.n_classes)).sum(axis=0)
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
        return len(self.classes) > 1 and any(self.shares[self.classes])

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
        lone = groups.pop(np.argmax([len(rows) for rows in groups]))
        groups += _halves(lone, problem.codes[lone] + random.random(len(lone)))
    shown = min((~problem.is_open).mean(), 0.5)
    folds = []
    for sources, rows in FoldBuilder(groups).splits():
        if len(rows) >= LEAST_ROWS and sources:
            hidden = random.permutation(rows)[math.ceil(shown * len(rows)) :]
            folds.append(Fold.of(problem, sources, rows, hidden))
    return [fold for fold in folds if fold.is_usable]


def value_folds(problem: Problem, random: np.random.Generator) -> list[Fold]:
    """Let each source play the target, and show as many values as the real one. The weights sum to 1.

    With enough values given, each half of those is hidden in turn too.
    """
    builder = FoldBuilder.of(problem.sources.values(), problem.values, VALUE_ROWS, random)
    given = problem.given_rows
    splits = list(builder.splits())
    splits = [split for split in splits if len(split[1]) >= LEAST_ROWS] or splits
    splits = _with_units_apart(problem, splits)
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


def _with_units_apart(problem: Problem, splits: list[Split]) -> list[Split]:
    """Keep a unit, such as a machine with many rows, on one side of each split, if the target's are new.

    A number tells of units if the splits share most of its values, and the target lacks them.
    """
    for block in (block for block in problem.blocks if block.kind == NUMBER):
        distinct, units = np.unique(dense(problem.X[:, block.features]).sum(axis=1), return_inverse=True)
        shared = np.mean([np.isin(units[rows], units[np.concatenate(rest)]).mean() for rest, rows in splits])
        if shared - np.isin(units[problem.target_rows], units[problem.known_rows]).mean() > 0.5:
            side = np.random.default_rng(0).permutation(len(distinct))[units] % 2
            apart = [
                ([each[side[each] != turn % 2] for each in rest], rows[side[rows] == turn % 2])
                for turn, (rest, rows) in enumerate(splits)
            ]
            if all(len(np.unique(units[each])) > 2 for rest, rows in apart for each in (*rest, rows)):
                return apart
    return splits


def sample_sources(problem: Problem, random: np.random.Generator) -> dict[Any, np.ndarray]:
    """A quick sample of each source. More than MOST_FOLDS sources share the rows of so many."""
    most = max(DOMAIN_ROWS, CLASS_ROWS * problem.n_classes)
    most = max(most * MOST_FOLDS // max(len(problem.sources), MOST_FOLDS), DOMAIN_ROWS // 5)
    return {name: sample_rows(rows, most, random) for name, rows in problem.sources.items()}


def _halves(rows: np.ndarray, strata: np.ndarray) -> list[np.ndarray]:
    ordered = rows[np.argsort(strata, kind="stable")]
    return [ordered[::2], ordered[1::2]]

"""Validation on the sources: each plays the target in turn, with its labels hidden."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.shared.problem import UNLABELLED, Block, Matrix, Problem
from tlcore.methods.steps import Step

DOMAIN_ROWS = 500  # of a source in a quick sample, or CLASS_ROWS for each class if that is more
CLASS_ROWS = 15
MOST_FOLDS = 4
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


@dataclass(frozen=True)
class Fold:
    """A small classification problem whose labels are the codes of the real one."""

    X: Matrix
    labels: np.ndarray  # NaN where hidden
    domains: np.ndarray  # 0 is the target, whose rows come first
    truth: np.ndarray  # for each target row its hidden code, or UNLABELLED if it is not scored
    shares: np.ndarray  # of the classes in its target
    blocks: tuple[Block, ...]

    @classmethod
    def of(
        cls, problem: Problem, sources: list[np.ndarray], target: np.ndarray, is_hidden: np.ndarray
    ) -> "Fold":
        rows, codes = np.concatenate([target, *sources]), problem.codes[target]
        labels = np.where(problem.codes[rows] == UNLABELLED, np.nan, problem.codes[rows])
        labels[np.flatnonzero(is_hidden)] = np.nan
        domains = np.repeat(np.arange(len(sources) + 1), [len(each) for each in (target, *sources)])
        counts = np.bincount(codes[codes != UNLABELLED], minlength=len(problem.classes))
        truth = np.where(is_hidden, codes, UNLABELLED)
        return cls(problem.X[rows], labels, domains, truth, counts / max(counts.sum(), 1), problem.blocks)

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels[~np.isnan(self.labels)]).astype(int)

    @property
    def is_usable(self) -> bool:
        """Whether it trains on two classes or more, of which its target has one."""
        return len(self.classes) > 1 and bool(self.shares[self.classes].any())

    def run(self, model: DomainClassifier) -> "FoldResult":
        """Fit a copy of the model. One that is told the real target's shares is told this target's."""
        model = clone(model).set_params(target=0)
        if isinstance(getattr(model, "class_prior", None), Mapping | pd.Series):
            model.set_params(class_prior={code: self.shares[code] + 1e-9 for code in self.classes.tolist()})
        steps = model.iter_fit_blocks(self.X, self.labels, self.domains, self.blocks)
        labels = [step.predictions for step in steps if step.predictions is not None]
        scores = np.full((len(self.truth), len(self.shares)), -np.inf)
        scores[:, self.classes] = model.target_scores_
        return FoldResult((np.array(labels) == self.truth)[:, self.truth != UNLABELLED], scores)


@dataclass(frozen=True)
class FoldResult:
    hits: np.ndarray  # training steps x scored rows: where the model is right
    scores: np.ndarray  # target rows x the real problem's classes, after the last step


def source_folds(problem: Problem, seed: int) -> list[Fold]:
    """Folds of a quick sample, whose targets show as large a share of their labels as the real one."""
    random = np.random.default_rng(seed)
    groups = list(sample_sources(problem, random).values())
    if sum(len(rows) >= LEAST_ROWS for rows in groups) == 1:
        lone = groups.pop(int(np.argmax([len(rows) for rows in groups])))
        groups += _halves(lone, problem.codes[lone] + random.random(len(lone)))
    shown, folds = min(float(np.mean(problem.target_codes != UNLABELLED)), 0.5), []
    for sources, rows in FoldBuilder(groups).splits():
        if len(rows) >= LEAST_ROWS and sources:
            folds.append(Fold.of(problem, sources, rows, random.permutation(len(rows)) >= shown * len(rows)))
    return [fold for fold in folds if fold.is_usable]


def sample_sources(problem: Problem, random: np.random.Generator) -> dict[Any, np.ndarray]:
    """A quick sample of each source. More than MOST_FOLDS sources share the rows of so many."""
    most = max(DOMAIN_ROWS, CLASS_ROWS * len(problem.classes))
    most = max(most * MOST_FOLDS // max(len(problem.sources), MOST_FOLDS), DOMAIN_ROWS // 5)
    return {name: sample_rows(rows, most, random) for name, rows in problem.sources.items()}


def sample_rows(rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.permutation(rows)[:most])


def _halves(rows: np.ndarray, strata: np.ndarray) -> list[np.ndarray]:
    ordered = rows[np.argsort(strata, kind="stable")]
    return [ordered[::2], ordered[1::2]]


def fit_steps(model: DomainClassifier, problem: Problem, target: Any = None) -> Iterator[Step]:
    """Fit a model on the problem's sources and target, through its public interface."""
    rows = np.union1d(problem.source_rows, problem.target_rows)
    labels = np.where(problem.codes == UNLABELLED, None, problem.classes.astype(object)[problem.codes])
    domains = np.full(len(labels), "target" if target is None else target, dtype=object)
    for name, members in problem.sources.items():
        domains[members] = name
    model.set_params(target=target)
    return model.iter_fit_blocks(problem.X[rows], labels[rows], domains[rows], problem.blocks)

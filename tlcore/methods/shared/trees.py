"""Gradient-boosted trees for classes or numbers. scikit-learn fits them, and they are kept as arrays."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_selection import f_classif, f_regression
from threadpoolctl import ThreadpoolController

from tlcore.methods.shared.compiled import kernel
from tlcore.methods.shared.problem import CATEGORY, Matrix, Problem
from tlcore.methods.shared.scaling import dense
from tlcore.methods.shared.stored import stored

# Smaller and slower to learn than scikit-learn's defaults, which follow the sources too closely.
ROUNDS = 100
LEARNING_RATE = 0.06
LEAVES = 12
STAGES = 20  # of the rounds, after which a fit reports its scores
MOST_NUMBERS = 300  # features that trees split on. They need a dense matrix, which all words would not fit
MOST_CODES = 255  # scikit-learn's limit. The features of a column with more categories count as numbers
DAMAGED = "These arrays do not form trees."
_threads = cache(ThreadpoolController)


@stored("category codes")
class CategoryCodes:
    """Features as trees take them: a code in place of each one-hot block, then the numbers."""

    categories: tuple[tuple[int, ...], ...]  # each one's columns of X
    numbers: np.ndarray  # columns of X

    @classmethod
    def of(cls, problem: Problem) -> "CategoryCodes":
        categories = tuple(
            b.features for b in problem.blocks if b.kind == CATEGORY and len(b.features) <= MOST_CODES
        )
        return cls(
            categories, np.setdiff1d(range(problem.X.shape[1]), [at for each in categories for at in each])
        )

    def __call__(self, X: Matrix) -> np.ndarray:
        """A category that has no column, being rare or new, is NaN."""
        coded = np.empty((X.shape[0], len(self.categories) + len(self.numbers)))
        for column, features in enumerate(self.categories):
            code = (X[:, list(features)] != 0) @ np.arange(1, len(features) + 1) - 1
            coded[:, column] = np.where(code < 0, np.nan, code)
        coded[:, len(self.categories) :] = dense(X[:, self.numbers])
        return coded

    def frame(self, X: Matrix) -> pd.DataFrame:
        """The same, with pandas' categorical type for the codes."""
        table = pd.DataFrame(self(X))
        for column, features in enumerate(self.categories):
            table[column] = pd.Categorical.from_codes(
                table[column].fillna(-1).astype(int), range(len(features))
            )
        return table


@stored("boosted trees")
class Trees:
    """The nodes of all trees, end to end. A node's children come after it, and a leaf's are 0."""

    codes: CategoryCodes
    start: np.ndarray  # each output's value before the first round
    roots: np.ndarray  # rounds x outputs
    children: np.ndarray  # nodes x 2: left and right
    column: np.ndarray  # of `codes`, which the node splits
    threshold: np.ndarray  # numbers up to it go left
    subset: np.ndarray  # for a split of categories, its row of `goes_left`
    goes_left: np.ndarray  # subsets x codes; the last is for an unknown category
    value: np.ndarray  # of a leaf

    def __post_init__(self) -> None:
        """The kernel trusts every index, and a model file may be damaged."""
        nodes = np.arange(len(self.value))
        n_categories = len(self.codes.categories)
        shapes = {self.column.shape, self.threshold.shape, self.subset.shape, self.children[:, 1].shape}
        if (
            shapes != {nodes.shape}
            or not self.roots.size
            or not self.goes_left.shape[1]
            or self.goes_left.dtype != bool
        ):
            raise ValueError(DAMAGED)
        is_split = self.children[:, 0] != 0
        limits = [
            (self.goes_left.view(np.uint8), 0, 2),
            (self.roots, 0, len(nodes)),
            (self.children[is_split], nodes[is_split, None] + 1, len(nodes)),
            (self.column, 0, n_categories + len(self.codes.numbers)),
            (self.subset[is_split & (self.column < n_categories)], 0, len(self.goes_left)),
        ]
        if not all(np.all((low <= indices) & (indices < high)) for indices, low, high in limits):
            raise ValueError(DAMAGED)

    def values(self, X: Matrix) -> np.ndarray:
        """Rows x outputs: the predicted number, the log-odds of the second of two classes, or one a class."""
        return self.start + self._sum(self.codes(X), self.roots)

    def stages(self, X: Matrix) -> Iterator[tuple[int, "Trees", np.ndarray]]:
        """Go through the rounds a few at a time, with the count so far, those trees, and their values."""
        coded = self.codes(X)
        rounds = 0
        values = self.start
        for roots in np.array_split(self.roots, min(STAGES, len(self.roots))):
            rounds += len(roots)
            values = values + self._sum(coded, roots)
            yield rounds, replace(self, roots=self.roots[:rounds]), values

    def _sum(self, coded: np.ndarray, roots: np.ndarray) -> np.ndarray:
        splits = self.children, self.column, self.threshold, self.subset, self.goes_left
        return _sum_leaves(coded, len(self.codes.categories), roots, *splits, self.value)


def fit_trees(
    problem: Problem,
    rounds: int = ROUNDS,
    learning_rate: float = LEARNING_RATE,
    leaves: int = LEAVES,
    random_state: Any = 0,
) -> Trees:
    """Fit trees to the rows that have an outcome."""
    X = problem.X[problem.known_rows]
    y = problem.y[problem.known_rows]
    codes = CategoryCodes.of(problem)
    booster_class = HistGradientBoostingClassifier if problem.n_classes else HistGradientBoostingRegressor
    booster = booster_class(
        max_iter=rounds,
        learning_rate=learning_rate,
        max_leaf_nodes=leaves,
        min_samples_leaf=np.clip(len(y) // 25, 2, 20),
        l2_regularization=1.0,
        max_features=0.5,
        early_stopping=False,
        categorical_features=list(range(len(codes.categories))) or None,
        random_state=random_state,
    )
    if len(codes.numbers) > MOST_NUMBERS:
        with warnings.catch_warnings(action="ignore"):  # of constant columns, whose NaN is sorted last
            telling, _ = (f_classif if problem.n_classes else f_regression)(X[:, codes.numbers], y)
        codes = replace(codes, numbers=np.sort(codes.numbers[np.argsort(-telling)[:MOST_NUMBERS]]))
    coded = codes(X)
    with _threads().limit(limits=1, user_api="openmp"):  # beside other fits, its threads wait on each other
        booster.fit(coded, y)
    return _as_arrays(booster, codes, coded)


def _as_arrays(booster: Any, codes: CategoryCodes, coded: np.ndarray) -> Trees:
    """scikit-learn has no public view of these trees. A test compares our predictions with its own."""
    trees = [tree for trees in booster._predictors for tree in trees]
    sizes = [len(tree.nodes) for tree in trees]
    nodes = np.concatenate([tree.nodes for tree in trees])
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    children[nodes["is_leaf"] == 1] = 0

    of_categories = nodes[nodes["is_categorical"] == 1]
    bitsets = np.vstack(
        [t.raw_left_cat_bitsets[t.nodes["bitset_idx"][t.nodes["is_categorical"] == 1]] for t in trees]
    )
    bits = np.unpackbits(bitsets.astype("<u4").view(np.uint8), axis=1, bitorder="little")
    width = max(map(len, codes.categories), default=0) + 1
    goes_left = np.repeat(of_categories["missing_go_to_left"][:, None] == 1, width, axis=1)
    for column, each in enumerate(coded[:, : len(codes.categories)].T):
        seen = np.unique(each[~np.isnan(each)]).astype(int)  # which scikit-learn numbers from 0
        splits = np.flatnonzero(of_categories["feature_idx"] == column)
        goes_left[np.ix_(splits, seen)] = bits[splits, : len(seen)]
    return Trees(
        codes,
        booster._baseline_prediction.ravel(),
        roots.reshape(len(booster._predictors), -1),
        children,
        nodes["feature_idx"].astype(np.int64),
        nodes["num_threshold"].copy(),
        np.cumsum(nodes["is_categorical"], dtype=np.int64) - 1,
        goes_left,
        nodes["value"].copy(),
    )


@kernel
def _sum_leaves(
    coded: np.ndarray,
    n_categories: int,
    roots: np.ndarray,
    children: np.ndarray,
    column: np.ndarray,
    threshold: np.ndarray,
    subset: np.ndarray,
    goes_left: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(coded), roots.shape[1]))
    unknown = goes_left.shape[1] - 1
    for row in range(len(coded)):
        for iteration in range(len(roots)):
            for output in range(roots.shape[1]):
                node = roots[iteration, output]
                while children[node, 0]:
                    cell = coded[row, column[node]]
                    if column[node] < n_categories:
                        is_left = goes_left[subset[node], int(cell) if cell < unknown else unknown]
                    else:
                        is_left = cell <= threshold[node]
                    node = children[node, 0 if is_left else 1]
                sums[row, output] += value[node]
    return sums

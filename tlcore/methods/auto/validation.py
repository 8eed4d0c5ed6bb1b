"""The folds on which AutoTransfer scores its candidates: rows whose labels are known play the target."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from tlcore.methods.auto.blend import log_scores
from tlcore.methods.auto.calibration import sharpness_for
from tlcore.methods.auto.candidates import MANY_CLASSES, Candidate
from tlcore.methods.auto.learners import is_table
from tlcore.methods.shared.folds import LEAST_ROWS, Fold, FoldBuilder
from tlcore.methods.shared.goals import ACCURACY, Goal
from tlcore.methods.shared.held_shares import HeldShares, share_offsets
from tlcore.methods.shared.matrices import sample_rows
from tlcore.methods.shared.problem import UNLABELLED, Problem
from tlcore.methods.shared.scaling import are_word_counts

ROWS = 1000  # of a domain in a fold, which bounds the cost. With fewer, word pairs cannot show their gain
THINNED = 0.15  # what an uneven fold keeps of half the classes: two even ones become about 87:13
PLAIN, UNEVEN, TARGET_LABELS = "plain", "uneven", "target labels"


@dataclass(frozen=True, eq=False)
class ValidationFold:
    kind: str
    whole: Fold  # for the baseline
    screened: Fold  # for the other candidates: without the doubtful sources
    held: HeldShares | None  # if the user stated the target's shares
    # A fold with the same sources, and which rows of its target this one has.
    part_of: "tuple[ValidationFold, np.ndarray] | None" = None

    def run(self, candidate: Candidate) -> np.ndarray:
        """Fit the candidate, and give its log-odds for the target."""
        fold = self.whole if candidate.is_baseline else self.screened
        *_, scores = replace(fold, problem=candidate.view(fold.problem)).scores(candidate.model)
        return log_scores(scores, hasattr(candidate.model, "predict_proba"))

    def row_scores(self, scores: np.ndarray, goal: Goal) -> np.ndarray:
        """What each scored row adds to the goal, with the thresholds that the real target would get."""
        scores = self.with_shares(scores)
        hidden = self.whole.is_hidden
        truth = self.whole.truth
        # One more row of each kind, so that the accuracy is never quite 0 or 1.
        accuracy = (np.sum(scores[hidden].argmax(axis=1) == truth) + 1) / (len(truth) + 2)
        deciding = for_goal(goal, scores, lambda: sharpness_for(scores[hidden], accuracy))
        return goal.row_scores(deciding[hidden].argmax(axis=1), truth)

    def with_shares(self, scores: np.ndarray) -> np.ndarray:
        return scores + share_offsets(self.held, scores)


def for_goal(goal: Goal, scores: np.ndarray, calibrate: Callable[[], float]) -> np.ndarray:
    """Log-odds moved so that the highest is the goal's label. `calibrate` gives their sharpness."""
    if goal.name == ACCURACY:
        return scores
    sharpness = calibrate()
    weights = goal.tuned(softmax(sharpness * scores, axis=1)).weights
    return scores if weights is None else scores + np.log(weights) / sharpness


class Validation:
    """A problem's folds. Doubtful sources never play the target. `shares` are the target's, if stated."""

    def __init__(self, problem: Problem, doubtful: Collection[Any], shares: np.ndarray | None, seed: int):
        self._problem, self._shares, self._random = problem, shares, np.random.default_rng(seed)
        trusted = [rows for name, rows in problem.sources.items() if name not in doubtful]
        self._doubtful = [sample_rows(problem.sources[name], ROWS, self._random) for name in doubtful]
        self.builder = FoldBuilder.of(trusted, problem.codes, ROWS, self._random)
        # Halves of one source have no shift between them. Word counts can be given the target's.
        self._drops_words = (
            self.builder.is_halved and are_word_counts(problem.X) and not is_table(problem.X, problem.blocks)
        )
        self.lacks_shift = self.builder.is_halved and not self._drops_words

    def source_folds(self) -> Iterator[ValidationFold]:
        """Each source as it is and, if classes are few, with uneven ones; or with the stated shares."""
        problem, codes, draw = self._problem, self._problem.codes, self._random.random
        first_seen = list(dict.fromkeys(codes[problem.source_rows].tolist()))
        for turn, (sources, rows) in enumerate(self.builder.splits()):
            targets = {PLAIN: rows}
            if self._shares is not None:
                kept = self._shares[codes[rows]] / np.bincount(codes[rows])[codes[rows]]
                targets[PLAIN] = rows[draw(len(rows)) * kept.max(initial=0) < kept]
            elif len(problem.classes) < MANY_CLASSES:
                kept = np.where(np.isin(codes[rows], first_seen[turn % 2 :: 2]), THINNED, 1)
                targets[UNEVEN] = rows[draw(len(rows)) < kept]
            plain = None
            for kind, target in targets.items():
                if fold := len(target) >= LEAST_ROWS and self._fold(kind, sources, target, target):
                    yield replace(fold, part_of=(plain, np.isin(rows, target))) if plain else (plain := fold)

    def target_folds(self) -> Iterator[ValidationFold]:
        """The real target twice, each time with half of its given labels hidden."""
        target, is_given = self._problem.target_rows, self._problem.target_codes != UNLABELLED
        if is_given.sum() >= LEAST_ROWS:
            given = self._random.permutation(target[is_given])[: ROWS // 2]
            rows = np.union1d(given, sample_rows(target[~is_given], ROWS - len(given), self._random))
            for half in (given[::2], given[1::2]):
                if fold := self._fold(TARGET_LABELS, self.builder.groups, rows, half):
                    yield fold

    def _fold(
        self, kind: str, sources: list[np.ndarray], target: np.ndarray, hidden: np.ndarray
    ) -> ValidationFold | None:
        problem = self._problem
        screened = Fold.of(problem, sources, target, hidden)
        whole = Fold.of(problem, sources + self._doubtful, target, hidden) if self._doubtful else screened
        if kind == TARGET_LABELS and self._shares is not None:
            screened = replace(screened, shares=self._shares)
        if kind != TARGET_LABELS and self._drops_words:
            whole, screened = (_without_rare_words(fold, problem) for fold in (whole, screened))
        held = (
            None
            if self._shares is None
            else HeldShares.of(
                screened.shares, np.where(screened.is_hidden, UNLABELLED, problem.codes[target])
            )
        )
        return ValidationFold(kind, whole, screened, held) if screened.is_usable else None


def _without_rare_words(fold: Fold, problem: Problem) -> Fold:
    """Take from the fold's sources the words that the real target uses far less, and so would not need."""
    X = sparse.coo_array(fold.problem.X, copy=True)
    is_rare = np.asarray(problem.X[problem.target_rows].mean(axis=0)).ravel() < X.mean(axis=0) / 2
    X.data[is_rare[X.col] & ~np.isin(X.row, fold.problem.target_rows)] = 0
    X.eliminate_zeros()
    return replace(fold, problem=replace(fold.problem, X=X.tocsr()))

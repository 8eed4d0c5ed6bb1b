"""The folds on which AutoTransfer scores its candidates, and the rule that picks the winner."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone

from tlcore.methods.auto.blend import for_goal, inverse_temperature_for, log_scores
from tlcore.methods.auto.candidates import (
    BLEND,
    MANY_CLASSES,
    PSF,
    QUICK_ROUNDS,
    Candidate,
    Candidates,
    TreeBlend,
    is_table,
    view_of,
)
from tlcore.methods.folds import Fold, FoldBuilder
from tlcore.methods.shared.goals import F1, Goal
from tlcore.methods.shared.problem import UNLABELLED, Problem
from tlcore.methods.shared.scaling import LEAST_ROWS, are_word_counts, sample_rows
from tlcore.methods.shared.shares import HeldShares, share_offsets
from tlcore.progress import track

ROWS = 1000  # of a domain in a fold, which bounds the cost. With fewer, word pairs cannot show their gain
THINNED = 0.15  # what an uneven fold keeps of half the classes: two even ones become about 87:13
PLAIN = "plain"
UNEVEN = "uneven"
TARGET_LABELS = "target labels"

BASE_CHANGE_SHARE = 0.02  # of the target's labels, which any winner may change: at most 2 points are at risk
CHANGES_PER_GAIN = 6  # for each row of validated gain: changes that are right 7 times in 12 net one in six
STANDARD_ERRORS = 2  # by which sampling noise can flatter the best of several candidates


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
        *_, scores = replace(fold, problem=view_of(fold.problem, candidate.columns)).scores(candidate.model)
        return log_scores(scores, hasattr(candidate.model, "predict_proba"))

    def row_scores(self, scores: np.ndarray, goal: Goal) -> np.ndarray:
        """What each scored row adds to the goal, with the thresholds that the real target would get."""
        scores = self.with_shares(scores)
        hidden = self.whole.is_hidden
        truth = self.whole.truth
        # One more row of each kind, so that the accuracy is never quite 0 or 1.
        accuracy = (np.sum(scores[hidden].argmax(axis=1) == truth) + 1) / (len(truth) + 2)
        deciding = for_goal(goal, scores, lambda: inverse_temperature_for(scores[hidden], accuracy))
        return goal.row_scores(deciding[hidden].argmax(axis=1), truth)

    def with_shares(self, scores: np.ndarray) -> np.ndarray:
        return scores + share_offsets(self.held, scores)


class Validation:
    """A problem's folds. Doubtful sources never play the target. `shares` are the target's, if stated."""

    def __init__(self, problem: Problem, doubtful: Collection[Any], shares: np.ndarray | None, seed: int):
        self._problem = problem
        self._shares = shares
        self._random = np.random.default_rng(seed)
        trusted = [rows for name, rows in problem.sources.items() if name not in doubtful]
        self._doubtful = [sample_rows(problem.sources[name], ROWS, self._random) for name in doubtful]
        self.builder = FoldBuilder.of(trusted, problem.codes, ROWS, self._random)
        # Halves of one source have no shift between them. Word counts can be given the target's.
        self._drops_words = (
            self.builder.is_halved and are_word_counts(problem.X) and not is_table(problem.X, problem.blocks)
        )

    def source_folds(self) -> Iterator[ValidationFold]:
        """Give each source as it is and, if classes are few, with uneven ones; or with the stated shares."""
        problem = self._problem
        codes = problem.codes
        draw = self._random.random
        first_seen = pd.unique(codes[problem.source_rows])
        for turn, (sources, rows) in enumerate(self.builder.splits()):
            targets = {PLAIN: rows}
            if self._shares is not None:
                kept = self._shares[codes[rows]] / np.bincount(codes[rows])[codes[rows]]
                targets[PLAIN] = rows[draw(len(rows)) * kept.max(initial=0) < kept]
            elif problem.n_classes < MANY_CLASSES:
                kept = np.where(np.isin(codes[rows], first_seen[turn % 2 :: 2]), THINNED, 1)
                targets[UNEVEN] = rows[draw(len(rows)) < kept]
            plain = None
            for kind, target in targets.items():
                if fold := len(target) >= LEAST_ROWS and self._fold(kind, sources, target, target):
                    yield replace(fold, part_of=(plain, np.isin(rows, target))) if plain else fold
                    plain = fold

    def target_folds(self) -> Iterator[ValidationFold]:
        """Give the real target twice, each time with half of its given labels hidden."""
        problem = self._problem
        if len(problem.given_rows) >= LEAST_ROWS:
            given = self._random.permutation(problem.given_rows)[: ROWS // 2]
            rows = np.union1d(given, sample_rows(problem.open_rows, ROWS - len(given), self._random))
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
        shown = np.where(screened.is_hidden, UNLABELLED, problem.codes[target])
        held = None if self._shares is None else HeldShares.of(screened.shares, shown)
        return ValidationFold(kind, whole, screened, held) if screened.is_usable else None


def _without_rare_words(fold: Fold, problem: Problem) -> Fold:
    """Take from the fold's sources the words that the real target uses far less, and so would not need."""
    X = sparse.coo_array(fold.problem.X, copy=True)
    is_rare = np.ravel(problem.target_X.mean(axis=0)) < X.mean(axis=0) / 2
    X.data[is_rare[X.col] & ~np.isin(X.row, fold.problem.target_rows)] = 0
    X.eliminate_zeros()
    return replace(fold, problem=replace(fold.problem, X=X.tocsr()))


ByFold = dict[ValidationFold, np.ndarray]
FoldScores = dict[str, ByFold]  # by candidate: its log-odds in each fold


def validate(candidates: Candidates, folds: Sequence[ValidationFold]) -> FoldScores:
    scores: FoldScores = {name: {} for name in candidates}
    fits = [(fold, each) for fold in folds for each in candidates.values()]
    for fold, each in track(fits, "validating the candidates on the sources"):
        if fold.part_of and not each.sees_target:
            scores[each.name][fold] = scores[each.name][fold.part_of[0]][fold.part_of[1]]
            continue
        if isinstance(each.model, TreeBlend):
            each = replace(each, model=clone(each.model).set_params(rounds=QUICK_ROUNDS))
        scores[each.name][fold] = fold.run(each)
    return scores


def choose(scores: FoldScores, goal: Goal) -> tuple[str, float, pd.DataFrame]:
    """Give the winner, the share of the baseline's labels that it may change, and each candidate's evidence.

    The highest gain wins. A tie goes to the earlier candidate, and so to the baseline, whose gain is 0.
    """
    weight = min(map(_weight_of_target_labels, scores.values()))
    learner = next(iter(scores))
    row_scores = [_row_scores(own, goal) for own in scores.values()]
    evidence = pd.DataFrame([_evidence(each, row_scores[0], weight) for each in row_scores], list(scores))
    evidence.loc[learner, "error"] = 0.0
    validated = (evidence["gain"] - evidence["error"]).clip(lower=0)
    # On tables, adaptations whose gain is within its margin lose more often than they win.
    rivals = [each for each in scores if each == learner or validated[each] or learner != BLEND]
    name = evidence["gain"][rivals].round(9).idxmax()
    # Where validation cannot separate the top candidates, PSF-MSTL gains the most on a harder target.
    if validated.get(PSF, 0) > max(validated[name] - BASE_CHANGE_SHARE, 0):
        name = PSF
    change_cap = BASE_CHANGE_SHARE + CHANGES_PER_GAIN * validated[name]
    return name, change_cap, evidence.dropna(axis="columns", how="all")


def with_validated_reach(goal: Goal, scores: ByFold) -> Goal:
    """Let F1's threshold move as far as gains the most, judged as a candidate's gain is."""
    if goal.name != F1:
        return goal
    goals = [replace(goal, reach=tenths / 10) for tenths in range(11)]
    row_scores = [_row_scores(scores, each) for each in goals]
    weight = _weight_of_target_labels(scores)
    return goals[np.argmax([_evidence(each, row_scores[0], weight)["gain"] for each in row_scores])]


def _row_scores(scores: ByFold, goal: Goal) -> ByFold:
    return {fold: fold.row_scores(each, goal) for fold, each in scores.items()}


def _weight_of_target_labels(by_fold: ByFold) -> float:
    """The share of the target that its labelled rows stand for.

    Random rows rank half-way up in confidence, and stand for all. The least sure tenth stands for a tenth.
    """
    ranks = [
        pd.Series(softmax(scores, axis=1).max(axis=1)).rank(pct=True)[each.whole.is_hidden].mean()
        for each, scores in by_fold.items()
        if each.kind == TARGET_LABELS
    ]
    return min(2 * _mean(ranks), 1) if ranks else 0.0


def _evidence(row_scores: ByFold, baseline: ByFold, weight: float) -> dict[str, float]:
    def differences(kind: str) -> list[np.ndarray]:
        return [row_scores[each] - baseline[each] for each in row_scores if each.kind == kind]

    def score(kind: str) -> float:
        return _mean([row_scores[each].mean() for each in row_scores if each.kind == kind])

    gain = error = 0.0
    if differences(PLAIN):
        plain, uneven = ([each.mean() for each in differences(kind)] for kind in (PLAIN, UNEVEN))
        # Uneven classes can only count against a candidate: leaning to the larger class pays there.
        gain = min(_mean(plain), _mean(plain + uneven))
        # The two kinds differ by design and not by chance, so the scatter is taken within each.
        variance = sum(len(kind) * np.var(kind, ddof=1) for kind in (plain, uneven) if len(kind) > 1)
        scatter = np.sqrt(variance) / len(plain + uneven) if len(plain) > 1 else abs(gain)
        error = np.hypot(scatter, sampling_margin(differences(PLAIN)))
    if on_target := differences(TARGET_LABELS):
        # They are few, so they only overrule what they clearly refute.
        seen = np.concatenate(on_target).mean()
        margin = sampling_margin(on_target)
        bounds = np.array([gain, gain - error])
        gain, validated = bounds + weight * (np.clip(bounds, seen - margin, seen + margin) - bounds)
        error = gain - validated
    return {
        "score": score(PLAIN),
        "with uneven classes": score(UNEVEN),
        "on your labels": score(TARGET_LABELS),
        "gain": gain,
        "error": error,
    }


def sampling_margin(differences: list[np.ndarray]) -> float:
    """How far the mean of these paired differences may be off, as if one more row had differed."""
    rows = np.concatenate(differences)
    return STANDARD_ERRORS * np.sqrt(np.square(rows).sum() + 1) / len(rows)


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else np.nan

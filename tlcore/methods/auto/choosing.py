"""The rule: which candidate wins, and how many labels it may change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone

from tlcore.methods.auto.candidates import BLEND, PSF, Candidates
from tlcore.methods.auto.learners import QUICK_ROUNDS, TreeBlend
from tlcore.methods.auto.validation import PLAIN, TARGET_LABELS, UNEVEN, ValidationFold
from tlcore.methods.shared.goals import Goal
from tlcore.progress import track

FoldScores = dict[str, dict[ValidationFold, np.ndarray]]  # by candidate: its log-odds in each fold

BASE_CHANGE_SHARE = 0.02  # of the target's labels, which any winner may change: at most 2 points are at risk
CHANGES_PER_GAIN = 6  # for each row of validated gain: changes that are right 7 times in 12 net one in six
STANDARD_ERRORS = 2  # by which sampling noise can flatter the best of several candidates


@dataclass(frozen=True)
class Choice:
    learner: str  # the baseline: the regression or, on a table, its blend with trees
    name: str
    change_cap: float  # the share of the baseline's labels for the target that it may change
    evidence: pd.DataFrame  # by candidate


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


def choose(scores: FoldScores, goal: Goal) -> Choice:
    """Pick the highest gain. A tie goes to the earlier candidate, and so to the baseline, whose gain is 0."""
    row_scores = {
        name: {f: f.row_scores(each, goal) for f, each in own.items()} for name, own in scores.items()
    }
    weight = min(map(_weight_of_target_labels, scores.values()))
    learner = next(iter(scores))
    rows = [_evidence(each, row_scores[learner], weight) for each in row_scores.values()]
    evidence = pd.DataFrame(rows, list(scores))
    evidence.loc[learner, "error"] = 0.0
    validated = (evidence["gain"] - evidence["error"]).clip(lower=0)
    # On tables, adaptations whose gain is within its margin lose more often than they win.
    rivals = [each for each in scores if each == learner or validated[each] or learner != BLEND]
    name = str(evidence["gain"][rivals].round(9).idxmax())
    # Where validation cannot separate the top candidates, PSF-MSTL gains the most on a harder target.
    if validated.get(PSF, 0) > max(validated[name] - BASE_CHANGE_SHARE, 0):
        name = PSF
    change_cap = BASE_CHANGE_SHARE + CHANGES_PER_GAIN * validated[name]
    return Choice(learner, name, change_cap, evidence.dropna(axis="columns", how="all"))


def _weight_of_target_labels(by_fold: Mapping[ValidationFold, np.ndarray]) -> float:
    """The share of the target that its labelled rows stand for.

    Random rows rank half-way up in confidence, and stand for all. The least sure tenth stands for a tenth.
    """
    ranks = [
        pd.Series(softmax(scores, axis=1).max(axis=1)).rank(pct=True)[each.whole.is_hidden].mean()
        for each, scores in by_fold.items()
        if each.kind == TARGET_LABELS
    ]
    return min(2 * _mean(ranks), 1) if ranks else 0.0


def _evidence(
    row_scores: Mapping[ValidationFold, np.ndarray],
    baseline: Mapping[ValidationFold, np.ndarray],
    weight: float,
) -> dict[str, float]:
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
        error = float(np.hypot(scatter, sampling_margin(differences(PLAIN))))
    if on_target := differences(TARGET_LABELS):
        # They are few, so they only overrule what they clearly refute.
        seen, margin = np.concatenate(on_target).mean(), sampling_margin(on_target)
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
    return STANDARD_ERRORS * float(np.sqrt(np.square(rows).sum() + 1) / len(rows))


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else np.nan

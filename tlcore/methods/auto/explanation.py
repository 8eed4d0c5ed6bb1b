"""AutoTransfer's choice, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tlcore.methods.auto.blend import Mixed
from tlcore.methods.auto.candidates import BLEND, MANY_CLASSES, PSF, Candidates
from tlcore.methods.folds import sample_sources
from tlcore.methods.remedies.self_training import CLOSE_FIT
from tlcore.methods.shared.goals import ACCURACY, F1, GOAL_TITLES, Goal
from tlcore.methods.shared.linear import fit_logistic
from tlcore.methods.shared.problem import Problem
from tlcore.methods.shared.scaling import scale_to_fit, units_of
from tlcore.notes import joined
from tlcore.progress import track

LISTED = 6  # sources or classes in one sentence


def score_sources(problem: Problem, seed: int) -> pd.DataFrame:
    """Train on each source alone. The table has its "accuracy" on the others, and its target "codes"."""
    units = units_of(problem.X, problem.source_rows)
    samples = sample_sources(problem, np.random.default_rng(seed))
    X = scale_to_fit(problem.X, units)
    all_rows = np.concatenate(list(samples.values()))
    target = X[problem.target_rows]
    found = []
    for name, rows in track(samples.items(), "trying each source alone"):
        model = fit_logistic(
            X[rows], problem.codes[rows], problem.n_classes, CLOSE_FIT if units is None else 1
        )
        others = np.setdiff1d(all_rows, rows)
        hits = model.scores(X[others]).argmax(axis=1) == problem.codes[others]
        accuracy = hits.mean() if len(others) else np.nan
        found.append((name, len(problem.sources[name]), accuracy, model.scores(target).argmax(axis=1)))
    return pd.DataFrame(found, columns=["source", "rows", "accuracy", "codes"])


@dataclass(frozen=True)
class Explanation:
    candidates: Candidates
    learner: str  # the baseline: the regression or, on a table, its blend with trees
    winner: str
    evidence: pd.DataFrame  # by candidate
    is_halved: bool
    doubtful: Mapping[Any, str]
    source_scores: pd.DataFrame

    def text(self, mixed: Mixed, classes: list[Any], shares: Mapping[Any, float] | None) -> str:
        paragraphs = [
            [self._chosen(), self._validation(mixed.goal), self._changes(mixed.changed, mixed.wanted)],
            [_goal(mixed.goal, classes), _shares(shares)],
            self._rejected(),
            self._sources(),
        ]
        return "\n\n".join(filter(None, (" ".join(filter(None, each)) for each in paragraphs)))

    def verdict(self, name: str) -> str:
        """Why a candidate was chosen or not."""
        evidence = self.evidence
        if name == self.winner:
            return "chosen"
        if evidence["gain"][name] > 0 or name == self.learner:
            return "the chosen method did as well or better"
        lead = evidence.loc[name] - evidence.loc[self.learner]
        if lead.get("score", 0) <= 0:
            return f"it did no better than {self._baseline}"
        if lead.get("with uneven classes", 0) < 0:
            return f"it did worse than {self._baseline} when the classes were uneven"
        return f"it did worse than {self._baseline} on your labels"

    @property
    def _baseline(self) -> str:
        return "the blend" if self.learner == BLEND else "no transfer"

    def _chosen(self) -> str:
        chosen = f"Chosen: {self.winner}, which {self.candidates[self.winner].description}."
        if len(self.evidence) == 1:
            return f"{chosen} There are too few rows to validate anything else."
        if self.winner == BLEND or self.learner != BLEND:
            return chosen
        return f"{chosen} It adjusts the baseline, which {self.candidates[BLEND].description}."

    def _validation(self, goal: Goal) -> str:
        evidence = self.evidence
        if len(evidence) == 1:
            return ""
        played = "each half of the source rows" if self.is_halved else "each source"
        how = f"{played} played the target in turn, with its labels hidden"
        if "score" not in evidence:
            how = "your target labels were hidden, half at a time"
        scores = evidence["score" if "score" in evidence else "on your labels"].map("{:.1%}".format)
        got = scores + " right" if goal.name == ACCURACY else scores + f" in {GOAL_TITLES[goal.name]}"
        result = (
            f"The chosen one got {got[self.winner]}, against {scores[self.learner]} for {self._baseline}."
        )
        if self.winner == self.learner:
            result = f"{self._baseline.capitalize()} got {got[self.winner]}, and nothing did reliably better."
        check = " Your target labels served as a check." if {"score", "on your labels"} <= {*evidence} else ""
        return f"To compare {len(evidence)} candidates, {how}. {result}{check}"

    def _changes(self, changed: float, wanted: float) -> str:
        if self.winner == self.learner:
            return ""
        if wanted <= changed:
            return f"On the target it changes {changed:.1%} of the labels."
        return (
            f"On the target it would change {wanted:.1%} of the labels. Validation does not "
            f"justify so many, so only the {changed:.1%} that it is surest of are changed."
        )

    def _rejected(self) -> list[str]:
        evidence = self.evidence
        by_verdict = dict[str, list[str]]()
        for name in evidence.index.difference([self.learner, self.winner], sort=False):
            score = f" ({evidence['score'][name]:.1%})" if "score" in evidence else ""
            by_verdict.setdefault(self.verdict(name), []).append(name + score)
        sentences = [
            f"Not chosen, as {verdict.replace('it did', 'they did') if len(names) > 1 else verdict}: "
            f"{', '.join(names)}."
            for verdict, names in by_verdict.items()
        ]
        if PSF not in self.candidates:
            sentences.append(f"{PSF} was not tried: it needs word counts, and under {MANY_CLASSES} classes.")
        return sentences

    def _sources(self) -> list[str]:
        outcome = (
            "is doubtful, though the baseline uses every source"
            if self.winner == self.learner
            else "was left out"
        )
        sentences = [
            f"The source {str(name)!r} {outcome}: {reason}." for name, reason in self.doubtful.items()
        ]
        if len(self.source_scores) > 1:
            ranked = self.source_scores.sort_values("accuracy", ascending=False, kind="stable")
            listed = joined((f"{row.source} {row.accuracy:.0%}" for row in ranked.itertuples()), LISTED)
            sentences.append(f"Trained alone, each source has this accuracy on the others: {listed}.")
        return sentences


def _goal(goal: Goal, classes: list[Any]) -> str:
    if goal.weights is None or goal.positive is None:
        return ""
    if goal.name != F1:
        return "For the goal, balanced accuracy, each class's probability is divided by its expected share."
    threshold = 1 / (1 + goal.weights[goal.positive])
    rule = f"its probability is over {threshold:.0%}"
    if len(classes) > 2:
        rule = f"it has over {threshold:.0%} of the probability that it and its closest rival share"
    return f"For the goal, the F1 of {str(classes[goal.positive])!r}, a row gets that class where {rule}."


def _shares(shares: Mapping[Any, float] | None) -> str:
    if shares is None or len(shares) > LISTED:
        return ""
    listed = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    return f"It aims at these class shares: {listed}."

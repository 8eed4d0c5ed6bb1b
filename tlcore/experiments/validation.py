"""Further fits on a task's own rows: to judge settings without target labels, or to compare with others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from tlcore.data.domains import DomainTask
from tlcore.errors import InputError
from tlcore.experiments.recommendation import Recommendation
from tlcore.experiments.run import Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.scoring import MEASURES, pick_quality, with_hidden
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.trial import Recorder, Trial
from tlcore.methods.folds import FoldBuilder
from tlcore.methods.remedies.reweighting import density_ratios
from tlcore.methods.shared.scaling import (
    DOMAIN_ROWS,
    scale,
    shuffled_parts,
    units_of,
)
from tlcore.progress import track

WEIGHTED_FOLDS = 3
UPPER_FOLDS = 5
THRESHOLDS = 7


def leave_one_source_out(trial: Any) -> float:
    """Score each source as the target of the others, showing as many labels as the real target does."""
    task = trial.task
    random = np.random.default_rng(trial.settings.seed)
    measure = trial.kind.headlines[0]
    shown = len(task.target_rows) - len(trial.unlabelled_rows)
    folds = FoldBuilder.of(_sources(task).values(), task.data.labels, DOMAIN_ROWS, random)
    scores = []
    for sources, left_out in folds.splits():
        hidden = random.permutation(left_out)[min(shown, len(left_out) // 2) :]
        fold = _recast(task, task.data.labels, dict(enumerate(sources)), left_out, hidden)
        scores.append(run_trial(trial.settings, task=fold).run.own_scores[measure])
    return np.mean(scores) * MEASURES[measure].sign


def importance_weighted(trial: Any) -> float:
    """Cross-validate on the sources, where rows like the target's count more (Sugiyama and others, 2007)."""
    task = trial.task
    seed = trial.settings.seed
    labels = task.data.labels
    sources = _sources(task)
    rows = np.concatenate(list(sources.values()))
    X = scale(task.data.X, units_of(task.data.X, rows))
    weights = density_ratios(X[rows], X[task.target_rows], False, np.random.RandomState(seed))
    predictions = labels.copy()
    for held_out in shuffled_parts(rows, labels, WEIGHTED_FOLDS, np.random.default_rng(seed)):
        kept = {name: np.setdiff1d(each, held_out) for name, each in sources.items()}
        fitted = run_trial(trial.settings, task=_recast(task, labels, kept, task.target_rows, rows[:0]))
        predictions[held_out] = fitted.model.transduction_[held_out]
    is_class = labels.dtype == object
    gains = predictions[rows] == labels[rows] if is_class else -((predictions[rows] - labels[rows]) ** 2)
    return np.average(gains, weights=weights)


def low_entropy(trial: Any) -> float:
    """Score how sure the model is of the target's rows. It needs no fit, and rewards overconfidence too."""
    if not hasattr(trial.model, "classes_"):
        raise InputError("Entropy needs classes. For a number, select in another way.", "select")
    return -entropy(
        trial.pipeline.model().shares(trial.model.target_scores_[trial.unlabelled_rows]), axis=1
    ).mean()


# Each scores a finished trial's settings, and higher is better. None reads the task's `truth`.
CRITERIA: dict[str, Callable[[Any], float]] = {
    "leave one source out": leave_one_source_out,
    "importance weighted": importance_weighted,
    "entropy": low_entropy,
}


def upper_reference(settings: RunSettings, task: DomainTask) -> dict[str, float]:
    """Score a method as if it could learn from the target's held-out labels, cross-validated."""
    rows = task.target_rows[task.scored]
    labels = task.data.labels.copy()
    labels[rows] = task.truth[task.scored]
    scores = []
    for held_out in shuffled_parts(rows, labels, UPPER_FOLDS, np.random.default_rng(settings.seed)):
        fold = _recast(task, labels, {0: np.setdiff1d(rows, held_out)}, held_out, held_out)
        scores.append(run_trial(settings, task=fold).run.own_scores)
    return {name: score for name, score in pd.DataFrame(scores).mean().items() if MEASURES[name].is_quality}


def _sources(task: DomainTask) -> dict[str, np.ndarray]:
    return {
        name: np.flatnonzero((task.data.domains == name) & pd.notna(task.data.labels))
        for name in task.sources
    }


def _recast(
    task: DomainTask,
    labels: np.ndarray,
    sources: Mapping[Any, np.ndarray],
    target: np.ndarray,
    hidden: np.ndarray,
) -> DomainTask:
    """Give the same features other sources and target. `hidden` rows are scored, and the rest unused."""
    domains = np.full(len(labels), "unused", dtype=object)
    shown, truth = np.full((2, len(labels)), None if labels.dtype == object else np.nan, dtype=labels.dtype)
    named = {f"source {name}": rows for name, rows in sources.items()}
    for name, rows in {**named, "target": target}.items():
        domains[rows] = name
        shown[rows] = labels[rows]
    truth[hidden], shown[hidden] = shown[hidden], truth[hidden]  # a swap: their labels are held out
    data = replace(task.data, labels=shown, domains=domains)
    vars(data)["featured"] = task.data.featured
    return replace(task, data=data, sources=tuple(named), target="target", truth=truth[np.sort(target)])


def refit(
    trial: Trial, variants: Mapping[str, RunSettings], recorders: Sequence[type[Recorder]]
) -> dict[str, Run]:
    """Fit a run's task again under each of several named settings, such as other exponents or seeds."""
    return {
        name: _again(trial, variants[name], recorders=recorders).run
        for name in track(variants, "fitting again")
    }


def varied(settings: RunSettings, **parameters: Any) -> RunSettings:
    """Change some of the method's parameters."""
    return replace(settings, parameters={**settings.parameters, **parameters})


def _again(trial: Trial, settings: RunSettings, **options: Any) -> Trial:
    return run_trial(
        settings, trial.user_data, task=trial.task, side_fits=False, budget=trial.budget, **options
    )


def threshold_table(trial: Recommendation) -> pd.DataFrame:
    """Fit sTL at several r0. Each is judged by one meaning of liked: a hidden rating above the run's r0."""
    task = trial.task
    ratings = task.labelled["rating"]
    held = varied(trial.settings, **trial.model.choices_, tune=False)
    around = ratings.mean() + ratings.std(ddof=0) * np.linspace(-1.2, 1.2, THRESHOLDS)
    rows = []
    for r0 in track(np.unique(around.clip(ratings.min(), ratings.max())).tolist(), "fitting again"):
        again = _again(trial, varied(held, r0=r0))
        picks = with_hidden(again.model.likely_positive_, task)
        quality = pick_quality(picks["rating"], task, trial.facts.r0)
        rows.append({**again.run.own_scores, **quality, "r0": r0, "picks": len(picks)})
    return pd.DataFrame(rows, columns=["r0", "picks", "precision", "recall", "rmse"])

"""Fitting one cell. A worker gets the finished task with its order, so it needs no files."""

import logging
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from tlcore.errors import InputError
from tlcore.experiments.classification import Classification
from tlcore.experiments.run import Run, plain
from tlcore.experiments.runner import baseline_score, run_trial
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import ALONE, Budget, RunSettings, Task
from tlcore.experiments.shift import shift_scores
from tlcore.experiments.sweeps.stored import CURVE, Scores, code_version
from tlcore.experiments.sweeps.summaries import SCORE
from tlcore.experiments.validation import CRITERIA


@dataclass(frozen=True)
class Order:
    place: int  # among the sweep's cells
    settings: RunSettings
    task: Task
    fingerprint: str
    budget: Budget = ALONE
    measure_shift: bool = False
    select: str = ""


@dataclass(frozen=True)
class Outcome:
    scores: Scores = field(default_factory=dict)
    error: str | None = None


def fit_cell(order: Order) -> Outcome:
    try:
        trial = run_trial(order.settings, task=order.task, budget=order.budget)
        shift = shift_scores(trial) if order.measure_shift and isinstance(trial, Classification) else {}
        selection = {SCORE: float(CRITERIA[order.select](trial))} if order.select else {}
        return Outcome(_scores(trial.run) | shift | selection | {CURVE: _curve(trial.run)})
    except Exception as error:  # one cell must not end the rest
        return failure(error)


def fit_on_worker(order: Order, version: str) -> Outcome:
    if code_version() != version:  # its scores would be stored as ours
        raise InputError(f"A worker has tlcore {code_version()}, not {version}. Install the same on all.")
    return fit_cell(order)


def failure(error: Exception) -> Outcome:
    if isinstance(error, InputError):
        return Outcome(error=str(error))
    logging.getLogger("tlcore").error("A cell failed", exc_info=error)
    return Outcome(error=f"The run failed ({type(error).__name__}). The log has more.")


def _curve(run: Run) -> list[list[float]]:
    name = "rescaled_objective" if "rescaled_objective" in run.history[0] else "objective"
    return [[row["iteration"], row[name]] for row in run.history if row[name] is not None]


def _scores(run: Run) -> Scores:
    baseline = {name: baseline_score(run, name) for name in MEASURES}
    scores = run.scores[run.settings.method] | {f"baseline_{name}": score for name, score in baseline.items()}
    for name in ("objective", "rescaled_objective"):
        objectives: list[Any] = [row.get(name) for row in run.history]
        # A round starts the objective afresh.
        if "round" not in run.history[0] and None not in objectives and objectives[0]:
            scores[f"{name}_fall"] = (objectives[0] - objectives[-1]) / abs(objectives[0])
            scores[f"{name}_rises"] = sum(later > earlier for earlier, later in pairwise(objectives))
    return {name: float(score) for name, score in plain(scores).items() if score is not None}

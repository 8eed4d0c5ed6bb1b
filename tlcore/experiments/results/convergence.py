"""Beyond one run: the convergence of any fit from Python, and a run's task under other settings."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.experiments.convergence import Convergence
from tlcore.experiments.rating_scores import pick_quality, with_hidden
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.trial import Stopwatch, Trial
from tlcore.progress import track

THRESHOLDS = 7


def inspect_convergence(model: Any, *data: Any, **more_data: Any) -> Convergence:
    """Fits the model, with the arguments of its `fit`, and measures each step's distance from a minimum."""
    convergence, clock = Convergence(), Stopwatch(time.process_time)
    for step in clock.timed(model.iter_fit(*data, **more_data)):
        convergence.record(step, clock.seconds)
    if not convergence.has_verdict:
        raise InputError(
            "This method reports no objective over several steps, so there is nothing to judge.", "method"
        )
    return convergence


class Refits:
    """A run's task again under each of several named settings, such as other exponents or seeds."""

    def __init__(
        self, trial: Trial[Any], variants: Mapping[str, RunSettings], record_charts: bool = True
    ) -> None:
        self._first, self._variants, self._record_charts = trial, variants, record_charts
        self.trials: dict[str, Trial[Any]] = {}  # those that have ended

    def execute(self) -> None:
        first = self._first
        for name, settings in track(self._variants.items(), "fitting again"):
            trial = run_trial(
                settings,
                first.user_data,
                task=first.task,
                record_charts=self._record_charts,
                side_fits=False,
                budget=first.budget,
            )
            self.trials = {**self.trials, name: trial}


class ThresholdStudy(Refits):
    """sTL at several r0. Each is judged by one meaning of liked: a hidden rating above the first run's r0."""

    def __init__(self, trial: Trial[Any]) -> None:
        ratings, held = (
            trial.task.labelled["rating"],
            {**trial.settings.parameters, **trial.model.choices_, "tune": False},
        )
        around = ratings.mean() + ratings.std(ddof=0) * np.linspace(-1.2, 1.2, THRESHOLDS)
        tried = np.unique(around.clip(ratings.min(), ratings.max())).tolist()
        super().__init__(
            trial,
            {f"r0 = {r0:.4g}": replace(trial.settings, parameters=held | {"r0": r0}) for r0 in tried},
            False,
        )

    def table(self) -> pd.DataFrame:
        rows = []
        for trial in self.trials.values():
            picks, run = with_hidden(trial.model.likely_positive_, trial.task), trial.run
            quality = pick_quality(picks["rating"], trial.task, self._first.run.facts.r0)
            rows.append(
                {**run.scores[run.settings.method], **quality, "r0": run.facts.r0, "picks": len(picks)}
            )
        return pd.DataFrame(rows, columns=["r0", "picks", "precision", "recall", "rmse"])

"""Beyond one run: the convergence of any fit from Python, and a run's task under other settings."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.experiments.convergence import Convergence
from tlcore.experiments.run import Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.scoring import pick_quality, with_hidden
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.trial import Recorder, Stopwatch, Trial
from tlcore.progress import track

THRESHOLDS = 7


def inspect_convergence(model: Any, *data: Any, **more_data: Any) -> Convergence:
    """Fit a model, and measure how far each step is from a minimum of its objective.

    Parameters
    ----------
    model : estimator
        Any method with `iter_fit` that reports an objective. It is left fitted.
    *data, **more_data
        The arguments of its `fit`.

    Returns
    -------
    Convergence
        Its `verdict` says whether the fit has converged, is still moving, has stalled or is rising.
        Its `table()` has a row for each start and step.

    Raises
    ------
    ValueError
        If the method reports no objective over several steps.

    Examples
    --------
    >>> from tlcore import DomainAdaptationMachine, inspect_convergence
    >>> from tlcore.data.domains import make_task
    >>> from tlcore.data.toy import make_toy
    >>> task = make_task(make_toy(), "target")
    >>> model = DomainAdaptationMachine(target="target", trace=True)
    >>> convergence = inspect_convergence(model, task.data.X, task.data.labels, task.data.domains)
    >>> convergence.measure, convergence.verdict.state
    ('Duality gap', 'converged')
    """
    convergence = Convergence()
    clock = Stopwatch(time.process_time)
    for step in clock.timed(model.iter_fit(*data, **more_data)):
        convergence.record(step, clock.seconds)
    if not convergence.has_verdict:
        raise InputError(
            "This method reports no objective over several steps, so there is nothing to judge.", "method"
        )
    return convergence


def refit(
    trial: Trial[Any], variants: Mapping[str, RunSettings], recorders: Sequence[type[Recorder]]
) -> dict[str, Run]:
    """Fit a run's task again under each of several named settings, such as other exponents or seeds."""
    return {
        name: _again(trial, variants[name], recorders=recorders).run
        for name in track(variants, "fitting again")
    }


def varied(settings: RunSettings, **parameters: Any) -> RunSettings:
    """Change some of the method's parameters."""
    return replace(settings, parameters={**settings.parameters, **parameters})


def _again(trial: Trial[Any], settings: RunSettings, **options: Any) -> Trial[Any]:
    return run_trial(
        settings, trial.user_data, task=trial.task, side_fits=False, budget=trial.budget, **options
    )


def threshold_table(trial: Trial[Any]) -> pd.DataFrame:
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

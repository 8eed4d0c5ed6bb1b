"""The kinds of task, and the way from settings to a scored run."""

from typing import Any

from tlcore.experiments.classification import CLASSIFICATION
from tlcore.experiments.recommendation import RATINGS
from tlcore.experiments.recorders import RECORDERS
from tlcore.experiments.regression import REGRESSION
from tlcore.experiments.run import Run
from tlcore.experiments.settings import Data, RunSettings, Task, build_model
from tlcore.experiments.trial import Kind, Trial
from tlcore.methods.lookup import find_method

KINDS = {kind.title: kind for kind in (CLASSIFICATION, REGRESSION, RATINGS)}


def kind_of(method: str) -> Kind:
    return next(kind for kind in KINDS.values() if issubclass(find_method(method).estimator, kind.estimator))


def baseline_score(run: Run, measure: str) -> float | None:
    """Of the method without transfer, which every run also fits."""
    return run.scores.get(KINDS[run.facts.kind].baseline_for(measure), {}).get(measure)


def build_task(settings: RunSettings, user_data: Data | None = None) -> Task:
    return kind_of(settings.method).build_task(settings, user_data)


def make_trial(
    settings: RunSettings, user_data: Data | None = None, *, record_charts: bool = False, **options: Any
) -> Trial[Any]:
    """The options are those of `Trial`. Its `task` saves building one again, when several runs share it."""
    model, kind = build_model(settings), kind_of(settings.method)  # refuses bad settings at once
    recorders = [each for base, each in RECORDERS.items() if record_charts and isinstance(model, base)]
    return kind.trial(kind, settings, user_data, recorders=recorders, **options)


def run_trial(settings: RunSettings, user_data: Data | None = None, **options: Any) -> Trial[Any]:
    """Run to the end."""
    trial = make_trial(settings, user_data, **options)
    trial.execute()
    return trial

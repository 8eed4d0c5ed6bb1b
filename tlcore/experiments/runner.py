"""The kinds of task, and the way from settings to a scored run."""

from typing import Any

from tlcore.experiments.classification import CLASSIFICATION
from tlcore.experiments.recommendation import RATINGS
from tlcore.experiments.regression import REGRESSION
from tlcore.experiments.run import Run
from tlcore.experiments.settings import Data, RunSettings, Task, build_model
from tlcore.experiments.trial import Kind, Trial
from tlcore.methods.lookup import find_method

KINDS = {kind.title: kind for kind in (CLASSIFICATION, REGRESSION, RATINGS)}


def kind_of(method: str) -> Kind:
    return next(kind for kind in KINDS.values() if issubclass(find_method(method).estimator, kind.estimator))


def baseline_score(run: Run, measure: str) -> float | None:
    """Get the score of the method without transfer, which every run also fits."""
    return run.scores.get(KINDS[run.facts.kind].baseline_for(measure), {}).get(measure)


def build_task(settings: RunSettings, user_data: Data | None = None) -> Task:
    return kind_of(settings.method).build_task(settings, user_data)


def make_trial(settings: RunSettings, user_data: Data | None = None, **options: Any) -> Trial:
    """Set up a run. The options are those of `Trial`, such as the `recorders` of a view."""
    build_model(settings)  # refuses bad settings at once
    kind = kind_of(settings.method)
    return kind.trial(kind, settings, user_data, **options)


def run_trial(settings: RunSettings, user_data: Data | None = None, **options: Any) -> Trial:
    """Run to the end."""
    trial = make_trial(settings, user_data, **options)
    trial.execute()
    return trial

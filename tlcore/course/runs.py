"""A chapter's fits. They are a page's, so that its link leads to the same numbers, but skip what is slow."""

from typing import Any, cast

from tlcore.course.chapter import Link
from tlcore.data.ratings import RatingTask
from tlcore.experiments.classification import Classification
from tlcore.experiments.run import Run
from tlcore.experiments.runner import build_task, run_trial
from tlcore.experiments.settings import RunSettings, build_model
from tlcore.methods.registry import BASELINE

SPORT = "sport"
SCIENCE = "science"
EPOCHS = 15  # a round


def classify(settings: RunSettings) -> Classification:
    return cast(Classification, run_trial(settings))


def link_to(page: str, settings: RunSettings, **more: Any) -> Link:
    return Link(page, {**settings.flat(), **more, "run": 1})


def accuracy(run: Run, method: str | None = None) -> float:
    return run.scores[method or run.settings.method]["accuracy"]


def beside_no_transfer(name: str, run: Run) -> str:
    own = accuracy(run)
    baseline = accuracy(run, BASELINE)
    return f"{name} gets **{own:.0%}** of the target right; no transfer gets {baseline:.0%}."


def film_settings(seed: int = 0, fame: float = 0.0, **parameters: Any) -> RunSettings:
    quick = {"n_factors": 8, "n_epochs": EPOCHS, "learning_rate": 0.05}
    return RunSettings(
        "synthetic-ratings", "stl", quick | parameters, {"n_users": 400, "fame": fame}, seed=seed
    )


def film_task(settings: RunSettings) -> RatingTask:
    return cast(RatingTask, build_task(settings))


def fitted(settings: RunSettings, task: RatingTask) -> Any:
    return build_model(settings).fit(task.labelled, task.unlabeled)

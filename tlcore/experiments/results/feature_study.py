"""One task and one method, on hand-made features and on pretrained ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Event
from typing import cast

import numpy as np
import pandas as pd

from tlcore.data.maps import survey
from tlcore.experiments.classification import Classification
from tlcore.experiments.runner import make_trial
from tlcore.experiments.trial import aside
from tlcore.features.registry import feature_defaults, features_name, is_pretrained
from tlcore.methods.shared.progress import scale_progress
from tlcore.methods.steps import Step


@dataclass(frozen=True)
class Space:
    scores: dict[str, dict[str, float]]  # by method key, the baseline too
    points: pd.DataFrame  # domain, label, x, y
    gap: float  # the mean distance from a source to the target


class FeatureStudy:
    """`spaces` gets the hand-made features first, then the pretrained ones."""

    def __init__(self, trial: Classification) -> None:
        self.trial, self.spaces = trial, dict[str, Space]()

    def steps(self, stop: Event) -> Iterator[Step]:
        trial, data = self.trial, self.trial.task.data
        plain = feature_defaults(data.kind)["features"]
        other = replace(
            trial.task, data=data.with_features(plain if is_pretrained(data.features) else "pretrained")
        )
        again = make_trial(replace(trial.settings, against=()), task=other, budget=trial.budget)
        for step in scale_progress(0, 0.95, again.steps(stop)):
            yield aside(step, step.phase if step.phase != "train" else "fitting")
        if not stop.is_set():
            yield Step(phase="drawing the maps", progress=0.95)
            trials = sorted(
                [trial, cast(Classification, again)], key=lambda each: is_pretrained(each.task.data.features)
            )
            self.spaces = {
                features_name(each.task.data.features, data.kind).capitalize(): _space(each)
                for each in trials
            }


def _space(trial: Classification) -> Space:
    task = trial.task
    points, distances = survey(task.data, lambda rows: task.data.X[rows])
    labels = task.data.labels.copy()
    labels[task.target_rows] = np.where(task.scored, task.truth, trial.predictions)
    return Space(
        trial.run.scores,
        points.assign(label=labels[points["row"]]),
        float(distances.loc[list(task.sources), task.target].mean()),
    )

"""What the runs of classifiers and of regressors share: a target, its sources, and their features."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainTask
from tlcore.experiments.settings import RunSettings, build_model
from tlcore.experiments.trial import Trial
from tlcore.features.registry import FEATURES, TRY_PRETRAINED, is_pretrained
from tlcore.methods.steps import Step
from tlcore.notes import Note
from tlcore.pipeline.estimator import BasePipeline
from tlcore.pipeline.labelling import beside

MANY_ROWS = 50_000
SAMPLED_ROWS = 4000


class DomainTrial(Trial):
    """What it has `fitted` are pipelines."""

    PIPELINE: ClassVar[type[BasePipeline]]
    HELD_OUT: ClassVar[str]  # the name of that column of the predictions
    task: DomainTask

    @property
    def pipeline(self) -> Any:
        return self.fitted[self.method]

    @property
    def model(self) -> Any:
        return self.pipeline.method_

    @property
    def predictions(self) -> Any:
        return self.last_steps[self.method].predictions

    @property
    def baseline_predictions(self) -> Any:
        return self.last_steps[self.kind.baseline].predictions

    @cached_property
    def unlabelled_rows(self) -> np.ndarray:
        """The places of the target's rows whose labels the fit does not see."""
        return np.flatnonzero(pd.isna(self.task.data.labels[self.task.target_rows]))

    def iter_fit(self, pipeline: BasePipeline) -> Iterator[Step]:
        data = self.task.data
        return pipeline.iter_fit_featured(data.featured, data.labels, data.domains, data.roles)

    def predictions_table(self, answers: Mapping[int, str] | None = None) -> pd.DataFrame:
        """Lay out the target's rows, in their own order and with their own columns, and then the results.

        A person's label or value stands as the prediction, with a confidence of 1.
        `answers` came after the fit.
        """
        task = self.task
        given = task.data.labels[task.target_rows]
        for place, label in (answers or {}).items():
            given[place] = label
        is_given = ~pd.isna(given)
        results = {"prediction": np.where(is_given, given, self.predictions)}
        spread = self.pipeline.model().columns(self.predictions, self._spread())
        results |= {name: spread[name] for name in ("low", "high") if name in spread}
        if is_given.any():
            results["labelled_by"] = np.where(is_given, "person", "model")
        results["baseline_prediction"] = np.where(is_given, given, self.baseline_predictions)
        if task.scored.any() and self.user_data is None:  # a user's own rows already hold them
            results[self.HELD_OUT] = task.truth
        results |= spread
        if "confidence" in results:
            results["confidence"][is_given] = 1.0
        return beside(task.data.rows.iloc[task.target_rows], results)

    def _spread(self) -> np.ndarray:
        """Give the target's scores by class, or its intervals."""
        raise NotImplementedError

    def _conclude(self) -> None:
        facts = self.facts
        facts.notes += self.pipeline.notes()
        facts.choice = getattr(self.model, "choice_", None)
        facts.explanation = getattr(self.model, "explanation_", None)

    def _prepare(self) -> None:
        task = self.task
        data = task.data
        facts = self.facts
        self._check_memory_early()
        if self.user_data and FEATURES[data.kind] and not is_pretrained(data.features):
            facts.notes.append(Note.remark("try-pretrained", TRY_PRETRAINED))
        facts.sources = list(task.sources)
        facts.target = task.target
        facts.rows, facts.features = data.X.shape
        facts.target_rows = len(task.truth)
        facts.has_truth = bool(task.scored.any())

    def _check_memory_early(self) -> None:
        """From a sample's features, so that a table too large is refused before it takes time or memory."""
        task = self.task
        n_rows = len(task.data.labels)
        if n_rows < MANY_ROWS or task.data.raw is None:  # a sweep's worker gets only the features
            return
        rows = np.sort(np.random.default_rng(0).choice(n_rows, SAMPLED_ROWS, replace=False))
        sample = replace(task, data=task.data.take(rows))
        try:
            sample.size()
        except ValueError:  # the sample lacks a class or a domain. The check on all rows follows anyway
            return
        self.budget.check_memory(self.settings, sample, n_rows / SAMPLED_ROWS)

    def _fit(self, settings: RunSettings) -> Iterator[Step]:
        pipeline = self.PIPELINE(method=build_model(settings, self.task.target))
        steps = self.iter_fit(pipeline)
        self.fitted[settings.method] = pipeline
        pipeline.method = settings.method
        return steps

"""Classification as a kind of task: any classifier's run, beside the no-transfer baseline."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tlcore.data.catalog import DOMAIN_SETS
from tlcore.data.domains import DomainSet, DomainTask, make_task
from tlcore.data.readers import read_domains
from tlcore.experiments import scoring
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.run import ClassFacts, Row
from tlcore.experiments.settings import DOMAIN_SPLIT, RunSettings
from tlcore.experiments.trial import Kind
from tlcore.methods.auto.candidates import is_table
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.registry import BASELINE, TABLE_BASELINE
from tlcore.methods.shared.divergence import TESTED_ROWS, domain_test, mmd, one_class, unlike_sources
from tlcore.methods.shared.goals import F1
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.steps import Step
from tlcore.parameters import defaults_of
from tlcore.pipeline.estimator import TransferPipeline

LARGE_DISAGREEMENT = 0.25  # with the baseline: worth a warning when there are no labels to judge by


class Classification(DomainTrial):
    REFERENCES = (BASELINE,)
    BASELINES = (TABLE_BASELINE,)
    PIPELINE = TransferPipeline
    HELD_OUT = "held_out_label"

    def inputs(self, rows: np.ndarray) -> Matrix:
        """What the method sees of those of the target's rows."""
        return self.pipeline.inputs_.join([self.task.data.X[self.task.target_rows[rows]]])

    def adapted(self, rows: np.ndarray) -> Matrix:
        """Those of the data's rows, where a method that has `adapted_rows` has moved them."""
        X = self.pipeline.inputs_.join([self.task.data.X[rows]])
        return self.model.adapted_rows(X, np.isin(rows, self.task.target_rows))

    def shift_scores(self) -> Row:
        """Measure the shift. A measure after adaptation has the same measure before it as its baseline."""
        task = self.task
        seed = self.settings.seed
        sources = np.flatnonzero(pd.Index(task.data.domains).isin(task.sources) & pd.notna(task.data.labels))
        rows = np.concatenate([self.sample(side, TESTED_ROWS) for side in (sources, task.target_rows)])
        is_target = np.isin(rows, task.target_rows)

        def measured(X: Matrix) -> Row:
            sides = X[~is_target], X[is_target]
            return {"domain_auc": domain_test(*sides, random_state=seed).auc, "mmd": mmd(*sides, seed)}

        scores = measured(task.data.X[rows])
        if hasattr(self.model, "adapted_rows"):
            for name, score in measured(self.adapted(rows)).items():
                scores |= {f"{name}_after": score, f"baseline_{name}_after": scores[name]}
        return scores

    def match(self, predictions: np.ndarray, rows: np.ndarray) -> float:
        """Accuracy on those of the target's rows; without labels, agreement with the baseline."""
        if not self.facts.has_truth:
            return np.mean(predictions == self.baseline_predictions[rows])
        return np.sum(predictions == self.task.truth[rows]) / max(1, self.task.scored[rows].sum())

    def _prepare(self) -> None:
        super()._prepare()
        if self.facts.has_truth:
            self.facts.majority = float(pd.Series(self.task.truth).value_counts(normalize=True).max())

    def _can_compare(self, method: str) -> bool:
        """On a user's table, a run's scores stand beside those of both plain learners."""
        if method not in self.BASELINES or method in self.settings.against:
            return True
        return self.user_data is not None and is_table(
            self.task.data.X, self.fitted[BASELINE].inputs_.blocks()
        )

    def _step_scores(self, method: str, step: Step, before: Step | None) -> Row:
        flips = np.sum(step.predictions != before.predictions) if before else None
        return {**self._matches(step.predictions), "flips": flips}

    def _scores(self, method: str) -> Row:
        model = self.fitted[method].method_
        predictions = self.last_steps[method].predictions
        scores = self._matches(predictions)
        if self.facts.has_truth:
            goal = self.model.tuned_goal()
            positive = self.model.classes_[goal.positive] if goal.name == F1 else None
            scores |= scoring.class_scores(self.task, predictions, model, positive)
        if hasattr(model, "n_support_"):
            X = self.task.data.X[self.task.target_rows]
            start = time.perf_counter()
            model.predict(X)
            scores["predict_seconds"] = time.perf_counter() - start
            scores["support_vectors"] = model.n_support_.mean()
        return scores

    def _matches(self, predictions: Any) -> Row:
        rows = self.unlabelled_rows
        row = {"agreement": np.mean(predictions[rows] == self.baseline_predictions[rows])}
        if self.facts.has_truth:
            row["accuracy"] = self.match(predictions[rows], rows)
        return row

    def _spread(self) -> np.ndarray:
        return self.model.target_scores_

    def _conclude(self) -> None:
        super()._conclude()
        rows = self.unlabelled_rows
        self.facts.predicted = {str(c): int(np.sum(self.predictions == c)) for c in self.model.classes_}
        self.facts.estimate = self.model.estimate() if len(rows) else None
        # AutoTransfer has its own of these, and a sweep has no reader for them.
        if not hasattr(self.model, "warnings_") and (self.record_charts or self.user_data):
            X = self.task.data.X
            is_labelled = pd.notna(self.task.data.labels)
            unlike = unlike_sources(X[is_labelled], X[self.task.target_rows[rows]])
            self.facts.notes += one_class(self.predictions[rows]) + unlike


def _task(data: DomainSet, settings: RunSettings, **split: Any) -> DomainTask:
    """The fit sees the labels that a user has given to the target's rows, so those are no longer scored."""
    task = make_task(data, settings.target, settings.sources, **split)
    labels = task.data.labels.copy()
    truth = task.truth.copy()
    places = [place for place, _ in settings.given_labels]
    labels[task.target_rows[places]] = [label for _, label in settings.given_labels]
    truth[places] = None
    return replace(task, data=replace(task.data, labels=labels), truth=truth)


CLASSIFICATION = Kind(
    title="Classification",
    estimator=DomainClassifier,
    data=DomainSet,
    datasets=DOMAIN_SETS,
    split=DOMAIN_SPLIT,
    split_defaults=defaults_of(make_task),
    make_task=_task,
    read=read_domains,
    trial=Classification,
    facts=ClassFacts,
    demonstration="demo-text",
    measures=("accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "mean_ap", "agreement", "seconds"),
    headlines=("accuracy",),
    command="classify",
    baseline=BASELINE,
    baseline_in_words="pooled logistic regression",
)

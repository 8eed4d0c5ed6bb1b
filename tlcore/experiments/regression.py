"""Regression as a kind of task: any regressor's run, beside ridge regression."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from tlcore.data.catalog import VALUE_SETS
from tlcore.data.readers import read_value_domains
from tlcore.data.values import ValueSet, ValueTask, make_value_task
from tlcore.experiments import scripts
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.facts import ValueFacts
from tlcore.experiments.run import Row, Run
from tlcore.experiments.settings import VALUE_SPLIT, RunSettings
from tlcore.experiments.trial import Kind
from tlcore.methods.registry import VALUE_BASELINE
from tlcore.methods.regression.base import DomainRegressor, rmse
from tlcore.methods.regression.intervals import intervals_around
from tlcore.methods.steps import Step
from tlcore.notes import warning
from tlcore.parameters import defaults_of
from tlcore.pipeline.labelling import beside
from tlcore.pipeline.regression import TransferRegressor
from tlcore.pipeline.value_model import ValuePrediction
from tlcore.wording import amount


class Regression(DomainTrial[ValueTask]):
    REFERENCES = (VALUE_BASELINE,)
    PIPELINE = TransferRegressor

    def predictions_table(self) -> pd.DataFrame:
        """The target's rows with their own columns, then the results. A given value stands as it is."""
        task, intervals = self.task, intervals_around(self.predictions, self.model.target_margins_)
        results = ValuePrediction(self.predictions, intervals, []).columns()
        if (is_given := ~np.isnan(task.data.labels[task.target_rows])).any():
            results["labelled_by"] = np.where(is_given, "person", "model")
        results["baseline_prediction"] = self.baseline_predictions
        if task.scored.any() and self.user_data is None:  # a user's own rows already hold their values
            results["held_out_value"] = task.truth
        return beside(task.data.rows.iloc[task.target_rows], results)

    def _prepare(self) -> None:
        super()._prepare()
        self.run.facts.outcome = self.task.data.outcome

    def _step_scores(self, method: str, step: Step, before: Step | None) -> Row:
        return self._errors(step.predictions)

    def _errors(self, predictions: Any) -> dict[str, float]:
        if not self.run.facts.has_truth:
            return {}
        truth = self.task.truth[self.task.scored]
        errors = predictions[self.task.scored] - truth
        scores = {"rmse": rmse(errors), "mae": float(np.abs(errors).mean())}
        return scores | ({"r2": float(r2_score(truth, truth + errors))} if np.ptp(truth) else {})

    def _scores(self, method: str) -> dict[str, float]:
        model, predictions = self.fitted[method].method_, self.last_steps[method].predictions
        scores = self._errors(predictions) | {"left_out_rmse": model.left_out_rmse_}
        if self.run.facts.has_truth:
            is_inside = np.abs(self.task.truth - predictions) <= model.target_margins_
            scores["interval_coverage"] = float(is_inside[self.task.scored].mean())
        return scores | {"interval_width": 2 * float(model.target_margins_[self.unlabelled_rows].mean())}

    def _conclude(self) -> None:
        facts, model = self.run.facts, self.model
        facts.choice, facts.explanation = (getattr(model, name, None) for name in ("choice_", "explanation_"))
        facts.notes += map(warning, model.doubts_)


def intervals_in_words(run: Run) -> str:
    scores = run.scores[run.settings.method]
    held = f" They hold {scores['interval_coverage']:.0%} of the true values." if run.facts.has_truth else ""
    return (
        f"Each prediction has a 90% interval, of ± {amount(scores['interval_width'] / 2)} on average.{held}"
    )


def _task(data: ValueSet, settings: RunSettings, **split: Any) -> ValueTask:
    return make_value_task(data, settings.target, settings.sources, **split)


REGRESSION = Kind(
    title="Regression",
    estimator=DomainRegressor,
    data=ValueSet,
    datasets=VALUE_SETS,
    split=VALUE_SPLIT,
    split_defaults=defaults_of(make_value_task),
    make_task=_task,
    read=read_value_domains,
    trial=Regression,
    facts=ValueFacts,
    script=scripts.regressing,
    measures=("rmse", "mae", "r2", "interval_coverage", "interval_width", "left_out_rmse", "seconds"),
    headlines=("rmse",),
    command="regress",
    baseline=VALUE_BASELINE,
    baseline_in_words="pooled ridge regression",
)

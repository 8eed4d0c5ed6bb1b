"""Regression as a kind of task: any regressor's run, beside ridge regression."""

from typing import Any, cast

import numpy as np
from sklearn.metrics import r2_score

from tlcore.data.catalog import VALUE_SETS
from tlcore.data.domains import DomainTask, ValueSet, make_value_task
from tlcore.data.readers import read_value_domains
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.run import Row, Run, ValueFacts
from tlcore.experiments.scoring import errors_of
from tlcore.experiments.settings import VALUE_SPLIT, RunSettings
from tlcore.experiments.trial import Kind
from tlcore.methods.registry import VALUE_BASELINE
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.steps import Step
from tlcore.notes import amount
from tlcore.parameters import defaults_of
from tlcore.pipeline.estimator import TransferRegressor


class RegressionTrial(DomainTrial):
    REFERENCES = (VALUE_BASELINE,)
    PIPELINE = TransferRegressor
    HELD_OUT = "held_out_value"

    def _spread(self) -> np.ndarray:
        return self.model.intervals_.around(self.predictions, self.model.target_margins_)

    def _prepare(self) -> None:
        super()._prepare()
        self.facts.outcome = cast(ValueSet, self.task.data).outcome

    def _step_scores(self, method: str, step: Step, before: Step | None) -> Row:
        return self._errors(step.predictions)

    def _errors(self, predictions: Any) -> Row:
        if not self.facts.has_truth:
            return {}
        truth = self.task.truth[self.task.scored]
        predicted = predictions[self.task.scored]
        return errors_of(predicted, truth) | ({"r2": r2_score(truth, predicted)} if np.ptp(truth) else {})

    def _scores(self, method: str) -> Row:
        model = self.fitted[method].method_
        predictions = self.last_steps[method].predictions
        scores = self._errors(predictions) | {"left_out_rmse": model.left_out_rmse_}
        low, high = model.intervals_.around(predictions, model.target_margins_).T
        truth = self.task.truth
        if len(rows := self.unlabelled_rows[~np.isnan(low[self.unlabelled_rows])]):
            scores["interval_width"] = (high - low)[rows].mean()
            if self.facts.has_truth:
                scores["interval_coverage"] = ((low <= truth) & (truth <= high))[rows].mean()
        return scores


def intervals_in_words(run: Run) -> str:
    scores = run.own_scores
    if "interval_width" not in scores:
        return "No prediction has an interval."
    held = f" They hold {scores['interval_coverage']:.0%} of the true values." if run.facts.has_truth else ""
    return f"The 90% intervals are {amount(scores['interval_width'])} wide on average.{held}"


def _task(data: ValueSet, settings: RunSettings, **split: Any) -> DomainTask:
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
    trial=RegressionTrial,
    facts=ValueFacts,
    demonstration="homes",
    measures=("rmse", "mae", "r2", "interval_coverage", "interval_width", "left_out_rmse", "seconds"),
    headlines=("rmse",),
    command="regress",
    baseline=VALUE_BASELINE,
    baseline_in_words="pooled ridge regression",
)

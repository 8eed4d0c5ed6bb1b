"""Ratings as a kind of task: any recommender's run, beside its baselines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tlcore.data.catalog import RATING_SETS
from tlcore.data.ratings import RatingSet, RatingTask, split_ratings
from tlcore.data.readers import Table, read_ratings
from tlcore.errors import InputError
from tlcore.experiments import scoring
from tlcore.experiments.run import RatingFacts, Row, plain
from tlcore.experiments.scoring import LIST_MEASURES, list_scores, rating_errors
from tlcore.experiments.settings import AVERAGES, RATING_SPLIT, RunSettings, build_model
from tlcore.experiments.trial import Kind, Trial
from tlcore.methods.lookup import find_method
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.registry import LIST_BASELINE, RATING_BASELINE
from tlcore.methods.steps import Step
from tlcore.parameters import defaults_of

TEST_ROWS = 25_000  # scored after every step; final scores take all
READINGS = 10  # of sTL's gradient in its last round, which is judged; each costs more than an epoch


class Recommendation(Trial):
    BASELINES = (LIST_BASELINE, RATING_BASELINE)
    task: RatingTask

    def _prepare(self) -> None:
        task = self.task
        facts = self.facts
        self._test = task.test.iloc[self.sample(len(task.test), TEST_ROWS)]
        self._predictors: dict[str, Any] = {}
        facts.labelled = len(task.labelled)
        facts.unlabelled = len(task.unlabeled)
        facts.test = len(task.test)
        facts.top = task.top
        facts.liked_above = scoring.liked_above(task)

    def _fit(self, settings: RunSettings) -> Iterator[Step]:
        model = self.fitted[settings.method] = build_model(settings)
        facts = self.facts
        for step in model.iter_fit(self.task.labelled, self.task.unlabeled):
            epoch = step.metrics.get("epoch", 1)
            stride = (
                facts.n_epochs // READINGS * (1 if step.metrics.get("round") == facts.n_rounds else READINGS)
            )
            is_read = epoch == 1 or (facts.n_epochs - epoch) % (stride or 1) == 0
            yield step if is_read else replace(step, inspect=list)

    def _step_scores(self, method: str, step: Step, before: Step | None) -> Row:
        model = self.fitted[method]
        if method == self.method:
            vars(self.facts).update(plain({n: v for n, v in model.choices_.items() if v is not None}))
        ends_round = "epoch" in step.metrics and step.metrics["epoch"] == model.choices_.get("n_epochs")
        is_drawn = self.record_charts and method in (self.method, *self.settings.against)
        if (
            self._test.empty
            or not model.predicts_ratings_
            or not (is_drawn or ends_round or step.progress == 1)
        ):
            return {}
        if method not in self._predictors:
            self._predictors[method] = model.predictor(self._test)
        return scoring.errors_of(self._predictors[method](), self._test["rating"])

    def _scores(self, method: str) -> Row:
        model = self.fitted[method]
        return rating_errors(model, self.task.test) | list_scores(model, self.task, self.settings.seed)

    def _conclude(self) -> None:
        task = self.task
        r0 = self.facts.r0
        self.facts.notes += self.model.notes()
        if len(task.hidden) and self.model.predicts_ratings_ and "r0" in self.model.choices_:
            picks = scoring.with_hidden(self.model.likely_positive_, task)
            self.facts.base_rate = float((task.hidden["rating"] > r0).mean())
            if len(picks):
                self.run.scores[AVERAGES] = scoring.control_scores(task, picks["rating"].count(), r0)
                self.run.scores[self.method] |= scoring.pick_quality(picks["rating"], task, r0)

    def _can_compare(self, method: str) -> bool:
        lacks_ratings = self.task.labelled.empty and find_method(method).estimator.NEEDS_RATINGS
        return not (self.task.test.empty or lacks_ratings)


def _task(data: RatingSet, settings: RunSettings, **split: Any) -> RatingTask:
    if settings.target is not None or settings.sources is not None:
        raise InputError("Ratings have no target and no sources. Leave them out.", "target")
    return split_ratings(data, **split)


def _read(tables: list[Table]) -> RatingSet:
    if len(tables) > 2:
        raise InputError("Give one table of ratings, and at most one more of unlabelled pairs.", "data")
    return read_ratings(tables[0], tables[1] if len(tables) > 1 else None)


RATINGS = Kind(
    title="Ratings",
    estimator=RecommenderBase,
    data=RatingSet,
    datasets=RATING_SETS,
    split=RATING_SPLIT,
    user_split={"unlabeled_share": 0.0, "test_share": 0.0},  # recommendations should use every rating
    split_defaults=defaults_of(split_ratings),
    make_task=_task,
    read=_read,
    trial=Recommendation,
    facts=RatingFacts,
    demonstration="synthetic-ratings",
    measures=("rmse", "mae", *LIST_MEASURES, "precision", "recall", "seconds"),
    headlines=("rmse", "ndcg"),
    command="recommend",
    baseline=RATING_BASELINE,
    measure_baselines=dict.fromkeys(LIST_MEASURES, LIST_BASELINE)
    | {"precision": AVERAGES, "recall": AVERAGES},
    baseline_in_words="matrix factorisation for errors, popularity for lists, and averages only for picks",
)

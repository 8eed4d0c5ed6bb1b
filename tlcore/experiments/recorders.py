"""What the live charts need beyond a run's scores. A sweep or a command records none of it."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tlcore.data.maps import map_rows
from tlcore.experiments.facts import Map, ShownPairs, Voter
from tlcore.experiments.rating_scores import with_hidden
from tlcore.experiments.run import Row, plain
from tlcore.experiments.settings import load_data
from tlcore.experiments.trial import Recorder
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.contributions import estimated_worth, shapley_values
from tlcore.methods.dam.estimator import AdaptationStep, DomainAdaptationMachine
from tlcore.methods.psf.estimator import PSFMSTL, GuessStep, PowerSetStep
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.steps import TRAIN, Step
from tlcore.pipeline.estimator import TransferPipeline
from tlcore.progress import track

MAP_TARGET_ROWS, MAP_SOURCE_ROWS = 400, 200
SUBSET_ROWS = 2000  # of the target, on which each subset is scored at every step
HISTOGRAM_PAIRS, BINS, SHOWN_PAIRS = 10_000, 45, 150


class MapRecorder(Recorder):
    """Some rows of the sources and the target on a plane, and the target's labels at each step."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        data: Any = load_data(trial.settings, trial.user_data)
        self.facts.domains = data.domain_names  # a domain's colour follows its place among all domains
        task = trial.task
        taught = np.setdiff1d(np.flatnonzero(~pd.isna(task.data.labels)), task.target_rows)
        self._target = trial.sample(trial.unlabelled_rows, MAP_TARGET_ROWS)
        self._rows = np.concatenate([task.target_rows[self._target], trial.sample(taught, MAP_SOURCE_ROWS)])

    def observe(self, step: Step) -> Row:
        if step.predictions is None:
            return {}
        classes = self.trial.model.classes_
        self.facts.classes = plain(classes)
        if self.trial.run.history:  # after the first point, which must not wait for it
            self._place()
        return {"shown": pd.Index(classes).get_indexer(step.predictions[self._target])}

    def finish(self) -> None:
        self._place()
        if hasattr(self.trial.model, "adapted_rows"):
            X = self.trial.pipeline.inputs_.join([self.trial.task.data.X[self._rows]])
            is_target = np.arange(len(self._rows)) < len(self._target)
            self.facts.adapted_maps = self._maps(self.trial.model.adapted_rows(X, is_target))

    def _place(self) -> None:
        if self.facts.map is None:
            self.facts.map, self.facts.source_map = self._maps(self.trial.task.data.X[self._rows])

    def _maps(self, X: Matrix) -> list[Map]:
        task, count, points = self.trial.task, len(self._target), map_rows(X).round(4).tolist()
        target = Map(points[:count], task.truth[self._target].tolist())
        return [target, Map(points[count:], task.data.labels[self._rows[count:]].tolist())]


class VoterRecorder(Recorder):
    def observe(self, step: Step) -> Row:
        if isinstance(step, AdaptationStep):
            self.facts.classifiers = [Voter(**plain(vars(each))) for each in step.classifiers]
            self.facts.n_classifiers = step.n_classifiers
        return {}


class SubsetRecorder(Recorder):
    """Each subset of the sources within the joint model, and trained alone."""

    def observe(self, step: Step) -> Row:
        trial, model, rows = self.trial, self.trial.model, self.trial.unlabelled_rows
        if isinstance(step, GuessStep) and self.facts.has_truth:
            self.facts.first_guess = trial.match(step.guesses[rows], rows)
        if not isinstance(step, PowerSetStep):
            return {}
        if not trial.run.history:
            self._checked = trial.sample(rows, SUBSET_ROWS)
            self._checked_X = trial.inputs(self._checked)
            self.facts.subsets = plain(model.subsets_)
        joint = [trial.match(each, self._checked) for each in model.predict_by_subset(self._checked_X)]
        row: Row = {"subset_objectives": step.subset_objectives, "joint": joint}
        if model.n_init > 1:
            labels = model.restart_labels_[:, rows]
            row["starts"] = [trial.match(each, rows) for each in labels]
            row["starts_agree"] = (labels == labels[0]).all(axis=0).mean()
        return row

    def finish(self) -> None:
        trial, subsets, last = self.trial, self.trial.model.subsets_, {}
        curves = self.facts.alone = [[] for _ in subsets]
        # Each runs exactly as long as the joint model did.
        as_long = {"max_iter": trial.model.n_iter_, "tol": 0.0, "stopping": None, "subset_weights": None}
        for subset, curve in track(list(zip(subsets, curves, strict=True)), "training each subset alone"):
            alone = TransferPipeline(method=clone(trial.model).set_params(subsets=[subset], **as_long))
            for step in trial.iter_fit(alone):
                if step.predictions is not None:
                    last[subset] = step.predictions
                    curve.append(trial.match(step.predictions[self._checked], self._checked))
        if len(subsets) == 2 ** len(trial.task.sources) - 1:
            self.facts.contributions = plain(self._contributions(last))

    def _contributions(self, predictions: dict[Any, np.ndarray]) -> dict[str, float]:
        """Shapley values. With no source at all, one can only guess."""
        task, data, rows = self.trial.task, self.trial.task.data, self.trial.unlabelled_rows
        if self.facts.has_truth:
            worth = {subset: self.trial.match(labels[rows], rows) for subset, labels in predictions.items()}
        else:
            worth = estimated_worth(data.X, data.labels, data.domains, task.target, predictions)
        return dict(shapley_values(task.sources, worth, 1 / len(self.trial.model.classes_)))


class ValueRecorder(Recorder):
    """Some of the target's rows: their true values and intervals, and their predictions at each step."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        self._rows = trial.sample(trial.unlabelled_rows, MAP_TARGET_ROWS)
        self.facts.true_values = plain(trial.task.truth[self._rows])

    def observe(self, step: Step) -> Row:
        if step.predictions is None:
            return {}
        if not self.trial.run.history:
            self.facts.baseline_values = plain(self.trial.baseline_predictions[self._rows])
            self.facts.margins = plain(self.trial.model.target_margins_[self._rows])
        return {"shown": step.predictions[self._rows]}


class PreferenceRecorder(Recorder):
    """The predicted ratings of the unlabelled pairs: their histogram, and some of them by name."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        task, random = trial.task, np.random.default_rng(trial.settings.seed)
        self._pairs = task.unlabeled.iloc[random.permutation(len(task.unlabeled))[:HISTOGRAM_PAIRS]]
        self.facts.edges = np.histogram_bin_edges(task.labelled["rating"], BINS).tolist()
        if len(self._pairs):
            shown = with_hidden(self._pairs.iloc[:SHOWN_PAIRS], task)
            titles = [str(task.data.titles.get(item, item)) for item in shown["item"]]
            self.facts.shown = ShownPairs(titles, plain(shown["rating"].to_numpy()))

    def observe(self, step: Step) -> Row:
        if (
            step.phase != TRAIN
            or self._pairs.empty
            or self.trial.model.choices_.get("r0") is None
            or not self.trial.model.predicts_ratings_
        ):
            return {}
        scores = self.trial.model.score_pairs(self._pairs)["score"].to_numpy()
        return {
            "histogram": np.histogram(scores, self.facts.edges)[0],
            "shown": scores[:SHOWN_PAIRS].round(3),
        }


# A method gets the recorders of all its base classes.
RECORDERS: dict[type, type[Recorder]] = {
    DomainClassifier: MapRecorder,
    PSFMSTL: SubsetRecorder,
    DomainAdaptationMachine: VoterRecorder,
    DomainRegressor: ValueRecorder,
    RecommenderBase: PreferenceRecorder,
}

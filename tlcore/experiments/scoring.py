"""The measures, and the only place where predictions, picks and lists meet the held-out answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import average_precision_score, f1_score, precision_recall_fscore_support, roc_auc_score

from tlcore.data.domains import DomainTask
from tlcore.data.ratings import PAIR, RatingTask
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.ranking.feedback import pair_matrix
from tlcore.methods.ranking.lists import NO_ITEM, list_quality
from tlcore.methods.regression.base import rmse


class Measure(NamedTuple):
    title: str
    format: str = ".1%"  # both Python and Plotly read it
    sign: int = 1  # of a change for the better
    is_quality: bool = True  # whether falling behind the baseline in it is negative transfer
    has_unit: bool = False  # whether it is in that of the values, and so may be of any size

    def format_for(self, scores: Any) -> str:
        """For one score, or for several that stand together. A rating's error keeps its four decimals."""
        largest = pd.Series(scores, dtype=float).abs().max()
        if not (self.has_unit and 0 < largest < np.inf):
            return self.format
        power = int(np.floor(np.log10(largest)))
        return f".{np.clip((4 if power >= 0 else 3) - power, 0, 20)}f"


MEASURES = {
    "accuracy": Measure("Accuracy"),
    "balanced_accuracy": Measure("Balanced accuracy"),
    "macro_f1": Measure("Macro F1"),
    "f1": Measure("F1 of the class to find"),
    "roc_auc": Measure("ROC AUC", ".3f"),
    "mean_ap": Measure("Mean AP"),
    "agreement": Measure("Agreement with the baseline", is_quality=False),
    "rmse": Measure("Test RMSE", ".4f", -1, has_unit=True),
    "mae": Measure("Test MAE", ".4f", -1, has_unit=True),
    "r2": Measure("Test R²", ".3f"),
    "interval_coverage": Measure("Values within the 90% interval", is_quality=False),
    "interval_width": Measure("Mean width of the interval", ".4f", -1, False, True),
    "left_out_rmse": Measure("RMSE on left-out rows", ".4f", -1, False, True),
    "ndcg": Measure("NDCG at N", ".4f"),
    "list_precision": Measure("Precision at N"),
    "list_recall": Measure("Recall at N"),
    "coverage": Measure("Coverage", is_quality=False),
    "precision": Measure("Precision of the picks", is_quality=False),
    "recall": Measure("Recall of the picks", is_quality=False),
    "domain_auc": Measure("Domain classifier's AUC", ".3f", -1, False),
    "domain_auc_after": Measure("Domain classifier's AUC after adaptation", ".3f", -1, False),
    "mmd": Measure("MMD", ".3f", -1, False),
    "mmd_after": Measure("MMD after adaptation", ".3f", -1, False),
    "support_vectors": Measure("Support vectors a class", ".0f", -1, False),
    "seconds": Measure("Fit, seconds", ".2f", -1, False),
    "predict_seconds": Measure("Prediction, seconds", ".4f", -1, False),
    "objective_fall": Measure("Fall of the objective, as a share of its start", is_quality=False),
    "objective_rises": Measure("Steps at which the objective rose", ".1f", -1, False),
    "rescaled_objective_fall": Measure("Fall of the rescaled objective, as a share", is_quality=False),
    "rescaled_objective_rises": Measure("Steps at which the rescaled objective rose", ".1f", -1, False),
}
SHIFT_MEASURES = ("domain_auc", "domain_auc_after", "mmd", "mmd_after")  # taken only when asked for
TITLES = {name: measure.title for name, measure in MEASURES.items()}


def class_scores(task: DomainTask, predictions: Any, model: Any, positive: Any) -> dict[str, float]:
    """Over the target's rows whose labels were held out. With a `positive` class, also its F1."""
    truth = task.truth[task.scored]
    predicted = predictions[task.scored].astype(object)
    _, recalls, f1s, _ = precision_recall_fscore_support(
        truth, predicted, labels=pd.unique(truth), zero_division=0
    )
    scores = {"balanced_accuracy": recalls.mean(), "macro_f1": f1s.mean()}
    if len(recalls) > 1:
        scores["roc_auc"] = by_class(task, model, roc_auc_score).mean()
    scores["mean_ap"] = by_class(task, model, average_precision_score).mean()
    if positive is not None:
        scores["f1"] = f1_score(truth == positive, predicted == positive, zero_division=0)
    return scores


def by_class(task: DomainTask, model: Any, measure: Callable[..., float]) -> pd.Series:
    """Each held-out class against the rest. One that the model never saw ranks all rows alike."""
    truth = task.truth[task.scored]
    scores = pd.DataFrame(model.target_scores_[task.scored], columns=model.classes_)
    held_out = scores.reindex(columns=sorted(set(truth)), fill_value=0)
    return held_out.apply(lambda column: measure(truth == column.name, column))


def confusion(task: DomainTask, predictions: np.ndarray) -> pd.DataFrame:
    """True classes x predicted classes."""
    truth = task.truth[task.scored]
    predicted = predictions[task.scored].astype(object)
    labels = sorted({*truth, *predicted})
    return pd.crosstab(truth, predicted).reindex(index=labels, columns=labels, fill_value=0)


def share_interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    interval = stats.binomtest(hits, total).proportion_ci(method="wilson")
    return interval.low, interval.high


LIST_MEASURES = ("ndcg", "list_precision", "list_recall", "coverage")
MOST_USERS = 5000  # whose lists are measured
# Of the averages: each is taken as if it had this many more ratings at the mean.
DAMPING = 5
PASSES = 10


def rating_errors(model: RecommenderBase, test: pd.DataFrame) -> dict[str, float]:
    if test.empty or not model.predicts_ratings_:
        return {}
    return errors_of(model.predictor(test)(), test["rating"])


def errors_of(predicted: np.ndarray, truth: Any) -> dict[str, float]:
    errors = predicted - np.asarray(truth)
    return {"rmse": rmse(errors), "mae": float(abs(errors).mean())}


def with_hidden(pairs: pd.DataFrame, task: RatingTask) -> pd.DataFrame:
    """Adds the column `rating`: the hidden rating of each pair, or NaN."""
    return pairs.merge(task.hidden, on=PAIR, how="left") if len(task.hidden) else pairs.assign(rating=np.nan)


def pick_quality(picked: pd.Series, task: RatingTask, r0: float) -> dict[str, float]:
    """`picked` holds the hidden ratings of some picks. A pick is right if its rating is above r0."""
    positives = (task.hidden["rating"] > r0).sum()
    hits = (picked > r0).sum()
    checked = picked.count()
    precision = {"precision": float(hits / checked)} if checked else {}
    return precision | ({"recall": float(hits / positives)} if positives else {})


def control_scores(task: RatingTask, count: int, r0: float) -> dict[str, float]:
    """Of user and item averages alone, which pick the `count` hidden ratings that they expect to be best."""
    expected = _averages(task.labelled, pd.concat([task.hidden, task.test]))
    best = np.argsort(-expected[: len(task.hidden)], kind="stable")[:count]
    errors = errors_of(expected[len(task.hidden) :], task.test["rating"]) if len(task.test) else {}
    return errors | pick_quality(task.hidden["rating"].iloc[best], task, r0)


def _averages(labelled: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
    ratings = labelled["rating"].to_numpy(float)
    count = len(labelled)
    codes = [pd.factorize(pd.concat([labelled[role], pairs[role]]))[0] for role in PAIR]
    parts = np.zeros((2, count + len(pairs)))
    for side in [1, 0] * PASSES:
        own = codes[side][:count]
        size = codes[side].max() + 1
        rest = ratings - ratings.mean() - parts[1 - side, :count]
        parts[side] = (np.bincount(own, rest, size) / (np.bincount(own, minlength=size) + DAMPING))[
            codes[side]
        ]
    return np.clip(ratings.mean() + parts.sum(axis=0)[count:], ratings.min(), ratings.max())


def liked_above(task: RatingTask) -> float | None:
    """The mean of all the ratings, so that every fold, method and r0 is held to one standard."""
    if task.labelled.empty:
        return None
    return float(np.concatenate([each["rating"] for each in (task.labelled, task.hidden, task.test)]).mean())


def list_scores(model: RecommenderBase, task: RatingTask, seed: int = 0) -> dict[str, float]:
    """Lists, over all items that a user has not rated or clicked, should find the test's liked ones."""
    above = liked_above(task)
    test = task.test
    relevant = test if above is None else test[test["rating"] > above]
    if relevant.empty:
        return {}
    users = pd.Index(relevant["user"].unique())
    users = users[np.random.default_rng(seed).permutation(len(users))[:MOST_USERS]]
    relevant = relevant[relevant["user"].isin(users)]
    listed = pd.concat(table for _, table in model.iter_recommend(users, task.top))
    catalogue = pd.Index(pd.concat([each["item"] for each in (task.labelled, task.unlabeled, test)]).unique())

    def codes(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return users.get_indexer(pairs["user"]), catalogue.get_indexer(pairs["item"])

    lists = np.full((len(users), task.top), NO_ITEM)
    rows, items = codes(listed)
    lists[rows, listed["rank"] - 1] = items
    quality = list_quality(lists, pair_matrix(*codes(relevant), (len(users), len(catalogue))))
    means = [quality[name].mean() for name in ("ndcg", "precision", "recall")]
    return dict(zip(LIST_MEASURES, [*means, len(np.unique(items)) / len(catalogue)], strict=True))

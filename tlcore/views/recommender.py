"""What every recommender shows: its errors, its lists and its likely-positive items."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler
from plotly.graph_objects import Figure

from tlcore.data.ratings import RatingTask
from tlcore.experiments.results.lists import choices_in_words, is_among, list_standard
from tlcore.experiments.run import Row, Run, ShownPairs, plain
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.scoring import with_hidden
from tlcore.experiments.settings import AVERAGES, method_title
from tlcore.experiments.trial import Recorder
from tlcore.methods.lookup import find_method, is_method
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.registry import LIST_BASELINE, RATING_BASELINE
from tlcore.methods.steps import TRAIN, Step
from tlcore.notes import counted
from tlcore.plots.curves import level
from tlcore.plots.figure import BASELINE, RIVAL
from tlcore.plots.ratings import MOST_ITEMS, crossing_chart, preference_histogram
from tlcore.views.base import (
    Caption,
    Figures,
    Finding,
    Frame,
    Metric,
    Report,
    Sentences,
    View,
    in_words,
    objective_chart,
    own_curves,
    score_bars,
    score_lines,
    step_chart,
)

HISTOGRAM_PAIRS = 5000
BINS = 45
BESIDE = (
    "Matrix factorisation on the labelled ratings alone.",
    "Uses all unlabelled pairs alike, with no picks.",
)
NDCG_IS = "NDCG, from 0 to 1, says how well and how early the lists find held-out items that users liked."
GROUPS = {
    "group": ("Picked", ""),
    "picks": ("Picks", ",.0f"),
    "precision": ("Precision of the picks", ".1%"),
    "recall": ("Recall of the picks", ".1%"),
}


class PreferenceRecorder(Recorder):
    """Records the predicted ratings of the unlabelled pairs: their histogram, and one viewer's by title."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        task = trial.task
        self._own = viewers_items(task)
        sample = task.unlabeled.iloc[trial.sample(len(task.unlabeled), HISTOGRAM_PAIRS)]
        self._pairs = pd.concat([self._own, sample])
        self._predict: Any = None
        self._count = 0.0  # of all picks
        self._picked: Row = {}
        self.facts.edges = np.histogram_bin_edges(task.labelled["rating"], BINS).tolist()
        if len(self._own):
            user = str(self._own["user"].iloc[0])
            self.facts.shown = ShownPairs(
                [item_name(task, item) for item in self._own["item"]],
                plain(with_hidden(self._own, task)["rating"].to_numpy()),
                f"viewer {user}" if user.isdigit() else user,
            )

    def observe(self, step: Step) -> Row:
        model = self.trial.model
        if step.phase != TRAIN or self._pairs.empty or not picks_items(model):
            return {}
        count = step.metrics.get("picks", 0)
        if count != self._count or step.progress == 1:  # the Recommender picks at the end
            self._count = count
            self._picked = {"picked": is_among(self._own, model.likely_positive_).astype(int)}
        self._predict = self._predict or model.predictor(self._pairs)
        own, sample = np.split(self._predict(), [len(self._own)])
        return {"histogram": np.histogram(sample, self.facts.edges)[0], "shown": own.round(3), **self._picked}


def viewers_items(task: RatingTask) -> pd.DataFrame:
    """Take the unrated pairs of the user whose number of them best fills the chart.

    Of several, it is the one whose ratings vary most, and whose items thus fall on both sides of r0.
    """
    unrated = task.unlabeled[~is_among(task.unlabeled, task.labelled)]
    misfits = (unrated["user"].value_counts() - MOST_ITEMS).abs()
    variety = task.labelled.groupby("user")["rating"].std().reindex(misfits.index)
    viewer = misfits.index[np.lexsort((-variety, misfits))[:1]]
    return unrated[unrated["user"].isin(viewer)].head(MOST_ITEMS)


def picks_items(model: Any) -> bool:
    """Tell whether a recommender picks likely-positive items."""
    return model.choices_.get("r0") is not None and model.predicts_ratings_


def item_name(task: RatingTask, item: Any) -> str:
    """Give an item's title, or its id if it has none."""
    return str(task.data.titles.get(item, item))


def rating_rivals(run: Run) -> list[str]:
    """List the baseline of the rating errors, and the first of the method's rivals that predicts ratings."""
    method = run.settings.method
    rivals = find_method(method).rivals if is_method(method) else ()
    first = [key for key in rivals if find_method(key).estimator.NEEDS_RATINGS][:1]
    return [key for key in (RATING_BASELINE, *first) if key != method]


def _predicts_ratings(frame: Frame) -> bool:
    return not frame.row or any(
        frame.row.get(name) is not None for name in ("objective", "rmse", "histogram")
    )


def headline(frame: Frame) -> list[Metric]:
    run = frame.run
    metrics = []
    if _predicts_ratings(frame):
        help = "The error on held-out ratings; lower is better."
        metrics.append(Metric("Test RMSE", frame.scores.get("rmse"), ".4f", help))
        for method, help in zip(rating_rivals(run), BESIDE, strict=False):
            metrics.insert(
                1, Metric(method_title(method), run.scores.get(method, {}).get("rmse"), ".4f", help)
            )
    if "picks" in frame.row:
        metrics.append(Metric("Likely positive", frame.row["picks"], ","))
    elif frame.row:
        help = "The NDCG of listing the most popular items."
        metrics.append(Metric(f"NDCG@{run.facts.top}", frame.scores.get("ndcg"), ".3f", NDCG_IS))
        metrics.append(Metric("Popularity", baseline_score(run, "ndcg"), ".3f", help))
    return metrics


def verdict(frame: Frame) -> Sentences:
    """Judge the lists against those of the most popular items."""
    popular = baseline_score(frame.run, "ndcg")
    if "ndcg" not in frame.scores or not popular or frame.run.settings.method == LIST_BASELINE:
        return []
    ratio = frame.scores["ndcg"] / popular
    rest = f"listing the most popular items, with {ratio:.1f} times that score."
    if ratio > 1.05:
        return [Finding("Its lists beat", rest, "good")]
    return [Finding("Its lists lose to", rest, "bad") if ratio < 0.95 else Finding("Its lists match", rest)]


def figures(frame: Frame, objective: tuple[str, str] | None = None) -> Figures:
    """Draw a viewer's items, the objective and the error. `objective` has a known one's title and unit."""
    picks = _viewer_chart(frame)
    if frame.is_single or not _predicts_ratings(frame):
        errors = score_bars(frame, "rmse", "Test RMSE", "RMSE; lower is better", ".4f")
        return {"likely_positive": picks, "rmse": errors, "lists": _list_bars(frame)}
    curves = {"objective": objective_chart(frame, *objective)} if objective else own_curves(frame)
    return {"likely_positive": picks, **curves, "rmse": _error_chart(frame)}


def more_figures(frame: Frame) -> Figures:
    facts = frame.facts
    counts = list(filter(None, frame.by_step("histogram")))
    more = {"histogram": preference_histogram(facts.edges, counts, facts.r0) if counts else None}
    if frame.is_single or not _predicts_ratings(frame):
        return more
    return more | {"lists": _list_bars(frame)}


def _viewer_chart(frame: Frame) -> Figure | None:
    shown = frame.facts.shown
    if not shown or "shown" not in frame.row:
        return None
    scores = frame.by_step("shown")
    picked = frame.by_step("picked", [0] * len(shown.titles))
    title = f"Unrated items of {shown.viewer or 'many viewers'}"
    return crossing_chart(title, shown.titles, shown.ratings, scores, picked, frame.facts.r0)


def viewers_picks(frame: Frame) -> Sentences:
    """Count the picks in the viewer's chart, and check them against the hidden ratings."""
    facts = frame.facts
    if not (picked := frame.row.get("picked")) or not facts.shown:
        return []
    hidden = pd.Series(facts.shown.ratings, dtype=float)[np.array(picked, bool)]
    check = f"; the hidden ratings confirm {(hidden > facts.r0).sum()} of {hidden.count()}"
    count = f"For {facts.shown.viewer} it picked {len(hidden)} of these {len(picked)}"
    return [f"{count}{check if hidden.count() else ''}."]


def _list_bars(frame: Frame) -> Figure | None:
    title = f"Liked items found by the top {frame.facts.top}"
    return score_bars(frame, "ndcg", title, "NDCG; higher is better", ".3f")


def _error_chart(frame: Frame) -> Figure | None:
    run = frame.run
    if run.facts.test == 0:
        return None
    lines = score_lines(frame, "rmse", method_title(run.settings.method))
    for method, tint in zip(rating_rivals(run), (BASELINE, RIVAL), strict=False):
        if (rmse := run.scores.get(method, {}).get("rmse")) and method not in run.rivals:
            lines.append(level(method_title(method), rmse, frame.span, tint))
    return step_chart(frame, "Test RMSE", lines, "RMSE")


VIEW = View(
    RecommenderBase,
    [PreferenceRecorder],
    headline,
    verdict,
    figures,
    more_figures,
    holds="one user's id, and the titles, picks and true and predicted ratings of some items",
)


def about_scores(run: Run) -> Report:
    """Say what the scores were measured on, with which settings, and what they mean."""
    facts = run.facts
    used = choices_in_words(facts)
    if not used and facts.learning_rate:
        used = [
            f"Step size {facts.learning_rate:.3g}, {counted(facts.n_epochs, 'epoch')} a round, "
            f"λ = {facts.reg:.3g}, L = {facts.n_rounds}, r0 = {facts.r0:.3g}."
        ]
    sizes = (
        f"{counted(facts.labelled, 'labelled rating')}, {counted(facts.unlabelled, 'unlabelled pair')} and "
        f"{facts.test:,} held out for the test. {' '.join(used)}"
    )
    meanings = (
        f"{list_standard(facts)} Precision is the share of a list that it should find, recall the share of "
        "those that it has found, and NDCG also rewards early places. Coverage is the share of all items "
        "that are in some list. Item-kNN lists items with similar users; EASE learns how much each item "
        "speaks for each other."
    )
    return [Caption(sizes), Caption(meanings)] if facts.test else [Caption(sizes)]


def pick_scores(run: Run, groups: pd.DataFrame) -> Report:
    """Show how many of each of `pick_groups` are right, beside the control and chance."""
    if run.facts.base_rate is None:
        unchecked = "No ratings are hidden behind the unlabelled pairs, so the picks cannot be checked."
        return [in_words(groups[["group", "picks"]], GROUPS), Caption(unchecked)]
    controls = [
        {"group": "Averages only", "picks": groups["picks"].iloc[-1], **run.scores[AVERAGES]},
        {"group": "By chance", "precision": run.facts.base_rate},
    ]
    return [
        in_words(pd.concat([groups, pd.DataFrame(controls)]), GROUPS),
        Caption(
            f"A pick is right if its hidden rating is above r0 = {run.facts.r0:.3g}. Averages only is the "
            "control: it picks as many, from each user's and each item's average rating alone."
        ),
    ]


def items_table(model: Any, task: RatingTask, table: pd.DataFrame) -> Styler:
    """Put any table of items in words, with each item's title."""
    titled = {
        name: ["" if item is None else item_name(task, item) for item in table[name]]
        for name in ("item", "because")
        if name in table
    }
    columns = {
        "rank": ("Rank", ""),
        "item": ("Item", ""),
        "clicked": ("Already clicked", ""),
        "user": ("User", ""),
        "rating": ("Rating", "g"),
        "priority": ("Priority", ".3f"),
        "score": ("Predicted rating", ".2f") if model.predicts_ratings_ else ("Score", ".3g"),
        "probability": ("Chance above r0", ".0%"),
        "round": ("Round", ""),
        "hidden_rating": ("Hidden rating", "g"),
    }
    if any(titled.get("because", ())):
        columns["because"] = ("Because of" if task.labelled.empty else "Because you liked", "")
    return in_words(table.assign(**titled), columns)

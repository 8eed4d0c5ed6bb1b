"""A recommender's results as tables and in words, for pages and for export."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tlcore.experiments.recommendation import Recommendation
from tlcore.experiments.run import RatingFacts
from tlcore.experiments.scoring import MOST_USERS, pick_quality, with_hidden
from tlcore.experiments.settings import method_title
from tlcore.methods.lookup import is_method
from tlcore.notes import counted

BANDS = np.linspace(0.5, 1, 6)  # of the picks' probabilities
DECIMALS = {"score": 4, "probability": 4, "priority": 4}


def recommendation_tables(
    trial: Recommendation, users: Any, n: int, exclude_clicked: bool
) -> Iterator[tuple[float, pd.DataFrame]]:
    """The share done, and the next users' lists. No list has an item that its user rated, held out or not."""
    task = trial.task
    held = [task.hidden, task.test] if exclude_clicked or len(task.labelled) else [task.hidden]
    for done, table in trial.model.iter_recommend(users, n, exclude_clicked, pd.concat(held)):
        yield done, with_titles(table.round(DECIMALS), trial)


def recommendations_table(trial: Recommendation, users: Any, n: int, exclude_clicked: bool) -> pd.DataFrame:
    """Where clicked items stay in the lists, the column `clicked` marks them."""
    tables = recommendation_tables(trial, users, n, exclude_clicked)
    lists = pd.concat([table for _, table in tables], ignore_index=True)
    clicks = trial.task.data.unlabeled
    if exclude_clicked or clicks is None:
        return lists
    return lists.assign(clicked=is_among(lists, clicks))


def is_among(pairs: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    others = others[others["user"].isin(pairs["user"])]
    ours, theirs = (pd.MultiIndex.from_frame(table[["user", "item"]]) for table in (pairs, others))
    return ours.isin(theirs)


def order_in_words(trial: Recommendation) -> str:
    take_up = "how likely the user is to rate or click an item at all"
    if (weight := trial.facts.liking_weight) is not None:
        return (
            f"Ranked by priority: a score of {take_up}, times the chance of liking it to the power "
            f"{weight:g}. So the predicted rating need not fall with the rank."
        )
    return (
        "Ranked by predicted rating." if trial.model.predicts_ratings_ else f"Ranked by a score of {take_up}."
    )


def picks_table(trial: Recommendation) -> pd.DataFrame:
    picks = trial.model.likely_positive_.round(DECIMALS)
    if len(trial.task.hidden) and len(picks):
        picks = with_hidden(picks, trial.task).rename(columns={"rating": "hidden_rating"})
    return with_titles(picks, trial)


def with_titles(table: pd.DataFrame, trial: Recommendation) -> pd.DataFrame:
    titles = trial.task.data.titles
    # Not map(titles), which would turn all the titles into a Series for each table.
    return table.assign(title=table["item"].map(titles.get)) if titles else table


def pick_groups(trial: Recommendation) -> pd.DataFrame:
    """The picks against the hidden ratings: by their probability if they have one, or else by round."""
    picks = with_hidden(trial.model.likely_positive_, trial.task)
    r0 = trial.facts.r0
    if "probability" in picks:
        bands = picks.groupby(pd.cut(picks["probability"], BANDS), observed=True)
        groups = [(f"{band.left:.0%} to {band.right:.0%} sure", group) for band, group in bands]
    else:
        groups = [(f"For round {number}", group) for number, group in picks.groupby("round")]
    return pd.DataFrame(
        {"group": name, "picks": len(group), **pick_quality(group["rating"], trial.task, r0)}
        for name, group in [*groups, ("All", picks)]
    )


def choices_in_words(facts: RatingFacts) -> list[str]:
    """What the Recommender settled on. Nothing for sTL."""
    if facts.take_up is None:
        return []
    parts = [f"take-up by {method_title(facts.take_up)}"] if is_method(facts.take_up) else []
    parts += [] if facts.ease_reg is None else [f"EASE's penalty {facts.ease_reg:g}"]
    parts += [] if facts.liking_weight is None else [f"weight of liking {facts.liking_weight:g}"]
    parts += [f"rounds of likely-positive items: {facts.n_rounds}"] if facts.n_sweeps else []
    return [f"In use: {'; '.join(parts)}."]


def list_standard(facts: RatingFacts) -> str:
    wanted = "clicks" if facts.liked_above is None else f"ratings above the mean, {facts.liked_above:.4g}"
    return (
        f"A list has N = {counted(facts.top, 'item')}, from all that its user has not rated or clicked, "
        "and should find "
        f"the held-out {wanted}. At most {MOST_USERS:,} users are measured."
    )

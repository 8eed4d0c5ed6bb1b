"""Ratings data, and its split into labelled, unlabelled and test feedback."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.methods.ranking.base import FeedbackSize
from tlcore.notes import Note

PAIR = ["user", "item"]


@dataclass(frozen=True, eq=False)
class RatingSet:
    name: str
    ratings: pd.DataFrame  # user, item, rating; each pair once. Empty where there are only clicks
    unlabeled: pd.DataFrame | None = None  # user, item: a click log; each pair once
    titles: Mapping[Any, str] = field(default_factory=dict)
    synthetic: bool = False
    notes: tuple[Note, ...] = ()  # what was dropped, merged or guessed, and why
    times: np.ndarray | None = None  # of the ratings or, if there are none, of the clicks


@dataclass(frozen=True, eq=False)
class RatingTask:
    """Split ratings. A fit may see `labelled` and `unlabeled`. Only scoring may see `hidden` and `test`."""

    data: RatingSet
    labelled: pd.DataFrame
    unlabeled: pd.DataFrame
    hidden: pd.DataFrame  # the ratings behind those unlabelled pairs that have one
    test: pd.DataFrame  # of clicks, with NaN as their rating, where there are no ratings
    top: int = 10  # the length of the lists that are measured

    def size(self) -> FeedbackSize:
        tables = self.labelled, self.unlabeled
        users, items = (max(table[column].nunique() for table in tables) for column in PAIR)
        return FeedbackSize(users, items, sum(map(len, tables)))

    def contents(self) -> tuple[list[np.ndarray], list[Any]]:
        return [], [self.labelled, self.unlabeled, self.hidden, self.test]

    def for_fitting(self, estimators: list[Any]) -> "RatingTask":
        """Copy it without the titles and the unsplit ratings, which no fit reads."""
        return replace(
            self, data=replace(self.data, ratings=pd.DataFrame(), unlabeled=None, titles={}, times=None)
        )


def split_ratings(
    data: RatingSet,
    *,
    unlabeled_share: float = 0.4,
    test_share: float = 0.2,
    fold: int = 0,
    split_by: str = "chance",
    top: int = 10,
    seed: int = 0,
) -> RatingTask:
    """Hide the value of some ratings and hold out others. The folds of one seed test different ratings.

    Split by "time", the test is each user's latest ratings. A set's own click log joins the unlabelled
    pairs. Of a set with no ratings, clicks are held out.
    """
    log = data.unlabeled
    only_clicks = data.ratings.empty
    rows = log[PAIR].assign(rating=np.nan) if only_clicks and log is not None else data.ratings
    n = len(rows)
    n_test = round(n * test_share)
    n_hidden = 0 if only_clicks else round(n * unlabeled_share)
    if min(unlabeled_share, test_share) < 0 or n_test + n_hidden >= n:
        raise InputError(
            "The split leaves no labelled rating. Lower the unlabelled or test share.", "test_share"
        )
    order = np.roll(np.random.default_rng(seed).permutation(n), -fold * n_test)
    if split_by == "time":
        is_late = _latest(rows["user"], data.times, order, n_test, fold)
        order = order[np.argsort(~is_late, kind="stable")]
    test, hidden, labelled = (
        rows.iloc[np.sort(part)].reset_index(drop=True)
        for part in np.split(order, [n_test, n_test + n_hidden])
    )
    if only_clicks:
        return RatingTask(data, hidden, labelled[PAIR], hidden, test, top)
    unlabeled = hidden[PAIR]
    if log is not None:
        unlabeled = pd.concat([unlabeled, log[PAIR]]).drop_duplicates(ignore_index=True)
    return RatingTask(data, labelled, unlabeled, hidden, test, top)


def _latest(
    users: pd.Series, times: np.ndarray | None, order: np.ndarray, count: int, fold: int
) -> np.ndarray:
    """Mark `count` places of `order`: about the same share of each user's rows, and their latest."""
    if times is None:
        raise InputError(
            "A split by time needs a column of times: numbers, or dates such as 31/12/2024.", "split_by"
        )
    if fold:
        raise InputError("A split by time has only one test, so the fold must be 0.", "fold")
    by_user = pd.Series(times[order]).groupby(users.to_numpy()[order])
    lateness = (by_user.rank(method="first", na_option="top") - 1) / by_user.transform("size")
    return (lateness.rank(method="first", ascending=False) <= count).to_numpy()

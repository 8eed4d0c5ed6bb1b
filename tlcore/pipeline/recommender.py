"""The recommender as a model that can be saved, and its lists for the users that some tables name."""

import os
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tlcore.data.readers.ratings import read_users
from tlcore.data.readers.table import Table
from tlcore.errors import InputError
from tlcore.methods.ranking import estimator
from tlcore.methods.ranking.feedback import UNKNOWN, look_up
from tlcore.methods.shared.stored import stored
from tlcore.notes import Notes
from tlcore.pipeline.file import save_part


class Recommender(estimator.Recommender):
    """Lists what a user is likely both to take up and to like, from ratings, clicks or both.

    Parameters
    ----------
    r0 : float, optional
        A rating above this counts as liked. By default the mean rating.
    n_factors : int, default=8
        The length of each user's and item's vector.
    n_rounds : int, default=1
        The most rounds of likely-positive items. Each stays only if it helps.
    n_sweeps : int, default=90
        Draws of the rating model that are averaged. 0 leaves that model out.
    take_up : {"auto", "ease", "item-knn", "popularity", "none"}, default="auto"
        The model of what a user will rate or click next.
    ease_reg, liking_weight : float, optional
        EASE's penalty, and how much liking counts beside take-up. By default chosen on validation data.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    choices_ : dict
        The settings in use.
    likely_positive_ : DataFrame
        The clicked, unrated pairs that are probably liked.
    history_ : DataFrame
        A row for each sweep.
    users_, items_ : Index
        The ids.

    Examples
    --------
    >>> import pandas as pd
    >>> from tlcore import Recommender
    >>> rows = [(u, i, 5 - 4 * ((u + i) % 2)) for u in range(20) for i in range(12) if (u + i) % 3]
    >>> ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    >>> clicks = pd.DataFrame({"user": [0, 1, 2], "item": [0, 5, 4]})
    >>> model = Recommender().fit(ratings, unlabeled=clicks)
    >>> len(model.recommend(3, n=2))
    2
    """

    def save(self, path: str | os.PathLike) -> None:
        """Write a file for `tlcore.load`. It holds which items each user has rated or clicked."""
        save_part(saved(self), path)


def saved(model: estimator.Recommender) -> "SavedRecommender":
    check_is_fitted(model)
    parameters = model.get_params()
    if not isinstance(model.random_state, Integral):
        parameters["random_state"] = None
    return SavedRecommender(
        parameters, _plain(model.users_), _plain(model.items_), model._state, tuple(model._history)
    )


@stored("recommender")
class SavedRecommender:
    parameters: dict[str, Any]
    users: np.ndarray
    items: np.ndarray
    state: estimator.State
    history: tuple[dict[str, Any], ...]

    def restore(self) -> Recommender:
        model = Recommender(**self.parameters)
        model.users_ = pd.Index(self.users)
        model.items_ = pd.Index(self.items)
        model._state = self.state
        model._history = list(self.history)
        model.recommend(model.users_[:1])  # parts that do not fit together fail here, as a damaged file
        return model


def _plain(ids: pd.Index) -> np.ndarray:
    values = np.asarray(ids)
    if values.dtype == object and not all(isinstance(each, str | int | float | np.number) for each in values):
        raise InputError("Only a model whose ids are strings or numbers can be saved.", "data")
    return values


Lists = Iterator[tuple[float, pd.DataFrame]]  # the share done, and the lists of the next few users


def lists_for(
    model: Recommender, tables: Sequence[Table], n: int, exclude_clicked: bool = True
) -> tuple[Notes, Lists]:
    """Give notes, and the lists. A new user's rows decide their list, and no one gets their own items."""
    given = pd.concat([read_users(table, model.items_) for table in tables], ignore_index=True)
    users = pd.Index(given["user"].unique())
    history = given.dropna(subset="item")
    notes = Notes()
    if (is_unknown := look_up(model.items_, history["item"]) == UNKNOWN).any():
        example = history["item"][is_unknown].iloc[0]
        text = f"Rows left out for an item that the model lacks: {is_unknown.sum():,}, such as {example!r}."
        notes.remark("unknown-items", text)
    history = history[~is_unknown]
    new = look_up(model.users_, users) == UNKNOWN
    has_rows = users.isin(history["user"])
    is_newcomer = new & has_rows
    groups = {
        "New users, whose lists come from their own rows": is_newcomer,
        f"Unknown users, who get {model.UNKNOWN_USERS_GET}": new & ~has_rows,
        "Known users, whose rows here only keep those items off their lists": ~new & has_rows,
    }
    for who, chosen in groups.items():
        if chosen.any():
            notes.remark("users", f"{who}: {chosen.sum():,}, such as {users[chosen][0]!r}.")

    def lists() -> Lists:
        others = users[~is_newcomer]
        skipped = history if len(history) else None
        for done, table in model.iter_recommend(others, n, exclude_clicked, skipped):
            yield done * len(others) / len(users), table
        rows = history.groupby("user").indices
        for done, user in enumerate(users[is_newcomer], start=len(others) + 1):
            table = model.recommend_for(history.iloc[rows[user]], n).drop(columns="because")
            table.insert(0, "user", user)
            yield done / len(users), table

    return notes, lists()

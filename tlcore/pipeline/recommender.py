"""The recommender as a model that can be saved."""

import os
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tlcore.errors import InputError
from tlcore.methods.ranking import estimator
from tlcore.methods.shared.stored import stored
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
        """For `tlcore.load`. The file holds which items each user has rated or clicked."""
        save_part(saved(self), path)


def saved(model: estimator.Recommender) -> "SavedRecommender":
    check_is_fitted(model)
    parameters = model.get_params()
    if not isinstance(model.random_state, Integral):
        parameters["random_state"] = None
    users, items = _plain(model.users_), _plain(model.items_)
    return SavedRecommender(parameters, users, items, model._state, tuple(model._history))


@stored("recommender")
@dataclass(frozen=True, eq=False)
class SavedRecommender:
    parameters: dict[str, Any]
    users: np.ndarray
    items: np.ndarray
    state: estimator.State
    history: tuple[dict[str, Any], ...]

    def restore(self) -> Recommender:
        model = Recommender(**self.parameters)
        model.users_, model.items_ = pd.Index(self.users), pd.Index(self.items)
        model._state, model._history = self.state, list(self.history)
        model.recommend(model.users_[:1])  # parts that do not fit together fail here, as a damaged file
        return model


def _plain(ids: pd.Index) -> np.ndarray:
    values = np.asarray(ids)
    if values.dtype == object and not all(isinstance(each, str | int | float | np.number) for each in values):
        raise InputError("Only a model whose ids are strings or numbers can be saved.", "data")
    return values

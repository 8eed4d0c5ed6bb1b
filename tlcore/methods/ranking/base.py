"""What every recommender offers, in the user's own ids."""

import math
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from tlcore.errors import InputError
from tlcore.methods.ranking.feedback import (
    PAIR,
    UNKNOWN,
    Feedback,
    checked_table,
    look_up,
    make_feedback,
    pair_matrix,
    rows_of,
)
from tlcore.methods.ranking.lists import NO_ITEM, Lists, best_items, blocks
from tlcore.methods.steps import Step, SteppedEstimator
from tlcore.notes import counted, warn_of
from tlcore.parameters import Parameter

COUNT = Parameter("n", "How many items to recommend.", int, 1)
THRESHOLD = Parameter(
    "r0 · threshold",
    "An unlabelled item predicted above this rating is likely positive. Empty means the mean rating.",
    float,
    -math.inf,
    step=0.25,
    choices=(None,),
)
# Of one table of `iter_recommend`.
MOST_USERS = 2000
MOST_ROWS = 500_000


class FeedbackSize(NamedTuple):
    users: int
    items: int
    pairs: int  # rated or unlabelled


class RecommenderBase(SteppedEstimator):
    """A subclass implements `_steps` and `_scores`. Both work on codes: places in `users_` and `items_`."""

    UNKNOWN_USERS_GET: ClassVar[str] = "items at the mean rating"
    NEEDS_RATINGS: ClassVar[bool] = True
    MEMORY_REMEDY: ClassVar[str] = "Take fewer ratings"

    def memory_bytes(self, size: FeedbackSize) -> float:
        """About the most that a fit holds at once."""
        return 100.0 * size.pairs

    @property
    def choices_(self) -> dict[str, Any]:
        """The settings in use, where the fit may choose them."""
        return {}

    def fit(self, ratings: pd.DataFrame | None = None, unlabeled: pd.DataFrame | None = None) -> Self:
        """`ratings` has the columns user, item and rating; `unlabeled` has user and item."""
        deque(self.iter_fit(ratings, unlabeled), maxlen=0)
        warn_of(self.notes())
        return self

    def iter_fit(
        self, ratings: pd.DataFrame | None = None, unlabeled: pd.DataFrame | None = None
    ) -> Iterator[Step]:
        """Fit a pass over the ratings at a time."""
        self._begin()
        yield Step(phase="indexing users and items")
        self._feedback = feedback = make_feedback(ratings, unlabeled)
        if self.NEEDS_RATINGS and not len(feedback.given):
            raise InputError(
                "There are no ratings to learn from. The Recommender needs only clicks.", "method"
            )
        self._notes += feedback.notes
        self.users_ = feedback.user_ids
        self.items_ = feedback.item_ids
        try:
            yield from self._recorded(self._steps(feedback))
        except InputError:
            self._begin()  # a model that diverged must not go on to predict NaN
            raise

    @property
    def predicts_ratings_(self) -> bool:
        return True

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        """A rating for each (user, item). Warns of unknown ids, which count as an average user or item."""
        scored = self.score_pairs(pairs)
        if unknown := (~scored["known"]).sum():
            message = (
                f"{unknown} of {counted(len(scored), 'pair')} {'has' if unknown == 1 else 'have'} "
                "an unknown user or item; score_pairs flags them."
            )
            warnings.warn(message, stacklevel=2)
        return np.array(scored["score"])

    def score_pairs(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The pairs, each with its `score` and whether both of its ids are `known`."""
        check_is_fitted(self)
        users, items = self._codes(checked_table(pairs, "pairs"))
        return pairs[PAIR].assign(
            score=self._predicted(users, items), known=(users != UNKNOWN) & (items != UNKNOWN)
        )

    def predictor(self, pairs: pd.DataFrame) -> Callable[[], np.ndarray]:
        """Look the pairs up once, to predict them at every step of a fit."""
        return partial(self._predicted, *self._codes(pairs))

    def _codes(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return look_up(self.users_, pairs["user"]), look_up(self.items_, pairs["item"])

    def recommend(
        self, user: Any, n: int = 10, exclude_clicked: bool = True, exclude: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The best `n` items that a user, or each of a list of users, has neither rated nor clicked.

        `exclude` is a table of further (user, item) pairs to leave out.
        """
        check_is_fitted(self)
        ids = as_ids(user)
        if (unknown := look_up(self.users_, ids) == UNKNOWN).any():
            message = f"Unknown user {ids[unknown.argmax()]!r}: recommending {self.UNKNOWN_USERS_GET}."
            warnings.warn(message, stacklevel=2)
        tables = self.iter_recommend(ids, n, exclude_clicked, exclude)
        return pd.concat([table for _, table in tables], ignore_index=True)

    def iter_recommend(
        self, users: Any, n: int = 10, exclude_clicked: bool = True, exclude: pd.DataFrame | None = None
    ) -> Iterator[tuple[float, pd.DataFrame]]:
        """Recommend in bounded memory. Yields the share done, and the next few users' table."""
        COUNT.check("n", n)
        check_is_fitted(self)
        ids = as_ids(users)
        rated, clicked = self._seen()
        codes = look_up(self.users_, ids)
        skipped = rows_of(rated + clicked if exclude_clicked else rated, codes)
        if exclude is not None and len(ids):
            skipped += self._pairs_of(ids, checked_table(exclude, "exclude"))
        size = min(MOST_USERS, MOST_ROWS // min(n, len(self.items_)))
        for rows in blocks(max(len(ids), 1), size):  # no users still give a table
            table = self._table(ids[rows], self._lists(codes[rows], n, skipped[rows]))
            yield rows.stop / max(len(ids), 1), table

    def _table(self, ids: pd.Index, lists: Lists) -> pd.DataFrame:
        users, places = np.nonzero(lists.items != NO_ITEM)
        items = self.items_[lists.items[users, places]]
        scores = lists.scores[users, places].astype(float)
        columns = {"user": ids[users], "item": items, "score": scores, "rank": places + 1}
        if lists.priorities is not None:
            columns["priority"] = lists.priorities[users, places]
        return pd.DataFrame(columns)

    def _pairs_of(self, ids: pd.Index, pairs: pd.DataFrame) -> sparse.csr_array:
        """A row for each of `ids`, also one that the fit did not see."""
        rows, distinct = pd.factorize(ids)
        users = look_up(distinct, pairs["user"])
        items = look_up(self.items_, pairs["item"])
        known = (users != UNKNOWN) & (items != UNKNOWN)
        return pair_matrix(users[known], items[known], (len(distinct), len(self.items_)))[rows]

    def _steps(self, feedback: Feedback) -> Iterator[Step]:
        """Train. Each "train" step leaves `_scores` working."""
        raise NotImplementedError

    def _scores(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The predicted rating of each pair of a known user and a known item."""
        raise NotImplementedError

    def _predicted(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Predict any pairs. A model that knows more of an unknown user or item overrides this."""
        known = (users != UNKNOWN) & (items != UNKNOWN)
        scores = np.full(len(users), self._feedback.mean_rating)
        scores[known] = self._scores(users[known], items[known])
        return scores

    def _lists(self, users: np.ndarray, n: int, skipped: sparse.csr_array) -> Lists:
        def scores(rows: slice) -> np.ndarray:
            each_user, each_item = np.meshgrid(users[rows], np.arange(len(self.items_)), indexing="ij")
            return self._predicted(each_user.ravel(), each_item.ravel()).reshape(each_user.shape)

        return best_items(scores, n, skipped)

    def _seen(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The rated pairs, and the clicked ones."""
        return self._feedback.rated, self._feedback.clicked


def as_ids(user: Any) -> pd.Index:
    return pd.Index(user if pd.api.types.is_list_like(user) else [user])

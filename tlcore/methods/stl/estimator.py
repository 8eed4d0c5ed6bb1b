from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from tlcore.methods.ranking.base import THRESHOLD, FeedbackSize, RecommenderBase
from tlcore.methods.ranking.feedback import UNKNOWN, Feedback, out_of_reach
from tlcore.methods.ranking.lists import Lists, best_items
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.methods.stl import tuning
from tlcore.methods.stl.kernels import Factors
from tlcore.methods.stl.training import Schedule, Training, likely_positive
from tlcore.parameters import Parameter


@with_settings
class SelfTransferLearning(RecommenderBase):
    """Rating prediction that also learns from unlabelled feedback, such as clicks.

    Each round picks the unlabelled items that are predicted above `r0`, and learns again with those
    likely-positive items.

    Parameters
    ----------
    n_factors : int, default=20
        The length of each user's and item's vector.
    reg : float, default=0.01
        λ, which pulls all factors to 0.
    r0 : float, optional
        The threshold of a likely-positive item. By default the mean rating.
    n_rounds : int, default=2
        How often items are picked. 0 is SVD++; with no unlabelled pairs as well, matrix factorisation.
    n_epochs : int, default=50
        Passes over the ratings in each round.
    learning_rate : float, default=0.01
        The step size of a round's first epoch.
    sampling : {"by user", "uniform"}, default="by user"
        The order of the ratings. "uniform" is as published, and far slower.
    tune : bool, default=False
        Choose the step size, λ, r0, epochs and rounds on validation ratings.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    likely_positive_ : DataFrame
        The picked pairs: "user", "item", "round" and "score".
    history_ : DataFrame
        A row for each epoch, with its "objective".
    schedule_ : Schedule
        The step size, λ, epochs, rounds and r0 in use.
    users_, items_ : Index
        The ids.
    factors_ : Factors
        The mean, the biases, U, V and W, in the order of those ids, for ratings mapped to 0.5-5.

    Examples
    --------
    >>> import pandas as pd
    >>> from tlcore import SelfTransferLearning
    >>> rows = [(u, i, 5 - 4 * ((u + i) % 2)) for u in range(20) for i in range(12) if (u + i) % 3]
    >>> ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    >>> clicks = pd.DataFrame({"user": [0, 1, 2], "item": [0, 5, 4]})
    >>> model = SelfTransferLearning().fit(ratings, unlabeled=clicks)
    >>> len(model.recommend(3, n=2))
    2
    """

    UNKNOWN_USERS_GET = "by item bias alone"
    MEMORY_REMEDY = "Take fewer factors, rounds or ratings"
    PARAMETERS: ClassVar = {
        "r0": THRESHOLD,
        "reg": Parameter(
            "λ · regularisation", "Pulls all factors to 0, and each Wˢ to W⁰.", float, 0, 10, 0.005
        ),
        "n_factors": Parameter("d · factors", "The length of each user's and item's vector.", int, 1, 500, 5),
        "n_rounds": Parameter(
            "L · rounds", "How often likely-positive items are picked. 0 is SVD++.", int, 0, 20
        ),
        "n_epochs": Parameter("T · epochs", "Passes over the ratings in each round.", int, 1, 500, 10),
        "learning_rate": Parameter(
            "γ · step size", "Of the first epoch; it then shrinks by a tenth.", float, 1e-6, 10, 0.005
        ),
        "sampling": Parameter(
            "Sampling order",
            "By user takes each user's ratings together. Uniform is as published, and far slower.",
            choices=("by user", "uniform"),
        ),
        "tune": Parameter(
            "Tune on validation ratings", "Choose γ, λ and r0, and up to T epochs and L rounds.", bool
        ),
    }
    n_factors: int = 20
    reg: float = 0.01
    r0: float | None = None
    n_rounds: int = 2
    n_epochs: int = 50
    learning_rate: float = 0.01
    sampling: str = "by user"
    tune: bool = False

    pick_items = staticmethod(likely_positive)  # a subclass may override it

    def memory_bytes(self, size: FeedbackSize) -> float:
        users, items, pairs = size
        return 100 * pairs + 12 * self.n_factors * (2 * users + (self.n_rounds + 2) * items)

    @property
    def choices_(self) -> dict[str, Any]:
        return dict(vars(self.schedule_))

    @property
    def factors_(self) -> Factors:
        check_is_fitted(self)
        mean, user_bias, item_bias, *padded = self._training.factors
        return Factors(
            mean, user_bias, item_bias, *(rows[..., : self._training.n_factors] for rows in padded)
        )

    @property
    def likely_positive_(self) -> pd.DataFrame:
        """The picked pairs: user, item, the first round that trains on it, and its score when picked."""
        check_is_fitted(self)
        pairs = self._training.pairs
        scores = self._training.pick_scores
        picked = np.flatnonzero(pairs.sets)
        picked = picked[np.lexsort((-scores[picked], pairs.sets[picked]))]
        return pd.DataFrame(
            {
                "user": self.users_[pairs.users[picked]],
                "item": self.items_[pairs.items[picked]],
                "round": pairs.sets[picked].astype(int),
                "score": self._feedback.scale.to_user(scores[picked]),
            }
        )

    def _predicted(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        factors = self._training.factors
        has_user = users != UNKNOWN
        has_item = items != UNKNOWN
        known = has_user & has_item
        scores = factors.mean + has_user * factors.user_bias[users] + has_item * factors.item_bias[items]
        scores[known] = self._training.scores(users[known].astype(np.uint32), items[known].astype(np.uint32))
        return self._feedback.scale.to_user(scores)

    def _lists(self, users: np.ndarray, n: int, skipped: sparse.csr_array) -> Lists:
        factors = self._training.factors
        tastes = self._training.tastes

        def scores(rows: slice) -> np.ndarray:
            block = tastes[users[rows]] @ factors.V.T
            block += factors.user_bias[users[rows], None]
            block[users[rows] == UNKNOWN] = 0
            block += factors.mean + factors.item_bias
            return block

        lists = best_items(scores, n, skipped)
        return Lists(lists.items, self._feedback.scale.to_user(lists.scores))

    def _steps(self, feedback: Feedback) -> Iterator[Step]:
        seed = self._seed()
        start = partial(Training, n_factors=self.n_factors, sampling=self.sampling, rule=self.pick_items)
        r0 = feedback.mean_rating if self.r0 is None else self.r0
        if self.r0 is not None and self.n_rounds:
            self._notes += out_of_reach(self.r0, feedback.scale)
        schedule = Schedule(self.learning_rate, self.reg, self.n_epochs, self.n_rounds, r0)
        if self.tune:
            schedule = tuning.tune(feedback, schedule, start, seed)
        self.schedule_ = schedule
        self._training = start(feedback, seed)
        total = (schedule.n_rounds + 1) * schedule.n_epochs
        for iteration, (round_, epoch, objective) in enumerate(self._training.epochs(schedule), start=1):
            yield Step(
                phase=TRAIN,
                iteration=iteration,
                objective=objective,
                progress=iteration / total,
                inspect=partial(self._training.readings, schedule.reg, round_),
                metrics={
                    "round": round_,
                    "epoch": epoch,
                    "picks": int(np.count_nonzero(self._training.pairs.sets)),
                },
            )


class MatrixFactorisation(SelfTransferLearning):
    """The same model on the ratings alone."""

    def iter_fit(self, ratings: pd.DataFrame | None = None, unlabeled: Any = None) -> Iterator[Step]:
        return super().iter_fit(ratings)

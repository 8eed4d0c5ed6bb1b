import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from tlcore.errors import InputError
from tlcore.methods.ranking import choosing
from tlcore.methods.ranking.base import COUNT, THRESHOLD, FeedbackSize, RecommenderBase
from tlcore.methods.ranking.feedback import (
    UNKNOWN,
    Feedback,
    checked_table,
    look_up,
    ones,
    out_of_reach,
    pair_matrix,
    rows_of,
)
from tlcore.methods.ranking.lists import BLOCK_CELLS, NO_ITEM, Lists
from tlcore.methods.ranking.rounds import Rounds, stage_length
from tlcore.methods.ranking.take_up import LARGEST_INVERSE, N_NEIGHBOURS, Ranker
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter


@stored("recommender state")
class State:
    """All that a fit leaves. The matrices are users x items."""

    ranker: Ranker
    rated: sparse.csr_array
    liked: sparse.csr_array  # rated above r0
    clicked: sparse.csr_array
    sets: np.ndarray  # for each clicked pair, the round that trains on it, or 0
    choices: dict[str, Any]


@with_settings
class Recommender(RecommenderBase):
    """All of `tlcore.Recommender` but `save`, as methods know no files."""

    UNKNOWN_USERS_GET = "what suits an average user"
    NEEDS_RATINGS = False
    MEMORY_REMEDY = "Take fewer factors or ratings"
    PARAMETERS: ClassVar = {
        "r0": replace(THRESHOLD, help="A rating above this counts as liked. Empty means the mean rating."),
        "n_factors": Parameter("d · factors", "The length of each user's and item's vector.", int, 1, 500, 2),
        "n_rounds": Parameter(
            "L · rounds", "The most rounds of likely-positive items. Each stays only if it helps.", int, 0, 20
        ),
        "n_sweeps": Parameter(
            "Sweeps",
            "Draws of the rating model that are averaged. 0 leaves that model out.",
            int,
            0,
            1000,
            10,
        ),
        "take_up": Parameter(
            "Take-up model",
            "Predicts what a user will rate or click next. With none, lists go by predicted rating.",
            choices=("auto", "ease", "item-knn", "popularity", "none"),
        ),
        "ease_reg": Parameter(
            "EASE's penalty",
            "A larger one gives more popular items. Empty chooses on validation data.",
            float,
            1,
            1e6,
            50,
            choices=(None,),
        ),
        "liking_weight": Parameter(
            "Weight of liking",
            "How much the chance of liking an item counts beside take-up. Empty chooses on validation data.",
            float,
            0,
            10,
            0.5,
            choices=(None,),
        ),
    }
    r0: float | None = None
    n_factors: int = 8
    n_rounds: int = 1
    n_sweeps: int = 90
    take_up: str = "auto"
    ease_reg: float | None = None
    liking_weight: float | None = None

    def memory_bytes(self, size: FeedbackSize) -> float:
        users, items, pairs = size
        inverse = 32 * min(users, items, LARGEST_INVERSE) ** 2
        take_up = inverse + 30 * N_NEIGHBOURS * items + 20 * min(users * items, BLOCK_CELLS)
        rows = pairs + 10 * users + (10 + 2 * self.n_rounds) * items
        return 200 * pairs + take_up + (8 * (self.n_factors + 1) * rows if self.n_sweeps else 0)

    @property
    def choices_(self) -> dict[str, Any]:
        check_is_fitted(self)
        return dict(self._state.choices)

    @property
    def predicts_ratings_(self) -> bool:
        check_is_fitted(self)
        return self._state.ranker.liking is not None

    @property
    def likely_positive_(self) -> pd.DataFrame:
        """The clicked, unrated pairs that are more likely than not above r0, surest first.

        `round` is the first round that trains on the pair; if none does, it is the one after the last.
        """
        check_is_fitted(self)
        state = self._state
        liking = state.ranker.liking
        users, items = state.clicked.tocoo().coords
        scores, probabilities = liking.of_pairs(users, items) if liking else np.zeros((2, len(users)))
        picked = np.flatnonzero(probabilities > 0.5)
        if len(picked):
            picked = picked[state.rated[users[picked], items[picked]] == 0]
        picked = picked[np.argsort(-probabilities[picked], kind="stable")]
        rounds = state.sets[picked].astype(int)
        return pd.DataFrame(
            {
                "user": self.users_[users[picked]],
                "item": self.items_[items[picked]],
                "round": np.where(rounds > 0, rounds, state.choices["n_rounds"] + 1),
                "score": scores[picked],
                "probability": probabilities[picked],
            }
        )

    def recommend_for(self, history: pd.DataFrame, n: int = 10) -> pd.DataFrame:
        """For a new user, with no refit: item, score, rank, and the item of theirs that it is `because` of.

        `history` has the column item, and may have rating. A row with no rating is a click.
        """
        COUNT.check("n", n)
        check_is_fitted(self)
        items, ratings = self._read_history(history)
        ranker = self._state.ranker
        row = pair_matrix(np.zeros(len(items)), items, (1, len(self.items_)))
        lists = ranker.lists(row, ranker.liking.newcomer(items, ratings) if ranker.liking else None, n, row)
        table = self._table(pd.Index([0]), lists).drop(columns="user")
        r0 = self._state.choices["r0"]
        liked = items if r0 is None else items[~(ratings <= r0)]
        return table.assign(because=self._reasons(liked, table["item"]))

    def explain(self, recommendations: pd.DataFrame) -> pd.DataFrame:
        """Adds `because`: the item, of those that the user liked or clicked, that speaks most for each."""
        check_is_fitted(self)
        table = checked_table(recommendations, "recommendations")
        state = self._state
        users = look_up(self.users_, table["user"])
        because = np.full(len(table), None)
        liked = ones(state.liked + ones(state.clicked - state.rated))
        for user, rows in pd.Series(users).groupby(users).indices.items():
            own = rows_of(liked, np.array([user])).indices
            because[rows] = self._reasons(own, table["item"].iloc[rows])
        return table.assign(because=pd.Series(because, table.index, object))

    def _reasons(self, liked: np.ndarray, ids: pd.Series) -> pd.Series:
        items = look_up(self.items_, ids)
        found = self._state.ranker.reasons(np.sort(liked), items)
        has_one = (found != NO_ITEM) & (items != UNKNOWN)
        return pd.Series(np.where(has_one, self.items_[found].astype(object), None), ids.index, object)

    def _read_history(self, history: Any) -> tuple[np.ndarray, np.ndarray]:
        if not isinstance(history, pd.DataFrame) or "item" not in history or history["item"].isna().any():
            raise InputError(
                "history must be a DataFrame with an item in each row of its column item.", "data"
            )
        given = history.reindex(columns=["rating"])["rating"]
        ratings = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
        if (wrong := given.notna().to_numpy() & ~np.isfinite(ratings)).any():
            raise InputError(f"The rating {given[wrong].tolist()[0]!r} is not a finite number.", "data")
        items = look_up(self.items_, history["item"])
        if unknown := history["item"][items == UNKNOWN].tolist():
            warnings.warn(f"Unknown items left out: {len(unknown)}, such as {unknown[0]!r}.", stacklevel=3)
        kept = (items != UNKNOWN) & ~pd.Index(items).duplicated(keep="last")
        return items[kept], ratings[kept]

    def _predicted(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        if (liking := self._state.ranker.liking) is None:
            raise InputError("This model has learned no ratings, so it predicts none. Use recommend.", "data")
        return liking.of_pairs(users, items)[0]

    def _lists(self, users: np.ndarray, n: int, skipped: sparse.csr_array) -> Lists:
        state = self._state
        liking = state.ranker.liking
        histories = ones(rows_of(state.rated, users) + rows_of(state.clicked, users))
        return state.ranker.lists(histories, liking.viewers(users) if liking else None, n, skipped)

    def _seen(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return self._state.rated, self._state.clicked

    def _steps(self, feedback: Feedback) -> Iterator[Step]:
        has_ratings = len(feedback.given) > 0
        seed = self._seed()
        samples = has_ratings and self.n_sweeps > 0
        if self.take_up == "none" and not samples:
            raise InputError("With no take-up model, it needs ratings and at least one sweep.", "take_up")
        if has_ratings and self.r0 is not None:
            self._notes += out_of_reach(self.r0, feedback.scale)
        r0 = math.inf if not has_ratings else float(feedback.given.mean() if self.r0 is None else self.r0)
        validation = choosing.Validation(feedback, r0, seed)

        chosen = choosing.Candidate("none")
        if options := choosing.candidates(self.take_up, self.ease_reg):
            chosen = validation.choose_take_up(options, for_liking=samples and self.liking_weight is None)
            yield Step(phase="learning what users take up")
        (ranker,) = choosing.rankers(feedback.seen, [chosen])
        self._state = State(
            ranker,
            feedback.rated,
            feedback.matrix(feedback.ratings, feedback.given > r0),
            feedback.clicked,
            feedback.pairs.sets,
            {
                "r0": r0 if has_ratings else None,
                "take_up": chosen.kind,
                "ease_reg": chosen.reg,
                "liking_weight": None,
                "n_rounds": 0,
                "n_sweeps": self.n_sweeps if samples else 0,
            },
        )
        if samples:
            yield from self._sweeps(feedback, validation, seed)
        else:
            yield Step(phase=TRAIN, iteration=1, progress=1.0)

    def _sweeps(self, feedback: Feedback, validation: choosing.Validation, seed: int) -> Iterator[Step]:
        rounds = Rounds(feedback, validation.held, self._state.choices["r0"])
        before = (1 + self.n_rounds) * stage_length(self.n_sweeps)

        def step(metrics: dict[str, float], weight: float, sweeps: int) -> Step:
            ranker = replace(self._state.ranker, liking=rounds.liking, weight=weight)
            chosen = {"liking_weight": ranker.take_up and weight, "n_rounds": rounds.n_rounds}
            self._state = replace(
                self._state, ranker=ranker, sets=rounds.sets, choices=self._state.choices | chosen
            )
            return Step(
                phase=TRAIN,
                iteration=len(self._history) + 1,
                objective=metrics.pop("objective"),
                progress=sweeps / (before + self.n_sweeps),
                metrics=metrics,
                inspect=list,  # a sampler seeks no minimum, so it has no readings
            )

        given = self.liking_weight
        trials = rounds.validate(self.n_factors, self.n_sweeps, self.n_rounds, seed)
        for sweeps, metrics in enumerate(trials, start=1):
            yield step(metrics, choosing.LIKING_WEIGHTS[0] if given is None else given, sweeps)
        weight = validation.choose_weight(rounds.liking) if given is None else given
        for sweeps, metrics in enumerate(rounds.sample(self.n_sweeps), start=before + 1):
            yield step(metrics, weight, sweeps)

"""The recommender's choices, made on a part of the feedback that it was given."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from tlcore.methods.ranking import take_up
from tlcore.methods.ranking.feedback import Feedback, ones
from tlcore.methods.ranking.liking import Liking
from tlcore.methods.ranking.lists import Lists, list_quality
from tlcore.methods.ranking.take_up import SHORTLIST, Ranker, reordered
from tlcore.progress import track

HELD_SHARE = 0.1
# pairs; fewer would choose by chance
FEWEST_HELD = 50
MOST_HELD = 20_000
MOST_USERS = 2000
# In order of preference. A smaller λ gives more varied lists.
EASE_REGS = (30.0, 100.0, 300.0, 1000.0, 3000.0)
LIKING_WEIGHTS = (0.5, 1.0, 0.0, 2.0)
Option = TypeVar("Option")


class Candidate(NamedTuple):
    kind: str  # "ease", "item-knn" or "popularity"
    reg: float | None = None


def candidates(kind: str, reg: float | None) -> list[Candidate]:
    every = [Candidate("ease", each) for each in (EASE_REGS if reg is None else [reg])]
    every += [Candidate("item-knn"), Candidate("popularity")]
    return [each for each in every if kind in ("auto", each.kind)]


class Fitter:
    """Fits candidates to one matrix."""

    def __init__(self, seen: sparse.csr_array) -> None:
        self._seen = seen
        self._ease = cache(lambda: take_up.Ease(seen))
        self.popularity = take_up.fit_popularity(seen)

    def fit(self, candidate: Candidate) -> take_up.TakeUp:
        if candidate.reg is not None:
            return self._ease().fit(candidate.reg)
        if candidate.kind == "item-knn":
            return take_up.fit_neighbours(self._seen)
        return self.popularity


class Validation:
    """Holds out some ratings and some clicks. Take-up should find them all, and liking those above r0."""

    def __init__(self, feedback: Feedback, r0: float, seed: int) -> None:
        random = np.random.default_rng(seed)
        ratings = feedback.ratings
        pairs = feedback.pairs
        self.held = _held(len(ratings.users), random)
        clicks = _held(len(pairs.users), random)
        taken = feedback.matrix(ratings.users[self.held], ratings.items[self.held])
        taken = ones(taken + feedback.matrix(pairs.users[clicks], pairs.items[clicks]))
        liked = self.held & (feedback.given > r0)
        self._seen = ones(ones(feedback.rated + feedback.clicked) - taken)
        self._users = np.sort(random.permutation(np.flatnonzero(np.diff(taken.indptr)))[:MOST_USERS])
        self._histories = self._seen[self._users]
        self._taken = taken[self._users]
        self._liked = feedback.matrix(ratings.users[liked], ratings.items[liked])[self._users]
        self._shortlists: Lists | None = None

    def choose_take_up(self, options: Sequence[Candidate], *, for_liking: bool) -> Candidate:
        """`for_liking` says that `choose_weight` follows, and needs the chosen model's lists."""
        if not len(self._users) or (len(options) == 1 and not for_liking):
            return options[0]
        fitter = Fitter(self._seen)
        lists = {}
        for option in track(options, "choosing on validation data"):
            model = fitter.fit(option)
            lists[option] = Ranker(fitter.popularity, model).shortlists(
                self._histories, SHORTLIST, self._histories
            )
        chosen = first_as_good({option: _gains(each, self._taken) for option, each in lists.items()})
        self._shortlists = lists[chosen]
        return chosen

    def choose_weight(self, liking: Liking) -> float:
        """`liking` must not have learned the held ratings."""
        if self._shortlists is None or not self._liked.nnz:
            return LIKING_WEIGHTS[0]
        viewers = liking.viewers(self._users)
        lists = {
            each: reordered(self._shortlists, liking, viewers, each, SHORTLIST) for each in LIKING_WEIGHTS
        }
        return first_as_good({weight: _gains(each, self._liked) for weight, each in lists.items()})


def _gains(lists: Lists, relevant: sparse.csr_array) -> np.ndarray:
    """NDCG over the whole shortlist, which is far less noisy than over its first ten."""
    users = np.flatnonzero(np.diff(relevant.indptr))
    return list_quality(lists.items[users], relevant[users])["ndcg"]


def first_as_good(gains: Mapping[Option, np.ndarray]) -> Option:
    """The first option that trails the best by no more than the standard error of their difference."""
    best = max(gains.values(), key=np.mean)
    gaps = {option: best - each for option, each in gains.items()}
    return next(option for option, gap in gaps.items() if gap.mean() <= gap.std() / np.sqrt(len(gap)))


def _held(count: int, random: np.random.Generator) -> np.ndarray:
    size = min(int(HELD_SHARE * count), MOST_HELD)
    return random.permutation(count) < (size if size >= FEWEST_HELD else 0)

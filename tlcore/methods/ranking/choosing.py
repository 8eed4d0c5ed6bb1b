"""The recommender's choices, made on a part of the feedback that it was given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from tlcore.methods.ranking.feedback import Feedback, ones
from tlcore.methods.ranking.liking import Liking
from tlcore.methods.ranking.lists import Lists, list_quality
from tlcore.methods.ranking.take_up import SHORTLIST, Ease, Popularity, Ranker, fit_neighbours, reordered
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
    kind: str  # "ease", "item-knn", "popularity" or "none"
    reg: Any = None  # EASE's penalty


def candidates(kind: str, reg: float | None) -> list[Candidate]:
    every = [Candidate("ease", each) for each in (EASE_REGS if reg is None else [reg])]
    every += [Candidate("item-knn"), Candidate("popularity")]
    return [each for each in every if kind in ("auto", each.kind)]


def rankers(seen: sparse.csr_array, options: Iterable[Candidate]) -> Iterator[Ranker]:
    """Fit each candidate. Those of EASE share their costly matrix."""
    ease = cache(partial(Ease, seen))
    popularity = Popularity((seen.sum(axis=0) / seen.shape[0]).astype(np.float32))
    for kind, reg in options:
        if kind == "ease":
            yield Ranker(popularity, ease().fit(reg))
        elif kind == "item-knn":
            yield Ranker(popularity, fit_neighbours(seen))
        else:
            yield Ranker(popularity, None if kind == "none" else popularity)


class Validation:
    """Holds out some ratings and some clicks. Take-up should find them all, and liking those above r0."""

    def __init__(self, feedback: Feedback, r0: float, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.held = _held(len(feedback.given), random)
        clicks = _held(len(feedback.pairs.users), random)
        taken = ones(feedback.matrix(feedback.ratings, self.held) + feedback.matrix(feedback.pairs, clicks))
        self._seen = ones(feedback.seen - taken)
        self._users = np.sort(random.permutation(np.flatnonzero(np.diff(taken.indptr)))[:MOST_USERS])
        self._taken = taken[self._users]
        self._liked = feedback.matrix(feedback.ratings, self.held & (feedback.given > r0))[self._users]
        self._shortlists: Lists | None = None

    def choose_take_up(self, options: Sequence[Candidate], *, for_liking: bool) -> Candidate:
        """`for_liking` says that `choose_weight` follows, and needs the chosen model's lists."""
        if not len(self._users) or (len(options) == 1 and not for_liking):
            return options[0]
        histories = self._seen[self._users]
        fitted = rankers(self._seen, options)
        lists = {}
        for option in track(options, "choosing on validation data"):
            lists[option] = next(fitted).shortlists(histories, SHORTLIST, histories)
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

"""Users' tables of ratings and unlabelled pairs, checked and turned into the kernels' arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tlcore.errors import InputError
from tlcore.notes import Note, Notes, counted

# Training happens on this scale, so that one step size suits every rating scale.
LOW = 0.5
HIGH = 5.0
UNKNOWN = -1
PAIR = ["user", "item"]


class Ratings(NamedTuple):
    """Ratings sorted by user, on the training scale."""

    starts: np.ndarray  # user u has the entries starts[u]:starts[u + 1]
    users: np.ndarray
    items: np.ndarray
    values: np.ndarray


class Unlabelled(NamedTuple):
    """Pairs sorted by user. All of a user's form the set I⁰; those with `sets` = s > 0 also form Iˢ."""

    starts: np.ndarray
    users: np.ndarray
    items: np.ndarray
    sets: np.ndarray


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @property
    def unit(self) -> float:
        return (self.high - self.low or 1.0) / (HIGH - LOW)

    def to_training(self, ratings: Any) -> Any:
        return LOW + (ratings - self.low) / self.unit

    def to_user(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(self.low + (scores.astype(np.float64) - LOW) * self.unit, self.low, self.high)


@dataclass(frozen=True)
class Feedback:
    user_ids: pd.Index
    item_ids: pd.Index
    scale: Scale
    ratings: Ratings
    pairs: Unlabelled  # with no pair picked
    given: np.ndarray  # the ratings' exact values, on the user's scale
    notes: tuple[Note, ...] = ()

    @cached_property
    def rated(self) -> sparse.csr_array:
        return self.matrix(self.ratings)

    @cached_property
    def clicked(self) -> sparse.csr_array:
        return self.matrix(self.pairs)

    @cached_property
    def seen(self) -> sparse.csr_array:
        return ones(self.rated + self.clicked)

    def matrix(self, pairs: Ratings | Unlabelled, chosen: Any = slice(None)) -> sparse.csr_array:
        """Users x items, with a 1 for each of the chosen pairs."""
        return pair_matrix(pairs.users[chosen], pairs.items[chosen], (len(self.user_ids), len(self.item_ids)))

    def without(self, held: np.ndarray) -> "Feedback":
        """Leave out the ratings that the mask `held` marks."""
        _, users, items, values = self.ratings
        kept = Ratings(_starts(users[~held], len(self.user_ids)), users[~held], items[~held], values[~held])
        return replace(self, ratings=kept, given=self.given[~held])

    @property
    def mean_rating(self) -> float:
        return float(self.scale.to_user(np.array(self.ratings.values.mean(dtype=np.float64))))


def make_feedback(ratings: Any, unlabeled: Any) -> Feedback:
    """Check and encode a user's two tables, of which either may be None."""
    columns = [*PAIR, "rating"]
    nothing = pd.DataFrame(columns=columns)
    ratings = nothing if ratings is None else checked_table(ratings, "ratings", columns)
    unlabeled = nothing if unlabeled is None else checked_table(unlabeled, "unlabeled")
    if ratings.empty and unlabeled.empty:
        raise InputError("There are no ratings to learn from, and no clicks.", "data")
    values = pd.to_numeric(ratings["rating"], errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        value = ratings["rating"].iloc[[row]].item()
        raise InputError(f"The rating in row {row} is {value!r}, not a finite number.", "data")

    user_ids, users, pair_users = _encode(ratings["user"], unlabeled["user"])
    item_ids, items, pair_items = _encode(ratings["item"], unlabeled["item"])
    notes = Notes()
    if len(pair_users) and len(users) and pair_users.min() > users.max():
        message = "No user of the unlabelled pairs has a rating. Check that both tables spell ids alike."
        notes.warning("no-shared-user", message)
    kept = _last_of_each(users, items)
    kept_pairs = _last_of_each(pair_users, pair_items)
    if repeats := len(values) - len(kept):
        message = f"{counted(repeats, 'rating is', 'ratings are')} followed by another of the same pair."
        notes.warning("repeated-ratings", f"{message} The last one counts.")
    users = users[kept]
    values = values[kept]
    scale = Scale(float(values.min()), float(values.max())) if len(values) else Scale(LOW, HIGH)
    pair_users = pair_users[kept_pairs]
    return Feedback(
        user_ids,
        item_ids,
        scale,
        Ratings(
            _starts(users, len(user_ids)), users, items[kept], scale.to_training(values).astype(np.float32)
        ),
        Unlabelled(
            _starts(pair_users, len(user_ids)),
            pair_users,
            pair_items[kept_pairs],
            np.zeros(len(pair_users), np.uint8),
        ),
        values,
        tuple(notes),
    )


def pair_matrix(users: np.ndarray, items: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Users x items, with a 1 for each pair."""
    places = users.astype(np.int32), items.astype(np.int32)
    return ones(sparse.csr_array((np.ones(len(users), np.float32), places), shape))


def ones(matrix: sparse.csr_array) -> sparse.csr_array:
    return (matrix > 0).astype(np.float32)


def rows_of(matrix: sparse.csr_array, codes: np.ndarray) -> sparse.csr_array:
    """Take these rows of a matrix. That of UNKNOWN is empty."""
    known = np.flatnonzero(codes != UNKNOWN)
    return pair_matrix(known, codes[known], (len(codes), matrix.shape[0])) @ matrix


def out_of_reach(r0: float, scale: Scale) -> list[Note]:
    if scale.low <= r0 < scale.high:
        return []
    reach = f"the ratings run from {scale.low:g} to {scale.high:g}"
    text = f"r0 is {r0:g} and {reach}, so {'every' if r0 < scale.low else 'no'} item is likely positive."
    return [Note.warning("r0-out-of-reach", text)]


def checked_table(table: Any, name: str, columns: list[str] = PAIR) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or any(list(table.columns).count(each) != 1 for each in columns):
        raise InputError(f"{name} must be a DataFrame with the columns {', '.join(columns)}.", "data")
    for column in PAIR:
        if table[column].isna().any():
            raise InputError(f"Row {table[column].isna().argmax()} of {name} has no {column}.", "data")
    return table


def look_up(known: pd.Index, ids: Any) -> np.ndarray:
    """Each id's place in `known`, or UNKNOWN. 196 and "196" match; 7 and "007" do not."""
    codes, distinct = pd.factorize(ids)
    if known.dtype != distinct.dtype:  # as objects they compare exactly; pandas would round long ids
        known = known.astype(object)
        distinct = distinct.astype(object)
    places = known.get_indexer(distinct)
    if (places == UNKNOWN).any() and known.dtype == object and (as_text := _as_text(known)).is_unique:
        places = np.where(places == UNKNOWN, as_text.get_indexer(_as_text(distinct)), places)
    return places[codes]


def _as_text(ids: pd.Index) -> pd.Index:
    return pd.Index([str(each).removesuffix(".0" if isinstance(each, float) else "") for each in ids])


def _encode(rated: pd.Series, unlabelled: pd.Series) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    codes, ids = pd.factorize(rated)
    other_codes, other_ids = pd.factorize(unlabelled)
    ids, other_ids = (pd.Index(np.asarray(each)) for each in (ids, other_ids))  # plain, also if categorical
    if ids.empty:
        return other_ids, codes.astype(np.uint32), other_codes.astype(np.uint32)
    places = look_up(ids, other_ids)
    if (is_new := places == UNKNOWN).any():
        places[is_new] = len(ids) + np.arange(is_new.sum())
        ids = (ids if ids.dtype == other_ids.dtype else ids.astype(object)).append(other_ids[is_new])
    return ids, codes.astype(np.uint32), places.astype(np.uint32)[other_codes]


def _last_of_each(users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The last row of each pair, sorted by user."""
    keys = users.astype(np.uint64) << np.uint64(32) | items
    order = np.argsort(keys)  # a stable sort is several times slower
    return np.maximum.reduceat(order, np.flatnonzero(np.diff(keys[order], prepend=np.uint64(2**64 - 1))))


def _starts(sorted_users: np.ndarray, n_users: int) -> np.ndarray:
    return np.searchsorted(sorted_users, np.arange(n_users + 1, dtype=np.uint32))

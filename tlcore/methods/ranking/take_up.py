"""Models of what a user will take up next, from which items each user has rated or clicked.

`seen` and `histories` are users x items, with a 1 for each such pair. No model scores an item from itself.
"""

import numpy as np
from scipy import linalg, sparse

from tlcore.methods.ranking.feedback import pair_matrix
from tlcore.methods.ranking.liking import Liking, Viewers
from tlcore.methods.ranking.lists import BLOCK_CELLS, NO_ITEM, Lists, best_items, best_of_product, blocks
from tlcore.methods.shared.stored import stored
from tlcore.progress import track

LARGEST_INVERSE = 3000  # rows; 72 MB, and about a second
N_NEIGHBOURS = 100
SHRINKAGE = 10  # users added to each item's count, so that two rare items do not look alike by chance
ITEMS_A_STEP = 2000

SHORTLIST = 100  # by take-up; liking then orders them
TIE_BREAK = np.float32(1e-9)  # of popularity, for items that a history says nothing about


class TakeUp:
    """A model that scores every item from a user's history."""

    def add_scores(self, histories: sparse.csr_array, scores: np.ndarray) -> None:
        """Add to the dense users x items `scores`."""
        raise NotImplementedError

    def scores(self, histories: sparse.csr_array, start: np.ndarray) -> np.ndarray:
        scores = np.tile(start, (histories.shape[0], 1))
        self.add_scores(histories, scores)
        return scores

    def lists(
        self, histories: sparse.csr_array, start: np.ndarray, n: int, skipped: sparse.csr_array
    ) -> Lists:
        return best_items(lambda rows: self.scores(histories[rows], start), n, skipped)


@stored("popularity")
class Popularity(TakeUp):
    shares: np.ndarray  # of the users who took up each item

    def add_scores(self, histories: sparse.csr_array, scores: np.ndarray) -> None:
        scores += self.shares


@stored("item neighbours")
class Neighbours(TakeUp):
    similarities: sparse.csr_array  # items x items, with each row's largest only

    def add_scores(self, histories: sparse.csr_array, scores: np.ndarray) -> None:
        scores += (histories @ self.similarities).toarray()

    def lists(
        self, histories: sparse.csr_array, start: np.ndarray, n: int, skipped: sparse.csr_array
    ) -> Lists:
        return best_of_product(histories, self.similarities, start, n, skipped)


@stored("ease by items")
class EaseByItems(TakeUp):
    """EASE (Steck, 2019): a ridge regression of each item on the others. B = I - P / diag(P)."""

    items: np.ndarray  # those that take part
    weights: np.ndarray  # B

    def add_scores(self, histories: sparse.csr_array, scores: np.ndarray) -> None:
        scores[:, self.items] += histories[:, self.items] @ self.weights


@stored("ease by users")
class EaseByUsers(TakeUp):
    """The same B, never formed. With K = (XXᵀ + λI)⁻¹ and H = XᵀKX, B = (H - diag H) / (1 - diag H)."""

    takers: sparse.csr_array  # Xᵀ
    inverse: np.ndarray  # K
    leverages: np.ndarray  # diag H

    def add_scores(self, histories: sparse.csr_array, scores: np.ndarray) -> None:
        columns = histories.T.toarray()
        fitted = self.takers @ (self.inverse @ (self.takers.T @ columns))
        scores += (fitted.T - columns.T * self.leverages) / (1 - self.leverages)


def fit_neighbours(seen: sparse.csr_array) -> Neighbours:
    """Cosine similarity, in which a user counts for less the more they have taken up."""
    n_items = seen.shape[1]
    parts = []
    by_user = sparse.diags_array(np.maximum(seen.sum(axis=1), 1) ** -0.5)
    scaled = (by_user @ seen @ sparse.diags_array((seen.sum(axis=0) + SHRINKAGE) ** -0.5)).astype(np.float32)
    scaled = scaled.tocsr()
    takers = scaled.T.tocsr()
    itself = sparse.eye_array(n_items, format="csr")
    for items in track(list(blocks(n_items, ITEMS_A_STEP)), "finding similar items"):
        found, values, _ = best_of_product(
            takers[items], scaled, np.zeros(n_items), N_NEIGHBOURS, itself[items]
        )
        kept = values > 0
        places = np.nonzero(kept)[0].astype(np.int32), found[kept]
        parts.append(sparse.csr_array((values[kept], places), (len(found), n_items)))
    return Neighbours(sparse.vstack(parts, format="csr"))


class Ease:
    """Fits EASE at any λ. With too many users and too many items, only the most popular items take part."""

    def __init__(self, seen: sparse.csr_array) -> None:
        n_users, n_items = seen.shape
        self._by_users = n_users < n_items and n_users <= LARGEST_INVERSE
        self._items = np.sort(np.argsort(-seen.sum(axis=0), kind="stable")[:LARGEST_INVERSE])
        self._columns = seen.T.tocsr() if self._by_users else seen[:, self._items]
        self._gram = (self._columns.T @ self._columns).toarray()

    def fit(self, reg: float) -> EaseByItems | EaseByUsers:
        gram = self._gram.astype(np.float64)
        gram[np.diag_indices_from(gram)] += reg
        inverse = linalg.inv(gram, overwrite_a=True, check_finite=False)
        if self._by_users:
            takers = self._columns
            parts = (takers[rows] for rows in blocks(takers.shape[0], BLOCK_CELLS // len(inverse)))
            inverse = np.ascontiguousarray(inverse, np.float32)
            leverages = np.concatenate([(part * (part @ inverse)).sum(axis=1) for part in parts])
            return EaseByUsers(takers, inverse, leverages)
        weights = np.ascontiguousarray(inverse / -np.diag(inverse), np.float32)
        np.fill_diagonal(weights, 0)
        return EaseByItems(self._items, weights)


@stored("ranker")
class Ranker:
    """Makes users' lists from a model of take-up, one of liking, or both."""

    popularity: Popularity
    take_up: TakeUp | None
    liking: Liking | None = None
    weight: float = 0.0

    def lists(
        self, histories: sparse.csr_array, viewers: Viewers | None, n: int, skipped: sparse.csr_array
    ) -> Lists:
        """The scores are predicted ratings, or without a model of liking the take-up scores."""
        if (liking := self.liking) is None or viewers is None:
            return self.shortlists(histories, n, skipped)
        if self.take_up is None:
            found = best_items(lambda rows: liking.every_item(viewers.profiles[rows]), n, skipped)
            return Lists(found.items, liking.ratings(found.scores))
        return reordered(
            self.shortlists(histories, max(n, SHORTLIST), skipped), liking, viewers, self.weight, n
        )

    def shortlists(self, histories: sparse.csr_array, n: int, skipped: sparse.csr_array) -> Lists:
        return (self.take_up or self.popularity).lists(histories, self._ties, n, skipped)

    def reasons(self, liked: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For each of `items`, the liked item that adds most to its take-up score, or NO_ITEM."""
        model = self.take_up or self.popularity
        n_items = len(self.popularity.shares)
        alone = pair_matrix(np.arange(len(liked)), liked, (len(liked) + 1, n_items))  # the last has nothing
        parts = [
            model.scores(alone[rows], self._ties)[:, items]
            for rows in blocks(len(liked) + 1, BLOCK_CELLS // n_items)
        ]
        scores = np.vstack(parts)
        scores[:-1][liked[:, None] == items] = -np.inf
        return np.append(liked, NO_ITEM)[::-1][scores[::-1].argmax(axis=0)]

    @property
    def _ties(self) -> np.ndarray:
        return TIE_BREAK * self.popularity.shares


def reordered(shortlists: Lists, liking: Liking, viewers: Viewers, weight: float, n: int) -> Lists:
    standard = liking.standard(viewers, shortlists.items)
    worth = np.maximum(shortlists.scores, 0) * liking.probabilities(viewers, standard) ** weight
    order = np.argsort(-worth, axis=1, kind="stable")[:, :n]  # stable, so NO_ITEM stays last
    items, standard, worth = (
        np.take_along_axis(each, order, 1) for each in (shortlists.items, standard, worth)
    )
    return Lists(items, liking.ratings(standard), worth)

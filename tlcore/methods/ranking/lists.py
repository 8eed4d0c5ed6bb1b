"""Each user's best items, found a block of users at a time, and how good such lists are."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tlcore.methods.shared.compiled import kernel

BLOCK_CELLS = 2**21  # users x items scored at once
STRETCH = 64
NO_ITEM = -1
Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # a sparse matrix's starts, columns and values


class Lists(NamedTuple):
    """Users x places, best first. A list that runs out of items ends in NO_ITEM."""

    items: np.ndarray
    scores: np.ndarray
    priorities: np.ndarray | None = None  # what orders them, where the scores do not


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(first, min(first + size, count)) for first in range(0, count, size))


def best_items(scores: Callable[[slice], np.ndarray], n: int, skipped: sparse.csr_array) -> Lists:
    """`scores` gives some rows of a users x items array. Of equal scores the earlier item wins."""
    items, best, _ = _empty(n, skipped)
    for rows in blocks(len(items), BLOCK_CELLS // skipped.shape[1]):
        block = np.ascontiguousarray(scores(rows), np.float32)
        _best_of_block(block, _arrays(skipped[rows]), items[rows], best[rows])
    return _sorted(items, best)


def best_of_product(
    left: sparse.csr_array, right: sparse.csr_array, start: np.ndarray, n: int, skipped: sparse.csr_array
) -> Lists:
    """`best_items` of start + left @ right, several times faster: one row stays in the processor's cache."""
    if (left.shape[0], right.shape[1], len(start)) != (*skipped.shape, right.shape[1]) or (
        left.shape[1] != right.shape[0]
    ):
        raise ValueError("The shapes do not fit.")  # as in a damaged file; the kernel would not notice
    items, best, _ = _empty(n, skipped)
    _best_of_product(_arrays(left), _arrays(right), start.astype(np.float32), _arrays(skipped), items, best)
    return _sorted(items, best)


def list_quality(items: np.ndarray, relevant: sparse.csr_array) -> dict[str, np.ndarray]:
    """NDCG, precision and recall of each user's list. Each user must have a relevant item."""
    users, places = np.nonzero(items != NO_ITEM)
    hits = np.zeros(items.shape)
    counts = np.diff(relevant.indptr)
    if len(users):
        hits[users, places] = relevant[users, items[users, places]]
    discounts = 1 / np.log2(np.arange(items.shape[1]) + 2)
    ideal = discounts.cumsum()[np.minimum(counts, items.shape[1]) - 1]
    found = hits.sum(axis=1)
    return {"ndcg": hits @ discounts / ideal, "precision": found / items.shape[1], "recall": found / counts}


def _empty(n: int, skipped: sparse.csr_array) -> Lists:
    shape = skipped.shape[0], min(n, skipped.shape[1])
    return Lists(np.full(shape, NO_ITEM, np.int32), np.full(shape, -np.inf, np.float32))


def _sorted(items: np.ndarray, scores: np.ndarray) -> Lists:
    order = np.lexsort((items, -scores))
    return Lists(np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1))


def _arrays(matrix: sparse.csr_array) -> Arrays:
    """Unpack a matrix in fixed types, so that a kernel compiles once. Unsigned indices are faster."""
    values = matrix.data.astype(np.float32, copy=False)
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), values


@kernel
def _best_of_block(block: np.ndarray, skipped: Arrays, items: np.ndarray, best: np.ndarray) -> None:
    for user in range(len(block)):
        _keep_best(block[user], skipped[1][skipped[0][user] : skipped[0][user + 1]], items[user], best[user])


@kernel
def _best_of_product(
    left: Arrays, right: Arrays, start: np.ndarray, skipped: Arrays, items: np.ndarray, best: np.ndarray
) -> None:
    left_starts, middles, weights = left
    starts, columns, values = right
    row = np.empty_like(start)
    for user in range(len(items)):
        for item in range(len(row)):
            row[item] = start[item]
        for entry in range(left_starts[user], left_starts[user + 1]):
            middle = middles[entry]
            weight = weights[entry]
            for other in range(starts[middle], starts[middle + 1]):
                row[columns[other]] += weight * values[other]
        _keep_best(row, skipped[1][skipped[0][user] : skipped[0][user + 1]], items[user], best[user])


@kernel
def _keep_best(row: np.ndarray, skipped: np.ndarray, items: np.ndarray, heap: np.ndarray) -> None:
    """The `heap` of scores has its worst entry first, and `items` moves with it."""
    for item in skipped:
        row[item] = -np.inf
    for first in range(0, len(row), STRETCH):
        stretch = row[first : first + STRETCH]
        worst = heap[0]
        better = False
        for offset in range(len(stretch)):  # this loop vectorises, and most stretches have nothing
            better |= stretch[offset] > worst
        if better:
            for offset in range(len(stretch)):
                if stretch[offset] > heap[0]:
                    _replace_worst(items, heap, first + offset, stretch[offset])


@kernel
def _replace_worst(items: np.ndarray, heap: np.ndarray, item: int, score: float) -> None:
    place = 0
    child = 1
    while child < len(heap):
        right = min(child + 1, len(heap) - 1)
        if heap[right] < heap[child] or (heap[right] == heap[child] and items[right] > items[child]):
            child = right
        if heap[child] >= score:
            break
        heap[place] = heap[child]
        items[place] = items[child]
        place = child
        child = 2 * child + 1
    heap[place] = score
    items[place] = item

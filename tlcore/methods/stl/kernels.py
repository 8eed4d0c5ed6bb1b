"""SGD on Eq. 2, at a cost of (ratings + unlabelled pairs) x factors an epoch.

A literal step rewrites every W row of the user. But across consecutive ratings of one user, each W⁰ row
only decays by 1 - γλ, each gap Wˢ - W⁰ by 1 - 2γλ, and all rows of a set receive the same push. So a
block of ratings carries two decays and two pushes, and writes the rows once. That equals literal SGD.
"""

from typing import NamedTuple

import numpy as np

from tlcore.methods.ranking.feedback import Ratings, Unlabelled
from tlcore.methods.shared.compiled import kernel
from tlcore.methods.stl.lanes import LANES, load, prefetch, spread, store, total

ONE = np.float32(1)
AHEAD = 3  # ratings: about as long as an item's row takes to come from memory


class Factors(NamedTuple):
    """The kernels need rows that are filled up to a multiple of LANES."""

    mean: np.ndarray  # μ, as an array of one
    user_bias: np.ndarray
    item_bias: np.ndarray
    U: np.ndarray
    V: np.ndarray
    W: np.ndarray  # sets x items x factors


@kernel
def shuffle_by_user(starts: np.ndarray, users: np.ndarray, draws: np.ndarray, order: np.ndarray) -> None:
    """Fill `order` with the ratings of `users`, each user's together and shuffled by the uniform `draws`."""
    filled = 0
    for user in users:
        for count in range(starts[user + 1] - starts[user]):
            place = filled + int(draws[filled + count] * (count + 1))
            order[filled + count] = order[place]
            order[place] = starts[user] + count
        filled += starts[user + 1] - starts[user]


@kernel
def run_epoch(
    order: np.ndarray, ratings: Ratings, pairs: Unlabelled, model: Factors, rate: float, reg: float
) -> None:
    """Eqs. 3 and 4 for the ratings in `order`; `rate` and `reg` are float32."""
    mean, user_bias, item_bias, U, V, W = model
    keep = ONE - rate * reg
    keep_gap = ONE - rate * reg - rate * reg
    d = U.shape[1]
    base = np.empty(d, np.float32)
    gap = np.empty(d, np.float32)
    push = np.empty(d, np.float32)
    push_gap = np.empty(d, np.float32)
    taste = np.empty(d, np.float32)
    scales = np.empty(len(W), np.float32)
    position = 0
    while position < len(order):
        u = ratings.users[order[position]]
        _gather(u, pairs, W, scales, base, gap)
        for f in range(d):  # U decays and is pushed as a row of W⁰ is
            base[f] += U[u, f]
        # How far a push moves the user's summed rows.
        reach = ONE
        reach_gap = np.float32(0)
        for s in range(len(scales)):
            if scales[s] > 0:
                reach += scales[0] / scales[s]
                reach_gap += ONE - scales[0] / scales[s]
        decay = decay_gap = ONE
        push[:] = push_gap[:] = 0
        mu = mean[0]
        bias = user_bias[u]
        while position < len(order) and ratings.users[order[position]] == u:
            i = ratings.items[order[position]]
            soon = ratings.items[order[min(position + AHEAD, len(order) - 1)]]
            prefetch(V, (soon, 0))
            prefetch(V, (soon, d - 1))
            products = spread(0)
            for f in range(0, d, LANES):
                own = decay * load(base, (f,)) + decay_gap * load(gap, (f,))
                own = own + reach * load(push, (f,)) + reach_gap * load(push_gap, (f,))
                store(taste, (f,), own)
                products += own * load(V, (i, f))
            step = rate * (
                ratings.values[order[position]] - mu - bias - item_bias[i] - total(products)
            )  # Eq. 1
            mu = mu + step
            bias = keep * bias + step
            item_bias[i] = keep * item_bias[i] + step
            for f in range(0, d, LANES):
                item = load(V, (i, f))
                store(V, (i, f), keep * item + step * load(taste, (f,)))
                store(push, (f,), keep * load(push, (f,)) + step * item)
                store(push_gap, (f,), keep_gap * load(push_gap, (f,)) + step * item)
            decay = decay * keep
            decay_gap = decay_gap * keep_gap
            position = position + 1
        mean[0] = mu
        user_bias[u] = bias
        for f in range(d):
            U[u, f] = decay * U[u, f] + push[f]
        _scatter(u, pairs, W, scales, decay, decay_gap, push, push_gap)


@kernel
def _gather(
    u: int, pairs: Unlabelled, W: np.ndarray, scales: np.ndarray, base: np.ndarray, gap: np.ndarray
) -> None:
    """Set `scales` to |Iˢ|^-½, and split the sum over s in Eq. 1 into its W⁰ part and its gaps."""
    scales[:] = base[:] = gap[:] = 0
    entries = range(pairs.starts[u], pairs.starts[u + 1])
    if len(scales) > 1:
        for entry in entries:
            scales[pairs.sets[entry]] += 1
    scales[0] = len(entries)
    for s in range(len(scales)):
        scales[s] = ONE / np.sqrt(scales[s]) if scales[s] > 0 else 0
    for entry in entries:
        j = pairs.items[entry]
        s = pairs.sets[entry]
        weight = scales[0] + scales[s] if s else scales[0]
        for f in range(0, len(base), LANES):
            store(base, (f,), load(base, (f,)) + weight * load(W, (0, j, f)))
        if s:
            for f in range(0, len(base), LANES):
                store(gap, (f,), load(gap, (f,)) + scales[s] * (load(W, (s, j, f)) - load(W, (0, j, f))))


@kernel
def _scatter(
    u: int,
    pairs: Unlabelled,
    W: np.ndarray,
    scales: np.ndarray,
    decay: float,
    decay_gap: float,
    push: np.ndarray,
    push_gap: np.ndarray,
) -> None:
    """Write a block's decays and pushes into the user's rows of W."""
    scale = scales[0]
    for entry in range(pairs.starts[u], pairs.starts[u + 1]):
        j = pairs.items[entry]
        s = pairs.sets[entry]
        for f in range(0, len(push), LANES):
            old = load(W, (0, j, f))
            new = decay * old + scale * load(push, (f,))
            store(W, (0, j, f), new)
            if s:
                new_gap = decay_gap * (load(W, (s, j, f)) - old) + (scales[s] - scale) * load(push_gap, (f,))
                store(W, (s, j, f), new + new_gap)


@kernel
def user_tastes(pairs: Unlabelled, model: Factors) -> np.ndarray:
    """Users x factors: all that multiplies V in Eq. 1."""
    tastes = model.U.copy()
    scales = np.empty(len(model.W), np.float32)
    base = np.empty_like(tastes[0])
    gap = np.empty_like(tastes[0])
    for u in range(len(tastes)):
        _gather(u, pairs, model.W, scales, base, gap)
        for f in range(len(base)):
            tastes[u, f] += base[f] + gap[f]
    return tastes


@kernel
def predict(users: np.ndarray, items: np.ndarray, tastes: np.ndarray, model: Factors) -> np.ndarray:
    """Eq. 1."""
    scores = np.empty(len(users), np.float32)
    for entry in range(len(users)):
        u = users[entry]
        i = items[entry]
        products = spread(0)
        for f in range(0, tastes.shape[1], LANES):
            products += load(tastes, (u, f)) * load(model.V, (i, f))
        scores[entry] = model.mean[0] + model.user_bias[u] + model.item_bias[i] + total(products)
    return scores


@kernel
def objective(ratings: Ratings, pairs: Unlabelled, tastes: np.ndarray, model: Factors, reg: float) -> float:
    """Eq. 2, which counts the regulariser once for each rating."""
    scores = predict(ratings.users, ratings.items, tastes, model)
    user_norms = _squares(model.U)
    item_norms = _squares(model.V)
    norms_0 = _squares(model.W[0])
    set_norms = np.zeros(model.W.shape[:2], np.float32)
    for s in range(1, len(model.W)):
        set_norms[s] = _squares(model.W[s]) + _squares(model.W[s] - model.W[0])
    twice = 0.0
    for u in range(len(user_norms)):
        penalty = np.float64(user_norms[u] + model.user_bias[u] ** 2)
        for entry in range(pairs.starts[u], pairs.starts[u + 1]):
            penalty += norms_0[pairs.items[entry]] + set_norms[pairs.sets[entry], pairs.items[entry]]
        for entry in range(ratings.starts[u], ratings.starts[u + 1]):
            i = ratings.items[entry]
            twice += (ratings.values[entry] - scores[entry]) ** 2
            twice += reg * (penalty + item_norms[i] + model.item_bias[i] ** 2)
    return twice / 2


@kernel
def _squares(rows: np.ndarray) -> np.ndarray:
    squares = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        products = spread(0)
        for f in range(0, rows.shape[1], LANES):
            products += load(rows, (row, f)) * load(rows, (row, f))
        squares[row] = total(products)
    return squares

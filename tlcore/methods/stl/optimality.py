"""The gradient of Eq. 2 over all ratings, and that objective's terms."""

import numpy as np
from scipy import sparse

from tlcore.methods.steps import GRADIENT_NORM, Reading
from tlcore.methods.stl.kernels import Factors
from tlcore.methods.stl.training import Training


def readings(training: Training, reg: float, round_: int) -> list[Reading]:
    slopes, terms = gradient(training, reg)
    norm = float(np.sqrt(sum(np.vdot(each, each) for each in slopes)))
    return [Reading(GRADIENT_NORM, sum(terms.values()), norm, terms, round_)]


def gradient(training: Training, reg: float) -> tuple[Factors, dict[str, float]]:
    """Give the true gradient. Eq. 3, which SGD follows, leaves out the pull of each Wˢ on W⁰."""
    ratings = training.feedback.ratings
    pairs = training.pairs
    _, user_bias, item_bias, U, V, W = training.factors
    misses = training.scores(ratings.users, ratings.items) - ratings.values
    errors = sparse.csr_array((misses, ratings.items, ratings.starts), (len(U), len(V)))
    # Eq. 2 counts a penalty once for each rating that uses the value.
    user_reg = reg * np.diff(ratings.starts)
    item_reg = reg * np.bincount(ratings.items, minlength=len(V))
    of_tastes = errors @ V
    of_W = np.zeros_like(W)
    size = user_reg @ (_squares(U) + user_bias**2) + item_reg @ (_squares(V) + item_bias**2)
    pull = 0.0
    for s in range(len(W)):
        chosen = pairs.sets == s if s else slice(None)
        users = pairs.users[chosen]
        items = pairs.items[chosen]
        scales = np.bincount(users)[users].astype(np.float32) ** -0.5
        set_reg = np.bincount(items, user_reg[users], len(V))
        gap = W[s] - W[0]
        of_W[s] += sparse.coo_array((scales, (items, users)), (len(V), len(U))) @ of_tastes
        of_W[s] += set_reg[:, None] * (W[s] + gap)
        of_W[0] -= set_reg[:, None] * gap
        size = size + set_reg @ _squares(W[s])
        pull = pull + set_reg @ _squares(gap)
    slopes = Factors(
        np.array([misses.sum(dtype=np.float64)]),
        np.bincount(ratings.users, misses, len(U)) + user_reg * user_bias,
        np.bincount(ratings.items, misses, len(V)) + item_reg * item_bias,
        of_tastes + user_reg[:, None] * U,
        errors.T @ training.tastes + item_reg[:, None] * V,
        of_W,
    )
    return slopes, {
        "Error on the ratings": float(np.square(misses).sum(dtype=np.float64)) / 2,
        "Size of the factors": float(size) / 2,
        "Pull of the picks to W⁰": float(pull) / 2,
    }


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("if,if->i", rows, rows)

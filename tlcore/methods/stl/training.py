"""The L + 1 rounds: learn from ratings and picks, then pick more from the unlabelled pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tlcore.errors import InputError
from tlcore.methods.ranking.feedback import Feedback
from tlcore.methods.steps import GRADIENT_NORM, Reading
from tlcore.methods.stl import kernels
from tlcore.methods.stl.lanes import LANES

RATE_DECAY = 0.9  # an epoch
START_RANGE = 0.005
DIVERGED = 1000.0  # objective a rating; a sane model stays near 1


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    reg: float
    n_epochs: int
    n_rounds: int
    r0: float  # on the user's scale


def likely_positive(predicted: np.ndarray, picked: np.ndarray, r0: float) -> np.ndarray:
    """Mark the unlabelled pairs to pick now. `picked` marks those of earlier rounds."""
    return ~picked & (predicted > r0)


@dataclass
class Training:
    """The state of a fit. `epochs` moves it on, and `readings` says how far it is from a minimum."""

    feedback: Feedback
    seed: int
    n_factors: int
    sampling: str
    rule: Callable = likely_positive

    def __post_init__(self) -> None:
        self.pairs = self.feedback.pairs._replace(sets=self.feedback.pairs.sets.copy())
        self.pick_scores = np.zeros(len(self.pairs.sets), np.float32)

    def epochs(self, schedule: Schedule, every: int = 1) -> Iterator[tuple[int, int, float]]:
        """Yields the round, the epoch and the objective, after `every` epochs and at each round's end."""
        ratings = self.feedback.ratings
        random = np.random.default_rng(self.seed)
        reg = np.float32(schedule.reg)
        for round_ in range(schedule.n_rounds + 1):
            self.factors = self._fresh_factors(round_ + 1, random)
            for epoch in range(1, schedule.n_epochs + 1):
                rate = np.float32(schedule.learning_rate * RATE_DECAY ** (epoch - 1))
                kernels.run_epoch(self._order(random), ratings, self.pairs, self.factors, rate, reg)
                if epoch % every and epoch < schedule.n_epochs:
                    continue
                self.tastes = kernels.user_tastes(self.pairs, self.factors)
                objective = kernels.objective(ratings, self.pairs, self.tastes, self.factors, reg)
                if not objective < DIVERGED * len(ratings.values):
                    message = f"Training diverged. Lower the step size, now {schedule.learning_rate:g}."
                    raise InputError(message, "learning_rate")
                if epoch == schedule.n_epochs and round_ < schedule.n_rounds:
                    self._pick(round_ + 1, schedule.r0)
                yield round_, epoch, objective

    def scores(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return kernels.predict(users, items, self.tastes, self.factors)

    def readings(self, reg: float, round_: int) -> list[Reading]:
        slopes, terms = self.gradient(reg)
        norm = float(np.sqrt(sum(np.vdot(each, each) for each in slopes)))
        return [Reading(GRADIENT_NORM, sum(terms.values()), norm, terms, round_)]

    def gradient(self, reg: float) -> tuple[kernels.Factors, dict[str, float]]:
        """Give the gradient of Eq. 2 over all ratings, and that objective's terms.

        It is the true one. Eq. 3, which SGD follows, leaves out the pull of each Wˢ on W⁰.
        """
        ratings = self.feedback.ratings
        pairs = self.pairs
        _, user_bias, item_bias, U, V, W = self.factors
        misses = self.scores(ratings.users, ratings.items) - ratings.values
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
        slopes = kernels.Factors(
            np.array([misses.sum(dtype=np.float64)]),
            np.bincount(ratings.users, misses, len(U)) + user_reg * user_bias,
            np.bincount(ratings.items, misses, len(V)) + item_reg * item_bias,
            of_tastes + user_reg[:, None] * U,
            errors.T @ self.tastes + item_reg[:, None] * V,
            of_W,
        )
        return slopes, {
            "Error on the ratings": float(np.square(misses).sum(dtype=np.float64)) / 2,
            "Size of the factors": float(size) / 2,
            "Pull of the picks to W⁰": float(pull) / 2,
        }

    def _order(self, random: np.random.Generator) -> np.ndarray:
        starts = self.feedback.ratings.starts
        if self.sampling == "uniform":
            return random.integers(starts[-1], size=starts[-1], dtype=np.uint32)
        return order_by_user(starts, random)

    def _fresh_factors(self, n_sets: int, random: np.random.Generator) -> kernels.Factors:
        def small(*shape: int) -> np.ndarray:
            """Filled up with zeros to whole lanes. They stay 0 under SGD."""
            rows = np.zeros((*shape, self.n_factors + -self.n_factors % LANES), np.float32)
            rows[..., : self.n_factors] = random.random((*shape, self.n_factors), dtype=np.float32) * 2 - 1
            rows *= START_RANGE
            return rows

        n_users = len(self.feedback.user_ids)
        n_items = len(self.feedback.item_ids)
        mean = np.array([self.feedback.ratings.values.mean(dtype=np.float64)], np.float32)
        biases = np.zeros(n_users, np.float32), np.zeros(n_items, np.float32)
        return kernels.Factors(mean, *biases, small(n_users), small(n_items), small(n_sets, n_items))

    def _pick(self, new_set: int, r0: float) -> None:
        scores = self.scores(self.pairs.users, self.pairs.items)
        picked = np.asarray(self.rule(self.feedback.scale.to_user(scores), self.pairs.sets > 0, r0))
        if picked.dtype != bool or picked.shape != scores.shape:
            raise InputError("pick_items must return True or False for each unlabelled pair.")
        self.pairs.sets[picked] = new_set
        self.pick_scores[picked] = scores[picked]


def order_by_user(starts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """An order of the ratings: the users shuffled, and each user's ratings together, shuffled."""
    # The kernel gets draws, since numba crashes if Ctrl-C comes while it unpacks a Generator.
    users = np.argsort(random.random(len(starts) - 1))
    order = np.empty(starts[-1], np.uint32)
    kernels.shuffle_by_user(starts, users, random.random(len(order)), order)
    return order


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("if,if->i", rows, rows)

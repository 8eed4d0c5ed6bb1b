"""A Gibbs sampler for rating(u, i) = P₀(u) + Q₀(i) + Σ P_f(u) Q_f(i) + noise, on standardised ratings.

The profile P(u) is a sum over groups of features: the user's own, and one group for each set of items,
whose weights count |set|^-½ each. Q(i) is made likewise. For each group and factor, the weights share a
normal prior whose mean and precision are drawn too. Each user has a noise precision of their own.

The ratings are linear in one factor of one side. So a pass over the ratings sums each profile's curvature
and slope, and the weights are then drawn from these alone. A sweep costs (ratings + pairs) x factors.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tlcore.methods.shared.compiled import kernel

START_SPREAD = 0.1
USER_NOISE_PRIOR = 20  # a user's noise is taken to be the common one, as firmly as by this many ratings


class Rows(NamedTuple):
    """Ratings, sorted by the user or item that owns them."""

    starts: np.ndarray
    partners: np.ndarray  # the item of a user's rating, or the user of an item's
    users: np.ndarray
    values: np.ndarray


class Group:
    """Features, as the columns of a 0-1 matrix whose rows are the owners. Row 0 of `weights` is the bias."""

    def __init__(self, members: sparse.csr_array, n_factors: int, random: np.random.Generator) -> None:
        self.scales = (np.maximum(members.sum(axis=1), 1) ** -0.5).astype(np.float32)
        self.members = members
        by_feature = members.tocsc()
        self.random = random
        self.starts = by_feature.indptr.astype(np.uint32)
        self.owners = by_feature.indices.astype(np.uint32)
        self.weights = START_SPREAD * random.standard_normal((n_factors + 1, members.shape[1]), np.float32)
        self.weights[0] = 0

    def draw_prior(self) -> None:
        """From their joint conditional, under precision ~ Gamma(½, ½) and mean ~ N(0, 1 / precision)."""
        count = self.weights.shape[1] + 1
        sums = self.weights.sum(axis=1, dtype=np.float64)
        spread = np.square(self.weights).sum(axis=1, dtype=np.float64) - sums**2 / count
        self.precisions = self.random.gamma(count / 2, 2 / (1 + spread))
        self.means = self.random.normal(sums / count, (count * self.precisions) ** -0.5)

    def share(self) -> np.ndarray:
        """Owners x factors: what this group adds to the profiles."""
        return self.scales[:, None] * (self.members @ self.weights.T)


class Side:
    """The users or the items."""

    def __init__(self, sets: sparse.csr_array, n_factors: int, random: np.random.Generator) -> None:
        self.groups: list[Group] = []
        self._n_factors = n_factors
        self._random = random
        self.add(sparse.eye_array(sets.shape[0], dtype=np.float32, format="csr"))
        self.add(sets)

    def add(self, members: sparse.csr_array) -> None:
        # A stream for each group: a copy of the chain with one group more draws the same noise for the rest.
        self.groups.append(Group(members, self._n_factors, self._random.spawn(1)[0]))
        self._add_up()

    def draw(self, rows: Rows, other: np.ndarray, precisions: np.ndarray) -> None:
        """Draw every weight in turn, given the `other` side's profiles and each user's noise precision."""
        errors = misses(rows, self.profiles, other)
        weights = precisions[rows.users]
        factors = np.ascontiguousarray(other.T)
        partners = np.empty_like(errors)
        factors[0] = 1
        pulls = np.empty((len(self.profiles), 2), np.float32)
        for group in self.groups:
            group.draw_prior()
        for f, factor in enumerate(factors):
            _sum_pulls(rows.starts, rows.partners, factor, weights, errors, partners, pulls)
            slopes = pulls[:, 1].copy()
            for group in self.groups:
                noise = group.random.standard_normal(group.weights.shape[1], np.float32)
                prior = np.float32(group.means[f]), np.float32(group.precisions[f])
                _draw_weights(
                    group.starts, group.owners, group.scales, pulls, *prior, noise, group.weights[f]
                )
            _shift_errors(rows.starts, partners, slopes, pulls, errors)
        self._add_up()

    def _add_up(self) -> None:
        self.profiles: Any = sum(group.share() for group in self.groups)


class Chain:
    """`seen` is users x items, with a 1 for each rated or clicked pair. Call `learn_from`, then `sweep`."""

    def __init__(self, seen: sparse.csr_array, n_factors: int, seed: int) -> None:
        self.random, *streams = np.random.default_rng(seed).spawn(3)
        self.users = Side(seen, n_factors, streams[0])
        self.items = Side(seen.T.tocsr(), n_factors, streams[1])
        self.user_factors = np.ones(seen.shape[0])  # each user's noise precision, over the common one

    def learn_from(self, users: np.ndarray, items: np.ndarray, values: np.ndarray) -> None:
        def rows(owners: np.ndarray, partners: np.ndarray, side: Side) -> Rows:
            order = np.argsort(owners, kind="stable")
            starts = np.searchsorted(owners[order], np.arange(len(side.profiles) + 1)).astype(np.uint32)
            return Rows(starts, partners[order], users[order], values[order].astype(np.float32))

        self._by_user = rows(users, items, self.users)
        self._by_item = rows(items, users, self.items)

    def sweep(self) -> float:
        """Draw everything once. Returns the root mean squared error that the sweep started from."""
        rows = self._by_user
        errors = misses(rows, self.users.profiles, self.items.profiles)
        squares = np.bincount(rows.users, errors**2, len(self.user_factors))
        counts = np.diff(rows.starts)
        common = self.random.gamma((1 + len(errors)) / 2, 2 / (1 + squares @ self.user_factors))
        rates = USER_NOISE_PRIOR + common * squares
        self.user_factors = self.random.gamma((USER_NOISE_PRIOR + counts) / 2, 2 / rates)
        self.precisions = (common * self.user_factors).astype(np.float32)
        self.users.draw(rows, self.items.profiles, self.precisions)
        self.items.draw(self._by_item, self.users.profiles, self.precisions)
        return np.sqrt(squares.sum() / len(errors))


@kernel
def misses(rows: Rows, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    starts, partners, _, values = rows
    errors = np.empty_like(values)
    for owner in range(len(own)):
        for entry in range(starts[owner], starts[owner + 1]):
            partner = partners[entry]
            error = values[entry] - own[owner, 0] - other[partner, 0]
            for f in range(1, own.shape[1]):
                error -= own[owner, f] * other[partner, f]
            errors[entry] = error
    return errors


@kernel
def _sum_pulls(
    starts: np.ndarray,
    partners: np.ndarray,
    factor: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
    gathered: np.ndarray,
    pulls: np.ndarray,
) -> None:
    """The log-likelihood's curvature and slope in each owner's factor. Keeps each partner's in `gathered`."""
    for entry in range(len(partners)):
        gathered[entry] = factor[partners[entry]]
    for owner in range(len(pulls)):
        curvature = slope = np.float32(0)
        for entry in range(starts[owner], starts[owner + 1]):
            weighted = weights[entry] * gathered[entry]
            curvature += weighted * gathered[entry]
            slope += weighted * errors[entry]
        pulls[owner, 0], pulls[owner, 1] = curvature, slope


@kernel
def _draw_weights(
    starts: np.ndarray,
    owners: np.ndarray,
    scales: np.ndarray,
    pulls: np.ndarray,
    prior_mean: float,
    prior_precision: float,
    noise: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Each weight from its normal conditional, keeping the slopes up to date."""
    for owner in range(len(pulls)):
        pulls[owner, 0] *= scales[owner] * scales[owner]
        pulls[owner, 1] *= scales[owner]
    for feature in range(len(weights)):
        precision = prior_precision
        slope = prior_precision * (prior_mean - weights[feature])
        for entry in range(starts[feature], starts[feature + 1]):
            precision += pulls[owners[entry], 0]
            slope += pulls[owners[entry], 1]
        step = slope / precision + noise[feature] / np.sqrt(precision)
        weights[feature] += step
        for entry in range(starts[feature], starts[feature + 1]):
            pulls[owners[entry], 1] -= pulls[owners[entry], 0] * step
    for owner in range(len(pulls)):
        pulls[owner, 0] /= scales[owner] * scales[owner]
        pulls[owner, 1] /= scales[owner]


@kernel
def _shift_errors(
    starts: np.ndarray, gathered: np.ndarray, old_slopes: np.ndarray, pulls: np.ndarray, errors: np.ndarray
) -> None:
    """An owner's factor has moved by the fall of its slope, over its curvature."""
    for owner in range(len(pulls)):
        if pulls[owner, 0] > 0:
            moved = (old_slopes[owner] - pulls[owner, 1]) / pulls[owner, 0]
            for entry in range(starts[owner], starts[owner + 1]):
                errors[entry] -= moved * gathered[entry]

"""How much a user will like an item: the mean of the sampler's draws."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tlcore.methods.shared.stored import stored

NORMAL_SLOPE = 1.7  # expit(1.7 z) is close to the normal distribution function
SUREST = 8.0  # standard deviations


class Viewers(NamedTuple):
    profiles: np.ndarray  # a row each: the bias, then the factors
    precisions: np.ndarray  # of their ratings' noise


@stored("liking")
class Liking:
    """A factor model of standardised ratings.

    The last row of `users`, `precisions` and `items` is the average one, which the unknown code -1 finds.
    """

    users: np.ndarray
    precisions: np.ndarray
    items: np.ndarray
    set_weights: np.ndarray  # what an item adds to the profile of a user who has taken it up
    prior: np.ndarray  # the means, and the precisions, of a user's own part
    scale: tuple[float, float, float, float]  # the ratings' mean, standard deviation, lowest and highest
    cut: float  # halfway from the last rating that is not above r0 to the first that is
    calibration: tuple[float, float] = (NORMAL_SLOPE, 0.0)

    def viewers(self, users: np.ndarray) -> Viewers:
        return Viewers(self.users[users], self.precisions[users])

    def newcomer(self, items: np.ndarray, ratings: np.ndarray) -> Viewers:
        """The most probable profile, given the items' own. The rating of a click is NaN."""
        if not len(items):
            return self.viewers(np.array([-1]))
        means, precisions = self.prior
        mean, spread, *_ = self.scale
        profile = means + self.set_weights[items].sum(axis=0) / np.sqrt(len(items))
        rated = ~np.isnan(ratings)
        partners = self.items[items[rated]]
        errors = (ratings[rated] - mean) / spread - _standard(profile, partners)
        partners[:, 0] = 1
        curvature = partners.T @ partners + np.diag(precisions / self.precisions[-1])
        profile += np.linalg.solve(curvature, partners.T @ errors)
        return Viewers(profile[None].astype(np.float32), self.precisions[-1:])

    def standard(self, viewers: Viewers, items: np.ndarray) -> np.ndarray:
        """The predictions for `items`, which is viewers x any number."""
        return _standard(viewers.profiles[:, None], self.items[items])

    def every_item(self, profiles: np.ndarray) -> np.ndarray:
        return profiles[:, 1:] @ self.items[:-1, 1:].T + profiles[:, :1] + self.items[:-1, 0]

    def ratings(self, standard: np.ndarray) -> np.ndarray:
        mean, spread, low, high = self.scale
        return np.clip(mean + spread * standard.astype(np.float64), low, high)

    def margins(self, viewers: Viewers, standard: np.ndarray) -> np.ndarray:
        """How far predictions are above the cut, in standard deviations of the viewer's noise."""
        return np.clip((standard - self.cut) * np.sqrt(viewers.precisions)[:, None], -SUREST, SUREST)

    def probabilities(self, viewers: Viewers, standard: np.ndarray) -> np.ndarray:
        """The probabilities that the ratings are above r0."""
        slope, intercept = self.calibration
        return expit(slope * self.margins(viewers, standard).astype(np.float64) + intercept)

    def of_pairs(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's predicted rating, and its probability."""
        viewers = self.viewers(users)
        standard = self.standard(viewers, items[:, None])
        return self.ratings(standard)[:, 0], self.probabilities(viewers, standard)[:, 0]


def _standard(users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return users[..., 0] + items[..., 0] + np.einsum("...f,...f->...", users[..., 1:], items[..., 1:])

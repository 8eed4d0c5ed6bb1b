"""Whether new rows are still like those that a model was fitted for."""

from dataclasses import dataclass

import numpy as np

from tlcore.methods.shared.folds import LEAST_ROWS
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import are_directions, scale, spreads
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note

DRIFTED = 1.5  # standard deviations. A mere change of the class shares seldom moves the mean so far
DRIFT = (
    "These rows have drifted from those that the model was fitted for. Its predictions, and how sure it is "
    "of them, may not hold: fit again, with these rows as the target."
)


@stored("profile")
@dataclass(frozen=True)
class Profile:
    """The mean features of two halves of the target. It holds no row."""

    units: np.ndarray | None
    means: np.ndarray
    rows: int

    @classmethod
    def of(cls, X: Matrix, target_rows: np.ndarray) -> "Profile | None":
        if len(target_rows) < LEAST_ROWS:
            return None
        units = None if are_directions(X) else spreads(X)
        return cls(
            units, np.array([_mean(half) for half in _halves(X[target_rows], units)]), len(target_rows)
        )

    def drift(self, X: Matrix) -> list[Note]:
        """One half of the rows finds the direction of the shift, and the other measures it."""
        if X.shape[0] < LEAST_ROWS:
            return []
        halves, shifts, scatters = _halves(X, self.units), [], []
        for finding, measuring in ((0, 1), (1, 0)):
            direction = _mean(halves[finding]) - self.means[finding]
            places = halves[measuring] @ direction
            shifts.append(places.mean() - self.means[measuring] @ direction)
            scatters.append(places.std(ddof=1))
        luck = 2 * np.sqrt(1 / X.shape[0] + 1 / self.rows)
        return (
            [Note.warning("drift", DRIFT)] if sum(shifts) > (DRIFTED + luck) * sum(scatters) + 1e-12 else []
        )


def _halves(X: Matrix, units: np.ndarray | None) -> list[Matrix]:
    """At random, as files are often sorted."""
    order, X = np.random.default_rng(0).permutation(X.shape[0]), scale(X.astype(np.float64), units)
    return [X[order[::2]], X[order[1::2]]]


def _mean(X: Matrix) -> np.ndarray:
    return np.asarray(X.mean(axis=0)).ravel()

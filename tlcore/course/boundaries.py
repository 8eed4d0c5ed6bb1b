"""A method fitted on points in a plane, and where it draws the line after each step."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from tlcore.course.plane import Plane
from tlcore.data.builtin.moons import CLASSES
from tlcore.methods.lookup import find_method
from tlcore.methods.registry import BASELINE
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import TRAIN, Step
from tlcore.plots.plane import GRID, plane_chart

GAMMA = 2.0  # of the Gaussian kernel, for moons of radius 1
BUMPS = np.mgrid[-3:3.1:0.4, -2:2.1:0.4].reshape(2, -1).T  # their centres


@dataclass(frozen=True)
class Boundary:
    """A fit after one of its steps."""

    plane: Plane
    step: Step
    scorer: Scorer
    fitted: dict[str, Any]  # the estimator's attributes at that step

    @property
    def wrong(self) -> np.ndarray:
        """For each of the target's points; never one whose label was given."""
        return self.plane.target.codes != self.step.predictions

    @property
    def accuracy(self) -> float:
        return 1 - self.wrong[~self.plane.target.given].mean()

    @property
    def margins(self) -> np.ndarray:
        """On GRID; above 0 is the second class."""
        return np.diff(self.scorer.scores(GRID)).ravel()

    def chart(self, title: str) -> Any:
        target = self.plane.target
        return plane_chart(
            title,
            target.xy,
            target.codes,
            CLASSES,
            margins=self.margins,
            wrong=self.wrong,
            ringed=target.given,
        )


@dataclass(frozen=True)
class Fit:
    model: Any
    boundaries: list[Boundary]  # a training step each

    def at(self, progress: float = 1.0) -> Boundary:
        return self.boundaries[round(progress * (len(self.boundaries) - 1))]


@dataclass(frozen=True)
class _OnBumps:
    scorer: Scorer

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.scorer.scores(_bumps(X))


@lru_cache(maxsize=96)
def fit_plane(method: str, plane: Plane, curved: bool, **parameters: Any) -> Fit:
    """Curved, all bend by a Gaussian kernel, but for a network. Self-training gets its bumps as features."""
    if curved and method == BASELINE:  # even weights leave just the classifier that follows each remedy
        return fit_plane("importance-weighting", plane, curved, weight_power=0.0)
    domains = np.repeat(list(plane.domains), plane.sizes)
    model = find_method(method).build(**parameters, target=domains[-1], random_state=plane.seed)
    bends = {"curved": curved, "kernel": "rbf" if curved else "linear", "gamma": GAMMA}
    model.set_params(**{name: value for name, value in bends.items() if name in model.PARAMETERS})
    on_bumps = curved and method == "self-training"
    xy = np.vstack([plane.sources.xy, plane.target.xy])
    y = np.concatenate([plane.sources.codes, np.where(plane.target.given, plane.target.codes, np.nan)])
    boundaries = [
        Boundary(plane, step, _OnBumps(model.scorer()) if on_bumps else model.scorer(), dict(vars(model)))
        for step in model.iter_fit(_bumps(xy) if on_bumps else xy, y, domains)
        if step.phase == TRAIN
    ]
    return Fit(model, boundaries)


def _bumps(xy: np.ndarray) -> np.ndarray:
    return rbf_kernel(xy, BUMPS, gamma=2 * GAMMA)

"""The playground's moons, with the labels that a fit may see and the points that a visitor has changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from tlcore.data.builtin.moons import CLASSES, POOL, SOURCES, TARGET, Moons, make_moons
from tlcore.methods.lookup import find_method
from tlcore.methods.registry import BASELINE
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import TRAIN, Step
from tlcore.plots.plane import GRID, plane_chart


class Added(NamedTuple):
    domain: str
    x: float
    y: float
    label: str


class Relabelled(NamedTuple):
    domain: str
    id: int


Edit = Added | Relabelled


@dataclass(frozen=True)
class Points(Moons):
    given: np.ndarray  # whether a fit sees the label

    def nearest(self, x: float, y: float) -> int:
        return int(self.ids[np.square(self.xy - (x, y)).sum(axis=1).argmin()])


@dataclass(frozen=True, eq=False)  # hashed by identity, as the key of the fits on it
class Plane:
    domains: Mapping[str, Points]  # the sources, then the target
    seed: int

    @property
    def target(self) -> Points:
        return self.domains[TARGET]

    @cached_property
    def sources(self) -> Points:
        """All sources' points, pooled."""
        fields = zip(*(vars(self.domains[name]).values() for name in SOURCES), strict=True)
        return Points(*map(np.concatenate, fields))

    @property
    def sizes(self) -> list[int]:
        return [len(points.xy) for points in self.domains.values()]

    @property
    def commoner_share(self) -> float:
        """The accuracy of always saying the target's commoner class."""
        scored = self.target.codes[~self.target.given]
        return np.bincount(scored).max() / len(scored)

    def with_sources_at(self, xy: np.ndarray) -> "Plane":
        places = zip(SOURCES, np.split(xy, np.cumsum(self.sizes)[:-2]), strict=True)
        moved = {name: replace(self.domains[name], xy=place) for name, place in places}
        return replace(self, domains={**self.domains, **moved})


KINDS = ("moved", "covariate", "label", "concept")  # of shift


def shift_of(kind: str, amount: float) -> dict[str, Any]:
    """Give the settings of `make_moons` for a kind of shift, by an amount from 0 to 1."""
    return {
        "moved": {"lift": amount},
        "covariate": {"crowd": amount},
        "label": {"skew": round(min(0.95, 0.5 + amount / 2), 2)},
        "concept": {"swap": amount / 2},
    }[kind]


@lru_cache(maxsize=128)
def make_plane(edits: tuple[Edit, ...] = (), labels_per_class: int = 0, seed: int = 0, **shift: Any) -> Plane:
    """Draw the moons, and apply a visitor's edits. `shift` holds settings of `make_moons`."""
    domains = {}
    for name, moons in make_moons(**shift, seed=seed).items():
        given = np.full(len(moons.xy), name != TARGET)
        for code in range(len(CLASSES)):
            members = np.flatnonzero(moons.codes == code)
            given[members[: min(labels_per_class, len(members) - 1)]] = True  # one is left to score
        domains[name] = Points(**vars(moons), given=given)
    for number, edit in enumerate(edits):
        domains[edit.domain] = _edited(domains[edit.domain], edit, POOL + number)
    return Plane(domains, seed)


def _edited(points: Points, edit: Edit, new_id: int) -> Points:
    if isinstance(edit, Relabelled):
        is_it = points.ids == edit.id
        return replace(points, codes=points.codes ^ is_it, given=points.given | is_it)
    return Points(
        np.vstack([points.xy, (edit.x, edit.y)]),
        np.append(points.codes, CLASSES.index(edit.label)),
        np.append(points.ids, new_id),
        np.append(points.given, True),
    )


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
        """Whether each target point is misclassified. One whose label was given never is."""
        return self.plane.target.codes != self.step.predictions

    @property
    def accuracy(self) -> float:
        return 1 - self.wrong[~self.plane.target.given].mean()

    @property
    def source_accuracy(self) -> float:
        sources = self.plane.sources
        return np.mean(self.scorer.scores(sources.xy).argmax(axis=1) == sources.codes)

    @property
    def margins(self) -> np.ndarray:
        """The decision values on GRID; above 0 is the second class."""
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
    """Fit a method. `curved` gives it a Gaussian kernel, or for self-training Gaussian bumps as features."""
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


def line_under(kind: str, amount: float, seed: int = 0) -> Boundary:
    """Fit no transfer's straight line, and lay it on a target with this kind of shift."""
    return fit_plane(BASELINE, make_plane(seed=seed, **shift_of(kind, amount)), False).at()


def _bumps(xy: np.ndarray) -> np.ndarray:
    return rbf_kernel(xy, BUMPS, gamma=2 * GAMMA)

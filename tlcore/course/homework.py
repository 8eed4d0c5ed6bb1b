"""The tasks of the homework notebooks, and the function that marks a student's remedy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits

from tlcore.course.plane import make_plane
from tlcore.errors import InputError
from tlcore.methods.lookup import find_method
from tlcore.methods.registry import BASELINE
from tlcore.methods.shared.linear import fit_logistic
from tlcore.methods.shared.scaling import are_directions, scale, scale_to_fit, standard_deviations

MARKED_SEEDS = range(1, 6)  # the example has seed 0
RARER = 0.5  # under label shift, each digit's share of the one before


class Sample(NamedTuple):
    source_X: np.ndarray
    source_y: np.ndarray
    target_X: np.ndarray
    target_y: np.ndarray


def _crowded_moons(seed: int) -> Sample:
    plane = make_plane(seed=seed, crowd=0.6)
    order = np.random.default_rng(seed).permutation(len(plane.target.xy))  # they come sorted by class
    return Sample(plane.sources.xy, plane.sources.codes, plane.target.xy[order], plane.target.codes[order])


def _halves_of_digits(random: np.random.Generator) -> Sample:
    pixels, digits = load_digits(return_X_y=True)
    source, target = np.array_split(random.permutation(len(digits)), 2)
    return Sample(pixels[source] / 16, digits[source], pixels[target] / 16, digits[target])


def _skewed_digits(seed: int) -> Sample:
    """Draw digits in uneven shares. Noise makes many doubtful, so that the shares matter."""
    random = np.random.default_rng(seed)
    source_X, source_y, target_X, target_y = _halves_of_digits(random)
    chances = RARER ** random.permutation(10)[target_y]
    drawn = random.choice(len(target_y), 600, p=chances / chances.sum())
    source_X, target_X = (random.normal(X, 0.6) for X in (source_X, target_X[drawn]))
    return Sample(source_X, source_y, target_X, target_y[drawn])


def _turned_digits(seed: int) -> Sample:
    sample = _halves_of_digits(np.random.default_rng(seed))
    turned = ndimage.rotate(sample.target_X.reshape(-1, 8, 8), 20, axes=(1, 2), reshape=False, order=1)
    return sample._replace(target_X=turned.reshape(-1, 64))


def _rescaled_digits(seed: int) -> Sample:
    random = np.random.default_rng(seed)
    source_X, source_y, target_X, target_y = _halves_of_digits(random)
    source_X, target_X = (random.normal(X, 0.05) for X in (source_X, target_X))
    return Sample(source_X, source_y, target_X * random.lognormal(size=64), target_y)


class Homework(NamedTuple):
    draw: Callable[[int], Sample]
    pass_mark: float  # a few points under both the solution and the lab's remedy
    method: str  # the lab's own remedy
    parameters: dict[str, Any]


HOMEWORK = {
    "reweighting": Homework(_crowded_moons, 0.9, "importance-weighting", {"curved_weights": True}),
    "label-shift": Homework(_skewed_digits, 0.75, "label-shift", {}),
    "coral": Homework(_rescaled_digits, 0.89, "coral", {}),
    "transport": Homework(_turned_digits, 0.8, "transport", {}),
}


@dataclass(frozen=True)
class Score:
    """Mean accuracies on the hidden labels."""

    yours: float
    pass_mark: float
    no_transfer: float
    labs: float  # of the lab's own remedy

    @property
    def passed(self) -> bool:
        return self.yours >= self.pass_mark

    def __str__(self) -> str:
        return (
            f"{'Passed' if self.passed else 'Not yet'}: yours gets {self.yours:.1%}, and the pass mark is "
            f"{self.pass_mark:.0%}. No transfer gets {self.no_transfer:.1%}, and the lab's remedy "
            f"{self.labs:.1%}."
        )


def example(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the source's rows and labels, and the target's rows, of a sample that is never marked."""
    return _handed_out(_find(name).draw(0))


def classify(source_X: np.ndarray, source_y: np.ndarray, target_X: np.ndarray, weights: Any = None) -> Any:
    """Label the target as "no transfer" does, but from rows that a student may have moved or weighted."""
    units = None if are_directions(target_X) else standard_deviations(source_X)
    model = fit_logistic(scale_to_fit(source_X, units), source_y, source_y.max() + 1, row_weights=weights)
    return model.scores(scale(target_X, units)).argmax(axis=1)


def score(name: str, remedy: Callable[[np.ndarray, np.ndarray, np.ndarray], Any]) -> Score:
    """Mark a remedy. It takes what `example` returns, and gives a label for each target row."""
    accuracies = []
    for sample in map(_find(name).draw, MARKED_SEEDS):
        labels = np.asarray(remedy(*_handed_out(sample)))
        if labels.shape != sample.target_y.shape or not np.isin(labels, sample.source_y).all():
            raise InputError(
                f"The remedy must return one of the source's labels for each of the {len(sample.target_y)} "
                f"target rows. It returned shape {labels.shape}, starting with {labels.ravel()[:3].tolist()}."
            )
        accuracies.append(np.mean(labels == sample.target_y))
    return Score(float(np.mean(accuracies)), HOMEWORK[name].pass_mark, *_references(name))


def _find(name: str) -> Homework:
    if name not in HOMEWORK:
        raise InputError(f"There is no homework {name!r}. There are: {', '.join(HOMEWORK)}.")
    return HOMEWORK[name]


def _handed_out(sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give copies of the inputs, which a student may change."""
    return sample.source_X.copy(), sample.source_y.copy(), sample.target_X.copy()


@cache
def _references(name: str) -> tuple[float, float]:
    """Give the accuracies of no transfer and of the lab's remedy."""
    draw, _, method, parameters = HOMEWORK[name]

    def accuracy(model: Any) -> float:
        hits = []
        for source_X, source_y, target_X, target_y in map(draw, MARKED_SEEDS):
            model.fit(np.vstack([source_X, target_X]), np.append(source_y, np.full(len(target_y), np.nan)))
            hits.append(np.mean(model.predict(target_X) == target_y))
        return float(np.mean(hits))

    return accuracy(find_method(BASELINE).build()), accuracy(find_method(method).build(**parameters))

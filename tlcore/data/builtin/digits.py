"""scikit-learn's real handwritten digits, dealt into four domains that are each distorted their own way."""

import numpy as np
import pandas as pd
from scipy import ndimage
from sklearn import datasets

from tlcore.data.domains import DomainSet
from tlcore.features.base import AsGiven
from tlcore.parameters import Parameter

DIGITS_PARAMETERS = {
    "distortion": Parameter("Distortion", "How far apart the domains are.", float, 0, 2, 0.1),
    "turned": Parameter(
        "Only turned", "Each domain is turned 15° more than the last, and not distorted.", bool
    ),
}
SIDE = 8

TURNS = {"upright": 0, "turned a little": 15, "turned more": 30, "turned most": 45}  # in degrees
DISTORTIONS = ("slanted", "blurred", "speckled", "shifted")


def _distorted(image: np.ndarray, domain: str, amount: float, random: np.random.Generator) -> np.ndarray:
    match domain:
        case "slanted":
            shear = 0.25 * amount
            return ndimage.affine_transform(
                image, [[1, 0], [shear, 1]], offset=[0, -shear * 3.5], order=1, mode="nearest"
            )
        case "blurred":
            return ndimage.gaussian_filter(image, 0.8 * amount)
        case "speckled":
            return image + 0.4 * amount * random.random(image.shape) ** 3
        case "shifted":
            return ndimage.shift(image, (0, 0.7 * amount), order=1, mode="grid-constant")
    return ndimage.rotate(image, TURNS[domain] * amount, reshape=False, order=1)


def load_digits(*, distortion: float = 1.0, turned: bool = False, seed: int = 0) -> DomainSet:
    digits = datasets.load_digits()
    random = np.random.default_rng(seed)
    order = random.permutation(len(digits.target))
    names = np.array([*TURNS] if turned else DISTORTIONS, dtype=object)
    domains = names[np.sort(order % len(names))]  # a quarter each
    pixels = [
        _distorted(image / 16, domain, distortion, random).ravel()
        for image, domain in zip(digits.images[order], domains, strict=True)
    ]
    places = [f"row {row + 1}, column {column + 1}" for row, column in np.ndindex(SIDE, SIDE)]
    return DomainSet(
        "Handwritten digits",
        np.clip(pixels, 0, 1),
        digits.target[order].astype(str).astype(object),
        domains,
        pd.DataFrame({"image": order}),
        AsGiven(names=places, pixel_shape=(SIDE, SIDE)),
    )

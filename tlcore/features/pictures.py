"""Pictures to the papers' features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from tlcore.features import appearance
from tlcore.features.base import Encoding, Features
from tlcore.features.decoding import open_picture
from tlcore.methods.shared.stored import stored
from tlcore.progress import report

Measure = Callable[[Image.Image], np.ndarray]
REPORTED_ROWS = 20


class PictureEncoding(Encoding):
    """Marks a model that takes pictures."""


@stored("grey pixels")
@dataclass(frozen=True)
class Pixels(PictureEncoding):
    def transform(self, X: Any) -> np.ndarray:
        return _measure_all(appearance.grey_pixels, X)


class GreyPixels(Features):
    """The PSF-MSTL paper's 32 x 32 grey pixels, from 0 to 1."""

    pixel_shape = (appearance.PIXEL_SIDE, appearance.PIXEL_SIDE)

    def _encoding(self, X: Any) -> Encoding:
        return Pixels()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(appearance.PIXEL_NAMES, dtype=object)


@stored("colour and texture")
@dataclass(frozen=True)
class Appearance(PictureEncoding):
    means: np.ndarray
    spreads: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        return self.standardise(_measure_all(appearance.colour_and_texture, X))

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """The three kinds have different units, and colour would otherwise decide every distance."""
        return ((values - self.means) / self.spreads).astype(np.float32)


class ColourAndTexture(Features):
    """The DAM paper's 346 values: colour moments, Gabor texture and edge directions."""

    encoding_: Appearance

    def _fit_transform(self, X: Any, y: Any) -> np.ndarray:
        values = _measure_all(appearance.colour_and_texture, X)
        spreads = values.std(axis=0, dtype=np.float64)
        self.encoding_ = Appearance(
            values.mean(axis=0, dtype=np.float64), np.where(spreads > 1e-6, spreads, 1)
        )
        return self.encoding_.standardise(values)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(appearance.COLOUR_AND_TEXTURE_NAMES, dtype=object)


def _measure_all(measure: Measure, pictures: Any) -> np.ndarray:
    rows = []
    for index, picture in enumerate(pictures):
        if index % REPORTED_ROWS == 0:
            report("measuring the pictures", index / len(pictures))
        rows.append(
            _measure_file(measure, picture) if isinstance(picture, bytes) else measure(open_picture(picture))
        )
    return np.array(rows, dtype=np.float32)


@lru_cache(maxsize=10_000)
def _measure_file(measure: Measure, content: bytes) -> np.ndarray:
    """Kept, because the next run mostly has the same pictures, with another target or setting."""
    return measure(open_picture(content)).astype(np.float32)

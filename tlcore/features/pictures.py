"""Pictures in any form to the papers' features: grey pixels, and colour with texture and edges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL import Image
from scipy import fft, ndimage
from skimage import color, feature, filters

from tlcore.features.base import Encoding, Features
from tlcore.features.decoding import open_picture
from tlcore.methods.shared.stored import stored
from tlcore.progress import track

PIXEL_SIDE = 32
# colour and texture are measured at 60 x 60, whatever the picture's size
GRID = 5
CELL = 12
SIDE = GRID * CELL
FREQUENCIES = (0.08, 0.14, 0.24, 0.4)  # cycles a pixel
ORIENTATIONS = range(0, 180, 30)
DIRECTION_STEP = 5  # degrees


def grey_pixels(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.convert("L").resize((PIXEL_SIDE, PIXEL_SIDE))).ravel() / 255


def colour_and_texture(picture: Image.Image) -> np.ndarray:
    lab = color.rgb2lab(np.asarray(picture.resize((SIDE, SIDE)), dtype=np.float32) / 255)
    grey = lab[..., 0] / 100
    return np.concatenate([_colour_moments(lab), _gabor_texture(grey), _edge_directions(grey)])


def _colour_moments(lab: np.ndarray) -> np.ndarray:
    cells = lab.reshape(GRID, CELL, GRID, CELL, 3).transpose(0, 2, 4, 1, 3).reshape(-1, CELL * CELL)
    means = cells.mean(axis=1)
    centred = cells - means[:, None]
    squares = centred * centred
    moments = [means, np.sqrt(squares.mean(axis=1)), np.cbrt((squares * centred).mean(axis=1))]
    return np.column_stack(moments).ravel()


def _gabor_texture(grey: np.ndarray) -> np.ndarray:
    responses = np.abs(fft.ifft2(fft.fft2(grey - grey.mean()) * _gabor_spectra()))
    return np.column_stack([responses.mean(axis=(1, 2)), responses.std(axis=(1, 2))]).ravel()


@cache
def _gabor_spectra() -> np.ndarray:
    kernels = [filters.gabor_kernel(f, np.radians(angle)) for f in FREQUENCIES for angle in ORIENTATIONS]
    return np.array([fft.fft2(kernel, s=(SIDE, SIDE)) for kernel in kernels], dtype=np.complex64)


def _edge_directions(grey: np.ndarray) -> np.ndarray:
    """The share of pixels on an edge of each direction, then the share on no edge."""
    edges = feature.canny(grey, mode="nearest")
    bins = 360 // DIRECTION_STEP
    degrees = np.degrees(np.arctan2(ndimage.sobel(grey, 0)[edges], ndimage.sobel(grey, 1)[edges]))
    counts = np.bincount(np.rint(degrees / DIRECTION_STEP).astype(int) % bins, minlength=bins)
    return np.append(counts, (~edges).sum()) / grey.size


PIXEL_NAMES = tuple(
    f"row {row + 1}, column {column + 1}" for row, column in np.ndindex(PIXEL_SIDE, PIXEL_SIDE)
)
COLOUR_AND_TEXTURE_NAMES = (
    *(
        f"cell {row + 1}, {column + 1}: {channel} {moment}"
        for row, column in np.ndindex(GRID, GRID)
        for channel in ("lightness", "green-red", "blue-yellow")
        for moment in ("mean", "spread", "skew")
    ),
    *(
        f"texture {frequency} at {angle}°: {moment}"
        for frequency in FREQUENCIES
        for angle in ORIENTATIONS
        for moment in ("mean", "spread")
    ),
    *(f"edges at {angle}°" for angle in range(0, 360, DIRECTION_STEP)),
    "no edge",
)


Measure = Callable[[Image.Image], np.ndarray]


class PictureEncoding(Encoding):
    """Marks a model that takes pictures."""


@stored("grey pixels")
@dataclass(frozen=True)
class Pixels(PictureEncoding):
    def transform(self, X: Any) -> np.ndarray:
        return _measure_all(grey_pixels, X)


class GreyPixels(Features):
    """The PSF-MSTL paper's 32 x 32 grey pixels, from 0 to 1."""

    pixel_shape = (PIXEL_SIDE, PIXEL_SIDE)

    def _encoding(self, X: Any) -> Encoding:
        return Pixels()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(PIXEL_NAMES, dtype=object)


@stored("colour and texture")
@dataclass(frozen=True)
class Appearance(PictureEncoding):
    means: np.ndarray
    spreads: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        return self.standardise(_measure_all(colour_and_texture, X))

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """The three kinds have different units, and colour would otherwise decide every distance."""
        return ((values - self.means) / self.spreads).astype(np.float32)


class ColourAndTexture(Features):
    """The DAM paper's 346 values: colour moments, Gabor texture and edge directions."""

    encoding_: Appearance

    def _fit_transform(self, X: Any, y: Any) -> np.ndarray:
        values = _measure_all(colour_and_texture, X)
        spreads = values.std(axis=0, dtype=np.float64)
        self.encoding_ = Appearance(
            values.mean(axis=0, dtype=np.float64), np.where(spreads > 1e-6, spreads, 1)
        )
        return self.encoding_.standardise(values)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(COLOUR_AND_TEXTURE_NAMES, dtype=object)


def _measure_all(measure: Measure, pictures: Any) -> np.ndarray:
    rows = [
        _measure_file(measure, picture) if isinstance(picture, bytes) else measure(open_picture(picture))
        for picture in track(pictures, "measuring the pictures")
    ]
    return np.array(rows, dtype=np.float32)


@lru_cache(maxsize=10_000)
def _measure_file(measure: Measure, content: bytes) -> np.ndarray:
    """Measure a file. The result is kept, as the next run mostly has the same pictures."""
    return measure(open_picture(content)).astype(np.float32)

"""Pictures in any form to the papers' features: grey pixels, and colour with texture and edges."""

import io
import os
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from scipy import fft, ndimage
from skimage import color, feature, filters

from tlcore.errors import InputError
from tlcore.features.base import Encoding, Features
from tlcore.methods.shared.stored import stored
from tlcore.progress import track

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp")
SMALL_SIDE = 96  # of a thumbnail, and of the picture that the papers' features are taken from
LARGE_SIDE = 384  # of the picture that a pretrained encoder gets


def is_picture(value: Any) -> bool:
    if isinstance(value, str):
        return value.lower().endswith(SUFFIXES) and os.path.isfile(value)  # noqa: PTH113 (it never raises)
    return isinstance(value, bytes | os.PathLike | Image.Image) or np.ndim(value) in (2, 3)


def open_picture(source: Any, side: int = SMALL_SIDE) -> Image.Image:
    """Open a file's bytes or path, a Pillow image or an array. The longer side is at most `side`."""
    try:
        if isinstance(source, np.ndarray):
            source = Image.fromarray(_as_bytes(source))
        if isinstance(source, Image.Image):
            picture = _in_colour(ImageOps.exif_transpose(source))
        else:
            with Image.open(
                io.BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS
            ) as file:
                file.draft("RGB", (2 * side, 2 * side))  # a JPEG then decodes only that much
                ImageOps.exif_transpose(file, in_place=True)
                picture = _in_colour(file)
    except Exception as error:  # each decoder has its own errors
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "A row"
        raise InputError(f"{name[:200]} is no picture that can be read.", "data") from error
    picture.thumbnail((side, side))
    return picture


def as_jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=quality, comment=b"")
    return buffer.getvalue()


def _as_bytes(values: np.ndarray) -> np.ndarray:
    """Scale values to 8 bits by their type, so that a dark picture stays darker than a bright one."""
    white = 1 if values.dtype.kind in "fb" else 65535 if values.dtype.itemsize == 2 else 255
    return (np.nan_to_num(values.astype(np.float32)) * (255 / white)).clip(0, 255).round().astype(np.uint8)


def _in_colour(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # Pillow would clip deep grey at 255
        values = np.asarray(picture)
        deep = values if picture.mode == "F" else values.clip(0, 65535).astype(np.uint16)
        return Image.fromarray(_as_bytes(deep)).convert("RGB")
    if picture.has_transparency_data:  # clip art is drawn for a white page
        page = Image.new("RGB", picture.size, "white")
        drawing = picture.convert("RGBA")
        page.paste(drawing, mask=drawing)
        return page
    return picture.convert("RGB")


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
    skews = np.cbrt((centred**2 * centred).mean(axis=1))  # a third power would be far slower
    return np.column_stack([means, cells.std(axis=1), skews]).ravel()


def _gabor_texture(grey: np.ndarray) -> np.ndarray:
    responses = np.abs(fft.ifft2(fft.fft2(grey - grey.mean()) * _gabor_spectra()))
    return np.column_stack([responses.mean(axis=(1, 2)), responses.std(axis=(1, 2))]).ravel()


@cache
def _gabor_spectra() -> np.ndarray:
    kernels = [filters.gabor_kernel(f, np.radians(angle)) for f in FREQUENCIES for angle in ORIENTATIONS]
    return np.array([fft.fft2(kernel, s=(SIDE, SIDE)) for kernel in kernels], dtype=np.complex64)


def _edge_directions(grey: np.ndarray) -> np.ndarray:
    """Give the share of pixels on an edge of each direction, then the share on no edge."""
    edges = feature.canny(grey, mode="nearest")
    bins = 360 // DIRECTION_STEP
    degrees = np.degrees(np.arctan2(ndimage.sobel(grey, 0)[edges], ndimage.sobel(grey, 1)[edges]))
    counts = np.bincount(np.rint(degrees / DIRECTION_STEP).astype(int) % bins, minlength=bins)
    return np.append(counts, (~edges).sum()) / grey.size


Measure = Callable[[Image.Image], np.ndarray]


class PictureEncoding(Encoding):
    """Marks a model that takes pictures."""


@stored("grey pixels")
class Pixels(PictureEncoding):
    def transform(self, X: Any) -> np.ndarray:
        return _measure_all(grey_pixels, X)


class GreyPixels(Features):
    """The PSF-MSTL paper's 32 x 32 grey pixels, from 0 to 1."""

    pixel_shape = (PIXEL_SIDE, PIXEL_SIDE)

    def _encoding(self, X: Any) -> Encoding:
        return Pixels()


@stored("colour and texture")
class Appearance(PictureEncoding):
    means: np.ndarray
    spreads: np.ndarray  # standard deviations

    def transform(self, X: Any) -> np.ndarray:
        return self.standardise(_measure_all(colour_and_texture, X))

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Standardise the values, as colour would otherwise decide every distance."""
        return ((values - self.means) / self.spreads).astype(np.float32)


class ColourAndTexture(Features):
    """The DAM paper's 346 values: colour moments, Gabor texture and edge directions."""

    encoding_: Appearance

    def _fit_transform(self, X: Any, y: Any) -> np.ndarray:
        values = _measure_all(colour_and_texture, X)
        deviations = values.std(axis=0, dtype=np.float64)
        self.encoding_ = Appearance(
            values.mean(axis=0, dtype=np.float64), np.where(deviations > 1e-6, deviations, 1)
        )
        return self.encoding_.standardise(values)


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

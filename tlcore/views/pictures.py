"""A data set's rows as small pictures."""

import base64

import numpy as np
from PIL import Image

from tlcore.data.domains import DomainSet
from tlcore.features.pictures import as_jpeg, open_picture
from tlcore.features.registry import PICTURES

SIDE = 96  # pixels


def has_pictures(data: DomainSet) -> bool:
    return data.kind == PICTURES or data.features.pixel_shape is not None


def picture(data: DomainSet, row: int) -> bytes:
    """Make a JPEG file of a row, which is a picture or holds its pixels."""
    if data.kind == PICTURES:
        return as_jpeg(open_picture(data.raw[row]))
    return enlarged(data, data.X[row])


def enlarged(data: DomainSet, pixels: np.ndarray) -> bytes:
    """Make a JPEG file of a value for each of a data set's pixels."""
    return as_jpeg(_image(data, pixels).resize((SIDE, SIDE), Image.Resampling.NEAREST), 95)


def thumbnail(data: DomainSet, row: int) -> bytes:
    """Make a JPEG file of a row so small that a run can hold hundreds."""
    if data.kind != PICTURES:
        return as_jpeg(_image(data, data.X[row]), 95)
    small = open_picture(data.raw[row])
    small.thumbnail((SIDE, SIDE))
    return as_jpeg(small, 60)


def _image(data: DomainSet, pixels: np.ndarray) -> Image.Image:
    pixels = np.reshape(pixels, data.features.pixel_shape or ())
    return Image.fromarray(np.uint8(255 - 255 * pixels / (pixels.max() or 1)))


def address(jpeg: bytes) -> str:
    """Make an address that holds the picture itself, for a cell of a table."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"

"""A data set's rows as small pictures."""

import base64
from io import BytesIO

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
    pixels = np.reshape(data.X[row], data.features.pixel_shape or ())
    grey = Image.fromarray(np.uint8(255 - 255 * pixels / (pixels.max() or 1)))
    file = BytesIO()
    grey.resize((SIDE, SIDE), Image.Resampling.NEAREST).save(file, "JPEG", quality=95)
    return file.getvalue()


def address(jpeg: bytes) -> str:
    """Make an address that holds the picture itself, for a cell of a table."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"

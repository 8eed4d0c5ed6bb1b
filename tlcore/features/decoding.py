"""A picture in any form to a small, upright RGB picture."""

import io
import os
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from tlcore.errors import InputError

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp")
SMALL_SIDE = 96  # of a thumbnail, and of the picture that the papers' features are taken from
LARGE_SIDE = 384  # of the picture that a pretrained encoder gets


def is_picture(value: Any) -> bool:
    if isinstance(value, str):
        return value.lower().endswith(SUFFIXES) and os.path.isfile(value)  # noqa: PTH113 (it never raises)
    return isinstance(value, bytes | os.PathLike | Image.Image) or np.ndim(value) in (2, 3)


def open_picture(source: Any, side: int = SMALL_SIDE) -> Image.Image:
    """From a file's bytes or path, a Pillow image or an array. Its longer side is at most `side`."""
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
    """Scaled by their type, so that a dark picture stays darker than a bright one."""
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

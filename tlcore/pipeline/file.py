"""Writing a model file: a zip of a JSON tree of stored parts, and their arrays. `loading` reads it."""

import io
import json
import os
import zipfile
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from scipy import sparse

from tlcore import __version__
from tlcore.data.export import write_all
from tlcore.errors import InputError
from tlcore.methods.shared.stored import PARTS

FORMAT = "tlcore model"
VERSION = 2
TREE = "model.json"
VERSION_KEY = "scikit-learn"  # beside an outside part


def save_part(part: Any, path: str | os.PathLike) -> None:
    write_all({Path(path): to_bytes(part)})


def to_bytes(part: Any) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        tree = {"format": FORMAT, "version": VERSION, "tlcore": __version__, "model": _write(part, archive)}
        archive.writestr(TREE, json.dumps(tree, separators=(",", ":")))
    return content.getvalue()


def _write(value: Any, archive: zipfile.ZipFile) -> Any:
    """Give a value's JSON node: itself if it is plain, or else an object whose first key says what it is."""

    write = partial(_write, archive=archive)

    def member(suffix: str, content: bytes) -> str:
        archive.writestr(name := f"{len(archive.namelist())}.{suffix}", content)
        return name

    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return list(map(write, value))
    if isinstance(value, dict):
        return {"pairs": [[write(key), write(item)] for key, item in value.items()]}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return {"sparse": write((rows.data, rows.indices, rows.indptr)), "shape": write(rows.shape)}
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return {"objects": write(value.ravel().tolist()), "shape": value.shape}
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        return {"array": member("npy", buffer.getvalue())}
    for tag, part in PARTS.items():
        if type(value) is part:
            return {
                "part": tag,
                "fields": {each.name: write(getattr(value, each.name)) for each in fields(part)},
            }
    skops = import_skops()
    try:
        return {"outside": member("skops", skops.dumps(value)), VERSION_KEY: sklearn.__version__}
    except Exception as error:  # whatever the estimator holds
        raise InputError(f"This {type(value).__name__} cannot be saved: {error}") from error


def import_skops() -> Any:
    try:
        import skops.io
    except ImportError as error:
        raise InputError(
            "A model file with an outside estimator needs skops. Run: pip install skops"
        ) from error
    return skops.io

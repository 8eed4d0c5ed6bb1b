"""The model file: a zip of a JSON tree of stored parts, and their arrays. Reading it runs no code."""

import io
import json
import os
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import UnionType
from typing import IO, Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import sklearn
from scipy import sparse

from tlcore import __version__
from tlcore.data.export import write_whole
from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.pretrained.hub import Encoder
from tlcore.methods.shared.stored import PARTS, Scorer

VERSION_KEY = "scikit-learn"  # beside an outside part


def dump_outside(value: Any) -> bytes:
    try:
        return _skops().dumps(value)
    except InputError:
        raise
    except Exception as error:  # whatever the estimator holds
        raise InputError(f"This {type(value).__name__} cannot be saved: {error}") from error


def version_advice(saved_with: str | None) -> str:
    """Empty if this is the scikit-learn that saved the model."""
    if saved_with == sklearn.__version__:
        return ""
    if saved_with is None:
        return f" It may need another scikit-learn than this one, {sklearn.__version__}."
    return (
        f" It was saved with scikit-learn {saved_with}, and this is {sklearn.__version__}. "
        f"Fit it again, or run: pip install scikit-learn=={saved_with}"
    )


def load_outside(content: bytes, trust: bool, saved_with: str | None) -> Any:
    if not trust:
        raise InputError(
            "This model holds an outside estimator, and opening it can run code. If you trust where the file "
            "came from, open it with tlcore predict --trust, or with tlcore.load(path, trust=True)."
        )
    skops = _skops()
    try:
        return skops.loads(content, trusted=skops.get_untrusted_types(data=content))
    except (ImportError, AttributeError) as error:
        message = f"The code of this model's outside estimator is not here: {error}."
        raise InputError(message + version_advice(saved_with)) from error


def _skops() -> Any:
    try:
        import skops.io
    except ImportError as error:
        raise InputError(
            "A model file with an outside estimator needs skops. Run: pip install skops"
        ) from error
    return skops.io


FORMAT = "tlcore model"
VERSION = 2
MAX_MEGABYTES = 4000  # in memory
# Beyond the first, a model may take that many times its file's size.
SMALL_MEGABYTES = 1000
MAX_GROWTH = 100
JSON_GROWTH = 50  # as Python objects, at worst
TREE = "model.json"


def save_part(part: Any, path: str | os.PathLike) -> None:
    write_whole(Path(path), to_bytes(part))


def to_bytes(part: Any) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        tree = {"format": FORMAT, "version": VERSION, "tlcore": __version__, "model": _write(part, archive)}
        archive.writestr(TREE, json.dumps(tree, separators=(",", ":")))
    return content.getvalue()


def read_part(
    content: bytes,
    name: str,
    restore: Callable[[Any, int], Any],
    trust: bool,
    megabytes: int,
    encoder: Encoder | None,
) -> Any:
    """`restore` gets the part and the file's format. Whatever it raises means that the file is damaged."""
    foreign = InputError(f"{name} is not a model saved by Transfer Lab.")
    if not content.startswith(b"PK"):
        raise foreign
    reader = _Reader(trust, encoder)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_memory(archive, name, len(content), megabytes)
            tree = json.loads(archive.read(TREE)) if TREE in archive.namelist() else None
            if not isinstance(tree, dict) or tree.get("format") != FORMAT:
                raise foreign
            if tree["version"] > VERSION:
                message = f"{name} has format {tree['version']}, and this tlcore reads up to {VERSION}."
                raise InputError(f"{message} Upgrade tlcore to open it.")
            model = restore(reader.read_model(tree["model"], archive), tree["version"])
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, JSON, NumPy and the parts each fail in their own way
        if advice := "".join(map(version_advice, reader.saved_with)):
            raise InputError(f"The outside estimator in {name} cannot be opened.{advice}") from error
        raise InputError(f"{name} is damaged, and cannot be opened. Save or copy the model again.") from error
    if advice := "".join(map(version_advice, reader.saved_with - {None})):
        warnings.warn(f"The outside estimator in {name} may give other labels.{advice}", stacklevel=3)
    return model


def _check_memory(archive: zipfile.ZipFile, name: str, size: int, megabytes: int) -> None:
    """zipfile never unpacks more than a member's stated size."""
    needed = sum(
        each.file_size * (JSON_GROWTH if each.filename == TREE else 1) for each in archive.infolist()
    )
    allowed = min(megabytes, max(SMALL_MEGABYTES, MAX_GROWTH * size // MEGABYTE))
    if (given := os.environ.get("TLCORE_MEMORY_MB", "")).isdecimal():
        allowed = int(given)
    if needed > allowed * MEGABYTE:
        raise InputError(
            f"{name} would take {needed / MEGABYTE:,.0f} MB of memory, more than the limit of {allowed:,} MB "
            "for such a file. If you trust it, raise TLCORE_MEMORY_MB."
        )


def _write(value: Any, archive: zipfile.ZipFile) -> Any:
    """Plain values stand as they are. Anything else is an object whose first key says what it is."""

    def write(item: Any) -> Any:
        return _write(item, archive)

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
    return {"outside": member("skops", dump_outside(value)), VERSION_KEY: sklearn.__version__}


class _Reader:
    def __init__(self, trust: bool, encoder: Encoder | None) -> None:
        self._trust = trust
        self._encoder = encoder
        self.saved_with: set[str | None] = set()  # the scikit-learn of the outside parts

    def read_model(self, node: Any, archive: zipfile.ZipFile) -> Any:
        """Each member is read once: twice would pass the limit of memory, and never means a lost field."""
        self._archive = archive
        self._unread = {name for name in archive.namelist() if re.fullmatch(r"\d+\.(npy|skops)", name)}
        model = self._read(node)
        if self._unread:
            raise ValueError("no part names some of the arrays")
        return model

    def _read(self, node: Any) -> Any:
        match node:
            case list():
                return tuple(map(self._read, node))
            case {"pairs": pairs}:
                return dict(self._read(pairs))
            case {"sparse": arrays, "shape": shape}:
                matrix = sparse.csr_array(self._read(arrays), shape=self._read(shape))
                matrix.check_format()  # SciPy's products trust the indices
                return matrix
            case {"objects": items, "shape": shape}:
                return np.fromiter(self._read(items), dtype=object).reshape(shape)
            case {"array": name}:
                with self._open(name) as file:
                    array = np.lib.format.read_array(file, allow_pickle=False)
                    if file.read(1):  # zipfile checks the CRC only at the end
                        raise ValueError("an array is shorter than its member")
                    return array
            case {"part": tag, "fields": values}:
                return self._part(tag, values)
            case {"outside": name}:
                self.saved_with.add(version := node.get(VERSION_KEY))
                with self._open(name) as file:
                    return load_outside(file.read(), self._trust, version)
            case dict():
                raise ValueError("an unknown kind of node")
        return node

    def _open(self, name: str) -> IO[bytes]:
        self._unread.remove(name)
        return self._archive.open(name)

    def _part(self, tag: str, values: dict[str, Any]) -> Any:
        if tag not in PARTS or values.keys() - {each.name for each in fields(PARTS[tag])}:
            raise InputError(
                f"This model has a part {str(tag)[:40]!r} that this tlcore does not know in that form. "
                "Upgrade tlcore, or import the code that defines it."
            )
        part = PARTS[tag](**{name: self._read(item) for name, item in values.items()})
        check_fields(part)
        return part.moved_to(self._encoder) if self._encoder and isinstance(part, Embedding) else part


def check_fields(part: Any) -> None:
    """Against their annotations. Those of a user's own part are not ours to rely on."""
    if type(part).__module__.startswith("tlcore."):
        for field in fields(part):
            if not _is_of_type(getattr(part, field.name), _annotations(type(part))[field.name]):
                raise ValueError(f"{type(part).__name__}.{field.name} has the wrong type")


_annotations: Any = cache(get_type_hints)


def _is_of_type(value: Any, kind: Any) -> bool:
    origin = get_origin(kind)
    arguments = get_args(kind)
    if kind is Any:
        return True
    if origin in (Union, UnionType):
        return any(_is_of_type(value, each) for each in arguments)
    if origin is tuple and isinstance(value, tuple):
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return len(kinds) == len(value) and all(map(_is_of_type, value, kinds))
    if origin is dict and isinstance(value, dict):
        return all(_is_of_type(pair, tuple[arguments]) for pair in value.items())  # type: ignore[valid-type]
    if kind is np.ndarray and isinstance(value, np.ndarray) and value.dtype.hasobject:
        return not any(each is None for each in value.flat)
    if kind is Scorer:
        return hasattr(value, "scores")
    if kind in (bool, int, float):  # a user may have given any of them for another
        return isinstance(value, int | float)
    return isinstance(value, origin or kind)

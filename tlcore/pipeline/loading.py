"""From a model file to a pipeline or a recommender that is whole. Reading it runs no code."""

import io
import json
import os
import re
import warnings
import zipfile
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import IO, Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
import sklearn
from scipy import sparse

from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.features.base import Unchanged
from tlcore.features.columns import Columns
from tlcore.features.pictures import PictureEncoding
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.pretrained.hub import Encoder, find_encoder
from tlcore.features.words import Vocabulary
from tlcore.home import MEMORY_MEGABYTES, memory_megabytes
from tlcore.methods.shared.stored import PARTS, Scorer
from tlcore.migration import upgrade_method
from tlcore.pipeline.estimator import TransferPipeline, TransferRegressor
from tlcore.pipeline.file import FORMAT, TREE, VERSION, VERSION_KEY, import_skops
from tlcore.pipeline.model import AnyModel, Model, ValueModel
from tlcore.pipeline.recommender import SavedRecommender

# Beyond the first, a model may take that many times its file's size.
SMALL_MEGABYTES = 1000
MAX_GROWTH = 100
JSON_GROWTH = 50  # as Python objects, at worst


def load(path: str | os.PathLike, *, trust: bool = False, encoder: str | os.PathLike | None = None) -> Any:
    """Open a saved model.

    Parameters
    ----------
    path : str or path
        A file from `save`, or from a command's --save.
    trust : bool, default=False
        Allow a model that holds an outside estimator. Opening that runs someone's code.
    encoder : str or path, optional
        The folder where the model's pretrained encoder is now, if it has moved.

    Returns
    -------
    TransferPipeline, TransferRegressor or Recommender

    Examples
    --------
    >>> import tlcore
    >>> texts = ["good fun", "good cast", "bad plot", "bad cast", "good plot", "bad fun"]
    >>> labels = ["yes", "yes", "no", "no", None, None]
    >>> tlcore.TransferPipeline(method="pooled-lr").fit(texts, labels).save("model.tlcore")
    >>> tlcore.load("model.tlcore").predict(["good"]).tolist()
    ['yes']
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return from_bytes(
        content, Path(path).name, trust=trust, encoder=find_encoder(str(encoder)) if encoder else None
    )


def from_bytes(
    content: bytes,
    name: str,
    *,
    trust: bool = False,
    megabytes: int = MEMORY_MEGABYTES,
    encoder: Encoder | None = None,
) -> Any:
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
                raise InputError(
                    f"{name} has format {tree['version']}, and this tlcore reads up to {VERSION}. "
                    "Upgrade tlcore to open it."
                )
            model = _restore(reader.read_model(tree["model"], archive), tree["version"])
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, JSON, NumPy and the parts each fail in their own way
        if advice := _version_advice(reader.saved_with):
            raise InputError(f"The outside estimator in {name} cannot be opened.{advice}") from error
        raise InputError(f"{name} is damaged, and cannot be opened. Save or copy the model again.") from error
    if reader.saved_with and (advice := _version_advice(reader.saved_with)):
        warnings.warn(f"The outside estimator in {name} may give other labels.{advice}", stacklevel=3)
    return model


def _version_advice(saved_with: str | None) -> str:
    """Advise on the version of scikit-learn, unless this is the one that saved the model."""
    if saved_with == sklearn.__version__:
        return ""
    if saved_with is None:
        return f" It may need another scikit-learn than this one, {sklearn.__version__}."
    return (
        f" It was saved with scikit-learn {saved_with}, and this is {sklearn.__version__}. "
        f"Fit it again, or run: pip install scikit-learn=={saved_with}"
    )


def _check_memory(archive: zipfile.ZipFile, name: str, size: int, megabytes: int) -> None:
    """Refuse a model that is too large, by its members' stated sizes: zipfile never unpacks more."""
    needed = sum(
        each.file_size * (JSON_GROWTH if each.filename == TREE else 1) for each in archive.infolist()
    )
    allowed = memory_megabytes(min(megabytes, max(SMALL_MEGABYTES, MAX_GROWTH * size // MEGABYTE)))
    if needed > allowed * MEGABYTE:
        raise InputError(
            f"{name} would take {needed / MEGABYTE:,.0f} MB of memory, more than the limit of {allowed:,} MB "
            "for such a file. If you trust it, raise TLCORE_MEMORY_MB."
        )


@dataclass
class _Reader:
    _trust: bool
    _encoder: Encoder | None
    saved_with: str | None = sklearn.__version__  # that of the outside parts; older files do not say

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
                if array.dtype.kind == "f" and np.isnan(array).any():
                    raise ValueError("an array holds NaN")
                return array
            case {"part": tag, "fields": values}:
                return self._part(tag, values)
            case {"outside": name}:
                self.saved_with = node.get(VERSION_KEY)
                return self._outside(self._open(name).read())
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
        if type(part).__module__.startswith("tlcore."):  # a user's own annotations are not relied on
            for name, kind in _annotations(type(part)).items():
                if not _is_of_type(getattr(part, name), kind):
                    raise ValueError(f"{tag}.{name} has the wrong type")
        return part.moved_to(self._encoder) if self._encoder and isinstance(part, Embedding) else part

    def _outside(self, content: bytes) -> Any:
        if not self._trust:
            raise InputError(
                "This model holds an outside estimator, and opening it can run code. If you trust where the "
                "file came from, open it with tlcore predict --trust, or with tlcore.load(path, trust=True)."
            )
        skops = import_skops()
        try:
            return skops.loads(content, trusted=skops.get_untrusted_types(data=content))
        except (ImportError, AttributeError) as error:
            message = f"The code of this model's outside estimator is not here: {error}."
            raise InputError(message + _version_advice(self.saved_with)) from error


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


def _restore(model: Any, version: int) -> Any:
    if isinstance(model, SavedRecommender):
        return model.restore()
    _check_prediction(model)
    if version == 1:
        model = replace(model, method=upgrade_method(model.method))
    pipeline: Any = {Model: TransferPipeline, ValueModel: TransferRegressor}[type(model)]
    restored = pipeline(method=model.method, target=model.target)
    restored.loaded_ = model
    return restored


def _check_prediction(model: AnyModel) -> None:
    """Check that the parts fit together: a blank row must get a score for each class, or an interval."""
    if None in model.inputs.encodings:
        raise ValueError("an encoding is missing")
    numbers = (part.numbers for part in model.inputs.encodings if isinstance(part, Columns))
    if any(each and len(each.columns) != len(each.fills) for each in numbers):
        raise ValueError("a column is missing")  # NumPy would spread one over all
    with warnings.catch_warnings(action="ignore"):
        row = _blank_row(model.inputs.encodings[0])
        if row is not None and not model.inputs.embeddings():  # an encoder is slow, and may not be here
            X = model.inputs.transform(row)
        elif model.profile:
            X = np.zeros_like(model.profile.means[:1])
        else:
            return
        if model.profile and model.profile.means.shape != (2, X.shape[1]):
            raise ValueError("the features have another width than at the fit")
        if not model.fits_width(X):
            raise ValueError("a row gets results of the wrong shape")


def _blank_row(encoding: Any) -> Any:
    match encoding:
        case Columns():
            return pd.DataFrame("", [0], encoding.given)
        case Vocabulary():
            return [""]
        case PictureEncoding():
            return [np.zeros((8, 8), np.uint8)]
        case Unchanged():
            return np.zeros((1, encoding.width))

"""From a model file to a pipeline or a recommender that is whole, and ready to predict."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.features.base import Unchanged
from tlcore.features.columns import Columns
from tlcore.features.pictures import PictureEncoding
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.pretrained.hub import Encoder, find_encoder
from tlcore.features.words import Vocabulary
from tlcore.methods.shared.problem import Matrix
from tlcore.migration import upgrade_method
from tlcore.pipeline.estimator import TransferPipeline, TransferRegressor
from tlcore.pipeline.file import MAX_MEGABYTES, read_part
from tlcore.pipeline.model import AnyModel, Model, ValueModel
from tlcore.pipeline.recommender import SavedRecommender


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
    megabytes: int = MAX_MEGABYTES,
    encoder: Encoder | None = None,
) -> Any:
    return read_part(content, name, _restore, trust, megabytes, encoder)


def _restore(model: Any, version: int) -> Any:
    if isinstance(model, SavedRecommender):
        return model.restore()
    _check_prediction(model)
    if version == 1:
        model = replace(model, method=upgrade_method(model.method))
    pipeline = {Model: TransferPipeline, ValueModel: TransferRegressor}[type(model)]
    restored = pipeline(method=model.method, target=model.target)
    restored.loaded_ = model
    return restored


def _check_prediction(model: AnyModel) -> None:
    """A blank row must get a score for each class, or a value with its interval."""
    if None in model.inputs.encodings:
        raise ValueError("an encoding is missing")
    for numbers in (part.numbers for part in model.inputs.parts() if isinstance(part, Columns)):
        if numbers and len(numbers.columns) != len(numbers.fills):  # NumPy would spread one column over all
            raise ValueError("a column is missing")
    with warnings.catch_warnings(action="ignore"):
        X = _blank_features(model)
        if X is None:
            return
        if model.profile and model.profile.means.shape != (2, X.shape[1]):
            raise ValueError("the features have another width than at the fit")
        if not model.fits_width(X):
            raise ValueError("a row gets results of the wrong shape")


def _blank_features(model: AnyModel) -> Matrix | None:
    """Without running a pretrained encoder, which takes seconds and may not be here."""
    first = model.inputs.encodings[0]
    if not any(isinstance(part, Embedding) for part in model.inputs.parts()):
        if isinstance(first, Columns):
            return model.inputs.transform(pd.DataFrame([dict.fromkeys(first.given, "")]))
        if isinstance(first, Vocabulary):
            return model.inputs.transform([""])
        if isinstance(first, PictureEncoding):
            return model.inputs.transform([np.zeros((8, 8), np.uint8)])
        if isinstance(first, Unchanged):
            return model.inputs.transform(np.zeros((1, first.width)))
    return np.zeros((1, model.profile.means.shape[1])) if model.profile else None

"""Every kind of feature that pages, commands and sweeps can name. A new kind is one line here."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.base import clone

from tlcore.errors import InputError
from tlcore.features.base import AsGiven, Features
from tlcore.features.cells import as_table, is_texts
from tlcore.features.pictures import ColourAndTexture, GreyPixels, is_picture
from tlcore.features.pretrained.embedding import ENCODER, Pretrained, PretrainedPictures, PretrainedText
from tlcore.features.pretrained.hub import PICTURE_ENCODERS, TEXT_ENCODERS
from tlcore.features.schema import kind_of
from tlcore.features.table import TableFeatures
from tlcore.features.words import Words
from tlcore.parameters import Parameter

# the kinds of data; a table with a text counts as text
TEXT = "text"
PICTURES = "pictures"
TABLE = "table"

# By the kind of data. The first is the default.
FEATURES: dict[str, dict[str, type[Features]]] = {
    TEXT: {"words": Words, "pretrained": PretrainedText},
    PICTURES: {
        "colour and texture": ColourAndTexture,
        "pixels": GreyPixels,
        "pretrained": PretrainedPictures,
    },
    TABLE: {},
}


TRY_PRETRAINED = (
    "Pretrained features usually do much better: choose them on the Data page, or add --features pretrained."
)


def feature_parameters(*kinds: str) -> dict[str, Parameter]:
    """Give the options of a run that choose its features, for those kinds of data."""
    names = tuple(dict.fromkeys(name for kind in kinds for name in FEATURES[kind]))
    help = (
        "What the method sees of each text or picture. Words are their counts. Colour and texture are the "
        "DAM paper's 346 values, and pixels the PSF-MSTL paper's 32 x 32. Pretrained features come "
        "from a network that has learned from far more data."
    )
    return {"features": Parameter("Features", help, choices=names), "model": ENCODER} if names else {}


def inner_features(features: Any) -> Any:
    """Give the features of a table's texts, or any other features themselves."""
    return (features.text or Words()) if isinstance(features, TableFeatures) else features


def is_pretrained(features: Any) -> bool:
    return isinstance(inner_features(features), Pretrained)


def encoders_for(kind: str) -> list[str]:
    """List the encoders that the pages offer. The first is the default."""
    return list(TEXT_ENCODERS if kind == TEXT else PICTURE_ENCODERS)


def named_features(current: Any, kind: str, features: str | None, model: str | None = None) -> Any:
    """Copy `current` with that kind of feature for its texts or pictures. `model` names an encoder."""
    inner = inner_features(current)
    if model is not None and features is None:
        features = "pretrained"
    if features not in (None, "auto"):
        if features not in FEATURES[kind]:
            offered = f"For {kind} there are: {', '.join(FEATURES[kind])}."
            has_none = "A table without text has its columns as its features."
            raise InputError(
                f"There are no features {features!r} here. {offered if FEATURES[kind] else has_none}",
                "features",
            )
        if type(inner) is not FEATURES[kind][features]:
            inner = FEATURES[kind][features]()
    if model is not None:
        if not isinstance(inner, Pretrained):
            raise InputError("These features have no setting 'model'.", "model")
        inner = type(inner)(model=model)
    return clone(current).set_params(text=inner) if isinstance(current, TableFeatures) else inner


def features_for(X: Any, features: Any, kinds: Mapping[str, str] | None) -> Any:
    """Choose the transformer for X, given "auto", a name or a transformer. One for texts suits a table."""
    kinds = {str(name): kind for name, kind in (kinds or {}).items()}
    chosen = _chosen(X, features, kinds)
    if not kinds:
        return chosen
    if not isinstance(chosen, TableFeatures) or chosen.schema:
        raise InputError("`kinds` is for a table whose features are left to the pipeline.", "kinds")
    return clone(chosen).set_params(kinds=kinds)


def _chosen(X: Any, features: Any, kinds: Mapping[str, str]) -> Any:
    if not isinstance(features, str):
        is_for_texts = type(features) in FEATURES[TEXT].values() and isinstance(X, pd.DataFrame)
        return TableFeatures(text=features) if is_for_texts else features
    if sparse.issparse(X):
        return named_features(AsGiven(), TABLE, features)
    if not isinstance(X, pd.DataFrame | str) and len(X) and is_picture(next(iter(X))):
        return named_features(ColourAndTexture(), PICTURES, features)
    table = as_table(X)
    if is_texts(X):
        return named_features(TableFeatures(kinds=dict.fromkeys(table, TEXT)), TEXT, features)
    if features == "auto":
        return TableFeatures()
    has_text = any((kinds.get(name) or kind_of(cells)) == TEXT for name, cells in table.items())
    return named_features(TableFeatures(), TEXT if has_text else TABLE, features)

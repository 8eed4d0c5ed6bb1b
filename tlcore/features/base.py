"""What every kind of feature shares, and raw rows with their fitted features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from tlcore.errors import InputError
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import with_settings
from tlcore.notes import Note, Notes, counted
from tlcore.parameters import Parameter, check_values
from tlcore.progress import report


class Encoding:
    """What a transformer has fitted, as a stored part. A subclass implements one of the two methods."""

    def transform(self, X: Any) -> Matrix:
        """A row's features do not depend on the other rows."""
        return self.checked_transform(X)[0]

    def checked_transform(self, X: Any) -> tuple[Matrix, list[Note]]:
        """Give the features, and notes on rows that are not like those of the fit."""
        return self.transform(X), []


class Features(TransformerMixin, BaseEstimator):
    """A subclass implements `_encoding`, or `_fit_transform` if its fit gives the features anyway.

    Fitted: `encoding_`, and `notes_` on what was filled in or left out.
    """

    PARAMETERS: ClassVar[dict[str, Parameter]] = {}
    pixel_shape: tuple[int, int] | None = None  # when the features are the pixels of a grey picture

    encoding_: Encoding

    def _encoding(self, X: Any) -> Encoding:
        raise NotImplementedError

    def _fit_transform(self, X: Any, y: Any) -> Matrix:
        """Set `encoding_`, and return the features of X. `y` holds the labels that a fit may see."""
        self.encoding_ = self._encoding(X)
        return self.encoding_.transform(X)

    def alternatives(self) -> Mapping[str, "Features"]:
        """Once fitted: other features of the same rows that a method may compare with these, by name."""
        return {}

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        check_values(self.PARAMETERS, self.get_params(deep=False))
        self.notes_ = Notes()
        features = self._fit_transform(X, y)
        self._width = features.shape[1]
        return features

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self, "encoding_")
        return self.encoding_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"feature {number + 1}" for number in range(self._width)], dtype=object)


@stored("matrix")
class Unchanged(Encoding):
    width: int

    def transform(self, X: Any) -> Matrix:
        X = check_array(X, accept_sparse="csr")
        if X.shape[1] != self.width:
            raise InputError(
                f"The model takes rows of {counted(self.width, 'number')}, and these have {X.shape[1]:,}."
            )
        return X


@with_settings
class AsGiven(Features):
    names: Sequence[str] | None = None
    pixel_shape: tuple[int, int] | None = None

    def _encoding(self, X: Any) -> Encoding:
        return Unchanged(np.shape(X)[1])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return super().get_feature_names_out() if self.names is None else np.array(self.names, dtype=object)


@dataclass(eq=False, repr=False)
class Featured:
    """Raw rows with their features, which are fitted when they are first asked for.

    `features` is any scikit-learn transformer, and stays unfitted. `labels` are what a fit may see.
    """

    _features: Any
    _raw: Any
    _labels: Any
    _fitted: tuple[Any, Matrix] | None = None

    def fit(self) -> tuple[Any, Matrix]:
        if self._fitted is None:
            report("computing the features")
            transformer = clone(self._features)
            labels = self._labels if isinstance(transformer, Features) else None  # others know no blank ones
            self._fitted = transformer, transformer.fit_transform(self._raw, labels)
        return self._fitted

    @property
    def transformer(self) -> Any:
        return self.fit()[0]

    @property
    def X(self) -> Matrix:
        return self.fit()[1]

    @property
    def notes(self) -> list[Note]:
        return self.transformer.notes_ if isinstance(self.transformer, Features) else []

    @cached_property
    def alternatives(self) -> Mapping[str, "Featured"]:
        others = self.transformer.alternatives() if isinstance(self.transformer, Features) else {}
        return {name: Featured(features, self._raw, self._labels) for name, features in others.items()}

    def matrices(self, with_alternatives: bool) -> "Featured":
        """Copy it without the raw rows and the transformers, which are most of the size."""
        light = Featured(None, None, None, (None, self.X))
        if with_alternatives:
            light.alternatives = {name: each.matrices(False) for name, each in self.alternatives.items()}
        return light

"""What every kind of feature shares."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tlcore.methods.shared.problem import Block, Matrix
from tlcore.notes import Note
from tlcore.parameters import Parameter, check_values


class Encoding:
    """What a transformer has fitted, as a stored part. A subclass implements `transform`."""

    def transform(self, X: Any) -> Matrix:
        """A row's features do not depend on the other rows."""
        raise NotImplementedError

    def checked_transform(self, X: Any) -> tuple[Matrix, list[Note]]:
        """Give the features, and notes on rows that are not like those of the fit."""
        return self.transform(X), []

    def blocks(self) -> tuple[Block, ...]:
        """Tell which features come from which column, if the rows are a table."""
        return ()

    def parts(self) -> list["Encoding"]:
        """List this encoding, and those within it."""
        return [self]

    def doubts(self) -> list[Note]:
        """Warn of a saved model that may no longer give the features that it was fitted on."""
        return []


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
        self.notes_: list[Note] = []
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

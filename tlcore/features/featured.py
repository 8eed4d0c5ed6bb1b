"""Raw rows with their features, which are fitted on first use and then kept."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any

from sklearn.base import clone

from tlcore.features.base import Features
from tlcore.methods.shared.problem import Matrix
from tlcore.notes import Note
from tlcore.progress import report


class Featured:
    """`features` is any scikit-learn transformer, and stays unfitted. `labels` are what a fit may see."""

    def __init__(self, features: Any, raw: Any, labels: Any) -> None:
        self._features = features
        self._raw = raw
        self._labels = labels
        self._fitted: tuple[Any, Matrix] | None = None

    def fit(self) -> tuple[Any, Matrix]:
        if self._fitted is None:
            report("computing the features")
            transformer = clone(self._features)
            if isinstance(transformer, Features):
                X = transformer.fit_transform(self._raw, self._labels)
            else:  # other transformers know no missing labels
                X = transformer.fit_transform(self._raw)
            self._fitted = transformer, X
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
        light = copy(self)
        light._features = None
        light._raw = None
        light._fitted = (None, self.X)
        others = self.alternatives if with_alternatives else {}
        light.alternatives = {name: each.matrices(False) for name, each in others.items()}
        return light

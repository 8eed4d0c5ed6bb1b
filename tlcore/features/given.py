"""Rows that are features already."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from tlcore.errors import InputError
from tlcore.features.base import Encoding, Features
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import with_settings
from tlcore.wording import counted


@stored("matrix")
@dataclass(frozen=True)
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

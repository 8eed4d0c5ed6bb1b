"""A fitted regression pipeline as stored parts: all that it needs to predict new rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tlcore.data.domains import Roles
from tlcore.methods.regression.base import Predictor
from tlcore.methods.regression.intervals import LEVEL, Intervals, intervals_around
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note
from tlcore.pipeline.drift import Profile
from tlcore.pipeline.model import Inputs

if TYPE_CHECKING:
    from tlcore.pipeline.regression import TransferRegressor


@dataclass(frozen=True)
class ValuePrediction:
    values: np.ndarray
    intervals: np.ndarray  # rows x 2
    notes: list[Note]

    def columns(self) -> dict[str, np.ndarray]:
        """As files and pages have them."""
        return {"prediction": self.values, "low": self.intervals[:, 0], "high": self.intervals[:, 1]}


@stored("regression pipeline")
@dataclass(frozen=True)
class ValueModel:
    inputs: Inputs
    predictor: Predictor
    intervals: Intervals
    method: str  # its key, or its name
    target: Any
    roles: Roles | None = None  # of the columns in the user's files
    profile: Profile | None = None

    def predict(self, X: Any, level: float = LEVEL) -> ValuePrediction:
        """Values for raw rows, with every check of them. Pages, commands and Python all predict here."""
        inputs, notes = self.inputs.checked_transform(X, self.profile)
        return ValuePrediction(*self.values(inputs, level), notes)

    def values(self, inputs: Matrix, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        values = self.predictor.values(inputs := inputs.astype(np.float64, copy=False))
        return values, intervals_around(values, self.intervals.margins(inputs, level))

    def restore(self) -> "TransferRegressor":
        from tlcore.pipeline.regression import TransferRegressor

        pipeline = TransferRegressor(method=self.method, target=self.target)
        pipeline.loaded_ = self
        return pipeline

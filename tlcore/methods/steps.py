"""A fit as a series of steps, which live charts, Stop and progress bars follow."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from tlcore.notes import Note
from tlcore.parameters import Parameter, check_values
from tlcore.progress import report

TRAIN = "train"
Class = TypeVar("Class", bound=type)
# Saved runs hold these names.
KKT_RESIDUAL = "KKT residual"
DUALITY_GAP = "Duality gap"
GRADIENT_NORM = "Gradient norm"
FIXED_POINT_RESIDUAL = "Fixed-point residual"
NOISE = 1e-4  # of the objective: a smaller rise does not count as one


@dataclass(frozen=True)
class Reading:
    """How far a fit is from a minimum of its objective, as the method itself measures it."""

    measure: str
    objective: float
    residual: float  # the measure's value, in the objective's units: 0 at a minimum, or at a fixed point
    terms: dict[str, float]  # they add up to the objective
    round: int = 0  # a new round has a new objective


@dataclass(frozen=True, kw_only=True)
class Step:
    """One moment of a fit. The model is usable after any step whose phase is "train"."""

    phase: str  # "train", or a few words on the set-up under way
    iteration: int = 0
    objective: float = math.nan
    progress: float = 0.0  # of the training, from 0 to 1
    metrics: Mapping[str, float] = field(default_factory=dict)  # further columns of `history_`
    scores: np.ndarray | None = None  # classifiers: target rows x classes
    predictions: np.ndarray | None = None  # classifiers: a label for each target row
    inspect: Callable[[], list[Reading]] | None = None  # measures each start; call it before the next step

    def __post_init__(self) -> None:
        object.__setattr__(self, "metrics", MappingProxyType(dict(self.metrics)))
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_settings(estimator: Class) -> Class:
    """Gives an estimator the `__init__` that only stores its annotated settings, and those of its bases."""
    return dataclass(kw_only=True, eq=False, repr=False)(estimator)  # type: ignore[return-value]


@with_settings
class SteppedEstimator(BaseEstimator):
    """An estimator that trains a step at a time and keeps the history of its training steps."""

    PARAMETERS: ClassVar[dict[str, Parameter]] = {}
    random_state: Any = 0

    def notes(self) -> list[Note]:
        """What the user should know of the last fit. `fit` raises the warnings among them."""
        return list(self._notes)

    def _begin(self) -> None:
        check_values(self.PARAMETERS, self.get_params(deep=False))
        self._history: list[dict[str, Any]] = []
        self._notes: list[Note] = []

    def _seed(self) -> int:
        return check_random_state(self.random_state).randint(2**31 - 1)

    def _recorded(self, steps: Iterator[Step]) -> Iterator[Step]:
        for step in steps:
            if step.phase == TRAIN:
                self._history.append(
                    {"iteration": step.iteration, "objective": step.objective, **step.metrics}
                )
            report(step.phase, step.progress)
            yield step

    def __sklearn_is_fitted__(self) -> bool:
        return bool(getattr(self, "_history", None))

    @property
    def history_(self) -> pd.DataFrame:
        """A row for each training step."""
        return pd.DataFrame(self._history)

"""Regression data: domains whose outcome is a number, and a task that casts them as sources and a target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainSet, DomainTask, checked_sources, default_target, partly_labelled
from tlcore.errors import InputError
from tlcore.features.featured import Featured
from tlcore.methods.shared.problem import make_value_problem

BANDS = 5


def value_bands(values: np.ndarray) -> np.ndarray:
    """Values as a few classes of equal size, by which the features judge a column. NaN stays."""
    return np.ceil(pd.Series(values).rank(pct=True).to_numpy() * BANDS)


@dataclass(frozen=True, eq=False)
class ValueSet(DomainSet):
    """Its `labels` are floats, and NaN where missing."""

    MAKE_PROBLEM = staticmethod(make_value_problem)
    outcome: str = "value"  # their name

    @property
    def classes(self) -> list[str]:
        return []

    @cached_property
    def featured(self) -> Featured:
        return Featured(self.features, self.raw, value_bands(self.labels))


def make_value_task(
    data: ValueSet,
    target: str | None = None,
    sources: Sequence[str] | None = None,
    *,
    target_values: int = 0,
    seed: int = 0,
) -> DomainTask:
    """A target with all its values has them held out, but for `target_values`. One with some keeps them."""
    target = default_target(data) if target is None else target
    sources = checked_sources(data, target, sources)
    data = data.take(np.flatnonzero(pd.Index(data.domains).isin([*sources, target])))
    rows, values = np.flatnonzero(data.domains == target), data.labels.copy()
    truth, given = np.full(len(rows), np.nan), int(np.isfinite(values[rows]).sum())
    if given == len(rows):
        if target_values >= len(rows):
            message = f"{target_values} values leave no target row to score. Give fewer."
            raise InputError(message, "target_values")
        hidden = np.random.default_rng(seed).permutation(len(rows))[target_values:]
        truth[hidden], values[rows[hidden]] = values[rows[hidden]], np.nan
    elif given:
        data = replace(data, notes=(*data.notes, partly_labelled(given, len(rows), "value")))
    return DomainTask(replace(data, labels=values), sources, target, truth)

"""A sweep as plain data, and its groups of cells named for readers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from tlcore.data.catalog import DATASETS
from tlcore.experiments.labels import Labels
from tlcore.experiments.settings import OWN, method_title
from tlcore.methods.lookup import MethodKey, as_method_key, find_method


@dataclass(frozen=True)
class Case:
    """One task of a sweep."""

    data: str  # a key of the catalog, or OWN
    target: str | None = None
    sources: Sequence[str] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # for this task; they win over the sweep's
    name: str = ""  # for the table's column `task`
    labels: Mapping[str, str] = field(default_factory=dict)  # further columns of the table


@dataclass(frozen=True)
class Sweep:
    """A name in `settings` or `grid` may be a method's parameter, a data option or part of the split.

    The grid is the product of its axes. An axis named "k1, k2" takes pairs, so that both move together.
    """

    methods: Sequence[Any]  # keys, `package.module:name`, or scikit-learn classifiers
    tasks: Sequence[Case]
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    seeds: Sequence[int] = (0,)
    method_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # for one method only
    measure_shift: bool = False  # whether each cell also takes SHIFT_MEASURES
    select: str = ""  # how to choose among the grid's settings without the target's labels; see CRITERIA
    upper_reference: bool = False  # whether each task is also learned from its target's own labels

    def __post_init__(self) -> None:
        keys: list[str] = []
        for method in self.methods:
            key = as_method_key(method)
            if key in keys and not isinstance(method, str):  # two objects of one class
                name = f"{key} ({len(keys) + 1})"
                key = MethodKey.of(name, replace(find_method(key), title=name))
            keys.append(key)
        object.__setattr__(self, "methods", keys)


@dataclass(frozen=True)
class Experiment:
    """A sweep and how to sum it up: a named protocol, or a user's file."""

    title: str
    description: str
    sweep: Sweep
    quick: Sweep
    by: Sequence[str] = ("method",)
    measures: Sequence[str] = ("accuracy",)  # the first is the headline
    against: Mapping[str, Any] = field(default_factory=dict)  # cells to pair with, besides the baseline


def axis_names(axis: str) -> list[str]:
    return [name.strip() for name in axis.split(",")]


def sweep_labels(sweep: Sweep) -> Labels:
    return Labels(sweep.methods, {case.data for case in sweep.tasks})


def group_name(place: Mapping[Any, Any], labels: Labels) -> str:
    return "; ".join(
        ("" if name in ("method", "task", "data") else f"{labels[name]}: ") + value_name(name, value)
        for name, value in place.items()
        if pd.notna(value)
    )


def value_name(column: str, value: Any) -> str:
    if column == "data" and value in DATASETS:
        return DATASETS[value].title
    if (column, value) == ("data", OWN):
        return "Your data"
    if isinstance(value, bool):
        return "on" if value else "off"
    return (
        method_title(value)
        if column == "method"
        else f"{value:.10g}"
        if isinstance(value, float)
        else str(value)
    )

"""A sweep as plain data, and the cells that it stands for. Each name and value is checked before any work."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.experiments.labels import Labels, shown_value
from tlcore.experiments.runner import kind_of
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import ALONE, OWN, SEED, Budget, RunSettings, data_options, method_title
from tlcore.experiments.validation import CRITERIA
from tlcore.methods.lookup import MethodKey, as_method_key, find_method
from tlcore.parameters import Parameter, check_names, check_values

Settings = Mapping[str, Any]
SELECT = Parameter(
    "Choose settings by",
    "Picks each method's settings without the target's labels: by its score on each source as the target of "
    "the others, on source rows weighted to look like the target, or by how sure it is of the target.",
    choices=("", *CRITERIA),
)

# A sweep's table has the columns PLACE, then the grid's names and the tasks' own labels, then RESULTS.
PLACE = ["data", "task", "method", "seed"]
SCORE = "selection_score"  # of a cell's settings, without the target's labels; higher is better
# An "upper" score is that of learning from the target's own labels.
SCORES = [prefix + name for prefix in ("", "baseline_", "upper_") for name in MEASURES]
RESULTS = [*SCORES, SCORE, "chosen", "fingerprint", "error"]


@dataclass(frozen=True)
class Case:
    """One task of a sweep."""

    data: str  # a key of the catalog, or OWN
    target: str | None = None
    sources: Sequence[str] | None = None
    settings: Settings = field(default_factory=dict)  # for this task; they win over the sweep's
    name: str = ""  # for the table's column `task`
    labels: Mapping[str, str] = field(default_factory=dict)  # further columns of the table


@dataclass(frozen=True)
class Sweep:
    """Methods x a grid of settings x tasks x seeds.

    A name in `settings` or `grid` may be a method's parameter, a data option or part of the split.
    The grid is the product of its axes. An axis named "k1, k2" takes pairs, so that both move together.

    Examples
    --------
    >>> sweep = Sweep(["psf", "pooled-lr"], [Case("synthetic-text")], grid={"k1": [2, 20]}, seeds=range(3))
    >>> count_cells(sweep)  # the regression has no k1, and so runs once a seed
    9
    """

    methods: Sequence[Any]  # keys, `package.module:name`, or scikit-learn classifiers
    tasks: Sequence[Case]
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    seeds: Sequence[int] = (0,)
    method_settings: Mapping[str, Settings] = field(default_factory=dict)  # for one method only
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

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(case.data for case in self.tasks))

    @property
    def varied(self) -> list[str]:
        """The names on the grid."""
        return [name for axis in self.grid for name in axis_names(axis)]

    @property
    def selected(self) -> list[str]:
        """The names that `select` chooses values for: the methods' own, and not those that change a task."""
        parameters = parameters_of(self.methods)
        return [name for name in self.varied if self.select and name in parameters]

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.methods, self.datasets)

    def group_name(self, place: Mapping[Any, Any]) -> str:
        """Name a cell, or a group of cells, for readers: "PSF-MSTL; Iterations: 10"."""
        return "; ".join(
            value_name(name, value)
            if name in ("method", "task", "data")
            else f"{self.labels[name]}: {value_name(name, value)}"
            for name, value in place.items()
            if np.all(pd.notna(value))
        )


@dataclass(frozen=True)
class Experiment:
    """A sweep and how to sum it up: a named protocol, or a user's file."""

    title: str
    description: str
    sweep: Sweep
    quick: Sweep
    by: Sequence[str] = ("method",)
    measures: Sequence[str] = ("accuracy",)  # the first is the headline
    against: Settings = field(default_factory=dict)  # cells to pair with, besides the baseline


@dataclass(frozen=True)
class Cell:
    """One run of a sweep."""

    settings: RunSettings
    labels: Settings  # its place in the sweep, as columns of the table

    @property
    def task_key(self) -> str:
        """Equal for the cells that share one task."""
        return replace(self.settings, method="", parameters={}).key


def axis_names(axis: str) -> list[str]:
    return [name.strip() for name in axis.split(",")]


def parameters_of(methods: Sequence[str]) -> set[str]:
    """Name the parameters that any of these methods lets vary."""
    return {name for method in methods for name in find_method(method).free_parameters}


def settings_for(data: str, method: str) -> dict[str, Parameter]:
    """Describe all that a sweep can set for a method on a data set."""
    return {**find_method(method).free_parameters, **data_options(data), **kind_of(method).split}


def count_cells(sweep: Sweep) -> int:
    """Check a sweep, and count its cells without making them. One that is listed twice counts twice."""
    _check(sweep)
    return len(sweep.seeds) * sum(
        math.prod(map(len, _axes(sweep, settings_for(case.data, method))))
        for case, method in product(sweep.tasks, sweep.methods)
    )


def expand(sweep: Sweep, budget: Budget = ALONE) -> list[Cell]:
    """List the cells in the order of work: a seed at a time, and the cells of one task side by side."""
    if (count := count_cells(sweep)) > budget.sweep_cells:
        raise InputError(
            f"This sweep has {count:,} cells, and the limit is {budget.sweep_cells:,}. "
            "Take fewer methods, values, tasks or seeds.",
            "seeds",
        )
    for seed in sweep.seeds:
        SEED.check("seed", seed)
    by_task: dict[str, dict[str, Cell]] = {}
    for cell in _cells_of_one_seed(sweep):
        by_task.setdefault(cell.task_key, {}).setdefault(cell.settings.key, cell)
    return [
        Cell(replace(cell.settings, seed=seed), {**cell.labels, "seed": seed})
        for seed in dict.fromkeys(sweep.seeds)
        for sharing in by_task.values()
        for cell in sharing.values()
    ]


def settings_at(sweep: Sweep, point: Settings) -> RunSettings:
    """Give the run at a point of the grid. All else takes its first value."""
    grid = {axis: [point.get(axis, values[0])] for axis, values in sweep.grid.items()}
    narrowed = replace(sweep, methods=[point.get("method", sweep.methods[0])], grid=grid)
    return replace(next(_cells_of_one_seed(narrowed)).settings, seed=sweep.seeds[0])


def _cells_of_one_seed(sweep: Sweep) -> Iterator[Cell]:
    names = Counter(case.target or case.data for case in sweep.tasks)
    for (number, case), method in product(enumerate(sweep.tasks, start=1), sweep.methods):
        task = case.target or case.data
        if names[task] > 1:
            task += f" ({number})"
        place = {"data": case.data, "task": case.name or task, "method": str(method), "seed": 0}
        described = settings_for(case.data, method)
        for points in product(*_axes(sweep, described)):
            point = {name: value for each in points for name, value in each.items() if name in described}
            values = {**sweep.settings, **sweep.method_settings.get(method, {}), **case.settings, **point}
            try:
                json.dumps(values, allow_nan=False)  # a cell is stored under its settings as JSON
            except (TypeError, ValueError) as error:
                message = "Settings may hold only finite numbers, text, and lists or tables of them."
                raise InputError(message, "settings") from error
            check_values(described, values)
            labels = {name: _label(value) for name, value in point.items()}
            yield Cell(_run_settings(case, method, values), {**place, **case.labels, **labels})


def _run_settings(case: Case, method: str, values: Settings) -> RunSettings:
    """Hand each value to its owner: the method, the data or the split."""
    kind = kind_of(method)
    if case.data == OWN:  # a single run on them may hold nothing out to measure
        values = {name: kind.split_defaults[name] for name in kind.user_split} | dict(values)
    parameters, options, split = (
        {name: value for name, value in values.items() if name in described}
        for described in (find_method(method).free_parameters, data_options(case.data), kind.split)
    )
    sources = None if case.sources is None else tuple(case.sources)
    # The key carries its method to other processes, whose registry lacks what a script has added.
    key = MethodKey.of(method, find_method(method))
    return RunSettings(case.data, key, parameters, options, split, case.target, sources)


def _axes(sweep: Sweep, described: Settings) -> Iterator[list[Settings]]:
    """Give the points of each axis that moves a described setting.

    A method runs once for an axis that it lacks: repeats would make its interval look narrow.
    """
    for axis, values in sweep.grid.items():
        names = axis_names(axis)
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"The grid needs a list of one or more values for {axis}.", axis)
        rows: Any = [[value] for value in values] if len(names) == 1 else values
        if not all(isinstance(row, list | tuple) and len(row) == len(names) for row in rows):
            raise InputError(f"Each value of the axis {axis!r} must be a list of {len(names)}.", axis)
        if described.keys() & names:
            yield [dict(zip(names, row, strict=True)) for row in rows]


def _label(value: Any) -> Any:
    """Make a value hashable, and never missing: a missing label means that the method lacks the setting."""
    if value is None:
        return "none"
    return value if isinstance(value, str | int | float) else json.dumps(value)


def _check(sweep: Sweep) -> None:
    for part in ("methods", "tasks", "seeds"):
        if not getattr(sweep, part):
            raise InputError(f"The sweep has no {part}. Pick at least one.", part)
    varied = sweep.varied
    for name in varied:
        if varied.count(name) > 1:
            raise InputError(f"{name} is on two axes of the grid.", name)
    kind = kind_of(sweep.methods[0])
    SELECT.check("select", sweep.select)
    if sweep.select and not issubclass(kind.data, DomainSet):
        raise InputError("select needs sources and a target. A recommender can tune itself.", "select")
    known: dict[str, Parameter] = {}
    for case in sweep.tasks:
        if case.data not in (OWN, *DATASETS):
            message = f"There is no data set {case.data!r}. The sets are: {', '.join(DATASETS)}."
            raise InputError(message, "data")
        taken: dict[str, Parameter] = {}
        for method in sweep.methods:
            if kind_of(method) is not kind or case.data not in (OWN, *kind.datasets):
                raise InputError(f"{method_title(method)} does not suit the data {case.data!r}.", "methods")
            taken |= settings_for(case.data, method)
        check_names("This task", case.settings, taken)
        known |= taken
        for name in case.labels.keys() & {*PLACE, *varied, *RESULTS}:
            raise InputError(f"The table already has a column {name!r}. Name the label otherwise.", name)
    check_names("This sweep", [*sweep.settings, *varied], known)
    for method, settings in sweep.method_settings.items():
        check_names(method_title(method), settings, find_method(method).free_parameters)


def value_name(column: str, value: Any) -> str:
    """Name one value of a column for readers."""
    if column == "data":
        return "Your data" if value == OWN else DATASETS[value].title
    if column == "method":
        return method_title(value)
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else shown_value(value)

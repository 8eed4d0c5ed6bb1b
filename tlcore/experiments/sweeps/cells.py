"""From a sweep to its cells. Every name and value is checked here, before any work."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import ALONE, OWN, SEED, Budget, RunSettings, method_title
from tlcore.experiments.sweeps.summaries import is_label
from tlcore.experiments.sweeps.sweep import Case, Sweep, axis_names
from tlcore.experiments.validation import CRITERIA
from tlcore.features.registry import FEATURES, feature_parameters
from tlcore.methods.lookup import carried, find_method
from tlcore.parameters import Parameter, check_names, check_values

Point = dict[str, Any]
SELECT = Parameter(
    "Choose settings by",
    "Picks each method's settings without the target's labels: by its score on each source as the target of "
    "the others, on source rows weighted to look like the target, or by how sure it is of the target.",
    choices=("", *CRITERIA),
)


@dataclass(frozen=True)
class Cell:
    settings: RunSettings
    labels: Mapping[str, Any]  # its place in the sweep, as columns of the table

    @cached_property
    def task_key(self) -> str:
        """Equal for the cells that share one task."""
        return replace(self.settings, method="", parameters={}).key


def count_cells(sweep: Sweep) -> int:
    """Without expanding. A cell that the sweep lists twice counts twice here, and runs once."""
    _check(sweep)
    axes = _axes(sweep)
    return len(sweep.seeds) * sum(
        math.prod(map(len, _axes_for(axes, _described(case, method))))
        for case in sweep.tasks
        for method in sweep.methods
    )


def expand(sweep: Sweep, budget: Budget = ALONE) -> list[Cell]:
    """In the order of work: a seed at a time, and the cells of one task side by side."""
    if (count := count_cells(sweep)) > budget.sweep_cells:
        raise InputError(
            f"This sweep has {count:,} cells, and the limit is {budget.sweep_cells:,}. "
            "Take fewer methods, values, tasks or seeds.",
            "seeds",
        )
    by_task: dict[str, dict[str, Cell]] = {}
    for cell in _cells_of_one_seed(sweep):
        by_task.setdefault(cell.task_key, {}).setdefault(cell.settings.key, cell)
    cells = [cell for sharing in by_task.values() for cell in sharing.values()]
    for seed in sweep.seeds:
        SEED.check("seed", seed)
    return [
        Cell(replace(cell.settings, seed=seed), {**cell.labels, "seed": seed})
        for seed in dict.fromkeys(sweep.seeds)
        for cell in cells
    ]


def _cells_of_one_seed(sweep: Sweep) -> Iterator[Cell]:
    axes = _axes(sweep)
    for case, name in zip(sweep.tasks, _task_names(sweep), strict=True):
        for method in sweep.methods:
            described = _described(case, method)
            for points in product(*_axes_for(axes, described)):
                point = {name: value for each in points for name, value in each.items()}
                values = {**sweep.settings, **sweep.method_settings.get(method, {}), **case.settings, **point}
                check_values(described, values)
                labels = {"data": case.data, "task": name, "method": str(method), **case.labels}
                labels |= {name: _label(value) for name, value in point.items()}
                yield Cell(_run_settings(case, method, values), labels)


def _run_settings(case: Case, method: str, values: Point) -> RunSettings:
    kind = kind_of(method)
    if case.data == OWN:  # a single run on them may hold nothing out to measure
        values = {name: kind.split_defaults[name] for name in kind.user_split} | values
    parameters, options, split = (
        {name: value for name, value in values.items() if name in described}
        for described in (find_method(method).free_parameters, _options_of(case), kind.split)
    )
    sources = None if case.sources is None else tuple(case.sources)
    return RunSettings(case.data, carried(method), parameters, options, split, case.target, sources)


def _described(case: Case, method: str) -> dict[str, Parameter]:
    return {**find_method(method).free_parameters, **_options_of(case), **kind_of(method).split}


def _options_of(case: Case) -> Mapping[str, Parameter]:
    return feature_parameters(*FEATURES) if case.data == OWN else DATASETS[case.data].options


def _axes(sweep: Sweep) -> list[list[Point]]:
    axes = []
    for axis, values in sweep.grid.items():
        names = axis_names(axis)
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"The grid needs a list of one or more values for {axis}.", axis)
        rows: Any = [[value] for value in values] if len(names) == 1 else values
        if not all(isinstance(row, list | tuple) and len(row) == len(names) for row in rows):
            raise InputError(f"Each value of the axis {axis!r} must be a list of {len(names)}.", axis)
        axes.append([dict(zip(names, row, strict=True)) for row in rows])
    return axes


def _axes_for(axes: list[list[Point]], described: Mapping[str, Parameter]) -> list[list[Point]]:
    """A method runs once for an axis that it lacks: repeats would make its interval look narrow."""
    return [
        [{name: value for name, value in point.items() if name in described} for point in axis]
        for axis in axes
        if axis[0].keys() & described.keys()
    ]


def _label(value: Any) -> Any:
    """Hashable, and never missing: a missing label means that the method lacks the setting."""
    return "none" if value is None else value if isinstance(value, str | int | float) else json.dumps(value)


def _task_names(sweep: Sweep) -> list[str]:
    names = [case.name or case.target or case.data for case in sweep.tasks]
    counts = Counter(names)
    return [
        name if case.name or counts[name] == 1 else f"{name} ({number})"
        for number, (case, name) in enumerate(zip(sweep.tasks, names, strict=True), start=1)
    ]


def _check(sweep: Sweep) -> None:
    for part in ("methods", "tasks", "seeds"):
        if not getattr(sweep, part):
            raise InputError(f"The sweep has no {part}. Pick at least one.", part)
    on_grid = Counter(name for axis in sweep.grid for name in axis_names(axis))
    for name, count in on_grid.items():
        if count > 1:
            raise InputError(f"{name} is on two axes of the grid.", name)
    SELECT.check("select", sweep.select)
    if sweep.select and not issubclass(kind_of(sweep.methods[0]).data, DomainSet):
        raise InputError(
            "select needs sources and a target. A recommender can tune itself instead.", "select"
        )
    known: dict[str, Parameter] = {}
    for case in sweep.tasks:
        taken = _checked_case(case, sweep)
        check_names("This task", case.settings, taken)
        known |= taken
        for name in case.labels:
            if not is_label(name) or name in on_grid:
                raise InputError(f"The table already has a column {name!r}. Name the label otherwise.")
    check_names("This sweep", [*sweep.settings, *on_grid], known)
    for method, settings in sweep.method_settings.items():
        check_names(method_title(method), settings, find_method(method).free_parameters)
    values = [
        sweep.settings,
        sweep.method_settings,
        *(case.settings for case in sweep.tasks),
        *sweep.grid.values(),
    ]
    try:
        json.dumps([list(each) if isinstance(each, range) else each for each in values], allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Settings may hold only finite numbers, text, and lists or tables of them."
        ) from error


def _checked_case(case: Case, sweep: Sweep) -> dict[str, Parameter]:
    """The settings that any method takes on this task."""
    if case.data != OWN and case.data not in DATASETS:
        raise InputError(f"There is no data set {case.data!r}. The sets are: {', '.join(DATASETS)}.", "data")
    taken: dict[str, Parameter] = {}
    for method in sweep.methods:
        taken |= _described(case, method)
        kind = kind_of(method)
        if kind is not kind_of(sweep.methods[0]) or case.data not in (OWN, *kind.datasets):
            raise InputError(f"{method_title(method)} does not suit the data {case.data!r}.", "methods")
    return taken

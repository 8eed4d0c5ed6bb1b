"""Experiments from TOML: a user's sweep file, and the papers' protocols."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from tlcore.errors import InputError
from tlcore.experiments.runner import kind_of
from tlcore.experiments.scoring import SHIFT_MEASURES
from tlcore.experiments.sweeps.families import FAMILIES, with_each_subset
from tlcore.experiments.sweeps.sweep import Case, Experiment, Sweep
from tlcore.parameters import Parameter

REPEATS = Parameter("Repeats", "Runs each cell with the seeds 0, 1, and so on.", int, 1, 1_000_000)
Table = dict[str, Any]


class _Task(msgspec.Struct, forbid_unknown_fields=True):
    """One task, or a family of them."""

    data: str = ""
    target: str | None = None
    sources: list[str] | None = None
    settings: Table = {}
    name: str = ""
    family: str = ""
    places: list[int] = []  # in the family, if not all of its tasks are wanted
    each_subset: bool = False


class _Changes(msgspec.Struct, forbid_unknown_fields=True):
    """What a file says of its sweep, and what its [quick] may change."""

    methods: list[str] = []
    tasks: str | list[_Task] = []  # or the name of a protocol, for its tasks
    grid: Table = {}
    settings: Table = {}
    method_settings: dict[str, Table] = {}
    seeds: list[int] = []
    repeats: int | None = None
    select: str | None = None


class _File(_Changes):
    title: str = ""
    description: str = ""
    upper_reference: bool = False
    by: list[str] = []
    measures: list[str] = []
    against: Table = {}
    quick: _Changes = msgspec.field(default_factory=_Changes)


def read_experiment(path: str | Path) -> Experiment:
    """Read a sweep file, as docs/experiments.md describes it."""
    path = Path(path)
    try:
        file = msgspec.toml.decode(path.read_text("utf-8-sig"), type=_File)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except msgspec.ValidationError as error:
        raise InputError(
            f"{path}: {error}. A sweep file has: {', '.join(_File.__struct_fields__)}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error
    sys.path += [str(Path.cwd()), str(path.resolve().parent)]  # for a method in the user's own module
    return _experiment(file, path.stem)


def _experiment(file: _File, name: str) -> Experiment:
    measure_shift = not set(file.measures).isdisjoint(SHIFT_MEASURES)
    sweep = _changed(Sweep([], [], measure_shift=measure_shift, upper_reference=file.upper_reference), file)
    quick = _changed(replace(sweep, seeds=sweep.seeds[:1]), file.quick)
    by = file.by or ["method", *quick.varied]
    measures = file.measures or [each for method in sweep.methods[:1] for each in kind_of(method).headlines]
    return Experiment(file.title or name, file.description, sweep, quick, by, measures, file.against)


def with_repeats(sweep: Sweep, repeats: int | None) -> Sweep:
    """Give a sweep the seeds 0 to `repeats` - 1, if that is a number."""
    if repeats is None:
        return sweep
    REPEATS.check("repeats", repeats)
    return replace(sweep, seeds=range(repeats))


def _changed(sweep: Sweep, changes: _Changes) -> Sweep:
    if changes.seeds and changes.repeats:
        raise InputError("Give seeds or repeats, not both.", "repeats")
    grid = sweep.grid | _with_nones(changes.grid)
    changed = Sweep(
        changes.methods or sweep.methods,
        _cases(changes.tasks) or sweep.tasks,
        {axis: values for axis, values in grid.items() if values is not None},
        sweep.settings | _with_nones(changes.settings),
        changes.seeds or sweep.seeds,
        sweep.method_settings | _with_nones(changes.method_settings),
        sweep.measure_shift,
        sweep.select if changes.select is None else changes.select,
        sweep.upper_reference,
    )
    return with_repeats(changed, changes.repeats)


def _cases(tasks: str | list[_Task]) -> list[Case]:
    if not isinstance(tasks, str):
        return [case for task in tasks for case in _cases_of(task)]
    if tasks not in PROTOCOLS:
        raise InputError(f"There is no protocol {tasks!r}. They are: {', '.join(PROTOCOLS)}.", "tasks")
    return list(PROTOCOLS[tasks].sweep.tasks)


def _cases_of(task: _Task) -> list[Case]:
    if bool(task.data) == bool(task.family):
        raise InputError("Give each task either `data` or a `family`.", "tasks")
    settings = _with_nones(task.settings)
    if task.family:
        cases = [replace(case, settings=case.settings | settings) for case in _members(task)]
    else:
        cases = [Case(task.data, task.target, task.sources, settings, task.name)]
    return with_each_subset(cases) if task.each_subset else cases


def _members(task: _Task) -> list[Case]:
    if task.family not in FAMILIES or task.target or task.sources or task.name:
        message = f"A family has its own targets, sources and names, and is one of: {', '.join(FAMILIES)}."
        raise InputError(message, "tasks")
    family = FAMILIES[task.family]
    if not set(task.places) <= set(range(len(family))):
        raise InputError(f"The places of {task.family} run from 0 to {len(family) - 1}.", "tasks")
    return [family[place] for place in task.places] or family


def _with_nones(value: Any) -> Any:
    """Turn "none" into None, since TOML has no null."""
    if isinstance(value, dict):
        return {name: _with_nones(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_nones(item) for item in value]
    return None if value == "none" else value


_PROTOCOL_FILES = msgspec.toml.decode(
    Path(__file__).with_name("protocols.toml").read_bytes(), type=dict[str, _File]
)
PROTOCOLS: dict[str, Experiment] = {name: _experiment(file, name) for name, file in _PROTOCOL_FILES.items()}

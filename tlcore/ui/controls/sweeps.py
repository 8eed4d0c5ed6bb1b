"""The Experiments page's three ways to describe an experiment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.experiments.runner import kind_of
from tlcore.experiments.scoring import SHIFT_MEASURES
from tlcore.experiments.settings import OWN, method_title
from tlcore.experiments.sweeps import PROTOCOLS, Case, Experiment, Sweep
from tlcore.experiments.sweeps.cells import SELECT
from tlcore.experiments.sweeps.protocols import CANDIDATES
from tlcore.experiments.sweeps.sweep import axis_names
from tlcore.methods.lookup import find_method, known_methods
from tlcore.methods.registry import REGRESSORS
from tlcore.parameters import Parameter, decode
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.task import Sidebar, TaskChoice, choose_outcome, choose_task
from tlcore.ui.forms import Form
from tlcore.ui.limits import is_classroom
from tlcore.ui.page_table import presentation_of

SEEDS = Parameter("Seeds", "How often each cell runs, each time with another sample and split.", int, 1, 100)
IN_TURN = Parameter(
    "Each domain in turn", "Makes a task of each labelled domain. Tests need several tasks.", bool
)
QUICK = Parameter("Quick form", "Fewer tasks and repeats: short enough for a lecture.", bool)
MEASURE_SHIFT = Parameter(
    "Measure the shift",
    "Adds a domain classifier's AUC, and the maximum mean discrepancy (MMD), between the sources and the "
    "target. For a method that maps the rows, also after it has: its baseline is then the value before.",
    bool,
)
FIRST_AXES = {
    "k1": "0, 5, 20",
    "k2": "1, 5, 20",
    "r0": "2.5, 3, 3.5, 4",
    "reg": "0.001, 0.01, 0.1",
    "C": "0.1, 1, 10",
    "target_values": "0, 5, 20, 80",
    "theta": "1, 10, 100",
}
PREFERRED = ("newsgroups",)
COMPARED = ("psf", "dam", "coral", "transport", "self-training", *REGRESSORS)
SWEPT_FIRST = ("psf", "stl")


def comparison(form: Form, sidebar: Sidebar) -> Experiment:
    kind = choose_outcome(form, sidebar)
    known = list(known_methods(kind.estimator))
    with sidebar.task:
        in_turn = form.control("in_turn", IN_TURN, True)
    task = choose_task(form, sidebar, PREFERRED, 0, kind, in_turn)
    with sidebar.method:
        help = "All get the same split. Some need target labels."
        methods = form.choices(
            "methods", "Methods", known, [key for key in COMPARED if key in known], method_title, help
        )
        seeds, select = form.control("seeds", SEEDS, 3), _choose_selection(form)
    free = {name for method in methods for name in find_method(method).free_parameters}
    axes = {
        axis: values for axis, values in CANDIDATES.items() if select and free.issuperset(axis_names(axis))
    }
    sweep = _sweep(task, methods, seeds, axes, select)
    experiment = Experiment("Comparison", "", sweep, sweep, measures=kind.measures)
    return _with_shift(form, sidebar, experiment) if task.classes else experiment


def grid(form: Form, sidebar: Sidebar) -> Experiment:
    with sidebar.task:
        methods = list(dict.fromkeys([*SWEPT_FIRST, *known_methods(object)]))
        method = form.choice("method", "Method", methods, methods[0], method_title)
    kind = kind_of(method)
    if has_domains := issubclass(kind.data, DomainSet):
        with sidebar.task:
            in_turn = form.control("each_target", IN_TURN, False)
        task = choose_task(form, sidebar, PREFERRED, None, kind, in_turn)
    else:
        task = presentation_of(find_method(method).estimator).choose_task(form, sidebar, PREFERRED)
    options = {} if task.settings.data == OWN else DATASETS[task.settings.data].options
    described = {**find_method(method).free_parameters, **options, **kind.split}
    described = {
        name: each for name, each in described.items() if (each.kind or each.choices[1:]) and name != "n_jobs"
    }
    with sidebar.method:
        axes = _axis(form, "x", "Across", described)
        axes |= _axis(form, "y", "Down", {name: each for name, each in described.items() if name not in axes})
        seeds = form.control("seeds", SEEDS, 2)
        select = _choose_selection(form) if has_domains else ""
    sweep = _sweep(task, [method], seeds, axes, select)
    experiment = Experiment(method_title(method), "", sweep, sweep, list(axes), kind.measures)
    return _with_shift(form, sidebar, experiment) if task.classes else experiment


def protocol(form: Form, sidebar: Sidebar) -> Experiment:
    # A classroom downloads nothing.
    names = [name for name, each in PROTOCOLS.items() if not is_classroom() or _is_at_hand(each.sweep)]
    if not names:
        raise InputError("The papers' studies need their data sets, which this server does not have.")
    with sidebar.task:
        name = form.choice("protocol", "Protocol", names, names[0], lambda key: PROTOCOLS[key].title)
        is_quick, chosen = form.control("quick", QUICK, True), PROTOCOLS[name]
        st.caption(chosen.description)
        st.code(f"tlcore experiment {name}{' --quick' * is_quick}", language="bash", wrap_lines=True)
    for data in dict.fromkeys(case.data for case in chosen.sweep.tasks):
        offer_download(data)
    return replace(chosen, sweep=chosen.quick) if is_quick else chosen


def _choose_selection(form: Form) -> str:
    return form.choice(
        "select",
        SELECT.label,
        SELECT.choices,
        "",
        lambda name: name.capitalize() or "No choosing",
        SELECT.help,
    )


def _with_shift(form: Form, sidebar: Sidebar, experiment: Experiment) -> Experiment:
    with sidebar.advanced:
        if not form.control("measure_shift", MEASURE_SHIFT, False):
            return experiment
    sweep = replace(experiment.sweep, measure_shift=True)
    return replace(experiment, sweep=sweep, quick=sweep, measures=(*experiment.measures, *SHIFT_MEASURES))


def _is_at_hand(sweep: Sweep) -> bool:
    return all(DATASETS[data].is_at_hand for data in {case.data for case in sweep.tasks})


def _sweep(task: TaskChoice, methods: list[str], seeds: int, axes: Mapping[str, Any], select: str) -> Sweep:
    chosen = task.settings
    offer_download(chosen.data)
    if task.problem:
        raise task.problem
    case = Case(chosen.data, chosen.target, chosen.sources, {**chosen.data_options, **chosen.split})
    cases = [replace(case, target=target, sources=None) for target in task.targets] or [case]
    fixed = {name for method in methods for name in find_method(method).free_parameters}.difference(axes)
    settings = {name: value for name, value in task.defaults.items() if name in fixed}
    return Sweep(methods, cases, axes, settings, range(chosen.seed, chosen.seed + seeds), select=select)


def _axis(form: Form, name: str, label: str, described: Mapping[str, Parameter]) -> dict[str, list[Any]]:
    if not described:
        return {}
    names = sorted(described, key=lambda each: each not in FIRST_AXES)
    options = names if name == "x" else [*names, None]
    setting = form.choice(
        name, label, options, names[0], lambda each: described[each].label if each else "Nothing"
    )
    if setting is None:
        return {}
    parameter = described[setting]
    listed = (
        "true, false"
        if parameter.kind is bool
        else ", ".join(map(str, parameter.choices)).replace("None", "none")
    )
    text = form.text(
        f"{setting}_values",
        "Values",
        FIRST_AXES.get(setting, listed),
        f"With commas between. Each is {parameter.allowed()}.",
    )
    form.leave_room(setting)
    parts = [part.strip() for part in text.replace(";", ",").split(",") if part.strip()]
    return {setting: [None if part.lower() == "none" else decode(part) for part in dict.fromkeys(parts)]}

"""The Experiments page: three ways to describe an experiment, and the buttons that run it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.experiments.runner import kind_of
from tlcore.experiments.scoring import SHIFT_MEASURES
from tlcore.experiments.settings import OWN, Data, method_title
from tlcore.experiments.sweeps import PROTOCOLS, CellStore, SweepWork
from tlcore.experiments.sweeps.sweep import (
    SELECT,
    Case,
    Experiment,
    Sweep,
    axis_names,
    count_cells,
    expand,
    parameters_of,
    settings_for,
    value_name,
)
from tlcore.methods.lookup import known_methods
from tlcore.methods.registry import REGRESSORS
from tlcore.notes import counted
from tlcore.parameters import Parameter, decode
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.task import Sidebar, TaskChoice, choose_outcome, choose_ratings, choose_task
from tlcore.ui.forms import CHANGED, Form, button_row, has_control, show_way_back
from tlcore.ui.limits import is_classroom, limits
from tlcore.ui.literal import literal
from tlcore.ui.navigation import show_title
from tlcore.ui.results.sweeps import offer_sliders, show_sweep
from tlcore.ui.running.progress import follow
from tlcore.ui.visitor import current_visitor

MODES = {"comparison": "Compare methods", "sweep": "Sweep parameters", "protocol": "Repeat a paper's study"}
ALL_CORES = Parameter(
    "Use all cores", "Fits cells in several processes, which take some seconds to start.", bool
)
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
CANDIDATES = PROTOCOLS["remedies"].sweep.grid  # for "Choose settings by"
SWEPT_FIRST = ("psf", "stl")


def show() -> None:
    form = Form("experiments")
    sidebar = Sidebar()
    show_title("Experiments", "One run is an anecdote. Repeat it over methods, settings and seeds.")
    with sidebar.task:
        mode = form.choice("mode", "Experiment", list(MODES), "comparison", MODES.__getitem__)
    experiment = problem = None
    size = ""
    try:
        experiment = {"comparison": _comparison, "sweep": _grid, "protocol": _protocol}[mode](form, sidebar)
        form.labels |= experiment.sweep.labels
        cells = len(expand(experiment.sweep, limits().budget))
        kept = "kept until you reload or close this tab" if _is_private(experiment) else "kept"
        size = f"{counted(cells, 'cell')}. Finished ones are {kept}, so Run also resumes."
    except InputError as error:
        problem = error
    with sidebar.method:
        jobs = -1 if not is_classroom() and form.control("all_cores", ALL_CORES, False) else 1

    row = button_row()
    if form.asks_to_run(row, disabled=problem is not None) and experiment and not problem:
        try:
            _start(experiment, jobs)
        except InputError as error:
            problem = error
    started, own = st.session_state.get("experiment", (None, None))
    if started and _own_data(started) is not own:
        current_visitor().drop(form.page)
        del st.session_state["experiment"]
        st.info("Your data has changed, so the results on the earlier data are cleared.")
    job = current_visitor().jobs.get(form.page)
    row.button(
        "Stop", icon=":material/stop:", disabled=not job or job.is_done, on_click=job.stop if job else None
    )
    row.caption(size)
    with row:
        show_way_back(form, experiment.sweep.tasks[0].data if experiment else None)
    form.publish()
    if problem:
        form.complain(problem)
    if job:
        st.caption(("" if started == experiment else CHANGED) + literal(_describe(started)))
        if job.work.done == job.work.total:
            offer_sliders(started.sweep, own)
        follow(job, partial(show_sweep, started, job.is_done))
    else:
        st.info(
            "Choose an experiment in the sidebar, and press Run. Its table and chart fill as cells finish."
        )


def _start(experiment: Experiment, jobs: int) -> None:
    visitor = current_visitor()
    own = _own_data(experiment)
    store = visitor.private_cells if _is_private(experiment) else CellStore()
    sweep = replace(experiment.sweep, upper_reference=True)
    visitor.start(
        "experiments", SweepWork(sweep, user_data=own, jobs=jobs, store=store, budget=limits().budget)
    )
    st.session_state["experiment"] = experiment, own


def _is_private(experiment: Experiment) -> bool:
    return is_classroom() and OWN in experiment.sweep.datasets


def _own_data(experiment: Experiment) -> Data | None:
    sweep = experiment.sweep
    return current_visitor().own_data(kind_of(sweep.methods[0])) if OWN in sweep.datasets else None


def _describe(experiment: Experiment) -> str:
    """Say which settings made the results on screen."""
    sweep = experiment.sweep
    case = sweep.tasks[0]
    parts = [experiment.title, counted(len(sweep.tasks), "task"), counted(len(sweep.seeds), "seed")]
    if not experiment.description:  # a protocol's title says it all
        fixed = {"data": case.data, "sources": case.sources, **sweep.settings, **case.settings}
        fixed["target"] = case.target if len(sweep.tasks) == 1 else None
        fixed["first_seed"] = sweep.seeds[0] or None
        fixed["groups"] = None  # the domains' names hold them
        parts.append(sweep.group_name(fixed))
    return "; ".join(parts)


def _comparison(form: Form, sidebar: Sidebar) -> Experiment:
    kind = choose_outcome(form, sidebar)
    known = list(known_methods(kind.estimator))
    with sidebar.task:
        in_turn = form.control("in_turn", IN_TURN, True)
    task = choose_task(form, sidebar, PREFERRED, 0, kind, in_turn)
    with sidebar.method:
        first = [key for key in COMPARED if key in known]
        help = "All get the same split. Some need target labels."
        methods = form.choices("methods", "Methods", known, first, method_title, help)
        seeds = form.control("seeds", SEEDS, 1 if is_classroom() else 3)
        select = _choose_selection(form)
    free = parameters_of(methods)
    axes = {
        axis: values for axis, values in CANDIDATES.items() if select and free.issuperset(axis_names(axis))
    }
    sweep = _sweep(form, sidebar, task, Sweep(methods, [], axes, select=select), seeds)
    return Experiment("Comparison", "", sweep, sweep, measures=(*kind.measures, *SHIFT_MEASURES))


def _grid(form: Form, sidebar: Sidebar) -> Experiment:
    with sidebar.task:
        methods = list(dict.fromkeys([*SWEPT_FIRST, *known_methods(object)]))
        method = form.choice("method", "Method", methods, methods[0], method_title)
    kind = kind_of(method)
    has_domains = issubclass(kind.data, DomainSet)
    if has_domains:
        with sidebar.task:
            in_turn = form.control("each_target", IN_TURN, False)
        task = choose_task(form, sidebar, PREFERRED, None, kind, in_turn)
    else:
        task = choose_ratings(form, sidebar)
    described = {
        name: each
        for name, each in settings_for(task.settings.data, method).items()
        if has_control(each) and name != "n_jobs"
    }
    with sidebar.method:
        axes = _axis(form, "x", "Across", described)
        axes |= _axis(form, "y", "Down", {name: each for name, each in described.items() if name not in axes})
        seeds = form.control("seeds", SEEDS, 2)
        select = _choose_selection(form) if has_domains else ""
    sweep = _sweep(form, sidebar, task, Sweep([method], [], axes, select=select), seeds)
    return Experiment(method_title(method), "", sweep, sweep, list(axes), (*kind.measures, *SHIFT_MEASURES))


def _protocol(form: Form, sidebar: Sidebar) -> Experiment:
    # A classroom downloads nothing.
    names = [
        name
        for name, each in PROTOCOLS.items()
        if not is_classroom() or all(DATASETS[data].is_at_hand for data in each.sweep.datasets)
    ]
    if not names:
        raise InputError("The papers' studies need their data sets, which this server does not have.")
    with sidebar.task:
        name = form.choice("protocol", "Protocol", names, names[0], lambda key: PROTOCOLS[key].title)
        chosen = PROTOCOLS[name]
        command = f"tlcore experiment {name}"
        if form.control("quick", QUICK, True):
            chosen = replace(chosen, sweep=chosen.quick)
            command += " --quick"
        st.caption(chosen.description)
        st.code(command, language="bash", wrap_lines=True)
    if count_cells(chosen.sweep) > limits().budget.sweep_cells:
        raise InputError("This study is too large here. Turn on “Quick form”.", "quick")
    for data in chosen.sweep.datasets:
        offer_download(data)
    return chosen


def _choose_selection(form: Form) -> str:
    return form.choice(
        "select", SELECT.label, SELECT.choices, "", lambda key: key.capitalize() or "No choosing", SELECT.help
    )


def _sweep(form: Form, sidebar: Sidebar, task: TaskChoice, sweep: Sweep, seeds: int) -> Sweep:
    """Give a sweep the tasks and seeds that the sidebar describes."""
    chosen = task.settings
    offer_download(chosen.data)
    if task.problem:
        raise task.problem
    case = Case(chosen.data, chosen.target, chosen.sources, {**chosen.data_options, **chosen.split})
    fixed = parameters_of(sweep.methods).difference(sweep.grid)
    with sidebar.advanced:
        measure_shift = bool(task.classes) and form.control("measure_shift", MEASURE_SHIFT, False)
    return replace(
        sweep,
        tasks=[replace(case, target=target, sources=None) for target in task.targets] or [case],
        settings={name: value for name, value in task.defaults.items() if name in fixed},
        seeds=range(chosen.seed, chosen.seed + seeds),
        measure_shift=measure_shift,
    )


def _axis(form: Form, name: str, label: str, described: Mapping[str, Parameter]) -> dict[str, list[Any]]:
    """Ask for one axis of the grid: its setting, and that setting's values."""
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
    every = "true, false" if parameter.kind is bool else value_name(setting, parameter.choices)
    help = f"With commas between. Each is {parameter.allowed()}."
    text = form.text(
        f"{setting}_values", "Values", FIRST_AXES.get(setting, every.replace("None", "none")), help
    )
    form.leave_room(setting)
    parts = [part.strip() for part in text.replace(";", ",").split(",") if part.strip()]
    return {setting: [None if part.lower() == "none" else decode(part) for part in dict.fromkeys(parts)]}

"""The controls of a task: its data, and its target and sources or its split."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import pandas as pd
import streamlit as st

from tlcore.data.builtin.newsgroups import GROUPS, REC, SCI, paper_tasks
from tlcore.data.catalog import DATASETS, KEPT_CLASSES
from tlcore.data.domains import DomainSet, default_target, labelled_domains
from tlcore.data.office import OFFICE_CLASSES
from tlcore.data.ratings import RatingTask
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION
from tlcore.experiments.recommendation import RATINGS
from tlcore.experiments.regression import REGRESSION
from tlcore.experiments.settings import OWN, SEED, RunSettings, load_data
from tlcore.experiments.trial import Kind
from tlcore.features.registry import TEXT
from tlcore.parameters import decode
from tlcore.ui.controls.data import choose_data, data_options
from tlcore.ui.forms import Form, Span
from tlcore.ui.visitor import current_visitor

OUTCOMES = {"class": CLASSIFICATION, "number": REGRESSION}
TARGET_HELP = "The domain to predict. Its labels, if it has them all, are hidden and only score the result."
TEXT_DEFAULTS = {"kernel": "linear"}


@dataclass(frozen=True)
class TaskChoice:
    settings: RunSettings  # with no method yet
    problem: InputError | None = None
    classes: Sequence[str] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for the methods that have such settings
    targets: Sequence[str] = ()  # if each is the target in turn, of all other domains


class Sidebar:
    """The task's controls, then the page's own, then two folded groups."""

    def __init__(self) -> None:
        self.task = st.sidebar.container()
        self.method = st.sidebar.container()

    @cached_property
    def data(self) -> Any:
        return st.sidebar.expander("Data options")

    @cached_property
    def advanced(self) -> Any:
        return st.sidebar.expander("Advanced")


def choose_task(
    form: Form,
    sidebar: Sidebar,
    preferred: Sequence[str],
    target_labels: int | None,
    kind: Kind,
    in_turn: bool = False,
) -> TaskChoice:
    """With a default for `target_labels`, their number is one of the page's main controls."""
    with sidebar.task:
        key = choose_data(
            form, kind, [k for k in (*preferred, "synthetic-text", *kind.datasets) if k in kind.datasets]
        )
    with sidebar.task if key == OWN else sidebar.data:
        options = _special_options(form, key) | data_options(form, key)
    with sidebar.advanced:
        settings = RunSettings(key, "", data_options=options, seed=form.control("seed", SEED, 0))
    try:
        with st.spinner("Reading the data…"):
            data = cast(DomainSet, load_data(settings, current_visitor().own_data(kind)))
    except InputError as error:
        form.hold("target", "sources", "targets", *kind.split)
        return TaskChoice(settings, problem=error)

    labelled = labelled_domains(data)
    scorable = [
        name for name in labelled if pd.notna(data.labels[(data.domains == name) & ~data.is_neutral]).all()
    ]
    targets: list[str] = []
    with sidebar.task:
        if in_turn := in_turn and len(scorable) > 1:
            help = "Each is the target in turn, with its labels hidden, and the other domains as its sources."
            targets = form.choices("targets", "Targets", scorable, scorable, help=help)
            target = scorable[-1]
            sources = labelled
        else:
            before = form.recall("target", default_target(data), str)
            target = choose_target(form, data, key == OWN)
            others = [name for name in labelled if name != target]
            if target != before:
                _swap(form, before, target, others)
            sources = form.choices(
                "sources", "Sources", others, others, help="The labelled domains to learn from."
            )
    split = {}
    if pd.notna(data.labels[data.domains == target]).all():
        with sidebar.data if target_labels is None else sidebar.task:
            name = next(iter(kind.split))
            split[name] = form.control(name, kind.split[name], target_labels or 0)
        with sidebar.data:
            split |= form.controls(kind.split, kind.split_defaults)
    split = {name: value for name, value in split.items() if value}
    problem = None if sources else InputError("Pick at least one source to learn from.", "sources")
    problem = InputError("Pick at least one target.", "targets") if in_turn and not targets else problem
    settings = replace(settings, target=target, sources=tuple(sources), split=split)
    return TaskChoice(settings, problem, data.classes, TEXT_DEFAULTS if data.kind == TEXT else {}, targets)


def choose_target(form: Form, data: DomainSet, is_own: bool = True) -> str:
    """Ask for the target. That of an upload is the same on every page."""
    visitor = current_visitor()
    default = default_target(data)
    if is_own:
        form.start_at("target", visitor.target if visitor.target in data.domain_names else default)
    target = form.choice("target", "Target", data.domain_names, default, help=TARGET_HELP)
    if is_own:
        visitor.target = None if target == default else target  # the default follows the label column
    return target


def choose_outcome(form: Form, sidebar: Sidebar) -> Kind:
    """For a page that no one method ties to a kind of task. It opens on that of the visitor's upload."""
    default = "number" if current_visitor().own_data(REGRESSION) else "class"
    with sidebar.task:
        return OUTCOMES[form.choice("outcome", "To predict", list(OUTCOMES), default, "A {}".format)]


def choose_ratings(form: Form, sidebar: Sidebar) -> TaskChoice:
    with sidebar.task:
        key = choose_data(form, RATINGS, ("ml-latest-small", "ml-100k", "ml-1m", "synthetic-ratings"))
    with sidebar.data:
        defaults = {**RATINGS.split_defaults, **(RATINGS.user_split if key == OWN else {})}
        split = form.controls(RATINGS.split, defaults)
        options = data_options(form, key)
    with sidebar.advanced:
        settings = RunSettings(key, "", {}, options, split, seed=form.control("seed", SEED, 0))
    if key != OWN and not DATASETS[key].is_at_hand:
        return TaskChoice(settings, InputError("Download this data set first, or pick another.", "data"))
    own = current_visitor().own_data(RATINGS)
    with suppress(InputError), st.spinner("Reading the data…"):  # Run reports it
        stars = current_visitor().remember(
            "training ratings",
            (settings, id(own)),
            lambda: cast(RatingTask, RATINGS.build_task(settings, own)).labelled,
        )["rating"]
        if stars.nunique() > 1:
            form.sliders["r0"] = Span(stars.min(), stars.max(), round(stars.mean(), 2))
    return TaskChoice(settings)


def _swap(form: Form, before: str, target: str, others: list[str]) -> None:
    """If the new target was a source, the old one takes its place. What the visitor removed stays out."""
    chosen = form.recall("sources", None, decode)
    if isinstance(chosen, list) and target in chosen:
        form.keep("sources", [name for name in others if name in chosen or name == before], None)


def _special_options(form: Form, key: str) -> dict[str, Any]:
    if key == "newsgroups":
        _offer_papers_tasks(form)
        return choose_groups(form)
    if key != OWN and "classes" in DATASETS[key].parameters:
        kept = form.choices(
            "classes", KEPT_CLASSES.label, OFFICE_CLASSES, OFFICE_CLASSES, help=KEPT_CLASSES.help
        )
        return {} if set(kept) == set(OFFICE_CLASSES) else {"classes": kept}
    return {}


DEFAULT = [list(REC), list(SCI)]
MOST_CLASSES = 5


def choose_groups(form: Form) -> dict[str, Any]:
    groups = form.recall("groups", DEFAULT, _read)
    count = st.number_input("Classes", 2, MOST_CLASSES, len(groups), key=form.key("class count"))
    help = "The first groups of all classes form one domain, the second groups the next, and so on."
    groups = [
        st.multiselect(
            f"Groups of class {n + 1}", GROUPS, members, key=form.key(f"groups {n}"), help=help, wrap=True
        )
        for n, members in enumerate((groups + [[]] * MOST_CLASSES)[:count])
    ]
    form.leave_room("groups")
    return {} if form.keep("groups", groups, DEFAULT) == DEFAULT else {"groups": groups}


def _offer_papers_tasks(form: Form) -> None:
    """Offer to move the groups, the target and the sources to one of the PSF-MSTL paper's tasks."""
    tasks = paper_tasks()
    number = st.selectbox(
        "Go to a task of the paper",
        range(len(tasks)),
        None,
        lambda index: f"{index + 1}: to {tasks[index][1]}",
        form.key("paper task"),
        "Each of 24 pairings of the rec and sci groups, with each pair as the target.",
    )
    if number is not None:
        groups, target = tasks[number]
        form.take("sources")  # which leaves all other domains
        form.set(groups=groups, target=target)
        st.rerun()


def _read(text: str) -> list[list[str]]:
    groups = decode(text)
    is_listed = isinstance(groups, list) and 2 <= len(groups) <= MOST_CLASSES
    if not (is_listed and all(isinstance(each, list) and all(g in GROUPS for g in each) for each in groups)):
        raise InputError(f"groups must list the newsgroups of 2 to {MOST_CLASSES} classes.", "groups")
    return groups

"""The Playground page: shift domains in a plane, and watch methods at work on them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from tlcore.course.chapter import TENTHS, percent, steps
from tlcore.course.mechanisms import MECHANISMS
from tlcore.course.plane import Added, Edit, Plane, Relabelled, make_plane
from tlcore.data.builtin.moons import (
    CLASSES,
    FLIPPED,
    SOURCE_PARAMETERS,
    SOURCES,
    TARGET,
    TARGET_PARAMETERS,
    make_moons,
)
from tlcore.errors import InputError
from tlcore.methods.registry import BASELINE
from tlcore.parameters import Parameter, decode, defaults_of
from tlcore.plots.plane import GRID, XS, YS, plane_chart
from tlcore.ui.charts import chart, load_chart_library
from tlcore.ui.forms import Form, button_row, play_button, show_way_back
from tlcore.ui.navigation import link, show_title

FIRST_METHODS = (BASELINE, "dam", "transport")
FIRST_SHIFT = defaults_of(make_moons) | {"turn": 50}
ABREAST = 3  # methods
DOMAINS = (*SOURCES, TARGET)
TOOLS = {**{f"Add {label}": label for label in CLASSES}, "Relabel": None}
MOST_EDITS = 60  # they live in the URL
CURVED = Parameter("Curved boundaries", "Each method gets a Gaussian kernel. Off, only DANN can bend.", bool)


def show() -> None:
    form = Form("playground")
    show_title("Playground", "Shift synthetic domains, and click a chart to add or relabel a point.")
    controls, figures = st.columns([2, 7], gap="medium")
    with controls.container(key="pinned-column"):
        with button_row(wrap=False):
            progress = form.slide("progress", "The methods' progress", TENTHS, 1.0, percent)
            play_button(form, "progress", TENTHS, progress)
        shift, labels, curved = _choose_shift(form)
    with figures:
        methods = form.choices(
            "methods", "Methods", list(MECHANISMS), FIRST_METHODS, lambda key: MECHANISMS[key].name
        )
        plane_with = partial(make_plane, labels_per_class=labels, **shift)
        edits = form.keep("edits", _edits(form), ())
        edit = _show_tools(form, plane_with, edits)
        form.publish()
        plane = plane_with(edits)
        st.caption(
            "Each method has two charts: the target, with errors as crosses; then the sources, over the "
            "grey target."
        )
        for first in range(0, len(methods), ABREAST):
            for column, method in zip(st.columns(ABREAST), methods[first : first + ABREAST], strict=False):
                with column.container(gap=None):
                    _show_method(method, plane, curved, progress, partial(edit, TARGET))
        baseline = MECHANISMS[BASELINE].stage(plane, curved).boundary.accuracy
        st.caption(
            f"The methods see only the labels of the target's ringed points ({plane.target.given.sum()}), "
            f"and are scored on the rest. No transfer gets {baseline:.0%}, and always "
            f"saying the commoner class {plane.commoner_share:.0%}."
        )
        for column, name in zip(st.columns(len(SOURCES)), SOURCES, strict=True):
            with column:
                figure = plane_chart(name, plane.domains[name].xy, plane.domains[name].codes, CLASSES)
                _draw(figure, name, partial(edit, name))
        query = {"data": "playground", **shift, "labels_per_class": labels, "methods": methods}
        label = "Compare these methods over several seeds, at their defaults and without your clicks"
        link("experiments", label, query)


def _choose_shift(form: Form) -> tuple[dict[str, Any], int, bool]:
    """Ask for the generator's settings, the target's labels a class, and whether boundaries bend."""
    of_target, of_sources = st.tabs(["Target", "Sources"])
    with of_target.container(gap="xsmall"):
        shift = _sliders(form, TARGET_PARAMETERS)
        labels = form.slide("labels_per_class", "Target labels a class", range(21), 0, str)
    with of_sources.container(gap="xsmall"):
        shift |= _sliders(form, SOURCE_PARAMETERS) | {"flipped": form.control("flipped", FLIPPED, None)}
    return shift, labels, form.control("curved", CURVED, True)


def _sliders(form: Form, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    values = {}
    for name, each in parameters.items():
        shown: Any = "{}°".format if name.endswith("turn") else "{:g}".format if each.low < 0 else percent
        options = steps(each.low, each.high, each.step or 1)
        values[name] = form.slide(name, each.label, options, FIRST_SHIFT[name], shown)
    return values


def _show_method(method: str, plane: Plane, curved: bool, progress: float, on_click: Any) -> None:
    name, stage_at, words = MECHANISMS[method]
    stage = stage_at(plane, curved, progress)
    _draw(stage.boundary.chart(f"{name}: {stage.boundary.accuracy:.0%} right"), method, on_click)
    _draw(stage.chart(), f"{method} sources")
    st.caption(words)


def _draw(figure: Any, key: str, on_click: Any = None) -> None:
    figure.layout.showlegend = False  # the captions say it once for all
    chart(figure, f"play {key}", 235, on_click)


def _show_tools(form: Form, plane_with: Callable[..., Plane], edits: tuple[Edit, ...]) -> Callable[..., None]:
    """Show the tools for editing points, and return what a click does."""
    with button_row():
        tool = st.radio("A click will", list(TOOLS), horizontal=True, label_visibility="collapsed")
        edit = partial(_edit, form, plane_with, TOOLS[tool])
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not edits,
            on_click=lambda: form.put(edits=_edits(form)[:-1]),
        )
        st.button("Reset", icon=":material/restart_alt:", on_click=form.clear)
        with st.popover("Without a mouse", type="tertiary"):
            domain = st.selectbox("Domain", DOMAINS[::-1])
            x = st.number_input("Across; the moons meet at 0", XS[0], XS[-1], 0.0, 0.1)
            y = st.number_input("Up", YS[0], YS[-1], 0.0, 0.1)
            st.button("Click there", on_click=edit, args=(domain, x, y))
        show_way_back(form, "moons")
        load_chart_library()
    return edit


def _edits(form: Form) -> tuple[Edit, ...]:
    return form.recall("edits", (), _read_edits)


def _edit(
    form: Form, plane_with: Callable[..., Plane], label: str | None, domain: str, x: float, y: float
) -> None:
    edits = _edits(form)  # as they are now: quick clicks come several to a run
    if len(edits) >= MOST_EDITS:
        st.toast(f"The playground keeps at most {MOST_EDITS} clicks. Undo some, or reset it.")
    elif label is None:
        form.put(edits=[*edits, Relabelled(domain, plane_with(edits).domains[domain].nearest(x, y))])
    else:
        x, y = np.clip([x, y], GRID[0], GRID[-1]).round(2).tolist()
        form.put(edits=[*edits, Added(domain, x, y, label)])


def _read_edits(text: str) -> tuple[Edit, ...]:
    def read(edit: Any) -> Edit:
        match edit:
            case [str(domain), int(point)] if domain in DOMAINS:
                return Relabelled(domain, point)
            case [str(domain), int(x) | float(x), int(y) | float(y), str(label)] if (
                domain in DOMAINS and label in CLASSES and XS[0] <= x <= XS[-1] and YS[0] <= y <= YS[-1]
            ):
                return Added(domain, x, y, label)
        raise InputError("A click in the link is not one that the playground makes.", "edits")

    edits = decode(text)
    if not isinstance(edits, list) or len(edits) > MOST_EDITS:
        raise InputError(f"The link's clicks must be a list of at most {MOST_EDITS}.", "edits")
    return tuple(map(read, edits))

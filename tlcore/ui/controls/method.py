"""The controls of a method's settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from tlcore.experiments.labels import shown_value
from tlcore.methods.lookup import find_method, is_method
from tlcore.methods.shared.goals import ACCURACY, F1
from tlcore.parameters import Parameter, decode
from tlcore.ui.controls.task import Sidebar
from tlcore.ui.forms import Form
from tlcore.ui.literal import literal

MOST_MAIN = 4
GIVEN = "your own"
GOAL = ("goal", "positive")
RAREST = "(the rarest)"
THREADS = "n_jobs"  # a server's cores are not a visitor's to share out


def offered_methods(form: Form, name: str, keys: Iterable[str], base: type) -> list[str]:
    """List those of `keys`, and of the methods that the link gives as `name`, that are of that base class."""
    linked = form.recall(name, [], decode)
    keys = dict.fromkeys(map(str, [*keys, *(linked if isinstance(linked, list) else [linked])]))
    return [key for key in keys if is_method(key) and issubclass(find_method(key).estimator, base)]


def choose_parameters(
    form: Form,
    sidebar: Sidebar,
    key: str,
    main: Sequence[str],
    classes: Sequence[str],
    suited: Mapping[str, Any],
) -> dict[str, Any]:
    """Get the parameters that differ from their defaults. `main` ones are in sight, and `suited` preset."""
    method = find_method(key)
    usual = method.defaults
    defaults = usual | {name: value for name, value in suited.items() if name in method.estimator.PARAMETERS}
    described = {
        # A visitor gets no more than its control.
        name: replace(each, also=()) if object in each.also else each
        for name, each in method.parameters.items()
        if name not in (THREADS, *GOAL, *method.ignored)
    }
    with sidebar.method:
        first = [name for name, each in described.items() if each.kind and name != "class_prior"][:MOST_MAIN]
        values = choose_goal(form, key, classes)
        added = [name for name in described if name not in method.estimator.PARAMETERS]  # by a subclass
        values |= form.controls(described, defaults, [*main, *added] if main else first)
    with sidebar.advanced:
        if "class_prior" in method.estimator.PARAMETERS:
            values["class_prior"] = _class_prior(
                form, described["class_prior"], defaults["class_prior"], classes
            )
        values |= form.controls(described, defaults)
    return {name: value for name, value in (defaults | values).items() if value != usual[name]}


def choose_goal(form: Form, key: str, classes: Sequence[str]) -> dict[str, Any]:
    """Nothing for the usual goal, and for a method that has no other."""
    described = find_method(key).estimator.PARAMETERS
    if "goal" not in described:
        return {}
    goal = form.control("goal", described["goal"], ACCURACY)
    if goal != F1:
        return {} if goal == ACCURACY else {"goal": goal}
    positive = form.choice("positive", "Class to find", [RAREST, *classes], RAREST)
    return {"goal": goal} | ({} if positive == RAREST else {"positive": positive})


def _class_prior(form: Form, parameter: Parameter, default: Any, classes: Sequence[str]) -> Any:
    def read(text: str) -> Any:
        value = decode(text)
        is_shares = isinstance(value, Mapping) and set(value) == set(classes)
        if not (
            is_shares and all(type(share) in (int, float) and 0 <= share < 1e9 for share in value.values())
        ):
            parameter.check("class_prior", text if isinstance(value, Mapping) else value)
        return value

    value = form.recall("class_prior", default, read)
    options = [*parameter.choices, GIVEN]
    index = options.index(GIVEN if isinstance(value, Mapping) else value)
    chosen = st.selectbox(
        parameter.label, options, index, shown_value, form.key("prior", default), parameter.help
    )
    if chosen == GIVEN:
        shares = (
            value if isinstance(value, Mapping) else dict.fromkeys(classes, round(100 / max(1, len(classes))))
        )
        chosen = {
            label: st.number_input(
                f"Share of {literal(label)}", 0.0, None, float(share), 5.0, "%g", form.key(f"share {label}")
            )
            for label, share in shares.items()
        }
    form.leave_room("class_prior")
    return form.keep("class_prior", chosen, default)

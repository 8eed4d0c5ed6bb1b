"""A page's controls. Their values outlive a page switch, and live in the URL under their own names."""

import json
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tlcore.course.contents import TITLES
from tlcore.errors import InputError
from tlcore.experiments.labels import shown_value, with_labels_for_names
from tlcore.parameters import Parameter, decode
from tlcore.ui.literal import literal, show_error
from tlcore.ui.navigation import encode, link

CHANGED = ":orange[**The controls have changed since this run.**]"
_HISTORY = f"<script>{Path(__file__).with_name('history.js').read_text('utf-8')}</script>"


class Span(NamedTuple):
    """The usual values of a setting, which its slider offers. The box beside it takes any other."""

    low: float
    high: float
    automatic: float = 0  # where the slider rests while the box is empty


@dataclass
class _Memory:
    texts: dict[str, str] = field(default_factory=dict)  # the settings that differ from their defaults
    version: int = 0  # of the widgets; new ones start from `texts`
    published: dict[str, str] = field(default_factory=dict)
    # A slow browser still reports an earlier URL, which must not undo what has happened since.
    earlier: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=100))


class Form:
    def __init__(self, page: str, sliders: Mapping[str, Span] | None = None) -> None:
        self.sliders = dict(sliders or {})  # by setting
        self.page = page
        memory = self._memory = st.session_state.setdefault(f"form {page}", _Memory())
        self._used: set[str] = set()
        self._slots: dict[str, Any] = {}
        self.labels: dict[str, str] = {}  # of the settings that messages may name
        query = st.query_params.to_dict()
        is_fresh = st.session_state["just arrived"] or query not in memory.earlier
        went_back = getattr(get_script_run_ctx(), "is_history_navigation", False)  # or forward
        self._is_from_url = query != memory.published and (went_back or (bool(query) and is_fresh))
        if self._is_from_url:
            memory.texts = dict(query)
            memory.version += 1
            memory.earlier.append(query)
        if went_back:
            self.take("run")  # it has acted once already
        st.html(_HISTORY, unsafe_allow_javascript=True)

    def take(self, name: str) -> str | None:
        """Remove a value, and return it, as for a parameter of the URL that acts once."""
        return self._memory.texts.pop(name, None)

    def set(self, **values: Any) -> None:
        """Move controls to these values, from a callback."""
        self.put(**values)
        self._memory.version += 1

    def put(self, **values: Any) -> None:
        """Change values that have no control, from a callback."""
        self._memory.texts |= {name: encode(value) for name, value in values.items()}

    def start_at(self, name: str, value: Any) -> None:
        """Give a control the value that it had on another page, unless a link has just set it."""
        if not (self._is_from_url and name in st.query_params):
            self.put(**{name: value})

    def clear(self) -> None:
        self._memory.texts = {}
        self._memory.version += 1

    def recall(self, name: str, default: Any, read: Callable[[str], Any]) -> Any:
        """Get a kept value. `read` turns its text into the value, or raises InputError."""
        self._used.add(name)
        if name in self._memory.texts:
            try:
                return read(self._memory.texts[name])
            except InputError as error:
                if self._is_from_url:  # otherwise another control has outdated it
                    st.warning(literal(f"{error} The link's value is ignored."), icon=":material/link_off:")
                self.take(name)
        return default

    def among(self, name: str, options: Iterable[Any], default: Any) -> Any:
        return self.recall(name, default, lambda text: _among(name, text, options))

    def keep(self, name: str, value: Any, default: Any) -> Any:
        self._used.add(name)
        self._memory.texts[name] = encode(value)
        if encode(value) == encode(default):
            self.take(name)
        return value

    def key(self, name: str, *setting: Any) -> str:
        """Name a widget. It starts afresh when `setting`, such as its options or default, changes."""
        return f"{self.page} {name} {self._memory.version} {hash(repr(setting))}"

    def choice(
        self,
        name: str,
        label: str,
        options: Sequence[Any],
        default: Any,
        shown: Callable[[Any], str] = str,
        help: str | None = None,
        always: bool = False,
    ) -> Any:
        """Show a select box. `always` puts a default that differs between servers in the URL too."""
        value = self.among(name, options, default)
        key = self.key(name, options, default, list(map(shown, options)))
        value = st.selectbox(label, options, options.index(value), shown, key, help)
        return self._finish(name, value, "" if always else default)

    def choices(
        self,
        name: str,
        label: str,
        options: Sequence[Any],
        default: Sequence[Any],
        shown: Callable[[Any], str] = str,
        help: str | None = None,
        most: int | None = None,
    ) -> list[Any]:
        def read(text: str) -> list[Any]:
            values = decode(text)
            return [
                _among(name, encode(value), options)
                for value in (values if isinstance(values, list) else [text])
            ]

        values = self.recall(name, default, read)
        # The browser reports a choice by its shown text, so an old widget would lose a renamed option.
        key = self.key(name, options, default, list(map(shown, options)))
        values = st.multiselect(
            label, options, values[:most], shown, key, help, max_selections=most, wrap=True
        )
        return self._finish(name, values, default)

    def slide(
        self, name: str, label: str, options: Sequence[Any], default: Any, shown: Callable[[Any], str]
    ) -> Any:
        start = self.among(name, options, default)
        key = self.key(name, options, default)
        return self.keep(name, st.select_slider(label, options, start, shown, key), default)

    def text(self, name: str, label: str, default: str, help: str) -> str:
        value = st.text_input(label, self.recall(name, default, str), 500, self.key(name, default), help=help)
        return self.keep(name, value, default)

    def control(self, name: str, parameter: Parameter, default: Any) -> Any:
        def read(text: str) -> Any:
            parameter.check(name, decode(text))
            return decode(text)

        self.labels[name] = parameter.label
        value = self.recall(name, default, read)
        key = self.key(name, default, parameter)
        if parameter.kind is bool:
            value = st.toggle(parameter.label, value, key, parameter.help)
        elif parameter.kind is None or isinstance(value, parameter.also):
            options = [*parameter.choices, *([] if value in parameter.choices else [value])]
            shown = partial(shown_value, name=name)
            value = st.selectbox(parameter.label, options, options.index(value), shown, key, parameter.help)
        elif name in self.sliders:
            value = _slider_and_number(
                parameter, self.sliders[name], value, key, lambda moved: self.put(**{name: moved})
            )
        else:
            value = _number(parameter, value, key)
        return self._finish(name, value, default)

    def controls(
        self,
        parameters: Mapping[str, Parameter],
        defaults: Mapping[str, Any],
        names: Iterable[str] | None = None,
    ) -> dict[str, Any]:
        """Show controls, by default all not yet shown. Return the values that are not their defaults."""
        if names is None:
            names = [
                name for name, each in parameters.items() if name not in self._used and has_control(each)
            ]
        values = {
            name: self.control(name, parameters[name], defaults[name]) for name in names if name in parameters
        }
        return {name: value for name, value in values.items() if value != defaults[name]}

    def asks_to_run(self, place: Any, label: str = "Run", disabled: bool = False) -> bool:
        """Show the button that starts a page's work. `run` in a link presses it once."""
        is_pressed = place.button(label, type="primary", icon=":material/play_arrow:", disabled=disabled)
        return self.take("run") is not None or is_pressed

    def hold(self, *names: str) -> None:
        """Keep the values of controls that cannot be drawn just now."""
        self._used.update(names)

    def leave_room(self, name: str) -> None:
        """Reserve a place for messages about a setting."""
        self._slots[name] = st.empty()

    def complain(self, error: InputError) -> None:
        """Show an error beside its control, and also here, as the control may be folded away."""
        error = InputError(with_labels_for_names(str(error), self.labels, error.setting), error.setting)
        if error.setting in self._slots:
            show_error(error, self._slots[error.setting])
        show_error(error)

    def publish(self) -> dict[str, str]:
        """Write the settings to the URL, and return them. Call it once all controls are drawn."""
        memory = self._memory
        memory.texts = {name: text for name, text in memory.texts.items() if name in self._used}
        memory.published = dict(memory.texts)
        query = st.query_params.to_dict()
        if memory.published != query:
            memory.earlier.extend([query, memory.published])
            st.query_params.from_dict(memory.published)
        return memory.published

    def _finish(self, name: str, value: Any, default: Any) -> Any:
        self.leave_room(name)
        return self.keep(name, value, default)


def control_row() -> Any:
    """Make a row in which buttons line up with the boxes of labelled controls."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def button_row(**look: Any) -> Any:
    """Make a row of buttons, links and short texts."""
    return st.container(horizontal=True, vertical_alignment="center", **look)


def has_control(parameter: Parameter) -> bool:
    return parameter.kind is not None or len(parameter.choices) > 1


def _among(name: str, text: str, options: Iterable[Any]) -> Any:
    for option in options:
        if encode(option) == text or (type(option) in (int, float) and option == decode(text)):
            return option
    raise InputError(f"{name} cannot be {json.dumps(text[:60], ensure_ascii=False)} here.", name)


def _slider_and_number(
    parameter: Parameter, span: Span, value: Any, key: str, put: Callable[[Any], None]
) -> Any:
    """Show a slider and a box. When one is moved, the other gets a new key, and starts at the new value."""
    kind: Any = parameter.kind
    renewals = st.session_state.setdefault(f"{key} renewals", Counter())
    box = f"{key} box {renewals['box']}"

    def slid() -> None:
        put(st.session_state[slider])
        renewals["box"] += 1

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        place = st.container()
        look = {"label_visibility": "collapsed", "width": 72}
        value = _number(parameter, value, box, on_change=lambda: renewals.update(["slider"]), **look)
    at = kind(span.automatic if value in parameter.choices else value)
    low = kind(min(span.low, at))
    high = kind(max(span.high, at))
    slider = f"{key} slider {renewals['slider']} {low} {high}"
    shown = "%.4g" if kind is float else None
    step = min(_step(parameter), 0.01) if kind is float else _step(parameter)  # it shows whole steps only
    place.slider(parameter.label, low, high, at, step, shown, slider, parameter.help, slid)
    return value


def _number(parameter: Parameter, value: Any, key: str, **look: Any) -> Any:
    """Show a number box. Empty, it stands for the parameter's other choice, such as None or "scale"."""
    kind: Any = parameter.kind
    low, high = (kind(bound) if math.isfinite(bound) else None for bound in (parameter.low, parameter.high))
    start = None if value in parameter.choices else kind(value)
    if parameter.choices:
        # Only a box that was declared empty can be emptied. Every run sends its value, since the browser
        # may skip a run that another follows at once.
        st.session_state[key] = st.session_state.get(key, start)
    number = st.number_input(
        parameter.label,
        low,
        high,
        None if parameter.choices else start,
        _step(parameter),
        "%g" if kind is float else None,
        key,
        parameter.help,
        placeholder=("auto" if look else "automatic") if parameter.choices else None,
        **look,
    )
    return parameter.choices[0] if number is None else number


def _step(parameter: Parameter) -> Any:
    return int(parameter.step or 1) if parameter.kind is int else float(parameter.step or 0.1)


BEAT = 0.9  # seconds between steps
_DUE = "next beat"


def play_button(form: Form, name: str, values: Sequence[Any], value: Any) -> None:
    """Show a button that plays a slider on from `value`, or from the start if that is the last."""
    place = values.index(value)
    is_last = place == len(values) - 1
    if is_last or st.session_state["just arrived"]:
        pause()
    is_playing = _DUE in st.session_state

    def advance() -> None:
        form.set(**{name: values[0 if is_last else place + 1]})
        st.session_state[_DUE] = time.monotonic() + BEAT

    label, icon = ("Pause", "pause") if is_playing else ("Play", "play_arrow")
    st.button(label, "play", icon=f":material/{icon}:", on_click=pause if is_playing else advance)
    if is_playing:

        @st.fragment(run_every=BEAT / 3)
        def beat() -> None:
            if time.monotonic() > st.session_state.get(_DUE, math.inf):
                advance()
                st.rerun()

        with st.container(width=1):
            beat()


def pause() -> None:
    st.session_state.pop(_DUE, None)


def show_way_back(form: Form, data: str | None) -> None:
    """Link to the chapter that led here, for as long as the page is on the data that it arrived with.

    `lesson` is the chapter, and after a ? the Course page's settings, which so outlive a reload.
    """
    lesson = form.recall("lesson", "", str)
    chapter, _, settings = lesson.partition("?")
    arrived_with = st.session_state.setdefault(form.key("lesson", lesson), data)
    if chapter in TITLES and arrived_with == data:
        link(
            "course", "Back to the chapter", dict(parse_qsl(settings), chapter=chapter), help=TITLES[chapter]
        )
    else:
        form.take("lesson")

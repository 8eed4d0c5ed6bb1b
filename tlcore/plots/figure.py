"""What all charts share: colours, layout, and keeping users' text as text."""

import html
import json
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

# Mid tones that read on light and dark, and that colour-blind viewers can tell apart.
METHOD = "#3579DE"
BASELINE = "#8A8F98"
RIVAL = "#009E73"
PINNED = "#E69F00"
HARM = "#D55E00"
PALETTE = (
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#7B68EE",
    "#999933",
    "#44AA99",
    "#AA4499",
    "#A0785A",
)
FAINT = "rgba(138,143,152,0.25)"
SEQUENTIAL = "Viridis"
DIVERGING = [[0, HARM], [0.5, "#E8E8E8"], [1, METHOD]]

LONGEST_TITLE = 160  # characters; the page breaks a title into lines
AXIS_TITLE_WIDTH = 30  # characters in a line, which fit a phone
NAME_WIDTH = 28  # characters in a line of a name on an axis
MARGIN = {"l": 8, "r": 12, "t": 30, "b": 8}  # pixels, with room for the title

Item = TypeVar("Item")
Trace = dict[str, Any]
NO_DATA: Trace = {"meta": {"csv": False}}  # for a trace that only guides the eye, and stays out of the CSV


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def thinned(steps: Sequence[Item], most: int = 200) -> list[Item]:
    """Take evenly spaced steps, and always the last. By default, those that the player stops at."""
    return [*steps[: -1 : len(steps) // most + 1], *steps[-1:]]


def shorten(value: str, most: int) -> str:
    """In the middle, since names that start alike often differ at the end."""
    return value if len(value) <= most else value[: most // 2] + "…" + value[len(value) - (most - 1) // 2 :]


def text(value: Any, most: int = 60) -> str:
    """Plotly reads HTML in labels."""
    return html.escape(shorten(str(value), most), quote=False)


def csv_columns(columns: Any) -> Trace:
    """Give a trace the table for its CSV, as cells by heading, where x and y do not tell what its points are.

    A row without its last cell is left out.
    """

    def cell(value: Any) -> Any:
        return html.escape(value, quote=False) if isinstance(value, str) else value

    return {"meta": {"csv": [[cell(name), [*map(cell, cells)]] for name, cells in columns.items()]}}


def wrapped(value: Any, width: int = NAME_WIDTH, lines: int = 4) -> str:
    """A name on several lines. It is cut only if it would fill more than about `lines` of them."""
    return "<br>".join(map(text, textwrap.wrap(shorten(str(value), width * lines), width)))


def upright(x: float, colour: str, **look: Any) -> dict[str, Any]:
    """Make the shape of a line from the bottom of a plot to its top."""
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": colour, **look},
    }


def marks(places: Sequence[tuple[float, str]], colour: str) -> dict[str, Any]:
    """Make the layout of named upright lines. The names stand above the plot, clear of any curve."""
    look = {
        "yref": "paper",
        "y": 1,
        "showarrow": False,
        "xanchor": "left",
        "yanchor": "bottom",
    }
    return {
        "shapes": [upright(x, colour, width=2) for x, _ in places],
        "annotations": [{"x": x, "text": text(name), **look} for x, name in places],
        "margin": MARGIN | {"t": 44} if places else MARGIN,
    }


def scatter(x: Iterable[Any], y: Iterable[Any], mode: str = "markers", **options: Any) -> Trace:
    # Unclipped, since an axis of shares ends at 100%, where it would cut a dot in half.
    return {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), "cliponaxis": False, **options}


def dots(points: Any, **options: Any) -> Trace:
    """Make a trace of points x 2."""
    return scatter(*np.reshape(points, (-1, 2)).T.tolist(), **options)


def legend_entry(name: str, colour: str, symbol: str = "circle") -> Trace:
    return scatter([None], [None], name=name, marker={"color": colour, "symbol": symbol}, **NO_DATA)


def guide(x: Iterable[Any], y: Iterable[Any], colour: str, **look: Any) -> Trace:
    """Make a line that only guides the eye."""
    return scatter(
        x, y, "lines", line={"color": colour, **look}, hoverinfo="skip", showlegend=False, **NO_DATA
    )


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    if options.get("tickformat", "").endswith("%"):  # a flat line at 100% would get an axis up to 200%
        options["autorangeoptions"] = {"clipmax": 1.01}
    return {
        "title": {"text": wrapped(title, AXIS_TITLE_WIDTH), "standoff": 6},
        "automargin": True,
        "gridcolor": FAINT,
        "zeroline": False,
        "ticklabelstandoff": 3,
        **options,
    }


def named_axis(names: Iterable[Any], title: str = "", lines: int = 4, **options: Any) -> dict[str, Any]:
    """For traces placed at 0, 1, 2, ...: Plotly would read a name such as 2024 as a number."""
    labels = [wrapped(name, lines=lines) for name in names]
    return axis(title, tickvals=list(range(len(labels))), ticktext=labels, showgrid=False, **options)


def row_axis(names: Collection[Any], **options: Any) -> dict[str, Any]:
    """Make a named axis that runs down from its first name."""
    return named_axis(names, range=[len(names) - 0.5, -0.5], **options)


def figure(title: str, traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> go.Figure:
    defaults = {
        "title": {"text": f"<b>{text(title, LONGEST_TITLE)}</b>", "x": 0, "y": 0.985, "yanchor": "top"},
        "margin": MARGIN,
        "legend": {
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "x": 0,
            "xref": "container",
            "tracegroupgap": 0,
            "maxheight": 0.55,
        },
        "hoverlabel": {"namelength": -1},
        "template": {},
    }
    # Validation would cost a live chart more than all its other work.
    return go.Figure(
        {"data": traces, "layout": {**defaults, "xaxis": x, "yaxis": y, **layout}}, _validate=False
    )


def move(chart: go.Figure, trace: int, name: str, steps: Sequence[Any], choices: Any = None) -> go.Figure:
    """Give the player a trace's values at each step, such as its "y" or its "marker.color".

    With `choices`, the values are places among those. The figure itself gets those of the last step.
    """
    chart.data[trace][name] = [choices[code] for code in steps[-1]] if choices else steps[-1]
    if name in ("x", "y") and (places := pd.Series(np.ravel(steps), dtype=float)).count():
        reach = chart.layout[f"{name}axis"].autorangeoptions  # so that the axis holds still
        reach.include = [*(reach.include or ()), places.min(), places.max()]
    meta = chart.layout.meta or {}
    # As text, since Plotly copies a figure's lists value by value, several times over.
    moved = {
        "trace": trace,
        "name": name,
        "steps": json.dumps(steps, separators=(",", ":")),
        "choices": choices,
    }
    chart.layout.meta = meta | {"moves": [*meta.get("moves", []), moved]}
    return chart

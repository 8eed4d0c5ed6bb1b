"""Rows as points: maps, score against score, and rows in motion.

A click on a chart of rows in motion picks a row, from `layout.meta.picks`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tlcore.plots.figure import (
    FAINT,
    Trace,
    axis,
    dots,
    figure,
    guide,
    legend_entry,
    move,
    text,
    wrapped,
)

MOST_NAMES = 12  # in a legend
SCATTER = 0.16  # how far a dot lies from its place at most, so that sure rows do not hide each other
SYMBOLS = ("circle", "x")  # of a right and a wrong point


def point_chart(
    title: str,
    points: Any,
    codes: np.ndarray,
    colours: Mapping[Any, str],
    axes: tuple[str, str] | None = None,
    under: Sequence[Trace] = (),
) -> go.Figure:
    """Draw points whose `codes` are places among the groups in `colours`. Without `axes`, it is a map.

    The points are the trace that follows those `under` them.
    """
    tints = list(colours.values())
    marker = {"color": [tints[code] for code in codes], "size": 7, "opacity": 0.8, "line": {"width": 0}}
    traces = [*under, dots(points, marker=marker, hoverinfo="none", showlegend=False)]
    traces += [legend_entry(wrapped(group, 40, 2), tint) for group, tint in colours.items()]
    x_axis, y_axis = (
        axis(name, showticklabels=axes is not None)
        for name in axes or ("First main direction", "Second direction")
    )
    chart = figure(title, traces, x_axis, y_axis, showlegend=len(colours) <= MOST_NAMES)
    return chart.update_legends(itemclick=False, itemdoubleclick=False)


def sliding_dots(
    title: str, codes: np.ndarray, sureness: np.ndarray, groups: np.ndarray, colours: Mapping[str, str]
) -> go.Figure:
    """Draw each row as a dot that slides from the middle towards its class, as far as its `sureness`.

    `codes` and `sureness` are steps x rows. The classes, the keys of `colours`, stand in a circle. A dot has
    the colour of the class whose place is in `groups`.
    """
    classes = list(colours)
    angles = np.pi * (1 - 2 * np.arange(len(classes)) / len(classes))
    corners = np.column_stack([np.cos(angles), np.sin(angles)]).round(3)
    is_line = len(classes) == 2
    scatter = np.random.default_rng(0).uniform(-1, 1, (codes.shape[1], 2))
    scatter *= (SCATTER / 2, 1) if is_line else SCATTER
    places = (corners[codes] * sureness[..., None] + scatter).round(2)
    spokes = np.insert(corners, range(len(corners)), 0, axis=0).T.tolist()
    x, y = ([0, 0], [-1, 1]) if is_line else spokes
    middle = guide(x, y, FAINT)
    chart = point_chart(title, places[-1], groups, colours, axes=("", ""), under=[middle])
    names = [text(name, 20) for name in classes]
    hidden = {"showticklabels": False, "showgrid": False}
    chart.update_layout(xaxis=hidden, yaxis=hidden, meta={"picks": list(range(codes.shape[1]))})
    move(chart, 1, "x", places[..., 0].tolist())
    if is_line:
        return chart.update_xaxes(
            showticklabels=True,
            tickvals=[-0.8, 0, 0.8],
            ticktext=[f"← {names[0]}", "unsure", f"{names[1]} →"],
            tickangle=0,
        )
    ends = zip(names, 1.35 * corners, strict=True)
    labels = [{"text": f"<b>{name}</b>", "x": end[0], "y": end[1], "showarrow": False} for name, end in ends]
    chart.update_layout(annotations=labels, showlegend=False)
    return move(chart, 1, "y", places[..., 1].tolist())


def turning_rows(
    title: str,
    marks: np.ndarray,
    order: np.ndarray,
    steps: Sequence[int],
    colours: Sequence[str],
    x_title: str,
    log_x: bool,
) -> go.Figure:
    """Draw a line for each row in `order`, in the second colour at the steps that `marks` has for it."""
    trace = {
        "type": "heatmap",
        "x": list(steps),
        "z": marks.T[order].astype(np.int8),
        "zmin": 0,
        "zmax": 1,
        "colorscale": list(enumerate(colours)),
        "showscale": False,
        "hoverinfo": "none",
        "meta": {"grows": True},
    }
    x = axis(x_title, **({"type": "log", "dtick": 1} if log_x else {}))
    y = axis("Rows, as they turn", showticklabels=False, showgrid=False, ticks="", autorange="reversed")
    return figure(title, [trace], x, y, meta={"picks": order.tolist()})

"""Rows as points: maps, and score against score."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.preprocessing import normalize

from tlcore.plots.figure import (
    BASELINE,
    HARM,
    METHOD,
    NO_DATA,
    RIVAL,
    Trace,
    axis,
    csv_columns,
    dots,
    figure,
    guide,
    move,
    named_axis,
    scatter,
    text,
    threshold,
    wrapped,
)

MOST_NAMES = 12
SYMBOLS = ("circle", "x")  # of a right and a wrong point
TOO_LONG = re.compile(r"(?<=^.{19}).{2,}")  # the end of a title, which says least
# Of an item. In its first state, not above r0, it is left out of the legend.
STATES = ("Above r0 now", "Picked", "Wrong pick")
TINTS = (BASELINE, METHOD, RIVAL, HARM)
SHAPES = ("circle-open", "circle", "star", "x")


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
    traces += [_legend_entry(wrapped(group, 40, 2), tint) for group, tint in colours.items()]
    x_axis, y_axis = (
        axis(name, showticklabels=axes is not None)
        for name in axes or ("First main direction", "Second direction")
    )
    chart = figure(title, traces, x_axis, y_axis, showlegend=len(colours) <= MOST_NAMES)
    return chart.update_legends(itemclick=False, itemdoubleclick=False)


def _legend_entry(name: str, colour: str, symbol: str = "circle") -> Trace:
    return scatter([None], [None], name=name, marker={"color": colour, "symbol": symbol}, **NO_DATA)


def rings(points: Any, colours: Sequence[str], name: str) -> Trace:
    """Faint hollow points, to lie under a point chart."""
    marker = {"color": list(colours), "symbol": "circle-open", "size": 6}
    return dots(points, marker=marker, opacity=0.45, name=name, hoverinfo="name", showlegend=False)


def diagonal(points: Any) -> Trace:
    """Where x equals y, to lie under a point chart."""
    ends = [float(np.min(points)), float(np.max(points))]
    return guide(ends, ends, BASELINE, dash="dash", width=1)


def preference_histogram(edges: Sequence[float], counts: Sequence[Sequence[int]], r0: float) -> go.Figure:
    """Draw the predicted ratings, whose `counts` are given for each step."""
    middles = [(low + high) / 2 for low, high in pairwise(edges)]
    shares = normalize(counts, "l1").round(4).tolist()
    bars = {
        "type": "bar",
        "x": middles,
        "showlegend": False,
        "marker": {"color": [METHOD if middle > r0 else BASELINE for middle in middles]},
        "hovertemplate": "%{x:.2f}: %{y:.1%}<extra></extra>",
    }
    # The first steps predict one rating for all, and that bar would flatten the rest.
    y = axis("Share of unlabelled pairs", tickformat=".0%", range=[0, 2 * max(shares[-1])])
    chart = figure("Predicted preferences", [bars], axis("Predicted rating"), y, bargap=0.05, **threshold(r0))
    return move(chart, 0, "y", shares)


def crossing_chart(
    title: str,
    names: Sequence[str],
    ratings: Sequence[float | None],
    scores: Sequence[Sequence[float]],
    picked: Any,
    r0: float,
) -> go.Figure:
    """Draw a row for each item, by its hidden rating. `scores` and `picked` are steps x items."""
    items = pd.DataFrame(
        {"Item": names, "Hidden rating": np.array(ratings, float), "Predicted rating": scores[-1]}
    )
    items = items.sort_values("Hidden rating", na_position="first")
    hidden = items["Hidden rating"]
    places = np.array(scores)[:, items.index]
    states = np.where(np.array(picked)[:, items.index], 2 + (hidden <= r0), places > r0)
    trace = scatter(
        places[-1].tolist(),
        range(len(items)),
        text=list(map(text, items["Item"])),
        marker={"size": 10},
        hovertemplate="%{text}: %{x:.2f}<extra></extra>",
        showlegend=False,
        **csv_columns(items),
    )
    legend = [entry | {"yaxis": "y2"} for entry in map(_legend_entry, STATES, TINTS[1:], SHAPES[1:])]
    rows: dict[str, Any] = {"range": [-0.6, len(items) - 0.4], "showticklabels": len(items) <= MOST_NAMES}
    y = named_axis(items["Item"].str.replace(TOO_LONG, "…", regex=True), **rows)
    checks = hidden.map("{:g}".format).replace("nan", "")
    right = named_axis(
        checks, "Hidden rating", side="right", overlaying="y", visible=bool(hidden.count()), **rows
    )
    chart = figure(title, [trace, *legend], axis("Predicted rating"), y, yaxis2=right, **threshold(r0))
    move(chart, 0, "marker.color", states.tolist(), TINTS)
    move(chart, 0, "marker.symbol", states.tolist(), SHAPES)
    return move(chart, 0, "x", places.tolist())

"""Rows as points: maps, and score against score."""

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
    Trace,
    axis,
    csv_columns,
    figure,
    guide,
    marks,
    move,
    scatter,
    text,
    wrapped,
)

MOST_NAMES = 12
SYMBOLS = ("circle", "x")  # of a right and a wrong point


def point_chart(
    title: str,
    points: Any,
    groups: Sequence[Any],
    colours: Mapping[Any, str],
    *,
    wrong: Sequence[bool] | None = None,
    axes: tuple[str, str] | None = None,
    under: Sequence[Trace] = (),
) -> go.Figure:
    """Draw a colour for each group, and a cross for each `wrong` point. Without `axes`, it is a map.

    The points are the trace that follows those `under` them.
    """
    x, y = np.asarray(points, dtype=float).reshape(-1, 2).T.tolist()
    symbols = [SYMBOLS[int(each)] for each in ([False] * len(x) if wrong is None else wrong)]
    marker = {"color": [colours[group] for group in groups], "symbol": symbols, "size": 7, "opacity": 0.8}
    marker["line"] = {"width": 0}
    traces = [*under, scatter(x, y, marker=marker, hoverinfo="none", showlegend=False)]
    for group, colour in colours.items():  # for the legend
        traces.append(
            scatter([None], [None], name=wrapped(group, 40, 2), marker={"color": colour}, **NO_DATA)
        )
    x_axis, y_axis = (
        axis(name, showticklabels=axes is not None)
        for name in axes or ("First main direction", "Second direction")
    )
    chart = figure(title, traces, x_axis, y_axis, showlegend=len(colours) <= MOST_NAMES)
    chart.layout.legend.update(itemclick=False, itemdoubleclick=False)
    return chart


def rings(points: Any, colours: Sequence[str], name: str) -> Trace:
    """Faint hollow points, to lie under a point chart."""
    x, y = np.asarray(points, dtype=float).reshape(-1, 2).T.tolist()
    marker = {"color": list(colours), "symbol": "circle-open", "size": 6}
    return scatter(x, y, marker=marker, opacity=0.45, name=name, hoverinfo="name", showlegend=False)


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
        "y": shares[-1],
        "showlegend": False,
        "marker": {"color": [METHOD if middle > r0 else BASELINE for middle in middles]},
        "hovertemplate": "%{x:.2f}: %{y:.1%}<extra></extra>",
    }
    # The first steps predict one rating for all, and that bar would flatten the rest.
    y = axis("Share of unlabelled pairs", tickformat=".0%", range=[0, 2 * max(shares[-1])])
    chart = figure(
        "Predicted preferences", [bars], axis("Predicted rating"), y, bargap=0.05, **_threshold(r0)
    )
    return move(chart, 0, "y", shares)


def crossing_chart(
    titles: Sequence[str],
    scores: Sequence[Sequence[float]],
    ratings: Sequence[float | None],
    r0: float,
    span: Sequence[float],
) -> go.Figure:
    """Draw each pair in a row of its own, moving sideways as its `scores` change from step to step."""
    pairs = pd.DataFrame({"Pair": titles, "Hidden rating": ratings, "Predicted rating": scores[-1]})
    hidden = pairs["Hidden rating"].astype(float)
    heights = hidden.rank(method="first", na_option="top")
    kinds = [
        ("Truly above r0", pairs[hidden > r0], METHOD, "circle"),
        ("Truly not above", pairs[hidden <= r0], HARM, "x"),
        ("No hidden rating", pairs[hidden.isna()], BASELINE, "circle"),
    ]
    kinds = [kind for kind in kinds if len(kind[1])]
    traces = [
        scatter(
            some["Predicted rating"],
            heights[some.index],
            name=name,
            text=list(map(text, some["Pair"])),
            marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.8},
            hovertemplate="%{text}: %{x:.2f}<extra></extra>",
            **csv_columns(some),
        )
        for name, some, colour, symbol in kinds
    ]
    y = axis("Pairs, by hidden rating", showticklabels=False, showgrid=False)
    chart = figure(
        "Items crossing r0", traces, axis("Predicted rating", range=list(span)), y, **_threshold(r0)
    )
    for trace, (_, some, _, _) in enumerate(kinds):
        move(chart, trace, "x", np.array(scores)[:, some.index].tolist())
    return chart


def _threshold(r0: float) -> dict[str, Any]:
    return marks([(r0, f"r0 = {r0:.3g}")], HARM)

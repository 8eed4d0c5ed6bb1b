"""Predicted ratings beside the threshold r0: those of one viewer's items, and of all pairs."""

import re
from collections.abc import Sequence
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
    RIVAL,
    Trace,
    axis,
    csv_columns,
    figure,
    legend_entry,
    marks,
    move,
    named_axis,
    row_axis,
    scatter,
    text,
)

MOST_ITEMS = 12  # that are named
TOO_LONG = re.compile(r"(?<=^.{19}).{2,}")  # the end of a title, which says least
# Of an item. In its first state, not above r0, it is left out of the legend.
STATES = ("Above r0 now", "Picked", "Wrong pick")
TINTS = (BASELINE, METHOD, RIVAL, HARM)
SHAPES = ("circle-open", "circle", "star", "x")
SET_LOOKS = ((BASELINE, "circle-open"), (METHOD, "circle"), (RIVAL, "diamond"))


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
    chart = figure(
        "Predicted preferences", [bars], axis("Predicted rating"), y, bargap=0.05, **_threshold(r0)
    )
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
    legend = [entry | {"yaxis": "y2"} for entry in map(legend_entry, STATES, TINTS[1:], SHAPES[1:])]
    rows: dict[str, Any] = {"range": [-0.6, len(items) - 0.4], "showticklabels": len(items) <= MOST_ITEMS}
    y = named_axis(items["Item"].str.replace(TOO_LONG, "…", regex=True), **rows)
    checks = hidden.map("{:g}".format).replace("nan", "")
    right = named_axis(
        checks, "Hidden rating", side="right", overlaying="y", visible=bool(hidden.count()), **rows
    )
    chart = figure(title, [trace, *legend], axis("Predicted rating"), y, yaxis2=right, **_threshold(r0))
    move(chart, 0, "marker.color", states.tolist(), TINTS)
    move(chart, 0, "marker.symbol", states.tolist(), SHAPES)
    return move(chart, 0, "x", places.tolist())


def viewer_chart(
    title: str, films: Sequence[str], scores: np.ndarray, sets: np.ndarray, r0: float
) -> go.Figure:
    """Each film keeps its row. `sets` holds the round for which it was picked, or 0."""
    traces: list[Trace] = []
    for number, (colour, symbol) in enumerate(SET_LOOKS):
        rows = np.flatnonzero(sets == number)
        name = f"picked for round {number}" if number else "not picked"
        marker = {"color": colour, "symbol": symbol, "size": 11, "line": {"width": 2, "color": colour}}
        traces.append(
            scatter(scores[rows].round(2).tolist(), rows.tolist(), name=name, marker=marker, hoverinfo="x")
        )
    x = axis("Predicted rating", range=[0.4, 5.1])
    y = row_axis(films, tickfont={"size": 11})
    return figure(title, traces, x, y, showlegend=True, **_threshold(r0))


def click_histogram(scores: np.ndarray, is_liked: np.ndarray, r0: float) -> go.Figure:
    edges = np.arange(0.5, 5.01, 0.125)
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": (edges[:-1] + 0.0625).tolist(),
            "y": np.histogram(scores[rows], edges)[0].tolist(),
            "marker": {"color": colour},
        }
        for name, rows, colour in (("Liked", is_liked, METHOD), ("Not liked", ~is_liked, BASELINE))
    ]
    title = "Clicks right of the line are picked"
    return figure(
        title,
        traces,
        axis("Predicted rating"),
        axis("Clicks"),
        barmode="stack",
        bargap=0.05,
        **_threshold(r0),
    )


def _threshold(r0: float) -> dict[str, Any]:
    return marks([(r0, f"r0 = {r0:.3g}")], HARM)

"""Rows as points: maps, and score against score."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    HARM,
    METHOD,
    Trace,
    axis,
    csv_columns,
    figure,
    guide,
    marks,
    scatter,
    text,
    wrapped,
)

MOST_NAMES = 12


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
    """A colour for each group, and a cross for each `wrong` point. Without `axes`, it is a map."""
    xy = np.asarray(points, dtype=float).reshape(-1, 2)
    group_of = np.asarray(groups, dtype=object)
    is_wrong = np.zeros(len(xy), bool) if wrong is None else np.array(wrong, bool)
    traces = list(under)
    for crossed, (group, colour) in product((False, True), colours.items()):  # crosses go on top
        x, y = xy[(group_of == group) & (is_wrong == crossed)].T.tolist()
        marker = {"color": colour, "symbol": "x" if crossed else "circle", "size": 8 if crossed else 6}
        name = wrapped(group, 40, 2) + (" (wrong)" if crossed else "")
        traces.append(
            scatter(
                x,
                y,
                marker=marker,
                opacity=1 if crossed else 0.7,
                hoverinfo="name",
                name=name,
                legendgroup=text(group, 200),
                showlegend=not crossed,
            )
        )
    x, y = (
        axis(name, showticklabels=axes is not None)
        for name in axes or ("First main direction", "Second direction")
    )
    return figure(title, traces, x, y, showlegend=len(colours) <= MOST_NAMES)


def rings(points: Any, colours: Sequence[str], name: str) -> Trace:
    """Faint hollow points, to lie under a point chart."""
    x, y = np.asarray(points, dtype=float).reshape(-1, 2).T.tolist()
    marker = {"color": list(colours), "symbol": "circle-open", "size": 6}
    return scatter(x, y, marker=marker, opacity=0.45, name=name, hoverinfo="name", showlegend=False)


def diagonal(points: Any) -> Trace:
    """Where x equals y, to lie under a point chart."""
    ends = [float(np.min(points)), float(np.max(points))]
    return guide(ends, ends, BASELINE, dash="dash", width=1)


def preference_histogram(edges: Sequence[float], counts: Sequence[int], r0: float) -> go.Figure:
    middles = [(low + high) / 2 for low, high in pairwise(edges)]
    total = sum(counts) or 1
    bars = {
        "type": "bar",
        "x": middles,
        "y": [count / total for count in counts],
        "marker": {"color": [METHOD if middle > r0 else BASELINE for middle in middles]},
        "hovertemplate": "%{x:.2f}: %{y:.1%}<extra></extra>",
    }
    y = axis("Share of unlabelled pairs", tickformat=".0%")
    return figure("Predicted preferences", [bars], axis("Predicted rating"), y, bargap=0.05, **_threshold(r0))


def crossing_chart(
    titles: Sequence[str],
    scores: Sequence[float],
    ratings: Sequence[float | None],
    r0: float,
    span: Sequence[float],
) -> go.Figure:
    """Each pair keeps its row, and moves sideways as its prediction changes."""

    pairs = pd.DataFrame({"Pair": titles, "Hidden rating": ratings, "Predicted rating": scores})
    pairs = pairs.sort_values("Hidden rating", kind="stable", na_position="first", ignore_index=True)
    hidden = pairs["Hidden rating"].astype(float)
    traces = [
        scatter(
            some["Predicted rating"],
            some.index,
            name=name,
            text=list(map(text, some["Pair"])),
            marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.8},
            hovertemplate="%{text}: %{x:.2f}<extra></extra>",
            **csv_columns(some),
        )
        for name, some, colour, symbol in [
            ("Truly above r0", pairs[hidden > r0], METHOD, "circle"),
            ("Truly not above", pairs[hidden <= r0], HARM, "x"),
            ("No hidden rating", pairs[hidden.isna()], BASELINE, "circle"),
        ]
        if len(some)
    ]
    y = axis("Pairs, by hidden rating", showticklabels=False, showgrid=False)
    return figure(
        "Items crossing r0", traces, axis("Predicted rating", range=list(span)), y, **_threshold(r0)
    )


def _threshold(r0: float) -> dict[str, Any]:
    return marks([(r0, f"r0 = {r0:.3g}")], HARM)

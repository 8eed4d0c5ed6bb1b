"""Predicted preferences for unlabelled pairs, against the threshold r0."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import BASELINE, HARM, METHOD, axis, csv_columns, figure, marks, scatter, text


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

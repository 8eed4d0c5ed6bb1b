"""Rows as points: maps, and score against score."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tlcore.plots.figure import BASELINE, Trace, axis, figure, guide, scatter, text, wrapped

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

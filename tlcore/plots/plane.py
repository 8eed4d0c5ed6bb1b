"""Two classes of points in a fixed window of the plane: with a boundary, or weighted and on the move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    METHOD,
    NO_DATA,
    PINNED,
    Trace,
    axis,
    dots,
    figure,
    guide,
    text,
)

XS = np.linspace(-2.3, 2.7, 51).round(2)
YS = np.linspace(-1.8, 1.8, 37).round(2)
GRID = np.column_stack([each.ravel() for each in np.meshgrid(XS, YS)])
LOOKS = ((METHOD, "circle"), (PINNED, "diamond"))
UNKNOWN = -1  # the code of a point whose class is not shown


def plane_chart(
    title: str,
    xy: np.ndarray,
    codes: np.ndarray,
    classes: Sequence[str],
    *,
    margins: np.ndarray | None = None,
    wrong: np.ndarray | None = None,
    ringed: np.ndarray | None = None,
) -> go.Figure:
    """`margins` lie on GRID, above 0 for the second class."""
    traces = [] if margins is None else [_regions(margins)]
    is_wrong = np.zeros(len(xy), bool) if wrong is None else wrong
    traces.append(_points("no label", xy[codes == UNKNOWN], color=BASELINE))
    for code, (colour, symbol) in enumerate(LOOKS):
        traces.append(_points(classes[code], xy[(codes == code) & ~is_wrong], color=colour, symbol=symbol))
    tints = [LOOKS[code][0] for code in codes[is_wrong]]
    traces.append(_points("wrong", xy[is_wrong], color=tints, symbol="x", size=10))
    if ringed is not None:
        ring = {"color": BASELINE, "symbol": "circle-open", "size": 15, "line": {"width": 2}}
        traces.append(_points("given", xy[ringed], **ring))
    return _in_window(title, traces)


def sources_chart(
    title: str,
    codes: np.ndarray,
    classes: Sequence[str],
    *,
    sources: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray | None = None,
    lines: np.ndarray | None = None,
    margins: np.ndarray | None = None,
) -> go.Figure:
    """The sources' points over the grey target. A point's area is its weight. `lines` is lines x ends x 2."""
    traces = [] if margins is None else [_regions(margins)]
    traces.append(_points("target", target, color=BASELINE, opacity=0.7))
    if lines is not None:
        x, y = (
            [end for line in lines[..., side].round(3).tolist() for end in (*line, None)] for side in (0, 1)
        )
        traces.append(guide(x, y, BASELINE, width=1) | {"opacity": 0.6})
    sizes = (6 * np.sqrt(np.ones(len(codes)) if weights is None else weights)).clip(2, 26).round(1)
    for code, (colour, symbol) in enumerate(LOOKS):
        marker = {
            "color": colour,
            "symbol": symbol,
            "size": sizes[codes == code].tolist(),
            "line": {"width": 0},
        }
        traces.append(_points(f"{classes[code]} source", sources[codes == code], **marker, opacity=0.85))
    return _in_window(title, traces)


def _in_window(title: str, traces: list[Trace]) -> go.Figure:
    def window(values: np.ndarray, **more: Any) -> dict[str, Any]:
        return axis(
            showgrid=False,
            showline=True,
            mirror=True,
            linecolor=BASELINE,
            showticklabels=False,
            ticks="",
            range=[values[0], values[-1]],
            fixedrange=True,
            constrain="domain",
            **more,
        )

    x = window(XS, constraintoward="left")
    y = window(YS, scaleanchor="x", constraintoward="top")
    return figure(title, traces, x, y, showlegend=True)


def _points(name: str, xy: np.ndarray, **marker: Any) -> Trace:
    return dots(xy.round(3), name=text(name), marker={"size": 7, **marker}, hoverinfo="skip")


def _regions(margins: np.ndarray) -> Trace:
    return {
        "type": "contour",
        "z": margins.reshape(len(YS), len(XS)).round(4).tolist(),
        "contours": {"start": 0, "end": 0, "size": 1},
        "autocontour": False,
        "colorscale": [[0, METHOD], [1, PINNED]],
        "opacity": 0.22,
        "line": {"color": BASELINE, "width": 3},
        "hoverinfo": "skip",
        "x": XS.tolist(),
        "y": YS.tolist(),
        "showscale": False,
        **NO_DATA,
    }

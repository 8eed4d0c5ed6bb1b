"""Line charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from tlcore.plots.figure import BASELINE, FAINT, METHOD, Trace, axis, figure, marks, scatter, thinned, wrapped

LOG = {"type": "log", "exponentformat": "power", "minorloglabels": "none"}
MOST_POINTS = 500


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[Any]
    y: Sequence[Any]
    colour: str = METHOD
    dash: str = "solid"
    width: float = 2.5
    grows: bool = False  # whether the player uncovers it step by step


def level(name: str, value: float, span: Sequence[float], colour: str = BASELINE, dash: str = "dash") -> Line:
    return Line(name, span, [value, value], colour, dash, 1.5)


def line_chart(
    title: str,
    lines: Sequence[Line],
    x_title: str,
    y_title: str,
    *,
    span: Sequence[float] | None = None,
    y_format: str = "",
    log: bool = False,
    log_x: bool = False,
    breaks: Sequence[tuple[float, str]] = (),
) -> go.Figure:
    """`span` holds the x axis still while lines grow. `breaks` are named places on it."""
    held = {"range": list(span)} if span and span[1] > span[0] else {}
    return figure(
        title,
        [_trace(line) for line in lines],
        axis(x_title, **({"type": "log", "dtick": 1} if log_x else held)),
        axis(y_title, tickformat=y_format, **(LOG if log else {})),
        **marks(breaks, FAINT),
    )


def _trace(line: Line) -> Trace:
    x = thinned(line.x, MOST_POINTS)
    is_short = len(x) <= 12 and line.dash == "solid"
    return scatter(
        x,
        thinned(line.y, MOST_POINTS),
        "lines+markers" if is_short or len(x) == 1 else "lines",
        name=wrapped(line.name, 50, 3),
        line={"color": line.colour, "dash": line.dash, "width": line.width},
        meta={"grows": line.grows},
    )

"""Several starts of one fit: their objectives, their scores, and one against the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from tlcore.plots.curves import Line, line_chart
from tlcore.plots.figure import BASELINE, METHOD, axis, csv_columns, figure, scatter


@dataclass(frozen=True)
class Start:
    name: str
    steps: Sequence[int]
    objectives: Sequence[float]
    scores: Sequence[float]


def lowest(starts: Sequence[Start]) -> Start:
    return min(starts, key=lambda start: start.objectives[-1])


def start_charts(
    starts: Sequence[Start], x_title: str, score: str, y_format: str = "", span: Sequence[float] | None = None
) -> dict[str, Any]:
    """Draw the starts' objectives, their scores if they have any, and where they end in both."""
    if not starts:
        return {}
    best = lowest(starts)
    starts = sorted(starts, key=lambda start: start is best)  # on top of any that run alike

    def fan(title: str, values: str, y_title: str, y_format: str = "") -> go.Figure:
        lines = [
            Line(each.name, each.steps, getattr(each, values), BASELINE, width=1.2) for each in starts[:-1]
        ]
        lines.append(Line(f"{best.name}, the lowest objective", best.steps, getattr(best, values)))
        return line_chart(title, lines, x_title, y_title, span=span, y_format=y_format)

    objectives = fan("Objective of each start", "objectives", "Objective")
    if not best.scores:
        return {"start_objectives": objectives}
    names = [start.name for start in starts]
    x = [start.objectives[-1] for start in starts]
    y = [start.scores[-1] for start in starts]
    marker = {
        "size": 11,
        "opacity": 0.8,
        "color": [METHOD if start is best else BASELINE for start in starts],
    }
    table = csv_columns({"Start": names, "Latest objective": x, score: y})
    ends = scatter(x, y, text=names, hoverinfo="text+x+y", marker=marker, **table)
    return {
        "start_objectives": objectives,
        "start_scores": fan(f"{score} of each start", "scores", score, y_format),
        "start_ends": figure(
            f"{score} against the objective",
            [ends],
            axis("Latest objective"),
            axis(score, tickformat=y_format),
        ),
    }

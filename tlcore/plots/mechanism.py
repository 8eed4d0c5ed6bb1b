"""The course's own figures, which show a model from the inside."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    HARM,
    METHOD,
    RIVAL,
    Trace,
    axis,
    figure,
    named_axis,
    row_axis,
    scatter,
    text,
    threshold,
    upright,
)

Block = tuple[range, range]  # rows, columns
SET_LOOKS = ((BASELINE, "circle-open"), (METHOD, "circle"), (RIVAL, "diamond"))


def matrix_chart(
    title: str,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    most: float = 1.0,
    outlined: Block | None = None,
    numbered: bool = True,
) -> go.Figure:
    """Darker is more, up to `most`, so that a cell's colour keeps its meaning from step to step.

    Fewer `columns` than there are name equal groups of them.
    """
    trace = {
        "type": "heatmap",
        "z": values.round(3).tolist(),
        "zmin": 0,
        "zmax": most,
        "colorscale": [[0, "#E9EEF6"], [1, "#5B97E8"]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "text": [[_short(value) for value in row] for row in values.tolist()],
        "texttemplate": "%{text}" if numbered else "",
        "textfont": {"size": 15, "color": "black"},
        "hovertemplate": "%{z:.2f}<extra></extra>",
    }
    shapes = []
    if outlined:
        down, across = outlined
        box = {"x0": across[0] - 0.5, "x1": across[-1] + 0.5, "y0": down[0] - 0.5, "y1": down[-1] + 0.5}
        shapes.append({"type": "rect", "line": {"color": HARM, "width": 4}, **box})
    width = values.shape[1] // len(columns)
    look: Trace = {"fixedrange": True, "ticks": "", "tickfont": {"size": 13}}
    x = named_axis(columns, range=[-0.55, values.shape[1] - 0.45], **look)
    if width > 1:
        starts = np.arange(len(columns)) * width - 0.5
        names = [text(name).replace(", ", ",<br>") for name in columns]
        x |= {"tickvals": (starts + width / 2).tolist(), "ticktext": names, "tickangle": 0}
        shapes += [upright(start, BASELINE) for start in starts[1:]]
    return figure(title, [trace], x, named_axis(rows, range=[len(rows) - 0.45, -0.55], **look), shapes=shapes)


def _short(value: float) -> str:
    return f"{round(value, 2):g}".removeprefix("0") or "0"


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
    return figure(title, traces, x, y, showlegend=True, **threshold(r0))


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
        title, traces, axis("Predicted rating"), axis("Clicks"), barmode="stack", bargap=0.05, **threshold(r0)
    )

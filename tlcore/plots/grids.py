"""Heat maps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    DIVERGING,
    HARM,
    SEQUENTIAL,
    Trace,
    axis,
    figure,
    named_axis,
    row_axis,
    text,
    upright,
)

MOST_NUMBERED = 150  # cells
Block = tuple[range, range]  # rows, columns


def heat_map(
    title: str,
    table: pd.DataFrame,
    x_title: str,
    y_title: str,
    *,
    number_format: str = ".3~g",
    around_zero: bool = False,
    low_is_good: bool = False,
) -> go.Figure:
    """The table's index runs down, and its columns across. Empty cells stay blank.

    Good is always the same end of the colour scale. For a table of counts, the scale starts at 0.
    """
    values = table.to_numpy(dtype=float)
    trace = {
        "type": "heatmap",
        "z": np.where(np.isfinite(values), values, np.array(None)).tolist(),
        "colorscale": DIVERGING if around_zero else SEQUENTIAL,
        "reversescale": low_is_good,
        "zmid": 0 if around_zero else None,
        **({"zmin": 0, "zmax": values.max()} if table.to_numpy().dtype.kind == "i" else {}),
        "xgap": 1,
        "ygap": 1,
        "text": [[f"{text(row)}, {text(column)}" for column in table.columns] for row in table.index],
        "texttemplate": f"%{{z:{number_format}}}" if values.size <= MOST_NUMBERED else "",
        "hovertemplate": f"%{{text}}: %{{z:{number_format}}}<extra></extra>",
        "hoverongaps": False,
        "showscale": values.size > MOST_NUMBERED,
        "colorbar": {"thickness": 8, "tickformat": number_format, "outlinewidth": 0},
    }
    return figure(
        title,
        [trace],
        named_axis(table.columns, x_title),
        named_axis(table.index, y_title, autorange="reversed"),
        height=min(700, 220 + 30 * len(table)),
    )


def matrix_chart(
    title: str,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    outlined: Block | None = None,
    numbered: bool = True,
) -> go.Figure:
    """Darker is more, up to 1, so that a cell's colour keeps its meaning from step to step.

    Fewer `columns` than there are name equal groups of them.
    """
    trace = {
        "type": "heatmap",
        "z": values.round(3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#E9EEF6"], [1, "#5B97E8"]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "text": [[_short(value) for value in row] for row in values.tolist()],
        "texttemplate": "%{text}" if numbered else "",
        "textfont": {"size": 15, "color": "black"},
        "hovertemplate": "%{z:.2f}<extra></extra>",
    }
    width = values.shape[1] // len(columns)
    starts = np.arange(len(columns)) * width - 0.5
    shapes = [upright(start, BASELINE) for start in starts[1:] if width > 1]
    if outlined:
        down, across = outlined
        box = {"x0": across[0] - 0.5, "x1": across[-1] + 0.5, "y0": down[0] - 0.5, "y1": down[-1] + 0.5}
        shapes.append({"type": "rect", "line": {"color": HARM, "width": 4}, **box})
    look: Trace = {"fixedrange": True, "ticks": "", "tickfont": {"size": 13}}
    names = [text(name).replace(", ", ",<br>") for name in columns]
    x = axis(tickvals=(starts + width / 2).tolist(), ticktext=names, showgrid=False, **look)
    if width > 1:
        x["tickangle"] = 0
    return figure(title, [trace], x, row_axis(rows, **look), shapes=shapes)


def _short(value: float) -> str:
    return f"{round(value, 2):g}".removeprefix("0") or "0"

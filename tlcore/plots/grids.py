"""Heat maps."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import DIVERGING, SEQUENTIAL, figure, named_axis, text

MOST_NUMBERED = 150  # cells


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

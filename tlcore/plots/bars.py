"""Bars and dots for named things, and histograms."""

from collections.abc import Mapping, Sequence
from string import ascii_letters
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    FAINT,
    MARGIN,
    METHOD,
    NO_DATA,
    PINNED,
    Trace,
    axis,
    csv_columns,
    figure,
    row_axis,
    scatter,
    text,
    upright,
    wrapped,
)

MOST_TICKS = 6
Colours = Sequence[str] | str  # one for each name, or one for all


def bar_chart(
    title: str,
    values: Any,
    x_title: str,
    number_format: str,
    colours: Colours = METHOD,
    span: Sequence[float] | None = None,
) -> go.Figure:
    """Draw a bar for each of `values`, a dict or a Series by name. `span` holds the axis still."""
    chart = grouped_bars(title, pd.Series(values).to_frame(x_title), [colours], x_title, number_format)
    return chart.update_xaxes(range=span)


def grouped_bars(
    title: str, table: pd.DataFrame, colours: Sequence[Colours], x_title: str, number_format: str = ".0%"
) -> go.Figure:
    """Draw a group of bars for each row of a table, with a colour for each column."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": text(name),
            **_numbered(values, number_format),
            # A negative bar runs up to 0, so that its number too stands to the right, clear of the names.
            "base": values.clip(upper=0).tolist(),
            "x": values.abs().tolist(),
            "marker": {"color": colour},
            "textposition": "outside",
            "constraintext": "none",  # or a thin bar shrinks its number to fit
            **csv_columns({"Name": map(str, table.index), x_title: values}),
        }
        for (name, values), colour in zip(table.astype(float).items(), colours, strict=True)
    ]
    x = axis(x_title, tickformat=number_format)
    height = _height(table.index, 20 * len(traces))
    return figure(title, traces, x, row_axis(table.index), margin=MARGIN | {"r": 56}, height=height)


def dot_chart(
    title: str,
    ranges: pd.DataFrame,
    x_title: str,
    number_format: str,
    colours: Colours,
    baseline: float | None = None,
) -> go.Figure:
    """Draw each row's `value`, with a line from its `low` to its `high`. The axis need not start at 0."""
    values = ranges["value"]
    reach = {"array": list(ranges["high"] - values), "arrayminus": list(values - ranges["low"])}
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        **_numbered(values, number_format),
        "x": values.tolist(),
        "marker": {"color": colours, "size": 12},
        "error_x": {**reach, "color": BASELINE},
        "textposition": "top center",
        **csv_columns({"Name": ranges.index, "Low": ranges["low"], "High": ranges["high"], x_title: values}),
    }
    return figure(
        title,
        [trace],
        axis(x_title, tickformat=number_format),
        row_axis(ranges.index),
        shapes=[] if baseline is None else [upright(baseline, BASELINE, dash="dash")],
        height=_height(ranges.index),
    )


def _numbered(values: pd.Series, number_format: str) -> Trace:
    """Give each value a row of the chart, and write its number there."""
    number = f"%{{customdata:{number_format}}}"
    return {
        "y": list(range(len(values))),
        "customdata": values.tolist(),
        "texttemplate": number,
        "cliponaxis": False,
        "hovertext": [text(name, 200) for name in values.index],
        "hovertemplate": f"%{{hovertext}}: {number}<extra></extra>",
    }


def _height(names: pd.Index, least_row: int = 0) -> int:
    """Count the pixels that a chart needs, with a row for each name."""
    lines = max((wrapped(name).count("<br>") + 1 for name in names), default=1)
    return 110 + len(names) * max(14 + 16 * lines, least_row)


def column_chart(
    title: str, shares: pd.DataFrame, colours: Sequence[str], x_title: str, y_title: str, **layout: Any
) -> go.Figure:
    """Draw upright bars for each row of a table. Of many rows only some are named, and always the last."""
    names = list(map(text, shares.index))
    places = list(range(len(names)))
    traces = [
        {
            "type": "bar",
            "name": text(name),
            "y": values.tolist(),
            "marker": {"color": colour},
            "hovertext": names,
            "hovertemplate": "%{hovertext}: %{y:.1%}",
            **csv_columns({x_title or "Name": shares.index, y_title: values}),
        }
        for (name, values), colour in zip(shares.items(), colours, strict=True)
    ]
    ticks = places[:: -1 - (len(names) - 1) // MOST_TICKS]
    x = axis(x_title, tickvals=ticks, ticktext=[names[place] for place in ticks], showgrid=False)
    return figure(title, traces, x, axis(y_title, tickformat=".0%"), bargap=0.1, **layout)


def subset_name(subset: Sequence[str]) -> str:
    return " + ".join(subset)


def initials(subset: Sequence[str], sources: Sequence[str]) -> str:
    """The sources are A, B, C and so on, and a subset is its letters."""
    return "".join(ascii_letters.swapcase()[sources.index(source)] for source in subset)


def subset_scores(
    measure: str,
    subsets: Sequence[Sequence[str]],
    joint: Sequence[float],
    alone: Sequence[float | None],
    baseline: float | None,
    colours: Mapping[str, str],
) -> go.Figure:
    """A column for each subset: its scores above, and below a dot for each source that it holds."""
    places = range(len(subsets))
    extent = [-0.5, len(subsets) - 0.5]
    sources = list(colours)
    names = [text(subset_name(subset), 200) for subset in subsets]
    size = 11 if len(subsets) <= 15 else 5

    def scores(name: str, values: Sequence[float | None], colour: str, symbol: str) -> Trace:
        marker = {"color": colour, "symbol": symbol, "size": size, "line": {"width": 2, "color": colour}}
        table = csv_columns({"Subset": map(subset_name, subsets), measure: values})
        return scatter(
            places, values, name=name, marker=marker, text=names, hovertemplate="%{text}: %{y:.1%}", **table
        )

    traces = [
        scores("Within the joint model", joint, METHOD, "circle"),
        scores("Trained alone", alone, PINNED, "diamond-open"),
    ]
    if baseline is not None:
        line = {"color": BASELINE, "dash": "dash", "width": 1.5}
        traces.append(
            scatter(
                extent,
                [baseline] * 2,
                "lines",
                name="No transfer",
                line=line,
                **csv_columns({measure: [baseline]}),
            )
        )
    for row, source in enumerate(sources):
        marker = {
            "size": size,
            "color": [colours[source] if source in subset else FAINT for subset in subsets],
        }
        traces.append(
            scatter(
                places,
                [row] * len(places),
                yaxis="y2",
                marker=marker,
                text=names,
                hoverinfo="text",
                showlegend=False,
                **NO_DATA,
            )
        )
    split = min(0.5, 0.11 * len(sources))
    return figure(
        f"{measure} by subset",
        traces,
        axis(
            "Sources in the subset",
            showticklabels=False,
            showgrid=False,
            anchor="y2",
            range=extent,
        ),
        axis(tickformat=".1~%", domain=[split + 0.05, 1]),
        yaxis2=row_axis(
            [f"{initials([source], sources)}: {source}" for source in sources],
            lines=2 if len(sources) <= 4 else 1,
            domain=[0, split],
        ),
    )

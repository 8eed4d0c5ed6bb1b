"""Bars and dots for named things, and histograms."""

from collections.abc import Mapping, Sequence
from string import ascii_letters
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from tlcore.plots.figure import (
    BASELINE,
    FAINT,
    METHOD,
    NO_DATA,
    PINNED,
    Trace,
    axis,
    csv_columns,
    figure,
    named_axis,
    row_height,
    scatter,
    text,
    upright,
)

MARGIN = {"l": 8, "r": 56, "t": 30, "b": 8}  # with room for the longest bar's number
MOST_TICKS = 6


def bar_chart(
    title: str, values: Any, x_title: str, number_format: str, colours: Sequence[str] | str = METHOD
) -> go.Figure:
    """Draw a bar for each of `values`, a dict or a Series by name. The figure is as high as they need."""
    names = list(values.keys())
    traces = _bars(
        names,
        [None if pd.isna(value) else value for _, value in values.items()],
        x_title,
        colours,
        number_format,
    )
    x = axis(x_title, tickformat=number_format)
    height = 110 + row_height(names) * len(names)
    return figure(title, traces, x, _rows(names), margin=MARGIN, showlegend=False, height=height)


def dot_chart(
    title: str,
    names: Sequence[Any],
    values: Sequence[float],
    x_title: str,
    *,
    number_format: str,
    colours: Sequence[str],
    spreads: Sequence[float],
    baseline: float | None = None,
) -> go.Figure:
    """For close values: the axis spans only them, where bars would have to start at 0."""
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "cliponaxis": False,
        **_named_values(names, values, number_format),
        **csv_columns({"Name": map(str, names), "Spread": spreads, x_title: values}),
        "marker": {"color": list(colours), "size": 11},
        "error_x": {"type": "data", "array": list(spreads), "color": BASELINE, "width": 0},
        "textposition": "top center",
    }
    return figure(
        title,
        [trace],
        axis(x_title, tickformat=number_format),
        _rows(names),
        shapes=[] if baseline is None else [upright(baseline, BASELINE, dash="dash")],
    )


def grouped_bars(
    title: str, names: Sequence[Any], groups: Mapping[str, tuple[Sequence[float], str]], x_title: str
) -> go.Figure:
    """Shares. Each group has its values and its colour."""
    traces = [
        {**trace, "name": text(group)}
        for group, (values, colour) in groups.items()
        for trace in _bars(names, values, x_title, colour, ".0%")
    ]
    return figure(
        title,
        traces,
        axis(x_title, tickformat=".0%"),
        _rows(names),
        margin=MARGIN,
        height=110 + 36 * len(names),
    )


def _bars(
    names: Sequence[Any],
    values: Sequence[Any],
    x_title: str,
    colours: Sequence[str] | str,
    number_format: str,
) -> list[Trace]:
    """Each number stands to the right of its bar, where neither a short bar nor a name can cut it."""
    number = f"%{{x:{number_format}}}"
    negative = [row for row, value in enumerate(values) if value is not None and value < 0]
    bars = {
        "type": "bar",
        "orientation": "h",
        **_named_values(names, values, number_format),
        **csv_columns({"Name": map(str, names), x_title or "Value": values}),
        "marker": {"color": colours},
        "texttemplate": ["" if row in negative else number for row in range(len(names))],
        "textposition": "outside",
        "cliponaxis": False,
        "textangle": 0,
        "constraintext": "none",  # or a thin bar shrinks its number to fit
    }
    beside_zero = scatter(
        [0] * len(negative),
        negative,
        "text",
        customdata=[values[row] for row in negative],
        texttemplate=f" %{{customdata:{number_format}}}",
        textposition="middle right",
        hoverinfo="skip",
        showlegend=False,
        **NO_DATA,
    )
    return [bars, beside_zero] if negative else [bars]


def _rows(names: Sequence[Any]) -> dict[str, Any]:
    return named_axis(names, range=[len(names) - 0.5, -0.5])


def _named_values(names: Sequence[Any], values: Sequence[Any], number_format: str) -> Trace:
    return {
        "x": list(values),
        "y": list(range(len(names))),
        "texttemplate": f"%{{x:{number_format}}}",
        "hovertext": [text(name, 200) for name in names],
        "hovertemplate": f"%{{hovertext}}: %{{x:{number_format}}}<extra></extra>",
    }


def histograms(
    title: str, bins: Sequence[str], groups: Mapping[str, tuple[Sequence[float], str]], x_title: str
) -> go.Figure:
    """Each group has its shares and its colour. Only some bins are named on the axis, and always the last."""
    places = list(range(len(bins)))
    traces = [
        {
            "type": "bar",
            "name": text(name),
            "x": places,
            "y": list(shares),
            "marker": {"color": colour},
            "hovertext": [text(each) for each in bins],
            "hovertemplate": "%{hovertext}: %{y:.1%}",
            **csv_columns({x_title: bins, "Share of rows": shares}),
        }
        for name, (shares, colour) in groups.items()
    ]
    ticks = places[:: -1 - (len(bins) - 1) // MOST_TICKS]
    x = axis(x_title, tickvals=ticks, ticktext=[text(bins[place]) for place in ticks], showgrid=False)
    return figure(title, traces, x, axis("Share of rows", tickformat=".0%"), bargap=0.1)


Subsets = Sequence[Sequence[str]]


def subset_name(subset: Sequence[str]) -> str:
    return " + ".join(subset)


def initials(subset: Sequence[str], sources: Sequence[str]) -> str:
    """The sources are A, B, C and so on, and a subset is its letters."""
    return "".join(ascii_letters.swapcase()[sources.index(source)] for source in subset)


def subset_scores(
    measure: str,
    subsets: Subsets,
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
        yaxis2=named_axis(
            [f"{initials([source], sources)}: {source}" for source in sources],
            lines=2 if len(sources) <= 4 else 1,
            domain=[0, split],
            range=[len(sources) - 0.5, -0.5],
        ),
    )

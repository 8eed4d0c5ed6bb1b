"""The subsets of the sources: their scores over who is in them."""

from collections.abc import Mapping, Sequence
from string import ascii_letters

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
    scatter,
    text,
)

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
            tickfont={"size": 10},
        ),
    )

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from tlcore.plots.bars import bar_chart, column_chart, dot_chart, grouped_bars, subset_scores
from tlcore.plots.curves import MOST_POINTS, Line, line_chart
from tlcore.plots.figure import FAINT
from tlcore.plots.grids import heat_map
from tlcore.plots.points import point_chart
from tlcore.plots.ratings import crossing_chart, preference_histogram

TAG = "<a href=x>"
SUBSETS = [[TAG], ["b"], [TAG, "b"]]
FIGURES = {
    "bars": bar_chart(TAG, {TAG: 1}, TAG, "d"),
    "dots": dot_chart(TAG, pd.DataFrame({"value": 1, "low": 0, "high": 2}, [TAG]), TAG, "d", "red", 0.5),
    "groups": grouped_bars(TAG, pd.DataFrame([[1]], [TAG], [TAG]), ["red"], TAG),
    "lines": line_chart(TAG, [Line(TAG, [0, 1], [1, 2])], TAG, TAG, log=True, breaks=[(0, TAG)]),
    "heat": heat_map(TAG, pd.DataFrame([[1]], [TAG], [TAG]), TAG, TAG),
    "columns": column_chart(TAG, pd.DataFrame([[1]], [TAG], [TAG]), ["red"], TAG, TAG),
    "points": point_chart(TAG, [[0, 1]], [0], {TAG: "red"}, axes=(TAG, TAG)),
    "crossing": crossing_chart(TAG, [TAG], [None], [[3]], [[0]], 3.5),
    "subsets": subset_scores("Accuracy", SUBSETS, [0.6, 0.7, 0.8], [], 0.5, {TAG: "red", "b": "blue"}),
}


@pytest.mark.parametrize("figure", FIGURES.values(), ids=FIGURES)
def test_a_figure_is_valid_plotly_and_keeps_names_as_text(figure):
    content = str(go.Figure(figure.to_dict()).to_dict())
    assert "&lt;a href=x&gt;" in content
    assert TAG not in content


def test_a_long_line_is_thinned_and_keeps_its_ends():
    (trace,) = line_chart("", [Line("", range(10_001), range(10_001))], "", "").to_dict()["data"]
    assert len(trace["x"]) <= MOST_POINTS + 1
    assert (trace["y"][0], trace["y"][-1]) == (0, 10_000)


def test_dots_show_which_sources_a_subset_holds():
    rows = [trace["marker"]["color"] for trace in FIGURES["subsets"].to_dict()["data"][-2:]]
    assert rows == [["red", FAINT, "red"], [FAINT, "blue", "blue"]]


def test_the_histogram_changes_colour_at_r0():
    (bars,) = preference_histogram([1, 2, 3, 4], [[1, 1, 2]], 3).to_dict()["data"]
    below, also_below, above = bars["marker"]["color"]
    assert below == also_below != above
    assert bars["y"] == [0.25, 0.25, 0.5]


def test_a_negative_bar_ends_at_zero_and_keeps_its_number():
    (bars,) = bar_chart("", {"gain": 2, "loss": -3}, "", "d").data
    assert [*bars.base, *bars.x, *bars.customdata] == [0, -3, 2, 3, 2, -3]


def test_an_axis_spans_the_places_of_every_step():
    chart = crossing_chart("", ["a"], [None], [[1], [5], [3]], [[0]] * 3, 3.5)
    assert (list(chart.data[0].x), list(chart.layout.xaxis.autorangeoptions.include)) == ([3], [1, 5])


def test_an_unfinished_cell_stays_blank():
    assert heat_map("", pd.DataFrame([[1, np.nan]]), "", "").to_dict()["data"][0]["z"] == [[1, None]]


def test_dots_at_the_end_of_an_axis_are_whole():
    for name in ("lines", "subsets", "dots"):
        assert all(trace["cliponaxis"] is False for trace in FIGURES[name].to_dict()["data"])


def test_long_names_are_wrapped_and_not_cut():
    name = "Reviews of kitchen appliances from the northern shops, 2024"
    shown = [
        bar_chart("", {name: 1}, "", "d").to_dict()["layout"]["yaxis"]["ticktext"][0],
        line_chart("", [Line(name, [0], [0])], "", "").to_dict()["data"][0]["name"],
        point_chart("", [[0, 1]], [0], {name: "red"}).to_dict()["data"][-1]["name"],
    ]
    assert [each.replace("<br>", " ") for each in shown] == [name] * 3
    sources = subset_scores(
        "", [["football and tennis / astronomy"]], [1], [], None, {"football and tennis / astronomy": "red"}
    )
    assert sources.to_dict()["layout"]["yaxis2"]["ticktext"] == ["A: football and tennis /<br>astronomy"]


def test_the_colours_of_counts_start_at_zero():
    (counts,) = heat_map("", pd.DataFrame([[30, 20], [21, 29]]), "", "").to_dict()["data"]
    assert (counts["zmin"], counts["zmax"]) == (0, 30)


def test_the_names_of_breaks_stand_above_the_plot():
    (name,) = FIGURES["lines"].to_dict()["layout"]["annotations"]
    assert (name["yref"], name["y"], name["yanchor"]) == ("paper", 1, "bottom")


def test_an_item_above_r0_differs_from_a_pick_and_rows_go_by_hidden_rating():
    scores = [[3, 4, 4], [4, 2, 4]]
    chart = crossing_chart("", [*"abc"], [5, 1, None], scores, [[0, 0, 0], [0, 1, 1]], 3.5).to_dict()[
        "layout"
    ]
    _, shapes, places = chart["meta"]["moves"]
    assert (chart["yaxis"]["ticktext"], chart["yaxis2"]["ticktext"]) == (["c", "b", "a"], ["", "1", "5"])
    assert json.loads(places["steps"]) == [[4, 4, 3], [4, 2, 4]]
    drawn = [[shapes["choices"][state] for state in step] for step in json.loads(shapes["steps"])]
    assert drawn == [["circle", "circle", "circle-open"], ["star", "x", "circle"]]

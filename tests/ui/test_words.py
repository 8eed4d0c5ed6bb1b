"""No code name reaches the screen."""

import json
import re

import pytest

from tests.ui.tab import Tab
from tlcore.experiments.settings import method_title
from tlcore.experiments.sweeps import PROTOCOLS, Case, Experiment, Sweep
from tlcore.experiments.sweeps.families import with_each_subset
from tlcore.methods.registry import METHODS

CODE_NAME = re.compile(r"\b[A-Za-z]+(?:_[A-Za-z0-9]+)+\b")
TEXT = {"data": "synthetic-text", "per_domain": 20}


def code_names(tab):
    """In sentences, in the headings of tables, and in the titles, axes and legends of charts."""
    shown = [re.sub(r"(?s)\$.*?\$|:material/\w+:", "", tab.text())]
    for table in tab.app.dataframe:
        config = json.loads(table.proto.columns)
        shown += [config.get(name, {}).get("label") or str(name) for name in table.value]
    film = tab.film
    if film:
        shown += [*film["helps"], str([*film["helps"].values(), film["sentences"]])]
    for figure in [*tab.figures, *(film["more"].values() if film else ())]:
        shown += re.findall(r'"(?:text|name|ticktext)":(".*?"|\[.*?\])', figure)
    return set(CODE_NAME.findall("\n".join(shown)))


def test_in_the_titles_of_methods():
    assert not CODE_NAME.findall(" ".join(map(method_title, METHODS)))


def test_on_the_method_pages_and_in_an_overlay():
    tab = Tab("glossary")
    for page, query in [("power_set", {"max_iter": 2}), ("adaptation_machine", {"labels_per_class": 2})]:
        tab.go(page, **TEXT, **query).run()
        assert {name: found for name in tab.views if (found := code_names(tab.view(name).finish()))} == {}
    assert not code_names(tab.go("runs", runs=[1, 2]))


@pytest.mark.parametrize("values", ["1, 2", "-1"])
def test_in_a_sweep_and_its_refusal(values):
    tab = Tab(
        "experiments",
        mode="sweep",
        **TEXT,
        x="max_iter",
        max_iter_values=values,
        k1_values="2",
        seeds=1,
        run=1,
    )
    assert "Iterations" in tab.finish().text()
    assert not code_names(tab)


def test_in_a_protocol(monkeypatch):
    task = Case("synthetic-text", sources=["tennis / biology"], settings={"per_domain": 20, "max_iter": 1})
    sweep = Sweep(["psf"], with_each_subset([task]))
    monkeypatch.setitem(PROTOCOLS, "small", Experiment("Small", "", sweep, sweep, by=("data", "trained_on")))
    tab = Tab("experiments", mode="protocol", protocol="small").run()
    assert tab.tables[0]["Trained on"].tolist() == ["power set", "1 source"]
    assert not code_names(tab)

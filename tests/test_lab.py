"""`tlcore.run`: what a page does, from Python and in a notebook."""

import html
import json
import re
import warnings
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import tlcore
from tests.user_files import csv, documents
from tlcore.data.readers import read_domains, read_table
from tlcore.errors import InputError

SMALL = {"per_domain": 40, "max_iter": 4, "k1": 2, "k2": 2}


def film_in(page):
    return json.loads(re.search(r'"main"\)\)\.show\((.*)\);', page)[1])


def test_a_run_gives_its_figures_its_history_and_its_model():
    run = tlcore.run("psf", "synthetic-text", **SMALL)
    history = run.history_table()
    figures = run.figures()
    assert {"objective", "accuracy", "subsets", "map"} <= set(figures)
    assert list(figures["accuracy"].data[0].y) == pytest.approx(history["accuracy"].tolist())
    assert history["accuracy"].iloc[-1] == run.scores["psf"]["accuracy"]
    subsets = history.filter(like="accuracy: ")
    assert subsets.columns.tolist() == [f"accuracy: {' + '.join(s)}" for s in run.model.method_.subsets_]
    assert subsets.shape == (5, 7)
    assert subsets.iloc[-1].tolist() == pytest.approx(list(figures["subsets"].data[0].y))
    assert run.model.predict(["the coach and the team won the league"]).tolist() == ["sport"]


def test_a_file_of_built_in_data_needs_no_warning_and_names_its_settings(tmp_path):
    run = tlcore.run("dam", "toy", C=3.5, last_step=2)
    with warnings.catch_warnings(action="error"):
        run.save(tmp_path / "run.html")
    film = film_in((tmp_path / "run.html").read_text("utf-8"))
    assert film["steps"] == run.history_table()["iteration"].tolist() and len(film["steps"]) == 2
    assert "3.5" in str(film["about"])


def test_with_own_data_saving_first_says_which_rows_the_file_holds_and_can_leave_them_out(tmp_path):
    data = read_domains([read_table(csv(documents()), "mine.csv")])
    run = tlcore.run("psf", data, target="new", max_iter=2, k1=2, k2=2)
    assert len(run.history_table().filter(like="agreement: ").columns) == 7
    path = tmp_path / "run.html"
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="target rows"):
        run.save(path)
    assert not path.exists()
    with pytest.warns(UserWarning, match="rows=False"):
        run.save(path)
    assert "map" in film_in(path.read_text("utf-8"))["more"]
    with warnings.catch_warnings(action="error"):
        run.save(path, rows=False)
    film = film_in(path.read_text("utf-8"))
    assert "map" not in film["figures"] | film["more"] and film["steps"] == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        (["magic"], {}, "magic"),
        (["psf", "nowhere"], {}, "nowhere"),
        (["psf", [[1, 2]]], {}, "data must be"),
        (["stl", "toy"], {}, "does not suit"),
        (["psf"], {"k3": 1}, "k3"),
        (["psf"], {"k1": -1}, "k1"),
        (["psf"], {"target": "the moon"}, "the moon"),
        (["psf"], {"against": "magic"}, "magic"),
    ],
)
def test_bad_settings_are_named(arguments, settings, named):
    with pytest.raises(InputError, match=named):
        tlcore.run(*arguments, **settings)


@pytest.mark.slow
def test_a_notebook_shows_the_player(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    cell = nbformat.v4.new_code_cell(f"import tlcore\ntlcore.run('psf', 'synthetic-text', **{SMALL})")
    client = NotebookClient(nbformat.v4.new_notebook(cells=[cell]), timeout=120)
    shown = client.execute(cwd=Path(__file__).parents[1]).cells[0].outputs[-1].data
    page = html.unescape(re.search(r'srcdoc="([^"]*)"', shown["text/html"])[1])
    assert "class Player" in page and film_in(page)["steps"] == list(range(5))
    assert "Accuracy" in shown["text/plain"]


def test_explore_gives_a_slider_to_each_list_but_to_no_setting_that_is_one():
    sources = ["football / astronomy", "tennis / biology"]
    page = tlcore.explore("psf", "synthetic-text", **SMALL | {"k1": [1, 2]}, sources=sources).to_html()
    assert [(axis["name"], axis["shown"]) for axis in film_in(page)["axes"]] == [("k1", ["1", "2"])]
    exploration = tlcore.explore("pooled-lr", "synthetic-text", per_domain=40, sources=[sources, sources[:1]])
    assert [axis["name"] for axis in film_in(exploration.to_html())["axes"]] == ["sources"]
    assert exploration._repr_html_().startswith("<iframe")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k1": range(1, 12), "k2": range(10)}, "110 positions"),
        ({"k1": [2, -1]}, "k1 must be"),
        ({"k1": []}, "0 positions"),
        ({"k1": 2}, "a list"),
        ({"k3": [1, 2]}, "no setting 'k3'"),
    ],
)
def test_explore_refuses_before_any_fit(settings, message, monkeypatch):
    monkeypatch.setattr("tlcore.player.exploration.record", pytest.fail)
    with pytest.raises(InputError, match=message):
        tlcore.explore("psf", **settings)

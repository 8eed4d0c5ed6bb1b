"""Saved runs open whole, from an export and from the database, and keep their meaning."""

import json
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from tests.released.samples import FORMATS, unpacked
from tests.ui.conftest import app_without_a_server  # noqa: F401
from tests.ui.tab import Tab, traces_by_title
from tlcore.experiments.runner import run_trial
from tlcore.experiments.store import RunStore, export_run, import_run
from tlcore.player.film import film_of
from tlcore.views.base import SHARE_OF_START

RELEASE_2 = json.loads((FORMATS / "release-2.json").read_text(encoding="utf-8"))
RELEASE_3 = json.loads(zipfile.ZipFile(FORMATS / "release-3.zip").read("expected.json"))


@pytest.fixture
def release_2(tmp_path, monkeypatch):
    unpacked("release-2.zip", tmp_path, monkeypatch)


@pytest.fixture
def release_3(tmp_path, monkeypatch):
    unpacked("release-3.zip", tmp_path, monkeypatch)


def holds(now, then):
    """Whether all that was there is there still. A mapping may have gained keys, at any depth."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


def assert_whole(run, content):
    then = json.loads(content)["run"]
    now = json.loads(export_run(run, "again"))["run"]
    notes = then["facts"].pop("notes") + [f"Warning: {text}" for text in then["facts"].pop("warnings", [])]
    assert list(map(str, run.facts.notes)) == notes
    # Format 1 listed the facts of every kind of task, and left those of the other kinds empty.
    foreign = {name: then["facts"].pop(name) for name in set(then["facts"]) - set(now["facts"])}
    assert not any(value for name, value in foreign.items() if name not in ("n_epochs", "top", "has_truth"))
    for part in ("scores", "rivals"):
        assert list(now[part].values()) == list(then.pop(part).values())
    del then["settings"]["method"]
    assert len(now["settings"]["against"]) == len(then["settings"].pop("against", []))
    assert holds(now, then)
    assert import_run(export_run(run, "again"))[0] == run


def test_runs_of_the_first_release(tmp_path):
    content = (FORMATS / "run-1.json").read_bytes()
    assert_whole(import_run(content)[0], content)
    store = RunStore(shutil.copy(FORMATS / "runs-1.sqlite", tmp_path))
    runs = [store.load(number) for number in store.list()["id"]]
    assert len(runs) > 1
    assert all(each.history and each.scores and film_of(each)["figures"] for each in runs)


@pytest.mark.parametrize("name", RELEASE_2["runs"])
def test_runs_of_the_second_release(release_2, name):
    content = Path(f"run-{name.replace(' ', '-')}.json").read_bytes()
    assert_whole(import_run(content)[0], content)
    assert_whole(RunStore("runs.sqlite").load(RELEASE_2["runs"][name]["id"]), content)


@pytest.mark.parametrize("name", RELEASE_3["runs"])
def test_runs_of_the_third_release(release_3, name):
    content = Path(f"run-{name}.json").read_bytes()
    assert_whole(import_run(content)[0], content)
    assert_whole(RunStore("runs.sqlite").load(RELEASE_3["runs"][name]), content)


@pytest.mark.parametrize(
    ("name", "method", "reading", "against"),
    [
        ("psf", "psf", "columns", ("psf/rows", "mcpc/columns", "psf-merged/columns")),
        ("psf-printed", "psf", None, ("psf/columns", "psf-merged", "sda/columns")),
        ("psf-rows", "psf", "rows", ("psf/rows", "mcpc")),
        ("psf-printed-merged", "psf-merged", None, ()),
        ("mst3l", "mst3l", "columns", ()),
        ("dam", "dam", None, ("psf-merged/columns", "psf-merged")),
    ],
)
def test_a_runs_settings_give_the_curves_that_it_holds(release_3, name, method, reading, against):
    store = RunStore("runs.sqlite")
    run = store.load(RELEASE_3["runs"][name])
    assert (run.settings.method, run.settings.against) == (method, against)
    assert run.settings.parameters.get("normalization") == reading
    assert store.list().set_index("name")["method"][name] == method
    again = run_trial(run.settings).run
    for then, now in [
        (run.history, again.history),
        *((run.rivals[key], again.rivals[key]) for key in against),
    ]:
        assert now[-1]["objective"] == pytest.approx(then[-1]["objective"], rel=1e-3)


def test_old_and_new_runs_share_a_database(release_3):
    before = Path("runs.sqlite").read_bytes()
    store = RunStore("runs.sqlite")
    old = store.load(RELEASE_3["runs"]["psf"])
    assert Path("runs.sqlite").read_bytes() == before
    assert store.load(store.save(old)) == store.load(RELEASE_3["runs"]["psf"]) == old
    assert sqlite3.connect("runs.sqlite").execute("PRAGMA user_version").fetchone() == (2,)


@pytest.mark.slow
def test_the_runs_page_draws_what_was_recorded(release_2, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy("runs.sqlite", tmp_path / "home")
    tab = Tab("runs")
    for name, released in RELEASE_2["runs"].items():
        tab.go("runs", runs=[released["id"]])
        traces = [trace for chart in (tab.charts | tab.more_charts).values() for trace in chart]
        drawn = [
            [v for v in each.get(axis, ()) if isinstance(v, int | float)] for each in traces for axis in "xy"
        ]
        as_shares = traces_by_title(each for each in tab.figures if SHARE_OF_START in each)
        assert not tab.app.error, name
        for title, values in released["curves"].items():
            if title in as_shares:  # beside overlaid objectives of another size
                values = [value / abs(values[0]) for value in values]
            assert pytest.approx(values, rel=1e-3) in drawn, (name, title)


@pytest.mark.slow
def test_runs_of_the_third_release_play_alone_and_overlaid(release_3, tmp_path):
    (tmp_path / "home").mkdir()
    store = RunStore(shutil.copy("runs.sqlite", tmp_path / "home"))
    tab = Tab("runs")
    for name, number in RELEASE_3["runs"].items():
        run = store.load(number)
        film = tab.go("runs", runs=[number]).film
        assert not tab.app.error, name
        assert film == json.loads(json.dumps(film_of(run)))
        assert film["figures"] and film["steps"][-1] == run.history[-1]["iteration"]
        assert len(film["headlines"]) == len(film["steps"])
    assert len(tab.go("runs", runs=list(RELEASE_3["runs"].values())).headline) == len(RELEASE_3["runs"])

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from tlcore.errors import InputError
from tlcore.experiments.run import STOPPED, ClassFacts, Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import MAX_MEGABYTES, MEGABYTE, RunStore, StoreError, export_run, import_run
from tlcore.views import record

FORMATS = Path(__file__).parents[1] / "released" / "formats"
TEXT = RunSettings(
    "synthetic-text",
    "psf",
    {"k1": 2, "k2": 2, "max_iter": 2},
    {"per_domain": 20},
    against=("psf-merged",),
    given_labels=((0, "sport"),),
)
RATINGS = RunSettings("synthetic-ratings", "stl", {"n_epochs": 1}, {"n_users": 20, "per_user": 10})
DAM = RunSettings("synthetic-text", "dam", {"trace": True}, {"per_domain": 20})


@pytest.fixture(scope="module")
def run():
    return record(TEXT).run


def execute(store, statement):
    with closing(sqlite3.connect(store.path)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize("settings", [TEXT, RATINGS, DAM], ids=lambda settings: settings.method)
def test_a_run_comes_back_whole(settings):
    run = record(settings).run
    assert RunStore().load(RunStore().save(run)) == run
    assert import_run(export_run(run, "Ünï 名")) == (run, "Ünï 名")


def test_the_list_is_newest_first_with_each_score_beside_its_baseline(run):
    store, rated = RunStore(), run_trial(RATINGS).run
    ids = [
        store.save(run),
        store.save(rated, "films"),
        store.save(Run(TEXT, ClassFacts("Classification"), STOPPED), "  "),
    ]
    runs = store.list()
    assert runs["id"].tolist() == ids[::-1]
    assert runs["saved"].is_monotonic_decreasing
    empty, films, text = runs.itertuples()
    assert (empty.name, empty.status) == ("PSF-MSTL on synthetic-text", STOPPED)
    assert (films.name, films.measure) == ("films", "rmse")
    assert (films.score, films.baseline) == (rated.scores["stl"]["rmse"], rated.scores["mf"]["rmse"])
    assert (text.score, text.baseline) == tuple(run.scores[key]["accuracy"] for key in ("psf", "pooled-lr"))
    assert (text.data, text.method, text.target) == ("Synthetic text", "psf", run.facts.target)


def test_rename_and_delete(run):
    store = RunStore()
    kept, gone = store.save(run), store.save(run)
    store.rename(store.list()["id"].iloc[1], "it's\n'; DROP TABLE runs")
    store.delete(gone)
    store.delete(gone)
    assert store.list()[["id", "name"]].values.tolist() == [[kept, "it's '; DROP TABLE runs"]]
    assert store.save(run) > gone
    for action in (lambda: store.load(gone), lambda: store.rename(gone, "x"), lambda: store.load(10**30)):
        with pytest.raises(StoreError, match="no saved run"):
            action()
    with pytest.raises(InputError, match="empty"):
        store.rename(kept, " ")


def test_looking_creates_nothing():
    store = RunStore()
    assert store.list().empty
    assert not store.path.parent.exists()


def test_a_score_that_is_not_a_number_is_left_out(run):
    store = RunStore()
    assert store.load(store.save(replace(run, scores={"psf": {"accuracy": float("nan")}}))).scores == {
        "psf": {}
    }


@pytest.mark.slow
def test_threads_and_processes_write_at_once():
    store = RunStore()
    script = (
        "from tlcore.experiments.store import *; import sys\n"
        "run, _ = import_run(open(sys.argv[1], 'rb').read()); print(flush=True); input()\n"
        "for number in range(20): RunStore().save(run, f'process {number}')"
    )
    run, _ = import_run((FORMATS / "run-1.json").read_bytes())
    command = [sys.executable, "-c", script, FORMATS / "run-1.json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(4) as threads:
            ids = threads.map(lambda number: store.save(run, f"thread {number}"), range(40))
            other.communicate(b"\n", timeout=120)
    assert other.returncode == 0
    assert len(set(ids)) == 40
    assert store.list()["name"].nunique() == 60
    assert all(store.load(run_id) == run for run_id in store.list()["id"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda store: execute(store, "PRAGMA user_version = 3"), "format 3.*Upgrade"),
        (lambda store: execute(store, "PRAGMA application_id = 0"), "other database"),
        (lambda store: store.path.write_bytes(b"not a database" * 100), "Move it away"),
        (lambda store: store.path.write_bytes(store.path.read_bytes()[:5000]), "Move it away"),
    ],
    ids=["newer", "foreign", "overwritten", "cut short"],
)
def test_an_unusable_store_is_refused_untouched(run, spoil, message):
    store = RunStore()
    store.save(run)
    spoil(store)
    before = store.path.read_bytes()
    calls = [("list",), ("save", run), ("load", 1), ("rename", 1, "x"), ("delete", 1)]
    for name, *arguments in calls:
        with pytest.raises(StoreError, match=message):
            getattr(store, name)(*arguments)
    assert store.path.read_bytes() == before
    assert list(store.path.parent.iterdir()) == [store.path]


def test_one_damaged_run_leaves_the_others(run):
    store = RunStore()
    first, second = store.save(run), store.save(run)
    execute(store, f"UPDATE contents SET content = x'00ff' WHERE id = {first}")
    with pytest.raises(StoreError, match="damaged"):
        store.load(first)
    assert store.load(second) == run


def test_a_folder_that_cannot_be_made(run, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="TLCORE_HOME"):
        RunStore(tmp_path / "file" / "runs.sqlite").save(run)


def test_a_full_disk_leaves_the_earlier_runs(run, monkeypatch):
    store, connect = RunStore(), sqlite3.connect
    store.save(run)

    def connect_to_full_disk(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then keeps the file at its present size
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_to_full_disk)
    with pytest.raises(StoreError, match="full"):
        store.save(replace(run, facts=replace(run.facts, notes=list(map(str, range(50_000))))))
    assert store.list()["id"].tolist() == [1]


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\xfe\x00", b"[]", b'{"format": "other"}', b"[" * 100_000, b"\x80\x04K\x01.", b"9" * 5000],
    ids=["empty", "binary", "list", "foreign", "deep", "pickle", "long number"],
)
def test_a_foreign_file_is_refused(content):
    with pytest.raises(InputError, match="not an exported run"):
        import_run(content)


def test_an_oversized_file_is_refused(run):
    with pytest.raises(InputError, match="too large"):
        import_run(export_run(run, "x").ljust(MAX_MEGABYTES * MEGABYTE + 1))


def changed(document, path, value):
    document = part = deepcopy(document)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["version"], 3),
        (["version"], "1"),
        (["name"], "\ud800"),
        (["run", "extra"], 1),
        (["run", "status"], []),
        (["run", "settings", "seed"], True),
        (["run", "settings", "sources"], "books"),
        (["run", "settings", "given_labels"], [[0]]),
        (["run", "settings", "parameters", "k1"], json.loads("[" * 50 + "]" * 50)),
        (["run", "facts", "target"], {}),
        (["run", "history", 0], {"objective": 1.0}),
        (["run", "history", 0, "accuracy"], [0.5]),
        (["run", "history", 0, "objective"], float("inf")),
        (["run", "history", 0, "joint"], ["high"]),
        (["run", "rivals", "psf-merged"], {}),
        (["run", "scores", "psf", "accuracy"], "0.9"),
        (["run", "scores", "psf", "accuracy"], 10**400),
    ],
    ids=lambda value: ".".join(map(str, value))[:40] if isinstance(value, list) else "",
)
def test_a_wrongly_typed_part_is_refused(run, path, value):
    with pytest.raises(InputError, match=r"damaged|Upgrade"):
        import_run(changed(json.loads(export_run(run, "x")), path, value))


def test_whatever_is_imported_can_be_saved_and_listed():
    def paths(part, path):
        items = (
            part.items() if isinstance(part, dict) else enumerate(part[:1]) if isinstance(part, list) else []
        )
        return [found for key, item in items for found in [[*path, key], *paths(item, [*path, key])]]

    document, store, saved = json.loads((FORMATS / "run-1.json").read_bytes()), RunStore(), 0
    for path in paths(document, []):
        for value in (None, "text", -1, [], {"a": [{}]}):
            try:
                run, name = import_run(changed(document, path, value))
            except InputError:
                continue
            assert len(run.history_table()) == len(run.history)
            assert store.load(store.save(run, name)).settings.key == run.settings.key
            saved += 1
    assert len(store.list()) == saved > 0

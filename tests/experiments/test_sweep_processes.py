"""Real processes, some of them killed. Every way of running a sweep must give the serial table."""

import io
import json
import os
import socket
import sqlite3
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import pandas as pd
import psutil
import pytest
from distributed import Client

import tlcore
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.export import to_csv
from tlcore.errors import InputError
from tlcore.experiments.settings import OWN
from tlcore.experiments.sweeps import Case, CellStore, Sweep, SweepWork, read_experiment, workers

pytestmark = pytest.mark.slow

SWEEP_FILE = """
methods = ["psf", "psf-merged"]
repeats = 3
settings = { per_domain = 40, max_iter = 30, k2 = 3 }
grid = { k1 = [2, 4], shift = [0.5, 0.9] }
tasks = [{ data = "synthetic-text" }]
"""
CELLS = 24
PATIENCE = 180  # seconds; only a failing test waits that long
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def sweep_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "sweep.toml"
    path.write_text(SWEEP_FILE)
    return path


@pytest.fixture(scope="module")
def serial(sweep_file):
    return scores_of(SweepWork(read_experiment(sweep_file).sweep, store=None))


@pytest.fixture
def start(tmp_path):
    """Starts `python -m ...`, and ends whatever is left of it after the test."""
    processes = []

    def start(*arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(Path(tlcore.__file__).parents[1])} | variables
        with (tmp_path / f"{len(processes)}.log").open("w") as log:
            command = [sys.executable, "-m", *map(str, arguments)]
            processes.append(psutil.Popen(command, env=environment, cwd=tmp_path, stdout=log, stderr=log))
        return processes[-1]

    yield start
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def scores_of(work, at_each_step=lambda step: None):
    deadline = time.monotonic() + PATIENCE
    for step in work.steps(Event()):
        assert time.monotonic() < deadline
        at_each_step(step)
    return without_times(to_csv(work.table()))


def without_times(content):
    table = pd.read_csv(io.BytesIO(content))
    return table.drop(columns=table.filter(like="seconds").columns)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored_cells():
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(CellStore().path)) as database:
        return database.execute("SELECT count(*) FROM cells").fetchone()[0]
    return 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_sweep_resumes_and_leaves_no_worker(sweep_file, serial, start, tmp_path):
    first = start("tlcore", "experiment", sweep_file, "--jobs", 2, "--out", "table.csv")
    wait_until(lambda: stored_cells() >= 4)
    workers = first.children()
    first.kill()
    first.wait()
    kept = stored_cells()
    assert len(workers) >= 2
    assert 4 <= kept < CELLS
    assert not (tmp_path / "table.csv").exists()
    wait_until(lambda: all(map(has_ended, workers)))

    resumed = SweepWork(read_experiment(sweep_file).sweep)
    assert scores_of(resumed).equals(serial) and resumed.reused == kept
    assert serial["accuracy"].count() == CELLS


def test_two_processes_write_at_once(sweep_file, serial, start, tmp_path):
    other = start("tlcore", "experiment", sweep_file, "--fresh")
    wait_until(stored_cells)
    work = SweepWork(read_experiment(sweep_file).sweep, fresh=True)
    assert scores_of(work).equals(serial) and work.warning is None
    assert other.wait(PATIENCE) == 0
    assert "Warning" not in (tmp_path / "0.log").read_text()
    resumed = SweepWork(work.sweep)
    assert scores_of(resumed).equals(serial)
    assert resumed.reused == stored_cells() == CELLS


def test_stop_ends_the_workers_within_a_cell():
    sweep = Sweep(["psf"], [Case("synthetic-text")], {"max_iter": [1, 10_000, 9_999]}, {"per_domain": 200})
    work, stop, before = SweepWork(sweep, jobs=2), Event(), set(psutil.Process().children())
    for step in work.steps(stop):
        if step.iteration:
            started = set(psutil.Process().children()) - before
            started = [each for each in started if "popen_loky" in " ".join(each.cmdline())]
            stop.set()
    assert work.done == 1 and len(started) == 2 and all(map(has_ended, started))


class Fatal:
    """Ends the worker that receives it, as a lack of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_cell_that_kills_its_worker_does_not_end_the_rest():
    sweep = Sweep(["pooled-lr"], [Case(OWN), Case("synthetic-text")], settings={"per_domain": 20})
    own = replace(make_text(per_domain=20), notes=(Fatal(),))
    table = scores_of(SweepWork(sweep, user_data=own, jobs=2))
    assert "worker died" in table["error"][0]
    assert table["accuracy"].notna().tolist() == [False, True]


def test_a_dask_cluster_outlives_a_worker(sweep_file, serial, start, tmp_path):
    elsewhere = {"TLCORE_HOME": str(tmp_path / "elsewhere"), "TLCORE_DATA": str(tmp_path / "elsewhere")}
    record = tmp_path / "scheduler.json"
    scheduler = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", record, **elsewhere)
    wait_until(lambda: record.exists() and record.read_text().rstrip().endswith("}"))
    address = json.loads(record.read_text())["address"]
    worker = [
        "dask",
        "worker",
        address,
        *LOOPBACK,
        "--nthreads",
        1,
        "--no-nanny",
        "--local-directory",
        tmp_path,
    ]
    victim, _ = (start(*worker, **elsewhere) for _ in range(2))

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
        (its_address,) = (name for name, pid in client.run(os.getpid).items() if pid == victim.pid)

        def kill_when_busy(step):
            if step.iteration >= 4 and client.processing().get(its_address):
                with suppress(psutil.NoSuchProcess):
                    victim.kill()

        work = SweepWork(read_experiment(sweep_file).sweep, scheduler=address)
        assert scores_of(work, kill_when_busy).equals(serial)
        assert has_ended(victim)

    # A user's set exists only in this process, and still reaches the worker.
    sweep, own = Sweep(["psf"], [Case(OWN)], settings={"max_iter": 3}), make_text(per_domain=20)
    remote = scores_of(SweepWork(sweep, user_data=own, scheduler=address, store=None))
    assert remote.equals(scores_of(SweepWork(sweep, user_data=own, store=None)))
    assert remote["error"].isna().all()
    assert not (tmp_path / "elsewhere").exists()

    def lose_the_scheduler(step):
        if step.iteration and not has_ended(scheduler):
            scheduler.kill()

    with pytest.raises(InputError, match="Cannot use the Dask scheduler"):
        scores_of(SweepWork(work.sweep, scheduler=address, fresh=True), lose_the_scheduler)


def test_a_scheduler_that_does_not_answer_is_explained(sweep_file, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        work = SweepWork(read_experiment(sweep_file).sweep, scheduler=f"127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="Cannot use the Dask scheduler"):
            scores_of(work)

import gc
import time
import weakref
from dataclasses import replace
from threading import Event

import pytest

from tlcore.data.catalog import load_dataset
from tlcore.errors import InputError
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.progress import report
from tlcore.ui import limits
from tlcore.ui.running import runs
from tlcore.ui.running.jobs import Job, Queue
from tlcore.ui.running.runs import job_for

SETTINGS = RunSettings("synthetic-text", "psf", {"max_iter": 8, "k1": 2, "k2": 2}, {"per_domain": 40})
ENDLESS = replace(SETTINGS, parameters={"max_iter": 10_000, "k1": 100, "k2": 100})
PATIENCE = 60


class Endless:
    def __init__(self):
        self.started = Event()

    def execute(self):
        self.started.set()
        while True:
            report("waiting")
            time.sleep(0.005)


class Failing:
    def __init__(self, error):
        self.error = error

    def execute(self):
        raise self.error


class Watcher:
    def __init__(self, settings):
        self.job = job_for(settings, None)
        self.job.watchers.add(self)

    def leave(self, may_return=False):
        self.job.leave(self, may_return)


def test_jobs_wait_in_order_and_a_full_queue_refuses():
    queue = Queue(workers=1, capacity=3)
    first = Job(Endless(), queue)
    assert first.work.started.wait(PATIENCE)
    second, third, fourth = (Job(Endless(), queue) for _ in range(3))
    assert [job.place for job in (first, second, third, fourth)] == [0, 1, 2, 3]
    with pytest.raises(InputError, match="queue is full"):
        Job(Endless(), queue)
    second.stop()
    assert second.wait(PATIENCE)
    first.stop()
    assert third.work.started.wait(PATIENCE)
    assert fourth.place == 1
    assert not second.work.started.is_set()
    assert not fourth.work.started.is_set()
    fourth.stop()
    third.stop()


def test_a_failure_is_a_message_and_frees_its_worker():
    queue = Queue(workers=1, capacity=3)
    bug, mistake = (
        Job(Failing(KeyError("a secret")), queue),
        Job(Failing(InputError("Too big.", "k1")), queue),
    )
    assert bug.wait(PATIENCE)
    assert mistake.wait(PATIENCE)
    assert "KeyError" in str(bug.error)
    assert "secret" not in str(bug.error)
    assert (str(mistake.error), mistake.error.setting) == ("Too big.", "k1")


def test_a_classroom_ends_a_run_at_its_time_limit(monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    monkeypatch.setattr(limits, "CLASSROOM", replace(limits.CLASSROOM, run_seconds=0.01))
    job = Job(Endless(), Queue(1, 1))
    assert job.wait(PATIENCE)
    assert job.ran_out_of_time


def test_equal_runs_are_computed_once_and_a_stopped_one_is_not_handed_on():
    job = job_for(SETTINGS, None)
    assert job_for(SETTINGS, None) is job
    assert job.wait(PATIENCE)
    assert job_for(SETTINGS, None) is job is not job_for(replace(SETTINGS, seed=1), None)
    stopped = job_for(ENDLESS, None)
    stopped.stop()
    assert job_for(ENDLESS, None) is not stopped


def test_runs_on_uploads_are_never_shared():
    settings = replace(SETTINGS, data=OWN, data_options={})
    one, other = (
        job_for(settings, load_dataset("synthetic-text", seed=seed, per_domain=40)) for seed in (0, 1)
    )
    assert one.wait(PATIENCE)
    assert other.wait(PATIENCE)
    assert one.work.run.fingerprint != other.work.run.fingerprint
    assert runs.recent_job(settings) is None


def test_a_shared_run_ends_when_its_last_watcher_leaves_and_is_freed_when_another_replaces_it():
    one, other = Watcher(ENDLESS), Watcher(ENDLESS)
    one.leave()
    assert not other.job.is_stopped
    other.leave()
    assert other.job.wait(PATIENCE)
    assert other.job.is_stopped
    trial = weakref.ref(other.job.work)
    del one, other
    job_for(ENDLESS, None)
    gc.collect()
    assert trial() is None


def test_the_fit_of_a_closed_tab_waits_a_while_for_a_reload_and_then_ends(monkeypatch):
    waiting = []
    monkeypatch.setattr(runs.Timer, "start", lambda timer: waiting.append(timer))

    def time_passes():
        timer = waiting.pop()
        timer.function(*timer.args)

    closed = Watcher(ENDLESS)
    closed.leave(may_return=True)
    reloaded = Watcher(ENDLESS)
    time_passes()
    assert reloaded.job is closed.job and not reloaded.job.is_stopped
    reloaded.leave(may_return=True)
    time_passes()
    assert reloaded.job.is_stopped

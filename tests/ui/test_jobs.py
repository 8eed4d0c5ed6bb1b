import gc
import time
import weakref
from dataclasses import replace
from threading import Event

import pytest
from tlcore.ui.running.stage import HEAD_START, Playback

from tlcore.data.catalog import load_dataset
from tlcore.errors import InputError
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.progress import report
from tlcore.ui import limits
from tlcore.ui.running.jobs import Job, Queue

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


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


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


def test_the_view_follows_its_pace_pauses_and_steps():
    clock = Clock()
    playback = Playback(SETTINGS, pace=2, clock=clock)
    assert playback.job.wait(PATIENCE)
    assert playback.shown() == 1
    clock.now = 1
    assert playback.shown() == 3
    playback.pause()
    clock.now = 50
    playback.step()
    assert (playback.shown(), playback.has_ended) == (4, False)
    playback.pause(False)
    clock.now = 100
    assert (playback.shown(), playback.has_ended) == (9, True)


def test_a_head_start_lasts_until_the_first_point():
    playback = Playback(replace(ENDLESS, seed=11), pace=0, clock=Clock())
    playback.give_head_start()
    assert playback.run.facts.first_guess > 0 and not playback.job.is_done
    playback.close()


def test_a_head_start_ends_at_its_deadline_for_a_run_still_in_the_queue(monkeypatch):
    queue, clock = Queue(workers=1, capacity=2), Clock()
    ahead = Job(Endless(), queue)
    assert ahead.work.started.wait(PATIENCE)
    monkeypatch.setattr("tlcore.ui.running.stage.Job", lambda work: Job(work, queue))
    playback = Playback(replace(ENDLESS, seed=12), clock=clock)
    clock.now = HEAD_START
    playback.give_head_start()
    assert (playback.shown(), playback.job.place) == (0, 1)
    playback.close()
    ahead.stop()


def test_equal_runs_are_computed_once_and_one_visitors_stop_spares_the_other():
    one, other = Playback(SETTINGS, pace=0), Playback(SETTINGS)
    assert one.job is other.job
    assert one.job.wait(PATIENCE)
    one.step()
    one.stop()
    one.stop()  # a double click
    assert one.job.wait(PATIENCE)
    assert (one.run.status, one.trial.model.n_iter_) == ("stopped", 1)
    assert (other.run.status, other.trial.model.n_iter_) == ("finished", 8)
    assert one.run.history == other.run.history[:2]


def test_runs_on_uploads_are_never_shared():
    settings = replace(SETTINGS, data=OWN, data_options={})
    one, other = (
        Playback(settings, load_dataset("synthetic-text", seed=seed, per_domain=40)) for seed in (0, 1)
    )
    assert one.job.wait(PATIENCE)
    assert other.job.wait(PATIENCE)
    assert one.run.fingerprint != other.run.fingerprint


def test_a_shared_run_ends_and_is_freed_when_its_last_watcher_leaves():
    one, other = Playback(ENDLESS), Playback(ENDLESS)
    one.give_head_start()
    one.close()
    assert not other.job.is_stopped
    other.close()
    assert other.job.wait(PATIENCE)
    assert other.run.status == "stopped"
    trial = weakref.ref(other.trial)
    del one, other
    gc.collect()
    assert trial() is None

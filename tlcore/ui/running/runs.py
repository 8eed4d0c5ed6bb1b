"""Runs in the background of a page. Equal runs on built-in data are fitted once, and kept for a while."""

import json
import time
from dataclasses import replace
from functools import lru_cache
from threading import Lock, Timer
from typing import Any, cast
from weakref import WeakSet

from cachetools import LRUCache

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet, DomainTask
from tlcore.errors import InputError
from tlcore.experiments.run import RUNNING, Run
from tlcore.experiments.runner import build_task, kind_of, make_trial
from tlcore.experiments.settings import OWN, Data, RunSettings
from tlcore.experiments.trial import Trial
from tlcore.player.film import film_of
from tlcore.ui.limits import limits
from tlcore.ui.running.jobs import Job
from tlcore.views import view_for

FILM_SHARE = 0.1  # of a fit's time, at most, goes to drawing it
FIRST_FILM_SECONDS = 0.3
FIRST_STEPS = 20  # enough to play until the next film comes
RELOAD_SECONDS = 30  # for which a fit goes on after its tab has gone


class RunJob(Job):
    """A run, which ends when its last watcher leaves."""

    work: Trial

    def __init__(self, settings: RunSettings, user_data: Data | None) -> None:
        self.watchers: WeakSet[Any] = WeakSet()
        self._film: tuple[Any, str, float] = (None, "", 0)
        recorders = view_for(settings.method).recorders
        task = _shared_task(settings)
        super().__init__(
            make_trial(settings, user_data, task=task, recorders=recorders, budget=limits().budget)
        )

    @property
    def has_result(self) -> bool:
        """Whether the method is fitted and scored. Other fits for its charts may still go on."""
        run = self.work.run
        return run.status != RUNNING and run.settings.method in run.scores and not self.error

    def await_steps(self) -> None:
        """Give a quick fit a moment, so that its first film can already play."""
        deadline = time.monotonic() + FIRST_FILM_SECONDS
        while time.monotonic() < deadline and not (self.is_done or len(self.work.run.history) >= FIRST_STEPS):
            time.sleep(0.01)

    def film(self, pinned: Run | None, pinned_as: str) -> str:
        """Give the run so far as JSON for the player. While the fit goes on, it is renewed now and then."""
        state = (self.has_result, self.is_done, pinned, pinned_as)
        known, film, due = self._film
        if state != known or (not self.is_done and time.monotonic() > due):
            start = time.thread_time()
            film = json.dumps(film_of(self.work.run, pinned, pinned_as))
            self._film = state, film, time.monotonic() + (time.thread_time() - start) / FILM_SHARE
        return film

    def leave(self, watcher: Any, may_return: bool = False) -> None:
        self.watchers.discard(watcher)
        if may_return and not self.is_done and self.work.settings.data != OWN:
            timer = Timer(RELOAD_SECONDS, self.leave, [self])
            timer.daemon = True
            timer.start()
        elif not self.watchers:
            self.stop()


_recent: LRUCache = LRUCache(maxsize=8)
_lock = Lock()


def recent_job(settings: RunSettings) -> RunJob | None:
    """Find a run of these settings that is whole, or on its way."""
    job = _recent.get(settings.key)
    return job if job and not job.is_stopped and not job.error else None


def job_for(settings: RunSettings, user_data: Data | None) -> RunJob:
    """Join a recent run, or start one. A run on a visitor's own rows is never shared."""
    if settings.data == OWN:
        return RunJob(settings, user_data)
    with _lock:
        job = _recent[settings.key] = recent_job(settings) or RunJob(settings, None)
    return job


def _shared_task(settings: RunSettings) -> DomainTask | None:
    """Give the task with its features from an earlier run, where only the method's settings differ."""
    kind = kind_of(settings.method)
    if not issubclass(kind.data, DomainSet) or settings.data == OWN:
        return None
    file = DATASETS[settings.data].file
    try:
        return _task(
            replace(settings, method=kind.baseline, parameters={}, against=()).key, file and file.path()
        )
    except InputError:  # the run reports it
        return None


@lru_cache(maxsize=3)
def _task(settings: str, path: object) -> DomainTask:
    return cast(DomainTask, build_task(RunSettings(**json.loads(settings))))

"""One visitor's view of a run. The fit goes at full speed; the view follows at the visitor's pace."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock
from typing import Any, cast
from weakref import WeakKeyDictionary, WeakSet

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainSet, DomainTask
from tlcore.errors import InputError
from tlcore.experiments.run import ClassFacts, Run
from tlcore.experiments.runner import build_task, kind_of, make_trial
from tlcore.experiments.settings import OWN, Data, RunSettings
from tlcore.experiments.trial import Trial
from tlcore.ui.limits import limits
from tlcore.ui.running.jobs import Job
from tlcore.views import view_for

TrialJob = Job[Trial[Any]]
HEAD_START = 0.7  # seconds

_watchers: WeakKeyDictionary[TrialJob, WeakSet["Playback"]] = WeakKeyDictionary()
_lock = Lock()


def shared_task(settings: RunSettings) -> DomainTask | None:
    """None for ratings, which have no features, for a visitor's own rows or labels, and for bad settings."""
    kind = kind_of(settings.method)
    if not issubclass(kind.data, DomainSet) or settings.data == OWN or settings.given_labels:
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


@dataclass(frozen=True)
class Preparation:
    task: DomainTask

    def execute(self) -> None:
        self.task.data.featured.fit()


class Playback:
    """Equal runs on built-in data share one job, which ends when its last watcher leaves."""

    def __init__(
        self,
        settings: RunSettings,
        user_data: Data | None = None,
        pace: float = math.inf,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # steps a second
        self.settings = settings
        self.pace = pace
        self.is_paused = self.is_stopped = False
        self._user_data = user_data
        self.task = shared_task(settings)
        self._clock = clock
        self._position = 1.0
        self._looked = clock()
        self._head_start_ends = self._looked + HEAD_START
        self.job = self._watch(None)
        self._first_run = self.job.work.run

    @property
    def trial(self) -> Trial[Any]:
        return self.job.work

    @property
    def run(self) -> Run:
        """While a stopped run is fitted again, the first fit has the same history."""
        return self.trial.run if self.job.is_done else self._first_run

    @property
    def has_ended(self) -> bool:
        return self.job.is_done and (self.job.error is not None or self.shown() == len(self.run.history))

    def shown(self) -> int:
        """How many steps the view has reached."""
        now = self._clock()
        available = len(self.run.history)
        if self.is_stopped:
            return available if self.trial.last_step is None else min(available, self.trial.last_step)
        if not self.is_paused and available:
            gained = available if math.isinf(self.pace) else (now - self._looked) * self.pace
            self._position = min(self._position + gained, available)
        self._looked = now
        return min(int(self._position), available)

    def give_head_start(self) -> None:
        """Waits briefly for a new run's first point. Drawing empty charts meanwhile would slow the fit."""
        while not self._has_a_point() and not self.job.is_done and self._clock() < self._head_start_ends:
            self.job.wait(0.01)

    def _has_a_point(self) -> bool:
        facts = self.run.facts
        return bool(
            self.shown() or (isinstance(facts, ClassFacts) and (facts.classifiers or facts.first_guess))
        )

    def pause(self, paused: bool = True) -> None:
        self.shown()
        self.is_paused = paused

    def step(self) -> None:
        self.pause()
        self._position = self.shown() + 1

    def stop(self) -> None:
        """End at the step in view. If the fit is past it, fit again that far: a fit is deterministic."""
        if self.is_stopped:
            return
        shown = self.shown()
        self.is_stopped = True
        self.is_paused = False
        with _lock:
            is_alone = len(_watchers[self.job]) == 1
        is_level = shown == len(self.run.history)
        if is_level and (is_alone or self.job.is_done):
            self.job.stop()
        else:
            earlier = self.job
            self.job = self._watch(shown)
            self._leave(earlier)

    def close(self) -> None:
        self._leave(self.job)

    def _watch(self, last_step: int | None) -> TrialJob:
        with _lock:
            equal = (job for job in _watchers if self._may_share(job, last_step))
            job = next(equal, None) or Job(
                make_trial(
                    self.settings,
                    self._user_data,
                    task=self.task,
                    recorders=view_for(self.settings.method).recorders,
                    last_step=last_step,
                    budget=limits().budget,
                )
            )
            _watchers.setdefault(job, WeakSet()).add(self)
        return job

    def _may_share(self, job: TrialJob, last_step: int | None) -> bool:
        is_equal = job.work.settings.key == self.settings.key and job.work.last_step == last_step
        return is_equal and self.settings.data != OWN and not job.is_stopped and job.error is None

    def _leave(self, job: TrialJob) -> None:
        with _lock:
            _watchers[job].discard(self)
            if not _watchers[job]:
                job.stop()

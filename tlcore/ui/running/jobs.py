"""Work on background threads, a few at a time, in order of arrival."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Event, Lock
from typing import Any

from joblib import cpu_count

from tlcore.errors import InputError
from tlcore.progress import Stopped, reporting
from tlcore.ui.limits import limits


class Queue:
    """A pool of threads that lets only `capacity` jobs wait, and can tell each its place."""

    def __init__(self, workers: int, capacity: int) -> None:
        self._workers = workers
        self._capacity = capacity
        self._pool = ThreadPoolExecutor(workers, "tlcore job")
        self._futures: list[Future[None]] = []
        self._lock = Lock()

    def submit(self, work: Callable[[], None]) -> Future[None]:
        with self._lock:
            if len(self.waiting()) >= self._capacity:
                raise InputError("The server's queue is full. Try again in a minute.")
            self._futures = [*self._unfinished(), self._pool.submit(work)]
            return self._futures[-1]

    def waiting(self) -> list[Future[None]]:
        return self._unfinished()[self._workers :]

    def _unfinished(self) -> list[Future[None]]:
        return [future for future in self._futures if not future.done()]


@cache
def shared_queue() -> Queue:
    return Queue(max(2, cpu_count()), limits().waiting_jobs)


class Job:
    """Work that joins the queue at once. Pages poll `phase`, `done`, `place`, `error` and `is_done`.

    The work's `execute()` reports its progress, and is stopped, through `tlcore.progress`.
    """

    def __init__(self, work: Any, queue: Queue | None = None) -> None:
        self.work = work
        self.phase = "starting"
        self.done = 0.0
        self.error: InputError | None = None
        self.ran_out_of_time = False
        self._stop = Event()
        self._queue = queue or shared_queue()
        self._future = self._queue.submit(self._serve)

    @property
    def place(self) -> int:
        """Its place in the queue, from 1; 0 if it does not have to wait."""
        waiting = self._queue.waiting()
        return waiting.index(self._future) + 1 if self._future in waiting else 0

    @property
    def is_done(self) -> bool:
        return self._future.done()

    @property
    def is_stopped(self) -> bool:
        return self._stop.is_set()

    def stop(self) -> None:
        if not self.is_done:
            self._stop.set()
            self._future.cancel()

    def wait(self, seconds: float | None = None) -> bool:
        with suppress(TimeoutError, CancelledError):
            self._future.exception(seconds)
        return self.is_done

    def _serve(self) -> None:
        start = time.monotonic()
        allowed = limits().run_seconds

        def show(phase: str, done: float) -> None:
            self.phase = phase
            self.done = done
            if allowed and time.monotonic() - start > allowed:
                self.ran_out_of_time = True
                self._stop.set()

        try:
            with reporting(show, self._stop), suppress(Stopped):
                self.work.execute()
        except InputError as error:
            self.error = InputError(str(error), error.setting)  # without the frames, which hold the data
        except Exception as error:  # a thread has no caller to raise to
            logging.getLogger("tlcore").exception("A job failed")
            self.error = InputError(f"The run failed ({type(error).__name__}). The server's log has more.")

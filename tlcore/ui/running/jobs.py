"""Work on background threads, a few at a time, in order of arrival."""

import logging
import time
from contextlib import suppress
from functools import cache
from threading import Condition, Event, Thread
from typing import Generic, Protocol, TypeVar

from joblib import cpu_count

from tlcore.errors import InputError
from tlcore.progress import Stopped, reporting
from tlcore.ui.limits import limits


class Work(Protocol):
    def execute(self) -> None:
        """Do the work. It reports its progress, and is stopped, through `tlcore.progress`."""


AnyWork = TypeVar("AnyWork", bound=Work)


class Queue:
    def __init__(self, workers: int, capacity: int) -> None:
        self._free, self._capacity = workers, capacity
        self._waiting: list[Event] = []
        self._changed = Condition()

    def join(self, stop: Event) -> None:
        with self._changed:
            if len(self._waiting) >= self._capacity:
                raise InputError("The server's queue is full. Try again in a minute.")
            self._waiting.append(stop)

    def wait_for_turn(self, stop: Event) -> bool:
        """False if stopped first. After True, the caller owes a `leave`."""
        with self._changed:
            self._changed.wait_for(lambda: stop.is_set() or (self._free and self._waiting[0] is stop))
            self._waiting.remove(stop)
            self._changed.notify_all()
            if stop.is_set():
                return False
            self._free -= 1
            return True

    def leave(self) -> None:
        with self._changed:
            self._free += 1
            self._changed.notify_all()

    def cancel(self, stop: Event) -> None:
        with self._changed:
            stop.set()
            self._changed.notify_all()

    def place(self, stop: Event) -> int:
        """From 1; 0 for one who does not have to wait."""
        with self._changed:
            return max(0, self._waiting.index(stop) + 1 - self._free) if stop in self._waiting else 0


@cache
def shared_queue() -> Queue:
    return Queue(max(2, cpu_count()), limits().waiting_jobs)


class Job(Generic[AnyWork]):
    """Starts at once. Pages poll `phase`, `done`, `place`, `error` and `is_done`."""

    def __init__(self, work: AnyWork, queue: Queue | None = None) -> None:
        self.work = work
        self.phase = "starting"
        self.done = 0.0
        self.error: InputError | None = None
        self.ran_out_of_time = False
        self._queue, self._stop, self._done = queue or shared_queue(), Event(), Event()
        self._queue.join(self._stop)
        Thread(target=self._serve, name="tlcore job", daemon=True).start()

    @property
    def place(self) -> int:
        return self._queue.place(self._stop)

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    @property
    def is_stopped(self) -> bool:
        return self._stop.is_set()

    def stop(self) -> None:
        if not self.is_done:
            self._queue.cancel(self._stop)

    def wait(self, seconds: float | None = None) -> bool:
        return self._done.wait(seconds)

    def _serve(self) -> None:
        if self._queue.wait_for_turn(self._stop):
            try:
                self._drain()
            except InputError as error:
                self.error = InputError(str(error), error.setting)  # without the frames, which hold the data
            except Exception as error:  # a thread has no caller to raise to
                logging.getLogger("tlcore").exception("A job failed")
                self.error = InputError(
                    f"The run failed ({type(error).__name__}). The server's log has more."
                )
            finally:
                self._queue.leave()
        self._done.set()

    def _drain(self) -> None:
        start, allowed = time.monotonic(), limits().run_seconds

        def show(phase: str, done: float) -> None:
            self.phase = phase
            self.done = done
            if allowed and time.monotonic() - start > allowed:
                self.ran_out_of_time = True
                self._stop.set()

        with reporting(show, self._stop), suppress(Stopped):
            self.work.execute()

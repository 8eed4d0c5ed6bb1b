"""Where cells are fitted: in this thread, in processes, or on a Dask cluster."""

import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any, Protocol

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from tlcore.errors import InputError
from tlcore.experiments.sweeps.fitting import Order, Outcome, fit_cell, fit_on_worker
from tlcore.experiments.sweeps.stored import code_version

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
DIED = Outcome(error="Its worker died more than once, perhaps for lack of memory.")

Finished = list[tuple[Order, Outcome]]
CONNECT_SECONDS = 10
CELLS_A_THREAD = 2  # one being fitted, and one on its way


class Workers(Protocol):
    @property
    def room(self) -> int:
        """How many cells may be under way at once."""

    def submit(self, order: Order) -> None: ...

    def collect(self, seconds: float) -> Finished:
        """Waits about that long at most."""

    def close(self) -> None:
        """Abandons the cells under way."""


class ThisThread:
    room = 1

    def __init__(self) -> None:
        self._waiting: list[Order] = []

    def submit(self, order: Order) -> None:
        self._waiting.append(order)

    def collect(self, seconds: float) -> Finished:
        orders, self._waiting = self._waiting, []
        return [(order, fit_cell(order)) for order in orders]

    def close(self) -> None:
        pass


class Processes:
    """A pool of one for each worker: a death breaks a whole pool, and so it costs only the cell at fault.

    joblib's Parallel would share its pool between the dashboard's sweeps, and stop all of them with one.
    """

    def __init__(self, count: int) -> None:
        self.room = count
        self._idle: list[Any] = []
        self._running: dict[Future[Outcome], tuple[Order, Any]] = {}
        self._retried: set[int] = set()

    def submit(self, order: Order) -> None:
        pool = self._idle.pop() if self._idle else _new_pool()
        try:
            self._running[pool.submit(fit_on_worker, order, code_version())] = order, pool
        except BrokenProcessPool:  # it died while idle
            pool.shutdown()
            self.submit(order)

    def collect(self, seconds: float) -> Finished:
        finished = []
        for future in wait(self._running, seconds, FIRST_COMPLETED).done:
            order, pool = self._running.pop(future)
            if not isinstance(future.exception(), BrokenProcessPool):
                self._idle.append(pool)
                finished.append((order, future.result()))
                continue
            pool.shutdown()
            if order.place in self._retried:
                finished.append((order, DIED))
            else:
                self._retried.add(order.place)
                self.submit(order)
        return finished

    def close(self) -> None:
        for pool in [*self._idle, *(pool for _, pool in self._running.values())]:
            pool.shutdown(kill_workers=True)


def _new_pool() -> Any:
    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        Thread(target=watch, daemon=True).start()


class Cluster:
    """Each order carries its task. Scattered data would be lost with its worker; an order is sent again."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            message = 'A scheduler needs Dask, which is not installed. Run: pip install "dask[distributed]"'
            raise InputError(message, "scheduler") from error
        self._address, self._killed = address, distributed.KilledWorker
        self._running: dict[Any, Order] = {}
        self.room = 0
        with self._explaining():
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)

    def submit(self, order: Order) -> None:
        import dask

        fit = partial(fit_on_worker, order, code_version())  # as an argument, Dask would take it apart
        # Dask's warning of large graphs advises scattering.
        with self._explaining(), dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            self._running[self._client.submit(fit, pure=False)] = order

    def collect(self, seconds: float) -> Finished:
        if not any(future.done() for future in self._running):
            time.sleep(seconds)
        finished = []
        with self._explaining():
            self.room = CELLS_A_THREAD * sum(self._client.nthreads().values())  # workers come and go
            for future in [future for future in self._running if future.done()]:
                order = self._running.pop(future)
                try:
                    finished.append((order, future.result()))
                except self._killed:
                    finished.append((order, DIED))
        return finished

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # a cell's own errors come back as outcomes, so this one is the cluster's
            raise InputError(
                f"Cannot use the Dask scheduler at {self._address} ({type(error).__name__}). Check the "
                "address, that it is running, and that it and its workers have tlcore installed.",
                "scheduler",
            ) from error

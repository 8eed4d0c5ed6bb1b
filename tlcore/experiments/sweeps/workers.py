"""Fitting cells on a `concurrent.futures.Executor`: local processes, or a Dask cluster."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from threading import Thread
from typing import NamedTuple

from joblib.externals.loky import ProcessPoolExecutor

from tlcore.errors import InputError
from tlcore.experiments.sweeps.stored import Scores, code_version
from tlcore.progress import report

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
CONNECT_SECONDS = 10
POLL_SECONDS = 0.05
FITTING = "fitting"
WAITING = "waiting for a worker to join"

# An executor, and a function that says how many cells it has room for just now.
Workers = tuple[Executor, Callable[[], int]]
Start = Callable[[], AbstractContextManager[Workers]]


class Order(NamedTuple):
    """A cell to fit."""

    fit: Callable[[], Scores]  # runs on a worker; it carries its task, so the worker needs no files
    finish: Callable[[Scores], None]  # runs here


def fit_on_workers(orders: Iterator[Order], start: Start) -> None:
    """Fit and finish all orders. However this ends, by Stop or Ctrl-C too, it ends its workers."""
    # A worker's death breaks its whole executor. The cells that were under way get another chance, each
    # alone, so that only the one at fault fails.
    while suspects := _fit_until_a_death(orders, start):
        for order in suspects:
            if _fit_until_a_death(iter([order]), start):
                order.finish({"error": "Its worker died more than once, perhaps for lack of memory."})


def _fit_until_a_death(orders: Iterator[Order], start: Start) -> list[Order]:
    """Return the orders that were under way when a worker died, or none once all are finished."""
    under_way: list[Order] = []
    futures: dict[Future[Scores], Order] = {}
    try:
        with start() as (executor, room):
            while True:
                places = room()
                report(FITTING if places else WAITING)
                # With no worker yet, one order waits for the first that joins.
                for order in islice(orders, max(0, (places or 1) - len(futures))):
                    under_way.append(order)
                    # As arguments, Dask would take the order apart.
                    futures[executor.submit(partial(_fit_there, order.fit, code_version()))] = order
                if not futures:
                    return []
                for future in wait(futures, POLL_SECONDS, FIRST_COMPLETED).done:
                    order = futures.pop(future)
                    order.finish(future.result())
                    under_way.remove(order)
    except BrokenExecutor:
        return under_way


def _fit_there(fit: Callable[[], Scores], version: str) -> Scores:
    if code_version() != version:  # its scores would be stored as ours
        message = f"A worker has tlcore {code_version()}, not {version}. Install the same on all."
        raise InputError(message, "scheduler")
    return fit()


@contextmanager
def processes(count: int) -> Iterator[Workers]:
    """Start local workers. joblib's own pool is shared, so stopping one sweep would stop a server's all."""
    executor = ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD)
    try:
        yield executor, lambda: count
    finally:
        executor.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Connect to a Dask scheduler, whose workers may come and go."""
    try:
        import dask
        import distributed
    except ImportError as error:
        message = 'A scheduler needs Dask, which is not installed. Run: pip install "dask[distributed]"'
        raise InputError(message, "scheduler") from error
    try:
        with (
            distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client,
            # This warning advises scattering the data, which would then be lost with its worker.
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        ):
            # Each thread has one cell being fitted, and one on its way.
            yield client.get_executor(pure=False), lambda: 2 * sum(client.nthreads().values())
    except InputError:
        raise
    except distributed.KilledWorker as error:
        raise BrokenExecutor from error
    except Exception as error:  # a cell's own errors come back among its scores, so this is the cluster's
        raise InputError(
            f"Cannot use the Dask scheduler at {address} ({type(error).__name__}). Check the address, that "
            "it is running, and that it and its workers have tlcore installed.",
            "scheduler",
        ) from error

"""How the hot loops are compiled, and run side by side. Results never depend on the thread count."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import numba
from joblib import effective_n_jobs
from numba.core.caching import FunctionCache

Mapper = Callable[..., Iterator[Any]]  # such as `map`


def kernel(function: Callable[..., Any]) -> Any:
    # nogil: a kernel that held the GIL would freeze every visitor. Threads come from a pool above the
    # kernels, because numba's own parallel=True aborts when two threads enter it. The fast-math flags
    # let sums vectorise but keep NaN and infinity, by which divergence is seen. forceinline: a kernel that
    # calls another would else round one way when just compiled, and another way when read from the cache.
    compiled = numba.njit(
        function,
        nogil=True,
        forceinline=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "arcp"},
    )
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled._cache = _OptionalCache(function)
    return compiled


class _OptionalCache(FunctionCache):
    """What cache=True installs, except that a full disk or a damaged file costs only a compilation."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # makes way for a sound copy
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


@contextmanager
def threaded_map(n_jobs: int | None) -> Iterator[Mapper]:
    """Lend a `map` that runs on so many threads."""
    count = effective_n_jobs(n_jobs or 1)
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map if count > 1 else map
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

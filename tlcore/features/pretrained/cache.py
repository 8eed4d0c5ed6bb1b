"""Encoded rows, kept by their content and their encoder. A cache that fails is only a slower run."""

import shutil
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any

import diskcache
from cachetools import LRUCache

from tlcore.home import home_folder, is_classroom

FOLDER_NAME = "encoded"
MOST_BYTES = 500 * 2**20  # about 300,000 rows from a small encoder
_FAILURES = (OSError, sqlite3.Error, diskcache.Timeout)

# A classroom reads the folder, but its visitors' rows never reach it.
_in_memory: LRUCache[bytes, bytes] = LRUCache(MOST_BYTES // 10, getsizeof=len)
_lock = Lock()


def find(keys: Collection[bytes]) -> dict[bytes, bytes]:
    """Give the vectors that are kept, of those keys."""
    with _lock:
        found = {key: _in_memory[key] for key in keys if key in _in_memory}
    with suppress(*_FAILURES), _on_disk() as disk:
        for key in keys:
            sealed = disk.get(key, b"")
            if sealed == _sealed(key, sealed[:-4]):
                found[key] = sealed[:-4]
    return found


def keep(vectors: Mapping[bytes, bytes]) -> None:
    if is_classroom():
        with _lock:
            _in_memory.update(vectors)
        return
    with suppress(*_FAILURES), _on_disk() as disk:
        for key, vector in vectors.items():
            disk[key] = _sealed(key, vector)


def _sealed(key: bytes, vector: bytes) -> bytes:
    """Add a checksum. SQLite has none, and would hand out a damaged vector."""
    return vector + zlib.crc32(key + vector).to_bytes(4)


class _BytesOnly(diskcache.Disk):
    """Never unpickles an entry or opens a file for it, whatever the database says."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes:
        return value if isinstance(value, bytes) else b""


@contextmanager
def _on_disk() -> Iterator[diskcache.Cache]:
    folder = home_folder() / FOLDER_NAME
    try:
        disk = diskcache.Cache(
            folder,
            timeout=2,
            disk=_BytesOnly,
            size_limit=MOST_BYTES,
            eviction_policy="least-recently-used",
            disk_min_file_size=MOST_BYTES,
        )
        with disk, disk.transact():
            yield disk
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # damaged, and not just busy or full
            shutil.rmtree(folder)  # the next use starts anew
        raise

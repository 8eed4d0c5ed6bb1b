"""Finished cells, kept so that a sweep can resume."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import tlcore
from tlcore.experiments.database import Database, StoreError
from tlcore.experiments.run import versions
from tlcore.experiments.settings import RunSettings
from tlcore.methods.lookup import find_method

Scores = dict[str, Any]  # a cell's measures, and under "curve" its steps and objectives; or else its "error"


class CellStore(Database):
    """Each finished cell's scores, by its key. It is only a cache."""

    FILE_NAME = "sweeps.sqlite"
    MARK = int.from_bytes(b"TLsw")
    VERSION = 1
    SCHEMA = ("CREATE TABLE cells (key TEXT PRIMARY KEY, scores TEXT NOT NULL)",)

    def put(self, key: str, scores: Scores) -> None:
        with self._writing() as database:
            database.execute("INSERT OR REPLACE INTO cells VALUES (?, ?)", (key, json.dumps(scores)))

    def find(self, key: str) -> Scores | None:
        with self._reading() as database:
            row = database.execute("SELECT scores FROM cells WHERE key = ?", (key,)).fetchone()
        try:
            return row and msgspec.json.decode(row[0], type=dict[str, float | list[list[float]]])
        except (msgspec.DecodeError, TypeError) as error:
            raise StoreError(f"{self.path} is damaged. Move it away to start a new one.") from error


def cell_key(settings: RunSettings, *more: object) -> str | None:
    """Name all that decides a cell's scores, and no sweep: sweeps that overlap share their cells.

    A method with code from outside has no key, and is never stored: we cannot tell when that code changes.
    """
    method = find_method(settings.method)
    holds_objects = not all(isinstance(value, str | int | float | None) for value in method.presets.values())
    if holds_objects or not method.estimator.__module__.startswith("tlcore."):
        return None
    parts = [settings.key, repr(method), versions(), code_version(), *more]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@cache
def code_version() -> str:
    """Give our version with a digest of the code that fits and scores, which changes within one version."""
    package = Path(tlcore.__file__).parent
    sources = sorted(
        path.read_text(encoding="utf-8")
        for part in ("methods", "pipeline", "experiments")
        for path in package.glob(f"{part}/**/*.py")
    )
    return f"{tlcore.__version__}+{hashlib.sha256(''.join(sources).encode()).hexdigest()[:12]}"

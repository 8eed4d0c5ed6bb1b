"""The database of saved runs."""

import time
import zlib

import pandas as pd

from tlcore.errors import InputError
from tlcore.experiments.run import Run
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.settings import method_title
from tlcore.experiments.store.database import Database, StoreError
from tlcore.experiments.store.run_file import decode_run, export_run, tidy_name
from tlcore.migration import renamed

COLUMNS = ["id", "name", "saved", "data", "method", "target", "status", "measure", "score", "baseline"]
HEADLINES = ("accuracy", "rmse", "ndcg", "agreement", "left_out_rmse")  # the first that a run has


class RunStore(Database):
    FILE_NAME, MARK, VERSION = "runs.sqlite", int.from_bytes(b"TLrn"), 2
    # AUTOINCREMENT, so that a link to a deleted run never opens another one.
    # The contents are apart, so that listing does not read past them.
    SCHEMA = (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, saved REAL NOT NULL, data TEXT,
            method TEXT, target TEXT, status TEXT, measure TEXT, score REAL, baseline REAL)""",
        "CREATE TABLE contents (id INTEGER PRIMARY KEY, content BLOB NOT NULL)",
    )

    def save(self, run: Run, name: str | None = None) -> int:
        name, settings = tidy_name(name or "") or default_name(run), run.settings
        content = zlib.compress(export_run(run, name))
        data, target = run.facts.data or settings.data, getattr(run.facts, "target", None) or settings.target
        row = (name, time.time(), tidy_name(data), settings.method, target, run.status, *headline(run))
        with self._writing() as database:
            database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            (run_id,) = database.execute("SELECT last_insert_rowid()").fetchone()
            database.execute("INSERT INTO contents VALUES (?, ?)", (run_id, content))
        return int(run_id)

    def list(self) -> pd.DataFrame:
        """Newest first. `saved` is in UTC; `measure` names what `score` and `baseline` hold."""
        with self._reading() as database:
            rows = database.execute("SELECT * FROM runs ORDER BY id DESC").fetchall()
        try:
            runs = pd.DataFrame(rows, columns=COLUMNS).astype({"id": int, "score": float, "baseline": float})
            runs["method"] = runs["method"].map(renamed)  # a run of format 1 stays as it was written
            return runs.assign(saved=pd.to_datetime(runs["saved"].astype(float), unit="s", utc=True))
        except (ValueError, OverflowError, AttributeError) as error:
            raise StoreError(f"{self.path} is damaged. Move it away to start a new one.") from error

    def load(self, run_id: int) -> Run:
        with self._reading() as database:
            row = database.execute("SELECT content FROM contents WHERE id = ?", (_key(run_id),)).fetchone()
        if row is None:
            raise _missing(run_id)
        try:
            return decode_run(zlib.decompress(row[0]))[0]
        except (zlib.error, TypeError, InputError) as error:
            raise StoreError(f"The saved run {run_id} is damaged, and cannot be opened.") from error

    def rename(self, run_id: int, name: str) -> None:
        if not (name := tidy_name(name)):
            raise InputError("A run's name cannot be empty.", "name")
        with self._writing() as database:
            if not database.execute("UPDATE runs SET name = ? WHERE id = ?", (name, _key(run_id))).rowcount:
                raise _missing(run_id)

    def delete(self, run_id: int) -> None:
        """Does nothing if the run is already gone."""
        with self._writing() as database:
            database.execute("DELETE FROM runs WHERE id = ?", (_key(run_id),))
            database.execute("DELETE FROM contents WHERE id = ?", (_key(run_id),))


def default_name(run: Run) -> str:
    data, target = run.facts.data or run.settings.data, getattr(run.facts, "target", None)
    return tidy_name(f"{method_title(run.settings.method)} on {data}" + (f", {target}" if target else ""))


def headline(run: Run) -> tuple[str | None, float | None, float | None]:
    """The run's main measure, its score and that of no transfer."""
    scores = run.scores.get(run.settings.method, {})
    for measure in HEADLINES:
        if measure in scores:
            return measure, scores[measure], baseline_score(run, measure)
    return None, None, None


def _key(run_id: int) -> int:
    """An id may come from a table, as a NumPy number, or from a URL, too large for SQLite."""
    return min(max(int(run_id), 0), 2**63 - 1)


def _missing(run_id: int) -> StoreError:
    return StoreError(f"There is no saved run {run_id}. It may have been deleted.")

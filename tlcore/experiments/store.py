"""Saved runs: each as a JSON file, all in a database, and what an automatic save keeps."""

import json
import time
import zlib
from dataclasses import replace
from typing import Annotated, Any, cast

import msgspec
import pandas as pd

from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION
from tlcore.experiments.database import Database, StoreError
from tlcore.experiments.run import Facts, Run, plain
from tlcore.experiments.runner import KINDS, baseline_score, kind_of
from tlcore.experiments.settings import OWN, method_title
from tlcore.methods.lookup import is_method
from tlcore.migration import renamed, upgrade_run
from tlcore.notes import Note

COLUMNS = ["id", "name", "saved", "data", "method", "target", "status", "measure", "score", "baseline"]
HEADLINES = ("accuracy", "rmse", "ndcg", "agreement", "left_out_rmse")  # the first that a run has
# Of the facts and of the history's columns, those that sum up rows, or name domains and classes.
# A run on a user's data keeps only the lists and objects named here, so a new record of rows stays out.
SUMMARIES = {
    "alone",
    "classes",
    "classifiers",
    "contributions",
    "convergence",
    "domains",
    "edges",
    "estimate",
    "histogram",
    "joint",
    "predicted",
    "sources",
    "starts",
    "subset_objectives",
    "subsets",
}


class RunStore(Database):
    FILE_NAME = "runs.sqlite"
    MARK = int.from_bytes(b"TLrn")
    VERSION = 2
    # AUTOINCREMENT, so that a link to a deleted run never opens another one.
    # The contents are apart, so that listing does not read past them.
    SCHEMA = (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, saved REAL NOT NULL, data TEXT,
            method TEXT, target TEXT, status TEXT, measure TEXT, score REAL, baseline REAL)""",
        "CREATE TABLE contents (id INTEGER PRIMARY KEY, content BLOB NOT NULL)",
    )

    def save(self, run: Run, name: str | None = None) -> int:
        name = tidy_name(name or "") or default_name(run)
        settings = run.settings
        content = zlib.compress(export_run(run, name))
        data = run.facts.data or settings.data
        target = getattr(run.facts, "target", None) or settings.target
        row = (name, time.time(), tidy_name(data), settings.method, target, run.status, *headline(run))
        with self._writing() as database:
            run_id = database.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row
            ).lastrowid
            database.execute("INSERT INTO contents VALUES (?, ?)", (run_id, content))
        return cast(int, run_id)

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
    data = run.facts.data or run.settings.data
    target = getattr(run.facts, "target", None)
    return tidy_name(f"{method_title(run.settings.method)} on {data}" + (f", {target}" if target else ""))


def headline(run: Run) -> tuple[str | None, float | None, float | None]:
    """The run's main measure, its score and that of no transfer."""
    for measure in HEADLINES:
        if measure in run.own_scores:
            return measure, run.own_scores[measure], baseline_score(run, measure)
    return None, None, None


def _key(run_id: int) -> int:
    """An id may come from a table, as a NumPy number, or from a URL, too large for SQLite."""
    return min(max(int(run_id), 0), 2**63 - 1)


def _missing(run_id: int) -> StoreError:
    return StoreError(f"There is no saved run {run_id}. It may have been deleted.")


FORMAT = "tlcore run"
VERSION = 2
MAX_MEGABYTES = 50
NAME_LENGTH = 200


_Value = bool | float | str | None
_Setting = _Value | dict[str, _Value] | list[_Value | list[_Value]]


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]
    name: str
    run: Run


class _Row(msgspec.Struct):
    """The columns of a history that the charts rely on."""

    iteration: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
    objective: float | None
    accuracy: float | None = None
    agreement: float | None = None
    rmse: float | None = None
    mae: float | None = None
    joint: list[float | None] | None = None
    subset_objectives: list[float | None] | None = None
    histogram: list[float] | None = None
    shown: list[float | None] | None = None


def export_run(run: Run, name: str) -> bytes:
    values = plain(run.to_json())
    values["scores"] = {
        method: {measure: score for measure, score in scores.items() if score is not None}
        for method, scores in values["scores"].items()
    }
    document = {"format": FORMAT, "version": VERSION, "name": tidy_name(name), "run": values}
    return json.dumps(document, allow_nan=False, separators=(",", ":")).encode()


def import_run(content: bytes) -> tuple[Run, str]:
    if len(content) > MAX_MEGABYTES * MEGABYTE:
        raise InputError(f"This file is too large for a run: the limit is {MAX_MEGABYTES} MB.")
    return decode_run(content)


def decode_run(content: bytes) -> tuple[Run, str]:
    try:
        document = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError("This file is damaged, or is not an exported run.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This file is not an exported run. Export one from the Runs page.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(f"This run has format {version}, and this tlcore reads up to {VERSION}. Upgrade it.")
    try:
        if version == 1:
            upgrade_run(document["run"])
        checked = msgspec.convert(document, _Document)
        run = checked.run
        if document["run"].keys() != vars(run).keys():
            raise InputError("This run is damaged: it lacks some parts, or has unknown ones.")
        run.facts = _facts(run)
        msgspec.convert([run.settings.parameters, run.settings.data_options], list[dict[str, _Setting]])
        msgspec.convert(run.settings.split, dict[str, float | None])
        for history in (run.history, *run.rivals.values()):
            msgspec.convert(history, list[_Row])
            msgspec.convert(
                history, list[dict[str, float | list[float | None] | None]]
            )  # a method's own columns
    except (msgspec.ValidationError, OverflowError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"This run is damaged: {error}.") from error
    return run, tidy_name(checked.name)


def _facts(run: Run) -> Any:
    """An early run does not name its kind. If its method is not ours, it can only be a classifier."""
    title = msgspec.convert(run.facts, Facts).kind
    method = run.settings.method
    kind = KINDS.get(title) or (kind_of(method) if is_method(method) else CLASSIFICATION)
    return msgspec.convert(run.facts | {"kind": kind.title}, kind.facts)


def tidy_name(name: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:NAME_LENGTH]


def without_rows(run: Run) -> Run:
    """Copy a run with its curves and scores, and nothing of any single row. One on built-in data is whole."""
    if run.settings.data != OWN:
        return run
    notes = []
    if run.facts.warnings():
        text = "This run had warnings, which may quote your rows and are not saved. Run it again for them."
        notes.append(Note.warning("warnings-not-saved", text))
    if count := len(run.settings.given_labels):
        text = f"This run was given {count:,} of your labels, which are not saved with it."
        notes.append(Note.warning("labels-not-saved", text))
    return replace(
        run,
        settings=replace(run.settings, given_labels=()),
        facts=type(run.facts)(**_summaries(vars(run.facts)), notes=notes),
        history=list(map(_summaries, run.history)),
        rivals={method: list(map(_summaries, rows)) for method, rows in run.rivals.items()},
    )


def _summaries(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in values.items()
        if name in SUMMARIES or isinstance(value, str | int | float | None)
    }

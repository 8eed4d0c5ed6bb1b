"""A command's files: all are written or none, and none replaces an input, a person's labels or a model."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from tlcore.cli.running import tell
from tlcore.data.domains import Roles
from tlcore.data.export import Content, check_csv_name, check_writable, to_csv, write_all
from tlcore.data.readers import Table, names
from tlcore.data.readers.files import read_sheets
from tlcore.data.readers.table import file_content
from tlcore.data.review import is_review, row_keys
from tlcore.errors import InputError
from tlcore.notes import counted
from tlcore.pipeline.file import TREE, to_bytes

Paths = Sequence[Path | None]  # None for an option that was not given


class Outputs:
    """A command's files. Name them before the work, so that a bad path fails at once; `add`; `write`."""

    def __init__(self, inputs: Paths, tables: Paths, model: Path | None = None, others: Paths = ()) -> None:
        self._model = model and model.expanduser()
        self._paths = [path.expanduser() for path in (*tables, model, *others) if path]
        self._contents: dict[Path, Content] = {}
        self._done: dict[Path, str] = {}
        taken = [path.expanduser() for path in inputs if path]
        for path in self._paths:
            if any(_is_same_file(path, other) for other in taken):
                raise InputError(
                    f"{path} is already an input or an output, and would be lost. Name another file."
                )
            check_writable(path)
            _check_replaceable(path, path == self._model)
            taken.append(path)
        for path in filter(None, tables):
            check_csv_name(path)

    def protect_labels(self, roles: Roles | None, rows: pd.DataFrame) -> None:
        """Refuse to replace a file that has labels which the input's `rows` lack."""
        if roles is None:
            return
        column = roles.label
        is_labelled = _filled(rows, column)
        for path in filter(Path.exists, self._paths):
            if not _is_predictions(path):
                if any(_filled(table.frame, column).any() for table in _tables(path)):
                    raise _holds_labels(path, column)
            elif not is_labelled.all() and column in _header(path):
                for table in _tables(path):
                    shared = [name for name in rows if name in table.frame and name != column]
                    earlier = set(row_keys(table.frame.loc[_filled(table.frame, column), shared]))
                    typed_in = earlier.difference(row_keys(rows.loc[is_labelled, shared]))
                    if typed_in.intersection(row_keys(rows.loc[~is_labelled, shared])):
                        raise _holds_labels(path, column)

    def add(self, path: Path, content: Content, what: str) -> None:
        self._contents[path] = content
        self._done[path] = f"Wrote {what} to {path}."

    def add_table(self, path: Path, table: pd.DataFrame | Iterable[pd.DataFrame], what: str) -> None:
        """Add a table, or its parts, which are made one at a time as they are written."""

        def parts() -> Iterator[bytes]:
            count = 0
            for number, part in enumerate([table] if isinstance(table, pd.DataFrame) else table):
                count += len(part)
                yield to_csv(part).partition(b"\r\n")[2] if number else to_csv(part)
            one = re.sub(r"s\b", "", what, count=1)  # such as "row to review"
            self._done[path] = f"Wrote {counted(count, one, what)} to {path}."

        self.add(path, parts(), what)

    def add_model(self, path: Path, model: Any) -> None:
        """Add a model, which is a stored part."""
        self.add(path, to_bytes(model), "the model")

    def write(self) -> None:
        for path in self._paths:  # someone may have filled one in during the run
            _check_replaceable(path, path == self._model)
        write_all(self._contents)
        tell(*self._done.values())


def _is_same_file(one: Path, other: Path) -> bool:
    """Compare two paths. On Windows and macOS, two names of a file may also differ in case."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _check_replaceable(path: Path, by_model: bool) -> None:
    if not path.exists() or _is_predictions(path):  # whose labels are copies of the input's
        return
    if _is_model(path):
        if not by_model:
            raise InputError(f"{path} is a saved model, and would be lost. Name another file.")
        return
    for table in _tables(path):
        for column in table.columns:
            if column.casefold() in names.LABEL and _filled(table.frame, column).any():
                raise _holds_labels(path, column, is_review(table.columns))


def _holds_labels(path: Path, column: str, is_reviewed: bool = False) -> InputError:
    use = f" To learn from them, give it to classify as --labels {path}." if is_reviewed else ""
    return InputError(
        f"{path} holds labels in its column {column!r}, which would be lost. Name another file.{use}"
    )


def _is_model(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return TREE in archive.namelist()
    return False


def _is_predictions(path: Path) -> bool:
    header = _header(path)
    return "prediction" in header and not is_review(header)


def _header(path: Path) -> list[str]:
    """Read a CSV file's header, without the cost of reading the rest."""
    try:
        return read_sheets(_first_line(path) + b"-", path.name)[0].columns
    except (InputError, IndexError):
        return []


def _tables(path: Path) -> list[Table]:
    try:
        return read_sheets(file_content(path), path.name)
    except (OSError, InputError) as error:
        header = _first_line(path).replace(b"\0", b"").lower()  # UTF-16 too
        if b"label" in header and not _is_predictions(path):  # a slip in one line must not cost the rest
            raise InputError(f"{path} may hold labels, which would be lost. Name another file.") from error
        return []


def _first_line(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.readline()
    return b""


def _filled(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[column].str.strip() != "" if column in rows else pd.Series(False, rows.index)

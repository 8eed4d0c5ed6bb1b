"""The review file: rows that a person labels in a spreadsheet and hands back.

A line has a `label`, the row's own cells, its number (`row`) and a checksum of its cells (`check`).
"""

import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainTask
from tlcore.data.readers.table import Table
from tlcore.errors import InputError
from tlcore.notes import Notes, listed, shown

LABEL = "label"
ROW = "row"
CHECK = "check"
RENAMED = " (input)"  # follows the name of a user's column that has one of those names
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?", re.ASCII)


def review_table(task: DomainTask, labels: Mapping[int, str]) -> pd.DataFrame:
    """List the target's rows at those places, with no prediction to sway the user and no held-out label."""
    rows = _target_cells(task).iloc[list(labels)]
    numbers = [place + 1 for place in labels]
    table = rows.set_axis(list(_headings(rows)), axis=1).assign(**{ROW: numbers, CHECK: _checks(rows)})
    table.insert(0, LABEL, list(labels.values()))
    return table.reset_index(drop=True)


def is_review(columns: Collection[str]) -> bool:
    return {LABEL, CHECK} <= {column.casefold() for column in columns}


def holds_review(table: Table) -> bool:
    """Tell a review file from a table of data, which may have columns of the same names."""
    return is_review(table.columns) and table.frame[table.find(CHECK)].str.fullmatch("x[0-9a-f]{8}").any()


def read_reviews(files: Sequence[Sequence[Table]], task: DomainTask) -> tuple[dict[int, str], Notes]:
    """Read labels by place among the target's rows, with notes. A later file corrects an earlier one.

    A file is the list of its sheets.
    """
    target = _Target(task)
    notes = Notes()
    labels = task.data.labels[task.target_rows]
    known = {place: _Answer(label, "the input") for place, label in enumerate(labels) if label}
    reviewed = {}
    for sheets in files:
        for place, answer in _read_file(sheets, target, notes).items():
            if known.get(place, answer).label != answer.label:
                notes.warning("label-replaced", f"{answer} contradicts {known[place]}, and replaces it.")
            known[place] = answer
            reviewed[place] = answer.label
    return reviewed, notes


def row_keys(rows: pd.DataFrame) -> Iterator[tuple[str | Decimal, ...]]:
    """Give keys that are equal for rows that differ only in how they were saved."""
    return zip(*(map(_plain, column.tolist()) for _, column in rows.items()), strict=True)


@dataclass(frozen=True)
class _Answer:
    label: str
    where: str

    def __str__(self) -> str:
        return f"{shown(self.label)} in {self.where}"


@dataclass(frozen=True)
class _Line:
    where: str
    label: str
    row: str
    check: str
    cells: dict[str, str]  # by the input's name for the column


def _read_file(sheets: Sequence[Table], target: "_Target", notes: Notes) -> dict[int, _Answer]:
    answers: dict[int, _Answer] = {}
    for table in sheets:
        if table.find(LABEL) is None:
            if len(sheets) == 1:
                raise InputError(f"{table.name} has no column 'label'. Fill in the file that --review wrote.")
            notes.warning("sheet-unused", f"{table.name} has no column 'label', so nothing in it is used.")
            continue
        notes += table.notes
        for line in target.lines_of(table):
            if not line.label.strip():
                target.check_order(line)
            elif not (line.row or line.check or any(line.cells.values()) or target.classes_like(line.label)):
                notes.remark("remark-skipped", f"{line.where}: skipped the remark {shown(line.label)}.")
            else:
                place = target.place_of(line)
                answer = _Answer(target.class_of(line), line.where)
                if answers.setdefault(place, answer).label != answer.label:
                    raise InputError(f"One row has two labels: {answers[place]}, and {answer}. Keep one.")
    if not answers:
        name = sheets[0].name if sheets else "the file"
        raise InputError(f"The column label of {name} is empty. Fill it in, for some rows at least.")
    return answers


class _Target:
    """Finds the row and the class that a line means, also in an input that was reordered or changed."""

    def __init__(self, task: DomainTask) -> None:
        self.name = task.target
        self.classes = task.data.classes
        self.rows = _target_cells(task)
        self._cells = self.rows.to_dict("list")
        self._values = cache(lambda column: set(map(_plain, self._cells[column])))
        self._by_check = cache(lambda columns: self.rows.groupby(_checks(self.rows[list(columns)])).indices)
        self._found: dict[tuple[object, str], int] = {}  # by a line's row and check

    def lines_of(self, table: Table) -> Iterator[_Line]:
        headings = {table.find(heading): own for heading, own in _headings(self.rows).items()}
        ours = [table.find(name) for name in (LABEL, ROW, CHECK)]
        for number, cells in enumerate(table.frame.to_dict("records")):
            label, row, check = (cells.get(name, "") for name in ours)
            own = {headings[name]: cell for name, cell in cells.items() if name in headings}
            yield _Line(table.where(number), label, row.strip(), check.strip(), own)

    def classes_like(self, label: str) -> list[str]:
        if label.strip() in self.classes:
            return [label.strip()]
        return [name for name in self.classes if _plain(name) == _plain(label)]

    def class_of(self, line: _Line) -> str:
        if len(fitting := self.classes_like(line.label)) == 1:
            return fitting[0]
        if fitting:
            raise InputError(f"{line.where}: {line.label!r} could be {listed(fitting)}. Spell it exactly.")
        raise InputError(
            f"{line.where}: there is no class {line.label!r}. The classes are {listed(self.classes, 20)}."
        )

    def check_order(self, line: _Line) -> list[int]:
        """Find the rows that have the line's checksum. Refuse a line that holds another row's cell.

        A cell that is no row's was edited, or rewritten by a spreadsheet, and tells nothing.
        """
        found = (self._by_check(tuple(columns)).get(line.check, ()) for columns in (line.cells, self.rows))
        places = list(map(int, next(filter(len, found), ())))
        strays = [self._stray_column(line, place) for place in places]
        if places and None not in strays:
            raise InputError(
                f"{line.where}: its cell in the column {strays[0]!r} belongs to another row than its check "
                "does, as when a spreadsheet sorts only some of the columns. Undo that sort. Or, if each "
                "label does stand beside its own row's cells, delete the columns row and check."
            )
        return [place for place, stray in zip(places, strays, strict=True) if stray is None]

    def place_of(self, line: _Line) -> int:
        places = self.check_order(line) or self._with_cells(line)
        if not places:
            row = f"row {line.row}, nor any other row," if line.row else "a row"
            raise InputError(
                f"{line.where}: this is not {row} of the target {self.name!r}. Give the files and "
                "the target that the labels were made for. If the row has left the input, delete its line."
            )
        # Among rows that are alike, lines of different numbers get different rows.
        key = _plain(line.row) or line.where, line.check
        if self._found.get(key) not in places:
            taken = set(self._found.values())
            self._found[key] = min(places, key=lambda place: (place in taken, place + 1 != key[0]))
        return self._found[key]

    def _stray_column(self, line: _Line, place: int) -> str | None:
        """Find a column in which the line has not that row's cell, but another row's."""
        for column, cell in line.cells.items():
            if (
                cell.strip()
                and not _agrees(cell, self._cells[column][place])
                and _plain(cell) in self._values(column)
            ):
                return column
        return None

    def _with_cells(self, line: _Line) -> list[int]:
        if 2 * len(line.cells) <= len(self.rows.columns):  # too few to tell a row from another domain's
            return []
        places = list(range(len(self.rows)))
        for column, cell in line.cells.items():
            places = [place for place in places if _agrees(cell, self._cells[column][place])]
        if len(set(row_keys(self.rows.iloc[places]))) > 1:
            raise InputError(
                f"{line.where}: its cells fit {len(places):,} different rows of the target {self.name!r}. "
                "Give the files that the labels were made for, and keep the column check."
            )
        return places


def _target_cells(task: DomainTask) -> pd.DataFrame:
    rows = task.data.rows.iloc[task.target_rows]
    roles = task.data.roles
    return (rows.drop(columns=roles.label, errors="ignore") if roles else rows).astype(str).fillna("")


def _headings(rows: pd.DataFrame) -> dict[str, str]:
    """Map each column's name in a review file to its own."""
    headings = {}
    for column in rows:
        heading = column
        while heading.casefold() in (LABEL, ROW, CHECK) or (heading != column and heading in rows):
            heading += RENAMED
        headings[heading] = column
    return headings


def _checks(rows: pd.DataFrame) -> np.ndarray:
    """Compute each row's checksum. The letter keeps a spreadsheet from reading one as a number."""
    return np.array([f"x{zlib.crc32(ascii(cells).encode()):08x}" for cells in rows.to_numpy().tolist()])


def _plain(cell: str) -> str | Decimal:
    """Undo what a spreadsheet or a hurried hand made of a cell: 007 is 7, and TRUE is true."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


def _agrees(saved: str, own: str) -> bool:
    """Compare two cells. A spreadsheet saves a number with only the digits that it shows."""
    one = _plain(saved)
    other = _plain(own)
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return 2 * abs(one - other) <= Decimal(10) ** int(one.as_tuple().exponent)
    return one == other

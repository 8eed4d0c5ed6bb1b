"""A user's file as cells of text: the options that it was read with, and what its columns look like."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.features.cells import Origin, loose_numbers, plain_numbers, read_categories, sampled
from tlcore.features.schema import ID, NUMBER, kind_of
from tlcore.notes import Note, Notes, listed

MEGABYTE = 2**20
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_WORKBOOK_BYTES = 300 * MEGABYTE  # of XML, which is slow to read
MAX_PARQUET_BYTES = 1000 * MEGABYTE
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
MAX_DOMAINS = 50
MAX_CLASSES = 100


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB a file. "
            "Keep fewer rows or columns, or save it as Parquet."
        )


def file_content(path: Path) -> bytes:
    """Read a file, unless it is too large."""
    check_file_size(path.name, path.stat().st_size)
    return path.read_bytes()


def check_unpacked_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than the limit of {limit // MEGABYTE:,} MB. "
            "Keep fewer rows or columns, or save it as CSV."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer columns."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CELLS:,} cells. Keep fewer rows or columns."
        )


SCALE_STEPS = 11  # the most that a scale of stars or marks has: 0 to 10
# The separators that have a name. With "none", a line is one cell.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "::": "::", "space": " ", "none": ""}


@dataclass(frozen=True)
class TableOptions:
    """How to read a file. None asks for a guess; in a table that was read, the option played no part."""

    separator: str | None = None  # the characters, or their name in SEPARATORS
    header: bool | None = None
    quoting: bool | None = None  # whether double quotes wrap cells, or are plain text
    encoding: str | None = None
    decimal: str | None = None  # "." or ","; it settles numbers such as 1,234 and 1.234
    sheet: str | None = None
    member: str | None = None  # the table's path in a zip
    day_first: bool | None = None  # it settles dates such as 01/02/2024


@dataclass(frozen=True, eq=False)
class Grid:
    """What a format's reader finds: every cell, titles and empty rows included."""

    cells: pd.DataFrame  # text; the index is each row's line or row in the file, from 0
    options: TableOptions = TableOptions()  # those that the format's reader has settled
    widths: np.ndarray | None = None  # the cells that each row had before padding, in a text file
    is_named: bool = False  # whether the format itself names the columns of `cells`
    unit: str = "row"
    notes: Notes = field(default_factory=Notes)
    sheets: dict[str, pd.DataFrame] = field(default_factory=dict)  # all of a workbook's, as parsed
    sparse: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame  # exact text in file order; an empty cell is ""
    options: TableOptions
    lines: np.ndarray  # where in the file each row starts, from 1
    unit: str = "line"  # or "row"
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()  # a workbook's choices for `options.sheet`
    sparse: bool = False  # whether a column that it lacks is all zeros

    @property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    @property
    def file(self) -> str:
        """The name that it was read by. A table in a zip is called by both."""
        return self.name.removesuffix(f"/{self.options.member}")

    @property
    def origin(self) -> Origin:
        return Origin(self.where, self.options.decimal, self.options.day_first, self.options.separator == ";")

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def find(self, column: str) -> str | None:
        """Give the table's own spelling of a column name, if it has that column."""
        if column in self.frame:
            return column
        return next((own for own in self.columns if own.casefold() == column.strip().casefold()), None)

    def require(self, column: str, setting: str) -> str:
        if (own := self.find(column)) is None:
            message = f"{self.name} has no column {column!r}. Its columns are: {listed(self.columns, 20)}."
            raise InputError(message, setting)
        return own

    def sample(self) -> pd.DataFrame:
        """Take rows from all over the file to guess from, in file order."""
        return self.frame.iloc[sampled(len(self.frame))]


@dataclass(frozen=True, eq=False)
class Profile:
    """What the values of a column look like, for guessing its role."""

    cells: pd.Series
    kind: str

    @cached_property
    def codes(self) -> np.ndarray:
        """A number for each cell, equal for cells of one value. It is -1 for a blank, ? or NA."""
        numbers = plain_numbers(self.cells)  # a feature table has thousands of these
        return pd.factorize(read_categories(self.cells) if numbers is None else numbers)[0]

    @cached_property
    def values(self) -> np.ndarray:
        """The cells that are numbers, in order."""
        numbers = loose_numbers(self.cells)
        return numbers[np.isfinite(numbers)]

    @property
    def distinct(self) -> int:
        return self.codes.max() + 1

    @property
    def given(self) -> int:
        return (self.codes >= 0).sum()

    @property
    def length(self) -> float:
        """The length of the average cell that is not blank."""
        return 0.0 if self.numeric or not self.given else self.cells[self.codes >= 0].str.len().mean()

    @property
    def numeric(self) -> bool:
        return len(self.values) > 0 and (
            self.kind == NUMBER or (self.kind == ID and len(self.values) == self.given)
        )

    @property
    def whole(self) -> bool:
        return self.numeric and not (self.values % 1).any()

    @property
    def categorical(self) -> bool:
        return 0 < self.distinct <= min(MAX_CLASSES, max(2, self.given / 2))

    @property
    def has_classes(self) -> bool:
        """Whether it holds a few words, or fewer whole numbers than a measurement has."""
        is_short = not self.numeric or (self.whole and self.distinct <= SCALE_STEPS)
        return self.categorical and self.distinct > 1 and is_short


def profile_columns(frame: pd.DataFrame, kinds: Mapping[str, str] | None = None) -> dict[str, Profile]:
    """Profile each column. `kinds` are those that a person set."""
    return {
        name: Profile(cells, (kinds or {}).get(name) or kind_of(cells))
        for name, cells in frame.fillna("").items()
    }

"""What each column of a table is: its role, its kind, and how its cells are read.

A schema is inferred once, from values alone, for a file and for a DataFrame alike. A model keeps it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.features.cells import (
    LARGEST,
    Origin,
    distinct_texts,
    guess_day_first,
    guess_decimal,
    loose_dates,
    loose_numbers,
    plain_numbers,
    quick_numbers,
    read_categories,
    read_dates,
    read_numbers,
    sampled,
)
from tlcore.features.words import UNSPACED
from tlcore.methods.shared.problem import CATEGORY, DATE, NUMBER, TEXT
from tlcore.methods.shared.stored import stored
from tlcore.notes import Notes, listed

ID = "id"
KINDS = (NUMBER, CATEGORY, DATE, TEXT, ID)
# The roles. Older models also list their "label" and "domain".
FEATURE = "feature"
UNUSED = "unused"

MOSTLY = 0.9  # of a column's cells or values. A stray word does not count against it, so that it is named
YES_NO = (("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("0", "1"))
_SENTENCE = rf"\S+\s+\S+\s+\S+\s+\S|[{UNSPACED}]{{8}}"
_PHRASE = rf"[^\s0-9]\s+[^\s0-9]|[{UNSPACED}]{{2}}"
_ADVICE = "Correct it, or give the column another kind."
_FRAME = Origin()
_OTHER_READINGS = {
    CATEGORY: "their few, scattered values may be codes",
    DATE: "they may be days as a spreadsheet counts them",
}

IDS = "they are ids, whose values hardly repeat"
ONE_VALUE = "they hold one value"


@stored("column")
class Column:
    kind: str
    role: str = FEATURE
    reason: str = ""  # why it is unused, if no person chose that
    is_chosen: bool = False  # whether a person set its kind
    day_first: bool | None = None  # of dates
    yes_no: tuple[str, str] | None = None  # of a category that is one of YES_NO; new rows may use another


@stored("schema")
class Schema:
    columns: dict[str, Column]  # in the table's order
    decimal: str | None = None  # the mark that settles 1.234 and 1,234, where new rows do not

    def __sklearn_clone__(self) -> Self:
        return self

    def features(self, kind: str | None = None) -> list[str]:
        """List the columns that a model learns from, or those of one kind."""
        return [name for name, c in self.columns.items() if c.role == FEATURE and kind in (None, c.kind)]

    def without(self, reasons: Mapping[str, str]) -> "Schema":
        unused = {name: replace(self.columns[name], role=UNUSED, reason=why) for name, why in reasons.items()}
        return replace(self, columns=self.columns | unused)

    def parse(self, table: pd.DataFrame, origin: Origin = _FRAME) -> pd.DataFrame:
        """Read the features as floats, categoricals, datetimes and text. Parsing twice changes nothing."""
        names = self.features()
        numeric = self.features(NUMBER)
        others = {
            name: self._parsed(table[name], origin) for name in names if self.columns[name].kind != NUMBER
        }
        numbers = pd.DataFrame(self._numbers(table[numeric], origin), table.index, numeric, copy=False)
        return pd.concat([numbers, pd.DataFrame(others, table.index)], axis=1)[names] if others else numbers

    def _numbers(self, table: pd.DataFrame, origin: Origin) -> np.ndarray:
        decimal = origin.decimal or guess_decimal(table)
        if decimal is None and not (origin.has_semicolons and self.decimal == "."):
            decimal = self.decimal
        origin = replace(origin, decimal=decimal)
        if (values := quick_numbers(table, origin)) is not None:
            return values
        return np.array([read_numbers(table[name], origin, "features", _ADVICE) for name in table]).T

    def _parsed(self, cells: pd.Series, origin: Origin) -> Any:
        column = self.columns[cells.name]
        if column.kind == DATE:
            return read_dates(cells, origin, column.day_first)
        if column.kind == TEXT:
            return cells
        values = read_categories(cells)
        if column.yes_no and _yes_no(values):
            spellings = {word: column.yes_no[pair.index(word)] for pair in YES_NO for word in pair}
            return pd.Categorical(values.map(spellings))
        return values


def infer_schema(
    table: pd.DataFrame, kinds: Mapping[str, str], origin: Origin = _FRAME, file_starts: Sequence[int] = ()
) -> tuple[Schema, Notes]:
    """Make every column a feature, unless its values teach nothing. Note those, and any doubtful kinds.

    `kinds` are those that a person set. `file_starts` are the rows at which a further file begins.
    """
    columns = {}
    notes = Notes()
    doubtful: dict[str, list[str]] = {}
    for name, cells in table.items():
        column = Column(kinds.get(name) or kind_of(cells, file_starts), is_chosen=name in kinds)
        is_called_text = name.lower() == "text" and cells.dtype == "str" and not column.is_chosen
        if is_called_text and column.kind in (CATEGORY, ID):
            column = Column(TEXT)  # however short its cells are
        elif column.kind == ID:
            column = replace(column, role=UNUSED, reason="" if column.is_chosen else IDS)
        elif column.kind == CATEGORY:
            values = read_categories(cells)
            column = replace(column, yes_no=_yes_no(values))
            if len(values.unique()) == 1:
                column = replace(column, role=UNUSED, reason=ONE_VALUE)
        elif column.kind == DATE and cells.dtype.kind != "M":
            own = guess_day_first(distinct_texts(cells)[1])
            column = replace(column, day_first=own if origin.day_first is None else origin.day_first)
        elif column.kind == NUMBER and not column.is_chosen and (other := _other_reading(cells)):
            doubtful.setdefault(other, []).append(name)
        columns[name] = column
    note_left_out({name: column.reason for name, column in columns.items()}, notes)
    for kind, names in doubtful.items():
        notes.remark(
            "doubtful-kind",
            f"Read as quantities, though {_OTHER_READINGS[kind]}: {listed(names, 10)}. If so, set the "
            f'kind on the Data page, or give --kind "{names[0]}={kind}" (in Python, kinds).',
        )
    decimal = origin.decimal or guess_decimal(table[Schema(columns).features(NUMBER)])
    return Schema(columns, decimal), notes


def check_kinds(kinds: Mapping[str, str], columns: Sequence[str]) -> None:
    for name, kind in kinds.items():
        if name not in columns:
            message = f"There is no column {name!r} to give a kind. There are: {listed(columns, 20)}."
            raise InputError(message, "kinds")
        if kind not in KINDS:
            raise InputError(f"The kind of {name!r} must be one of {listed(KINDS)}, not {kind!r}.", "kinds")


def kind_of(cells: pd.Series, file_starts: Sequence[int] = ()) -> str:
    if isinstance(cells.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(cells):
        return CATEGORY
    if cells.dtype.kind == "M":
        return DATE
    if (numbers := plain_numbers(cells)) is not None:
        return _number_or_id(numbers, file_starts)
    all_codes, texts = distinct_texts(cells)
    codes = all_codes[texts.notna().iloc[all_codes]]
    given = texts.iloc[codes[sampled(len(codes))]].reset_index(drop=True)

    def mostly(fits: Any) -> bool:
        return max(fits.mean(), fits[~given.duplicated()].mean()) > MOSTLY

    if given.empty:
        return NUMBER
    if mostly(np.isfinite(numbers := loose_numbers(given))):
        return NUMBER if (numbers % 1).any() else _number_or_id(loose_numbers(texts)[all_codes], file_starts)
    if mostly(loose_dates(given, guess_day_first(given)).notna()):
        return DATE
    repeats = texts.str.lower().nunique() <= max(2, len(codes) / 2)
    if given.str.contains(_SENTENCE if repeats else f"{_SENTENCE}|{_PHRASE}").mean() > 0.5:
        return TEXT
    return CATEGORY if repeats else ID


def _number_or_id(numbers: np.ndarray, file_starts: Sequence[int]) -> str:
    """Tell ids from numbers. Row numbers may start again in each file."""
    return ID if _are_ids(numbers) or all(map(_are_ids, np.split(numbers, file_starts))) else NUMBER


def _are_ids(numbers: np.ndarray) -> bool:
    """Tell whether whole numbers never repeat, where measurements in so narrow a range surely would."""
    if len(numbers) < 4 or (numbers != numbers.round()).any() or np.abs(numbers).max() > LARGEST:
        return False
    span = np.ptp(numbers) + 1
    repeats_by_chance = len(numbers) ** 2 / (2 * span)
    return (repeats_by_chance > 7 or span == len(numbers)) and len(pd.unique(numbers)) == len(numbers)


def _other_reading(cells: pd.Series) -> str | None:
    """Tell what else whole numbers may be. Codes are of one length and recur, and leave wide gaps."""
    numbers = plain_numbers(cells)
    if numbers is None or len(values := pd.unique(numbers[~np.isnan(numbers)])) < 3:
        return None
    if (values != values.round()).any() or not 0 < values.min() <= values.max() < LARGEST:
        return None
    if values.max() < 10 * values.min() and 3 * len(values) < min(len(numbers), np.ptp(values)):
        return CATEGORY
    return DATE if values.min() > 36_500 and values.max() < 51_000 else None  # the years 2000 to 2040


def _yes_no(values: pd.Categorical) -> tuple[str, str] | None:
    """Give the spelling of a column that holds only yes and no. Its files may each have another."""
    found = set(values.categories)
    pairs = [pair for pair in YES_NO if found & set(pair)]
    # Of two spellings, one must be whole: "f" and "n" alone may be anything.
    is_yes_no = found <= set(chain(*pairs)) and (len(pairs) == 1 or any(set(pair) <= found for pair in pairs))
    return pairs[0] if is_yes_no else None


def note_left_out(reasons: Mapping[str, str], notes: Notes) -> None:
    """Make one note for each reason, given the reason for each column, if it has one."""
    for reason in dict.fromkeys(filter(None, reasons.values())):
        names = [name for name in reasons if reasons[name] == reason]
        notes.remark("columns-left-out", f"Columns left out because {reason}: {listed(names, 10)}.")

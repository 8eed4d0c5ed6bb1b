"""Raw rows as a table of cells, and those cells read as people write categories, numbers and dates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tlcore.errors import InputError
from tlcore.methods.shared.markers import BLANKS
from tlcore.notes import shown

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Origin:
    """What is known of the file that cells come from. The default stands for a DataFrame."""

    where: Callable[[int], str] = lambda row: f"Row {row + 1}"
    decimal: str | None = None
    day_first: bool | None = None
    has_semicolons: bool = False  # as spreadsheets save in the countries where 1.234 is over a thousand

    @property
    def has_decimal_point(self) -> bool:
        return self.decimal == "." or (self.decimal is None and not self.has_semicolons)

    def first_of(self, cells: pd.Series, marked: np.ndarray) -> str:
        """Name the first marked cell, for a message."""
        row = int(marked.argmax())
        return f"{self.where(row)}: {shown(str(cells.iloc[row]))} in the column {cells.name!r}"


def as_table(X: Any) -> pd.DataFrame:
    """Make rows a table whose columns are named by text. A sequence of texts is the one column "text"."""
    if isinstance(X, str):
        raise InputError("Give a list of texts, also if there is only one.")
    if isinstance(X, pd.Series):
        X = X.to_frame("text" if X.name is None else X.name)
    elif not isinstance(X, pd.DataFrame):
        X = pd.DataFrame({"text": list(X)}) if is_texts(X) else pd.DataFrame(X).infer_objects()
    table = X.set_axis(X.columns.map(str), axis=1).reset_index(drop=True)
    if table.columns.has_duplicates:
        raise InputError(f"Two columns are called {table.columns[table.columns.duplicated()][0]!r}.")
    if table.empty:
        raise InputError("There are no rows, or no columns.")
    return table


def is_texts(X: Any) -> bool:
    is_sequence = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_sequence and any(isinstance(cell, str) for cell in X)


def stacked(table: pd.DataFrame) -> pa.ChunkedArray:
    """Chain all columns as text, since pandas is slow to handle thousands of them in turn."""
    chunks: list[pa.Array] = []
    for _, cells in table.items():
        texts = cells if isinstance(cells.dtype, pd.StringDtype) else cells.astype("str")
        chunks += pa.chunked_array(pa.array(texts.array, pa.large_string())).chunks
    return pa.chunked_array(chunks, pa.large_string())


def sampled(count: int) -> np.ndarray:
    """Draw positions from all over so many rows, in order, to guess from."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, SAMPLE_ROWS), replace=False))


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Give each cell's position among the distinct cells, and those as trimmed text, NaN for a blank."""
    is_coded = isinstance(cells.dtype, pd.CategoricalDtype)
    codes, distinct = pd.factorize(cells if is_coded else cells.astype("str"), use_na_sentinel=False)
    texts = pd.Series(distinct).astype("str").str.strip()
    return codes, texts.mask(texts.str.lower().isin(BLANKS))


def read_categories(cells: pd.Series) -> pd.Categorical:
    """Read categories, with one spelling of each value, and NaN for a blank."""
    codes, texts = distinct_texts(cells)
    texts = texts.str.normalize("NFKC").str.strip().str.lower()
    return pd.Categorical(texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True))[codes]


LARGEST = 1e100  # squares and their sums must not overflow
_USUAL_BLANKS = pa.array([*BLANKS, *map(str.upper, BLANKS)])
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_WITH_POINT = rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[, '][0-9]{{3}})+)(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}"
_WITH_COMMA = rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[. '][0-9]{{3}})+)(?:,[0-9]+)?|,[0-9]+){_EXPONENT}"
_TIME = r" *([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))? ?(?:([apAP])[mM])? *"
_SPELLINGS = {
    "[\u2212\u2013]": "-",
    "\u2019": "'",
    r"^([-(]?)[$€£¥] ?| ?[$€£¥]$": r"\1",
    r"^\((.+)\)$|^(.+)-$": r"-\1\2",  # as accountants write negatives
    " ?%$": "e-2",
}


def _readings(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Read each cell with a decimal point, and with a decimal comma. NaN where it has none."""
    texts = _matching(pa.array(cells), "[^A-DF-Za-df-z]+")  # no letter but an exponent's
    texts = pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC"))  # wide digits, fixed spaces
    for written, plain in _SPELLINGS.items():
        texts = pc.replace_substring_regex(texts, written, plain)
    point = pc.replace_substring_regex(_matching(texts, _WITH_POINT), "[, '+]", "")
    comma = pc.replace_substring_regex(_matching(texts, _WITH_COMMA), "[. '+]", "")
    hours = _hours(cells)
    return np.fmax(_floats(point), hours), np.fmax(_floats(pc.replace_substring(comma, ",", ".")), hours)


def _hours(cells: pd.Series) -> np.ndarray:
    """Read times of day and durations, such as 9:41 pm and 1:05:30. NaN for any other cell."""
    is_time = cells.str.fullmatch(_TIME)
    parts = cells[is_time].str.lower().str.extract(_TIME)
    hour, minute, second = parts[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    hours = np.full(len(cells), np.nan)
    hours[is_time] = np.where(parts[3].isna(), hour, hour % 12 + 12 * (parts[3] == "p"))
    hours[is_time] += minute / 60 + second / 3600
    return hours


def _matching(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(texts, f"^(?:{pattern})$"), texts, None)


def _floats(texts: pa.Array) -> np.ndarray:
    return np.array(texts.cast(pa.float64()))


def plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """Read the values, if each cell is blank or a number as programs write it. This is the quick way."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    texts = pa.array(cells.astype("str"))
    for part in (texts[:50], texts):  # a cast that fails is slow, so most words are found out first
        try:
            values = _floats(pc.if_else(pc.is_in(part, _USUAL_BLANKS), None, part))
        except pa.ArrowInvalid:
            return None
    return values


def quick_numbers(table: pd.DataFrame, origin: Origin) -> np.ndarray | None:
    """Read a whole table at once, if `read_numbers` would find nothing to mend or to refuse."""
    types = set(table.dtypes)
    if all(map(pd.api.types.is_numeric_dtype, types)):
        values = table.to_numpy(float, na_value=np.nan)
    elif origin.has_decimal_point and all(isinstance(each, pd.StringDtype) for each in types):
        if (values := plain_numbers(stacked(table).to_pandas())) is None:
            return None
        values = values.reshape(table.shape, order="F")
    else:
        return None
    return None if (np.abs(values) > LARGEST).any() else values


def loose_numbers(cells: pd.Series) -> np.ndarray:
    """Read values that are good enough to guess from. NaN where a cell is no finite number."""
    if (values := plain_numbers(cells)) is None:
        point, comma = _readings(cells.astype("str"))
        values = np.where(np.isnan(point), comma, point)
    return np.where(np.isfinite(values), values, np.nan)


def guess_decimal(table: pd.DataFrame) -> str | None:
    """Give the mark that a sample's unambiguous numbers use, if they agree."""
    written = table.select_dtypes(exclude=["number", "bool"]).iloc[sampled(len(table)), :100]
    point, comma = map(np.isnan, _readings(stacked(written).unique().to_pandas()))
    only_point = (comma > point).any()
    only_comma = (point > comma).any()
    return None if only_point == only_comma else "." if only_point else ","


def read_numbers(cells: pd.Series, origin: Origin, setting: str, advice: str) -> np.ndarray:
    """Read a column's finite values, with NaN for blanks. `advice` ends the message about anything else."""
    if (quick := quick_numbers(cells.to_frame(), origin)) is not None:
        return quick[:, 0]

    codes, texts = distinct_texts(cells)
    point, comma = _readings(texts)
    first, second = (comma, point) if origin.decimal == "," else (point, comma)
    values = np.where(np.isnan(first), second, first)
    if (faults := ~(np.abs(values) <= LARGEST) & texts.notna().to_numpy()).any():
        place = origin.first_of(cells, faults[codes])
        raise InputError(f"{place} is not a finite number, or is too large. {advice}", setting)
    unclear = np.abs(point - comma) > 0  # which NaN is not
    if origin.has_decimal_point:
        unclear &= texts.str.contains(",").to_numpy()
    if origin.decimal is None and unclear.any():
        place = origin.first_of(cells, unclear[codes])
        fix = "Choose the decimal mark (in a DataFrame, give numbers)."
        raise InputError(f"{place} may have a decimal mark or a thousands mark. {fix}", "decimal")
    return values[codes]


PARTS = TIME, WEEKDAY, MONTH, HOUR = "time", "weekday", "month", "hour"
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

_CLOCK = r"(?:(?:,? +|T)\d{1,2}:\d\d[\d:.,]* ?(?:[ap]m)?)?"
_ZONE = r" ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)"
_YEAR_LAST = r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b"
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_WORDED_DAY = rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY}),?[- ]"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|(?:19|20)\d\d-[01]\d"
_DATE = rf"(?i)(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_WORDED_DAY}(?:\d{{4}}|\d\d)){_CLOCK}(?:{_ZONE})?"


def guess_day_first(texts: pd.Series) -> bool | None:
    """Tell whether the day comes before the month, if some date shows it."""
    days_first, days_second = (_places(texts) > 12).sum()
    return None if days_first == days_second else days_first > days_second


def _places(texts: pd.Series) -> pd.DataFrame:
    """Give the day and the month, as ordered, of each distinct date that is written with its year last."""
    days = texts[texts.str.match(_YEAR_LAST)].str.replace(f"^{_YEAR_LAST}.*", r"\1 \2", regex=True)
    return days.drop_duplicates().str.extract(r"(\d+) (\d+)").astype(float)


def loose_dates(texts: pd.Series, day_first: bool | None, *, local: bool = True) -> pd.Series:
    """Read trimmed texts, with NaT for any that is no date. `local` ignores the time zones."""
    texts = texts.where(texts.str.fullmatch(_DATE))
    if local:
        texts = texts.str.replace(rf"(:\d\d[\d.,]*){_ZONE}$", r"\1", regex=True)
    short_year = rf"(?i)^(\d\d?[-/.] ?\d\d?[-/.] ?|{_WORDED_DAY})(\d\d)\b"
    if (is_short := texts.str.match(short_year)).any():
        texts[is_short] = texts[is_short].str.replace(short_year, _with_century, regex=True)
    # With the year first, pandas reads a whole column at once, and never swaps a day with a month.
    texts = texts.str.replace(
        f"^{_YEAR_LAST}", r"\3-\1-\2" if day_first is False else r"\3-\2-\1", regex=True
    )
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    if (worded := dates.isna() & texts.str.contains("[A-Za-z]")).any():
        dates[worded] = pd.to_datetime(texts[worded], format="mixed", errors="coerce", utc=True)
    return dates.dt.tz_localize(None)


def _with_century(date: re.Match) -> str:
    """Take a year of two digits for the latest that has begun."""
    now = pd.Timestamp.now().year
    return f"{date[1]}{now - (now - int(date[2])) % 100}"


def date_order(cells: pd.Series, origin: Origin, known: bool | None = None) -> bool | None:
    """Tell whether the day comes first: by the origin, the dates, or else what is `known`. Or ask."""
    if origin.day_first is not None:
        return origin.day_first
    codes, texts = distinct_texts(cells)
    places = _places(texts)
    if (places > 12).any(axis=None):
        own = guess_day_first(texts)
        return known if own is None else own
    if known is None and len(unclear := places.index[places[0] != places[1]]):
        raise InputError(
            f"{origin.first_of(cells, codes == unclear[0])} may have the day or the month first. Choose "
            "under Format on the Data page, or give --day-first or --month-first (in Python, datetimes).",
            "day_first",
        )
    return known


def read_dates(cells: pd.Series, origin: Origin, day_first: bool | None) -> np.ndarray:
    """Read dates, with NaT for a blank. `day_first` holds unless the origin or the dates say otherwise."""
    if cells.dtype.kind == "M":
        return cells.dt.tz_localize(None).dt.as_unit("us").to_numpy()
    codes, texts = distinct_texts(cells)
    if (numbers := plain_numbers(texts)) is not None:
        dates = _from_numbers(pd.Series(numbers))
    else:
        dates = loose_dates(texts, date_order(cells, origin, day_first))
    if (faults := (dates.isna() & texts.notna()).to_numpy()).any():
        raise InputError(
            f"{origin.first_of(cells, faults[codes])} is no date, or has its day and month in another order "
            "than the rest. Correct it, or give the column another kind.",
            "kinds",
        )
    return dates.to_numpy()[codes]


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """Read a spreadsheet's days, 20240131, or seconds since 1970, which a person has called dates."""
    if numbers.max() < 80_000:  # from 1954 on, so that years and counts are refused
        dates = pd.to_datetime(numbers.where(numbers > 20_000), unit="D", origin="1899-12-30")
    elif numbers.max() < 1e8:
        dates = pd.to_datetime(numbers.map("{:.0f}".format), format="%Y%m%d", errors="coerce")
    else:
        dates = pd.to_datetime(numbers.where(numbers.abs() < 9e9), unit="s")
    return dates.dt.as_unit("us")


def in_days(dates: pd.Series) -> pd.Series:
    return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "D")  # nanoseconds would end in 2262


def date_parts(dates: pd.Series) -> dict[str, pd.Series]:
    """Split dates into the time in days, which is a number, and three categories."""

    def named(numbers: pd.Series, names: list[str]) -> pd.Series:
        return numbers.map(dict(enumerate(names))).astype(pd.CategoricalDtype(names))

    return {
        TIME: in_days(dates),
        WEEKDAY: named(dates.dt.day_of_week, _WEEKDAYS),
        MONTH: named(dates.dt.month - 1, _MONTHS),
        HOUR: named(dates.dt.hour, [f"{hour:02}" for hour in range(24)]),
    }

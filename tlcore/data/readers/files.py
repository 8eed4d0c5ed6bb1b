"""The one door for a user's table, whatever its format.

Each format gives cells of text, as a CSV file of the same table would hold them.
"""

import datetime
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import arff
import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import SheetVisibleEnum

from tlcore.data.export import unescaped
from tlcore.data.readers.archives import table_members, unpack
from tlcore.data.readers.delimited import read_delimited
from tlcore.data.readers.layout import find_table
from tlcore.data.readers.table import (
    MAX_CELLS,
    MAX_PARQUET_BYTES,
    MAX_WORKBOOK_BYTES,
    Grid,
    Table,
    TableOptions,
    check_shape,
    check_unpacked_size,
)
from tlcore.errors import InputError
from tlcore.features.cells import guess_decimal
from tlcore.notes import listed

_REFUSED = {
    rb"BZh.1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "is packed, but not as zip or gz. Unpack it",
    rb"%PDF-": "is a PDF document, not a table. Save the table as CSV or xlsx",
    rb"\x80[\x04\x05]\x95": "is a pickle, which can run code and is never opened. Save it as CSV or Parquet",
}
# How each format starts. That counts for more than the extension, which is often wrong.
_WORKBOOKS = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")  # a zip, an empty zip, and xls
_GUESS = TableOptions()

BATCH_ROWS = 20_000  # of JSON, whose limits are checked after each batch
# Numbers stay as they were written, so that long ids are exact. pandas writes NaN for a blank.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda word: "" if word == "NaN" else word, strict=False
)

Reader = Callable[[bytes, str, TableOptions], list[Table]]  # from a file's content and name


def read_table(content: bytes, name: str, options: TableOptions = _GUESS) -> Table:
    """Read separated text, a workbook, JSON, Parquet, ARFF or svmlight, also from a zip or a gz."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.", "decimal")
    content, member = unpack(content, name, options.member)
    name = f"{name}/{member}" if member else name
    table = find_table(_read_grid(content, name, options), name)
    decimal = options.decimal or guess_decimal(table.frame)
    settled = replace(table.options, decimal=decimal, member=member, day_first=options.day_first)
    return replace(table, options=settled)


def read_tables(content: bytes, name: str, options: TableOptions = _GUESS) -> list[Table]:
    """Read every table of a zip, or else the file's one."""
    if options.member or not (members := table_members(content)):
        return [read_table(content, name, options)]
    return [read_table(content, name, replace(options, member=member)) for member in members]


def read_sheets(content: bytes, name: str) -> list[Table]:
    """Read a file of labels, where no line may go unread: every sheet, with no row taken for a comment."""
    content, _ = unpack(content, name, None)
    first = _read_grid(content, name, TableOptions(header=True))
    if len(first.sheets) < 2:
        return [find_table(first, name, every_row=True)]
    return [
        find_table(_sheet_grid(first.sheets, title, name, True), f"{name}, sheet {title!r}", every_row=True)
        for title, sheet in first.sheets.items()
        if (sheet != "").any(axis=1).sum() > 1
    ]


def _read_grid(content: bytes, name: str, options: TableOptions) -> Grid:
    for signature, refusal in _REFUSED.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(f"{name} {refusal}.")
    if content.startswith(_WORKBOOKS):
        return _read_workbook(content, name, options)
    if content.startswith(b"PAR1\x15") or name.lower().endswith(".parquet"):
        return _read_parquet(content, name)
    text, encoding = _decode(content, name, options.encoding)
    by_name = _read_json if name.lower().endswith((".json", ".jsonl", ".ndjson")) else None
    if read := next((read for start, read in _RECORDS.items() if re.match(start, text)), by_name):
        return replace(read(text, name), options=TableOptions(encoding=encoding))
    return read_delimited(text, name, replace(options, encoding=encoding))


def _decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """Give the text with plain line ends, and its encoding."""
    if not encoding:  # all of it is read, as the first accent may be on the last line
        guess = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True, compat_names=False)
        encoding = guess["encoding"]
    if encoding is None:
        message = f"{name} does not look like text. Save it as CSV (UTF-8) or xlsx, or name its encoding."
        raise InputError(message, "encoding")
    try:
        text = content.decode(encoding)
        text.encode()  # some codecs let through half characters, which no table can hold
    except (LookupError, ValueError) as error:
        message = f"{name} cannot be read as {encoding!r}. Choose another encoding, such as utf-8 or cp1252."
        raise InputError(message, "encoding") from error
    # Old Windows programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\x1a\x00").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _read_workbook(content: bytes, name: str, options: TableOptions) -> Grid:
    """Read one sheet of an xlsx, xls or ods file: the one that `options` names, or else the likeliest."""
    try:
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_unpacked_size(name, sum(part.file_size for part in parts), MAX_WORKBOOK_BYTES)
        book = pd.ExcelFile(io.BytesIO(content), engine="calamine")
        sheets = pd.read_excel(book, sheet_name=None, header=None, dtype=object, na_filter=False)
    except InputError:
        raise
    except Exception as error:  # a file fails in zipfile or in calamine, each in its own way
        raise InputError(
            f"{name} is damaged, has a password, or is neither a workbook nor a zip of tables alone. "
            "Download it again, or save it as plain xlsx or CSV."
        ) from error
    hidden = [each.name for each in book.book.sheets_metadata if each.visible != SheetVisibleEnum.Visible]
    chosen = options.sheet or max(sheets, key=lambda title: title not in hidden and _fullness(sheets[title]))
    if chosen not in sheets:
        raise InputError(f"{name} has no sheet {chosen!r}. Its sheets are: {listed(sheets, 20)}.", "sheet")
    grid = _sheet_grid(sheets, chosen, name, options.header)
    if options.sheet is None and (others := [title for title in sheets if title != chosen]):
        grid.notes.remark("sheet-chosen", f"{name}: read the sheet {chosen!r}, and not {listed(others)}.")
    return grid


def _sheet_grid(sheets: dict[str, pd.DataFrame], title: str, name: str, header: bool | None) -> Grid:
    check_shape(name, *sheets[title].shape)
    cells = sheets[title].map(_cell_text).astype("str").apply(unescaped)
    return Grid(cells, TableOptions(header=header, sheet=title), sheets=sheets)


def _fullness(sheet: pd.DataFrame) -> int:
    """Rank the data above a cover page or a summary. All tables of 50 rows or more rank alike."""
    return min((sheet != "").sum(axis=1).clip(upper=2).sum(), 100)


def _cell_text(value: Any) -> str:
    """Write a workbook's cell as a spreadsheet shows it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and abs(value) >= 1e15:  # Excel keeps 15 digits, so this one was rounded
        return str(float(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).replace("\r\n", "\n")


def _read_parquet(content: bytes, name: str) -> Grid:
    """Read the columns that hold text or numbers."""
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        stored = file.metadata
        check_shape(name, stored.num_rows, stored.num_columns)
        size = sum(stored.row_group(group).total_byte_size for group in range(stored.num_row_groups))
        check_unpacked_size(name, size, MAX_PARQUET_BYTES)
        # A repeated text is stored once, so it is read once and its copies are counted before they are made.
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=range(stored.num_columns)).read(
            use_threads=False
        )
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{name} is damaged, or is not a Parquet table. Save it again, or as CSV."
        ) from error
    size = sum(_unpacked_size(chunk) for column in table.columns for chunk in column.chunks)
    check_unpacked_size(name, size, MAX_PARQUET_BYTES)
    names = table.column_names
    texts = {}
    for place, column in enumerate(table.columns):
        with suppress(pa.ArrowException):  # lists, records, and bytes that are no text
            texts[place] = _column_text(column).to_pandas()
    cells = pd.DataFrame(texts).rename(columns=dict(enumerate(names)))
    grid = Grid(cells, is_named=True)
    if others := [column for column in names if column not in cells]:
        grid.notes.remark(
            "unreadable-columns", f"{name}: left out what is neither text nor numbers: {listed(others)}."
        )
    return grid


def _unpacked_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0


def _column_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_float16(column.type):  # which Arrow cannot compute with
        column = column.cast(pa.float32())
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        # pandas stores whole numbers as floats when one is missing.
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e15))).as_py():
            column = column.cast(pa.int64())
    return column.cast(pa.large_string()).fill_null("")


def _read_json(text: str, name: str) -> Grid:
    """Read an array of objects, or an object a line."""
    if text.lstrip().startswith("["):
        unit = "row"
        records: Iterator[tuple[int, Any]] = enumerate(_decoded(text, name, 0))
    else:
        unit = "line"
        lines = enumerate(text.split("\n"))
        records = ((number, _decoded(line, name, number)) for number, line in lines if line.strip())
    parts = [pd.DataFrame()]
    keys = set[str]()
    while batch := {n: _cells(each, f"{name}, {unit} {n + 1}") for n, each in islice(records, BATCH_ROWS)}:
        keys.update(*batch.values())
        check_shape(name, sum(map(len, parts)) + len(batch), len(keys))
        try:
            parts.append(pd.DataFrame(list(batch.values()), list(batch), dtype="str"))
        except UnicodeError as error:
            raise InputError(f"{name} has a \\u escape that is half a character. Export it again.") from error
    return Grid(pd.concat(parts).fillna(""), is_named=True, unit=unit)


def _decoded(text: str, name: str, lines_before: int) -> Any:
    try:
        return _DECODER.decode(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}, line {lines_before + getattr(error, 'lineno', 1)} is not a whole JSON object. Give an "
            'array of objects, or one on each line, such as {"label": "good", "text": "Works well"}.'
        ) from error


def _cells(record: Any, place: str) -> dict[str, str]:
    if not isinstance(record, dict):
        raise InputError(f'{place} is not a JSON object, such as {{"label": "good", "text": "Works well"}}.')
    return {
        key: value or "" if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
        for key, value in record.items()
    }


def _read_arff(text: str, name: str) -> Grid:
    # As strings, numbers stay as they were written, and dates need no Java format.
    text = re.sub(
        r"(?im)^(\s*@attribute\s.*\s)(numeric|real|integer|date\b[^{}\n]*?)[ \t]*$", r"\1string", text
    )
    try:
        content = arff.loads(text, return_type=arff.DENSE_GEN)
        columns = [column for column, _ in content["attributes"]]
        rows = list(islice(content["data"], MAX_CELLS // len(columns) + 1))
    except (arff.ArffException, ValueError, StopIteration, ZeroDivisionError) as error:
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise InputError(
            f"{name} cannot be read as ARFF ({reason}). Correct it, or save it as CSV."
        ) from error
    check_shape(name, len(rows), len(columns))
    return Grid(pd.DataFrame(rows, columns=columns, dtype="str").fillna(""), is_named=True)


def _read_svmlight(text: str, name: str) -> Grid:
    from sklearn.datasets import load_svmlight_file  # slow to import

    try:
        X, labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name} cannot be read as svmlight: {str(error).rstrip('.')}.") from error
    check_shape(name, *X.shape)
    frame = pd.DataFrame(X.toarray()).add_prefix("feature ")
    frame = frame.iloc[:, 0 if 0 in X.indices else 1 :].assign(label=labels)  # most files count from 1
    return Grid(frame.astype("str").replace(r"\.0$", "", regex=True), is_named=True, sparse=True)


# How each format of records starts.
_RECORDS = {
    r'\s*+(\[\s*+)?\{\s*"': _read_json,
    r"(?i)(\s*+%.*+)*+\s*+@relation\s": _read_arff,
    r"(\s*+#.*+)*+\s*+[-+.\d]++([ \t]++(qid|\d++):[-+.\deE]++)++[ \t]*+(#|\n|$)": _read_svmlight,
}

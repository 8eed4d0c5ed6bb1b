"""The one door for a user's table, whatever its format."""

import re
from collections.abc import Callable
from dataclasses import replace

import chardet

from tlcore.data.export import unescaped
from tlcore.data.readers.archives import table_members, unpack
from tlcore.data.readers.delimited import read_delimited
from tlcore.data.readers.formats import read_arff, read_json, read_parquet, read_svmlight, read_workbook
from tlcore.data.readers.layout import find_table
from tlcore.data.readers.table import Grid, Table, TableOptions
from tlcore.errors import InputError
from tlcore.features.cells import guess_decimal

_REFUSED = {
    rb"BZh.1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "is packed, but not as zip or gz. Unpack it",
    rb"%PDF-": "is a PDF document, not a table. Save the table as CSV or xlsx",
    rb"\x80[\x04\x05]\x95": "is a pickle, which can run code and is never opened. Save it as CSV or Parquet",
}
# How each format starts. That counts for more than the extension, which is often wrong.
_WORKBOOKS = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")  # a zip, an empty zip, and xls
_RECORDS = {
    r'\s*+(\[\s*+)?\{\s*"': read_json,
    r"(?i)(\s*+%.*+)*+\s*+@relation\s": read_arff,
    r"(\s*+#.*+)*+\s*+[-+.\d]++([ \t]++(qid|\d++):[-+.\deE]++)++[ \t]*+(#|\n|$)": read_svmlight,
}
_GUESS = TableOptions()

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
    members = [] if options.member else table_members(content)
    chosen = [replace(options, member=member) for member in members] or [options]
    return [read_table(content, name, each) for each in chosen]


def read_sheets(content: bytes, name: str) -> list[Table]:
    """Read a file of labels, where no line may go unread: every sheet, with no row taken for a comment."""
    content, _ = unpack(content, name, None)
    first = _read_grid(content, name, TableOptions(header=True))
    if len(first.sheets) < 2:
        return [find_table(first, name, every_row=True)]
    grids = {sheet: _read_grid(content, name, replace(first.options, sheet=sheet)) for sheet in first.sheets}
    return [
        find_table(grid, f"{name}, sheet {sheet!r}", every_row=True)
        for sheet, grid in grids.items()
        if (grid.cells != "").any(axis=1).sum() > 1
    ]


def _unescaped(grid: Grid) -> Grid:
    """Undo the escapes of our own exports, also after a spreadsheet has saved them."""
    return replace(grid, cells=grid.cells.apply(unescaped))


def _read_grid(content: bytes, name: str, options: TableOptions) -> Grid:
    for signature, refusal in _REFUSED.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(f"{name} {refusal}.")
    if content.startswith(_WORKBOOKS):
        return _unescaped(read_workbook(content, name, options))
    if content.startswith(b"PAR1\x15") or name.lower().endswith(".parquet"):
        return read_parquet(content, name)
    text, encoding = _decode(content, name, options.encoding)
    by_name = read_json if name.lower().endswith((".json", ".jsonl", ".ndjson")) else None
    if read := next((read for start, read in _RECORDS.items() if re.match(start, text)), by_name):
        return replace(read(text, name), options=TableOptions(encoding=encoding))
    grid = read_delimited(text, name, replace(options, encoding=encoding))
    return _unescaped(grid) if "'" in text else grid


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

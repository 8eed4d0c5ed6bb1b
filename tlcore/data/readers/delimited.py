"""CSV, TSV and their kin, with guards against stray quotes, by which a parser silently joins rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import multimode

import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tlcore.data.export import unescaped
from tlcore.data.readers.table import SEPARATORS, Grid, TableOptions, check_shape
from tlcore.errors import InputError

SNIFFED_CHARACTERS = 32_000
QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'


def read_delimited(text: str, name: str, options: TableOptions) -> Grid:
    separator = options.separator and SEPARATORS.get(options.separator, options.separator)
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.IGNORECASE):  # Excel's own first line
        separator = declared[1] if separator is None else separator
        text = text[declared.end() - 1 :]
    if separator and re.search(r'["\r\n\x00\ud800-\udfff]', separator):
        raise InputError("The separator cannot hold a quote or a line break.", "separator")
    if not text or text.isspace():
        raise InputError(f"{name} is empty.")

    # The sniffer and the parser take one ASCII character, so a spare one stands in for anything else.
    spare = next((character for character in "\x1f\x1e\x1d\x1c\x01" if character not in text), None)
    if spare is None or "\x00" in text:
        raise InputError(f"{name} does not look like text. Save it as CSV (UTF-8) or xlsx.", "encoding")
    separator, quote = _sniff(text, separator, spare)
    if separator == " ":  # a run of spaces lines up columns, unless it is what keeps an empty cell's place
        text = min(_single_spaced(text), text, key=lambda each: len(_sample_widths(each, " ")))
    mark = separator if len(separator) == 1 and separator.isascii() else spare
    if separator:
        text = text.replace(separator, mark)
    text, quoting = _settle_quoting(text, mark, name, options.quoting, quote)

    cells, widths = _parse(text, mark, quoting, name)
    if text.count("\n", 0, -1) >= len(cells):  # some cells span lines
        breaks = sum(cells[column].str.count("\n").to_numpy() for column in cells)
        cells.index += np.cumsum(breaks) - breaks
        if options.quoting is None:
            _check_spanning_cells(text, mark, name, cells.index[breaks > 0])
    if separator and mark != separator and '"' in text:
        cells = cells.apply(lambda column: column.str.replace(mark, separator))
    if "'" in text:
        cells = cells.apply(unescaped)
    return Grid(
        cells, replace(options, separator=separator, quoting=quoting, sheet=None), widths, unit="line"
    )


def _sniff(text: str, separator: str | None, spare: str) -> tuple[str, str]:
    """Guess the separator, and the quote that wraps cells at the start of the file."""
    if separator == "":
        return "", ""
    sample = _sample(text)
    stood_in = separator or "::"
    offered = [spare] if separator else [",", ";", "\t", "|", spare]
    dialect = clevercsv.Detector().detect(sample.replace(stood_in, spare), delimiters=offered)
    if dialect is None:
        raise InputError("The separator cannot be told from the file. Choose it.", "separator")
    separator = separator or (dialect.delimiter or "").replace(spare, stood_in)
    if offered != [spare] and (not separator or _is_prose(sample, separator)):
        return " " if _is_spaced_table(sample) else "", ""
    return separator, dialect.quotechar or ""


def _sample(text: str) -> str:
    """Cut the text after the last whole line that is sniffed."""
    if len(text) <= SNIFFED_CHARACTERS:
        return text
    return text[: text.rfind("\n", 0, SNIFFED_CHARACTERS) + 1 or SNIFFED_CHARACTERS]


def _is_prose(sample: str, separator: str) -> bool:
    """Tell whether the file is one document a line, whose commas are only punctuation."""
    if separator not in (",", ";"):
        return False
    if len(re.findall(rf"{separator}\s", sample)) < 0.8 * sample.count(separator):
        return False
    widths = _sample_widths(sample, separator)
    return widths[1] >= widths.total() / 5 or (separator + " " in sample and not _is_even(widths))


def _is_spaced_table(sample: str) -> bool:
    """Tell a table from documents, which differ in length, and few of whose words are numbers."""
    numbers = len(re.findall(r"(?<!\S)[-+]?[\d.][-+\d.eE]*(?!\S)", sample))
    return numbers > 0.3 * len(sample.split()) and _is_even(_sample_widths(_single_spaced(sample), " "))


def _is_even(widths: Counter[int]) -> bool:
    return max(widths.values(), default=0) >= 0.8 * widths.total()


def _single_spaced(text: str) -> str:
    return re.sub(rf"(?m)({QUOTED})|^ +| +$|(?<= ) +|(?<=\A#) +", r"\1", text)


def _sample_widths(text: str, mark: str, quoting: bool = True) -> Counter[int]:
    """Count the first rows by their number of cells."""
    lines = io.StringIO(_sample(text) if quoting else _sample(text).replace('"', "'"))
    return Counter(len(row) for row in csv.reader(lines, delimiter=mark, skipinitialspace=mark != " ") if row)


def _parse(text: str, mark: str, quoting: bool, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Give every row, numbered from 0 and padded to the longest, and how many cells each had."""
    odd: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    def rows_of_width(lines: str, width: int) -> pd.DataFrame:
        content = (lines.removesuffix("\n") + "\n").encode()
        names = list(map(str, range(width)))
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # One block, as a row may not straddle two; one thread, or odd rows have no number.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=mark,
                quote_char='"' if quoting else False,
                newlines_in_values=quoting,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).to_pandas()

    usual = max(multimode(_sample_widths(text, mark, quoting).elements()), default=1)
    check_shape(name, 1, usual)
    cells = rows_of_width(text, usual)
    widths = np.full(len(cells) + len(odd), usual, dtype=np.int32)
    places = [row.number - 1 for row in odd]
    widths[places] = [row.actual_columns for row in odd]
    widest = widths.max()
    check_shape(name, len(widths), widest)
    cells.index = np.flatnonzero(widths == usual)
    if odd:
        padded = "\n".join(row.text + mark * (widest - row.actual_columns) for row in odd)
        others = rows_of_width(padded, widest).set_axis(places)
        cells = pd.concat([cells, others]).sort_index().fillna("")
    return cells, widths


def _settle_quoting(text: str, mark: str, name: str, asked: bool | None, sniffed: str) -> tuple[str, bool]:
    """Give the text to parse, and whether double quotes wrap its cells. `sniffed` is the likely quote.

    They can only if, in the whole file, each cell that opens with a quote also closes with one.
    """
    edge = re.escape(mark) + r"\n"
    if asked is not False and sniffed == "'":
        text = _requoted(text, "'", edge)
    if asked is False or '"' not in text:
        return text, asked is not False
    tidy = text[: text.find("\n", text.rindex('"')) + 1 or None]  # often only the header has quotes
    rest = text[len(tidy) :]
    if mark != " " and any(padding in tidy for padding in (f'{mark} "', f'" {mark}', '  "', '" \n')):
        tidy = re.sub(rf"(?<![^{edge}]) *+({QUOTED}) *+(?![^{edge}])", r"\1", tidy)
    cells = re.compile(rf'(?:(?:{QUOTED}|(?!")[^{edge}]*+)[{edge}])*+')
    if '\\"' in tidy and not cells.fullmatch(tidy + "\n"):
        tidy = _requoted(tidy, '"', edge)
    paired = next(cells.finditer(tidy + "\n")).end()
    if paired > len(tidy):
        return tidy + rest, True
    if asked or (sniffed and mark != "\t"):  # tab files are commonly written with no quoting at all
        line = tidy.count("\n", 0, paired) + 1
        raise InputError(
            f"{name}, line {line} has a cell that opens with a quote and does not close with one. "
            'Close it and double any quote inside it (""), or turn quoting off to read quotes as text.',
            "quoting",
        )
    return text, False


def _requoted(text: str, quote: str, edge: str) -> str:
    """Rewrite cells in that quote, or with backslashes as escapes, as the parser expects them."""

    def standard(cell: re.Match[str]) -> str:
        return '"' + re.sub(rf"""\\([\\"'])|{quote}({quote})""", r"\1\2", cell[1]).replace('"', '""') + '"'

    inside = rf"(?:[^{quote}\\]|\\.|{quote}{quote})*+"
    return re.sub(rf"(?s)(?<![^{edge}]) *+{quote}({inside}){quote} *+(?![^{edge}])", standard, text)


def _check_spanning_cells(text: str, mark: str, name: str, lines: Sequence[int]) -> None:
    """Refuse two stray quotes that pair up by chance: each line between them is still a whole row."""
    if len(lines) and mark in text and len({line.count(mark) for line in text.split("\n") if line}) == 1:
        raise InputError(
            f"{name}, line {lines[0] + 1} opens a quote that closes on a later line, yet each line looks "
            "like a row. Turn quoting off if the quotes are plain text, or on if the cell does span lines.",
            "quoting",
        )

"""Finds the table and its header in a grid of cells, among titles, empty rows and footers."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tlcore.data.readers.names import is_known
from tlcore.data.readers.table import Grid, Table
from tlcore.errors import InputError
from tlcore.features.cells import loose_numbers, stacked
from tlcore.notes import counted, shown

TITLE_ROWS = 30
JUDGED_ROWS = 300
JUDGED_COLUMNS = 60
FOOTER_ROWS = 5
_TOTAL = re.compile(r"((grand |sub)?totals?|sum):?", re.IGNORECASE)
_REMARK = re.compile(r"# |```|\(?\d+ (rows?|records?)\b")


def find_table(grid: Grid, name: str, every_row: bool = False) -> Table:
    """Cut the table out of a grid. With `every_row`, nothing below the header is a comment or a footer."""
    has_text = pc.not_equal(pc.utf8_trim_whitespace(stacked(grid.cells)), "")
    given = np.array(has_text).reshape(grid.cells.shape, order="F")
    rows = np.flatnonzero(given.any(axis=1))
    if not len(rows):
        raise InputError(f"{name} is empty.")
    options = grid.options
    notes = grid.notes
    names = list(grid.cells)
    header = None
    if not grid.is_named:
        header, rows = _split_rows(grid, name, given, rows, every_row)
        if header is None and options.header is None:
            notes.remark("no-header", f"{name}: found no header, so the first row is data.")
        options = replace(options, header=header is not None)
        names = [""] * len(names) if header is None else grid.cells.iloc[header].tolist()
    if not len(rows):
        raise InputError(f"{name} has a header and no rows.", "header")
    used = np.asarray(given[rows].any(axis=0))

    if grid.widths is not None:
        widths = grid.widths[rows]
        expected = int(np.bincount(widths).argmax() if header is None else grid.widths[header])
        if (widths == expected + 1).all() and used[-1] and grid.cells.iloc[rows, 0].is_unique:
            names = ["row", *names[:-1]]
            expected += 1
            notes.remark(
                "row-names", f"{name}: the header is a cell short, so first cells are row names, as in R."
            )
        if len(long := rows[given[rows, expected:].any(axis=1)]):
            raise InputError(
                f"{name}, line {grid.cells.index[long[0]] + 1} has {grid.widths[long[0]]} cells where "
                f"{counted(expected, 'is', 'are')} expected. Put quotes around any cell that holds "
                f"{options.separator!r}, or choose another separator (none, if each line is one document).",
                "separator",
            )
        if len(short := rows[widths <= np.flatnonzero(used)[-1]]):
            notes.remark(
                "short-rows", f"{name}: read the missing last cells as empty in {_first_of(grid, short)}."
            )

    columns = [place for place, text in enumerate(names) if used[place] or text.strip()]
    frame = grid.cells.iloc[rows, columns]
    lines = frame.index.to_numpy() + 1
    frame = frame.set_axis(_unique_names(names[place] for place in columns), axis=1).reset_index(drop=True)
    return Table(name, frame, options, lines, grid.unit, tuple(notes), tuple(grid.sheets), grid.sparse)


def _split_rows(
    grid: Grid, name: str, given: np.ndarray, rows: np.ndarray, every_row: bool
) -> tuple[int | None, np.ndarray]:
    """Give the positions of the header and of the data, and note the rows that are neither."""

    def without(skipped: np.ndarray, reason: str) -> np.ndarray:
        if len(skipped):
            grid.notes.remark("rows-skipped", f"{name}: skipped {reason}: {_first_of(grid, skipped)}.")
        return np.setdiff1d(rows, skipped, assume_unique=True)

    filled = given.sum(axis=1, dtype=np.int32)
    top = rows[:JUDGED_ROWS]
    usual = int(np.median(filled[top]) + 0.5)
    found = _find_header(
        grid.cells.iloc[top, given[top].any(axis=0)], filled[top], usual, grid.options.header
    )
    start = _title_length(grid, rows, filled, usual) if found is None else found
    rows = without(rows[:start], "above the table")
    header = None
    if found is not None:
        header = rows[0]
        rows = rows[1:]
        rows = without(_copies_of(grid.cells, header, rows), "as repeats of the header")
    if not every_row:
        rows = without(rows[len(rows) - _footer_length(grid, rows, filled, usual) :], "below the table")
        rows = without(_comments(grid.cells.iloc[:, 0], rows), "as comments")
    return header, rows


def _comments(first: pd.Series, rows: np.ndarray) -> np.ndarray:
    """Find the rows that were commented out. A document or a tag may start with # too, and stays."""
    marked = rows[first.str.startswith("#").iloc[rows]]
    if not 0 < len(marked) < len(rows) / 2 or first.iloc[rows[:1000]].str.count(" ").median() > 1:
        return marked[:0]
    rest = first.iloc[marked].str[1:]
    return marked[rest.str.match(r"[# ]|[-\d.]*$") | rest.isin(first.unique())]


def _title_length(grid: Grid, rows: np.ndarray, filled: np.ndarray, usual: int) -> int:
    """Count a title's rows, which are set apart or marked. Another sparse row may be unlabelled data."""
    length = 0
    for position, row in enumerate(rows[: min(TITLE_ROWS, len(rows) // 2)]):
        marked = _REMARK.match(_first_text(grid, row))
        if filled[row] >= usual and not marked:
            break
        if marked or _follows_gap(rows, position + 1) or (filled[row] == 1 and usual > 2):
            length = position + 1
    return length


def _footer_length(grid: Grid, rows: np.ndarray, filled: np.ndarray, usual: int) -> int:
    """Count a footer's rows: a total, or a remark in the first column that is set apart or marked."""
    length = 0
    for count in range(1, min(FOOTER_ROWS, len(rows) // 2) + 1):
        row = rows[-count]
        if _is_total(grid, row) or (filled[row] < usual and _REMARK.match(_first_text(grid, row))):
            length = count
        elif filled[row] > 1 or usual == 1:
            break
        elif _follows_gap(rows, len(rows) - count) and not _follows_gap(rows, len(rows) // 2):
            length = count
    return length


def _is_total(grid: Grid, row: int) -> bool:
    """Tell whether a row is the word "Total", which is no value of its column, and then only numbers."""
    cells = grid.cells.iloc[row].str.strip()
    cells = cells[cells != ""]
    if cells.empty or not _TOTAL.fullmatch(cells.iloc[0]) or np.isnan(loose_numbers(cells.iloc[1:])).any():
        return False
    column = grid.cells[cells.index[0]]
    return (column == column.iloc[row]).sum() == 1


def _follows_gap(rows: np.ndarray, position: int) -> bool:
    """Tell whether an empty row lies before this one of the rows that hold something."""
    return rows[position] - rows[position - 1] > 1


def _copies_of(cells: pd.DataFrame, header: int, rows: np.ndarray) -> np.ndarray:
    """Find the rows that repeat the header, as in files that were joined end to end."""
    for _, column in cells.items():
        if len(rows):
            rows = rows[column.iloc[rows].str.lstrip("\ufeff") == column.iloc[header]]
    return rows


def _unique_names(names: Iterable[str]) -> list[str]:
    """Name a nameless column by its place, and number the names that repeat."""
    unique: dict[str, str] = {}
    for position, name in enumerate(names, start=1):
        base = name = " ".join(name.replace("\ufeff", "").split()) or f"column {position}"
        copy = 1
        while name.casefold() in unique:
            copy += 1
            name = f"{base} ({copy})"
        unique[name.casefold()] = name
    return list(unique.values())


def _first_text(grid: Grid, row: int) -> str:
    return next((cell.strip() for cell in grid.cells.iloc[row] if cell.strip()), "")


def _first_of(grid: Grid, rows: np.ndarray) -> str:
    more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return f"{grid.unit} {grid.cells.index[rows[0]] + 1} ({shown(_first_text(grid, rows[0]))}){more}"


def _find_header(cells: pd.DataFrame, filled: np.ndarray, usual: int, asked: bool | None) -> int | None:
    """Find the header among the first rows that are not empty. `filled` counts each row's cells."""
    if asked is False:
        return None
    if cells.shape[1] > JUDGED_COLUMNS:  # a wide table has its domain and label at one end
        cells = cells.iloc[:, np.r_[: JUDGED_COLUMNS // 2, -JUDGED_COLUMNS // 2 : 0]]
    top = cells.apply(lambda column: column.str.strip())
    texts = top.to_numpy(dtype=object)
    numeric = top.apply(loose_numbers).notna().to_numpy()

    known = [_known_names(texts, row) for row in range(min(TITLE_ROWS, len(top)))]
    best = known.index(max(known))
    # A single column has one name to go by, which counts only near the top.
    if known[best] >= (1 if usual == 1 and best < 5 else 2) and filled[best] * 2 > usual:
        return best
    # The header is the first full row or, when some of its names are blank, just above it.
    first_full = int(np.argmax(filled >= usual))
    wide = [row for row in range(first_full + 1) if filled[row] * 2 > usual or row == first_full]
    for row in reversed(wide[-2:]):
        if row < TITLE_ROWS and _stands_out(texts[row:], numeric[row:], known[row]):
            return row
    return wide[0] if asked else None


def _known_names(texts: np.ndarray, row: int) -> int:
    """Count a row's familiar names. One that recurs in its column, such as "movie", is a value."""
    others = texts[(texts != texts[row]).any(axis=1)]
    if len(others) < (len(texts) - 1) / 2:  # the row itself recurs
        return 0
    return sum(is_known(cell) and cell not in others[:, column] for column, cell in enumerate(texts[row]))


def _stands_out(texts: np.ndarray, numeric: np.ndarray, known: int) -> bool:
    """Tell whether the first row differs in kind from the rows below it."""
    if list(texts[0, :5]) == list("01234"):  # pandas numbers the columns of an array
        return True
    votes = known
    for column, name in enumerate(texts[0]):
        given = texts[1:, column] != ""
        below = texts[1:, column][given]
        if not name or not len(below):
            continue
        if numeric[1:, column][given].mean() > 0.8:
            if known and is_known(name):  # such as "label" beside features called 1, 2, 3
                return True
            votes += -1 if numeric[0, column] else 1
        elif len(set(below)) <= len(below) / 4:
            votes += -1 if name.casefold() in {value.casefold() for value in below} else 1
        elif len(name.split()) > 6:
            votes -= 1
    return votes > 0

"""New rows for a saved model, from tables or pictures, and the table of its labels for them."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tlcore.data.domains import Roles
from tlcore.data.images import read_contents
from tlcore.data.readers.archives import File, is_picture_file, open_files
from tlcore.data.readers.files import Reader, read_table, read_tables
from tlcore.data.readers.table import Table, TableOptions
from tlcore.errors import InputError
from tlcore.features.columns import Columns
from tlcore.features.pictures import SUFFIXES, PictureEncoding
from tlcore.notes import Note, Notes, counted, listed
from tlcore.pipeline.model import AnyModel, Inputs, Model


@dataclass(frozen=True, eq=False)
class NewRows:
    raw: Any  # what the model takes
    rows: pd.DataFrame  # what a person sees
    notes: tuple[Note, ...]


def takes_pictures(model: AnyModel) -> bool:
    return isinstance(model.inputs.encodings[0], PictureEncoding)


def takes_one_text(inputs: Inputs) -> bool:
    return inputs.table is not None and len(inputs.table.texts) == 1 and not inputs.table.others


def needed_columns(model: AnyModel) -> list[str]:
    return _columns(model).schema.features()


def _columns(model: AnyModel) -> Columns:
    if model.inputs.table is None:
        raise InputError(
            "This model was not fitted on named columns or on pictures, so it cannot read a file. "
            "Use it from Python: tlcore.load(path).predict(X)."
        )
    return model.inputs.table


def reader_for(model: AnyModel) -> Reader:
    return partial(_read_documents, needed_columns(model)[0]) if takes_one_text(model.inputs) else read_tables


def _read_documents(column: str, content: bytes, name: str, options: TableOptions) -> list[Table]:
    """Read rows for a model of one text. A line of a .txt is a document, but for tabs or a header."""
    if options.separator is None and name.lower().endswith(".txt"):
        lines = replace(options, separator="", header=False)
        cells = read_table(content, name, lines).frame.iloc[:, 0]
        first = re.split(r" *[\t,;|] *", cells.iloc[0].replace('"', "").strip().casefold())
        has_header = column.casefold() in first if options.header is None else options.header
        if not ((has_header and first[1:]) or cells.str.contains("\t").all()):
            options = replace(lines, header=has_header)
    return read_tables(content, name, options)


def rows_for(model: AnyModel, tables: Sequence[Table]) -> NewRows:
    """Find the model's columns by name, in any order and letter case, or by place if there is no header."""
    encoding = _columns(model)
    schema = encoding.schema
    roles = model.roles or Roles(encoding.given, "", None)
    needed = schema.features()
    tables = [_named(table, needed, roles) for table in tables]
    raws = []
    for table in tables:
        if missing := [column for column in needed if table.find(column) is None]:
            raise InputError(
                f"{table.name} lacks columns that the model needs: {listed(missing, 10)}. "
                f"Its columns are: {listed(table.columns, 20)}."
            )
        raws.append(schema.parse(table.frame[map(table.find, needed)].set_axis(needed, axis=1), table.origin))
    rows = pd.concat([table.frame for table in tables], ignore_index=True)
    notes = tuple(note for table in tables for note in table.notes)
    return NewRows(pd.concat(raws, ignore_index=True), rows.fillna(""), notes)


def _named(table: Table, needed: Sequence[str], roles: Roles) -> Table:
    """Name the columns of a file without a header, and add those that a sparse file leaves out."""
    if table.sparse:
        zeros = {column: "0" for column in needed if table.find(column) is None}
        return replace(table, frame=table.frame.assign(**zeros))
    if table.options.header is not False:
        return table
    without_label = [column for column in roles.columns if column != roles.label]
    in_order = [column for column in roles.columns if column in needed]
    for layout in (roles.columns, without_label, [c for c in without_label if c != roles.domain], in_order):
        if len(layout) == len(table.columns):
            return replace(table, frame=table.frame.set_axis(layout, axis=1))
    raise InputError(
        f"{table.name} has no header and {counted(len(table.columns), 'column')}, "
        "and the model was fitted on "
        f"{len(roles.columns)}. Give it a header with the columns {listed(needed, 10)}.",
        "header",
    )


def read_new_pictures(given: Sequence[tuple[str, Path | bytes]]) -> NewRows:
    """Read named pictures, and folders or zips that have pictures at any depth."""
    with ExitStack() as stack:
        files: list[File] = []
        for name, source in given:
            if name.lower().endswith(SUFFIXES):
                content = source if isinstance(source, bytes) else source.read_bytes()
                files.append(File((name,), len(content), None, partial(io.BytesIO, content)))
            elif name.lower().endswith(".zip") or (isinstance(source, Path) and source.is_dir()):
                files += stack.enter_context(open_files(source))
            else:
                raise InputError(f"This model takes pictures, and {name} is neither one nor a zip of them.")
        pictures = list(filter(is_picture_file, files))
        if not pictures:
            raise InputError(
                "This model takes pictures, and there is no JPEG, PNG, BMP, GIF, TIFF or WebP file."
            )
        is_sound, contents, notes = read_contents(pictures)
    if not is_sound.any():
        raise InputError(notes[0].text)
    if others := len(files) - len(pictures):
        notes.remark("other-files", f"Files left out as no pictures: {others:,}.")
    return NewRows(
        contents, pd.DataFrame({"file": [file.name for file in compress(pictures, is_sound)]}), tuple(notes)
    )


def label_rows(model: AnyModel, new: NewRows) -> tuple[Notes, pd.DataFrame]:
    """Predict the rows. Give notes on how far to trust that, and the table."""
    found = model.predict(new.raw)
    results: dict[str, Any] = {"prediction": found.outcomes, **model.columns(found.outcomes, found.spread)}
    notes = Notes(found.notes)
    if isinstance(model, Model) and model.estimate:
        if any(note.is_warning and note.code != "one-class" for note in (*new.notes, *notes)):
            results["confidence"] = np.nan
            notes.remark(
                "estimate-withheld",
                "The estimated accuracy does not hold for these rows, so it and the confidence are blank.",
            )
        else:
            notes.remark("estimate", f"On the rows that the model was fitted for: {model.estimate}")
    return notes, beside(new.rows, results)


def beside(rows: pd.DataFrame, results: Mapping[str, Any]) -> pd.DataFrame:
    """Put results beside the rows. A column of the rows is renamed where a result takes its name."""
    taken = {*results, *rows.columns}

    def free_name(column: str) -> str:
        while column in taken:
            column += " (input)"
        return column

    renamed = {name: free_name(name) for name in rows if name in results}
    return rows.reset_index(drop=True).rename(columns=renamed).assign(**results)

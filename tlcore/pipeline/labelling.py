"""A model's labels for a user's rows, as the table that commands write and pages offer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from tlcore.data.domains import Roles
from tlcore.data.new_rows import NewRows, read_documents, read_new_rows
from tlcore.data.readers.files import read_tables
from tlcore.data.readers.table import Table, TableOptions
from tlcore.errors import InputError
from tlcore.features.columns import Columns
from tlcore.features.pictures import PictureEncoding
from tlcore.notes import Note
from tlcore.pipeline.model import AnyModel, Inputs


def takes_pictures(model: AnyModel) -> bool:
    return isinstance(model.inputs.encodings[0], PictureEncoding)


def takes_one_text(inputs: Inputs) -> bool:
    encoding = inputs.encodings[0]
    return isinstance(encoding, Columns) and len(encoding.texts) == 1 and not encoding.others


def needed_columns(model: AnyModel) -> list[str]:
    return _columns(model).schema.features()


def reader_for(model: AnyModel) -> Callable[[bytes, str, TableOptions], list[Table]]:
    return partial(read_documents, needed_columns(model)[0]) if takes_one_text(model.inputs) else read_tables


def rows_for(model: AnyModel, tables: Sequence[Table]) -> NewRows:
    encoding = _columns(model)
    return read_new_rows(tables, encoding.schema, model.roles or Roles(encoding.given, "", None))


def label_rows(model: AnyModel, new: NewRows) -> tuple[list[Note], pd.DataFrame]:
    """Predict the rows. Give notes on how far to trust that, and the table."""
    found = model.predict(new.raw)
    results = {"prediction": found.outcomes, **model.columns(found.outcomes, found.spread)}
    return found.notes + model.trust([*new.notes, *found.notes]), beside(new.rows, results)


def beside(rows: pd.DataFrame, results: Mapping[str, Any]) -> pd.DataFrame:
    """Put results beside the rows. A column of the rows is renamed where a result takes its name."""
    taken = {*results, *rows.columns}

    def free_name(column: str) -> str:
        while column in taken:
            column += " (input)"
        return column

    renamed = {name: free_name(name) for name in rows if name in results}
    return rows.reset_index(drop=True).rename(columns=renamed).assign(**results)


def _columns(model: AnyModel) -> Columns:
    if not isinstance(encoding := model.inputs.encodings[0], Columns):
        raise InputError(
            "This model was not fitted on named columns or on pictures, so it cannot read a file. "
            "Use it from Python: tlcore.load(path).predict(X)."
        )
    return encoding

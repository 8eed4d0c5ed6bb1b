"""A model's labels for a user's rows, as the table that commands write and pages offer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tlcore.data.domains import Roles
from tlcore.data.readers.files import read_tables
from tlcore.data.readers.new_rows import NewRows, read_documents, read_new_rows
from tlcore.data.readers.table import Table, TableOptions
from tlcore.errors import InputError
from tlcore.features.columns import Columns
from tlcore.features.pictures import PictureEncoding
from tlcore.notes import Note
from tlcore.pipeline.model import Inputs, Model
from tlcore.pipeline.value_model import ValueModel

AnyModel = Model | ValueModel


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


def label_rows(model: AnyModel, new: NewRows) -> tuple[list[str], pd.DataFrame]:
    """Notes on how far to trust the labels, and their table."""
    if isinstance(model, ValueModel):
        values = model.predict(new.raw)
        return list(map(str, values.notes)), beside(new.rows, values.columns())
    found = model.predict(new.raw)
    notes = list(map(str, found.notes))
    if found.estimate and not any(Note.of(note).is_warning for note in new.notes):
        notes.append(f"On the rows that the model was fitted for: {found.estimate}")
    elif model.estimate:
        notes.append("The model's estimate of its accuracy does not hold for these rows, and is not given.")
    results = {"prediction": found.labels}
    return notes, with_results(new.rows, results, found.scores, model.classes, bool(model.estimate))


def with_results(
    rows: pd.DataFrame,
    labels: Mapping[str, Any],
    scores: np.ndarray,
    classes: np.ndarray,
    are_calibrated: bool,
) -> pd.DataFrame:
    """The rows' own columns, then `labels`, the confidence if there is one, and a score a class."""
    # A row whose label was given keeps it, also where the model would have chosen another.
    chosen = scores[np.arange(len(scores)), pd.Index(classes).get_indexer(labels["prediction"])]
    confidence = {"confidence": chosen.round(6)} if are_calibrated else {}
    by_class = {f"score_{c}": column for c, column in zip(classes, scores.round(6).T, strict=True)}
    return beside(rows, {**labels, **confidence, **by_class})


def beside(rows: pd.DataFrame, results: Mapping[str, Any]) -> pd.DataFrame:
    """A column of the rows is renamed where a result takes its name."""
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

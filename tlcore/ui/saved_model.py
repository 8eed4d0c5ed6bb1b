"""A saved model and new rows, on the Predict page."""

from typing import Any

import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.settings import method_title
from tlcore.features.pictures import as_jpeg, open_picture
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.pretrained.hub import ENCODERS, is_at_hand
from tlcore.home import is_classroom
from tlcore.notes import joined
from tlcore.pipeline.estimator import BasePipeline
from tlcore.pipeline.labelling import (
    AnyModel,
    NewRows,
    label_rows,
    needed_columns,
    read_new_pictures,
    reader_for,
    rows_for,
    takes_pictures,
)
from tlcore.pipeline.loading import from_bytes
from tlcore.pipeline.model import Model
from tlcore.progress import report
from tlcore.ui.controls.data import offer_encoder
from tlcore.ui.limits import limits
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.results.predictions import show_predictions
from tlcore.ui.results.studies import study
from tlcore.ui.uploads.files import accept, show_tables, take_files
from tlcore.ui.visitor import File, current_visitor

JOB = "new rows"


def show() -> None:
    left, right = st.columns(2)
    try:
        with left:
            saved = take_files("model", "A saved model")
        with right:
            files = take_files(JOB, "New rows: tables, or pictures or a zip of them", many=True)
        if not saved:
            st.caption(
                "A model comes from Learn from my data, or from tlcore classify or regress with --save."
            )
            return
        model = current_visitor().remember("model", saved, lambda: _open(saved[0]))
        accept("model")
        _describe(model)
        encoders = {part.model: part for part in model.inputs.embeddings()}
        if all(map(_offer_encoder, encoders.values())) and files:
            _label(model, saved, files)
    except InputError as error:
        show_error(error)


def _open(file: File) -> AnyModel:
    pipeline = from_bytes(file.content, file.name, megabytes=limits().budget.memory_megabytes)
    if not isinstance(pipeline, BasePipeline):
        raise InputError(
            f"{file.name} is a recommender, and this page labels rows. Use it with tlcore predict."
        )
    model = pipeline.model()
    for part in model.inputs.embeddings():
        if is_classroom() and part.model not in ENCODERS:
            raise InputError("This model needs a pretrained encoder that this server does not offer.")
    return model


def _offer_encoder(part: Embedding) -> bool:
    """Offer a missing encoder, and tell whether the model can run. Another revision is enough for that."""
    if part.model not in ENCODERS:
        return True
    if is_at_hand(part.model) and (is_classroom() or not part.doubts()):
        return True
    return offer_encoder(part.model, part.revision) or is_at_hand(part.model)


def _describe(model: AnyModel) -> None:
    takes = (
        "pictures" if takes_pictures(model) else f"the columns {joined(map(str, needed_columns(model)), 12)}"
    )
    fitted_for = "" if model.target is None else f", fitted for {model.target}"
    gives = f"tells apart {joined(map(str, _classes(model)), 12)}" if _classes(model) else "predicts a number"
    st.markdown(literal(f"{method_title(model.method)}{fitted_for}. It takes {takes}, and {gives}."))


def _classes(model: AnyModel) -> list[object]:
    return list(model.classes) if isinstance(model, Model) else []


def _label(model: AnyModel, saved: list[File], files: list[File]) -> None:
    visitor = current_visitor()
    result = st.container()
    tables = []
    if not takes_pictures(model):
        reader = visitor.remember("reader", saved, lambda: reader_for(model))
        tables = [table for table, _ in show_tables(JOB, files, reader)]

    def work() -> tuple[NewRows, Any, pd.DataFrame]:
        report("reading the rows")
        new = (
            rows_for(model, tables)
            if tables
            else read_new_pictures([(file.name, file.content) for file in files])
        )
        return new, *label_rows(model, new)

    with result:
        if labelled := study(JOB, work, (saved, files, [table.options for table in tables])):
            new, notes, table = labelled
            show_notes([*new.notes, *notes])
            jpeg = None if tables else lambda row: as_jpeg(open_picture(new.raw[row]))
            show_predictions(table, len(new.rows.columns), _classes(model), jpeg)

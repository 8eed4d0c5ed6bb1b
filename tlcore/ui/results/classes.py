"""A classifier's tabs that take a choice: of a subset, of a class, or of a text."""

import numpy as np
import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.methods.registry import BASELINE
from tlcore.plots.bars import subset_name
from tlcore.ui.layout import show
from tlcore.ui.literal import literal, show_error
from tlcore.ui.visitor import Stage
from tlcore.views import classifier, dam, psf
from tlcore.views.pictures import has_pictures, picture

SHELF = 8  # pictures


def concepts(stage: Stage) -> None:
    names = list(map(subset_name, stage.trial.model.subsets_))
    subset = st.selectbox("Subset", range(len(names)), len(names) - 1, names.__getitem__, width=600)
    for part in psf.concepts(stage.trial, subset):
        if isinstance(part, pd.DataFrame) and has_pictures(stage.task.data):
            pictures = dict.fromkeys(part.columns[1:], st.column_config.ImageColumn())
            st.dataframe(part, hide_index=True, column_config=pictures, row_height=70)
        else:
            show(part)


def ranking(stage: Stage) -> None:
    show(*dam.ranking(stage.trial, _choose_class(stage)))


def gallery(stage: Stage) -> None:
    task = stage.task
    column = _choose_class(stage)
    rows = stage.trial.unlabelled_rows
    ranked = rows[np.argsort(-stage.model.target_scores_[rows, column], kind="stable")]
    shelves = {"Ranked best": ranked}
    if task.scored.any():
        is_class = task.truth[ranked] == stage.model.classes_[column]
        shelves["Ranked high, but of another class"] = ranked[~is_class]
        shelves["Of this class, but ranked last"] = ranked[is_class][::-1]
    for title, shelf in shelves.items():
        st.markdown(f"**{title}**")
        with st.container(horizontal=True):
            for place in shelf[:SHELF]:
                caption = f"rank {np.argmax(ranked == place) + 1}: {task.truth[place] or 'no label'}"
                st.image(picture(task.data, task.target_rows[place]), literal(caption), width=100)


def _choose_class(stage: Stage) -> int:
    classes = list(map(str, stage.model.classes_))
    return st.selectbox("Class", range(len(classes)), format_func=classes.__getitem__, width=300)


def try_document(stage: Stage) -> None:
    with st.form("document", border=False):
        document = st.text_area(
            "A new document of the target domain", max_chars=20_000, key="tried", persist_state="session"
        )
        st.form_submit_button("Classify")
    try:
        if document.strip():
            show(*classifier.document_reasons(stage.model, stage.trial.fitted[BASELINE], document))
    except InputError as error:
        show_error(error)

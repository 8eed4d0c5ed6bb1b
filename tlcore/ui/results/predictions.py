"""A table of predictions, with its download."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.experiments.results.labelling import describe_refit, unseen
from tlcore.experiments.scoring import MEASURES
from tlcore.methods.lookup import find_method
from tlcore.notes import counted
from tlcore.ui.layout import download, tell_of_the_rest
from tlcore.ui.visitor import Stage, current_visitor
from tlcore.views.pictures import address, has_pictures, picture

MOST_ROWS = 5000  # on screen; a download has them all
MOST_CHARACTERS = 300  # of a cell on screen
TEXT_CHARACTERS = 20  # on average, in a column of text
MOST_PICTURES = 500
HEADINGS = {
    "prediction": "Prediction",
    "low": "Low",
    "high": "High",
    "labelled_by": "Labelled by",
    "confidence": "Confidence",
    "baseline_prediction": "With no transfer",
    "held_out_label": "True label",
    "held_out_value": "True value",
}


def predictions(stage: Stage) -> None:
    """Show the tab of a run's predictions. The visitor's own labels stand in place of the model's."""
    trial = stage.trial
    data = stage.task.data
    tell_of_labels(stage)
    classes = list(getattr(trial.model, "classes_", ()))
    answers = current_visitor().answers_for(stage).all() if stage.upload and classes else {}
    if count := len(unseen(trial, answers)):
        st.caption(
            f"The table also has {counted(count, 'label')} of yours that this run has not learned from."
        )
    jpeg = (lambda place: picture(data, stage.task.target_rows[place])) if has_pictures(data) else None
    show_predictions(trial.predictions_table(answers), len(data.rows.columns), classes, jpeg)
    if hasattr(trial.model, "factors_"):
        st.caption(
            "These scores are memberships. They run to 0 or 1 also when wrong, so they are no confidence."
        )


def tell_of_labels(stage: Stage) -> None:
    """Say how many of the visitor's labels the run has learned from, and what a refit changed."""
    place = st.container()  # also when empty, so that what follows keeps its place
    if not stage.run.settings.given_labels:
        return
    if find_method(stage.asked.method).learns_target_labels:
        place.success(describe_refit(stage.trial, stage.before_refit), icon=":material/check:")
    else:
        place.info("This method learns from the sources alone. Your labels change only their own rows.")


def show_predictions(
    table: pd.DataFrame,
    own_columns: int,
    classes: Sequence[Any],
    jpeg: Callable[[int], bytes] | None,
) -> None:
    """Show a table that has the user's own columns first, and the classes' scores last.

    `jpeg` gives the picture of a row.
    """
    download(
        f"Download {counted(len(table), 'prediction')}", "predictions.csv", lambda: table, type="primary"
    )
    chosen = table
    if (
        classes
        and "baseline_prediction" in table.columns[own_columns:]
        and st.toggle("Only rows that no transfer would label otherwise")
    ):
        chosen = table[table["prediction"] != table["baseline_prediction"]]
    end = len(table.columns) - len(classes)
    own = table.columns[:own_columns]
    labels = table.columns[own_columns:end]
    scores = table.columns[end:]
    shown = chosen.head(MOST_PICTURES if jpeg else MOST_ROWS)
    # A phone shows about two columns: the prediction, and what tells a reader the row.
    first = [
        *labels.intersection(["prediction", "low", "high"]),
        *([] if jpeg else _telling_column(table[own].head(MOST_ROWS))),
    ]
    shown = shown[list(dict.fromkeys([*first, *labels, *own, *scores]))]
    shown = shown.assign(**{name: shown[name].str[:MOST_CHARACTERS] for name in shown.select_dtypes("str")})
    headings = {name: HEADINGS.get(name, name) for name in labels}
    headings |= {name: f"Score: {label}" for name, label in zip(scores, classes, strict=True)}
    columns: dict[str, Any] = dict(headings)
    number_format = "%.3f" if classes else "%," + MEASURES["rmse"].format_for(shown["prediction"].median())
    for name in shown.select_dtypes("float").columns.intersection(list(headings)):
        columns[name] = st.column_config.NumberColumn(headings[name], format=number_format)
    if jpeg:
        shown.insert(0, " ", [address(jpeg(place)) for place in shown.index])
        columns[" "] = st.column_config.ImageColumn()
    st.dataframe(shown, hide_index=True, placeholder="", column_config=columns)
    tell_of_the_rest(len(shown), len(chosen))


def _telling_column(rows: pd.DataFrame) -> list[str]:
    """Pick the column of text if there is one, and else the first, which is often an id."""
    texts = rows.select_dtypes("str")
    lengths = pd.Series({name: texts[name].str.len().mean() for name in texts}, dtype=float)
    return [lengths.idxmax()] if (lengths > TEXT_CHARACTERS).any() else list(rows.columns[:1])

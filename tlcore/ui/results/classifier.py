"""The views that every classifier has."""

from typing import cast

import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments import scoring
from tlcore.experiments.classification import Classification
from tlcore.experiments.results.checking import unseen
from tlcore.experiments.results.explanations import explain_document
from tlcore.experiments.results.tables import predictions_table
from tlcore.methods.registry import BASELINE
from tlcore.pipeline.labelling import takes_one_text
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import HARM, METHOD
from tlcore.plots.grids import heat_map
from tlcore.ui.charts import chart
from tlcore.ui.forms import Form
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.results.asking import tell_of_labels
from tlcore.ui.results.predictions import has_pictures, picture_address, show_predictions
from tlcore.ui.results.reasons import show_reasons
from tlcore.ui.results.review import check_sample, review_queue
from tlcore.ui.results.tabs import View, reproduce
from tlcore.ui.summaries import show_scores
from tlcore.ui.visitor import Stage, current_visitor
from tlcore.wording import counted

SHOWN_WORDS = 12


def trial_of(stage: Stage) -> Classification:
    return cast(Classification, stage.playback.trial)


def classifier_views(form: Form, stage: Stage, own: dict[str, View]) -> dict[str, View]:
    """`own` are the method's views. On a user's data, the predictions come first."""
    trial = trial_of(stage)
    views: dict[str, View] = {"Predictions": predictions} if stage.upload else {}
    views |= {"Scores": scores, **own, "Predictions": predictions, "Label a sample": check_sample}
    views |= {"Review": review_queue, "Reasons": show_reasons}
    if takes_one_text(trial.pipeline.inputs_):
        views["Try a document"] = try_document
    return views | {"Reproduce": reproduce}


def scores(stage: Stage) -> None:
    trial = trial_of(stage)
    show_scores(trial.run, hidden=("predict_seconds", "support_vectors"))
    if trial.task.scored.any():
        rows = counted(trial.task.scored.sum(), "target row whose label", "target rows whose labels")
        st.caption(f"Scored on {rows} no method saw.")
        table = scoring.confusion(trial.task, trial.predictions)
        with st.container(width=min(900, 330 + 45 * len(table))):
            figure = heat_map("Confusion matrix", table, "Predicted", "True", number_format="d")
            chart(figure, "confusion", min(700, 220 + 25 * len(table)))
    show_notes(trial.run.facts.notes)


def predictions(stage: Stage) -> None:
    trial = trial_of(stage)
    data, rows = trial.task.data, trial.task.target_rows
    picture = (lambda place: picture_address(data, rows[place])) if has_pictures(data) else None
    tell_of_labels(stage, trial)
    answers = current_visitor().answers_for(stage).all()
    if count := len(unseen(trial, answers)):
        st.caption(
            f"The table also has {counted(count, 'label')} of yours that this run has not learned from."
        )
    table = predictions_table(trial, answers)
    show_predictions(table, len(data.rows.columns), list(trial.model.classes_), picture)
    if hasattr(trial.model, "factors_"):
        st.caption(
            "These scores are memberships. They run to 0 or 1 also when wrong, so they are no confidence."
        )


def try_document(stage: Stage) -> None:
    trial = trial_of(stage)
    with st.form("document", border=False):
        document = st.text_area("A new document of the target domain", max_chars=20_000)
        st.form_submit_button("Classify")
    if not document.strip():
        return
    try:
        label, pulls = explain_document(trial.pipeline, document)
    except InputError as error:
        show_error(error)
        return
    baseline = trial.fitted[BASELINE].predict([document])[0]
    st.markdown(f"Prediction: **{literal(label)}**. With no transfer: {literal(baseline)}.")
    pulls = pulls.loc[pulls.abs().nlargest(SHOWN_WORDS).index].sort_values(ascending=False)
    colours = [METHOD if pull > 0 else HARM for pull in pulls]
    x_title = "Loss of lead without the word (the strongest is 1)"
    figure = bar_chart(
        f"Words for and against {label}",
        list(pulls.index),
        pulls.tolist(),
        x_title,
        number_format=".2f",
        colours=colours,
    )
    chart(figure, "words", 100 + 24 * len(pulls))

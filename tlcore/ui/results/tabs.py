"""The tabs under a run's headline: which a run gets, those that every run has, and a classifier's."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.classification import Classification
from tlcore.experiments.recommendation import Recommendation
from tlcore.experiments.results.reproduce import python_for
from tlcore.methods.auto import AutoTransfer
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.ranking.estimator import Recommender
from tlcore.methods.registry import BASELINE
from tlcore.methods.regression.learners import BlendedRegressor
from tlcore.methods.stl.estimator import SelfTransferLearning
from tlcore.pipeline.labelling import takes_one_text
from tlcore.plots.bars import subset_name
from tlcore.ui.forms import Form
from tlcore.ui.layout import download, show
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.results import ratings, studies
from tlcore.ui.results.predictions import predictions
from tlcore.ui.visitor import Stage
from tlcore.views import classifier, dam, psf, recommender, regression
from tlcore.views.base import scores_table
from tlcore.views.pictures import has_pictures, picture

Tab = Callable[[Stage], None]
SHELF = 8  # pictures


def tabs_of(stage: Stage) -> dict[str, Tab]:
    """Collect the tabs that a run can fill. On a user's data, the predictions come first."""
    tabs: dict[str, Tab] = {}
    method = stage.trial.model
    if isinstance(stage.trial, Recommendation):
        if recommender.picks_items(method):
            tabs["Likely positive"] = ratings.picks
        tabs |= {"Recommendations": ratings.recommendations, "Scores": scores}
    elif stage.upload:
        tabs |= {"Predictions": predictions, "Scores": scores}
    else:
        tabs |= {"Scores": scores, "Predictions": predictions}
    match method:
        case PSFMSTL():
            tabs["Concepts"] = concepts
            tabs["Sources"] = sources
        case DomainAdaptationMachine():
            tabs["Ranking"] = ranking
            if has_pictures(stage.task.data):
                tabs["Gallery"] = gallery
        case SelfTransferLearning() if stage.run.facts.n_rounds:
            tabs["Threshold"] = studies.thresholds
        case Recommender():
            tabs["New viewer"] = ratings.new_viewer
        case AutoTransfer():
            tabs["The choice"] = lambda stage: show(*classifier.choice(stage.trial.model))
        case BlendedRegressor():
            tabs["The choice"] = lambda stage: show(*regression.choice(stage.run, stage.trial.model))
    if stage.run.facts.convergence.has_verdict:
        tabs["Convergence"] = studies.convergence
    if isinstance(stage.trial, Classification):
        if takes_one_text(stage.model.inputs_):
            tabs["Try a document"] = try_document
        elif studies.has_columns(stage):
            tabs["Reasons"] = studies.reasons
    return tabs | {"Reproduce": reproduce}


def show_tabs(form: Form, stage: Stage, tabs: Mapping[str, Tab]) -> None:
    """Show the tabs. Only the open one is computed."""
    names = list(tabs)
    opened = form.recall("view", names[0], str)
    key = form.key("view", names)
    # Not through `default`: a new default would make new tabs, and lose the next click.
    st.session_state.setdefault(key, opened if opened in names else names[0])
    for name, tab in zip(names, st.tabs(names, key=key, on_change="rerun"), strict=True):
        if tab.open:
            form.keep("view", name, names[0])
            form.publish()
            with tab:
                tabs[name](stage)


def scores(stage: Stage) -> None:
    show(scores_table(stage.run))
    if isinstance(stage.trial, Classification):
        show(*classifier.confusion(stage.task, stage.trial.predictions))
    elif isinstance(stage.trial, Recommendation):
        show(*recommender.about_scores(stage.run))
    show_notes(note for note in stage.run.facts.notes if not note.is_warning)


def sources(stage: Stage) -> None:
    show(*psf.contributions(stage.run) if stage.job.is_done else ["The subsets are being trained alone…"])


def reproduce(stage: Stage) -> None:
    code = python_for(stage.run, stage.upload.reading if stage.upload else "")
    download("History", "history.csv", stage.run.history_table)
    st.markdown("This Python repeats the run, and prints its score.")
    st.code(code, wrap_lines=True)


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

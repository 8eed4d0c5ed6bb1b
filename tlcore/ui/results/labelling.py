"""The tab in which a visitor labels target rows, one at a time, and refits with them."""

from pathlib import PurePath

import pandas as pd
import streamlit as st

from tlcore.data.domains import DomainSet, DomainTask
from tlcore.errors import InputError
from tlcore.experiments.classification import Classification
from tlcore.experiments.results import labelling
from tlcore.experiments.results.labelling import TargetAnswers, review_order
from tlcore.notes import counted
from tlcore.ui.layout import download, show
from tlcore.ui.literal import literal, show_error
from tlcore.ui.results.predictions import tell_of_labels
from tlcore.ui.visitor import Stage, current_visitor
from tlcore.views.base import in_words
from tlcore.views.pictures import has_pictures, picture

ORDERS = {True: "Random rows", False: "The least sure rows"}  # by whether they make a random sample
PURPOSES = [
    "These measure the accuracy: about 50 to within 10 points, and 200 to within 5.",
    "These teach the model most. They are picked for being hard, so they cannot measure the accuracy.",
]
NAMING_CELLS = 4  # of a row's other columns, such as its id
NAMING_CHARACTERS = 40
DOWNLOAD_HELP = "Upload it on the Data page, beside your files, to get these labels back."
SHARES = {
    "name": ("From your random rows", ""),
    "share": ("Share", ".0%"),
    "low": ("95% sure: at least", ".0%"),
    "high": ("At most", ".0%"),
    "predicted": ("Predicted", ".0%"),
}


@st.fragment
def label_rows_tab(stage: Stage) -> None:
    trial = stage.trial
    answers = current_visitor().answers_for(stage)
    tell_of_labels(stage)
    asking, telling = st.columns(2, gap="large")
    with asking:
        is_sample = st.radio(
            "Label", ORDERS, 0, ORDERS.__getitem__, "order", captions=PURPOSES, persist_state="session"
        )
        _ask(trial, answers, is_sample)
        _tell_how_kept()
    with telling:
        new = labelling.unseen(trial, answers.all())
        corrected = sum(trial.predictions[place] != label for place, label in new.items())
        if new:
            st.markdown(f"You have given {counted(len(new), 'new label')}, and corrected {corrected}.")
        if sample := labelling.unseen(trial, answers.of_sample(True)):
            if estimate := labelling.sample_estimate(trial, sample):
                help = "The method's own estimate and your random rows, combined. The table has those alone."
                st.markdown(str(estimate), help=help)
            show(in_words(labelling.sample_table(trial, sample), SHARES))
        help = (
            f"From {labelling.FEWEST_FOR_SHARES} random rows on, it also uses their class shares. The fit "
            "then sees your labels, so they no longer measure it."
        )
        can_refit = 0 < len(new) < len(trial.unlabelled_rows)
        if st.button("Refit with my labels", type="primary", disabled=not can_refit, help=help):
            _refit(stage, answers)


def _refit(stage: Stage, answers: TargetAnswers) -> None:
    """Refit on the run's own data: in a later upload, the labels' places may be other rows."""
    answers.mark_in_fit()
    try:
        refitted = current_visitor().start_run(
            stage.page, stage.asked, stage.upload, answers.as_refitted(stage.asked)
        )
    except InputError as error:
        show_error(error)
    else:
        refitted.before_refit = stage.trial.predictions
        st.rerun()


def _ask(trial: Classification, answers: TargetAnswers, is_sample: bool) -> None:
    """Ask for the next row that is neither answered nor skipped. Its prediction might sway, and is hidden."""
    order = labelling.sample_order(trial) if is_sample else review_order(trial, len(trial.unlabelled_rows))
    passed = answers.passed(is_sample)
    # A random sample cannot pass over the least sure rows, which are the hard ones.
    done = {*passed, *(() if is_sample else answers.all())}
    place = next((place for place in order if place not in done), None)
    if place is not None:
        _show_row(trial.task, place)
        # Each row has buttons of its own, which style.css keeps deaf for a moment. So the second half of a
        # double click cannot label the next row unseen.
        key = f"answer-{is_sample}-{place}"
        row = st.container(horizontal=True)
        for index, label in enumerate(map(str, trial.model.classes_)):
            row.button(
                literal(label), f"{key}-{index}", on_click=answers.add, args=({place: label}, is_sample)
            )
        help = "Skipping the hard ones of the random rows makes the accuracy look better than it is."
        row.button(
            "Skip", key, type="tertiary", help=help, on_click=answers.add, args=({place: None}, is_sample)
        )
    with st.container(horizontal=True):
        told = dict(trial.settings.given_labels)
        last = [place for place in passed if place not in told][-1:]
        st.button(
            "Undo", icon=":material/undo:", disabled=not last, on_click=answers.undo, args=(*last, is_sample)
        )
        if given := answers.all():
            yours = f"your {counted(len(given), 'label')}"
            download(f"Download {yours}", "labels.csv", answers.table, help=DOWNLOAD_HELP)
            with st.popover("Delete", icon=":material/delete:"):
                st.button(f"Delete {yours} for good", type="primary", on_click=answers.delete)


def _tell_how_kept() -> None:
    """Say where the labels are. While they would go with the tab, the browser asks before it leaves."""
    kept = current_visitor().answers
    if kept.store:
        st.caption("Your labels are kept on this computer, and come back when you upload the same rows.")
        return
    st.caption(literal(f"A reload erases your labels, so download them. {kept.failure}"))
    listener = "(event) => event.preventDefault()" if any(each.label for each in kept.given) else "null"
    st.html(f"<script>window.onbeforeunload = {listener}</script>", unsafe_allow_javascript=True)


def _show_row(task: DomainTask, place: int) -> None:
    data = task.data
    row = task.target_rows[place]
    name_row(task, place)
    with st.container(border=True, height=190):
        if has_pictures(data):
            st.image(picture(data, row), width=150)
        elif data.text_column:
            st.text(data.rows[data.text_column].iloc[row])
        elif isinstance(data.raw, pd.DataFrame):
            show(data.raw.iloc[[row]])
        else:
            show(pd.DataFrame(data.raw[[row]], columns=data.feature_names))


def name_row(task: DomainTask, place: int) -> None:
    cells = _naming_cells(task.data, task.target_rows[place])
    st.caption(literal(" · ".join([f"Row {place + 1:,} of {task.target}", *cells])))


def _naming_cells(data: DomainSet, row: int) -> list[str]:
    """List a row's cells that its card does not show. Never its label, nor a picture's class folder."""
    if data.roles is None:
        return [PurePath(data.rows["file"].iloc[row]).name] if "file" in data.rows else []
    shown = {data.roles.label, data.roles.domain, *([data.text_column] if data.text_column else data.raw)}
    cells = [(name, cell) for name, cell in data.rows.iloc[row].items() if cell and name not in shown]
    return [f"{name}: {cell!s:.{NAMING_CHARACTERS}}" for name, cell in cells[:NAMING_CELLS]]

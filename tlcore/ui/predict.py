"""The Predict page: labels for a user's own rows, from a new fit or from a saved model."""

from collections import Counter
from typing import Any, cast

import pandas as pd
import streamlit as st

from tlcore.data.domains import DomainSet, DomainTask
from tlcore.errors import InputError
from tlcore.experiments.results.labelling import TargetAnswers
from tlcore.experiments.run import FINISHED
from tlcore.experiments.runner import build_task, kind_of
from tlcore.experiments.settings import OWN, RunSettings, method_title
from tlcore.features.pictures import as_jpeg, open_picture
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.pretrained.hub import ENCODERS, is_at_hand
from tlcore.home import is_classroom
from tlcore.methods.registry import BASELINE, DEFAULT, DEFAULT_REGRESSOR, REGRESSORS, TABLE_BASELINE
from tlcore.notes import counted, joined
from tlcore.pipeline.estimator import BasePipeline
from tlcore.pipeline.file import to_bytes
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
from tlcore.ui import layout
from tlcore.ui.controls.data import offer_encoder
from tlcore.ui.controls.method import GOAL, choose_goal, offered_methods
from tlcore.ui.controls.task import choose_target
from tlcore.ui.forms import CHANGED, Form, button_row, control_row
from tlcore.ui.limits import limits
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.navigation import go_to, link, show_title
from tlcore.ui.results.labelling import label_rows_tab
from tlcore.ui.results.predictions import show_predictions
from tlcore.ui.results.studies import study
from tlcore.ui.results.tabs import show_tabs, tabs_of
from tlcore.ui.running.progress import follow
from tlcore.ui.uploads.files import accept, show_tables, take_files
from tlcore.ui.visitor import File, Stage, Upload, current_visitor
from tlcore.views.base import Finding

MODES = {"learn": "Learn from my data", "saved": "Use a saved model"}
CLASSIFIERS = (DEFAULT, BASELINE, TABLE_BASELINE, "self-training", "psf", "dam")
METHOD_HELP = "The first tries several on your labelled rows, and keeps the best. The Method page has more."
TABS = ("Predictions", "Label rows", "Reasons", "Try a document", "Scores", "The choice", "Reproduce")
JOB = "new rows"


def show() -> None:
    form = Form("predict")
    show_title("Predict", "Predict your own rows, and take the model away.")
    mode = st.segmented_control(
        "What to do",
        MODES,
        default=form.among("mode", MODES, "learn"),
        required=True,
        format_func=MODES.__getitem__,
        key=form.key("mode"),
        label_visibility="collapsed",
    )
    form.keep("mode", mode, "learn")
    form.hold("view")
    if mode == "learn" and (upload := current_visitor().upload_of(DomainSet)):
        _learn(form, upload)
        return
    form.hold("target", "method", *GOAL)
    form.publish()
    if mode == "saved":
        _use_saved_model()
        return
    st.markdown(
        "Bring some labelled rows, and the rows to predict: tables of text, numbers and categories, or "
        "pictures. An upload lasts until this tab is closed or reloaded."
    )
    if st.button("Upload files", type="primary", icon=":material/upload_file:"):
        go_to("data")


def _learn(form: Form, upload: Upload) -> None:
    visitor = current_visitor()
    data = cast(DomainSet, upload.data)
    row = control_row()
    default = DEFAULT if data.classes else DEFAULT_REGRESSOR
    offered = offered_methods(form, "method", [*CLASSIFIERS, *REGRESSORS], kind_of(default).estimator)
    with row:
        target = choose_target(form, data)
        method = form.choice("method", "Method", offered, default, method_title, METHOD_HELP)
        goal = choose_goal(form, method, data.classes)
    settings = RunSettings(OWN, method, goal, target=target)
    is_asked = form.asks_to_run(row, "Predict")
    form.publish()
    try:
        if is_asked:
            visitor.start_run(form.page, settings, upload, _as_refitted(settings, data))
    except InputError as error:
        show_error(error)
        return
    if (stage := visitor.stages.get(form.page)) is None:
        st.caption(literal(f"Your data: {data.name}. Press Predict."))
        return
    job = stage.job
    if not job.is_done:
        row.button("Stop", icon=":material/stop:", on_click=job.stop)
    if stage.asked != settings or stage.upload is not upload:
        st.caption(CHANGED)
    follow(job)
    if job.is_done and not job.error:
        visitor.save_ended()
        if stage.run.status == FINISHED:
            _show_result(form, stage)
        else:
            st.caption("Stopped before the end. Press Predict to start again.")


def _as_refitted(settings: RunSettings, data: DomainSet) -> RunSettings:
    """Add the visitor's labels that earlier refits have learned from."""
    kept = current_visitor().answers
    if not (kept.in_fit and data.classes):
        return settings
    return TargetAnswers(kept, cast(DomainTask, build_task(settings, data))).as_refitted(settings)


def _show_result(form: Form, stage: Stage) -> None:
    run = stage.run
    rows = counted(run.facts.target_rows, "row")
    layout.show(Finding(f"Predicted: {rows} of {run.facts.target},", f"from {', '.join(run.facts.sources)}."))
    layout.show_headline(run)
    if stage.task.data.classes:
        counts = Counter(run.facts.predicted).most_common()
        shares = joined(f"{count / run.facts.target_rows:.0%} {label}" for label, count in counts)
        st.caption(literal(f"Predicted classes: {shares}."))

    def undo_refits() -> None:
        current_visitor().answers_for(stage).leave_out_of_fits()
        form.put(run=1)

    with button_row():
        help = "It predicts new rows later: under Use a saved model, or with tlcore predict."
        layout.download(
            "Download the model", "model.tlcore", lambda: to_bytes(stage.model.model()), help=help
        )
        link("method", "Watch it run", stage.asked.flat())
        if run.settings.given_labels:
            help = "Your labels are kept, and you can refit with them again."
            st.button("Fit without my labels", icon=":material/undo:", help=help, on_click=undo_refits)
    tabs = tabs_of(stage)
    if stage.task.data.classes:
        tabs["Label rows"] = label_rows_tab
    show_tabs(form, stage, {name: tabs[name] for name in TABS if name in tabs})


def _use_saved_model() -> None:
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
        model = current_visitor().remember("model", saved, lambda: _open_model(saved[0]))
        accept("model")
        _describe(model)
        encoders = {part.model: part for part in model.inputs.embeddings()}
        if all(map(_offer_encoder, encoders.values())) and files:
            _label(model, saved, files)
    except InputError as error:
        show_error(error)


def _open_model(file: File) -> AnyModel:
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

"""The Predict page: labels for a user's own rows, and a model to take away."""

from collections import Counter
from typing import cast

import streamlit as st

from tlcore.data.domains import DomainSet, DomainTask
from tlcore.errors import InputError
from tlcore.experiments.results.labelling import TargetAnswers
from tlcore.experiments.run import FINISHED
from tlcore.experiments.runner import build_task, kind_of
from tlcore.experiments.settings import OWN, RunSettings, method_title
from tlcore.methods.registry import BASELINE, DEFAULT, DEFAULT_REGRESSOR, REGRESSORS, TABLE_BASELINE
from tlcore.notes import counted, joined
from tlcore.pipeline.file import to_bytes
from tlcore.ui import layout, saved_model
from tlcore.ui.controls.method import GOAL, choose_goal, offered_methods
from tlcore.ui.controls.task import choose_target
from tlcore.ui.forms import Form, button_row, control_row
from tlcore.ui.literal import literal, show_error
from tlcore.ui.navigation import go_to, link, show_title
from tlcore.ui.results.labelling import label_rows_tab
from tlcore.ui.results.tabs import show_tabs, tabs_of
from tlcore.ui.running.progress import follow
from tlcore.ui.stage import CHANGED
from tlcore.ui.visitor import Stage, Upload, current_visitor
from tlcore.views.base import Finding

MODES = {"learn": "Learn from my data", "saved": "Use a saved model"}
CLASSIFIERS = (DEFAULT, BASELINE, TABLE_BASELINE, "self-training", "psf", "dam")
METHOD_HELP = "The first tries several on your labelled rows, and keeps the best. The Method page has more."
TABS = ("Predictions", "Label rows", "Reasons", "Try a document", "Scores", "The choice", "Reproduce")


def show() -> None:
    form = Form("predict")
    show_title("Predict", "Predict your own rows, and take the model away.")
    mode = st.segmented_control(
        "What to do",
        MODES,
        default=form.among("mode", list(MODES), "learn"),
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
        saved_model.show()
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

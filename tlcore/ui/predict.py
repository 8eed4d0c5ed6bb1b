"""The Predict page: labels for a user's own rows, and a model to take away."""

from typing import Any, cast

import streamlit as st

from tlcore.data.domains import DomainSet, DomainTask, default_target
from tlcore.data.values import ValueSet
from tlcore.errors import InputError
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.regression import Regression
from tlcore.experiments.results.answers import TargetAnswers
from tlcore.experiments.runner import build_task
from tlcore.experiments.settings import OWN, RunSettings, method_title
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.lookup import known_methods
from tlcore.methods.registry import DEFAULT, DEFAULT_REGRESSOR
from tlcore.methods.regression.base import DomainRegressor
from tlcore.notes import Note
from tlcore.pipeline.file import to_bytes
from tlcore.ui import saved_model
from tlcore.ui.controls.method import GOAL, choose_goal
from tlcore.ui.forms import Form
from tlcore.ui.headings import show_title
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.live.classifier import link_to_shift, show_trust, verdict
from tlcore.ui.navigation import script_of
from tlcore.ui.player import CHANGED, start
from tlcore.ui.results import regressor
from tlcore.ui.results.choice import show_explanation
from tlcore.ui.results.classifier import predictions
from tlcore.ui.results.reasons import show_reasons
from tlcore.ui.results.review import check_sample, review_queue
from tlcore.ui.results.tabs import View, show_tabs
from tlcore.ui.running.progress import follow
from tlcore.ui.urls import query_for
from tlcore.ui.visitor import Stage, Upload, current_visitor
from tlcore.wording import counted

MODES = {"learn": "Learn from my data", "saved": "Use a saved model"}
METHODS: dict[type, tuple[type, str, str]] = {  # by the class of the data: their base, the default, and help
    DomainSet: (
        DomainClassifier,
        DEFAULT,
        "AutoTransfer tries several methods on your labelled rows, and keeps what proves best.",
    ),
    ValueSet: (
        DomainRegressor,
        DEFAULT_REGRESSOR,
        "The blend tries ridge regression, trees and mixes of them on your known values, and keeps the best.",
    ),
}


def show() -> None:
    form, upload = Form("predict"), current_visitor().upload_of(DomainSet)
    show_title("Predict", "Predict your own rows, and take the model away.")
    mode = form.recall("mode", "learn", lambda text: text if text in MODES else "learn")
    mode = st.segmented_control(
        "What to do",
        MODES,
        default=mode,
        required=True,
        format_func=MODES.__getitem__,
        key=form.key("mode"),
        label_visibility="collapsed",
    )
    form.keep("mode", mode, "learn")
    form.hold("view")
    if mode == "learn" and upload:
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
        st.switch_page(script_of("data"))


def _learn(form: Form, upload: Upload) -> None:
    visitor, data = current_visitor(), cast(DomainSet, upload.data)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row.container(width=260):
        target = form.choice(
            "target", "Target: the domain to predict", data.domain_names, default_target(data)
        )
    with row.container(width=260):
        base, default, help = METHODS[type(data)]
        method = form.choice("method", "Method", list(known_methods(base)), default, method_title, help)
    goal = choose_goal(form, method, data.classes, lambda: row.container(width=190))
    settings = RunSettings(OWN, method, goal, target=target)
    is_asked = row.button("Predict", type="primary", icon=":material/play_arrow:")
    is_asked = form.take("run") is not None or is_asked
    form.publish()
    try:
        if is_asked:
            start(form.page, _as_refitted(settings, data), settings).pace = float("inf")
    except InputError as error:
        show_error(error)
        return
    if (stage := visitor.stages.get(form.page)) is None:
        st.caption(literal(f"Your data: {data.name}. Press Predict."))
        return
    job = stage.playback.job
    if not job.is_done:
        row.button("Stop", icon=":material/stop:", on_click=job.stop)
    if stage.asked != settings or stage.upload is not upload:
        st.caption(CHANGED)
    follow(job, lambda trial: None)
    if job.is_done and not job.error:
        visitor.save_ended()
        if stage.playback.run.status == "finished":
            _show_result(form, stage)
        else:
            st.caption("Stopped before the end. Press Predict to start again.")


def _as_refitted(settings: RunSettings, data: DomainSet) -> RunSettings:
    kept = current_visitor().answers
    if not (kept.in_fit and data.classes):
        return settings
    return TargetAnswers(kept, cast(DomainTask, build_task(settings, data)), settings).as_refitted(settings)


def _undo_refits(form: Form) -> None:
    visitor = current_visitor()
    visitor.answers_for(visitor.stages[form.page]).leave_out_of_fits()
    form.put(run=1)


def _show_result(form: Form, stage: Stage) -> None:
    trial = cast(DomainTrial[Any], stage.playback.trial)
    run, facts = trial.run, trial.run.facts
    views = regressor.show_summary(stage) if isinstance(trial, Regression) else _show_summary(stage)
    show_notes(note for note in facts.notes if Note.of(note).is_warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the model",
            lambda: to_bytes(trial.pipeline.model()),
            "model.tlcore",
            "application/zip",
            on_click="ignore",
            icon=":material/download:",
            help="It predicts new rows later: under Use a saved model, or with tlcore predict.",
        )
        goal = {name: value for name, value in run.settings.parameters.items() if name in GOAL}
        query = query_for({"data": OWN, "target": facts.target, "method": run.settings.method, **goal})
        st.page_link(
            script_of("method"), label="Watch it run", icon=":material/visibility:", query_params=query
        )
        if isinstance(trial, Regression) or not facts.warnings():  # else the warnings have the link
            link_to_shift(run)
        if run.settings.given_labels:
            help = "Your labels are kept, and you can refit with them again."
            st.button(
                "Fit without my labels",
                icon=":material/undo:",
                help=help,
                on_click=_undo_refits,
                args=(form,),
            )
    show_tabs(form, stage, views | {"How it was done": _explain})


def _show_summary(stage: Stage) -> dict[str, View]:
    """Of a classifier's run. It returns the views that follow."""
    run, facts = stage.playback.run, stage.playback.run.facts
    counts = sorted(facts.predicted.items(), key=lambda item: -item[1])
    shares = ", ".join(f"{count / facts.target_rows:.0%} {label}" for label, count in counts[:4])
    verb = "is" if facts.target_rows == 1 else "are"
    rows = f"{counted(facts.target_rows, 'row')} of {facts.target}"
    what = f"{rows} {verb} labelled, from {', '.join(facts.sources)}"
    st.markdown(f"**{literal(what)}:** {literal(shares)}{', and further classes' * (len(counts) > 4)}.")
    scored = ""
    if facts.has_truth:
        accuracy = run.scores[run.settings.method]["accuracy"]
        scored = (
            f"The target's own labels were hidden from the fit, and {accuracy:.1%} of the predictions match. "
        )
    st.markdown(scored + verdict(run, run.history[-1]))
    show_trust(run)
    return {
        "Predictions": predictions,
        "Reasons": show_reasons,
        "Review": review_queue,
        "Label a sample": check_sample,
    }


def _explain(stage: Stage) -> None:
    run = stage.playback.run
    if run.facts.explanation:
        show_explanation(run.facts.explanation)
    show_notes(note for note in run.facts.notes if not Note.of(note).is_warning)
    st.caption(f"The method was {literal(method_title(run.settings.method))}.")

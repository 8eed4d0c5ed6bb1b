"""Run, Pause, Step, Stop, pace and pin: the same on every method page.

Streamlit keeps a closed tab's callbacks and fragments for minutes. They take the page's name and never its
run, so that the run is freed with the tab.
"""

import math
from contextlib import suppress
from typing import Any

import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.labels import describe
from tlcore.experiments.run import Run
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.features.registry import is_pretrained
from tlcore.parameters import Parameter
from tlcore.ui.charts import load_chart_library
from tlcore.ui.forms import Form
from tlcore.ui.headings import show_way_back
from tlcore.ui.layout import replay, show_frame
from tlcore.ui.literal import literal
from tlcore.ui.running.playback import Playback, Preparation, shared_task
from tlcore.ui.running.progress import job_progress, poll_seconds, show_time_limit
from tlcore.ui.visitor import Stage, Upload, current_visitor
from tlcore.views.base import Frame, describe_score

CHANGED = ":orange[**The controls have changed since this run.**] "
PACES = {"slow": 0.25, "normal": 1.0, "fast": 3.0, "full": math.inf}  # times the page's own pace
FOLLOW = Parameter(
    "Rerun on change",
    "Runs again whenever a control changes, and keeps the last run's curves as a ghost.",
    bool,
)
PREPARATION = "features"  # the name of its job


def play(form: Form, settings: RunSettings | InputError, steps_a_second: float) -> Stage | None:
    """The buttons and the live charts. Returns the run in view, once it has ended with a result."""
    visitor = current_visitor()
    page = form.page
    visitor.save_ended()
    with st.container(horizontal=True, vertical_alignment="center"):
        run_slot, pause_slot, step_slot, stop_slot, pin_slot = (st.empty() for _ in range(5))
        pace_slot = st.empty()
        follows = form.control("follow", FOLLOW, False)
        problem = _run_buttons(form, settings, follows, run_slot, step_slot)
        with pace_slot:
            pace = steps_a_second * PACES[_choose_pace(form, "full" if follows else "normal")]
        show_way_back(form, settings.data if isinstance(settings, RunSettings) else None)
        load_chart_library()
    form.hold("view")
    form.publish()
    _prepare(page, settings)
    if stage := visitor.stages.get(page):
        stage.playback.give_head_start()
        stage.playback.pace = pace
    # One look serves the buttons and the charts, since the run may end between two.
    has_ended = stage is None or stage.playback.has_ended
    _live_buttons(page, None if has_ended else _playback(page), pause_slot, stop_slot)
    _pin_button(page, bool(stage and has_ended and stage.run.history), pin_slot)
    if problem := problem or (stage.playback.job.error if stage else None):
        form.complain(problem)
    if stage is None or stage.playback.job.error:
        return None

    playback = stage.playback
    is_moving = not has_ended and not _is_held(playback)
    changed = "" if _is_current(stage, settings) else CHANGED
    st.fragment(_draw, run_every=poll_seconds() if is_moving else None)(page, changed, is_moving, has_ended)
    if not has_ended or not playback.run.history:
        return None
    visitor.save_ended()
    if stage.warning:
        st.warning(literal(stage.warning), icon=":material/save:")
    if playback.job.ran_out_of_time:
        show_time_limit()
    return stage


def _prepare(page: str, settings: RunSettings | InputError) -> None:
    """The features of a task that is not in view yet. Pretrained ones take too long to start unasked."""
    visitor = current_visitor()
    playback = _playback(page)
    task = shared_task(settings) if isinstance(settings, RunSettings) else None
    if task is None or is_pretrained(task.data.features) or (playback and playback.task is task):
        return
    if PREPARATION not in visitor.jobs or visitor.jobs[PREPARATION].work.task is not task:
        with suppress(InputError):  # a full queue has better things to do
            visitor.start(PREPARATION, Preparation(task))


def _is_current(stage: Stage | None, settings: RunSettings | InputError) -> bool:
    return stage is not None and stage.asked == settings and stage.upload is _upload(stage.asked)


def _ghost(stage: Stage | None, settings: RunSettings) -> Run | None:
    if stage is None or stage.asked.data != settings.data:
        return None
    return stage.run if stage.run.history else stage.ghost


def _playback(page: str) -> Playback | None:
    stage = current_visitor().stages.get(page)
    return stage.playback if stage else None


def _draw(page: str, changed: str, is_moving: bool, has_ended: bool) -> None:
    playback = _playback(page)
    pinned = current_visitor().pins.get(page)
    if playback is None or playback.has_ended != has_ended or (is_moving and _is_held(playback)):
        st.rerun()
    run = playback.run
    shown = playback.shown()
    st.caption(changed + literal(describe(playback.settings, run.facts)))

    pinned_as = "Pinned" if pinned else "Last run"
    if pinned := pinned or current_visitor().stages[page].ghost:
        made_by = describe(pinned.settings, pinned.facts)
        st.caption(f"**{pinned_as}: {literal(describe_score(pinned))}.** {literal(made_by)}")
    if has_ended and run.history:
        replay(Frame(run, run.history, pinned, pinned_as), f"replay {id(playback)}")
    elif has_ended:
        st.caption("Stopped before the first step.")
    else:
        show_frame(Frame(run, run.history[:shown], pinned, pinned_as), lambda: _progress(playback, shown))


def _run_buttons(
    form: Form, settings: RunSettings | InputError, follows: bool, run_slot: Any, step_slot: Any
) -> InputError | None:
    page = form.page
    problem = settings if isinstance(settings, InputError) else None
    is_run = run_slot.button(
        "Run", type="primary", icon=":material/play_arrow:", disabled=problem is not None
    )
    is_run = form.take("run") is not None or is_run
    is_step = step_slot.button(
        "Step", icon=":material/skip_next:", disabled=problem is not None, help="One step on."
    )
    playback = _playback(page)
    stage = current_visitor().stages.get(page)
    is_rerun = follows and not _is_current(stage, settings)
    is_new = is_run or is_rerun or (is_step and (playback is None or playback.has_ended))
    if is_new and isinstance(settings, RunSettings):
        try:
            current_visitor().drop(PREPARATION)
            started = current_visitor().start_run(page, settings, _upload(settings))
            started.ghost = _ghost(stage, settings) if is_rerun else None
            started.playback.pause(is_step)
        except InputError as error:
            problem = error
    elif is_step and playback:
        playback.step()
    return problem


def _live_buttons(page: str, playing: Playback | None, pause_slot: Any, stop_slot: Any) -> None:
    is_off = playing is None or playing.is_stopped
    is_paused = playing is not None and playing.is_paused
    pause_slot.button(
        "Resume" if is_paused else "Pause",
        key=f"pause {page}",
        icon=":material/resume:" if is_paused else ":material/pause:",
        disabled=is_off,
        on_click=_pause,
        args=(page, not is_paused),
    )
    stop_slot.button("Stop", icon=":material/stop:", disabled=is_off, on_click=_stop, args=(page,))


def _pin_button(page: str, has_result: bool, slot: Any) -> None:
    if current_visitor().pins.get(page):
        slot.button("Unpin", icon=":material/keep_off:", on_click=_pin, args=(page, False))
    else:
        help = "Keep this run's score and curves beside the next run's."
        slot.button(
            "Pin",
            icon=":material/keep:",
            help=help,
            disabled=not has_result,
            on_click=_pin,
            args=(page, True),
        )


def _choose_pace(form: Form, default: str) -> str:
    index = list(PACES).index(form.among("pace", list(PACES), default))
    key = form.key("pace", default)
    pace = st.selectbox(
        "Pace",
        PACES,
        index,
        lambda name: f"{name.capitalize()} pace",
        key,
        label_visibility="collapsed",
        width=150,
    )
    return form.keep("pace", pace, default)


def _pause(page: str, paused: bool) -> None:
    if playback := _playback(page):
        playback.pause(paused)


def _stop(page: str) -> None:
    if playback := _playback(page):
        try:
            playback.stop()
        except InputError as error:
            st.toast(literal(error))


def _pin(page: str, pinned: bool) -> None:
    playback = _playback(page)
    current_visitor().pins[page] = playback.run if pinned and playback else None


def _upload(settings: RunSettings) -> Upload | None:
    return current_visitor().uploads.get(kind_of(settings.method).data) if settings.data == OWN else None


def _is_held(playback: Playback) -> bool:
    return playback.is_paused and playback.job.is_done


def _progress(playback: Playback, shown: int) -> None:
    job = playback.job
    history = playback.run.history
    if playback.is_stopped:
        st.progress(job.done, "Stopped. Gathering the result…" if not job.is_done else "Stopped.")
    elif shown and (playback.is_paused or shown < len(history) or job.phase == "train"):
        share = shown / len(history) * (job.done if job.phase == "train" else 1)
        st.progress(
            share, f"{'Paused' if playback.is_paused else 'Running'}: step {history[shown - 1]['iteration']}"
        )
    else:
        job_progress(job)

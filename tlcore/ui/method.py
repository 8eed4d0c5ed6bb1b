"""The live pages: the Method page, and the three papers' pages, which offer fewer methods.

Streamlit keeps a closed tab's callbacks and fragments for minutes. They take the page's name and never its
run, so that the run is freed with the tab.
"""

from dataclasses import replace
from typing import Any

import streamlit as st

from tlcore.data.catalog import DATASETS
from tlcore.errors import InputError
from tlcore.experiments.recommendation import RATINGS
from tlcore.experiments.regression import REGRESSION
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, RunSettings, method_title
from tlcore.methods.lookup import known_methods
from tlcore.parameters import Parameter
from tlcore.ui.charts import player
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.method import choose_parameters, offered_methods
from tlcore.ui.controls.task import Sidebar, choose_ratings, choose_task
from tlcore.ui.forms import CHANGED, Form, Span, show_way_back
from tlcore.ui.layout import link_to_shift, offer_file
from tlcore.ui.literal import literal
from tlcore.ui.navigation import PAGES, show_title
from tlcore.ui.page_table import METHOD_PAGES, Page
from tlcore.ui.results.tabs import show_tabs, tabs_of
from tlcore.ui.running.progress import doing, poll_seconds, show_time_limit
from tlcore.ui.running.runs import recent_job
from tlcore.ui.visitor import Stage, Upload, current_visitor
from tlcore.views import view_for

SLIDERS = {"k1": Span(0, 50), "k2": Span(0, 50), "reg": Span(0, 0.3)}
MOST_OVERLAID = 3  # besides the method itself
OTHER_READING = "psf/columns"  # a setting of PSF-MSTL, which only a key of its own can overlay
TO_THE_TABS = """<script>{
const scroll = () => {
  const tabs = document.querySelector("[data-testid=stMain] [data-testid=stTabs]");
  tabs?.style.setProperty("scroll-margin-top", "4rem");
  tabs?.scrollIntoView();
};
for (const delay of [0, 500, 1200]) setTimeout(scroll, delay); // the page grows as its tables are drawn
}</script>"""
PACES = ("slow", "normal", "fast", "full")
RESULTS_HEIGHT = 500  # pixels, kept free during a fit so that the page does not jump
SLOW_SECONDS = 20  # after a fit that took longer, the next waits for Run. Compiling the kernels takes less
FOLLOW = Parameter(
    "Rerun on change",
    "Runs again whenever a control changes, and keeps the last run's curves as a ghost.",
    bool,
)


def show() -> None:
    form = Form(st.session_state["page"], SLIDERS)
    sidebar = Sidebar()
    page = METHOD_PAGES[form.page]
    row = show_title(PAGES[form.page][0], page.tagline)
    with sidebar.task:
        method = _choose_method(form, page)
    view = view_for(method)
    kind = kind_of(method)
    if kind is RATINGS:
        task = choose_ratings(form, sidebar)
    else:
        task = choose_task(form, sidebar, page.data, 0 if kind is REGRESSION else page.labels_per_class, kind)
    parameters = choose_parameters(
        form, sidebar, method, view.main, task.classes, {**view.defaults, **task.defaults}
    )
    with sidebar.method:
        offered = offered_methods(form, "against", [*known_methods(object), OTHER_READING], kind.estimator)
        others = [key for key in offered if key != method]
        help = f"Fits up to {MOST_OVERLAID} more methods on the same task, and draws their scores too."
        against = form.choices(
            "against", "Overlay", others, list(page.overlay), method_title, help, MOST_OVERLAID
        )
        if view.origin:
            st.caption(view.origin)
    offer_download(task.settings.data)
    settings = replace(task.settings, method=method, parameters=parameters, against=tuple(against))
    if stage := _play(form, settings, task.problem, row):
        show_tabs(form, stage, tabs_of(stage))
        if st.session_state.pop("scroll to tabs", None) == form.page:  # whoever came for a result sees it
            st.html(TO_THE_TABS, unsafe_allow_javascript=True)
    if view.equations:
        with st.expander("How it works", expanded=True, icon=":material/function:"):
            for equation, words in view.equations:
                left, right = st.columns(2, vertical_alignment="center")
                left.latex(r"\begin{gathered}" + equation + r"\end{gathered}")
                right.markdown(words)


def _choose_method(form: Form, page: Page) -> str:
    options = page.offered() or offered_methods(form, "method", known_methods(object), object)
    if len(options) == 1:
        return page.default
    own = current_visitor().own_data(kind_of(page.default), form.recall("data", OWN, str))
    default = page.for_upload(own) if own else ""
    return form.choice("method", "Method", options, default or page.default, method_title)


def _play(form: Form, settings: RunSettings, problem: InputError | None, row: Any) -> Stage | None:
    """Show the buttons in `row`, and the player. Return the run in view, once it has a result.

    With a `problem`, the settings are not whole, and nothing starts.
    """
    visitor = current_visitor()
    page = form.page
    is_asked = form.asks_to_run(row, disabled=problem is not None)
    buttons = row.container(horizontal=True, gap="xsmall", width="content")
    with row:
        follows = form.control("follow", FOLLOW, _is_quick(settings, visitor.stages.get(page)))
        show_way_back(form, settings.data)
    pace = form.keep("pace", form.among("pace", PACES, "normal"), "normal")
    form.hold("view")
    form.publish()
    try:
        if not problem:
            _start(page, settings, is_asked, follows)
    except InputError as error:
        problem = error
    stage = visitor.stages.get(page)
    state = _state(stage)  # one look serves the whole page, since the run may end between two
    is_done, has_result = state
    with buttons:
        _buttons(page, is_done, has_result)
    with st.container():  # always there, so that the player keeps its place
        if problem := problem or (stage.job.error if stage else None):
            form.complain(problem)
        elif stage is None:
            st.info("Press Run. Slow runs, and those on your own data, do not start by themselves.")
        elif not _is_current(stage, settings):
            st.markdown(CHANGED)
    if stage is None or stage.job.error:
        return None
    pause = poll_seconds() * (3 if has_result else 1)  # nobody waits for the side fits
    st.fragment(_show_player, run_every=None if is_done else pause)(page, pace, state)
    if stage.job.ran_out_of_time:
        show_time_limit()
    if not has_result:
        if is_done:
            st.caption("Stopped before the first step.")
        else:
            st.space(RESULTS_HEIGHT)
        return None
    visitor.save_ended()
    if stage.warning:
        st.warning(literal(stage.warning), icon=":material/save:")
    link_to_shift(stage.run)
    return stage


def _is_quick(settings: RunSettings, last: Stage | None) -> bool:
    """Tell whether a run is quick enough to start unasked."""
    if (
        settings.data == OWN
        or DATASETS[settings.data].is_slow
        or settings.data_options.get("features") == "pretrained"
    ):
        return False
    return last is None or last.run.scores.get(settings.method, {}).get("seconds", 0) < SLOW_SECONDS


def _start(page: str, settings: RunSettings, is_asked: bool, follows: bool) -> None:
    """Start a run if one is due. After a reload, a run that the server still has is shown at once."""
    visitor = current_visitor()
    last = visitor.stages.get(page)
    if not (
        is_asked or (not _is_current(last, settings) and (follows or (last is None and recent_job(settings))))
    ):
        return
    stage = visitor.start_run(page, settings, _upload(settings))
    stage.job.await_steps()
    stage.is_saved = bool(last and last.job is stage.job and last.is_saved)
    stage.is_wanted = is_asked or last is not None  # merely opening a page saves nothing
    if last and last.asked.data == settings.data:
        stage.ghost = last.run if last.job.has_result and last.asked != settings else last.ghost


def _upload(settings: RunSettings) -> Upload | None:
    return current_visitor().uploads.get(kind_of(settings.method).data) if settings.data == OWN else None


def _is_current(stage: Stage | None, settings: RunSettings) -> bool:
    return stage is not None and stage.asked == settings and stage.upload is _upload(stage.asked)


def _state(stage: Stage | None) -> tuple[bool, bool]:
    return (stage.job.is_done, stage.job.has_result) if stage else (True, False)


def _show_player(page: str, pace: str, state: tuple[bool, bool]) -> None:
    visitor = current_visitor()
    stage = visitor.stages.get(page)
    if stage is None or _state(stage) != state:
        st.rerun()
    pinned = visitor.pins.get(page)
    film = stage.job.film(pinned or stage.ghost, "Pinned" if pinned else "Last run")
    player(film, stage.name, "" if state[0] else f"{doing(stage.job)}…", pace)


def _buttons(page: str, is_done: bool, has_result: bool) -> None:
    visitor = current_visitor()
    help = "End the fit, and keep the steps that it has made."
    st.button("Stop", icon=":material/stop:", help=help, disabled=is_done, on_click=_stop, args=(page,))
    if pinned := visitor.pins.get(page):
        st.button("Unpin", icon=":material/keep_off:", on_click=_pin, args=(page, False))
    else:
        help = "Keep this run's score and curves beside the next run's."
        st.button(
            "Pin",
            icon=":material/keep:",
            help=help,
            disabled=not has_result,
            on_click=_pin,
            args=(page, True),
        )
    offer_file(visitor.stages[page].run if has_result else None, pinned)


def _stop(page: str) -> None:
    if stage := current_visitor().stages.get(page):
        if len(stage.job.watchers) > 1:
            st.toast("Others are watching this run, so its fit goes on.")
        else:
            stage.job.stop()


def _pin(page: str, pinned: bool) -> None:
    stage = current_visitor().stages.get(page)
    current_visitor().pins[page] = stage.run if pinned and stage else None

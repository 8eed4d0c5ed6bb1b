"""The live pages: the Method page, and the three papers' pages, which offer fewer methods."""

import streamlit as st

from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, method_title
from tlcore.methods.lookup import find_method, known_methods
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.method import choose_parameters
from tlcore.ui.controls.task import Sidebar
from tlcore.ui.forms import Form, Span
from tlcore.ui.headings import show_title
from tlcore.ui.navigation import PAGES
from tlcore.ui.page_table import METHOD_PAGES, Page, draw_run, presentation_of
from tlcore.ui.player import play
from tlcore.ui.results.convergence import convergence_tab
from tlcore.ui.results.tabs import show_tabs
from tlcore.ui.theory import show_theory
from tlcore.ui.visitor import current_visitor

SLIDERS = {"k1": Span(0, 50), "k2": Span(0, 50), "reg": Span(0, 0.3)}
MOST_OVERLAID = 3  # besides the method itself
TO_THE_TABS = """<script>{
const scroll = () => {
  const tabs = document.querySelector("[data-testid=stMain] [data-testid=stTabs]");
  tabs?.style.setProperty("scroll-margin-top", "4rem");
  tabs?.scrollIntoView();
};
for (const delay of [0, 500, 1200]) setTimeout(scroll, delay); // the page grows as its tables are drawn
}</script>"""


def show() -> None:
    form, sidebar = Form(st.session_state["page"], SLIDERS), Sidebar()
    page = METHOD_PAGES[form.page]
    show_title(PAGES[form.page][0], page.tagline)
    with sidebar.task:
        method = _choose_method(form, page)
    shown = presentation_of(find_method(method).estimator)
    task = shown.choose_task(form, sidebar, page.data, page.labels_per_class)
    defaults = {**shown.defaults, **task.defaults}
    parameters = choose_parameters(form, sidebar, method, shown.main, task.classes, defaults)
    with sidebar.method:
        others = [key for key in known_methods(kind_of(method).estimator) if key != method]
        help = f"Fits up to {MOST_OVERLAID} more methods on the same task, and draws their scores too."
        against = form.choices(
            "against", "Overlay", others, list(page.overlay), method_title, help, MOST_OVERLAID
        )
        if shown.origin:
            st.caption(shown.origin)
    offer_download(task.settings.data)
    settings = task.with_method(method, parameters=parameters, against=tuple(against))
    if stage := play(form, settings, shown.steps_a_second, draw_run):
        ran = presentation_of(type(stage.playback.trial.model))
        show_tabs(
            form, stage, ran.common_views(form, stage, {**ran.views, **convergence_tab(stage, *ran.studies)})
        )
        if st.session_state.pop("scroll to tabs", None) == form.page:  # whoever came for a result sees it
            st.html(TO_THE_TABS, unsafe_allow_javascript=True)
    if form.page not in current_visitor().stages and not shown.theory:
        st.info("Pick a method and its data in the sidebar, and press Run.")
    if shown.theory:
        show_theory(shown.theory, is_open=form.page not in current_visitor().stages)


def _choose_method(form: Form, page: Page) -> str:
    options = list(page.methods or known_methods(object))
    if len(options) == 1:
        return page.default
    upload = current_visitor().uploads.get(kind_of(page.default).data)
    default = page.for_upload(upload.data) if upload and form.recall("data", OWN, str) == OWN else ""
    return form.choice("method", "Method", options, default or page.default, method_title)

"""The live pages: the Method page, and the three papers' pages, which offer fewer methods."""

from dataclasses import replace

import streamlit as st

from tlcore.experiments.recommendation import RATINGS
from tlcore.experiments.regression import REGRESSION
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, method_title
from tlcore.methods.lookup import known_methods
from tlcore.ui.controls.data import offer_download
from tlcore.ui.controls.method import choose_parameters, offered_methods
from tlcore.ui.controls.task import Sidebar, choose_ratings, choose_task
from tlcore.ui.forms import Form, Span
from tlcore.ui.navigation import PAGES, show_title
from tlcore.ui.page_table import METHOD_PAGES, Page
from tlcore.ui.results.tabs import show_tabs, tabs_of
from tlcore.ui.stage import play
from tlcore.ui.visitor import current_visitor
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
    if stage := play(form, settings, task.problem, row):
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

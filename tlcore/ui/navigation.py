"""The pages, their titles and the links between them.

Each has a script in pages/ and a URL path of one name, and a module here.
"""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st

from tlcore.home import is_classroom
from tlcore.ui.running.warm_up import warm_up

CLOUD = ".streamlit.app"  # how the host names of Streamlit Community Cloud end
PAGES = {
    "home": ("Home", ":material/home:"),
    "course": ("Course", ":material/school:"),
    "playground": ("Playground", ":material/scatter_plot:"),
    "power_set": ("Power set", ":material/hub:"),
    "adaptation_machine": ("Adaptation machine", ":material/balance:"),
    "self_transfer": ("Self-transfer", ":material/recommend:"),
    "method": ("Method", ":material/model_training:"),
    "data": ("Data", ":material/upload_file:"),
    "shift": ("Shift", ":material/compare_arrows:"),
    "predict": ("Predict", ":material/label:"),
    "experiments": ("Experiments", ":material/grid_on:"),
    "runs": ("Runs", ":material/history:"),
    "glossary": ("Glossary", ":material/menu_book:"),
}
MENUS = {  # of the top bar; the other pages stand before them
    "Methods": ("power_set", "adaptation_machine", "self_transfer", "method"),
    "Your data": ("data", "shift", "predict"),
    "Compare": ("experiments", "runs"),
}


def script_of(page: str) -> str:
    return f"pages/{page}.py"


def link(page: str, label: str, query: Mapping[str, Any] | None = None, **look: Any) -> None:
    """Show a link to a page, with these settings."""
    st.page_link(
        script_of(page), label=label, icon=PAGES[page][1], query_params=query_for(query or {}), **look
    )


def go_to(page: str, query: Mapping[str, Any] | None = None) -> None:
    st.switch_page(script_of(page), query_params=query_for(query or {}))


def show_title(title: str, tagline: str) -> Any:
    """Show a title over its tagline, and return the room beside them."""
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    with row.container(key="title", gap=None, width="content"):
        st.title(title, anchor=False)
        st.caption(tagline)
    return row.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")


def bookmark(chapter: str) -> dict[str, Any]:
    """The Course page's settings as the reader left them in this chapter. That page updates them."""
    return st.session_state.setdefault(f"bookmark {chapter}", {"chapter": chapter})


def open_page(page: str, module: str = "") -> ModuleType:
    """Paints the page's frame, and then loads the module that fills it."""
    if "has navigation" not in st.session_state:
        set_up()  # on a cold server, Streamlit sends a deep link straight to pages/ and skips app.py
        st.rerun()
    st.html(Path(__file__).with_name("style.css"))
    if st.context.headers.get("Host", "").partition(":")[0].endswith(CLOUD) and not is_classroom():
        st.error('Visitors would share their runs. Add the secret `TLCORE_CLASSROOM = "1"`, and reboot.')
        st.stop()
    st.session_state["just arrived"] = st.session_state.get("page") != page
    st.session_state["page"] = page
    imported = warm_up()
    if page != "home" and not imported.is_set():
        with st.spinner("Loading the methods…"):
            imported.wait()
    return import_module(f"tlcore.ui.{module or page}")


def set_up() -> st.Page:
    """Draw the top bar, and return the page that the URL asks for."""
    # An emoji, since the browser would fetch a Material icon from Google.
    st.set_page_config(layout="wide", page_icon="🧪", menu_items={"About": "Transfer Lab"})
    st.session_state["has navigation"] = True
    pages: dict[str, list[st.Page]] = {menu: [] for menu in ("", *MENUS)}
    for name, (title, _) in PAGES.items():  # with their icons they would not fit beside a sidebar
        menu = next((menu for menu, names in MENUS.items() if name in names), "")
        pages[menu].append(st.Page(script_of(name), title=title, default=name == "home"))
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Transfer Lab")
    return page


def encode(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def query_for(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: encode(value) for name, value in values.items()}

"""The Runs page."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.run import Run
from tlcore.experiments.scoring import TITLES
from tlcore.experiments.settings import OWN, method_title
from tlcore.experiments.store import MAX_MEGABYTES, RunStore, export_run, import_run
from tlcore.methods.lookup import is_method
from tlcore.player.film import film_of, overlay_film
from tlcore.ui import layout
from tlcore.ui.charts import player
from tlcore.ui.forms import Form, control_row
from tlcore.ui.limits import is_classroom, limits
from tlcore.ui.literal import literal, show_error
from tlcore.ui.navigation import show_title
from tlcore.ui.page_table import open_settings
from tlcore.ui.visitor import current_visitor
from tlcore.views.base import Caption, scores_table, shown_score
from tlcore.views.convergence import diagnosis
from tlcore.views.overlay import differences

MOST_OVERLAID = 10


def show() -> None:
    form = Form("runs")
    visitor = current_visitor()
    kept = "until you reload or close this tab. Export those that you need" if is_classroom() else "here"
    show_title("Runs", f"Every run that you start is kept {kept}.")
    visitor.save_ended()
    try:
        _importer(form, visitor.store)
        _browse(form, visitor.store)
    except InputError as error:
        show_error(error)
    form.publish()


def _browse(form: Form, store: RunStore) -> None:
    saved = store.list()
    if saved.empty:
        st.info("No runs yet. Run a method on its page, or import a run.")
        return
    given = saved.set_index("id")["name"]
    names = {number: f"{number}: {name}" for number, name in given.items()}
    st.dataframe(
        _in_words(saved),
        height=min(250, 36 * (len(saved) + 1)),
        hide_index=True,
        column_config={"Saved (UTC)": st.column_config.DatetimeColumn(format="YYYY-MM-DD HH:mm")},
        placeholder="",
    )
    chosen = form.choices(
        "runs", "Pick one run to reopen it, or several to overlay them", list(names), [], names.__getitem__
    )
    if not chosen:
        return
    row = control_row()
    try:
        if len(chosen) == 1:
            _reopen(row, store, chosen[0], given[chosen[0]])
        elif len(chosen) <= MOST_OVERLAID:
            _overlay({names[number]: store.load(number) for number in chosen})
        else:
            st.info(f"At most {MOST_OVERLAID} runs can be overlaid.")
    except (LookupError, TypeError, ValueError, AttributeError) as error:  # an import may hold anything
        show_error(
            error if isinstance(error, InputError) else InputError("A run is damaged, and cannot be drawn.")
        )
    with row.popover("Delete", icon=":material/delete:", key=form.key("delete", chosen)):
        st.button(
            f"Delete {len(chosen)} for good", type="primary", on_click=_delete, args=(form, store, chosen)
        )


def _reopen(row: Any, store: RunStore, number: int, name: str) -> None:
    run = store.load(number)
    key = f"name {number} {name}"
    with row:
        # A form, so that the new name is stored before Export can be pressed.
        with (
            st.popover("Rename", icon=":material/edit:", key=f"rename {key}"),
            st.form(f"form {key}", border=False),
        ):
            st.text_input("Name", name, key=key, width=380)
            st.form_submit_button("Save", on_click=_rename, args=(store, number, key))
        help = "Upload the same files on the Data page first." if run.settings.data == OWN else None
        is_known = is_method(run.settings.method)
        help = help if is_known else "Its method is not installed here."
        if st.button("Load its settings", icon=":material/tune:", help=help, disabled=not is_known):
            open_settings(run.settings)
        layout.download("Export", f"run-{number}.json", lambda: export_run(run, name))
        layout.offer_file(run)
        layout.download("History", "history.csv", run.history_table)
    if run.settings.given_labels:
        st.caption("A link cannot carry your labels, so these settings alone give another result.")
    player(json.dumps(film_of(run)), f"saved {number}")
    made_with = ", ".join(f"{library} {version}" for library, version in run.versions.items())
    layout.show(
        scores_table(run),
        *diagnosis(run),
        Caption(f"Data fingerprint {run.fingerprint}. Made with {made_with}."),
    )


def _overlay(runs: dict[str, Run]) -> None:
    player(json.dumps(overlay_film(runs)), " ".join(runs))
    if (differing := differences(runs)).columns.empty:
        st.caption("These runs have the same settings and the same data.")
    else:
        st.markdown("**Settings that differ**")
        st.dataframe(differing, width="content", placeholder="")


def _rename(store: RunStore, number: int, key: str) -> None:
    try:
        store.rename(number, st.session_state[key])
    except InputError as error:
        st.toast(literal(error), icon=":material/error:")


def _delete(form: Form, store: RunStore, numbers: list[int]) -> None:
    try:
        for number in numbers:
            store.delete(number)
    except InputError as error:
        st.toast(literal(error), icon=":material/error:")
    else:
        form.set(runs=[])


def _in_words(saved: pd.DataFrame) -> pd.DataFrame:
    def scores(column: str) -> list[Any]:
        return [
            None if pd.isna(value) else shown_score(value, measure)
            for value, measure in zip(saved[column], saved["measure"], strict=True)
        ]

    return pd.DataFrame(
        {
            "No.": saved["id"],
            "Name": saved["name"],
            "Measure": saved["measure"].map(TITLES),
            "Score": scores("score"),
            "No transfer": scores("baseline"),
            "Status": saved["status"],
            "Saved (UTC)": saved["saved"],
            "Method": saved["method"].map(method_title),
            "Data": saved["data"],
        }
    )


def _importer(form: Form, store: RunStore) -> None:
    most = min(MAX_MEGABYTES, limits().upload_megabytes)
    place = st.expander("Import a run", icon=":material/upload:")
    file = place.file_uploader("An exported run", "json", key="imported run", max_upload_size=most)
    if file is None or file.file_id == st.session_state.get("last import"):
        return
    try:
        run, name = import_run(file.getvalue())
        form.set(runs=[store.save(run, name)])
    except InputError as error:
        show_error(error, place)
    else:
        st.session_state["last import"] = file.file_id
        st.toast(f"Imported {literal(name)}")

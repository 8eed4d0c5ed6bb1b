"""The Data page: a user's files, what was read from them, and the way on."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.domains import DomainSet, DomainTask, ValueSet, make_task
from tlcore.data.ratings import RatingSet
from tlcore.data.readers import Table
from tlcore.errors import InputError
from tlcore.experiments.results.labelling import TargetAnswers
from tlcore.experiments.settings import OWN, Data
from tlcore.features.registry import TABLE
from tlcore.methods.registry import DEFAULT_RECOMMENDER
from tlcore.ui.controls.task import choose_target
from tlcore.ui.forms import Form, control_row
from tlcore.ui.literal import literal, show_error, show_notes
from tlcore.ui.navigation import go_to, show_title
from tlcore.ui.uploads import domains, ratings
from tlcore.ui.uploads.domains import choose_features
from tlcore.ui.uploads.files import kept
from tlcore.ui.visitor import current_visitor


def show() -> None:
    show_title("Data", "Bring your own files, and take predictions away.")
    kind = st.segmented_control(
        "Kind of data", KINDS, default=KINDS[0], required=True, label_visibility="collapsed", **kept("kind")
    )
    visitor = current_visitor()
    held, slots, take, show_read = UPLOADERS[kind]
    top = st.container()  # what to do next, or what is wrong, stays in sight above the files
    try:
        upload = take()
        if upload is None:
            visitor.withdraw(held)
            st.caption("Uploads stay in this server's memory for this tab only. No other visitor sees them.")
            return
        upload = choose_features(upload)
        visitor.offer(upload, held)
        st.session_state[f"read from {kind}"] = _file_ids(slots)
        with top:
            _next_steps(upload.data, slots)
        st.header("What was read", anchor=False)
        show_read(upload.data)
    except InputError as error:
        show_error(error, top)
        if st.session_state.get(f"read from {kind}", set()) - _file_ids(slots):
            visitor.withdraw(held)
        elif last := visitor.upload_of(held):
            top.caption(
                literal(
                    f"The other pages still offer {last.data.name}. Remove a wrong file to go back to it."
                )
            )


def _file_ids(slots: Iterable[str]) -> set[str]:
    return {file.id for slot in slots for file in current_visitor().files.get(slot, ())}


def _next_steps(data: Data, slots: Iterable[str]) -> None:
    visitor = current_visitor()
    query = {"run": "1"}
    with control_row():
        if isinstance(data, DomainSet):
            with st.container(width=260):
                target = choose_target(Form("data"), data)
            label = "Predict with AutoTransfer" if data.classes else "Predict the numbers"
            page = "predict"
        else:
            label = "Recommend"
            page = "self_transfer"
            query |= {"data": OWN, "method": DEFAULT_RECOMMENDER, "view": "Recommendations"}
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            st.session_state["scroll to tabs"] = page
            go_to(page, query)
        st.button(
            "Remove this data",
            icon=":material/delete:",
            on_click=visitor.remove_upload,
            args=(slots, type(data)),
        )
    if type(data) is DomainSet:
        task = visitor.remember("task", (data, target), lambda: make_task(data, target))
        show_notes(note for note in task.data.notes if note.is_warning and note not in data.notes)
        for table in visitor.reviews:
            _restore_labels(task, table)
    st.caption("This data is now also a choice on the method pages, under Shift and under Experiments.")


def _restore_labels(task: DomainTask, table: Table) -> None:
    """Take in an uploaded file of labels once, so that it cannot undo a later correction."""
    visitor = current_visitor()
    count = visitor.remember(
        f"labels {table.name}",
        (table, task.data.roles),
        lambda: TargetAnswers(visitor.answers, task).restore(table),
    )
    st.success(f"Labels restored: {count}. To learn from them, refit under Label rows on the Predict page.")


def show_domains(data: DomainSet) -> None:
    st.dataframe(
        _values_by_domain(data) if isinstance(data, ValueSet) else _classes_by_domain(data),
        width="content",
        placeholder="",
    )
    show_notes(data.notes)
    if data.kind == TABLE:  # the features of texts and pictures can take minutes
        show_notes(data.featured.notes)


def _classes_by_domain(data: DomainSet) -> pd.DataFrame:
    labels = pd.Series(data.labels).fillna("(no label)")
    counts = pd.crosstab(data.domains, labels, rownames=["Domain"]).reindex(data.domain_names)
    return pd.concat([counts.sum(axis=1).rename("(all rows)"), counts], axis=1)


def _values_by_domain(data: ValueSet) -> pd.DataFrame:
    figures = {"size": "Rows", "count": "With a value", "min": "Lowest", "median": "Median", "max": "Highest"}
    table = pd.Series(data.labels).groupby(data.domains, sort=False).agg(list(figures))
    return table.rename(columns=figures).rename_axis("Domain")


def show_ratings(data: RatingSet) -> None:
    ratings = data.ratings
    pairs = data.unlabeled if ratings.empty and data.unlabeled is not None else ratings
    counts = current_visitor().remember(
        "counts",
        data,
        lambda: {
            "Ratings": len(ratings),
            "Users": pairs["user"].nunique(),
            "Items": pairs["item"].nunique(),
            "Unlabelled pairs": 0 if data.unlabeled is None else len(data.unlabeled),
        },
    )
    for column, (name, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(name, f"{count:,}")
    show_notes(data.notes)


# For each kind of data: its class, its uploaders' slots, their controls, and its overview.
UPLOADERS: dict[str, tuple[Any, ...]] = {
    "Classes or numbers": (DomainSet, domains.SLOTS, domains.upload_domains, show_domains),
    "Ratings": (RatingSet, ratings.SLOTS, ratings.upload_ratings, show_ratings),
}
KINDS = list(UPLOADERS)

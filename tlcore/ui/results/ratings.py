"""A recommender's tabs: its likely-positive items, and its lists for a user or for a new viewer."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.results import lists
from tlcore.methods.ranking.estimator import Recommender
from tlcore.notes import counted
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.recommender import saved
from tlcore.ui.forms import control_row
from tlcore.ui.layout import download, show, tell_of_the_rest
from tlcore.ui.literal import show_error
from tlcore.ui.visitor import Stage, current_visitor
from tlcore.views.recommender import item_name, items_table, pick_scores

MOST_USERS = 10_000  # in the list; any other id can be typed
MOST_ITEMS = 5000  # that a new viewer can pick from: the most popular
MOST_ROWS = 1000  # of a table of items on screen


def _show_items(stage: Stage, table: pd.DataFrame) -> None:
    show(items_table(stage.model, stage.task, table.head(MOST_ROWS)))
    tell_of_the_rest(MOST_ROWS, len(table))
    if "rank" in table:
        st.caption(lists.order_in_words(stage.trial))


def picks(stage: Stage) -> None:
    table = lists.picks_table(stage.trial)
    if table.empty:
        st.info(
            "Nothing is picked. That takes unlabelled pairs predicted above r0, and in sTL a round after 0."
        )
        return
    show(*pick_scores(stage.run, lists.pick_groups(stage.trial)))
    download(f"Download {counted(len(table), 'likely-positive item')}", "likely_positive.csv", lambda: table)
    _show_items(stage, table)


def recommendations(stage: Stage) -> None:
    model = stage.model
    task = stage.task
    names = model.users_.astype(str)
    with control_row():
        name = st.selectbox("User", names[:MOST_USERS], accept_new_options=len(names) > MOST_USERS, width=420)
        help = "Items that a user rated are always left out, also when the rating was hidden or held out."
        skips = st.toggle("Leave out clicked items", True, help=help, disabled=task.data.unlabeled is None)
        list_for = partial(lists.recommendations_table, stage.trial, n=task.top, exclude_clicked=skips)
        label = f"Download {task.top} for each of {counted(len(names), 'user')}"
        download(label, "recommendations.csv", lambda: list_for(model.users_), type="primary")
        if isinstance(model, Recommender):
            help = "For `tlcore.load` and `tlcore predict`. It holds who rated or clicked what."
            download("Model", "recommender.tlcore", lambda: to_bytes(saved(model)), help=help)
    if name not in names:
        show_error(InputError(f"There is no user {name!r}."))
        return
    user = model.users_[names.get_loc(name)]
    listed = list_for([user])
    shown = {"Recommended": model.explain(listed) if isinstance(model, Recommender) else listed}
    if task.labelled.empty:
        shown["Their clicks"] = task.unlabeled
    else:
        shown["Their ratings"] = task.labelled[task.labelled["user"] == user].sort_values(
            "rating", ascending=False
        )
    if hasattr(model, "likely_positive_") and len(picked := lists.picks_table(stage.trial)):
        shown["Their likely-positive items"] = picked
    places = [st.container(), *st.columns(len(shown) - 1)]
    for place, (title, table) in zip(places, shown.items(), strict=True):
        own = table[table["user"] == user].drop(columns="user")
        with place:
            st.markdown(f"**{title}**")
            if own.empty:
                st.caption("None.")
            else:
                _show_items(stage, own)


def new_viewer(stage: Stage) -> None:
    model = stage.model
    task = stage.task
    popular = current_visitor().remember(
        "popular items",
        stage.trial,
        lambda: (
            pd.concat([task.labelled["item"], task.unlabeled["item"]])
            .value_counts()
            .index[:MOST_ITEMS]
            .tolist()
        ),
    )

    def pick(label: str) -> list[Any]:
        return st.multiselect(
            label,
            popular,
            format_func=partial(item_name, task),
            key=f"viewer {stage.run.facts.data} {len(popular)} {label}",
            placeholder="Type or pick a few",
            persist_state="session",
            wrap=True,
        )

    ratings = task.labelled["rating"]
    controls, result = st.columns([1, 2.6])
    with controls:
        given = dict.fromkeys(pick("You liked"), ratings.max())
        if model.predicts_ratings_:
            given |= dict.fromkeys(pick("You did not like"), ratings.min())
            st.caption(
                f"These count as ratings of {ratings.max():g} and {ratings.min():g}, and an item in both "
                "lists as not liked. Nothing is refitted."
            )
    with result:
        st.markdown("**For you**" if given else "**For someone of whom nothing is known**")
        _show_items(
            stage, model.recommend_for(pd.DataFrame(given.items(), columns=["item", "rating"]), task.top)
        )

"""Each table's column roles. Only what the visitor chose is stored; the rest is guessed around it."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.readers import DomainColumns, Table, guess_domain_columns
from tlcore.data.readers.domain_columns import ROLES, lead_table, own_columns
from tlcore.data.readers.domains import file_domains, read_kinds
from tlcore.errors import InputError
from tlcore.features.schema import FEATURE, IDS, KINDS, ONE_VALUE, Column
from tlcore.ui.visitor import current_visitor

CHOICES = "column choices"  # by a table's name, or SHARED, and then by role
SHARED = ""


def forget_choices() -> None:
    st.session_state.pop(CHOICES, None)


def choose_columns(shown: Sequence[tuple[Table, Any]]) -> DomainColumns:
    tables = [table for table, _ in shown]
    choices = st.session_state.setdefault(CHOICES, {})
    files = {table.name: own for table in tables if (own := _still_valid(choices.get(table.name, {}), table))}
    chosen_kinds = choices.setdefault(SHARED, {}).setdefault("kinds", {})
    kinds = {c: kind for c, kind in chosen_kinds.items() if any(c in table.columns for table in tables)}
    given = DomainColumns(files=deepcopy(files), kinds=kinds)
    guess, matches = current_visitor().remember("guess", (tables, given), lambda: _guess(tables, given))
    for (table, place), match, name in zip(shown, matches, file_domains(tables, guess), strict=True):
        row = place.container(horizontal=True)
        no_domain = "None: the file is a domain" if len(tables) > 1 else "None: blank labels mark the target"
        for role in ROLES:
            options = ["", *table.columns]
            none = no_domain if role == "domain" else "None"
            row.selectbox(
                f"{role.capitalize()} column",
                options,
                options.index(match.get(getattr(guess, role), "")),
                lambda column, none=none: column or none,
                **_stored(table.name, role, match, options),
            )
        if len(tables) > 1 and guess.domain not in match:
            row.text_input("Domain name", name, **_stored(table.name, "name", name))

    free = [
        c for c in lead_table(tables, guess.label).columns if c not in (guess.domain, guess.label, guess.text)
    ]
    chosen = choices.get(SHARED, {}).get("features")
    features = [c for c in chosen if c in free] if chosen is not None else list(guess.features)
    if free:
        label = "Feature columns, beside the text" if guess.text else "Feature columns"
        st.multiselect(label, free, features, **_stored(SHARED, "features", free, guess.features))
    columns = replace(guess, features=tuple(features), guessed=chosen is None)
    edit_kinds(tables, columns, chosen_kinds)
    return columns


def _still_valid(chosen: dict[str, str], table: Table) -> dict[str, str]:
    """Drop the choices of a column that a replaced file, or other format options, have taken away."""
    return {role: c for role, c in chosen.items() if role not in ROLES or c in ("", *table.columns)}


def _guess(tables: list[Table], given: DomainColumns) -> tuple[DomainColumns, list[dict[Any, str]]]:
    guess = guess_domain_columns(tables, given)
    matches: list[dict[Any, str]] = [{} for _ in tables]
    for table, match in zip(tables, matches, strict=True):
        with suppress(InputError):  # reading the data set reports it, once the controls are drawn
            match.update(own_columns(table, lead_table(tables, guess.label), guess))
    return guess, matches


def _stored(owner: str, role: str, *shown: Any) -> dict[str, Any]:
    """Give a widget's arguments, so that it follows what is `shown` and records a change as a choice."""
    key = f"role {hash(repr((owner, role, shown)))}"

    def store() -> None:
        own = st.session_state[CHOICES].setdefault(owner, {})
        value = st.session_state[key]
        for other in [each for each in ROLES if role in ROLES and value and own.get(each) == value]:
            del own[other]  # a column has one role
        own[role] = value

    return {"key": key, "on_change": store}


HELP = (
    "A number is a quantity, and a category a name or a code. A date gives its time, weekday, month and "
    "hour. Text gives its words. An id is not learned from."
)


def edit_kinds(tables: Sequence[Table], columns: DomainColumns, chosen: dict[str, str]) -> None:
    """Show each column's kind for editing. A change goes into `chosen`, by column."""
    try:
        rows = current_visitor().remember("kinds", (tables, columns), lambda: _rows(tables, columns))
    except InputError:  # reading the data set reports it
        return
    if not chosen and rows["Column"].tolist() in ([], [columns.text]):
        return
    key = f"kinds {hash(repr(rows.to_numpy().tolist()))}"

    def store() -> None:
        for row, change in st.session_state[key]["edited_rows"].items():
            chosen[rows["Column"].iloc[int(row)]] = change["Kind"]

    with st.expander("Kinds of column", expanded=True):
        st.caption(f"Double-click a kind to change it. {HELP}")
        st.data_editor(
            rows,
            key=key,
            on_change=store,
            hide_index=True,
            disabled=["Column", "Use"],
            column_config={"Kind": st.column_config.SelectboxColumn(options=KINDS, required=True)},
        )
        if chosen:
            st.button("Guess the kinds again", icon=":material/undo:", on_click=chosen.clear)


def _rows(tables: Sequence[Table], columns: DomainColumns) -> pd.DataFrame:
    rows = [(name, column.kind, _use(column)) for name, column in read_kinds(tables, columns).items()]
    return pd.DataFrame(rows, columns=["Column", "Kind", "Use"])


def _use(column: Column) -> str:
    if column.role == FEATURE:
        return "feature"
    return {IDS: "left out: hardly repeats", ONE_VALUE: "left out: one value"}.get(column.reason, "left out")

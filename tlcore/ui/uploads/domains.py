"""Uploaded tables or pictures, as domains to classify."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.catalog import KEPT_CLASSES
from tlcore.data.domains import DomainSet
from tlcore.data.images import image_classes, read_images
from tlcore.data.readers import (
    Cuts,
    DomainColumns,
    Table,
    guess_domain_columns,
    read_domains,
    read_value_domains,
    suggest_cuts,
)
from tlcore.data.readers.archives import is_zip
from tlcore.data.readers.domain_columns import ROLES, align, lead_table, own_columns
from tlcore.data.readers.domains import file_domains, read_kinds
from tlcore.data.readers.labels import read_labels
from tlcore.data.review import holds_review
from tlcore.errors import InputError
from tlcore.experiments.results.reproduce import arguments, python_reading
from tlcore.features.pretrained.hub import is_at_hand
from tlcore.features.registry import FEATURES, encoders_for, feature_parameters
from tlcore.features.schema import FEATURE, IDS, KINDS, ONE_VALUE, Column
from tlcore.features.words import TEXT_PARAMETERS, TextSettings
from tlcore.ui.controls.data import choose_encoder
from tlcore.ui.forms import Form, control_row
from tlcore.ui.running.progress import progress_bar
from tlcore.ui.uploads.files import kept, members_of, show_tables, take_files
from tlcore.ui.visitor import File, Upload, current_visitor

SLOTS = ("domains",)
AS_NUMBER = "Regression: each row gets a value with an interval around it, in place of a class."
CHOICES = "column choices"  # by a table's name, or SHARED, and then by role
SHARED = ""


def upload_domains() -> Upload | None:
    st.caption(
        "One table with a domain column, or one table a domain: CSV, TSV, xlsx, xls, ods, JSON, Parquet, "
        "ARFF or svmlight, zipped or not. Leave blank the labels to predict. Or one zip of pictures, laid "
        "out as domain/class/file."
    )
    files = take_files("domains", "Tables, or a zip of pictures", many=True)
    if not files:
        st.session_state.pop(CHOICES, None)
        return None
    pictures = list(filter(_holds_pictures, files))
    shown = show_tables("domains", [file for file in files if file not in pictures])
    reviews = current_visitor().reviews = [table for table, _ in shown if holds_review(table)]
    shown = [each for each in shown if each[0] not in reviews]
    if not (shown or pictures):
        raise InputError("This file holds labels that you gave. Also upload the files that they are for.")
    if len(pictures) + bool(shown) > 1:
        raise InputError("Upload one zip of pictures, or else only tables.")
    return _from_tables(shown) if shown else _from_pictures(pictures[0])


def _holds_pictures(file: File) -> bool:
    return file.name.lower().endswith(".zip") and is_zip(file.content) and not members_of(file)


def _from_tables(shown: list[tuple[Table, Any]]) -> Upload:
    visitor = current_visitor()
    tables = [table for table, _ in shown]
    columns = _choose_columns(shown)
    offer, is_quantity = visitor.remember(
        "cuts", (tables, columns), lambda: (suggest_cuts(tables, columns), _is_quantity(tables, columns))
    )
    is_number = offer is not None and st.toggle(
        "Predict the number itself", is_quantity, help=AS_NUMBER, **kept("number", columns.label, is_quantity)
    )
    options: dict[str, Any] = {} if is_number else {"cuts": _cuts(offer, columns.label, is_quantity)}
    options["text"] = _text_settings() if columns.text else TextSettings()

    def read() -> Upload:
        reader: Any = read_value_domains if is_number else read_domains
        with st.spinner("Building the data set…"):
            data = reader(tables, columns, **options)
        return Upload(data, python_reading(reader.__name__, {"tables": tables}, columns=columns, **options))

    return visitor.remember("domains", (tables, columns, columns.guessed, options), read)


def _is_quantity(tables: list[Table], columns: DomainColumns) -> bool:
    """Tell whether the labels are numbers that cannot be classes as they stand, such as prices."""
    tables, columns = align(tables, columns)
    try:
        read_labels(tables, columns.label or "", None)
    except InputError as error:
        return error.setting == "cuts"
    return False


def _cuts(offer: Cuts | None, label: str | None, is_quantity: bool) -> Cuts | None:
    if offer is None or not (is_quantity or st.toggle("Cut these scores into classes", **kept("cut", label))):
        return None
    first, second, third = st.columns(3, vertical_alignment="bottom")
    return Cuts(
        first.number_input("Low is up to", value=offer.low, step=0.5, format="%g", **kept("low", label)),
        second.number_input("High is from", value=offer.high, step=0.5, format="%g", **kept("high", label)),
        third.toggle("Keep the rest, as neutral", **kept("neutral", label)),
    )


def _text_settings() -> TextSettings:
    with st.expander("Vocabulary"), control_row():
        return TextSettings(**Form("vocabulary").controls(TEXT_PARAMETERS, vars(TextSettings())))


def _from_pictures(file: File) -> Upload:
    visitor = current_visitor()
    classes = visitor.remember("classes", file, lambda: image_classes(file.content))
    options: dict[str, Any] = {
        "name": file.name.removesuffix(".zip"),
        "classes": st.multiselect(
            KEPT_CLASSES.label, classes, classes, help=KEPT_CLASSES.help, **kept("classes", file)
        ),
    }

    def read() -> Upload:
        with progress_bar("Reading the pictures…"):
            data = read_images(file.content, **options)

        code = (
            f"from tlcore.data.images import read_images\n\ndata = read_images({file.name!r}, "
            f"{arguments(options)})"
        )
        return Upload(data, code)

    return visitor.remember("domains", (file, options), read)


def choose_features(upload: Upload) -> Upload:
    """Ask for the kind of features. Pretrained ones are the default once an encoder is at hand."""
    data = upload.data
    if not isinstance(data, DomainSet) or not FEATURES[data.kind]:
        return upload
    names = list(FEATURES[data.kind])
    encoders = encoders_for(data.kind)
    at_hand = list(filter(is_at_hand, encoders))
    form = Form("features")
    help = feature_parameters(data.kind)["features"].help
    with st.container(width=420):
        chosen = {
            "features": form.choice(
                "features", "Features", names, "pretrained" if at_hand else names[0], str.capitalize, help
            )
        }
        if chosen["features"] == "pretrained":
            chosen["model"] = choose_encoder(form, encoders, (at_hand or encoders)[0])
        else:
            st.caption("Pretrained features usually do much better.")

    def changed() -> Upload:
        reading = f"{upload.reading}\ndata = data.with_features({arguments(chosen)})"
        return Upload(data.with_features(**chosen), reading)

    is_default = chosen["features"] == names[0]
    return upload if is_default else current_visitor().remember("features", (data, chosen), changed)


def _choose_columns(shown: Sequence[tuple[Table, Any]]) -> DomainColumns:
    """Ask for each table's column roles. Only what the visitor chose is stored; the rest is guessed."""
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
    _edit_kinds(tables, columns, chosen_kinds)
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


KINDS_HELP = (
    "A number is a quantity, and a category a name or a code. A date gives its time, weekday, month and "
    "hour. Text gives its words. An id is not learned from."
)


def _edit_kinds(tables: Sequence[Table], columns: DomainColumns, chosen: dict[str, str]) -> None:
    """Show each column's kind for editing. A change goes into `chosen`, by column."""
    try:
        rows = current_visitor().remember("kinds", (tables, columns), lambda: _kinds_table(tables, columns))
    except InputError:  # reading the data set reports it
        return
    if not chosen and rows["Column"].tolist() in ([], [columns.text]):
        return
    key = f"kinds {hash(repr(rows.to_numpy().tolist()))}"

    def store() -> None:
        for row, change in st.session_state[key]["edited_rows"].items():
            chosen[rows["Column"].iloc[int(row)]] = change["Kind"]

    with st.expander("Kinds of column", expanded=True):
        st.caption(f"Double-click a kind to change it. {KINDS_HELP}")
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


def _kinds_table(tables: Sequence[Table], columns: DomainColumns) -> pd.DataFrame:
    rows = [(name, column.kind, _use(column)) for name, column in read_kinds(tables, columns).items()]
    return pd.DataFrame(rows, columns=["Column", "Kind", "Use"])


def _use(column: Column) -> str:
    if column.role == FEATURE:
        return "feature"
    return {IDS: "left out: hardly repeats", ONE_VALUE: "left out: one value"}.get(column.reason, "left out")

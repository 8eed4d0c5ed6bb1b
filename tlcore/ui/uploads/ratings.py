"""Uploaded ratings, with a click log and titles."""

import streamlit as st

from tlcore.data.readers import (
    RatingColumns,
    Table,
    TableOptions,
    guess_rating_columns,
    read_ratings,
    read_table,
)
from tlcore.data.readers.rating_columns import READ_AS
from tlcore.experiments.results.reproduce import python_reading
from tlcore.ui.uploads.files import accept, kept, show_tables, take_files
from tlcore.ui.visitor import Upload, current_visitor

# For each argument of read_ratings: the uploader's label, and that of each column.
SLOTS = {
    "ratings": (
        "Ratings: user, item, rating",
        {"user": "User", "item": "Item", "rating": "Rating", "time": "Time"},
    ),
    "unlabeled": ("Click log (optional): user, item", {"log_user": "Log's user", "log_item": "Log's item"}),
    "titles": ("Titles (optional): item, title", {"title_item": "Titles' item", "title": "Title"}),
}


def _one_table(content: bytes, name: str, options: TableOptions) -> list[Table]:
    """Read a file as one table. Of a zip with several, the visitor must name one."""
    return [read_table(content, name, options)]


def upload_ratings() -> Upload | None:
    st.caption("CSV, TSV, ::, xlsx, JSON or Parquet. A click log holds what users touched but did not rate.")
    files = {}
    for column, (slot, (label, _)) in zip(st.columns(len(SLOTS)), SLOTS.items(), strict=True):
        with column:
            files[slot] = take_files(slot, label)
    if not files["ratings"]:
        return None
    visitor = current_visitor()
    tables = {}
    places = {}
    for slot in filter(files.get, SLOTS):
        [(tables[slot], _)] = show_tables(slot, files[slot], _one_table)
        places[slot] = st.columns([1, 1, 1, 1, 1.6])
    source = files, [table.options for table in tables.values()]
    guess = visitor.remember(
        "rating guess",
        source,
        lambda: guess_rating_columns(tables["ratings"], tables.get("unlabeled"), tables.get("titles")),
    )
    roles = {}
    for slot, table in tables.items():
        for place, (role, label) in zip(places[slot], SLOTS[slot][1].items(), strict=False):
            options = [None, *table.columns]
            roles[role] = place.selectbox(
                f"{label} column",
                options,
                options.index(getattr(guess, role)),
                lambda name: name or "Guess",
                **kept(role, options, table.name),
            )
    guessed = guess.read_as if roles["rating"] == guess.rating else None
    read_as = places["ratings"][-1].selectbox(
        "Read the rows as",
        list(READ_AS),
        list(READ_AS).index(guessed or "ratings"),
        READ_AS.__getitem__,
        **kept("read as", tables["ratings"].name, guessed),
    )
    columns = RatingColumns(**roles, read_as=None if (read_as, guessed) == ("ratings", None) else read_as)

    def read() -> Upload:
        with st.spinner("Building the data set…"):
            data = read_ratings(**tables, columns=columns)
        return Upload(data, python_reading("read_ratings", tables, columns=columns))

    upload = visitor.remember("ratings", (source, columns), read)
    for slot in SLOTS:
        accept(slot)
    return upload

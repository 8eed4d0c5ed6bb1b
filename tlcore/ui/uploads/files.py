"""Uploaded files, and the tables in them. Both outlive a page switch, which an uploader does not."""

from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import Any

import streamlit as st

from tlcore.data import readers
from tlcore.data.readers import SEPARATORS, Table, TableOptions
from tlcore.data.readers.archives import table_members
from tlcore.data.readers.files import Reader
from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.notes import counted
from tlcore.ui.limits import limits
from tlcore.ui.literal import literal
from tlcore.ui.visitor import File, current_visitor

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 40
GUESS = "Guess"
# For each field of TableOptions: its label, and the names of its values, unless it is typed.
FORMAT: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": ("Separator", {separator: name for name, separator in SEPARATORS.items()}),
    "header": ("Header row", {True: "Yes", False: "No"}),
    "quoting": ("Quotes", {True: "Wrap cells", False: "Are plain text"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
    "encoding": ("Encoding", {}),
    "sheet": ("Sheet", {}),
}


def take_files(slot: str, label: str, many: bool = False) -> list[File]:
    """Show an uploader. It hands its files over and empties itself, so that each can be removed alone.

    A box for one file keeps its earlier one behind the new, until `accept` says that the new one was read.
    """
    files = current_visitor().files.setdefault(slot, [])
    state = st.session_state
    uploads = state.setdefault("uploads", Counter())  # by slot: a new key would end another box's upload
    key = f"upload {slot} {uploads[slot]}"
    namesakes = state.setdefault(f"namesakes {slot}", [])

    def add() -> None:
        uploads[slot] += 1
        for each in state[key] if many else filter(None, [state[key]]):
            file = File(each.file_id, each.name, each.getvalue())
            if not many:
                del files[1:]
            (namesakes if many and file.name in [other.name for other in files] else files).append(file)

    most = limits().upload_megabytes
    st.file_uploader(label, accept_multiple_files=many, key=key, on_change=add, max_upload_size=most)
    used = files[:] if many else files[-1:]
    with st.container(horizontal=True):
        for file in used:
            name = f"Remove {literal(file.name)}"
            st.button(name, f"remove {file.id}", icon=":material/close:", on_click=files.remove, args=(file,))
    if namesakes:
        _ask_about(namesakes, files)
    if sum(len(file.content) for file in [*used, *namesakes]) > most * MEGABYTE:
        namesakes.clear()
        raise InputError(f"These files are over the limit of {most} MB in all. Keep fewer rows or columns.")
    return used


def accept(slot: str) -> None:
    del current_visitor().files[slot][:-1]


def _ask_about(namesakes: list[File], files: list[File]) -> None:
    """Ask what to do with a file of a known name, which may be a correction, or come from another folder."""
    new = namesakes[0]
    names = [file.name for file in files]

    def settle(keep_both: bool) -> None:
        namesakes.remove(new)
        path = PurePath(new.name)
        if new.name not in names:
            files.append(new)
        elif keep_both:
            numbered = (f"{path.stem} ({copy}){path.suffix}" for copy in count(2))
            files.append(replace(new, name=next(name for name in numbered if name not in names)))
        else:
            files[names.index(new.name)] = new

    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"There is already a file called {literal(new.name)}.", width="content")
        st.button("Replace it", f"replace {new.id}", type="primary", on_click=settle, args=(False,))
        st.button("Keep both", f"keep {new.id}", on_click=settle, args=(True,))


def kept(name: str, *setting: Any) -> dict[str, Any]:
    """Give a widget's arguments, so that it outlives a page switch, until `setting` changes."""
    return {"key": f"data {name} {hash(repr(setting))}", "persist_state": "session"}


def show_tables(slot: str, files: list[File], read: Reader = readers.read_tables) -> list[tuple[Table, Any]]:
    """Preview each table, and return it with a place above its preview. A file at fault hides no other."""
    tabs = st.tabs([literal(file.name) for file in files]) if len(files) > 1 else [st.container()]
    shown = []
    faults = []
    results: dict[str, tuple[TableOptions, list[Table]]] = current_visitor().remember(
        f"tables {slot}", read, dict
    )
    for gone in results.keys() - {file.id for file in files}:
        del results[gone]
    for file, tab in zip(files, tabs, strict=False):
        previews = tab.container()
        format_ = tab.expander(f"Format of {literal(file.name)}")
        try:
            options = _options(format_.container(horizontal=True), file)
            if file.id not in results or results[file.id][0] != options:
                with previews, st.spinner("Reading the file…"):
                    results[file.id] = options, read(file.content, file.name, options)
        except InputError as error:
            faults.append(error)
            continue
        for table in results[file.id][1]:
            shown.append((table, previews.container()))
            previews.dataframe(table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], hide_index=True)
            previews.caption(literal(_describe(table)))
    if faults:
        raise faults[0]
    return shown


def members_of(file: File) -> list[str]:
    """List the tables in a zip once, since that is slow."""
    return current_visitor().remember(f"members {file.id}", None, lambda: table_members(file.content))


def _options(row: Any, file: File) -> TableOptions:
    def ask(label: str, names: dict[Any, str], default: str = GUESS) -> Any:
        look = {"width": 170, **kept(label, file.id)}
        if not names:
            return row.text_input(label, placeholder=default, **look).strip() or None
        names = {None: default, **names}
        return row.selectbox(label, names, format_func=names.get, **look)

    members = members_of(file)
    member = ask("File in the zip", {name: name for name in members}, "All") if len(members) > 1 else None
    return TableOptions(member=member, **{option: ask(*control) for option, control in FORMAT.items()})


def _describe(table: Table) -> str:
    """Say how a table was read, in the words of its controls."""
    parts = [f"{table.name}: {counted(len(table.frame), 'row')}"]
    for option, (label, names) in FORMAT.items():
        if (value := getattr(table.options, option)) is not None:
            parts.append(f"{label}: {names.get(value, value)}")
    if len(table.sheets) > 1:
        parts.append(f"Its sheets: {', '.join(table.sheets)}")
    return " · ".join(parts)

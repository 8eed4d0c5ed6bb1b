"""Uploaded files, and the tables in them. Both outlive a page switch, which an uploader does not."""

from collections.abc import Sequence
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


def take_files(slot: str, label: str, many: bool = False) -> list[File]:
    """The uploader hands its files over and empties itself, so that each can be removed alone."""
    files = current_visitor().files.setdefault(slot, [])
    state = st.session_state
    key = f"upload {slot} {state.get('uploads', 0)}"
    namesakes = state.setdefault(f"namesakes {slot}", [])

    def add() -> None:
        state["uploads"] = state.get("uploads", 0) + 1
        for each in state[key] if many else filter(None, [state[key]]):
            file = File(each.file_id, each.name, each.getvalue())
            if not many:
                files.clear()
            (namesakes if file.name in [other.name for other in files] else files).append(file)

    most = limits().upload_megabytes
    st.file_uploader(label, accept_multiple_files=many, key=key, on_change=add, max_upload_size=most)
    with st.container(horizontal=True):
        for file in files:
            name = f"Remove {literal(file.name)}"
            st.button(name, f"remove {file.id}", icon=":material/close:", on_click=files.remove, args=(file,))
    if namesakes:
        _ask_about(namesakes, files)
    if sum(len(file.content) for file in [*files, *namesakes]) > most * MEGABYTE:
        namesakes.clear()
        raise InputError(f"These files are over the limit of {most} MB in all. Keep fewer rows or columns.")
    return list(files)


def _ask_about(namesakes: list[File], files: list[File]) -> None:
    """A file with a known name may be a correction, or come from another folder."""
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


def remove_button(slots: Sequence[str], data: type) -> None:
    remove = current_visitor().remove_upload
    st.button("Remove this data", icon=":material/delete:", on_click=remove, args=(slots, data))


def kept(name: str, *setting: Any) -> dict[str, Any]:
    """A widget's arguments, so that it outlives a page switch and starts afresh when `setting` changes."""
    return {"key": f"data {name} {hash(repr(setting))}", "persist_state": "session"}


def read_tables(slot: str, files: list[File], read: Reader) -> list[Table]:
    return [table for table, _ in show_tables(slot, files, read)]


def show_tables(slot: str, files: list[File], read: Reader = readers.read_tables) -> list[tuple[Table, Any]]:
    """Each table, with a place above its preview. A file at fault hides no other, and not its options."""
    tabs = st.tabs([literal(file.name) for file in files]) if len(files) > 1 else [st.container()]
    shown = []
    faults = []
    results: dict[str, tuple[TableOptions, list[Table]]] = current_visitor().remember(
        f"tables {slot}", read, dict
    )
    for gone in results.keys() - {file.id for file in files}:
        del results[gone]
    for file, tab in zip(files, tabs, strict=True):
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
            sheets = f" Its sheets: {', '.join(table.sheets)}." if len(table.sheets) > 1 else ""
            summary = (
                f"{table.name}: {counted(len(table.frame), 'row')}, "
                f"read with {_in_words(table.options)}.{sheets}"
            )
            previews.caption(literal(summary))
    if faults:
        raise faults[0]
    return shown


def members_of(file: File) -> list[str]:
    """The tables in a zip, which is slow to list."""
    return current_visitor().remember(f"members {file.id}", None, lambda: table_members(file.content))


def pick_column(
    place: Any, label: str, columns: Sequence[str], guess: str | None, *setting: Any, none: str = "None"
) -> str | None:
    options = [None, *columns]
    index = options.index(guess) if guess in options else 0
    return place.selectbox(
        label, options, index, lambda name: none if name is None else name, **kept(label, options, *setting)
    )


def _options(row: Any, file: File) -> TableOptions:
    def pick(label: str, options: dict[Any, str], default: str = GUESS) -> Any:
        options = {None: default, **options}
        return row.selectbox(label, options, format_func=options.get, width=170, **kept(label, file.id))

    def typed(label: str) -> str | None:
        return row.text_input(label, placeholder=GUESS, width=170, **kept(label, file.id)).strip() or None

    members = members_of(file)
    return TableOptions(
        member=pick("File in the zip", {name: name for name in members}, "All") if len(members) > 1 else None,
        separator=pick("Separator", {name: name for name in SEPARATORS}),
        header=pick("Header row", {True: "Yes", False: "No"}),
        quoting=pick("Quotes", {True: "Wrap cells", False: "Are plain text"}),
        decimal=pick("Decimal mark", {".": "Point", ",": "Comma"}),
        day_first=pick("Dates", {True: "Day first", False: "Month first"}),
        encoding=typed("Encoding"),
        sheet=typed("Sheet"),
    )


def _in_words(options: TableOptions) -> str:
    names = {separator: name for name, separator in SEPARATORS.items()}
    parts = {
        "one cell a line": options.separator == "",
        f"the separator {names.get(options.separator or '', options.separator)}": bool(options.separator),
        "a header row" if options.header else "no header row": options.header is not None,
        "quoted cells" if options.quoting else "quotes as plain text": options.quoting is not None,
        f"the encoding {options.encoding}": options.encoding is not None,
        f"the sheet {options.sheet}": options.sheet is not None,
    }
    return ", ".join(part for part, applies in parts.items() if applies) or "its own column names"

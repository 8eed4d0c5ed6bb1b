"""The short Python that repeats a run."""

from collections.abc import Mapping
from typing import Any

from tlcore.data.catalog import DATASETS
from tlcore.data.readers import Table, TableOptions
from tlcore.experiments.run import STOPPED, Run
from tlcore.experiments.settings import OWN


def python_for(run: Run, reading: str = "") -> str:
    """Write the script that prints a run's score. `reading` is code that reads a user's files into `data`."""
    settings = run.settings
    given = settings.flat()
    data = given.pop("data")
    method = str(given.pop("method"))
    if settings.given_labels:
        given["given_labels"] = settings.given_labels
    if run.status == STOPPED:
        given["last_step"] = len(run.history)
    lines = ["import tlcore", reading]
    if data == OWN:
        lines.insert(0, "# Run it in the folder that holds your files.")
    elif file := DATASETS[data].file:
        lines.insert(0, f"# Set TLCORE_DATA to the folder that holds {file.name}, or download it.")
    if any(":" in key for key in (method, *settings.against)):
        lines.insert(
            0, "# A method named file:Class is imported from file.py, so keep that file beside this."
        )
    call = f"tlcore.run({method!r}, data={'data' if data == OWN else repr(data)}, {arguments(given)})"
    return "\n".join([*lines, f"run = {call}", "print(run)"])


def arguments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def python_reading(call: str, tables: Mapping[str, Any], **options: Any) -> str:
    """Code for `call` of the readers. `tables` maps its arguments to a Table, or to a list of them."""

    def read(table: Table) -> str:
        found = {name: value for name, value in vars(table.options).items() if value is not None}
        return f"read({table.file!r}, {arguments(found)})"

    given = [
        f"{name}=[{', '.join(map(read, each))}]" if isinstance(each, list) else f"{name}={read(each)}"
        for name, each in tables.items()
    ]
    given += [f"{name}={value!r}" for name, value in options.items() if value is not None]
    classes = {type(value) for value in options.values() if value is not None} | {TableOptions}
    return "\n".join(
        [
            "from pathlib import Path",
            f"from tlcore.data.readers import "
            f"{', '.join([*sorted(kind.__name__ for kind in classes), call])}, read_table",
            "\ndef read(name, **options):",
            "    return read_table(Path(name).read_bytes(), name, TableOptions(**options))",
            f"\ndata = {call}(",
            *(f"    {argument}," for argument in given),
            ")",
        ]
    )

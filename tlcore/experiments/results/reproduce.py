"""The short Python that repeats a run."""

from collections.abc import Mapping
from typing import Any

from tlcore.data.catalog import DATASETS
from tlcore.data.readers import Table, TableOptions
from tlcore.experiments.run import Run
from tlcore.experiments.runner import KINDS
from tlcore.experiments.scripts import (
    arguments,
)
from tlcore.experiments.settings import OWN


def python_for(run: Run, reading: str = "") -> str:
    """Write the script that prints a run's score. `reading` is code that reads a user's files into `data`."""
    settings = run.settings
    kind = KINDS[run.facts.kind]
    if settings.data != OWN:
        options = arguments({**settings.data_options, "seed": settings.seed})
        reading = (
            f"from tlcore.data.catalog import load_dataset\n\ndata = "
            f"load_dataset({settings.data!r}, {options})"
        )
    elif settings.data_options:
        reading += f"\ndata = data.with_features({arguments(settings.data_options)})"
    lines = kind.script(run, reading, kind.full_split(settings) | {"seed": settings.seed})
    if settings.data == OWN:
        lines.insert(0, "# Run it in the folder that holds your files.")
    elif file := DATASETS[settings.data].file:
        where = f"Set TLCORE_DATA to the folder that holds {file.name}"
        lines.insert(0, f"# {where}, unless the lab downloaded it for you.")
    return "\n".join(lines)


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

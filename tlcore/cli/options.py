"""Options that the commands share."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from tlcore.data.readers import Table, TableOptions, read_table, read_tables
from tlcore.data.readers.files import Reader
from tlcore.data.readers.table import file_content
from tlcore.errors import InputError
from tlcore.experiments.settings import SEED
from tlcore.features.schema import KINDS
from tlcore.methods.lookup import known_methods
from tlcore.parameters import Parameter, decode

Decorator = Callable[[Any], Any]
INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
FORMAT = [option.name for option in fields(TableOptions)]
FILE_ROLES = {
    "domain-column": "domain",
    "label-column": "label",
    "text-column": "text",
    "domain-name": "name",
}


def several(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def output(flag: str, help: str, required: bool = False) -> Decorator:
    """Make an option that names a file to write."""
    return click.option(flag, type=Path, metavar="FILE", required=required, help=help)


files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
history_option = output("--history", "Also write the history to this CSV.")
seed_option = click.option("--seed", default=0, help=SEED.help)
table_options = several(
    click.option("--separator", help="comma, semicolon, tab, bar, ::, space, none, or the character itself."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--quoting/--no-quoting", default=None, help="Whether double quotes wrap cells."),
    click.option("--encoding", help="Such as utf-8 or cp1252."),
    click.option("--decimal", help="The decimal mark: . or ,"),
    click.option("--day-first/--month-first", default=None, help="The order in dates such as 01/02/2024."),
    click.option("--sheet", help="A workbook's sheet."),
    click.option("--member", help="The table's path in a zip."),
    click.option(
        "--file-option",
        "file_options",
        type=(INPUT, str),
        multiple=True,
        metavar="FILE NAME=VALUE",
        help="An option for one file, such as: new.txt separator=none. Repeat it.",
    ),
)


def _kinds(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("Write it as COLUMN=KIND, such as zip=category.")
    return {column.strip(): kind.strip().lower() for column, _, kind in pairs}


kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    callback=_kinds,
    metavar="COLUMN=KIND",
    help=f"What a column holds: {', '.join(KINDS)}. An id is not learned from. Repeat it.",
)


def parameter_options(parameters: Mapping[str, Parameter]) -> Decorator:
    """Make a flag for each parameter. One that is not given is None."""

    def option(name: str, parameter: Parameter) -> Decorator:
        flag = "--" + name.replace("_", "-")
        if parameter.kind is bool:
            return click.option(f"{flag}/--no-{flag[2:]}", name, default=None, help=parameter.help)
        named = [choice for choice in parameter.choices if choice is not None]
        help = parameter.help + (f" [{' | '.join(named)}]" if named else "")
        return click.option(flag, name, metavar="N" if parameter.kind else "VALUE", help=help)

    return several(*(option(name, parameter) for name, parameter in parameters.items()))


def method_parameters(base: type) -> dict[str, Parameter]:
    """Collect the settings that can be typed, of all methods of that base class."""
    methods = known_methods(base).values()
    parameters = {name: each for method in methods for name, each in method.estimator.PARAMETERS.items()}
    parameters.pop("source_estimators", None)
    return parameters


def given_values(flags: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {
        name: _value(value) if isinstance(value, str) and str not in parameter.also else value
        for name, parameter in parameters.items()
        if (value := flags.get(name)) is not None
    }


def _value(text: str) -> Any:
    """Read a flag's value: JSON, a plain word, or a mapping such as spam=0.2,ham=0.8."""
    value = decode(text)
    if isinstance(value, str) and "=" in value:
        pairs = (part.rpartition("=") for part in value.split(","))
        return {name.strip(): decode(number) for name, _, number in pairs}
    return None if text.lower() == "none" else value


def read_file(path: Path, flags: Mapping[str, Any]) -> Table:
    return read_table(*_opened(path, path.name, flags))


def read_files(paths: Sequence[Path], flags: Mapping[str, Any], read: Reader = read_tables) -> list[Table]:
    """Read every table, those in zips too."""
    return [table for name, path in named_files(paths).items() for table in read(*_opened(path, name, flags))]


def named_files(paths: Sequence[Path]) -> dict[str, Path]:
    """Name the files. Those of one name keep their folders, which tell them apart."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A file is given twice. Give each once.")
    if len({path.name.casefold() for path in paths}) == len(paths):
        return {path.name: path for path in paths}
    common = os.path.commonpath([os.path.abspath(path) for path in paths])  # noqa: PTH100 (links keep their names)
    return {Path(os.path.relpath(path, common)).as_posix(): path for path in paths}


def roles_of(path: Path, flags: Mapping[str, Any]) -> dict[str, str]:
    return {FILE_ROLES[name]: value for name, value in _options_of(path, flags).items() if name in FILE_ROLES}


def _options_of(path: Path, flags: Mapping[str, Any]) -> dict[str, str]:
    """Collect what --file-option says of one file."""
    own = {}
    given = click.get_current_context().params.values()
    inputs = [
        p for each in given for p in (each if isinstance(each, tuple) else [each]) if isinstance(p, Path)
    ]
    for file, setting in flags["file_options"]:
        name, equals, value = setting.replace("day-first=", "day_first=").partition("=")
        if not equals or name not in (*FORMAT, *FILE_ROLES):
            message = f"Write {setting!r} as NAME=VALUE, with one of: {', '.join([*FORMAT, *FILE_ROLES])}."
            raise InputError(message, "file_options")
        if file.resolve() not in map(Path.resolve, inputs):
            raise InputError(f"{file} has an option, but is not one of the files to read.", "file_options")
        if file.samefile(path):
            own[name] = value
    return own


def _opened(path: Path, name: str, flags: Mapping[str, Any]) -> tuple[bytes, str, TableOptions]:
    given = {**flags, **_options_of(path, flags)}
    for switch in ("header", "quoting", "day_first"):
        given[switch] = click.BOOL(given[switch])
    return file_content(path), name, TableOptions(**{option: given[option] for option in FORMAT})

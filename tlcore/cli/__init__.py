"""The command line."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from tlcore import __version__
from tlcore.errors import InputError

# Each is in the module of its name, and its help starts with these words.
COMMANDS = {
    "app": "Open the dashboard.",
    "classify": "Predict the labels of a target domain.",
    "regress": "Predict a number for the rows of a target domain.",
    "predict": "Predict new rows with a model from classify --save or regress --save.",
    "shift": "Show whether, where and how a target differs from the sources.",
    "recommend": "Recommend items, from a table of (user, item, rating), or of (user, item) clicks.",
    "experiment": "Repeat a paper's study, or run a sweep from a TOML file.",
    "export": "Write the course as static files, which need no server.",
    "download": "Download pretrained encoders from huggingface.co.",
}


class _Commands(click.Group):
    """Loads a command when it is asked for, so that help and the dashboard start without scikit-learn."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None


def _command(name: str) -> click.Command:
    return getattr(import_module(f"tlcore.cli.{name}"), name)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__)
def _tlcore() -> None:
    """Transfer Lab. With no command, it opens the dashboard."""


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page lacks λ, and many a user's name
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments.insert(0, "app")
    try:
        _tlcore(arguments, "tlcore")
    except InputError as error:
        click.echo(f"Error: {error}{_hint(arguments[0], error.setting)}", err=True)
        sys.exit(2)


def _hint(name: str, setting: str | None) -> str:
    options = [each for each in _command(name).params if isinstance(each, click.Option)]
    return next((f" (See {option.opts[0]}.)" for option in options if option.name == setting), "")

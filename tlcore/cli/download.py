import sys

import click

from tlcore.errors import InputError
from tlcore.features.pretrained import hub

DEFAULTS = (next(iter(hub.TEXT_ENCODERS)), next(iter(hub.PICTURE_ENCODERS)))


@click.command()
@click.argument("names", metavar="[ENCODER]...", nargs=-1)
@click.option(
    "--revision", metavar="COMMIT", help="The one that a saved model asks for. Default: the latest."
)
@click.option("--yes", is_flag=True, help="Do not ask.")
def download(names: tuple[str, ...], revision: str | None, yes: bool) -> None:
    """Download pretrained encoders from huggingface.co.

    With no name, it takes the default ones for text and for pictures.
    """
    if revision and len(names) != 1:
        raise InputError("A revision is that of one encoder. Name it.", "revision")
    for name in names or DEFAULTS:
        if hub.is_at_hand(name, revision):
            click.echo(f"{name} is here.")
            continue
        click.echo(f"{name}: {hub.terms_of(name)}.")
        # In a script the command itself is the user's word.
        if yes or not sys.stdin.isatty() or click.confirm("Download it?", default=True):
            hub.download(name, revision)
            click.echo(f"{name} is here.")

from pathlib import Path

import click

from tlcore.cli.running import progress_bar, tell
from tlcore.course.contents import TRACKS, WHOLE
from tlcore.course.site import export_course


@click.command()
@click.argument("what", type=click.Choice(["course"]))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A new folder, or an earlier export."
)
@click.option("--track", type=click.Choice(list(TRACKS)), default=WHOLE, help="Default: all.")
def export(what: str, out: Path, track: str) -> None:
    """Write the course as static files, which need no server.

    It takes a few minutes, since it computes every position of every slider.
    """
    with progress_bar():
        page = export_course(out.expanduser(), track)
    tell(f"Open {page} in a browser, or put its folder on any static host.")

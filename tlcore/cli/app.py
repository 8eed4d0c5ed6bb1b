import os
from pathlib import Path

import click

from tlcore.home import APP_FOLDER, is_classroom
from tlcore.ui.running.warm_up import warm_up

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: the first free one from 8501.")
@click.option(
    "--data-dir", type=click.Path(exists=True, file_okay=False), help="A folder of data sets, as TLCORE_DATA."
)
@click.option(
    "--classroom/--no-classroom",
    default=None,
    help="For many visitors: private runs, smaller limits, no server paths. Default: on beyond loopback.",
)
@click.option("--address", default="localhost", show_default=True, help="The interface to listen on.")
@click.option("--host", "hosts", multiple=True, help="A host name that visitors use. Repeat it for several.")
@click.option("--base-path", help="The path under which a proxy serves the dashboard, such as lab.")
@click.option(
    "--method",
    "method_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file whose methods join the pages. Repeat it for several.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(
    port: int | None,
    data_dir: str | None,
    classroom: bool | None,
    address: str,
    hosts: tuple[str, ...],
    base_path: str | None,
    method_files: tuple[Path, ...],
    no_browser: bool,
) -> None:
    """Open the dashboard."""
    # Idle threads of the numerical libraries would spin, and take a core from the other visitors.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from streamlit.web.cli import main as streamlit

    if address not in LOOPBACK and not hosts:
        raise click.UsageError("Beyond loopback, name the hosts that visitors will use, with --host.")
    if classroom is None:
        classroom = is_classroom() or any(host not in LOOPBACK for host in (address, *hosts))
    os.environ["TLCORE_CLASSROOM"] = str(int(classroom))
    if data_dir:
        os.environ["TLCORE_DATA"] = str(Path(data_dir).resolve())
    for path in method_files:
        from tlcore.methods.lookup import add_methods_of

        add_methods_of(path)
    flags: dict[str, object] = {
        "address": address,
        "port": port,
        "baseUrlPath": base_path,
        "headless": no_browser or None,
    }
    if classroom:
        from tlcore.ui.limits import CLASSROOM

        flags["maxUploadSize"] = CLASSROOM.upload_megabytes
    options = [f"--server.{name}={value}" for name, value in flags.items() if value is not None]
    options += [f"--server.allowedHosts={host}" for host in (*LOOPBACK, *hosts)]
    options += ["--client.showErrorDetails=type"] if classroom else []
    warm_up()  # while the server and the browser start
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], "tlcore app")

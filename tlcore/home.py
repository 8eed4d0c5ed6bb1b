"""Where the lab and its files are, and whether strangers share them."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from tlcore.errors import InputError

MEMORY_MEGABYTES = 4000  # the budget of one piece of work

# A wheel carries the dashboard inside the package; a checkout has it beside.
_PACKAGE = Path(__file__).parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
STORES = {"runs.sqlite", "sweeps.sqlite", "labels.sqlite", "encoded.sqlite", "encoded"}


def home_folder() -> Path:
    """Give the folder of the stores, closed to other users.

    If it also holds other files, as /tmp does, it is not ours to close, and only the stores are.
    """
    given = os.environ.get("TLCORE_HOME") or platformdirs.user_data_dir("tlcore", appauthor=False)
    folder = Path(given).expanduser()
    with suppress(OSError):  # it is not there yet, or is read-only
        names = {path.name for path in folder.iterdir()} - {"data"}  # the downloads are public
        for name in [*names, "."] if names <= STORES else names & STORES:
            (folder / name).chmod((folder / name).stat().st_mode & 0o700)
    return folder


def is_classroom() -> bool:
    return os.environ.get("TLCORE_CLASSROOM", "") not in ("", "0")


def memory_megabytes(default: int = MEMORY_MEGABYTES) -> int:
    """Give the memory that a piece of work may take. The variable TLCORE_MEMORY_MB overrules `default`."""
    given = os.environ.get("TLCORE_MEMORY_MB") or str(default)
    if not given.isdecimal():
        raise InputError(f"TLCORE_MEMORY_MB must be a whole number of megabytes, not {given!r}.")
    return int(given)

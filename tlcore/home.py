"""Where the lab and its files are, and whether strangers share them."""

import os
from pathlib import Path

import platformdirs

from tlcore.errors import InputError

MEMORY_MEGABYTES = 4000  # the budget of one piece of work

# A wheel carries the dashboard inside the package; a checkout has it beside.
_PACKAGE = Path(__file__).parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def home_folder() -> Path:
    return Path(
        os.environ.get("TLCORE_HOME") or platformdirs.user_data_dir("tlcore", appauthor=False)
    ).expanduser()


def is_classroom() -> bool:
    return os.environ.get("TLCORE_CLASSROOM", "") not in ("", "0")


def memory_megabytes(default: int = MEMORY_MEGABYTES) -> int:
    """Give the memory that a piece of work may take. The variable TLCORE_MEMORY_MB overrules `default`."""
    given = os.environ.get("TLCORE_MEMORY_MB") or str(default)
    if not given.isdecimal():
        raise InputError(f"TLCORE_MEMORY_MB must be a whole number of megabytes, not {given!r}.")
    return int(given)

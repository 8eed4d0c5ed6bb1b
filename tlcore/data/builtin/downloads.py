"""Public benchmark files: where they come from, their terms, and fetching them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pooch

from tlcore.errors import InputError
from tlcore.home import home_folder
from tlcore.progress import report


def download_folder() -> Path:
    return home_folder() / "data"


def find_data(name: str) -> Path | None:
    """Find the file or folder of that name in TLCORE_DATA, or else among the downloads."""
    given = [Path(folder).expanduser()] if (folder := os.environ.get("TLCORE_DATA")) else []
    return next((place / name for place in [*given, download_folder()] if (place / name).exists()), None)


class ChangedFile(InputError):
    """The address gave a file with another checksum than the known one."""


@dataclass(frozen=True)
class DataFile:
    name: str
    terms: str
    url: str | None = None
    sha256: str | None = None

    @property
    def where_to_put(self) -> str:
        origin = f" from {self.url}" if self.url else ""
        return f"Put {self.name}{origin} in the folder that TLCORE_DATA names, or in {download_folder()}."

    def path(self) -> Path:
        if (found := find_data(self.name)) is None:
            raise InputError(f"{self.name} is not here. {self.where_to_put}", "data")
        return found

    def download(self) -> None:
        """Fetch the file, which appears whole and checked, or not at all."""
        if self.url is None:
            raise InputError(f"This set has no download. {self.where_to_put}", "data")
        fetch = pooch.HTTPDownloader(progressbar=_Progress(), timeout=20, chunk_size=1 << 18)

        def downloader(url: str, draft: str, _: object) -> None:
            fetch(url, draft, None)
            with Path(draft).open("rb") as file:
                if file.read(1000).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"<", b""):
                    raise InputError("The address gave a web page, such as a login, and not the file.")

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(self.url, self.sha256, self.name, download_folder(), downloader=downloader)
        except InputError as error:
            raise InputError(f"{error} {self.where_to_put}", "data") from error
        except OSError as error:
            raise InputError(
                f"The download failed ({type(error).__name__}). {self.where_to_put}", "data"
            ) from error
        except ValueError as error:
            raise ChangedFile(
                "The download has another checksum than the known file, so it is not kept. Its publisher "
                "may have replaced it with a new edition, on which scores will differ. A copy that you "
                f"fetch yourself is not checked: {self.where_to_put}",
                "data",
            ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a damaged or foreign file into a message."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each archive and table library has its own errors
        message = f"{path.name} is damaged or not the expected file ({error}). Replace or delete {path}."
        raise InputError(message, "data") from error


class _Progress:
    """The part of tqdm's interface that pooch calls."""

    total = 0
    done = 0

    def update(self, count: int) -> None:
        self.done += count
        report("downloading", min(1.0, self.done / self.total) if self.total else 0.0)

    def reset(self) -> None:
        """Keep the count: pooch calls this only at the end."""

    def close(self) -> None:
        report("downloading", 1.0)

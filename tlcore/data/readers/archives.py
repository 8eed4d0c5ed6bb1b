"""The files of a folder or a zip, and a table inside a zip or a gz."""

import gzip
import hashlib
import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from tlcore.data.readers.table import MAX_FILE_BYTES, check_file_size, check_unpacked_size
from tlcore.errors import InputError
from tlcore.features.pictures import SUFFIXES
from tlcore.notes import listed

Source = str | os.PathLike | bytes

_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}  # one of them marks a workbook
MAX_ENTRIES = 200_000  # pictures or not
SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}
# flags of a zip's member
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int
    version: Hashable  # changes whenever the content does
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


@contextmanager
def open_files(source: Source) -> Iterator[list[File]]:
    """List all files but those that an operating system adds, sorted. A zip is read where it is."""
    if not isinstance(source, bytes):
        source = Path(source).expanduser()
        if source.is_dir():
            yield sorted(_folder_files(source), key=lambda file: file.parts)
            return
        if not source.is_file():
            raise InputError(f"There is no folder or zip file at {source}.", "data")
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(
            "This is damaged, or is not a zip file. Download or pack it again.", "data"
        ) from error
    version = hashlib.sha256(source).digest() if isinstance(source, bytes) else _version(source)
    with archive:
        yield sorted(_zip_files(archive, version), key=lambda file: file.parts)


def is_picture_file(file: File) -> bool:
    return file.name.lower().endswith(SUFFIXES)


def _folder_files(root: Path) -> Iterator[File]:
    seen = {root.resolve()}
    entries = 0
    for folder, folders, names in os.walk(root, followlinks=True):
        entries += len(folders) + len(names)
        _check_entries(entries)
        places = {Path(folder, name).resolve(): name for name in sorted(folders) if not _is_system(name)}
        folders[:] = [name for place, name in places.items() if place not in seen]  # links may loop
        seen.update(places)
        for path in (Path(folder, name) for name in names if not _is_system(name)):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where it may not look)
                parts = _parts(os.fsencode(path.relative_to(root)).decode(errors="replace"))
                yield File(parts, path.stat().st_size, _version(path), partial(io.FileIO, path))


def _zip_files(archive: zipfile.ZipFile, version: Hashable) -> Iterator[File]:
    _check_entries(len(archive.infolist()))
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = _parts(name)
        if not parts or name.endswith(("/", "\\")) or any(map(_is_system, parts)):
            continue
        if member.flag_bits & _ENCRYPTED:
            raise InputError("The zip has a password. Pack it without one.", "data")
        # bzip2 and LZMA are left out because zipfile unpacks them with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = "The zip uses an unusual compression. Unpack it, or pack it again with plain Deflate."
            raise InputError(message, "data")
        yield File(parts, member.file_size, version, partial(archive.open, member))


def _parts(name: str) -> tuple[str, ...]:
    """Split a path. Windows may write backslashes, and macOS writes an accent apart from its letter."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _is_system(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_NAMES


def _version(path: Path) -> Hashable:
    status = path.stat()
    return path.absolute(), status.st_mtime_ns, status.st_size


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"There are more than the limit of {MAX_ENTRIES:,} files and folders.", "data")


def is_zip(content: bytes) -> bool:
    """Tell whether this is a whole zip: its list of contents comes last, and is lost first."""
    return content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content))


def table_members(source: Source) -> list[str]:
    """List the paths of a zip's tables. A workbook, a zip of pictures and any other file have none."""
    if isinstance(source, bytes) and not is_zip(source):
        return []
    with open_files(source) as files:
        paths = [file.name for file in files if not re.match("(?i)readme|licen[cs]e", file.parts[-1])]
    if _OFFICE_PARTS & set(paths) or any(map(is_picture_file, files)):
        return []
    check_unpacked_size("The zip", sum(file.size for file in files), MAX_FILE_BYTES)
    return paths


def unpack(content: bytes, name: str, member: str | None) -> tuple[bytes, str | None]:
    """Give a table's own bytes, and its path if it is in a zip."""
    check_file_size(name, len(content))
    members = table_members(content)
    member = member or (members[0] if len(members) == 1 else None)
    if members and member not in members:
        raise InputError(f"Choose one of the files in {name}: {listed(members, 20)}.", "member")
    try:
        if members:
            with open_files(content) as files:
                content = next(file for file in files if file.name == member).open().read(MAX_FILE_BYTES)
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is damaged, and cannot be unpacked. Pack it again.") from error
    check_unpacked_size(name, len(content), MAX_FILE_BYTES)
    return content, member if members else None

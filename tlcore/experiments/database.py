"""A versioned SQLite file that several threads and processes may use at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import ClassVar

from tlcore.errors import InputError
from tlcore.home import home_folder

WAIT_SECONDS = 30  # for another writer


class StoreError(InputError):
    """Storage failed. The result in memory is still good, so callers show this as a warning."""


class Database:
    """Touches the disk on first use, and keeps no connection open."""

    FILE_NAME: ClassVar[str]
    MARK: ClassVar[int]  # SQLite's application id, which tells our files from any other
    VERSION: ClassVar[int]
    SCHEMA: ClassVar[tuple[str, ...]]

    def __init__(self, path: str | Path | None = None) -> None:
        self._path = path

    @property
    def path(self) -> Path:
        return home_folder() / self.FILE_NAME if self._path is None else Path(self._path).expanduser()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """A store that does not exist yet reads as empty, and is not created."""
        with self._explaining("read"):
            if self.path.exists():
                with self._transaction(self.path, "BEGIN") as connection:
                    if not self._is_blank(connection):
                        yield connection
                        return
            with self._transaction(":memory:", "BEGIN") as connection:
                self._create(connection)
                yield connection

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._explaining("write to"):
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
            # Taking the write lock first makes writers queue; upgrading a read lock would fail at once.
            with self._transaction(self.path, "BEGIN IMMEDIATE") as connection:
                if self._is_blank(connection):
                    self._create(connection)
                connection.execute(f"PRAGMA user_version = {self.VERSION}")
                yield connection

    @contextmanager
    def _transaction(self, path: str | Path, begin: str) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA secure_delete = ON")  # a run may hold a user's labels and ids
            connection.execute(begin)
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            is_damaged = type(error) is sqlite3.DatabaseError
            remedy = "Move it away to start a new one" if is_damaged else "TLCORE_HOME names another folder"
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"Cannot {action} {self.path}: {cause}. {remedy}.") from error

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """Refuses a file that is neither blank nor of a format that we know."""
        mark, version, tables = (
            connection.execute(query).fetchone()[0]
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        if not (mark or version or tables):
            return True
        if mark != self.MARK:
            raise StoreError(f"{self.path} is some other database. Move it away to start a new one.")
        if version > self.VERSION:
            raise StoreError(
                f"{self.path} has format {version}, and this tlcore reads up to {self.VERSION}. "
                "It is left as it is. Upgrade tlcore to use it."
            )
        return False

    def _create(self, connection: sqlite3.Connection) -> None:
        for statement in (*self.SCHEMA, f"PRAGMA application_id = {self.MARK}"):
            connection.execute(statement)

"""A person's labels, kept between visits. A row is known only by a hash of its cells."""

from collections.abc import Iterable
from typing import NamedTuple

from tlcore.experiments.store.database import Database


class Answer(NamedTuple):
    row: int  # its id
    label: str | None  # None if the row was skipped
    sample: int | None  # the id of the target from which the row was drawn at random, if it was


class LabelStore(Database):
    FILE_NAME = "labels.sqlite"
    MARK = int.from_bytes(b"TLlb")
    VERSION = 1
    SCHEMA = ("CREATE TABLE answers (row INTEGER NOT NULL, label TEXT, sample INTEGER)",)

    def load(self) -> list[Answer]:
        """Read all answers, the oldest first."""
        with self._reading() as database:
            return list(map(Answer._make, database.execute("SELECT * FROM answers ORDER BY rowid")))

    def change(self, added: Iterable[Answer], removed: Iterable[Answer]) -> None:
        """Write only what has changed, since another tab may be labelling too."""
        latest = "SELECT max(rowid) FROM answers WHERE row = ? AND label IS ? AND sample IS ?"
        with self._writing() as database:
            database.executemany(f"DELETE FROM answers WHERE rowid = ({latest})", removed)
            database.executemany("INSERT INTO answers VALUES (?, ?, ?)", added)

"""What a person is told about their data, and how a message quotes that data."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Level = Literal["remark", "warning"]


@dataclass(frozen=True)
class Note:
    """Something to tell a person. A warning says that a result may be wrong; a remark, what was done."""

    level: Level
    code: str  # names its cause, for programs and tests
    text: str

    @classmethod
    def remark(cls, code: str, text: str) -> "Note":
        return cls("remark", code, text)

    @classmethod
    def warning(cls, code: str, text: str) -> "Note":
        return cls("warning", code, text)

    @property
    def is_warning(self) -> bool:
        return self.level == "warning"

    def __str__(self) -> str:
        return f"Warning: {self.text}" if self.is_warning else self.text


def warn_of(notes: Iterable[Note]) -> None:
    """Raise the warnings among `notes` as Python's, from the line that called the lab."""
    for note in notes:
        if note.is_warning:
            warnings.warn(note.text, stacklevel=3)


def shown(value: str) -> str:
    """A cell as a message quotes it: short, and on one line."""
    return repr(value if len(value) <= 40 else value[:37] + "...")


def listed(values: Iterable[str], most: int = 5) -> str:
    return joined(map(shown, values), most)


def joined(parts: Iterable[str], most: int = 10) -> str:
    parts = list(parts)
    return ", ".join(parts[:most]) + (f" and {len(parts) - most:,} more" if len(parts) > most else "")

"""What a person is told about their data, and how a sentence quotes values and counts."""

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


class Notes(list[Note]):
    """The notes that a piece of work collects as it goes."""

    def remark(self, code: str, text: str) -> None:
        self.append(Note.remark(code, text))

    def warning(self, code: str, text: str) -> None:
        self.append(Note.warning(code, text))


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


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 row" and "1,200 rows". Words that must agree go with the noun: "row is", "rows are"."""
    if count != 1:
        noun = plural or noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun}"


def amount(value: float) -> str:
    """In any unit, to about four digits: 68,123 and 12.35 and 0.001235."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"

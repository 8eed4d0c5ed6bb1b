"""The label column to classes, to numbers, or to classes cut from numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tlcore.data.readers import names
from tlcore.data.readers.table import MAX_CLASSES, SCALE_STEPS, Table
from tlcore.errors import InputError
from tlcore.features.cells import loose_numbers, read_numbers
from tlcore.methods.shared.markers import NO_LABEL
from tlcore.notes import Note, Notes, joined, listed, shown


def merge_spellings(cells: pd.Series, what: str, notes: Notes) -> np.ndarray:
    """Give each cell its value's commonest spelling, or None if it is blank, and note what was merged."""
    groups: dict[str, list[str]] = {}
    for spelling in cells.value_counts().index:
        if key := spelling_key(spelling):
            groups.setdefault(key, []).append(spelling)
    chosen = {spelling: _tidy(group[0]) for group in groups.values() for spelling in group}
    if merged := [f"{listed(g)} into the {what} {shown(chosen[g[0]])}" for g in groups.values() if g[1:]]:
        notes.remark("spellings-merged", f"Merged {joined(merged, 5)}.")
    return cells.map(chosen).to_numpy(dtype=object, na_value=None)


def _tidy(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", cell)).split())
    return re.sub(r"^([-+]?\d+)[.,]0{1,2}$", r"\1", cell)  # a blank in the column turns 1 into 1.0


def spelling_key(cell: str) -> str:
    """Give the same key for all spellings of one value."""
    key = _tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("\u2212", "-")
    return re.sub(r"^\+(?=\d)|(?<=\w)\.$", "", key)


@dataclass(frozen=True)
class Cuts:
    """Scores up to `low` are "low", those from `high` up are "high", and those between are "neutral".

    With equal cut points there is no neutral band, and a score on the point is "high".
    """

    low: float
    high: float
    keep_neutral: bool = False

    def __post_init__(self) -> None:
        if not -np.inf < self.low <= self.high < np.inf:
            raise InputError("The cut points must be two numbers, the lower one first.", "cuts")

    def __str__(self) -> str:
        low = f"below {self.low:g}" if self.low == self.high else f"{self.low:g} or less"
        return f"low ({low}) and high ({self.high:g} or more)"

    def classes(self, scores: np.ndarray) -> np.ndarray:
        """Give each score its class, or None where it is NaN."""
        bands = [scores >= self.high, scores <= self.low, scores > self.low]
        return np.select(bands, ["high", "low", "neutral"], np.array(None))


def offer_cuts(cells: pd.Series) -> Cuts | None:
    """Offer cut points, if the labels are numbers, and so may be stars or scores.

    They lie either side of the middle of a short scale, and otherwise around the middle fifth of the values.
    """
    cells = cells.str.strip()
    scores = loose_numbers(cells)  # a stray word is a fault only once the offer is taken
    is_number = np.isfinite(scores)
    steps = np.unique(scores[is_number])
    if len(steps) < 3 or is_number[(cells != "") & ~cells.duplicated()].mean() < 0.8:
        return None
    if len(steps) <= SCALE_STEPS:
        middle = steps[0] / 2 + steps[-1] / 2
        return Cuts(float(steps[steps < middle][-1]), float(steps[steps > middle][0]))
    low, high = np.nanquantile(scores, [0.4, 0.6], method="nearest")
    return Cuts(float(min(low, steps[-2])), float(max(high, steps[1])))


def read_labels(
    tables: Sequence[Table], column: str, cuts: Cuts | None
) -> tuple[np.ndarray, np.ndarray, Notes]:
    """Give each row's class or None, which rows have none because they lie between the cuts, and notes."""
    notes = Notes()
    if cuts is None:
        labels = _as_written(label_cells(tables, column), column, notes)
        neutral = np.zeros(len(labels), dtype=bool)
    else:
        labels = cuts.classes(read_values(tables, column))
        neutral = (labels == "neutral") & (not cuts.keep_neutral)
        labels[neutral] = None
        notes.remark("cut", f"Cut {column!r} into {cuts}.")
        if neutral.any():
            notes.remark(
                "neutral-rows",
                f"Neutral rows, which are predicted but not learned from or scored: {neutral.sum():,}.",
            )
    classes = sorted(set(labels) - {None})
    if len(classes) < 2:
        found = f"only one class, {listed(classes)}" if classes else "no labels"
        fix = "Choose another label column, or label more rows." if cuts is None else "Move the cut points."
        message = f"The column {column!r} gives {found}, and at least two classes are needed. {fix}"
        raise InputError(message, "label" if cuts is None else "cuts")
    return labels, neutral, notes


def _as_written(cells: pd.Series, column: str, notes: Notes) -> np.ndarray:
    labels = merge_spellings(cells, "label", notes)
    classes = pd.Series(labels, dtype="str").value_counts().index.to_series()
    too_many = len(classes) > min(MAX_CLASSES, max(20, pd.notna(labels).sum() / 3))
    if offer := offer_cuts(cells):
        if too_many or (loose_numbers(classes) % 1 > 0).any():
            raise InputError(
                f"The column {column!r} holds {len(classes):,} different scores, not classes. "
                f"Give cut points, such as {offer}. "
                "Or predict the number itself (tlcore regress).",
                "cuts",
            )
        each = (
            f"Each of the {len(classes)} values of {column!r} is a class, in no order. If they are marks, "
            f"stars or scores, cut points can join them, such as {offer} "
            f"(--cuts {offer.low:g} {offer.high:g})."
        )
        is_doubtful = len(classes) > SCALE_STEPS and not names.mentions(column, names.LABEL)
        notes.append(Note("warning" if is_doubtful else "remark", "numbers-as-classes", each))
    elif several := _holding_several(classes):
        found = (
            f"Cells of the column {column!r} hold several labels, such as {listed(several, 3)}, and a row "
            "can have only one class. To predict each tag, give it a label column of yes and no, and fit "
            "once for each."
        )
        if too_many:
            raise InputError(found, "label")
        notes.warning("several-labels", f"{found} For now, each way of writing a cell is a class.")
    if too_many:
        raise InputError(
            f"The column {column!r} has {len(classes):,} different values, such as {listed(classes[:3])}: "
            f"too many for classes (at most {MAX_CLASSES}, with a few rows each). "
            "Choose another label column, or give cut points if these are scores.",
            "label",
        )
    if odd := [label for label in classes if label.casefold() in NO_LABEL]:
        notes.remark(
            "marker-as-class",
            f"Read as a class: {listed(odd)}, unless only the target has it. For no label, empty the cell.",
        )
    return labels


def _holding_several(classes: pd.Series) -> list[str]:
    """Find the labels that are lists, every part of which also occurs in another label."""
    parts = {
        c: {part.strip(" []()'\"") for part in re.split("[,;|/+]", c.casefold())} - {""}
        for c in classes[:1000]
    }
    uses = Counter(part for each in parts.values() for part in each)
    return [label for label, each in parts.items() if len(each) > 1 and all(uses[part] > 1 for part in each)]


def column_cells(table: Table, column: str | None, default: str = "") -> pd.Series:
    """Give a column's cells, or `default` for each row of a table that lacks it."""
    return table.frame.get(column, pd.Series(default, table.frame.index, dtype="str"))


def label_cells(tables: Sequence[Table], column: str | None) -> pd.Series:
    return pd.concat(column_cells(table, column) for table in tables)


def read_values(tables: Sequence[Table], column: str) -> np.ndarray:
    """Read the label column as numbers, with NaN where a row has none."""
    advice = "Correct it, or empty it to leave the row unlabelled."
    return np.concatenate(
        [read_numbers(column_cells(table, column), table.origin, "label", advice) for table in tables]
    )

"""The label column to classes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tlcore.data.domains import NO_LABEL
from tlcore.data.readers import names
from tlcore.data.readers.categories import merge_spellings
from tlcore.data.readers.cuts import SCALE_STEPS, Cuts, cuts_for
from tlcore.data.readers.limits import MAX_CLASSES
from tlcore.data.readers.table import Table, listed
from tlcore.errors import InputError
from tlcore.features.numbers import loose_numbers, read_numbers
from tlcore.notes import Note, warning


def read_labels(
    tables: Sequence[Table], column: str, cuts: Cuts | None
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's class or None, which rows have none because they lie between the cuts, and notes."""
    if cuts is None:
        labels, notes = _as_written(tables, column)
        neutral = np.zeros(len(labels), dtype=bool)
    else:
        labels = cuts.classes(read_values(tables, column))
        neutral = (labels == "neutral") & (not cuts.keep_neutral)
        labels[neutral] = None
        notes = [f"Cut {column!r} into {_described(cuts)}."]
        if neutral.any():
            notes.append(
                f"Neutral rows, which are predicted but not learned from or scored: {neutral.sum():,}."
            )
    classes = sorted(set(labels) - {None})
    if len(classes) < 2:
        found = f"only one class, {listed(classes)}" if classes else "no labels"
        fix = "Choose another label column, or label more rows." if cuts is None else "Move the cut points."
        message = f"The column {column!r} gives {found}, and at least two classes are needed. {fix}"
        raise InputError(message, "label" if cuts is None else "cuts")
    return labels, neutral, notes


def offer_cuts(tables: Sequence[Table], column: str) -> Cuts | None:
    """Cut points, if the labels are numbers, and so may be stars or scores."""
    cells = _cells(tables, column).str.strip()
    values = loose_numbers(pd.Series(cells[cells != ""].unique()))
    if len(values) < 3 or np.isfinite(values).mean() < 0.8:
        return None
    try:
        return cuts_for(read_values(tables, column))
    except InputError:  # a stray word is a fault only once the offer is taken
        return cuts_for(loose_numbers(cells))


def _as_written(tables: Sequence[Table], column: str) -> tuple[np.ndarray, list[str]]:
    labels, notes = merge_spellings(_cells(tables, column), "label")
    classes = pd.Series(labels, dtype="str").value_counts().index.to_series()
    too_many = len(classes) > min(MAX_CLASSES, max(20, pd.notna(labels).sum() / 3))
    if (offer := offer_cuts(tables, column)) is not None:
        if too_many or (loose_numbers(classes) % 1 > 0).any():
            raise InputError(
                f"The column {column!r} holds {len(classes):,} different scores, not classes. "
                f"Give cut points, such as {_described(offer)}. "
                "Or predict the number itself (tlcore regress).",
                "cuts",
            )
        each = (
            f"Each of the {len(classes)} values of {column!r} is a class, in no order. If they are marks, "
            f"stars or scores, cut points can join them, such as {_described(offer)} "
            f"(--cuts {offer.low:g} {offer.high:g})."
        )
        notes.append(str(_note(each, len(classes) > SCALE_STEPS and not names.mentions(column, names.LABEL))))
    elif several := _holding_several(classes):
        found = (
            f"Cells of the column {column!r} hold several labels, such as {listed(several, 3)}, and a row "
            "can have only one class. To predict each tag, give it a label column of yes and no, and fit "
            "once for each."
        )
        if too_many:
            raise InputError(found, "label")
        notes.append(str(warning(f"{found} For now, each way of writing a cell is a class.")))
    if too_many:
        raise InputError(
            f"The column {column!r} has {len(classes):,} different values, such as {listed(classes[:3])}: "
            f"too many for classes (at most {MAX_CLASSES}, with a few rows each). "
            "Choose another label column, or give cut points if these are scores.",
            "label",
        )
    if odd := [label for label in classes if label.casefold() in NO_LABEL]:
        notes.append(
            f"Read as a class: {listed(odd)}, unless only the target has it. For no label, empty the cell."
        )
    return labels, notes


def _holding_several(classes: pd.Series) -> list[str]:
    """The labels that are lists, every part of which also occurs in another label."""
    parts = {
        c: {part.strip(" []()'\"") for part in re.split("[,;|/+]", c.casefold())} - {""}
        for c in classes[:1000]
    }
    uses = Counter(part for each in parts.values() for part in each)
    return [label for label, each in parts.items() if len(each) > 1 and all(uses[part] > 1 for part in each)]


def _cells(tables: Sequence[Table], column: str) -> pd.Series:
    blanks = (pd.Series("", table.frame.index, dtype="str") for table in tables)
    return pd.concat([t.frame.get(column, blank) for t, blank in zip(tables, blanks, strict=True)])


def read_values(tables: Sequence[Table], column: str) -> np.ndarray:
    """The label column as numbers, with NaN where a row has none."""
    advice = "Correct it, or empty it to leave the row unlabelled."
    return np.concatenate(
        [
            read_numbers(table.frame[column], table.origin, "label", advice)
            if column in table.frame
            else np.full(len(table.frame), np.nan)
            for table in tables
        ]
    )


def _described(cuts: Cuts) -> str:
    if cuts.low == cuts.high:
        return f"low (below {cuts.low:g}) and high ({cuts.high:g} or more)"
    return f"low ({cuts.low:g} or less) and high ({cuts.high:g} or more)"


def _note(text: str, is_warning: bool = False) -> Note:
    return Note("warning" if is_warning else "remark", "", text)

"""Labels and domains: one value, however it is spelled."""

import re
import unicodedata

import numpy as np
import pandas as pd

from tlcore.notes import Note, joined, listed, shown


def merge_spellings(cells: pd.Series, what: str) -> tuple[np.ndarray, list[Note]]:
    """Give each cell its value's commonest spelling, or None if it is blank, and note what was merged."""
    groups: dict[str, list[str]] = {}
    for spelling in cells.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        if key := spelling_key(spelling):
            groups.setdefault(key, []).append(spelling)
    chosen = {spelling: _tidy(group[0]) for group in groups.values() for spelling in group}
    notes = []
    if merged := [f"{listed(g)} into the {what} {shown(chosen[g[0]])}" for g in groups.values() if g[1:]]:
        notes.append(Note.remark("spellings-merged", f"Merged {joined(merged, 5)}."))
    if dotted := [group[0] for key, group in groups.items() if key.endswith(".") and key[:-1] in groups]:
        notes.append(
            Note.warning(
                "stray-full-stop",
                f"A full stop makes a separate {what} of {listed(dotted)}. Check the spelling.",
            )
        )
    return cells.map(chosen).to_numpy(dtype=object, na_value=None), notes


def _tidy(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", cell)).split())
    return re.sub(r"^([-+]?\d+)[.,]0{1,2}$", r"\1", cell)  # a blank in the column turns 1 into 1.0


def spelling_key(cell: str) -> str:
    """Give the same key for all spellings of one value."""
    return re.sub(
        r"^\+(?=\d)", "", _tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("\u2212", "-")
    )

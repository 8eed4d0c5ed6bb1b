"""Whether the columns of new rows are like those that a model saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tlcore.features.cells import sampled
from tlcore.features.dates import in_days
from tlcore.features.schema import CATEGORY, DATE, NUMBER, TEXT, Schema
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note, listed
from tlcore.wording import counted

TOLERATED = 0.1  # the share of rows by which a fault may grow, beyond chance, before it gets a warning
MARGIN = 0.25  # of a column's range: how far beyond it a value is still usual
FEWEST_VALUES = 10  # that are not 0, to tell their usual size
MOST_NOTES = 5

Known = dict[str, tuple[str, ...]]  # by column, the categories that have a feature


@stored("seen columns")
@dataclass(frozen=True)
class Seen:
    """What the columns held at the fit. A share is that of all rows or of those to predict, the larger."""

    blank: dict[str, float]
    unseen: dict[str, float]  # of a column of categories: the share of those too rare for a feature
    ranges: dict[str, tuple[float, float]]  # of numbers, and of dates in days
    sizes: dict[str, tuple[float, float]]  # the usual range of the numbers that are not 0, without their sign

    @classmethod
    def of(cls, table: pd.DataFrame, schema: Schema, known: Known, is_open: np.ndarray) -> "Seen":
        """`table` is parsed, and `is_open` marks its rows to predict."""
        groups = [slice(None), is_open] if is_open.any() else [slice(None)]

        def shares(marks: pd.DataFrame) -> dict[str, float]:
            most = np.max([marks.to_numpy(bool)[rows].mean(axis=0) for rows in groups], axis=0)
            return dict(zip(marks.columns, most.tolist(), strict=True))

        numbers = table[schema.features(NUMBER)]
        days = [in_days(table[name]) for name in schema.features(DATE)]
        ordered = pd.concat([numbers, *days], axis=1)
        ranges = zip(ordered.min().tolist(), ordered.max().tolist(), strict=True)
        usual = np.vstack([_sizes(numbers.to_numpy()[rows], (0.05, 0.95)) for rows in groups])
        sizes = zip(np.fmin.reduce(usual).tolist(), np.fmax.reduce(usual).tolist(), strict=True)
        return cls(
            shares(_blanks(table, schema)),
            shares(_unseen(table, schema, known)),
            dict(zip(ordered.columns, ranges, strict=True)),
            dict(zip(numbers.columns, sizes, strict=True)),
        )

    def check(self, table: pd.DataFrame, schema: Schema, known: Known) -> list[Note]:
        """A warning where a column has changed, and a remark where only a few of its rows have."""
        notes = [
            *self._blank(table, schema),
            *self._unseen(table, schema, known),
            *self._numbers(table, schema),
        ]
        notes.sort(key=lambda note: not note.is_warning)
        if len(notes) > MOST_NOTES + 1:
            rest = f"Other columns have {counted(len(notes) - MOST_NOTES, 'more such finding')}."
            notes[MOST_NOTES:] = [_note(rest)]
        return notes

    def _blank(self, table: pd.DataFrame, schema: Schema) -> Iterator[Note]:
        for name, count in _counts(_blanks(table, schema)):
            then, is_text = self.blank.get(name, 0.0), schema.columns[name].kind == TEXT
            fault = "has an empty text" if is_text else "is blank"
            yield _note(
                f"The column {name!r} {fault} in {count:,} of {counted(len(table), 'row')}, "
                f"against {then:.0%} of the "
                "rows at the fit. Nothing can be told from those cells.",
                _has_grown(count, len(table), then),
            )

    def _unseen(self, table: pd.DataFrame, schema: Schema, known: Known) -> Iterator[Note]:
        unseen = _unseen(table, schema, known)
        for name, count in _counts(unseen):
            new = table[name][unseen[name]].astype("str").value_counts().index
            yield _note(
                f"The column {name!r} has values that the model does not know in {count:,} of {len(table):,} "
                f"rows: {listed(new)}. At the fit it held {listed(known[name])}. Check the spelling.",
                _has_grown(count, len(table), self.unseen.get(name, 0.0)),
            )

    def _numbers(self, table: pd.DataFrame, schema: Schema) -> Iterator[Note]:
        if not (names := [name for name in schema.features(NUMBER) if name in self.sizes]):
            return
        values = table[names].to_numpy()
        low, high = np.array([self.ranges[name] for name in names]).T
        margin = MARGIN * (high - low)
        outside = ((values < low - margin) | (values > high + margin)).sum(axis=0)
        # A smaller unit can leave every value within a range that starts near 0.
        (size,), (small, large) = _sizes(values, (0.5,)), np.array([self.sizes[name] for name in names]).T
        is_rescaled = (size < small / 2) | (size > large * 2)
        for column in np.flatnonzero(is_rescaled | (outside > 0)):
            now = f"{np.nanmin(values[:, column]):,.9g} to {np.nanmax(values[:, column]):,.9g}"
            finding = (
                f"{outside[column]:,} of {counted(len(table), 'row')} "
                f"{'lies' if outside[column] == 1 else 'lie'} far outside that range"
            )
            finding = "its values are of another size" if is_rescaled[column] else finding
            yield _note(
                f"The column {names[column]!r} ran from {low[column]:,.9g} to {high[column]:,.9g} at the "
                f"fit, and now runs from {now}: {finding}. Check its unit and its decimal mark.",
                bool(is_rescaled[column]) or _has_grown(outside[column], len(table), 0.0),
            )


def _blanks(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    empty = {
        name: table[name].isna() | (table[name].astype("str").str.strip() == "")
        for name in schema.features(TEXT)
    }
    return table[schema.features()].isna().assign(**empty)


def _unseen(table: pd.DataFrame, schema: Schema, known: Known) -> pd.DataFrame:
    marks = {name: table[name].notna() & ~table[name].isin(known[name]) for name in schema.features(CATEGORY)}
    return pd.DataFrame(marks, table.index)


def _counts(marks: pd.DataFrame) -> Iterator[tuple[str, int]]:
    counts = marks.to_numpy(bool).sum(axis=0)
    return ((marks.columns[column], int(counts[column])) for column in np.flatnonzero(counts))


def _has_grown(count: int, rows: int, then: float) -> bool:
    return bool(count / rows > then + TOLERATED + 3 * np.sqrt(then * (1 - then) / rows))


def _sizes(values: np.ndarray, quantiles: tuple[float, ...]) -> np.ndarray:
    """Quantiles x columns, of the numbers that are not 0, without their sign. NaN where they are few."""
    sizes = np.abs(values[sampled(len(values))])
    sizes = np.sort(np.where(sizes > 0, sizes, np.nan), axis=0)
    counts = np.isfinite(sizes).sum(axis=0)
    found = np.take_along_axis(sizes, np.outer(quantiles, counts).astype(int), axis=0)
    return np.where(counts < FEWEST_VALUES, np.nan, found)


def _note(text: str, is_warning: bool = False) -> Note:
    return Note("warning" if is_warning else "remark", "", text)

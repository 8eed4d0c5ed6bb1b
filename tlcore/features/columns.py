"""The fitted encodings of a table's columns, and whether new rows are like those of the fit."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlcore.errors import InputError
from tlcore.features.base import Encoding
from tlcore.features.cells import PARTS, TIME, as_table, date_parts, in_days, is_texts, sampled
from tlcore.features.schema import CATEGORY, DATE, NUMBER, TEXT, UNUSED, Column, Schema
from tlcore.methods.shared.problem import Block, Matrix
from tlcore.methods.shared.scaling import are_histograms, standard_deviations, tamed, usual_range
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note, counted, listed

TOLERATED = 0.1  # the share of rows by which a fault may grow, beyond chance, before it gets a warning
MARGIN = 0.25  # of a column's range: how far beyond it a value is still usual
FEWEST_VALUES = 10  # that are not 0, to tell their usual size
MOST_NOTES = 5

Known = dict[str, tuple[str, ...]]  # by column, the categories that have a feature


@stored("seen columns")
class Seen:
    """What the columns held at the fit. A share is that of all rows or of those to predict, the larger."""

    blank: dict[str, float]
    unseen: dict[str, float]  # of a column of categories: the share of those that occur once
    ranges: dict[str, tuple[float, float]]  # of numbers, and of dates in days, without the wild ones
    sizes: dict[str, tuple[float, float]]  # the usual range of the numbers that are not 0, without their sign

    @classmethod
    def of(cls, table: pd.DataFrame, schema: Schema, is_open: np.ndarray) -> "Seen":
        """Describe a parsed table. `is_open` marks its rows to predict."""

        def shares(marks: pd.DataFrame) -> dict[str, float]:
            return np.fmax(marks.mean(), marks[is_open].mean()).to_dict()

        numbers = table[schema.features(NUMBER)]
        ordered = pd.concat([numbers, *(in_days(table[name]) for name in schema.features(DATE))], axis=1)
        usual = pd.concat(_sizes(rows, [0.05, 0.95]) for rows in (numbers, numbers[is_open]))
        return cls(
            shares(_blanks(table, schema)),
            {name: (~table[name].duplicated(keep=False)).mean() for name in schema.features(CATEGORY)},
            {name: usual_range(cells.to_numpy()) for name, cells in ordered.items()},
            dict(zip(usual, zip(usual.min(), usual.max(), strict=True), strict=True)),
        )

    def check(self, table: pd.DataFrame, schema: Schema, known: Known) -> list[Note]:
        """Warn where a column has changed, and remark where only a few of its rows have."""
        rows = counted(len(table), "row")
        notes = []

        def tell(code: str, count: int, share_then: float, text: str) -> None:
            by_chance = 3 * np.sqrt(share_then * (1 - share_then) / len(table))
            has_grown = count / len(table) > share_then + TOLERATED + by_chance
            notes.append(Note("warning" if has_grown else "remark", code, text))

        blanks = _blanks(table, schema).sum()
        for name, count in blanks[blanks > 0].items():
            then = self.blank.get(name, 0.0)
            fault = "has an empty text" if schema.columns[name].kind == TEXT else "is blank"
            tell(
                "blank-cells",
                count,
                then,
                f"The column {name!r} {fault} in {count:,} of {rows}, against {then:.0%} of the rows at "
                "the fit. Nothing can be told from those cells.",
            )

        for name in schema.features(CATEGORY):
            new = table[name][~table[name].isin(known[name])].dropna().astype("str")
            if len(new):
                tell(
                    "unknown-categories",
                    len(new),
                    self.unseen.get(name, 0.0),
                    f"The column {name!r} has values that the model does not know in {len(new):,} of {rows}: "
                    f"{listed(new.value_counts().index)}. At the fit it held {listed(known[name])}. "
                    "Check the spelling.",
                )

        numbers = table[list(self.sizes)]
        medians = _sizes(numbers, 0.5)
        for name, values in zip(numbers, numbers.to_numpy().T, strict=True):
            low, high = self.ranges[name]
            small, large = self.sizes[name]
            margin = MARGIN * (high - low)
            count = ((values < low - margin) | (values > high + margin)).sum()
            finding = f"{count:,} of {rows} {'lies' if count == 1 else 'lie'} far outside that range"
            # A smaller unit can leave every value within a range that starts near 0.
            if medians[name] < small / 2 or medians[name] > large * 2:
                count = len(table)
                finding = "its values are of another size"
            if count:
                tell(
                    "out-of-range",
                    count,
                    0.0,
                    f"The column {name!r} ran from {low:,.9g} to {high:,.9g} at the fit, and now runs from "
                    f"{np.nanmin(values):,.9g} to {np.nanmax(values):,.9g}: {finding}. Check its unit and "
                    "its decimal mark.",
                )

        notes.sort(key=lambda note: not note.is_warning)
        if len(notes) > MOST_NOTES + 1:
            rest = f"Other columns have {counted(len(notes) - MOST_NOTES, 'more such finding')}."
            notes[MOST_NOTES:] = [Note.remark("more-findings", rest)]
        return notes


def _blanks(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    empty = {name: table[name].astype("str").fillna("").str.strip() == "" for name in schema.features(TEXT)}
    return table[schema.features()].isna().assign(**empty)


def _sizes(numbers: pd.DataFrame, quantile: Any) -> Any:
    """Give each column's quantiles of the numbers that are not 0, without their sign. NaN if they are few."""
    sizes = numbers.iloc[sampled(len(numbers))].abs().replace(0, np.nan)
    sizes.loc[:, sizes.count() < FEWEST_VALUES] = np.nan
    return sizes.quantile(quantile, interpolation="higher")


MIXED_UNITS = 10  # a ratio of standard deviations
BLANK = "(blank)"
SPARSE = 0.1  # the share of non-zero values below which the features are kept sparse


@stored("number columns")
class Numbers:
    columns: tuple[str, ...]
    fills: np.ndarray  # for blanks
    centres: np.ndarray
    units: np.ndarray
    usual: np.ndarray | None = None  # each column's low and high end, by which wild values are tamed

    @classmethod
    def of(cls, table: pd.DataFrame, is_alone: bool) -> "Numbers":
        """Alone, numbers keep their scale unless one would drown the others. Else they are standardised."""
        fills = table.median().fillna(0).to_numpy()
        usual = np.nan_to_num(np.apply_along_axis(usual_range, 0, table.to_numpy()))
        values = tamed(np.where(table.isna(), fills, table), *usual)
        centres = values.mean(axis=0)
        units = standard_deviations(values)
        if is_alone:
            centres = np.zeros_like(units)
            if units.max() < MIXED_UNITS * np.quantile(units, 0.25, method="lower") or are_histograms(values):
                units = np.ones_like(units)
        return cls(tuple(table.columns), fills, centres, units, usual)

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        values = table[list(self.columns)].to_numpy()
        if self.usual is not None:
            values = tamed(values, *self.usual)
        return (np.where(np.isnan(values), self.fills, values) - self.centres) / self.units


@stored("category columns")
class Categories:
    values: Known

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Categories":
        texts = table.astype("str").fillna(BLANK)
        return cls({name: tuple(sorted(cells.unique())) for name, cells in texts.items()})

    def transform(self, table: pd.DataFrame) -> Matrix:
        blocks = []
        for name, known in self.values.items():
            cells = table[name].array
            places = pd.Index(known).get_indexer([*cells.categories, BLANK])[cells.codes]
            rows = np.flatnonzero(places >= 0)
            blocks.append(
                sparse.coo_array((np.ones(len(rows)), (rows, places[rows])), (len(table), len(known)))
            )
        return sparse.hstack(blocks, format="csr")


@stored("table")
class Columns(Encoding):
    """The encoding of a table. `numbers` and `categories` also hold the parts of dates; see `part_name`."""

    given: tuple[str, ...]  # all that the fit was given, in order
    numbers: Numbers | None
    categories: Categories | None
    texts: dict[str, Encoding]
    stored_schema: Schema | None = None  # older files have none of these
    seen: Seen | None = None
    text_widths: tuple[int, ...] = ()

    @cached_property
    def schema(self) -> Schema:
        kinds = self._kinds
        return self.stored_schema or Schema(
            {name: Column(kinds[name]) if name in kinds else Column(TEXT, UNUSED) for name in self.given}
        )

    @property
    def _kinds(self) -> dict[str, str]:
        kinds = dict.fromkeys(self.texts, TEXT) | dict.fromkeys(self.numeric, NUMBER)
        return kinds | dict.fromkeys(self.known, CATEGORY)

    @property
    def known(self) -> Known:
        return self.categories.values if self.categories else {}

    @property
    def numeric(self) -> tuple[str, ...]:
        return self.numbers.columns if self.numbers else ()

    @property
    def others(self) -> list[str]:
        """List the columns of numbers and categories that are in use."""
        return [*self.numeric, *self.known]

    def checked_transform(self, X: Any) -> tuple[Matrix, list[Note]]:
        table = self.schema.parse(self._table(X))
        texts = []
        seen = self.seen or Seen({}, {}, {}, {})
        notes = seen.check(table, self.schema, self.known)
        for name, encoding in self.texts.items():
            features, text_notes = encoding.checked_transform(table[name])
            texts.append(features)
            notes += text_notes
        table = with_date_parts(table, self.schema)
        for name in self.schema.features(DATE):  # a trend is not known to go on, so time stops with the fit
            table[part_name(name, TIME)] = table[part_name(name, TIME)].clip(*seen.ranges[name])
        return self.join(table, texts), notes

    def blocks(self) -> tuple[Block, ...]:
        """Tell which features come from which column."""
        of_dates = {part_name(n, part): (n, part) for n in self.schema.features(DATE) for part in PARTS}
        owners = [
            *np.repeat(list(self.texts), self.text_widths),
            *self.numeric * (2 if self.texts else 1),  # beside a text, the high parts and then the low
            *(name for name, values in self.known.items() for _ in values),
        ]
        features = pd.RangeIndex(len(owners)).groupby(np.array(owners))
        blocks = []
        for name, kind in self._kinds.items():
            column, part = of_dates.get(name, (name, ""))
            blocks.append(Block(column, kind, tuple(features[name]), self.known.get(name, ()), part))
        return tuple(blocks)

    def join(self, table: pd.DataFrame, texts: list[Matrix]) -> Matrix:
        """Join the features of the texts, then those of the numbers and of the categories."""
        others = [part.transform(table) for part in (self.numbers, self.categories) if part]
        if texts:
            # Words are non-negative and a text has length 1. The other columns, together, are made alike.
            if self.numbers:
                others[0] = signed_parts(others[0])
            others = [each / np.sqrt(len(self.others)) for each in others]
        blocks = [*texts, *others]
        if len(blocks) == 1 and not self.categories:
            return blocks[0]
        joined = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        filled = len(self.others) + sum(1 if sparse.issparse(text) else text.shape[1] for text in texts)
        return joined if filled < SPARSE * joined.shape[1] else joined.toarray()

    def _table(self, X: Any) -> pd.DataFrame:
        table = as_table(X)
        needed = self.schema.features()
        if not isinstance(X, pd.DataFrame):  # without names, the place counts
            if is_texts(X) and len(needed) == 1:
                return table.set_axis(needed, axis=1)
            if table.shape[1] == len(self.given):
                return table.set_axis(self.given, axis=1)
        if missing := [name for name in needed if name not in table]:
            raise InputError(f"The model needs columns that these rows lack: {listed(missing, 10)}.", "data")
        return table


def part_name(column: str, part: str) -> str:
    return f"{column} ({part})"


def with_date_parts(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Put the parts of each date of a parsed table in its place."""
    dates = schema.features(DATE)
    parts = [each.rename(part_name(n, part)) for n in dates for part, each in date_parts(table[n]).items()]
    return as_table(pd.concat([table.drop(columns=dates), *parts], axis=1)) if dates else table


def signed_parts(X: Matrix) -> Matrix:
    """Give each feature's positive part, then each one's negative part."""
    if sparse.issparse(X):
        return sparse.hstack([X.maximum(0), (-X).maximum(0)], format="csr")
    return np.hstack([np.maximum(X, 0), np.maximum(-X, 0)])


def signed_names(names: Any) -> list[str]:
    return [f"{name}, {side}" for side in ("high", "low") for name in names]

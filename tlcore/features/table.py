"""A table of numbers, categories, dates, blanks and text to features, without the columns that mislead."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from tlcore.errors import InputError
from tlcore.features.base import Features
from tlcore.features.cells import PARTS, SAMPLE_ROWS, as_table, in_days
from tlcore.features.columns import (
    Categories,
    Columns,
    Numbers,
    Seen,
    part_name,
    signed_names,
    with_date_parts,
)
from tlcore.features.schema import DATE, ONE_VALUE, TEXT, Schema, check_kinds, infer_schema, note_left_out
from tlcore.features.words import Words
from tlcore.methods.shared.problem import Matrix, per_row
from tlcore.methods.shared.scaling import LEAST_ROWS, are_wild, wild_notes
from tlcore.methods.steps import with_settings
from tlcore.notes import Note, joined

BY_CHANCE = 0.001  # how rarely a column that says nothing of the label may pass for one that does
GIVEN_AWAY = 0.1  # of the changes of class that chance would give. Two wrong labels in 100 stay under it
FEWEST_CHANGES = 8  # by chance. With fewer, any column could pass

SILENT = "they add nothing to the text"
UNKNOWN = "they are blank on every row to predict"
ABSENT = "they give the label away, and hold one value on the rows to predict"


@with_settings
class TableFeatures(Features):
    """The features of a table's columns.

    `schema` says what the columns are. Without it, the kinds that `kinds` does not set are inferred.
    `text` makes the features of the texts. `drop_silent` leaves out the columns beside a text that say
    nothing of the label.
    """

    encoding_: Columns = field(init=False)
    schema: Schema | None = None
    kinds: Mapping[str, str] | None = None
    text: Features | None = None
    drop_silent: bool = True

    def _fit_transform(self, X: Any, y: Any) -> Matrix:
        given = as_table(X)
        schema = self.schema
        if schema is None:
            kinds = self.kinds or {}
            check_kinds(kinds, list(given))
            schema, self.notes_ = infer_schema(given, kinds)
        parsed = schema.parse(given)
        codes = np.full(len(given), -1) if y is None else pd.factorize(per_row(y, "y", len(given)))[0]
        schema, table = self._screened(schema, parsed, codes)
        texts = schema.features(TEXT)
        self._texts = {name: clone(self.text or Words()) for name in texts}
        blocks = []
        for name, text in self._texts.items():
            blocks.append(text.fit_transform(parsed[name]))
            self.notes_ += text.notes_
        numeric = table.select_dtypes("number")
        categorical = table.select_dtypes("category")
        categories = None if categorical.empty else Categories.of(categorical)
        seen = Seen.of(parsed, schema, codes < 0)
        self.notes_ += _wild_cells(parsed, seen)
        self.encoding_ = Columns(
            tuple(given.columns),
            None if numeric.empty else Numbers.of(numeric, is_alone=not (texts or categories)),
            categories,
            {name: text.encoding_ for name, text in self._texts.items()},
            schema,
            seen,
            tuple(block.shape[1] for block in blocks),
        )
        self._note_changes(numeric, categorical)
        return self.encoding_.join(table, blocks)

    def _screened(
        self, schema: Schema, parsed: pd.DataFrame, codes: np.ndarray
    ) -> tuple[Schema, pd.DataFrame]:
        """Drop the columns that would mislead. Give the schema, and the numbers and categories left."""
        texts = schema.features(TEXT)
        dates = schema.features(DATE)
        table = with_date_parts(parsed, schema).drop(columns=texts)
        column_of = {name: name for name in table} | {part_name(n, part): n for n in dates for part in PARTS}
        to_predict = table[codes < 0]
        is_unknown = to_predict.isna().all() & (len(to_predict) > 0)
        must_tell = texts and self.drop_silent and (codes >= 0).any()
        leaks = give_away_label(table, codes)
        dropped = {}
        for name in table:
            column = schema.columns[column_of[name]]
            if is_unknown[name]:
                dropped[name] = UNKNOWN
            elif column.kind == DATE and table[name].nunique() == 1:
                dropped[name] = ONE_VALUE
            elif name in leaks and len(to_predict) >= LEAST_ROWS and to_predict[name].nunique() == 1:
                dropped[name] = ABSENT
            elif must_tell and not column.is_chosen and not tells_of_label(table[name], codes):
                dropped[name] = SILENT
        table = table.drop(columns=dropped.keys())
        used = {column_of[name] for name in table}
        left_out = dict[str, str]()
        for name, reason in dropped.items():
            if column_of[name] not in used:  # a date stays as long as one of its parts does
                left_out.setdefault(column_of[name], reason)
        note_left_out(left_out, self.notes_)
        if not (texts or used):
            raise InputError(
                " ".join(["No column is left to learn from.", *map(str, self.notes_)]), "features"
            )
        for name in list(dict.fromkeys(column_of[name] for name in leaks if name in table))[:5]:
            self.notes_.warning(
                "label-leak",
                f"The column {name!r} alone all but tells the label of every labelled row. If it is the "
                "label in another form, or is known only once the label is, leave it out.",
            )
        return schema.without(left_out), table

    def _note_changes(self, numeric: pd.DataFrame, categorical: pd.DataFrame) -> None:
        blanks = {
            "Blanks filled with their column's median": numeric,
            "Blanks read as a category of their own": categorical,
        }
        for what, table in blanks.items():
            if filled := [f"{count:,} in {name!r}" for name, count in table.isna().sum().items() if count]:
                self.notes_.remark("blanks-filled", f"{what}: {joined(filled)}.")
        if (fitted := self.encoding_.numbers) and not fitted.centres.any() and (fitted.units != 1).any():
            self.notes_.remark(
                "rescaled",
                "The features differ widely in scale, so each is divided by its standard deviation.",
            )

    def alternatives(self) -> Mapping[str, Features]:
        others = (self.text or Words()).alternatives() if self._texts else {}
        return {name: clone(self).set_params(text=text) for name, text in others.items()}

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        fitted = self.encoding_
        names = [word for text in self._texts.values() for word in text.get_feature_names_out()]
        names += signed_names(fitted.numeric) if fitted.texts else fitted.numeric
        names += [f"{name} = {value}" for name, values in fitted.known.items() for value in values]
        return np.array(names, dtype=object)


def _wild_cells(parsed: pd.DataFrame, seen: Seen) -> list[Note]:
    found = []
    for name, usual in seen.ranges.items():
        cells = parsed[name]
        values = in_days(cells) if cells.dtype.kind == "M" else cells
        wild = cells[are_wild(values.to_numpy(), *usual)].astype("str")
        found += [f"{cell} in {name!r} (row {row + 1})" for row, cell in wild.items()]
    return wild_notes(found)


def give_away_label(table: pd.DataFrame, codes: np.ndarray) -> list[str]:
    """Find the columns by which, once the rows are sorted, the class hardly changes from row to row.

    The columns are parsed numbers and categories. `codes` numbers each row's class, or is -1.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))[:SAMPLE_ROWS]
    chance = 1 - np.square(np.bincount(codes[rows]) / max(len(rows), 1)).sum()
    found = []
    for name, cells in table.iloc[rows].items():
        is_category = isinstance(cells.dtype, pd.CategoricalDtype)
        values = cells.array.codes if is_category else cells.to_numpy()
        order = np.argsort(values, kind="stable")
        changes = np.diff(codes[rows][order]) != 0
        if is_category:  # which have no order, so only rows of the same one are neighbours
            changes = changes[np.diff(values[order]) == 0]
        if chance * len(changes) >= FEWEST_CHANGES and changes.mean() <= GIVEN_AWAY * chance:
            found.append(name)
    return found


def tells_of_label(cells: pd.Series, codes: np.ndarray) -> bool:
    """Test whether a column depends on the class, among the labelled rows."""
    steps = pd.factorize(cells, sort=True)[0]
    known = (steps >= 0) & (codes >= 0)
    steps = steps[known]
    codes = codes[known]
    if len(np.unique(steps)) < 2 or len(np.unique(codes)) < 2:
        return False
    if isinstance(cells.dtype, pd.CategoricalDtype):
        test = stats.chi2_contingency(stats.contingency.crosstab(steps, codes).count)
    else:
        test = stats.kruskal(*(steps[codes == code] for code in np.unique(codes)))
    return test.pvalue < BY_CHANCE

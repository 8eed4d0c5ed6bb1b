"""A table of numbers, categories, dates, blanks and text to features."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tlcore.errors import InputError
from tlcore.features.base import Features
from tlcore.features.cells import as_table
from tlcore.features.checks import Seen
from tlcore.features.columns import (
    MOST_CATEGORIES,
    Categories,
    Columns,
    Numbers,
    part_name,
    signed_names,
    with_date_parts,
)
from tlcore.features.dates import PARTS
from tlcore.features.schema import DATE, ONE_VALUE, TEXT, Schema, infer_schema, left_out_notes
from tlcore.features.screening import SILENT, UNKNOWN, give_away_label, tells_of_label
from tlcore.features.words import Words
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.steps import with_settings
from tlcore.notes import joined, listed, warning


@with_settings
class TableFeatures(Features):
    """`schema` says what the columns are. Without it, kinds that `kinds` and `texts` do not set are inferred.

    `text` makes the features of the texts. `drop_silent` leaves out the columns beside a text that say
    nothing of the label.
    """

    encoding_: Columns = field(init=False)
    schema: Schema | None = None
    kinds: Mapping[str, str] | None = None
    texts: Sequence[str] | None = None
    text: Features | None = None
    drop_silent: bool = True

    def _fit_transform(self, X: Any, y: Any) -> Matrix:
        given, schema = as_table(X), self.schema
        if schema is None:
            schema, notes = infer_schema(
                given, {**dict.fromkeys(self.texts or (), TEXT), **(self.kinds or {})}
            )
            self.notes_ += map(str, notes)
        parsed = schema.parse(given)
        codes = np.full(len(given), -1) if y is None else pd.factorize(np.asarray(y, dtype=object).ravel())[0]
        if len(codes) != len(given):
            raise InputError(
                f"y must hold one value for each of X's {len(given)} rows, and has {len(codes)}."
            )
        schema, table = self._screened(schema, parsed, codes)
        texts = schema.features(TEXT)
        self._texts, blocks = {name: clone(self.text or Words()) for name in texts}, []
        for name, text in self._texts.items():
            blocks.append(text.fit_transform(parsed[name]))
            self.notes_ += text.notes_
        numeric, categorical = table.select_dtypes("number"), table.select_dtypes("category")
        categories = None if categorical.empty else Categories.of(categorical)
        self.encoding_ = Columns(
            tuple(given.columns),
            None if numeric.empty else Numbers.of(numeric, is_alone=not (texts or categories)),
            categories,
            {name: text.encoding_ for name, text in self._texts.items()},
            schema,
            Seen.of(parsed, schema, categories.values if categories else {}, codes < 0),
            tuple(block.shape[1] for block in blocks),
        )
        self._note_changes(numeric, categorical)
        return self.encoding_.join(table, blocks)

    def _screened(
        self, schema: Schema, parsed: pd.DataFrame, codes: np.ndarray
    ) -> tuple[Schema, pd.DataFrame]:
        """The schema without the columns that would mislead, and the numbers and categories that are left."""
        texts, dates = schema.features(TEXT), schema.features(DATE)
        table = with_date_parts(parsed, schema).drop(columns=texts)
        column_of = {name: name for name in table} | {part_name(n, part): n for n in dates for part in PARTS}
        is_unknown = table[codes < 0].isna().all() & (codes < 0).any()
        must_tell, dropped = texts and self.drop_silent and (codes >= 0).any(), {}
        for name in table:
            column = schema.columns[column_of[name]]
            if is_unknown[name]:
                dropped[name] = UNKNOWN
            elif column.kind == DATE and table[name].nunique() == 1:
                dropped[name] = ONE_VALUE
            elif must_tell and not column.is_chosen and not tells_of_label(table[name], codes):
                dropped[name] = SILENT
        table = table.drop(columns=list(dropped))
        used, left_out = {column_of[name] for name in table}, dict[str, str]()
        for name, reason in dropped.items():
            if column_of[name] not in used:  # a date stays as long as one of its parts does
                left_out.setdefault(column_of[name], reason)
        self.notes_ += map(str, left_out_notes(left_out))
        if not (texts or used):
            raise InputError(" ".join(["No column is left to learn from.", *self.notes_]), "features")
        for name in list(dict.fromkeys(column_of[name] for name in give_away_label(table, codes)))[:5]:
            leak = warning(
                f"The column {name!r} alone all but tells the label of every labelled row. If it is the "
                "label in another form, or is known only once the label is, leave it out."
            )
            self.notes_.append(str(leak))
        return schema.without(left_out), table

    def _note_changes(self, numeric: pd.DataFrame, categorical: pd.DataFrame) -> None:
        blanks = {
            "Blanks filled with their column's median": numeric,
            "Blanks read as a category of their own": categorical,
        }
        for what, table in blanks.items():
            if filled := [f"{count:,} in {name!r}" for name, count in table.isna().sum().items() if count]:
                self.notes_.append(f"{what}: {joined(filled)}.")
        if many := [name for name, cells in categorical.items() if cells.nunique() > MOST_CATEGORIES]:
            self.notes_.append(
                f"Only the {MOST_CATEGORIES} commonest categories count in: {listed(many, 10)}."
            )
        if (fitted := self.encoding_.numbers) and not fitted.centres.any() and (fitted.units != 1).any():
            self.notes_.append(
                "The features differ widely in scale, so each is divided by its standard deviation."
            )

    def alternatives(self) -> Mapping[str, Features]:
        others = (self.text or Words()).alternatives() if self._texts else {}
        return {name: clone(self).set_params(text=text) for name, text in others.items()}

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        fitted = self.encoding_
        names = [word for text in self._texts.values() for word in text.get_feature_names_out()]
        if fitted.numbers:
            names += signed_names(fitted.numbers.columns) if fitted.texts else fitted.numbers.columns
        if fitted.categories:
            names += [
                f"{name} = {value}" for name, each in fitted.categories.values.items() for value in each
            ]
        return np.array(names, dtype=object)

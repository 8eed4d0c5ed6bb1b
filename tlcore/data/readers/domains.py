"""Tables to a set of domains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainSet, Roles, ValueSet
from tlcore.data.readers import names
from tlcore.data.readers.domain_columns import DomainColumns, align, guess_domain_columns, lead_table
from tlcore.data.readers.labels import (
    Cuts,
    column_cells,
    label_cells,
    merge_spellings,
    offer_cuts,
    read_labels,
    read_values,
)
from tlcore.data.readers.table import MAX_DOMAINS, Table, check_shape, profile_columns
from tlcore.errors import InputError
from tlcore.features.registry import TABLE, TEXT
from tlcore.features.schema import UNUSED, Column, Schema, check_kinds, infer_schema, kind_of
from tlcore.features.table import TableFeatures
from tlcore.features.words import TextSettings, Words
from tlcore.notes import Notes, listed

AnySet = TypeVar("AnySet", bound=DomainSet)
_DEFAULT_TEXT = TextSettings()


def read_domains(
    tables: Sequence[Table],
    columns: DomainColumns | None = None,
    *,
    cuts: Cuts | None = None,
    text: TextSettings = _DEFAULT_TEXT,
    needs_classes: bool = True,
) -> DomainSet:
    """Read one table with a domain column, one table a domain, or one table whose target has blank labels.

    Unless it `needs_classes`, there may be no label column, or one of quantities. All labels are then None.
    """
    tables, columns = _checked(tables, columns or guess_domain_columns(tables), needs_classes)
    label = columns.label or ""
    try:
        labels, neutral, notes = read_labels(tables, label, cuts)
        blank = pd.isna(labels) & ~neutral
    except InputError as error:
        if needs_classes or cuts:
            raise
        notes = Notes()
        if label:
            notes.remark("labels-unread", str(error))
        blank = (label_cells(tables, label).str.strip() == "").to_numpy() & bool(label)
        labels = np.full(len(blank), None)
        neutral = np.zeros_like(blank)
    return _domain_set(DomainSet, tables, columns, text, blank, notes, labels=labels, neutral=neutral)


def read_value_domains(
    tables: Sequence[Table], columns: DomainColumns | None = None, *, text: TextSettings = _DEFAULT_TEXT
) -> ValueSet:
    """Read as `read_domains` does, where the label column holds the number to predict."""
    if columns is None:  # any column of numbers could be meant, so only a name can tell
        columns = guess_domain_columns(tables)
        if not names.mentions(columns.label or "", names.LABEL | names.SCORE):
            raise InputError("No column is known to hold the values. Call it 'y' or 'label'.", "data")
    tables, columns = _checked(tables, columns, needs_label=True)
    label = columns.label or ""
    values = read_values(tables, label)
    if len(known := np.unique(values[~np.isnan(values)])) < 2:
        found = f"only one value, {known[0]:g}" if len(known) else "no values"
        raise InputError(f"The column {label!r} holds {found}, so there is nothing to learn.", "label")
    return _domain_set(
        ValueSet, tables, columns, text, np.isnan(values), Notes(), labels=values, outcome=label
    )


def _domain_set(
    set_type: type[AnySet],
    tables: Sequence[Table],
    columns: DomainColumns,
    text: TextSettings,
    blank: np.ndarray,
    notes: Notes,
    **outcomes: Any,
) -> AnySet:
    """Make the set. `blank` marks the rows with no label, and `outcomes` are its fields from that column."""
    label = columns.label or ""
    rows = _rows(tables)
    domains = _domains(tables, columns, blank, notes)
    schema, schema_notes = _schema(tables, rows, columns)
    if not schema.features():
        raise InputError(" ".join(["No column is left to learn from.", *map(str, schema_notes)]), "features")
    raw = schema.parse(pd.concat([schema.parse(t.frame, t.origin) for t in tables], ignore_index=True))
    for table in tables:
        if label and label not in table.frame:
            notes.remark("unlabelled-file", f"{table.name} has no column {label!r}, so it is unlabelled.")
    if unused := [column for column in rows if column not in columns.chosen]:
        notes.remark(
            "unused-columns", f"Columns kept in the results but not learned from: {listed(unused, 10)}."
        )
    notes += schema_notes
    if columns.text and (empty := (raw[columns.text].str.strip() == "").sum()):
        notes.remark("empty-texts", f"Rows with an empty text, which are kept: {empty:,}.")
    return set_type(
        name=", ".join(file_domains(tables, columns)),
        raw=raw,
        domains=domains,
        rows=rows,
        features=TableFeatures(schema=schema, text=Words(**vars(text)), drop_silent=columns.guessed),
        kind=TEXT if columns.text else TABLE,
        text_column=columns.text,
        roles=Roles(tuple(lead_table(tables, label).columns), label, columns.domain),
        notes=(*(note for table in tables for note in table.notes), *notes),
        **outcomes,
    ).take(pd.notna(domains))


def read_kinds(tables: Sequence[Table], columns: DomainColumns) -> dict[str, Column]:
    """Tell what `read_domains` takes each column for, also where it would go on to refuse the data.

    The label and the domain are not among them.
    """
    tables, columns = align(tables, columns)
    rows = _rows(tables)
    schema, _ = _schema(tables, rows, columns)
    return {
        name: schema.columns.get(name) or Column(columns.kinds.get(name) or kind_of(cells), UNUSED)
        for name, cells in rows.items()
        if name not in (columns.label, columns.domain)
    }


def _rows(tables: Sequence[Table]) -> pd.DataFrame:
    all_columns = {column for table in tables for column in table.columns}
    check_shape("The data set", sum(len(table.frame) for table in tables), len(all_columns))
    return pd.concat([table.frame for table in tables], ignore_index=True).fillna("")


def suggest_cuts(tables: Sequence[Table], columns: DomainColumns) -> Cuts | None:
    """Offer cut points, when the labels may be stars or scores."""
    tables, columns = align(tables, columns)
    return offer_cuts(label_cells(tables, columns.label))


def file_domains(tables: Sequence[Table], columns: DomainColumns) -> list[str]:
    """Name each table as a domain: by its file; where files share a name, by their folders or paths."""
    paths = [PurePath(table.name) for table in tables]
    namings = [[p.stem for p in paths], [p.parent.name.removesuffix(".zip") for p in paths]]
    distinct = (
        each for each in namings if all(each) and len({name.casefold() for name in each}) == len(each)
    )
    found = next(distinct, [table.name for table in tables])
    return [columns.own(table, "name") or name for table, name in zip(tables, found, strict=True)]


def _schema(tables: Sequence[Table], rows: pd.DataFrame, columns: DomainColumns) -> tuple[Schema, Notes]:
    """Infer the kind of each feature. `rows` are those of all the tables."""
    check_kinds(columns.kinds, list(rows))
    kinds = columns.kinds | ({columns.text: TEXT} if columns.text else {})
    features = rows.loc[:, rows.columns.isin([columns.text, *columns.features])]
    starts = np.cumsum([len(table.frame) for table in tables])[:-1].tolist()
    return infer_schema(features, kinds, lead_table(tables, columns.label).origin, starts)


def _candidates(table: Table, *taken: str | None) -> str:
    """List the columns that could hold classes or domains, each with its commonest values."""
    sample = table.sample().drop(columns=list(taken), errors="ignore")
    few = [
        column
        for column, profile in profile_columns(sample).items()
        if profile.has_classes or (profile.numeric and names.mentions(column, names.SCORE))
    ]
    shown = [f"{c!r} ({listed(sample[c].str.strip().value_counts().index, 2)})" for c in few]
    if len(shown) > 30:  # a wide table has its label at one end
        shown[15:-15] = ["..."]
    return f"Candidates: {'; '.join(shown)}." if few else f"The columns are: {listed(table.columns, 20)}."


def _checked(
    tables: Sequence[Table], columns: DomainColumns, needs_label: bool
) -> tuple[list[Table], DomainColumns]:
    """Align the tables, and check that each role has its column."""
    tables, columns = align(tables, columns)
    lead = lead_table(tables, columns.label)
    if needs_label and columns.label is None:
        found = _candidates(lead, columns.domain, columns.text)
        raise InputError(f"Choose the column that holds the labels. {found}", "label")
    if columns.text is None and not columns.features:
        raise InputError(
            "Choose a text column, or columns of numbers or categories. "
            f"The columns are: {listed(lead.columns, 20)}.",
            "text",
        )
    if twice := _repeated(columns.chosen):
        raise InputError(f"The column {twice[0]!r} is chosen for two roles. Give it one.", "label")
    for table in tables:
        for column in filter(None, (columns.text, *columns.features)):
            table.require(column, "text" if column == columns.text else "features")
    return tables, columns


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]


def _domains(tables: Sequence[Table], columns: DomainColumns, blank: np.ndarray, notes: Notes) -> np.ndarray:
    """Give each row its domain, or None. `blank` marks the rows with no label."""
    column = columns.domain
    named = dict(zip(tables, file_domains(tables, columns), strict=True))
    if twice := _repeated(named[table].casefold() for table in tables if column not in table.frame):
        raise InputError(f"Two files would both be the domain {twice[0]!r}. Rename one of them.")
    cells = pd.concat(
        [column_cells(table, column, named[table]) for table in tables], keys=range(len(tables))
    )
    domains = merge_spellings(cells, "domain", notes)
    if len(homeless := cells.index[pd.isna(domains)]):
        position, row = homeless[0]
        first = tables[position].where(row)
        if len(homeless) > len(domains) / 4:  # as where a spreadsheet names each group only once
            raise InputError(
                f"{first} has no domain (rows without one: {len(homeless):,}). "
                "Fill it in on every row, or choose another domain column.",
                "domain",
            )
        notes.remark(
            "no-domain",
            f"Rows with no domain in {column!r}, which are neither learned from nor predicted: "
            f"{len(homeless):,}, first at {first}.",
        )
    count = len(set(domains) - {None})
    if count > MAX_DOMAINS:
        raise InputError(
            f"There are {count:,} domains, and the limit is {MAX_DOMAINS}. "
            "Choose another domain column, give fewer files, or join some domains.",
            "domain",
        )
    if count > 1:
        return domains
    if not blank.any():
        raise InputError(
            "All rows are labelled and in one domain, so there is nothing to transfer to. Choose a domain "
            "column, add a file for each domain, or empty the labels of the rows to predict. "
            + _candidates(tables[0], columns.label, columns.text),
            "domain",
        )
    notes.remark(
        "blanks-are-target",
        "No column tells domains apart, so the labelled rows are the source and the rest the target.",
    )
    return np.where(blank, "unlabelled", "labelled").astype(object)

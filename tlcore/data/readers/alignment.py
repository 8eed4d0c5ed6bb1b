"""Gives the files of one data set the same column names."""

from collections.abc import Sequence
from dataclasses import replace

from tlcore.data.readers import names
from tlcore.data.readers.domain_columns import ROLES, DomainColumns, guess_domain_columns, lead_table
from tlcore.data.readers.table import Table, profile_columns
from tlcore.errors import InputError
from tlcore.features.schema import NUMBER
from tlcore.notes import Note

COMPARED = slice(200), slice(60)  # the rows and columns that tell whether two files line up


def align(tables: Sequence[Table], columns: DomainColumns) -> tuple[list[Table], DomainColumns]:
    """Put the tables and the chosen columns in the spelling of the fullest table."""
    lead = lead_table(tables, columns.label)

    def spelled(column: str, setting: str) -> str:
        return next((table for table in (lead, *tables) if table.find(column)), lead).require(column, setting)

    roles = {role: spelled(column, role) for role in ROLES if (column := getattr(columns, role)) is not None}
    features = tuple(dict.fromkeys(spelled(column, "features") for column in columns.features))
    kinds = {spelled(column, "kinds"): kind for column, kind in columns.kinds.items()}
    columns = replace(columns, features=features, kinds=kinds, **roles)  # type: ignore[arg-type]
    tables = [_renamed(table, own_columns(table, lead, columns), columns) for table in tables]
    shared = set.intersection(*(set(table.columns) for table in tables))
    # A guess gives way if a file lacks its column, but a lost measurement is a fault to report.
    lacking = profile_columns(lead.sample().filter(set(features) - shared))
    spared = [c for c in lacking if columns.guessed and (columns.text or lacking[c].kind != NUMBER)]
    return tables, replace(columns, features=tuple(column for column in features if column not in spared))


def own_columns(table: Table, lead: Table, columns: DomainColumns) -> dict[str, str]:
    """Map the data set's columns to the table's own: as chosen for it, by name or place, or as guessed."""
    roles = {role: column for role in ROLES if (column := getattr(columns, role))}
    if table.options.header is False and table is not lead:
        found = _by_place(table, lead, columns)
    else:
        found = {column: own for column in lead.columns + columns.chosen if (own := table.find(column))}
    for role, column in roles.items():
        if (own := columns.own(table, role)) is not None:
            own = own and table.require(own, role)
            found = {c: o for c, o in found.items() if c != column and o != own}
            found |= {column: own} if own else {}
        elif role != "domain" and column not in found:
            own = getattr(guess_domain_columns([table], DomainColumns(domain="")), role)
            if own and own not in found.values() and (role == "text" or _is_label(table, own, lead, column)):
                found[column] = own
    return found


def _by_place(table: Table, lead: Table, columns: DomainColumns) -> dict[str, str]:
    """Match the columns of a file without a header.

    A narrower file lacks the label, and perhaps the domain. Numbers and the text must line up.
    """
    own, theirs = (profile_columns(each.frame.iloc[COMPARED]) for each in (table, lead))
    longest, their_longest = (max(each, key=lambda column: each[column].length) for each in (own, theirs))
    for lacking in ([], [columns.label], [columns.label, columns.domain]):
        kept = [column for column in lead.columns if column not in lacking]
        found = dict(zip(kept, table.columns, strict=False))
        pairs = [(theirs.get(c), own.get(o)) for c, o in found.items() if c != columns.label]
        agree = all(a.numeric == b.numeric for a, b in pairs if a and b and a.given and b.given)
        agree &= columns.text is None or found.get(their_longest) == longest
        if len(kept) == len(table.columns) and agree:
            return found
    if columns.text is None and columns.label is not None:
        raise InputError(
            f"{table.name} has no header, and its columns ({len(table.columns)}) do not line up with the "
            f"{len(lead.columns)} of {lead.name}. Give the files the same columns, or check the separator.",
            "separator",
        )
    return {columns.text: longest} if columns.text else {}


def _is_label(table: Table, own: str, lead: Table, label: str) -> bool:
    """Any column of 0 and 1 in a target's file could pass for its answers, so a header must say so."""
    values, known = (set(t.sample().get(c, [])) - {""} for t, c in ((table, own), (lead, label)))
    in_words = any(value.isalpha() for value in values)
    is_called = names.mentions(own, names.LABEL) or len(names.named([own, label], names.SCORE)) == 2
    return is_called or (bool(values & known) and (in_words or table.options.header is False))


def _renamed(table: Table, found: dict[str, str], columns: DomainColumns) -> Table:
    wanted = {*columns.chosen, *found}
    new = {own: f"{own} (not used)" for own in table.columns if own in wanted}
    new |= {own: column for column, own in found.items()}
    changed = [c for c in (columns.label, columns.text) if c in found and found[c].casefold() != c.casefold()]
    notes = [
        Note.remark("column-matched", f"{table.name}: read the column {found[c]!r} as {c!r}.")
        for c in changed
    ]
    zeros = {column: "0" for column in columns.features if table.sparse and column not in found}
    return replace(table, frame=table.frame.rename(columns=new).assign(**zeros), notes=(*table.notes, *notes))

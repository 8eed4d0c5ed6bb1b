"""Which columns of a classification table are the domain, the label, the text and the features.

A role that two columns fit equally stays open, and `read_domains` then asks. Which class a row has plays no
part, as the target's labels may be held out.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tlcore.data.readers import names
from tlcore.data.readers.labels import spelling_key
from tlcore.data.readers.table import MAX_DOMAINS, Profile, Table, profile_columns
from tlcore.errors import InputError
from tlcore.features.schema import DATE, ID, NUMBER, TEXT
from tlcore.notes import Note

Profiles = dict[str, Profile]
ROLES = ("domain", "label", "text")
FEW_BLANKS = 0.1  # the share of a column's cells that may be blank by accident


@dataclass(frozen=True)
class DomainColumns:
    domain: str | None = None  # None: each file is a domain, or one file's blank labels mark the target
    label: str | None = None
    text: str | None = None
    features: tuple[str, ...] = ()  # the other columns to learn from
    guessed: bool = field(default=False, compare=False)  # whether `features` is; a fit may then drop some
    # By a table's name: its own column for a role ("" for none), and under "name" its domain's name.
    files: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    kinds: dict[str, str] = field(default_factory=dict, hash=False)  # by column; the rest are inferred

    @property
    def chosen(self) -> list[str]:
        """The columns that have a role."""
        return [column for column in (self.domain, self.label, self.text, *self.features) if column]

    def own(self, table: Table, role: str) -> str | None:
        """Give the column that a person chose for this role in this table, if they did."""
        return self.files.get(table.name, {}).get(role)


_OPEN = DomainColumns()


def guess_domain_columns(
    tables: Sequence[Table],
    given: DomainColumns = _OPEN,
    domain_names: Collection[str] = (),
    needs_label: bool = True,
) -> DomainColumns:
    """Fill in the roles that `given` leaves None; "" means no such column. `domain_names` must occur.

    Unless it `needs_label`, a column is taken for the label only by its name or by its blanks.
    """
    domain, label, text = (_given(tables, given, role) for role in ROLES)
    lead = lead_table(tables, label)
    # A file without a header is matched by place later, so here it counts only if it is just as wide.
    alike = [t.sample() for t in tables if t.options.header is not False or t.columns == lead.columns]
    parts = [part.rename(columns=lambda column: lead.find(column) or column) for part in alike]
    frame = pd.concat(parts, keys=range(len(parts)))[lead.columns]
    kinds = {lead.find(column) or column: kind for column, kind in given.kinds.items()}
    profiles = profile_columns(frame, kinds)
    taken = set(map(lead.find, given.features))
    guessed = not given.features

    def free() -> Profiles:
        used = taken | {lead.find(column) for column in (domain, label, text) if column}
        return {column: profile for column, profile in profiles.items() if column not in used}

    if text is None and guessed:
        text = _text({column: each for column, each in free().items() if kinds.get(column, TEXT) == TEXT})
    if domain is None and len(tables) == 1:
        domain = _only(_holding(frame, [c for c in free() if profiles[c].categorical], domain_names))
    if domain is None:
        called = names.closest(free(), names.DOMAIN)
        domain = _only([c for c in called if profiles[c].categorical or names.is_known(c)])
    needs_domain = domain is None and len(tables) == 1
    if label is None:
        is_bare = lead.options.header is False and not needs_domain
        column = domain and lead.find(domain)
        domains = profiles[column].codes if column else frame.index.codes[0]
        label = _label(free(), domains, needs_domain, bool(text), is_bare, needs_label or needs_domain)
    if needs_domain and label and (column := lead.find(label)):
        domain = _domain(free(), profiles[column].codes < 0, has_text=bool(text))
    features = given.features or (() if given.text else tuple(free()))
    return DomainColumns(domain or None, label or None, text or None, features, guessed, given.files, kinds)


def lead_table(tables: Sequence[Table], label: str | None) -> Table:
    """Pick the table whose column names stand for all. The target's file may lack some."""
    if not tables:
        raise InputError("Give at least one file.")

    def fullness(table: Table) -> tuple[bool, bool, int]:
        has_label = table.find(label) if label else names.named(table.columns, names.LABEL | names.SCORE)
        return bool(has_label), table.options.header is not False, len(table.columns)

    return max(tables, key=fullness)


def _given(tables: Sequence[Table], given: DomainColumns, role: str) -> str | None:
    if (column := getattr(given, role)) is not None:
        return column
    own = [given.own(table, role) for table in tables]
    # All files share a text or none, while one may well have no labels.
    return next(filter(None, own), "" if "" in own and (role == "text" or None not in own) else None)


def _only(columns: Sequence[str]) -> str | None:
    return columns[0] if len(columns) == 1 else None


def _text(free: Profiles) -> str | None:
    """Pick the column of text that stands for a row."""
    # Beside many measurements, a short phrase is a name or a remark and not the data.
    least = 40 if sum(p.numeric and not p.categorical for p in free.values()) > 2 else 0
    texts = [c for c, p in free.items() if p.kind == TEXT and p.length > least]
    texts = [column for column in texts if not names.mentions(column, names.DOMAIN | names.LABEL)]
    exact = [c for c, p in free.items() if names.words(c) == ("text",) and p.length]
    called = names.named(texts, names.TEXT)
    prose = [column for column in texts if free[column].length > 30 or not free[column].categorical]
    return max(exact or called or prose, key=lambda column: free[column].length, default=None)


def _holding(frame: pd.DataFrame, columns: list[str], values: Collection[str]) -> list[str]:
    wanted = set(map(spelling_key, values))
    return [c for c in columns if wanted and wanted <= set(map(spelling_key, frame[c].dropna().unique()))]


def _label(
    free: Profiles, domains: np.ndarray, needs_domain: bool, has_text: bool, is_bare: bool, needs_label: bool
) -> str | None:
    """Pick the label column, by its name or else by its values.

    `domains` numbers each row's domain, as far as is known. `is_bare` is for files with no header.
    """
    columns = [
        c for c, p in free.items() if p.numeric or p.kind not in (DATE, ID) or names.mentions(c, names.LABEL)
    ]
    if needs_domain and sum(free[column].categorical for column in columns) > 1:
        columns = [
            c for c in columns if names.mentions(c, names.LABEL) or not names.mentions(c, names.MAYBE_DOMAIN)
        ]
    # "y" may be a coordinate, and "sentiment_score" a model's output beside the real label.
    classes = [c for c in columns if free[c].categorical or not free[c].numeric]
    scores = names.closest([c for c in columns if free[c].numeric], names.SCORE)
    # In a table without text a score is as often a feature, unless it has the label's usual name and place.
    is_outcome = has_text or (scores == columns[-1:] and all(map(names.is_known, scores)))
    if called := (
        names.closest(classes, {"label"})
        or names.closest(classes, names.LABEL)
        or names.closest([c for c in classes if free[c].categorical], names.MAYBE_LABEL)
        or names.closest(columns, names.LABEL)
        or (scores if is_outcome else [])
    ):
        return _only(called)
    few = [column for column in columns if free[column].has_classes or column in scores]
    few = few or [c for c in columns if has_text and free[c].categorical and free[c].whole]
    # Among many categories, one's blanks can follow another by chance. Beside a text there are few.
    groups = {"": domains, **{c: p.codes for c, p in free.items() if has_text and p.categorical}}
    blanked = [c for c in few if any(_sets_apart(groups[g], free[c].codes < 0) for g in groups if g != c)]
    # Empty cells in one column and one domain alone are the rows to predict.
    gappy = [c for c, p in free.items() if np.mean(p.cells == "") > FEW_BLANKS]
    alone = [c for c in few if [c] == gappy and len(set(domains[free[c].codes < 0])) == 1]
    if is_bare and few and few[-1] == list(free)[-1] and few[0] != columns[0]:
        few = few[-1:]  # the label comes last by custom, but some files have it first
    if needs_label and needs_domain and len(gappy) == 1 and not alone:  # numbers, blank in one group
        alone = [c for c in gappy if any(_sets_apart(free[g].codes, free[c].codes < 0) for g in few)]
    return _only(blanked) or _only(alone) or (_only(few) if needs_label else None)


def _domain(free: Profiles, unlabelled: np.ndarray, *, has_text: bool) -> str | None:
    few = {c: p.codes for c, p in free.items() if p.categorical and 1 < p.distinct <= MAX_DOMAINS}
    # Blank labels in every group mean that the column does not tell sources from a target.
    called = names.closest([c for c in few if set(few[c]) - set(few[c][unlabelled])], names.MAYBE_DOMAIN)
    full = [c for c in few if np.mean(few[c] < 0) <= FEW_BLANKS and (has_text or not free[c].numeric)]
    return _only(called or [c for c in full if not unlabelled.any() or _sets_apart(few[c], unlabelled)])


def _sets_apart(groups: np.ndarray, blank: np.ndarray) -> bool:
    """Tell whether the blanks are those of a target: they fill some groups, and spare the others."""
    if blank.all() or not blank.any():
        return False
    mostly_blank = pd.Series(blank).groupby(groups).transform("mean") > 0.5
    return mostly_blank[blank].mean() > 0.9 and mostly_blank[~blank].mean() < 0.5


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
    """Tell whether a file's own column is the label. One of 0 and 1 needs a header that says so."""
    values, known = (set(t.sample().get(c, [])) - {""} for t, c in ((table, own), (lead, label)))
    in_words = any(value.isalpha() for value in values)
    is_called = names.mentions(own, names.LABEL) or len(names.named([own, label], names.SCORE)) == 2
    return is_called or (bool(values & known) and (in_words or table.options.header is False))


def _renamed(table: Table, found: dict[str, str], columns: DomainColumns) -> Table:
    wanted = {*columns.chosen, *found}
    new = {own: f"{own} (not used)" for own in table.columns if own in wanted}
    new |= {own: column for column, own in found.items()}
    notes = [
        Note.remark("column-matched", f"{table.name}: read the column {found[c]!r} as {c!r}.")
        for c in (columns.label, columns.text)
        if c in found and found[c].casefold() != c.casefold()
    ]
    zeros = {column: "0" for column in columns.features if table.sparse and column not in found}
    return replace(table, frame=table.frame.rename(columns=new).assign(**zeros), notes=(*table.notes, *notes))

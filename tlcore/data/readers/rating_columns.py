"""Which columns of the ratings, the click log and the titles hold what."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tlcore.data.readers import names
from tlcore.data.readers.table import Profile, Table, profile_columns
from tlcore.errors import InputError
from tlcore.features.schema import DATE, NUMBER
from tlcore.notes import Note, listed

READ_AS = {
    "ratings": "Ratings",
    "zero-as-click": "Ratings, in which 0 is a click with no rating",
    "counts": "Counts, such as plays or purchases",
    "clicks": "Clicks, with no value",
    "matrix": "A matrix: a row a user, a column an item",
}
COUNT = {"count", "counts", "playcount", "plays", "listens", "purchases", "views", "visits", "clicks"}
COUNT |= {"quantity", "qty", "orders", "frequency", "cnt", "units"}
WIDEST_SCALE = 100
FEWEST_ITEMS = 3  # of a matrix, which has a column for each item
JUDGED_ROWS = 50_000  # the first ones: a sample from all over a large file has few rows of any one user


@dataclass(frozen=True)
class RatingColumns:
    """The column of each role. None asks for a guess."""

    user: str | None = None
    item: str | None = None
    rating: str | None = None
    log_user: str | None = None
    log_item: str | None = None
    title_item: str | None = None
    title: str | None = None
    time: str | None = None
    read_as: str | None = None  # a key of READ_AS; "ratings" if there is no sign of another


def guess_rating_columns(
    table: Table,
    unlabeled: Table | None = None,
    titles: Table | None = None,
    given: RatingColumns | None = None,
) -> RatingColumns:
    """Fill in what `given` leaves open: by name, then by values and order. None where nothing fits."""
    columns = given or RatingColumns()
    if columns.read_as not in (None, *READ_AS):
        raise InputError(f"read_as must be one of {listed(READ_AS)}, not {columns.read_as!r}.", "read_as")
    if columns.read_as != "matrix":
        columns = _guess_own(table, columns)
    if unlabeled is not None:
        picker = _Picker(unlabeled, log_user=columns.log_user, log_item=columns.log_item)
        picker.same_name(table, log_user=columns.user, log_item=columns.item)
        picker.by_name(log_user=names.USER, log_item=names.ITEM)
        columns = replace(columns, **picker.in_order("log_user", "log_item"))
    if titles is not None:
        picker = _Picker(titles, title_item=columns.title_item, title=columns.title)
        picker.same_name(table, title_item=columns.item)
        picker.by_name(title=names.TITLE, title_item=names.ITEM | {"id"})
        columns = replace(columns, **picker.in_order("title_item", "title"))
    return columns


def guess_user_column(table: Table) -> RatingColumns:
    """Guess the one role of a plain list of users."""
    picker = _Picker(table)
    picker.by_name(user=names.USER)
    return RatingColumns(**picker.in_order("user"))


def misfits(table: Table, columns: RatingColumns) -> dict[str, str]:
    """Find the columns that can be neither the item nor the rating, each with the reason."""
    if columns.user is None:
        return {}
    rows = {name: pd.factorize(cells)[0] for name, cells in table.frame.head(JUDGED_ROWS).items()}
    users = rows.pop(columns.user)
    items = rows.get(columns.item)
    found = {}
    for name, codes in rows.items():
        if _is_fixed(codes, users):
            found[name] = "it is fixed for each user"
        elif _is_fixed(users, codes):
            found[name] = "each of its values belongs to one user"
        elif items is not None and name != columns.item and _is_fixed(codes, items):
            found[name] = "it is fixed for each item"
    return found


def _is_fixed(values: np.ndarray, groups: np.ndarray) -> bool:
    """Tell whether the values hardly ever vary within a group, where by chance they often would."""

    def variations(codes: np.ndarray) -> int:
        return len(pd.unique(groups * len(codes) + codes)) - groups.max() - 1

    by_chance = variations(np.random.default_rng(0).permutation(values))
    return by_chance >= 10 and variations(values) <= by_chance / 10


def _guess_own(table: Table, given: RatingColumns, ruled_out: tuple[str, ...] = ()) -> RatingColumns:
    """Guess the columns of the ratings. A guess that the values refute is ruled out, and made again."""
    if not (given.item or given.rating or given.read_as) and looks_like_matrix(table):
        return given
    picker = _Picker(table, ruled_out, user=given.user, item=given.item, rating=given.rating, time=given.time)
    if given.read_as != "clicks":
        picker.rating_by_name()
    picker.by_name(user=names.USER, item=names.ITEM)
    if given.read_as != "clicks":
        picker.rating_by_values()
    picker.in_order("user", "item")
    if time := next(filter(picker.is_time, picker.free), None):
        picker.roles.setdefault("time", time)
    columns = replace(given, **picker.roles)

    unfit = misfits(table, columns)
    for column in (columns.item, columns.rating):
        is_guess = column not in picker.chosen
        if column in unfit and is_guess and names.words(column) != ("rating",):  # that one gets a warning
            return _guess_own(table, given, (*ruled_out, column))
    if given.read_as or given.rating or not columns.item:
        return columns
    if columns.rating:
        return replace(columns, read_as="counts" if picker.is_count(columns.rating) else None)
    # Any further column might hold the ratings, in words.
    others = [c for c in picker.free if not (picker.is_time(c) or picker.is_key(c) or c in unfit)]
    return replace(columns, read_as=None if others else "clicks")


def _may_be_seconds(profile: Profile) -> bool:
    return profile.whole and profile.values.min() > 3e8  # since 1970, from 1980 on


class _Picker:
    """Hands each column of a table to at most one role."""

    def __init__(self, table: Table, ruled_out: tuple[str, ...] = (), **given: str | None) -> None:
        self.table = table
        self.roles = {role: table.require(column, role) for role, column in given.items() if column}
        self.chosen = set(self.roles.values())  # by a person
        if len(self.chosen) < len(self.roles):
            message = f"A column of {table.name} is chosen for two roles: {listed(self.roles.values())}."
            raise InputError(message, list(self.roles)[-1])
        self.profiles = profile_columns(table.sample().drop(columns=list(ruled_out)))

    @property
    def free(self) -> list[str]:
        return [c for c, profile in self.profiles.items() if profile.given and c not in self.roles.values()]

    def same_name(self, ratings: Table, **wanted: str | None) -> None:
        for role, column in wanted.items():
            own = self.table.find(column) if column and ratings.options.header is not False else None
            if own and own in self.free:
                self.roles.setdefault(role, own)

    def by_name(self, **vocabularies: set[str]) -> None:
        """Give each role a column that is named for it. An id is better than a name."""
        for role, vocabulary in vocabularies.items():
            found = self._named(vocabulary)
            for column in sorted(found, key=lambda c: (self.is_key(c), not names.mentions(c, {"id"}))):
                self.roles.setdefault(role, column)

    def rating_by_name(self) -> None:
        """Take numbers named as a score or a count. A column called just "rating" may hold anything."""
        for column in self._named(names.SCORE | {"value"}) + self._named(COUNT):
            is_numeric = self.profiles[column].numeric and not names.mentions(column, names.ID)
            if is_numeric or names.words(column) == ("rating",):
                self.roles.setdefault("rating", column)

    def _named(self, vocabulary: set[str]) -> list[str]:
        return [c for c in names.named(self.free, vocabulary) if not names.mentions(c, names.TIME)]

    def rating_by_values(self) -> None:
        """Take the numbers with the fewest different values, if possible after the user and the item."""
        free = self._usable(3 - len(self.roles))
        open_ids = 2 - len(self.roles.keys() - {"rating"})
        numeric = [c for c in free if self.profiles[c].numeric and not _may_be_seconds(self.profiles[c])]
        if "rating" in self.roles or len(free) <= open_ids:
            return
        late = [c for c in numeric if c in free[open_ids:] and self.profiles[c].distinct > 1]
        scales = [c for c in late if self.profiles[c].distinct <= 101 or not self.profiles[c].whole]
        if not scales and sum(not self.is_time(column) for column in free) <= open_ids:
            return
        if found := scales[:1] or sorted(numeric, key=lambda column: self.profiles[column].distinct):
            self.roles["rating"] = found[0]

    def in_order(self, *roles: str) -> dict[str, str]:
        """Give these roles, where still open, the free columns from the left. Return all roles."""
        missing = [role for role in roles if role not in self.roles]
        free = self.free
        if "title" not in roles:  # in a table of titles, no column repeats
            free = self._usable(len(missing))
            ids = [column for column in free if names.mentions(column, {"id"})]
            if len(ids) == len(missing):
                free = ids
        self.roles.update(zip(missing, free, strict=False))
        return self.roles

    def is_key(self, column: str) -> bool:
        """Tell whether a column's ids never repeat, and so name the rows, and no user or item."""
        profile = self.profiles[column]
        is_id = profile.kind != NUMBER or names.mentions(column, names.ID)
        return is_id and profile.distinct == profile.given > 3 and self.table.frame[column].is_unique

    def is_time(self, column: str) -> bool:
        """Tell whether a column holds times. Long numbers that mostly repeat are ids."""
        if names.mentions(column, names.TIME):
            return True
        cells = self.table.frame[column]
        if _may_be_seconds(self.profiles[column]):
            return cells.nunique() > len(cells) / 2
        return self.profiles[column].kind == DATE

    def is_count(self, column: str) -> bool:
        """Tell counts by their name, or by a long tail, which no ratings have. A few may be returns."""
        profile = self.profiles[column]
        if names.mentions(column, names.SCORE) or not profile.whole or np.mean(profile.values < 0) > 0.2:
            return False
        positive = profile.values[profile.values > 0]
        return names.mentions(column, COUNT) or (
            len(positive) > 0 and positive.max() > min(WIDEST_SCALE, 10 * np.median(positive))
        )

    def _usable(self, needed: int) -> list[str]:
        """List the free columns but for times and the rows' own ids, as far as they can be spared."""
        free = [column for column in self.free if not names.mentions(column, names.TIME)]
        spare = [*filter(self.is_time, reversed(free)), *filter(self.is_key, free)]
        for column in spare:
            if len(free) > needed and column in free:
                free.remove(column)
        return free


def looks_like_matrix(table: Table) -> bool:
    """Tell whether the columns, but for a first one of ids, are all numbers on one scale."""
    if len(names.named(table.columns, names.ITEM)) == 1:
        return False
    profiles = profile_columns(table.sample().iloc[:, int(_names_rows(table)) :])
    columns = [each for each in profiles.values() if each.given]
    if (
        len(table.columns) <= FEWEST_ITEMS
        or len(columns) < FEWEST_ITEMS
        or not all(each.numeric for each in columns)
    ):
        return False
    whole_range = np.ptp(np.concatenate([each.values for each in columns]))
    return whole_range <= 2 * np.median([np.ptp(each.values) for each in columns])


def unrolled(table: Table) -> Table:
    """Give a row of user, item and rating for each cell that is not empty. Rows without ids are numbered."""
    frame = table.frame
    has_ids = _names_rows(table)
    users = frame.iloc[:, 0].to_numpy() if has_ids else np.arange(1, len(frame) + 1)
    cells = frame.iloc[:, int(has_ids) :]
    rows, columns = np.nonzero(cells.apply(lambda column: column.str.strip() != ""))
    long = {"user": users[rows], "item": cells.columns[columns], "rating": cells.to_numpy()[rows, columns]}
    whose = f"the user named in {table.columns[0]!r}" if has_ids else "a user, numbered from 1"
    note = f"{table.name} is read as a matrix: each row is {whose}, and each other column an item."
    return replace(
        table,
        frame=pd.DataFrame(long, dtype="str"),
        lines=table.lines[rows],
        notes=(*table.notes, Note.remark("matrix", note)),
    )


def _names_rows(table: Table) -> bool:
    """Tell whether the first column holds ids: text or whole numbers that never repeat."""
    [first] = profile_columns(table.sample().iloc[:, :1]).values()
    return first.distinct == len(table.sample()) and (first.whole or not first.numeric)

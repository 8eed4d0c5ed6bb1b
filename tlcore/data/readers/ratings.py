"""Tables to a set of ratings."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import PurePath

import numpy as np
import pandas as pd

from tlcore.data.ratings import PAIR, RatingSet
from tlcore.data.readers import names
from tlcore.data.readers.rating_columns import (
    WIDEST_SCALE,
    RatingColumns,
    guess_rating_columns,
    guess_user_column,
    looks_like_matrix,
    misfits,
    unrolled,
)
from tlcore.data.readers.table import Table
from tlcore.errors import InputError
from tlcore.features.cells import (
    date_order,
    distinct_texts,
    in_days,
    loose_dates,
    loose_numbers,
    read_numbers,
)
from tlcore.features.schema import DATE, kind_of
from tlcore.methods.ranking.feedback import UNKNOWN, look_up
from tlcore.notes import Notes, listed


def read_ratings(
    ratings: Table,
    unlabeled: Table | None = None,
    titles: Table | None = None,
    columns: RatingColumns | None = None,
) -> RatingSet:
    """Read ratings, and perhaps a click log and the items' titles.

    Of a pair that is rated twice the latest rating counts, or without times the last row.
    A pair with a blank rating is unlabelled.
    """
    columns = guess_rating_columns(ratings, unlabeled, titles, columns)
    if columns.read_as == "matrix":
        ratings = unrolled(ratings)
        columns = replace(columns, user="user", item="item", rating="rating", time=None)
    elif columns.item is None and looks_like_matrix(ratings):
        raise InputError(
            f"{ratings.name} looks like a matrix, with a row for each user and a column for each item. "
            "Read it as a matrix, or choose its user, item and rating columns.",
            "read_as",
        )
    reader = _Reader(columns)
    reader.notes.extend(note for table in (ratings, unlabeled, titles) if table for note in table.notes)
    rows = reader.pairs(ratings, "user", "item")
    rated, clicks = reader.split(ratings, rows)
    if unlabeled:
        clicks = pd.concat([clicks, reader.click_log(unlabeled, rows)])
    rated, clicks = reader.without_repeats(rated, clicks)
    feedback = clicks if rated.empty else rated
    if len(feedback) == feedback[PAIR].nunique().prod():
        reader.notes.warning(
            "all-rated",
            "Everyone has rated or clicked every item, so there is nothing left to recommend.",
        )
    times = feedback["time"]
    items = pd.concat([rated["item"], clicks["item"]])
    named = reader.titles(titles, items.drop_duplicates()) if titles else {}
    reader.note_misfits(ratings)
    reader.note_scale(rated["rating"])
    return RatingSet(
        name=PurePath(ratings.name).stem,
        ratings=rated[[*PAIR, "rating"]],
        unlabeled=None if clicks.empty else clicks[PAIR],
        titles=named,
        notes=tuple(reader.notes),
        times=None if times.isna().all() else times.to_numpy(),
    )


def read_users(table: Table, known_items: pd.Index) -> pd.DataFrame:
    """Read a list of users, or a table of what they took up: user, item and rating, NaN where it has none."""
    columns = guess_rating_columns(table)
    reader = _Reader(columns if columns.item else guess_user_column(table))
    users = reader.ids(table, "user").dropna().to_frame("user").assign(item=None, rating=np.nan)
    # In a plain list of users, a further column such as an age may look like items.
    if not columns.item or (users["user"].is_unique and not names.mentions(columns.item, names.ITEM)):
        return users
    if (look_up(known_items, reader.ids(table, "item").dropna()) == UNKNOWN).all():
        return users
    data = read_ratings(table, columns=columns if columns.rating else replace(columns, read_as="clicks"))
    return pd.concat([users, data.ratings, data.unlabeled])


@dataclass
class _Reader:
    """Reads the chosen columns, and notes whatever it drops or changes."""

    columns: RatingColumns
    notes: Notes = field(default_factory=Notes)

    def cells(self, table: Table, role: str) -> pd.Series:
        """Give the column that has this role, or ask for one."""
        if (column := getattr(self.columns, role)) is not None:
            return table.frame[column]
        if len(table.columns) == 1 and table.options.separator is not None:
            raise InputError(f"{table.name} reads as a single column. Choose its separator.", "separator")
        otherwise = ", or read its rows as clicks" if role == "rating" else ""
        raise InputError(
            f"Choose the {role.split('_')[-1]} column of {table.name}{otherwise}. "
            f"Its columns are: {listed(table.columns, 20)}.",
            role,
        )

    def ids(self, table: Table, role: str) -> pd.Series:
        """Read ids, which are text however much they look like numbers. A blank is NaN."""
        cells = self.cells(table, role)
        codes, distinct = pd.factorize(cells)  # each id is read once, so ten million rows stay cheap
        written = pd.Series(distinct).str.strip().str.strip("\ufeff\u200b")
        is_scientific = written.str.fullmatch(r"[0-9][.,][0-9]+[eE]\+[0-9]{1,3}")
        ids = written.mask(is_scientific, written[is_scientific].map(_in_full))
        if (is_rounded := (is_scientific & ~ids.str.isdecimal()).to_numpy()).any():
            raise InputError(
                f"{table.origin.first_of(cells, is_rounded[codes])} is an id that was rounded, as "
                "spreadsheets do to long numbers. Export the ids again, as text.",
                role,
            )
        if ids.str.fullmatch(r"(-?[0-9]+([.,]0{1,2})?)?").all():
            ids = ids.str.replace("[.,]0+$", "", regex=True)
        if (ids != written).any():
            self.notes.remark(
                "whole-ids", f"{table.name}: read ids such as 7.0 in the column {cells.name!r} as 7."
            )

        return ids.where(ids != "").take(codes).reset_index(drop=True)

    def pairs(self, table: Table, user: str, item: str) -> pd.DataFrame:
        """Read the rows that have a user and an item, under those two roles. The index is their place."""
        rows = pd.DataFrame({"user": self.ids(table, user), "item": self.ids(table, item)})
        if len(lacking := np.flatnonzero(rows.isna().any(axis=1))):
            self.notes.remark(
                "no-user-or-item",
                f"Rows dropped for lack of a user or an item: {len(lacking):,}, first at "
                f"{table.where(lacking[0])}.",
            )
        return rows.dropna()

    def split(self, table: Table, pairs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the pairs their rating and time, and split them into ratings and clicks."""
        read_as = self.columns.read_as
        rows = pairs.assign(time=self.times(table), rating=np.nan)
        if read_as == "clicks":
            self.notes.remark("clicks", f"{table.name} has no ratings: each row is read as a click.")
        else:
            advice = "Correct it, or choose another rating column."
            rows["rating"] = pd.Series(
                read_numbers(self.cells(table, "rating"), table.origin, "rating", advice)
            )
        if read_as == "counts":
            if len(returns := rows.index[rows["rating"] < 0]):
                self.notes.remark(
                    "negative-counts",
                    f"Rows left out for a negative count, as of a return: {len(returns):,}, "
                    f"first at {table.where(returns[0])}.",
                )
            rows = rows[rows["rating"] > 0].assign(rating=np.nan)
            self.notes.remark(
                "counts",
                f"The column {self.columns.rating!r} holds counts, so each row with a count above 0 is "
                f"read as a click: {len(rows):,} of {len(pairs):,}. If they are ratings, read them as "
                "ratings.",
            )
        is_click = rows["rating"].isna() | ((rows["rating"] == 0) & (read_as == "zero-as-click"))
        has_ratings = read_as not in ("clicks", "counts")
        if rows.empty or (has_ratings and is_click.all()):
            what = "rating" if has_ratings else "click"
            raise InputError(f"{table.name} has no row with a user, an item and a {what}.", "rating")
        if has_ratings and is_click.any():
            self.notes.remark(
                "unrated-rows", f"Rows with no rating, read as unlabelled pairs: {is_click.sum():,}."
            )
        return rows[~is_click], rows[is_click]

    def times(self, table: Table) -> pd.Series:
        """Read the times, of which only the order matters. NaN where a row has none."""
        if self.columns.time is None:
            return pd.Series(dtype=float)
        cells = table.frame[self.columns.time]
        if kind_of(table.sample()[cells.name]) != DATE:
            return pd.Series(loose_numbers(cells))
        codes, texts = distinct_texts(cells)
        dates = loose_dates(texts, date_order(cells, table.origin), local=False)
        return pd.Series(in_days(dates).to_numpy()[codes])

    def click_log(self, table: Table, rated: pd.DataFrame) -> pd.DataFrame:
        """Read a click log, which must share users and items with the ratings."""
        log = self.pairs(table, "log_user", "log_item")
        strangers = 0
        if_swapped = 0
        for kind, other in (PAIR, PAIR[::-1]):
            ids = log[kind].drop_duplicates()
            new = ids[~ids.isin(rated[kind].unique())]
            if len(new) == len(ids):
                raise InputError(
                    f"No {kind} of {table.name} occurs in the ratings: it has {listed(new[:3])}, and they "
                    f"have {listed(rated[kind].unique()[:3])}. Check its ids, and that its columns are "
                    "not swapped.",
                    f"log_{kind}",
                )
            if len(new):
                self.notes.remark(
                    "log-strangers",
                    f"{table.name}: {len(new):,} of its {len(ids):,} {kind}s have no rating, such as "
                    f"{listed(new[:3])}.",
                )
            strangers += len(new)
            if_swapped += (~ids.isin(rated[other].unique())).sum()
        if if_swapped < strangers / 2:  # users and items may both be numbered from 1, and so match in part
            self.notes.warning(
                "log-swapped", f"The user and item columns of {table.name} seem swapped. Check them."
            )
        return log

    def without_repeats(self, rated: pd.DataFrame, clicks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Keep each pair once: its latest rating, or else its first click."""
        by_time = rated.sort_values("time", kind="stable", na_position="first")
        ratings = by_time.drop_duplicates(PAIR, keep="last").sort_index(ignore_index=True)
        if repeats := len(rated) - len(ratings):
            self.notes.remark(
                "rated-twice", f"Ratings dropped because the same pair was rated again later: {repeats:,}."
            )
        if clicks.empty:
            return ratings, clicks
        # A rated pair that stayed in the log could be trained on while it is held out.
        every = pd.concat([ratings, clicks]).groupby(PAIR, sort=False, as_index=False)["time"].min()
        new = every[len(ratings) :].reset_index(drop=True)
        if repeats := len(clicks) - len(new):
            self.notes.remark(
                "clicked-twice",
                f"Unlabelled rows dropped because their pair is repeated or has a rating: {repeats:,}.",
            )
        return ratings, new

    def titles(self, table: Table, items: pd.Series) -> dict[str, str]:
        """Read the titles by item. Of an item that is named twice the last row counts."""
        ids = self.ids(table, "title_item")
        texts = self.cells(table, "title").str.strip()
        is_given = ids.notna() & (texts != "")
        titles = dict(zip(ids[is_given], texts[is_given], strict=True))
        if not items.isin(titles).any():
            raise InputError(
                f"No item of the ratings has a title in {table.name}: its ids are like "
                f"{listed(ids.dropna()[:3])}, and theirs like {listed(items[:3])}. Check its item column.",
                "title_item",
            )

        return titles

    def note_misfits(self, table: Table) -> None:
        """Warn of an item or a rating that can hardly be one, and say why other columns were passed over."""
        roles = {self.columns.item: "item", self.columns.rating: "rating"}
        found = misfits(table, self.columns)
        for column in [each for each in found if each != self.columns.time][:5]:
            if column in roles:
                self.notes.warning(
                    "misfit",
                    f"The column {column!r} is hardly the {roles[column]}: {found[column]}. Check it.",
                )
            else:
                self.notes.remark(
                    "passed-over", f"The column {column!r} is neither the item nor a rating: {found[column]}."
                )

    def note_scale(self, values: pd.Series) -> None:
        """Warn of ratings that are hardly on a scale."""
        column = self.columns.rating
        low = values.min()
        high = values.max()
        zeros = (values == 0).mean()
        near_zero = values.between(0, high / 3, inclusive="right").mean()
        if low == high:
            self.notes.warning(
                "one-rating",
                f"Every rating is {low:g}, so there is nothing to learn. Check the rating column.",
            )
        elif len(values) and (max(-low, high) > WIDEST_SCALE or names.mentions(str(column), names.ID)):
            self.notes.warning(
                "no-scale",
                f"The ratings in {column!r} run from {low:,.12g} to {high:,.12g}, which looks like "
                "an id or a timestamp. Check the rating column.",
            )
        elif low == 0 and zeros > max(0.2, 3 * near_zero) and values.nunique() > 3:
            self.notes.warning(
                "zeros-apart",
                f"{zeros:.0%} of the ratings are 0, far from the rest, which average "
                f"{values[values > 0].mean():.3g}. If 0 means not rated, read 0 as a click, or empty "
                "those cells.",
            )


def _in_full(text: str) -> str:
    """Write 1.96e+02 as 196, if the text has all the number's digits and a float could hold them."""
    number = Decimal(text.replace(",", "."))
    is_exact = int(number.as_tuple().exponent) <= 0 and number < 2**53 and number == int(number)
    return str(int(number)) if is_exact else text

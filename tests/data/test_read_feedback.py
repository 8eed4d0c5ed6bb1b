"""Tables of ratings that are not one rating a row under plain names."""

import numpy as np
import pandas as pd
import pytest

from tests.data.saving import noted, table
from tlcore.data.ratings import PAIR, split_ratings
from tlcore.data.readers import RatingColumns, guess_rating_columns, read_ratings
from tlcore.errors import InputError

ROWS = np.arange(60)
LOG = pd.DataFrame({"user": ROWS // 6 + 1, "item": (ROWS * 7) % 13 + 1, "rating": ROWS * 3 % 5 + 1})
CLICKS = LOG[PAIR]


def read(frame, header=True, **columns):
    return read_ratings(table(frame.to_csv(index=False, header=header)), columns=RatingColumns(**columns))


def numbers(frame):
    return frame.astype(float).to_numpy().tolist()


@pytest.mark.parametrize("key", [[f"r{row}x" for row in ROWS], ROWS * 977 % 1009])
def test_a_column_that_never_repeats_is_no_item(key):
    frame = LOG.rename(columns={"item": "shop_id"}).assign(useful=ROWS % 3, text="nice place")
    assert numbers(read(pd.concat([pd.Series(key, name="visit_id"), frame], axis=1)).ratings) == numbers(LOG)


def test_long_numbers_that_repeat_are_ids_and_others_are_times():
    frame = LOG.assign(item=LOG["item"] + 9_780_000_000, votes=ROWS % 2, when=1_600_000_000 + ROWS * 7 % 61)
    guess = guess_rating_columns(table(frame.rename(columns={"item": "ean"})))
    assert guess == RatingColumns("user", "ean", "rating", time="when")


def test_ids_in_scientific_notation_are_read_where_no_digit_is_lost():
    data = read_ratings(table(LOG.astype(float).to_csv(index=False, float_format="%.18e")))
    assert data.ratings[PAIR].equals(CLICKS.astype(str))
    for lost in ("1.234567890123456768e+18", "1.23457E+11", "1.500000e+00"):
        with pytest.raises(InputError, match="was rounded"):
            read_ratings(table(f"user,item,rating\n1,a,4\n{lost},a,3\n"))


@pytest.mark.parametrize(("header", "ids"), [(True, True), (False, True), (True, False), (False, False)])
def test_a_matrix_is_named_as_one_and_can_be_read(header, ids):
    wide = LOG.pivot(index="user", columns="item", values="rating").add_prefix("joke ")
    wide.iloc[0] = wide.iloc[0].fillna(3)
    frame = wide.reset_index() if ids else wide
    with pytest.raises(InputError, match="looks like a matrix") as refusal:
        read(frame, header)
    assert refusal.value.setting == "read_as"
    ratings = read(frame, header, read_as="matrix").ratings
    assert ratings["rating"].tolist() == wide.stack().dropna().tolist()
    assert ratings[PAIR].nunique().tolist() == [10, 13]


def test_several_ratings_a_row_are_no_matrix():
    assert numbers(read(LOG.assign(food=ROWS % 5, service=ROWS % 4), header=False).ratings) == numbers(LOG)


def test_many_zeros_far_from_the_rest_get_a_note_and_can_be_clicks():
    frame = LOG.assign(rating=np.where(ROWS % 5 < 3, 0, ROWS % 4 + 7))
    assert noted(read(frame), "zeros-apart", "60%")
    data = read(frame, read_as="zero-as-click")
    assert (len(data.ratings), len(data.unlabeled), data.ratings["rating"].min()) == (24, 36, 7)
    assert read(LOG.assign(rating=ROWS % 5)).notes == read(LOG.assign(rating=ROWS % 2)).notes == ()


@pytest.mark.parametrize(("name", "counts"), [("purchases", ROWS % 4), ("n", np.resize([0, 1, 1, 90], 60))])
def test_counts_are_clicks_unless_the_user_says_otherwise(name, counts):
    frame = CLICKS.assign(**{name: counts})
    data = read(frame)
    assert data.ratings.empty and numbers(data.unlabeled) == numbers(CLICKS[counts > 0])
    assert noted(data, "counts")
    assert len(read(frame, read_as="ratings").ratings) == len(read(frame, rating=name).ratings) == 60


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("more", [{}, {"at": 1_600_000_000 + ROWS * 7 % 61}, {"day": "2024-03-01"}])
def test_pairs_alone_are_clicks(header, more):
    data = read(CLICKS.assign(**more), header)
    assert data.ratings.empty and numbers(data.unlabeled) == numbers(CLICKS)
    task = split_ratings(data)
    assert (len(task.unlabeled), len(task.test)) == (48, 12) and task.test.merge(task.unlabeled).empty


def test_a_column_of_words_might_be_the_ratings_so_the_user_is_asked():
    frame = CLICKS.assign(verdict=np.resize(["good", "bad"], 60))
    with pytest.raises(InputError, match="or read its rows as clicks"):
        read(frame)
    assert len(read(frame, read_as="clicks").unlabeled) == 60


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("header", [True, False])
def test_a_value_fixed_for_each_item_or_user_is_no_rating(order, header):
    fixed = {"cost": LOG["item"] % 5 * 20 + 0.99, "town": LOG["user"] % 4}
    frame = CLICKS.assign(**dict(list(fixed.items())[::order]))
    data = read(frame, header)
    assert data.ratings.empty and numbers(data.unlabeled) == numbers(CLICKS)
    assert noted(data, "passed-over", "each item") and noted(data, "passed-over", "each user")
    assert numbers(read(frame.assign(liking=LOG["rating"]), header).ratings) == numbers(LOG)


def test_a_fixed_value_that_is_called_the_rating_gets_a_warning():
    assert noted(read(CLICKS.assign(rating=LOG["item"] % 5)), "misfit", "'rating'")


@pytest.mark.parametrize("name", ["receipt", "product_order_id"])
def test_a_value_that_belongs_to_one_user_is_no_item(name):
    frame = pd.DataFrame({name: 900 + ROWS // 3, "code": LOG["item"], "qty": 2, "customer": LOG["user"]})
    data = read(frame)
    assert numbers(data.unlabeled) == numbers(CLICKS) and noted(data, "passed-over", "one user")


def test_a_return_among_counts_is_left_out_with_a_note():
    data = read(CLICKS.assign(units=np.where(ROWS == 7, -2, ROWS % 4 + 1)))
    assert len(data.unlabeled) == 59 and noted(data, "negative-counts", ": 1,", "line 9")


def test_a_note_says_when_everyone_has_rated_everything():
    assert noted(read(LOG.assign(item=ROWS % 6)), "all-rated")


@pytest.mark.parametrize("written", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d %b %Y"])
@pytest.mark.parametrize("columns", [[*PAIR, "rating"], PAIR])
def test_a_split_by_time_tests_each_users_latest(written, columns):
    days = ROWS * 7 % 61
    frame = LOG[columns].assign(date=pd.to_datetime(days, unit="D").strftime(written) if written else days)
    test = split_ratings(read(frame), test_share=1 / 3, split_by="time").test[PAIR]
    assert numbers(test) == numbers(CLICKS[pd.Series(days).groupby(LOG["user"]).rank() > 4])


def test_a_split_by_time_needs_times_and_has_one_fold():
    with pytest.raises(InputError, match="column of times"):
        split_ratings(read(LOG), split_by="time")
    with pytest.raises(InputError, match="fold must be 0"):
        split_ratings(read(LOG.assign(date=ROWS)), split_by="time", fold=1)

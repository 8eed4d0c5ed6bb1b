import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.data.saving import noted, ratings, table
from tlcore.data.export import to_csv
from tlcore.data.ratings import split_ratings
from tlcore.data.readers import RatingColumns, TableOptions, guess_rating_columns, read_ratings, read_table
from tlcore.errors import InputError


def pairs(frame):
    return list(zip(frame.user, frame.item, strict=True))


def refusal(match, *tables, **arguments):
    with pytest.raises(InputError, match=match) as caught:
        read_ratings(*tables, **arguments)
    return caught.value.setting


def test_ids_are_distinct_and_exact_through_to_the_export():
    lines = ["user,item,rating", "007,1234567890123456789,1.0", "7,1234567890123456788,2.0", "NA,null,3.0"]
    data = read_ratings(table("\n".join(lines)))
    assert to_csv(data.ratings).decode("utf-8-sig").split() == lines


def test_ids_that_a_spreadsheet_touched():
    data = read_ratings(table("user,item,rating\n196.0, a ,4\n22.0,A,3\n"), table("user,item\n196,A\n"))
    assert pairs(data.ratings) == [("196", "a"), ("22", "A")] and pairs(data.unlabeled) == [("196", "A")]
    assert noted(data, "whole-ids")
    assert refusal(r"line 3: '1.23457E\+18'", table("user,item,rating\n1,a,4\n1.23457E+18,a,3\n")) == "user"


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0, 100), (0.5, 5)])
def test_any_scale_is_read_as_it_is_with_no_warning(low, high):
    frame = ratings().assign(rating=np.resize(np.linspace(low, high, 5), 30))
    data = read_ratings(table(frame.to_csv(index=False, sep=";", decimal=",", float_format="%.4f")))
    assert data.ratings.rating.tolist() == frame.rating.tolist() and data.notes == ()


@pytest.mark.parametrize("column", ["timestamp", "order"])
def test_an_id_or_a_time_as_the_rating_is_warned_of(column):
    read = table(ratings().assign(timestamp=964982703 + np.arange(30), order=np.arange(30) * 97))
    assert guess_rating_columns(read) == RatingColumns("user", "item", "rating", time="timestamp")
    assert noted(read_ratings(read, columns=RatingColumns(rating=column)), "no-scale")


def test_of_a_repeated_pair_the_last_counts_and_is_never_on_both_sides_of_a_split():
    read = table(pd.concat([ratings(), ratings()[:10].assign(rating=0.25)]))
    data = read_ratings(read, table(ratings(42)[["user", "item"]]))
    assert len(data.ratings) == 30 and (data.ratings.rating == 0.25).sum() == 10
    assert noted(data, "rated-twice", "10")
    task = split_ratings(data)
    assert set(pairs(task.test)).isdisjoint(pairs(task.labelled) + pairs(task.unlabeled))


def test_every_dropped_row_is_counted():
    read = table("user,item,rating\na,x,1\nb,y,2\n,y,3\na,y,\n")
    data = read_ratings(read, table("item,user\nx,b\nx,b\nx,a\nz,c\n", "log.csv"))
    assert pairs(data.ratings) == [("a", "x"), ("b", "y")]
    assert pairs(data.unlabeled) == [("a", "y"), ("b", "x"), ("c", "z")]
    assert noted(data, "no-user-or-item", ": 1,", "line 4") and noted(data, "unrated-rows", "1")
    assert noted(data, "clicked-twice", "2") and noted(data, "log-strangers", "1 of its 3 users")


def test_a_log_with_other_ids_is_refused_and_its_columns_can_be_chosen():
    read, log = table(ratings()), table("102,000\n103,001\n100,005\n", "log.csv")
    assert refusal("No user of log.csv .* swapped", read, log) == "log_user"
    data = read_ratings(read, log, columns=RatingColumns(log_user="column 2"))
    assert pairs(data.unlabeled) == [("000", "102"), ("001", "103"), ("005", "100")]
    refusal("it has '1', and they have '000'", read, table("user,item\n1,100\n"))


def test_titles_are_matched_by_id():
    read, titles = table(ratings()), table("year,name,code\n1995,Heat,100\n1996,Fargo,101\n", "films.csv")
    assert refusal("No item of the ratings has a title in films.csv", read, None, titles) == "title_item"
    data = read_ratings(read, None, titles, RatingColumns(title_item="code"))
    assert data.titles == {"100": "Heat", "101": "Fargo"}


def test_names_beat_order_and_ids_beat_names():
    header = ["product_title", "star_rating", "customer_name", "product_id", "customerId"]
    frame = ratings().assign(title="A film", name="Kim")[["title", "rating", "name", "item", "user"]]
    guess = guess_rating_columns(table(frame.set_axis(header, axis=1)))
    assert guess == RatingColumns("customerId", "product_id", "star_rating")


def test_tables_that_hold_no_ratings_are_refused_with_the_cause():
    assert refusal("Choose the rating column", table("user,item,verdict\na,x,good\n")) == "rating"
    assert refusal("single column", table("1/2/3\n4/5/6\n")) == "separator"
    refusal("line 3: 'five' in the column 'rating'", table("user,item,rating\na,x,4\nb,x,five\n"))
    refusal("two roles", table(ratings()), columns=RatingColumns(user="item", item="item"))


LAYOUTS = {
    "u.data": ("\t", "u.item", "{}|{}|01-Jan-1995||http://example.org/title?{}|0|1|0"),
    "ratings.dat": ("::", "movies.dat", "{}::{}::Drama|Comedy"),
}


def in_layout(name, rated, titles, encoding=None):
    separator, titles_name, pattern = LAYOUTS[name]
    lines = [separator.join(map(str, [*row, 881250949 + i * 7919 % 1000])) for i, row in enumerate(rated)]
    movies = "".join(pattern.format(item, title, title) + "\n" for item, title in titles.items())
    titles = read_table(movies.encode("latin-1"), titles_name, TableOptions(encoding=encoding))
    return read_ratings(table("\n".join(lines), name), None, titles)


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_older_movielens_layouts(name):
    films = ["Misérables, Les (1995)", "Star Trek: Generations (1994)", "Café au Lait (1993)", "Heat (1995)"]
    titles = {str(i + 1): films[i % 4] for i in range(20)}
    rated = [[str(i % 7 + 1), str(i % 20 + 1), i * i % 11 % 5 + 1] for i in range(60)]
    data = in_layout(name, rated, titles)
    assert data.ratings.to_numpy().tolist() == rated and data.titles == titles


def test_real_movielens_in_all_three_layouts(real_data):
    with zipfile.ZipFile(real_data("ml-latest-small.zip")) as archive:
        rated, movies = (
            read_table(archive.read(f"ml-latest-small/{n}"), n) for n in ("ratings.csv", "movies.csv")
        )
    data = read_ratings(rated, None, movies)
    assert data.ratings.nunique().tolist() == [610, 9724, 10] and len(data.ratings) == 100_836
    assert data.titles["11"] == "American President, The (1995)" and data.notes == ()

    titles = {item: title for item, title in list(data.titles.items())[:3900] if max(title) <= "ÿ"}
    some = data.ratings[:3000].to_numpy().tolist()
    for name in LAYOUTS:
        older = in_layout(name, some, titles, "latin-1")  # its one ý fits a Turkish code page as well
        assert older.ratings.to_numpy().tolist() == some and older.titles == titles


def test_a_log_whose_swapped_columns_match_in_part_gets_a_warning():
    rated = pd.DataFrame(
        {"user": np.arange(60) % 30, "item": np.arange(60) // 12, "rating": np.arange(60) % 4}
    )
    log = table(rated[["item", "user"]].set_axis(["user", "item"], axis=1))
    assert noted(read_ratings(table(rated), log), "log-swapped")


def test_of_a_pair_rated_twice_the_latest_counts_wherever_it_stands():
    rows = "ann,tea,1,2024-06-01\nbob,tea,3,2022-01-15\nann,tea,5,2020-03-20\nbob,jam,2,2021-01-15\n"
    ratings = read_ratings(read_table(f"user,item,rating,date\n{rows}".encode(), "ratings.csv")).ratings
    assert ratings["rating"].tolist() == [1, 3, 2]

from pathlib import Path

import pandas as pd
import pytest

from tests.cli.test_commands import read, tlcore  # noqa: F401
from tlcore import SelfTransferLearning
from tlcore.methods.ranking import base

QUICK = "--n-sweeps 3 --out out.csv"


@pytest.fixture
def run(tlcore):  # noqa: F811
    return tlcore


def test_naming_stl_gives_stls_lists(run):
    run("recommend ratings.csv --unlabeled clicks.csv --method stl --out out.csv")
    model = SelfTransferLearning().fit(read("ratings.csv"), read("clicks.csv"))
    expected = model.recommend(model.users_).round(4)
    pd.testing.assert_frame_equal(read("out.csv").astype({"score": float, "rank": int}), expected)


@pytest.mark.parametrize("method", ["--method stl --n-epochs 2", "--n-sweeps 3"])
def test_no_list_has_an_item_that_was_rated_anywhere_in_the_file(run, method, monkeypatch):
    monkeypatch.setattr(base, "MOST_USERS", 7)  # so the file is written in parts
    _, output, _ = run(
        f"recommend ratings.csv {method} --test-share 0.3 --unlabeled-share 0.3 --top 999 --out out.csv"
    )
    ratings, listed = read("ratings.csv"), read("out.csv")
    assert listed.merge(ratings).empty and set(listed["user"]) == set(ratings["user"])
    assert all(word in output for word in ("NDCG", "Coverage", "Popularity", "Item-kNN", "EASE"))


@pytest.mark.slow
def test_clicked_items_are_left_out_unless_asked_for(run):
    for line, has_clicked in {
        "ratings.csv --unlabeled clicks.csv": False,
        "ratings.csv --unlabeled clicks.csv --include-clicked": True,
        "clicks.csv --test-share 0.2": False,
        "clicks.csv --include-clicked": True,
    }.items():
        assert run(f"recommend {line} --top 999 {QUICK}")[0] == 0
        assert read("out.csv").merge(read("clicks.csv")).empty != has_clicked


def test_a_saved_recommender_lists_for_the_users_of_a_file(run):
    run(f"recommend ratings.csv --save model.tlcore {QUICK}")
    first = read("out.csv").head(10)
    pd.DataFrame({"user": [first["user"][0], "nobody"]}).to_csv("users.csv", index=False)
    status, _, messages = run("predict model.tlcore users.csv --out lists.csv")
    assert status == 0 and "such as 'nobody'" in messages
    assert len(read("lists.csv")) == 20 and read("lists.csv").head(10).equals(first)
    assert "--method auto" in run("recommend ratings.csv --method stl --save model.tlcore --out out.csv")[2]


def test_with_nothing_left_to_recommend_it_says_so_and_writes_no_list(run):
    Path("all.csv").write_text("user,item,rating\na,x,1\na,y,2\nb,x,3\nb,y,5\n")
    status, _, messages = run(f"recommend all.csv {QUICK}")
    assert status == 2 and "everyone has rated" in messages and not Path("out.csv").exists()

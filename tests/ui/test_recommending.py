import json

import numpy as np
import pandas as pd
import pytest

from tests.data.test_read_feedback import CLICKS, LOG, ROWS
from tests.ui.tab import Tab
from tests.user_files import csv, ratings_and_clicks
from tlcore.data.ratings import RatingSet

SMALL = {"data": "synthetic-ratings", "n_users": 60}


def upload(ratings, **others):
    tab = Tab("data")
    tab.app.segmented_control[0].set_value("Ratings")
    tab.refresh().upload({"ratings.csv": csv(ratings)})
    for slot, table in others.items():
        tab.upload({f"{slot}.csv": csv(table)}, {"clicks": 1, "titles": 2}[slot])
    return tab


def headings(tab):
    """Of the tables, as the screen shows them."""
    for each in tab.app.dataframe:
        config = json.loads(each.proto.columns or "{}")
        yield from (config.get(name, {}).get("label") or name for name in each.value)


@pytest.mark.parametrize(
    ("method", "more"), [("stl", {"n_epochs": 3}), ("recommender", {"n_sweeps": 6}), ("ease", {})]
)
def test_every_view_of_a_model_is_in_words_and_beside_the_baselines(method, more):
    tab = Tab("self_transfer", **SMALL, method=method, top=5, **more).finish()
    charts = tab.charts | tab.more_charts
    assert "listing the most popular items" in tab.text() and "Liked items found by the top 5" in charts
    assert ("Mixing: one rating, draw by draw" in charts) == (method == "recommender")

    for view in set(tab.views) - {"Threshold", "Reproduce", "Convergence"}:
        assert all(name[0].isupper() and "_" not in name for name in headings(tab.view(view)))
    assert {"Popularity", "Item-kNN", "EASE"} <= set(tab.view("Scores").tables[0]["Method"])
    assert len(tab.view("Recommendations").tables[0]) == 5
    exec(tab.view("Reproduce").app.code[0].value, names := {})
    assert names["run"].scores[method]["ndcg"] == tab.stage.run.scores[method]["ndcg"]


def test_a_new_viewers_list_follows_their_picks():
    tab = Tab("self_transfer", **SMALL, method="recommender", n_sweeps=6).finish().view("New viewer")
    before, trial = tab.tables[0], tab.stage.trial
    after = tab.set("You liked", [1, 2, 3]).tables[0]
    assert before["Item"].tolist() != after["Item"].tolist() and tab.stage.trial is trial
    assert set(after["Because you liked"]) - {""} <= {trial.task.data.titles[item] for item in (1, 2, 3)}


def test_an_untitled_item_shows_its_id():
    tab = upload(LOG, titles=pd.DataFrame({"item": [1, 2], "title": ["Heat", "Fargo"]}))
    shown = tab.go("self_transfer", n_epochs=2).run().view("Recommendations").tables[1]
    assert sorted(shown["Item"]) == ["10", "3", "8", "9", "Fargo", "Heat"]


def test_clicks_alone_run_with_the_recommender_and_a_switch_brings_them_back():
    tab = upload(CLICKS.assign(plays=ROWS % 3 + 1))
    assert "holds counts" in tab.text()
    tab.go("self_transfer").run().view("Recommendations")
    assert tab.stage.run.settings.method == "recommender" and len(tab.tables[0]) == 13 - 6
    assert len(tab.set("Leave out clicked items", False).tables[0]) == 10


def test_clicked_items_are_left_out_of_a_list_or_else_marked():
    ratings, clicks = ratings_and_clicks()
    tab = upload(ratings, clicks=clicks).go("self_transfer", method="ease").run().view("Recommendations")
    titles = clicks["item"][clicks["user"].astype(str) == tab.control("User").value].astype(str)
    assert len(tab.tables[0]) == 10 and not tab.tables[0]["Item"].isin(titles).any()
    listed = tab.set("Leave out clicked items", False).tables[0]
    assert listed["Already clicked"].any() and listed["Already clicked"].equals(listed["Item"].isin(titles))


def test_the_data_page_offers_to_read_zeros_as_clicks_and_a_matrix_as_one():
    tab = upload(LOG.assign(rating=np.where(ROWS % 5 < 3, 0, ROWS % 4 + 7)))
    assert "60% of the ratings are 0" in tab.text()
    assert len(tab.set("Read the rows as", "zero-as-click").visitor.uploads[RatingSet].data.unlabeled) == 36
    tab = upload(LOG.pivot(index="user", columns="item", values="rating").add_prefix("joke ").reset_index())
    assert "looks like a matrix" in tab.text("error")
    assert len(tab.set("Read the rows as", "matrix").visitor.uploads[RatingSet].data.ratings) == 60

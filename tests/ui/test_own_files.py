"""Several files on the Data page, each handled alone."""

import numpy as np

from tests.data.saving import zipped
from tests.ui.tab import Tab
from tests.user_files import animals, csv, opinions, ratings_and_clicks
from tlcore.data.domains import DomainSet
from tlcore.data.ratings import RatingSet


def own(tab, file, label):
    (panel,) = (each for each in tab.app.tabs if each.label.replace("\\", "") == file)
    (found,) = (each for each in [*panel.selectbox, *panel.text_input] if each.label == label)
    return found


def choose(tab, file, label, value):
    own(tab, file, label).set_value(value)
    return tab.refresh()


def press(tab, label):
    (button,) = (each for each in tab.app.button if each.label.replace("\\", "") == label)
    button.click()
    return tab.refresh()


def counts(tab):
    data = tab.visitor.uploads[DomainSet].data
    return {
        name: int(np.sum((data.domains == name) & data.labels.astype(bool))) for name in data.domain_names
    }


def test_a_file_is_added_corrected_and_removed_alone_also_under_an_error():
    tab = Tab("data").upload({"pens.csv": csv(opinions("pen"))}).go("glossary").go("data")
    tab.upload({"hats.txt": csv(opinions("hat"), sep="|", header=False), "junk.csv": b"%PDF-1.4"})
    assert "junk.csv is a PDF" in tab.text("error") and len(tab.tables) == 2
    choose(tab, "hats.txt", "Separator", "")
    assert own(tab, "pens.csv", "Separator").value is None
    press(tab.go("glossary").go("data"), "Remove junk.csv")
    assert own(tab, "hats.txt", "Separator").value == "" and counts(tab) == {"pens": 24, "hats": 0}
    tab.upload({"hats.txt": csv(opinions("hat")[:20], sep="\t")}).click("Replace it")
    assert counts(tab) == {"pens": 24, "hats": 20}


def test_two_files_of_one_name_can_both_be_kept_and_named():
    tab = Tab("data").upload({"data.csv": csv(opinions("pen"))}).upload({"data.csv": csv(opinions("hat"))})
    choose(tab.click("Keep both"), "data (2).csv", "Domain name", "hats")
    assert counts(tab) == {"data": 24, "hats": 24}


def test_a_chosen_column_stays_chosen_when_another_file_arrives():
    tab = Tab("data").upload({"a.csv": csv(animals(1))})
    assert "Candidates: 'coat'" in tab.text("error")
    assert tab.set("Label column", "kind").control("Feature columns").value == ["weight", "legs"]
    tab.upload({"b.csv": csv(animals(2).rename(columns={"kind": "sort"}))})
    assert own(tab, "a.csv", "Label column").value == "kind"
    assert tab.control("Feature columns").value == ["weight", "coat", "legs"]
    tab.set("Feature columns", ["weight"]).upload({"c.csv": csv(animals(3))})
    assert counts(choose(tab, "b.csv", "Label column", "sort")) == {"a": 40, "b": 40, "c": 40}
    assert counts(choose(tab, "c.csv", "Label column", "")) == {"a": 40, "b": 40, "c": 0}
    assert list(tab.visitor.uploads[DomainSet].data.raw) == ["weight"]


def test_a_zip_of_tables_is_read_again_by_its_script(tmp_path, monkeypatch):
    content = zipped({f"{thing}/data.csv": csv(opinions(thing)) for thing in ("hat", "pen")})
    tab = Tab("data").upload({"all.zip": content})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.zip").write_bytes(content)
    names = {}
    exec(tab.visitor.uploads[DomainSet].reading, names)
    assert names["data"].domain_names == list(counts(tab)) == ["hat", "pen"]


def test_the_page_tells_of_filled_blanks_and_of_a_target_with_other_labels():
    other = animals(2).assign(kind=["bird", "pet"] * 20).astype(str)
    other.loc[4, "weight"] = "?"
    tab = Tab("data").upload({"a.csv": csv(animals(1), header=False), "b.csv": csv(other, header=False)})
    assert "'bird', 'pet' match none" in tab.text("warning")
    assert "1 in 'column 1'" in tab.text()


def test_each_ratings_file_has_its_own_options_and_keeps_its_columns():
    ratings, clicks = ratings_and_clicks()
    tab = Tab("data")
    tab.app.segmented_control[0].set_value("Ratings")
    tab.refresh().upload({"r.txt": csv(ratings.assign(mine=ratings["rating"] + 1), sep=" ")})
    tab.set("Rating column", "mine").upload({"c.csv": b"%PDF-1.4"}, uploader=1)
    assert "c.csv is a PDF" in tab.text("error")
    press(tab, "Remove c.csv").upload({"c.json": clicks.to_json(orient="records").encode()}, uploader=1)
    data = tab.visitor.uploads[RatingSet].data
    assert data.ratings["rating"].max() == ratings["rating"].max() + 1 and len(data.unlabeled) == len(clicks)


def test_wrong_files_in_a_ratings_box_leave_the_good_one():
    ratings, _ = ratings_and_clicks()
    tab = Tab("data")
    tab.app.segmented_control[0].set_value("Ratings")
    tab.refresh().upload({"old.csv": csv(ratings[:300])}).upload({"good.csv": csv(ratings)})
    assert tab.upload({"one.csv": b"%PDF-1.4"}).upload({"two.csv": b""}).app.error
    assert len(tab.visitor.uploads[RatingSet].data.ratings) == len(ratings)
    assert not press(tab, "Remove two.csv").app.error
    assert not press(tab, "Remove good.csv").visitor.uploads

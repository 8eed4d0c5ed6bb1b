from pathlib import Path

import numpy as np
import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents, picture_zip, ratings_and_clicks
from tlcore.data.catalog import DATASETS

MARKUP = "![x](x.png) **:red[<b>]**"


def upload(table, **options):
    return Tab("data").upload({"docs.csv": csv(table, **options)})


def test_an_upload_is_counted_and_then_offered_on_the_other_pages():
    tab = upload(documents(), sep=";")
    assert tab.tables[-1].loc["new", "(no label)"] == 40
    assert "Separator: semicolon" in tab.text()
    for page in ("power_set", "adaptation_machine", "experiments"):
        assert tab.go(page).control("Data").value == "own"
        assert page == "experiments" or tab.control("Target").value == "new"
    assert tab.control("Targets").value == ["first", "second", "third"]  # those that can be scored
    assert tab.set("Each domain in turn", False).control("Target").value == "new"
    assert "docs.csv: 160 rows" in tab.go("data").text()
    assert "Yours" not in str(tab.click("Remove this data").go("power_set").control("Data").options)


def test_removed_data_leaves_every_page_also_when_the_rest_cannot_be_read():
    tab = upload(documents()).go("power_set", method="psf", max_iter=1).run()
    tab.go("data").upload({"junk.csv": b"%PDF-1.4"})
    assert "still offer docs" in tab.text()
    assert "still offer" not in tab.click("Remove docs").text()
    assert "Yours" not in str(tab.go("power_set").control("Data").options)
    assert not any(stage.upload for stage in tab.visitor.stages.values())
    assert tab.go("runs").tables[0]["Data"].tolist() == ["docs"]


def test_another_visitor_cannot_reach_an_upload():
    upload(documents())
    other = Tab("power_set", data="own", follow=False)
    assert other.control("Data").value in DATASETS
    assert "Upload the files again" in other.text("warning")


def test_the_python_of_a_run_on_an_upload_repeats_it(tmp_path, monkeypatch):
    tab = upload(documents(), sep=";").click("Predict with AutoTransfer").finish()
    assert tab.stage.run.settings.method == "auto"
    assert "40 rows of new, from first, second, third" in tab.text().replace("**", "")
    tab = tab.go("power_set", data="own", run=1).finish()
    monkeypatch.chdir(tmp_path)
    Path("docs.csv").write_bytes(csv(documents(), sep=";"))
    names = {}
    exec(tab.view("Reproduce").app.code[0].value, names)
    np.testing.assert_array_equal(names["run"].model.transduction_, tab.stage.trial.pipeline.transduction_)


def test_a_guess_can_be_corrected():
    tab = upload(documents().rename(columns={"label": "mine"}).assign(label=["a", "b"] * 80))
    assert "a" in tab.tables[-1]
    assert "sport" in tab.set("Label column", "mine").tables[-1]


def test_stars_are_cut_into_classes():
    tab = upload(documents().assign(label=np.arange(160) % 5 + 1)).set("Cut these scores", True)
    assert tab.tables[-1].sum().to_dict() == {"(all rows)": 160, "(no label)": 32, "high": 64, "low": 64}
    assert tab.set("Keep the rest", True).tables[-1]["neutral"].sum() == 32


def test_a_bad_file_gets_a_message_and_the_last_good_one_stays():
    tab = upload(documents()).upload({"empty.csv": b""})
    assert "empty" in tab.text("error")
    assert tab.go("power_set").control("Data").value == "own"


@pytest.mark.parametrize("page", ["power_set", "adaptation_machine"])
def test_names_with_markup_stay_text_in_every_view(page):
    table = documents(blank=False).replace({"sport": MARKUP, "new": f"new {MARKUP}", "first": MARKUP})
    tab = Tab("data").upload({"[x](y).csv": csv(table)}).go(page, method="psf", max_iter=3).run()
    for name in tab.views:
        tab.view(name)
        marked_up = [each.value for kind in ("markdown", "caption", "warning") for each in tab.app.get(kind)]
        assert not any("![x]" in text for text in [*marked_up, *(each.label for each in tab.app.button)])
        assert "<b>]" not in str(tab.charts.values())
    assert MARKUP in tab.text("player")


def test_names_with_markup_stay_text_on_the_predict_page():
    table = documents().replace({"sport": MARKUP, "first": MARKUP})
    tab = upload(table).go("predict", run=1).finish()
    for name in tab.views:
        tab.view(name)
        shown = [each.value for kind in ("markdown", "caption", "warning") for each in tab.app.get(kind)]
        assert not any("![x]" in text for text in [*shown, *(each.label for each in tab.app.button)])


def test_a_zip_of_pictures_reaches_the_gallery():
    tab = Tab("data").upload({"cameras.zip": picture_zip()}).go("adaptation_machine").run().view("Gallery")
    assert tab.stage.run.scores["dam"]["accuracy"] == 1
    assert "Ranked best" in tab.text()


def test_ratings_and_a_click_log_give_picks_and_recommendations():
    ratings, clicks = ratings_and_clicks()
    tab = Tab("data")
    tab.app.segmented_control[0].set_value("Ratings")
    tab.refresh().upload({"ratings.csv": csv(ratings)}).upload({"clicks.csv": csv(clicks)}, uploader=1)
    assert [metric.value for metric in tab.app.metric][::3] == [f"{len(ratings):,}", f"{len(clicks):,}"]
    tab.click("Recommend").finish()
    recommended, rated, _ = tab.tables
    assert len(recommended) == 10
    assert len(rated) == (ratings["user"] == tab.control("User").value).sum()
    assert len(tab.view("Likely positive").tables[1]) > 0
    assert tab.stage.run.facts.labelled == len(ratings)


def test_a_zip_that_is_cut_short_is_called_so_alone_and_beside_a_table():
    tab = Tab("data").upload({"mine.zip": picture_zip()[:-200]})
    assert "mine.zip is damaged" in tab.text("error")
    assert "mine.zip is damaged" in tab.upload({"more.csv": csv(documents())}).text("error")

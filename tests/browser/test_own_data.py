"""A new user's files, through the pages and through the commands."""

import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.user_files import animals, csv, ratings_and_clicks
from tlcore.cli import main


def command(*arguments, out):
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments), "--out", str(out)])
    return pd.read_csv(out, dtype=str, keep_default_na=False)


def test_reviews_with_the_kitchen_labels_blanked(tab, real_data, tmp_path):
    reviews, file = pd.read_csv(real_data("reviews.csv")), tmp_path / "reviews.csv"
    is_kitchen = reviews["domain"] == "kitchen"
    reviews.assign(label=reviews["label"].mask(is_kitchen)).to_csv(file, index=False)
    tab.open("data").upload(file).click("Predict with AutoTransfer")
    downloaded = tab.download("Download 2,000 predictions")
    assert (downloaded["prediction"] == reviews["label"][is_kitchen].to_numpy()).mean() > 0.8


def test_three_files_of_sentences(tab, real_data, tmp_path):
    files = sorted(real_data("uci-sentences").glob("*_labelled.txt"))
    tab.open("data").upload(*files).sees("Remove yelp_labelled.txt").idle().click("Predict with AutoTransfer")
    written = command("classify", *files, "--target", "yelp_labelled", out=tmp_path / "out.csv")
    pd.testing.assert_frame_equal(tab.download("Download 1,000 predictions"), written)


def test_the_question_and_then_the_main_button_are_on_the_first_screen(tab, tmp_path):
    for n in (1, 2):
        (tmp_path / f"{n}.csv").write_bytes(csv(animals(n)))
    tab.open("data").upload(tmp_path / "1.csv").sees("Remove 1.csv").idle().upload(tmp_path / "2.csv")
    tab.sees("Remove 2.csv").idle()
    expect(tab.page.get_by_text("Choose the column that holds the labels")).to_be_in_viewport(ratio=1)
    tab.choose("kind", "Label column")
    expect(tab.button("Predict with AutoTransfer")).to_be_in_viewport(ratio=1)


def test_ratings_with_a_click_log(tab, real_data, tmp_path):
    with zipfile.ZipFile(real_data("ml-latest-small.zip")) as archive:
        rated = pd.read_csv(archive.open("ml-latest-small/ratings.csv")).query("userId <= 100")
    ratings, clicks = tmp_path / "ratings.csv", tmp_path / "clicks.xlsx"
    rated.iloc[::3].to_csv(ratings, sep=";", decimal=",", index=False)
    rated.drop(index=rated.index[::3], columns="rating").to_excel(clicks, index=False)
    tab.open("data").page.get_by_role("radio", name="Ratings").click()
    tab.sees("Click log (optional)").upload(ratings).sees("What was read")
    tab.upload(clicks, uploader=1).sees("clicks.xlsx: ").idle().click("Recommend")
    written = command("recommend", ratings, "--unlabeled", clicks, out=tmp_path / "out.csv")
    pd.testing.assert_frame_equal(tab.download("Download 10 for each of 100"), written)
    expect(tab.page.get_by_text("Recommended", exact=True)).to_be_in_viewport()


def test_a_file_that_is_still_uploading_arrives_after_another_box_got_one(tab, tmp_path):
    for name, table in zip(("ratings.csv", "clicks.csv"), ratings_and_clicks(), strict=True):
        (tmp_path / name).write_bytes(csv(table))
    tab.open("data").page.get_by_role("radio", name="Ratings").click()
    held = []
    tab.page.route("**/upload_file/**", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/upload_file/**"):
        tab.sees("Click log (optional)").idle().upload(tmp_path / "ratings.csv")
    tab.upload(tmp_path / "clicks.csv", uploader=1).sees("Remove clicks.csv").idle()
    held[0].continue_()
    tab.sees("What was read").sees("Remove ratings.csv")

"""From an upload to predictions, to a downloaded model, and to labels for new rows in another tab."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Server, Tab
from tests.user_files import csv, documents, mixed_table, picture_zip


def text_files(folder):
    table = documents()
    (folder / "rows.csv").write_bytes(csv(table))
    (folder / "new.csv").write_bytes(csv(table[-40:][["text"]]))
    return folder / "rows.csv", [folder / "new.csv"]


def table_files(folder):
    table, _ = mixed_table()
    (folder / "table.csv").write_bytes(csv(table))
    (folder / "new.csv").write_bytes(csv(table[-60:].iloc[:, ::-1], sep=";"))
    return folder / "table.csv", [folder / "new.csv"]


def picture_files(folder):
    (folder / "pictures.zip").write_bytes(picture_zip())
    with zipfile.ZipFile(folder / "pictures.zip") as whole, zipfile.ZipFile(folder / "new.zip", "w") as new:
        for name in whole.namelist()[-16:]:
            new.writestr(name, whole.read(name))
    return folder / "pictures.zip", [folder / "new.zip"]


def round_trip(browser, server, folder, files, method=None, features=None):
    data, new = files(folder)
    with Tab(browser, server) as tab:
        tab.open("data").upload(data).sees("What was read").idle()
        if features:
            assert tab.page.get_by_role("combobox", name="Features").input_value() == features
        tab.click("Predict with AutoTransfer").sees("Predicted").idle()
        if method:
            watch = tab.page.get_by_role("link", name="Watch it run")
            first_run = watch.get_attribute("href")
            tab.page.get_by_role("combobox", name="Method").fill(method)
            tab.page.get_by_role("option", name=method, exact=True).click()
            tab.sees("controls have changed").idle().click("Predict")
            # The first result, with its downloads, stays on the page for a moment.
            expect(watch).not_to_have_attribute("href", first_run)
            tab.sees("Predicted").idle()
        fitted = tab.download("predictions")
        with tab.page.expect_download() as download:
            tab.click("Download the model")
        download.value.save_as(folder / "model.tlcore")
    with Tab(browser, server) as tab:
        tab.open("predict", mode="saved").upload(folder / "model.tlcore").sees("tells apart").idle()
        later = tab.upload(*new, uploader=1).download("predictions")
    assert (later["prediction"] == fitted["prediction"]).mean() >= 0.97
    assert fitted["prediction"].nunique() == 2


@pytest.mark.parametrize(
    ("files", "method"),
    [(text_files, "PSF-MSTL"), (table_files, None), (picture_files, "Domain Adaptation Machine")],
)
def test_a_model_outlives_its_tab(browser, server, tmp_path, files, method):
    round_trip(browser, server, tmp_path, files, method)


def test_with_pretrained_features(browser, encoders, tmp_path):
    with Server(tmp_path) as server:
        for files in (text_files, picture_files):
            round_trip(browser, server, tmp_path, files, features="Pretrained")

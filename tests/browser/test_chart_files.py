"""Any chart can be taken away, as a picture and as numbers."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import tlcore
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings


def take(tab, title, button):
    tab.points(title)
    chart = tab.page.locator(f'.tlcore-chart[aria-label^="{title}"]')
    chart.hover()
    with tab.page.expect_download() as download:
        chart.get_by_label(button).click()
    return download.value.path()


def test_a_rivals_charts_come_as_svg_and_csv(tab):
    tab.open(
        "power_set", data="synthetic-text", per_domain=40, method="sda", max_iter=5, against=["psf"], run=1
    )
    tab.sees("built from a description alone").finish().sees("Scored on")
    run = run_trial(RunSettings("synthetic-text", "sda", {"max_iter": 5}, {"per_domain": 40})).run

    tab.points("Target accuracy", at_least=6, trace=1)
    curves = pd.read_csv(take(tab, "Target accuracy", "Download its data as CSV")).groupby("Series")
    assert curves.get_group("This run")["Step"].tolist() == list(range(6))
    assert curves.get_group("This run")["Accuracy"].tolist() == pytest.approx(run.history_table()["accuracy"])
    assert "PSF-MSTL" in curves.groups

    picture = ElementTree.parse(take(tab, "Target accuracy", "Download as SVG")).getroot()
    assert {"Target accuracy", "This run", "Step"} <= set(picture.itertext())
    assert (picture.get("width"), picture.get("height")) == ("800", "480")

    confusion = pd.read_csv(take(tab, "Confusion matrix", "Download its data as CSV"), dtype={"True": str})
    right = confusion["Value"][confusion["True"] == confusion["Predicted"]].sum()
    assert right / confusion["Value"].sum() == pytest.approx(run.scores["sda"]["accuracy"])


def test_a_csv_names_its_points_and_leaves_out_what_only_guides_the_eye(offline, tmp_path):
    tlcore.run("psf", "synthetic-text", per_domain=40, max_iter=2).save(tmp_path / "run.html")
    tab = offline.open_file(tmp_path / "run.html").finish()
    scores = pd.read_csv(take(tab, "Accuracy by subset", "Download its data as CSV"))
    joint = scores[scores["Series"] == "Within the joint model"]
    assert list(scores) == ["Series", "Subset", "Accuracy"]
    assert joint["Subset"].str.count(r" \+ ").tolist() == [0, 0, 0, 1, 1, 1, 2]
    assert scores["Accuracy"].between(0, 1).all() and scores["Series"].notna().all()

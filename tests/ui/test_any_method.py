"""The Method page, with methods that the lab has never seen."""

import sys

import pytest

from tests import outside_package
from tests.ui.tab import Tab
from tlcore.experiments.sweeps import Case, Sweep, SweepWork
from tlcore.methods import lookup

TEXT = {"data": "synthetic-text", "per_domain": 30, "follow": False}


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    outside_package.install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    lookup._installed.cache_clear()
    yield
    lookup._installed.cache_clear()
    sys.modules.pop("stranger", None)


def test_a_method_gets_controls_curves_a_map_and_a_verdict():
    tab = Tab("method", method="soft-means", **TEXT).set("Moves", 12).run()
    assert len(tab.charts["Objective"][0]["x"]) == len(tab.charts["Mean sureness"][0]["x"]) == 12
    assert [line["name"] for line in tab.charts["Target accuracy"]] == ["This run", "No transfer", "Majority"]
    assert tab.charts["Sources ○ and target ●, × wrong"][0]["name"] == "A source row"
    assert "Converged." in tab.view("Convergence").text()


def test_a_one_step_estimator_gets_its_own_parameters_and_no_curves(capsys):
    tab = Tab("method", method="linear-svc", **TEXT).set("C", 0.25).set("loss", "hinge").run()
    assert (tab.stage.trial.model.estimator_.C, tab.stage.trial.model.estimator_.loss) == (
        0.25,
        "hinge",
    )
    assert "Objective" not in tab.charts and "Convergence" not in tab.views
    assert tab.charts["Target accuracy"][0]["type"] == "bar"
    exec(tab.view("Reproduce").app.code[0].value)
    assert f"{tab.stage.run.scores['linear-svc']['accuracy']:.1%}" in capsys.readouterr().out


def test_a_link_gives_an_outside_estimator_only_what_its_controls_could():
    tab = Tab("method", method="linear-svc", loss="/etc/passwd", **TEXT)
    assert "ignored" in tab.text("warning") and tab.control("loss").value == "squared_hinge"


def test_overlaid_methods_are_drawn_and_one_that_refuses_is_noted():
    tab = Tab("method", method="soft-means", against=["linear-svc", "nmtf", "svm-t"], **TEXT).run()
    assert {"linear-svc", "Plain NMTF"} <= {line["name"] for line in tab.charts["Target accuracy"]}
    assert "SVM on the target's labels alone is left out" in tab.text()


def test_a_pinned_run_of_another_method_shows_only_its_score():
    tab = Tab("method", method="soft-means", **TEXT).run().click("Pin")
    accuracy = tab.stage.run.scores["soft-means"]["accuracy"]
    tab.set("Method", "nmtf").run()
    assert [line["name"] for line in tab.charts["Objective"]] == ["This run"]
    assert tab.charts["Target accuracy"][1]["y"] == [accuracy, accuracy]


def test_a_ten_line_recommender_has_the_page_and_runs_in_a_sweep():
    tab = Tab("method", method="item-means", data="synthetic-ratings", n_users=40).run()
    assert "Test RMSE" in tab.charts
    assert all(not tab.view(name).text("error") for name in tab.views)
    work = SweepWork(Sweep(["item-means"], [Case("synthetic-ratings", settings={"n_users": 40})]), store=None)
    work.execute()
    assert work.table()["rmse"].item() == tab.stage.run.scores["item-means"]["rmse"]


def test_any_cell_of_a_sweep_over_an_outside_parameter_can_be_watched():
    grid = {"mode": "sweep", "method": "linear-svc", "x": "C", "C_values": "0.001, 1", "y": None, "seeds": 1}
    tab = Tab("experiments", **grid, **TEXT, run=1).finish()
    table = tab.visitor.jobs["experiments"].work.table()
    tab.set("Cell to watch", 0).click("Watch it run").finish()
    assert (tab.page, tab.stage.run.settings.parameters) == ("method", {"C": 0.001})
    assert tab.stage.run.scores["linear-svc"]["mean_ap"] == table["mean_ap"][0]


def test_the_other_reading_is_a_setting_and_an_overlay():
    tab = Tab("power_set", max_iter=3, against=["psf/columns", "sda/columns"], **TEXT).run()
    overlaid = tab.stage.run.rivals["psf/columns"]
    assert "Raw objective (Eq. 5)" in tab.more_charts and "sda/columns" in tab.stage.run.scores
    assert "PSF-MSTL, constraint 6" in tab.set("Overlay", []).control("Overlay").options
    tab = Tab("power_set", max_iter=3, **TEXT).set("Factor normalisation", "columns").run()
    assert tab.charts["Objective (Eq. 5)"][0]["y"] == [row["objective"] for row in overlaid]

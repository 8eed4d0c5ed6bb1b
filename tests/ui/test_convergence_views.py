import pytest

from tests.ui.tab import Tab

TEXT = {"data": "synthetic-text", "per_domain": 40, "max_iter": 12, "k1": 2, "k2": 2, "view": "Convergence"}
TEXT |= {"normalization": "columns", "follow": False}


def table_with(tab, column):
    return next(table for table in tab.tables if column in table)


def test_several_starts_are_drawn_judged_and_saved():
    tab = Tab("power_set", **TEXT, n_init=3).run()
    run, charts = tab.stage.run, tab.charts
    ends = [points[-1].objective for points in run.facts.convergence.starts]
    assert sorted(trace["y"][-1] for trace in charts["Objective of each start"]) == sorted(ends)
    [dots] = charts["Accuracy against the objective"]
    assert (dots["x"][-1], dots["y"][-1]) == (min(ends), run.scores["psf"]["accuracy"])
    assert [trace["y"][-1] for trace in charts["Accuracy of each start"]] == dots["y"]
    assert [trace["name"] for trace in charts["KKT residual"]] == ["This run", "Fitted rate", "Converged"]
    assert "Still moving" in tab.text()
    assert table_with(tab, "Term")["Last step"].sum() == pytest.approx(min(ends))

    tab.set("Starts", 1).set("Update exponent", 1.0).run()
    assert "Objective of each start" not in tab.charts
    second, first = tab.visitor.store.list()["id"].tolist()[:2]
    saved = tab.go("runs", runs=[first]).charts
    assert all(saved[title] == charts[title] for title in ("KKT residual", "Objective of each start"))
    assert len(tab.go("runs", runs=[first, second]).charts["KKT residual by time"]) == 3


@pytest.mark.filterwarnings("ignore:The objective rose")
def test_exponents_are_compared_until_the_next_run():
    tab = Tab("power_set", **TEXT).run().set("Update exponents", [3.0, 0.5, 1.0]).click("Compare").finish()
    table = table_with(tab, "Fit").set_index("Fit")
    assert table["Verdict"]["Exponent 3"] == "Rising"
    assert table["Iterations to match"]["Exponent 1"] < table["Iterations to match"]["Exponent 0.5"] == 12
    assert tab.charts["Objective by time"][0]["y"] == [row["objective"] for row in tab.stage.run.history]
    assert "Objective by time" not in tab.set("Iterations", 0).run().charts


def test_dam_converges():
    tab = Tab("adaptation_machine", data="toy", view="Convergence").run()
    assert "Converged" in tab.text() and tab.charts["Duality gap"][0]["y"][-1] < 1e-4


@pytest.mark.parametrize("test_share", [0.2, 0.0])
def test_stl_is_judged_and_fitted_from_other_seeds(test_share):
    query = {"data": "synthetic-ratings", "n_users": 30, "n_epochs": 3, "test_share": test_share}
    tab = Tab("self_transfer", **query, view="Convergence").run().click("Fit from 5 seeds").finish()
    assert len(tab.charts["Gradient norm"][0]["y"]) == 9
    ends = {trace["y"][-1] for trace in tab.charts["Objective of each start"]}
    assert len(ends) == 5 and tab.stage.run.history[-1]["objective"] in ends
    assert ("Test RMSE against the objective" in tab.charts) == bool(test_share)

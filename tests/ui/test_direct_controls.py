"""Sliders, and rerunning on a change."""

import pytest

from tests.ui.tab import Tab
from tlcore.progress import reporting
from tlcore.views import record

TEXT = {"data": "synthetic-text", "per_domain": 20, "max_iter": 3}
RATINGS = {"data": "synthetic-ratings", "n_users": 30, "n_epochs": 2}


def slider(tab, label):
    return next(each for each in tab.app.slider if each.label.startswith(label))


def slide(tab, label, value):
    slider(tab, label).set_value(value)
    return tab.refresh()


def test_a_slider_and_its_box_move_each_other_and_the_box_may_pass_the_sliders_end():
    tab = slide(Tab("power_set", **TEXT, follow=False), "k1", 7)
    assert (tab.control("k1").value, tab.query["k1"]) == (7, "7")
    assert slider(tab.set("k1", 120), "k1").value == 120
    assert tab.run().stage.run.settings.parameters["k1"] == 120


def test_the_threshold_slides_over_the_datas_ratings_and_can_go_back_to_automatic():
    tab = Tab("self_transfer", **RATINGS, follow=False)
    assert (slider(tab, "r0").min, slider(tab, "r0").max) == (0.5, 5)
    assert slide(tab, "r0", 4.25).set("λ", 0.0123).query["r0"] == "4.25"
    assert tab.run().stage.run.settings.parameters == {"r0": 4.25, "reg": 0.0123, "n_epochs": 2}
    assert "r0" not in tab.set("r0", None).query


def test_rerun_on_change_keeps_the_last_curve_as_a_ghost_unless_one_is_pinned():
    def curves():
        return {line["name"]: line["y"] for line in tab.finish().charts["Rescaled objective"]}

    tab = Tab("power_set", **TEXT)
    first = curves()["This run"]
    slide(tab, "k2", 3)
    second = curves()
    assert second["Last run"] == first != second["This run"]
    tab.click("Pin").set("k2", 4)
    assert curves()["Pinned"] == second["This run"]
    assert "controls have changed" in tab.set("Rerun on change", False).set("k2", 5).text()


def test_a_rerun_that_fails_is_not_tried_again_and_again():
    tab = Tab("power_set", **TEXT, k1=0, k2=0).finish()
    failed = tab.stage
    assert "at least one concept" in tab.refresh().text("error")
    assert tab.stage is failed
    assert tab.set("k2", 2).finish().stage.run.history


def test_five_charts_come_first_and_the_rest_is_one_click_away():
    for page, query, count in [("power_set", TEXT, 10), ("adaptation_machine", {"data": "toy"}, 8)]:
        tab = Tab(page, **query, view="Reproduce").finish()
        assert len(tab.charts) == 5
        assert len(tab.charts | tab.more_charts) == count


def test_the_features_of_one_run_serve_the_next_too():
    tab = Tab("power_set", **TEXT, seed=5).finish()
    prepared = tab.stage.task
    with reporting(lambda phase, done: pytest.fail(phase)):
        prepared.data.featured.fit()
    assert tab.set("k1", 3).finish().stage.task is prepared
    assert tab.stage.run.history == record(tab.stage.run.settings).run.history

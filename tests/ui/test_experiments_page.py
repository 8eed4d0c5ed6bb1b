import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore.experiments.sweeps import SweepWork
from tlcore.progress import stop_signal

SMALL = {"data": "synthetic-text", "per_domain": 40, "in_turn": False}
QUICK = {"methods": ["pooled-lr"], "seeds": 2, "in_turn": False}


def test_the_lowest_error_is_painted_and_named_as_the_best_and_opens_live():
    query = {"method": "stl", "n_users": 30, "x": "r0", "y": "reg", "r0_values": "3, 3.5"}
    tab = Tab("experiments", mode="sweep", seeds=1, **query).run()
    assert [traces[0]["reversescale"] for traces in tab.charts.values()] == [True, True]
    best = tab.tables[0].sort_values("Test RMSE", kind="stable").iloc[0]
    assert f"λ · regularisation: {best['λ · regularisation']}”.** Test RMSE {best['Test RMSE']}" in tab.text()
    run = tab.click("Watch it run").finish().stage.run
    assert f"{run.scores['stl']['rmse']:.4f}" == best["Test RMSE"]


def test_close_means_are_dots_and_seeds_that_change_nothing_give_no_interval():
    tab = Tab("data").upload({"mine.csv": csv(documents(blank=False))})
    tab.go("experiments", methods=["pooled-lr", "svm-s"], seeds=2, in_turn=False).run()
    assert [traces[0]["type"] for traces in tab.charts.values()] == ["scatter"]
    assert "±" not in tab.tables[0]["Accuracy"][0]


def test_results_go_when_their_upload_is_replaced():
    tab = Tab("data").upload({"first.csv": csv(documents())}).go("experiments", **QUICK).run()
    assert tab.go("glossary").go("experiments").tables
    tab.go("data").upload({"second.csv": csv(documents().iloc[10:])}).go("experiments")
    assert not tab.tables and "Your data has changed" in tab.text("info")


def test_a_stopped_sweep_says_so(monkeypatch):
    monkeypatch.setattr(SweepWork, "execute", lambda self: stop_signal().wait(60))
    assert "Stopped" in Tab("experiments", **SMALL | QUICK).click("Run").click("Stop").finish().text(
        "warning"
    )


@pytest.mark.parametrize("is_classroom", [False, True])
def test_a_sweep_on_an_upload_resumes_and_a_classroom_says_until_when(is_classroom, monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", str(int(is_classroom)))
    one, other = (
        Tab("data").upload({"mine.csv": csv(documents())}).go("experiments", **QUICK).run() for _ in range(2)
    )
    assert "2 of them from earlier runs" in one.run().text()
    assert ("earlier runs" not in other.text()) == is_classroom
    assert ("until you reload" in one.text()) == is_classroom
    assert ("until you reload" in one.go("runs").text()) == is_classroom


def test_a_sweep_of_the_adaptation_machine_on_text_gives_the_live_pages_score():
    task = {"data": "synthetic-text", "per_domain": 40, "labels_per_class": 3}
    sweep = Tab("experiments", mode="sweep", method="dam", x="C", y=None, C_values="1", seeds=1, **task).run()
    work, live = sweep.visitor.jobs["experiments"].work, Tab("adaptation_machine", C=1, **task).run().stage
    assert work.cells[0].settings.parameters["kernel"] == live.run.settings.parameters["kernel"]
    assert work.table()["accuracy"].tolist() == [live.run.scores["dam"]["accuracy"]]

import base64
import gzip
import json
import re

import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore.data.catalog import DATASETS
from tlcore.experiments.sweeps import SweepWork
from tlcore.experiments.sweeps.sweep import count_cells
from tlcore.progress import stop_signal
from tlcore.ui.limits import CLASSROOM
from tlcore.ui.results.sweeps import SLIDERS_JOB

SMALL = {"data": "synthetic-text", "per_domain": 40, "in_turn": False}
QUICK = {"methods": ["pooled-lr"], "seeds": 2, "in_turn": False}
GRID = {"mode": "sweep", "data": "synthetic-text", "per_domain": 40, "method": "svm-s", "x": "C", "y": None}
MAKE = "Make a file with sliders"


def scenes_of(tab):
    """The sliders of the page's file, and its films by position."""
    page = tab.visitor.jobs[SLIDERS_JOB].work.result.to_html()
    axes = json.JSONDecoder().raw_decode(re.split(r'"axes": ?', page)[-1])[0]
    packed = re.findall(r'"films": ?"([^"]+)"', page)[-1]
    films = json.loads(gzip.decompress(base64.b64decode(json.loads(f'"{packed}"'))))
    return {axis["name"]: axis["shown"] for axis in axes}, films


def test_the_lowest_error_is_painted_and_named_as_the_best_and_opens_live():
    query = {"method": "stl", "n_users": 30, "x": "r0", "y": "reg", "r0_values": "3, 3.5"}
    tab = Tab("experiments", mode="sweep", seeds=1, **query).run()
    assert [traces[0]["reversescale"] for traces in tab.charts.values()] == [True, True]
    best = tab.tables[0].sort_values("Test RMSE", kind="stable").iloc[0]
    assert f"**Best.** Test RMSE {best['Test RMSE']}" in tab.text()
    assert f"λ · regularisation: {best['λ · regularisation']}”" in tab.text()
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


def test_cells_are_named_by_what_tells_them_apart_and_each_tie_has_a_line():
    tab = Tab("experiments", **GRID, C_values="100, 1000", seeds=1).run()
    names = tab.control("Cell to watch").options
    assert [name.split(": ")[1:] for name in names] == [["100"], ["1000"]]
    assert re.findall("^“(.*)”", tab.text("markdown"), re.MULTILINE) == names
    assert "; 1 seed;" in tab.text("caption")


def test_the_file_with_sliders_has_the_scores_of_the_first_seed_and_goes_with_its_sweep():
    tab = Tab("experiments", **GRID, C_values="0.0001, 100", seed=3, seeds=2).run()
    assert "Seed: 3." in tab.text("caption")
    axes, films = scenes_of(tab.click(MAKE).finish())
    assert axes == {"C": ["0.0001", "100"]}
    scores = tab.visitor.jobs["experiments"].work.table().query("seed == 3")["accuracy"]
    shown = [dict(film["headlines"][-1])["Target accuracy"] for film in films.values()]
    assert shown == [f"{score:.1%}" for score in scores]
    assert SLIDERS_JOB not in tab.run().visitor.jobs and tab.control(MAKE)


def test_a_comparison_on_an_upload_gets_a_slider_for_the_method_which_goes_with_the_upload():
    tab = Tab("data").upload({"mine.csv": csv(documents())})
    tab.go("experiments", **QUICK | {"methods": ["pooled-lr", "svm-s"]}).run()
    axes, films = scenes_of(tab.click(MAKE).finish())
    assert list(axes) == ["method"] and len(films) == 2
    tab.go("data").upload({"second.csv": csv(documents().iloc[10:])}).go("experiments")
    assert not tab.visitor.jobs


def test_the_file_with_sliders_can_be_stopped_and_started_again(monkeypatch):
    tab = Tab("experiments", **GRID, C_values="1, 10", seeds=1).run()
    with monkeypatch.context() as patch:
        patch.setattr("tlcore.ui.results.sweeps.Exploration", lambda *_: stop_signal().wait(60) and None)
        tab.click(MAKE).app.button(f"stop {SLIDERS_JOB}").click()
        tab.refresh().finish()
    assert len(scenes_of(tab.click("Start again").finish())[1]) == 2


def test_too_many_positions_are_told_in_place_of_the_button(monkeypatch):
    monkeypatch.setattr("tlcore.ui.results.sweeps.MOST_POSITIONS", 1)
    tab = Tab("experiments", **GRID, C_values="1, 10", seeds=1).run()
    assert MAKE not in [button.label for button in tab.app.button]
    assert "would need 2" in tab.text("caption")


def test_a_classroom_leaves_room_in_its_first_comparison(monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    monkeypatch.setattr(SweepWork, "execute", lambda self: None)
    sweep = Tab("experiments").run().visitor.jobs["experiments"].work.sweep
    assert count_cells(sweep) <= CLASSROOM.budget.sweep_cells / 2


def test_a_classroom_refuses_a_full_study_by_the_control_that_shortens_it(monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    monkeypatch.setattr(type(DATASETS["newsgroups"]), "is_at_hand", True)
    tab = Tab("experiments", mode="protocol", quick=False)
    assert tab.control("Run").disabled and tab.control("Quick form").label in tab.text("error")
    assert not tab.set("Quick form", True).text("error")

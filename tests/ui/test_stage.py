"""When a page's run starts and stops, and what the player is given on the way."""

from threading import Event

import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore.methods.steps import TRAIN
from tlcore.views.psf import STORY, SubsetRecorder

SMALL = {"data": "synthetic-text", "per_domain": 40, "max_iter": 6, "k1": 2, "k2": 2}
PATIENCE = 60


class Gate:
    """Holds a fit at one place, until the test opens it."""

    def __init__(self):
        self.reached = Event()
        self.opened = Event()
        self.arrivals = 0

    def arrive(self):
        self.arrivals += 1
        self.reached.set()
        self.opened.wait(PATIENCE)

    def show(self, tab):
        assert self.reached.wait(PATIENCE)
        return tab.refresh()


@pytest.fixture
def gate():
    yield (gate := Gate())
    gate.opened.set()


@pytest.fixture
def at_step_2(gate, monkeypatch):
    observe = SubsetRecorder.observe

    def held(recorder, step):
        if step.phase == TRAIN and step.iteration == 2:
            gate.arrive()
        return observe(recorder, step)

    monkeypatch.setattr(SubsetRecorder, "observe", held)
    return gate


def enabled(tab):
    return {name for name in ("Stop", "Pin") if not tab.control(name).disabled}


def test_a_quick_run_starts_by_itself_and_is_saved_only_once_it_is_asked_for():
    tab = Tab("power_set", **SMALL).finish()
    job = tab.stage.job
    assert tab.film["steps"] == list(range(7)) and enabled(tab) == {"Pin"}
    assert tab.visitor.store.list().empty
    assert tab.run().stage.job is job and len(tab.visitor.store.list()) == 1


def test_own_data_waits_for_run():
    tab = Tab("data").upload({"rows.csv": csv(documents())}).go("power_set", method="psf", max_iter=2)
    assert not tab.visitor.stages and tab.film is None
    assert tab.run().film["steps"] == [0, 1, 2]


def test_steps_show_as_the_fit_makes_them_and_stop_keeps_them_with_no_second_fit(at_step_2):
    tab = at_step_2.show(Tab("power_set", **SMALL, run=1))
    job = tab.stage.job
    assert tab.film["steps"] == [0, 1] and enabled(tab) == {"Stop"}
    assert tab.film["sentences"][-1] == [["", STORY, "neutral"]] and not tab.views

    tab.click("Stop")
    at_step_2.opened.set()
    assert tab.finish().stage.job is job and at_step_2.arrivals == 1
    assert tab.film["steps"] == [0, 1, 2] and tab.stage.trial.model.n_iter_ == 2
    assert "Predictions" in tab.views
    assert tab.visitor.store.list()["status"].tolist() == ["stopped"]

    lines = tab.click("Pin").run().charts["Rescaled objective"]
    assert {line["name"]: len(line["x"]) for line in lines} == {"This run": 7, "Pinned": 3}
    assert f"Pinned: Accuracy {tab.visitor.pins['power_set'].scores['psf']['accuracy']:.1%}" in tab.text()


def test_one_visitors_stop_spares_another_who_watches_the_same_run(at_step_2):
    one = at_step_2.show(Tab("power_set", **SMALL))
    other = Tab("power_set", **SMALL)
    one.click("Stop")
    at_step_2.opened.set()
    assert other.finish().stage.run.status == "finished" and at_step_2.arrivals == 1


def test_a_reload_comes_back_to_the_same_fit_also_if_it_had_to_be_asked_for(at_step_2):
    closed = at_step_2.show(Tab("power_set", **SMALL, follow=False, run=1))
    job = closed.stage.job
    closed.visitor.leave()
    tab = Tab("power_set", **closed.query)
    assert tab.stage.job is job and tab.film["steps"] == [0, 1]
    at_step_2.opened.set()
    assert tab.finish().stage.run.status == "finished" and at_step_2.arrivals == 1


def test_the_result_comes_before_the_subsets_are_trained_alone(gate, monkeypatch):
    finish = SubsetRecorder.finish
    monkeypatch.setattr(SubsetRecorder, "finish", lambda recorder: gate.arrive() or finish(recorder))
    tab = gate.show(Tab("power_set", **SMALL, view="Sources"))
    verdict = tab.film["sentences"][-1]
    assert not tab.stage.job.is_done and not tab.stage.run.facts.alone
    assert tab.headline["Target accuracy"] == f"{tab.stage.run.scores['psf']['accuracy']:.1%}"
    assert "Predictions" in tab.views and enabled(tab) == {"Stop", "Pin"}

    gate.opened.set()
    assert tab.finish().film["sentences"][-1] == verdict != tab.film["sentences"][-2]
    assert tab.charts["Accuracy by subset"][1]["y"] == [each[-1] for each in tab.stage.run.facts.alone]

import json

import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import RunStore, export_run
from tlcore.experiments.sweeps import PROTOCOLS, Case, Experiment, Sweep
from tlcore.views import record

SMALL = {"data": "synthetic-text", "per_domain": 40}
SHORT = RunSettings("synthetic-text", "psf", {"max_iter": 3}, {"per_domain": 40})


def test_a_comparison_marks_negative_transfer_and_says_who_needs_labels():
    tab = Tab(
        "experiments",
        **SMALL,
        shift=0.5,
        distraction=0.6,
        methods=["psf", "pooled-lr", "svm-t"],
        seeds=2,
        in_turn=False,
    )
    table = tab.run().tables[0].set_index("Method")
    assert table.loc["PSF-MSTL", "Negative transfers"] == "▼ 2 of 2"
    assert {"Accuracy", "Balanced accuracy", "Macro F1", "Mean AP", "Baseline"} <= set(table)
    assert "label" in tab.text("warning")


@pytest.mark.parametrize(
    "query",
    [
        {**SMALL, "max_iter": 2, "k1_values": "1, 2", "k2_values": "1; 2; 3"},
        {"method": "stl", "n_users": 30, "x": "r0", "y": "reg", "r0_values": "3, 3.5"},
    ],
)
def test_a_sweep_fills_a_heat_map_and_resumes(query):
    tab = Tab("experiments", mode="sweep", seeds=1, **query).run()
    means = next(iter(tab.charts.values()))[0]["z"]
    assert [[value is not None for value in row] for row in means] == [[True] * 2] * 3
    assert "6 of them from earlier runs" in tab.run().text()


def test_a_protocol_with_its_own_rival_still_shows_the_baseline(monkeypatch):
    sweep = Sweep(["psf", "dam"], [Case("synthetic-text", settings={"per_domain": 40})])
    monkeypatch.setitem(PROTOCOLS, "small", Experiment("Small", "", sweep, sweep, against={"method": "psf"}))
    row = Tab("experiments", mode="protocol", protocol="small").run().tables[0].iloc[0]
    assert row["Baseline"] == f"{run_trial(SHORT).run.scores['pooled-lr']['accuracy']:.1%}"
    assert row["Against PSF-MSTL"] == "+0.0%"


def test_a_bad_value_of_a_sweep_is_refused_before_it_runs():
    tab = Tab("experiments", mode="sweep", k1_values="1, many")
    assert "k1" in tab.text("error")
    assert tab.control("Run").disabled


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("power_set", {**SMALL, "k1": 3, "max_iter": 2, "method": "psf-guarded", "seed": 5}),
        ("adaptation_machine", {"data": "toy", "C": 3.0, "labels_per_class": 0, "sources": ["near"]}),
        ("self_transfer", {"data": "synthetic-ratings", "n_users": 30, "n_epochs": 2, "r0": 3.25}),
    ],
)
def test_a_saved_run_reopens_and_gives_its_settings_back(page, query):
    first = Tab(page, **query).run().view("Convergence")
    later = Tab("runs", runs=[1])
    assert later.charts == {title: first.charts[title] for title in later.charts} != {}
    later.click("Load its settings")
    assert later.page == page
    assert later.go(page).run().stage.run.settings == first.stage.run.settings


def test_runs_are_overlaid_renamed_and_deleted():
    tab = Tab("power_set", **SMALL, max_iter=2, follow=False).run().set("k1", 3).run().go("runs", runs=[1, 2])
    assert [line["name"] for line in tab.charts["Objective"]] == [
        "1: k1 · identical concepts: 20",
        "2: k1 · identical concepts: 3",
    ]
    tab.go("runs", runs=[1]).control("Name").set_value("**mine** ")
    assert tab.click("Save").control("Name").value == "**mine**"
    assert tab.go("glossary").go("runs", runs=[1, 2]).charts["Objective"][0]["name"] == "1: **mine**"
    tab.go("glossary").go("runs", runs=[1])
    assert "**mine**" in tab.tables[0]["Name"].tolist()
    tab.control("Name").set_value("typed, and then a click")
    assert tab.click("Delete 1").tables[0]["No."].tolist() == [2]


def test_an_exported_run_is_imported_and_a_damaged_one_gets_a_message():
    exported = export_run(record(SHORT).run, "from a friend")
    tab = Tab("runs").upload({"run.json": exported})
    assert tab.tables[0]["Name"].tolist() == ["from a friend"]
    assert len(tab.charts["Rescaled objective"][0]["x"]) == 4
    assert tab.more_charts
    damaged = json.loads(exported)
    del damaged["run"]["facts"]["sources"]
    assert "damaged" in tab.upload({"run.json": json.dumps(damaged).encode()}).text("error")
    assert tab.upload({"run.json": b"{"}).app.error


def test_in_a_classroom_visitors_see_only_their_own_runs_and_no_server_path(monkeypatch, tmp_path):
    RunStore().save(run_trial(SHORT).run)
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    one = Tab("data").upload({"secret.csv": csv(documents())}).go("power_set", method="psf", max_iter=2).run()
    assert one.go("runs").tables[0]["Data"].tolist() == ["secret"]
    other = Tab("runs", runs=[1])
    assert "No runs yet" in other.text()
    for page, query in [("power_set", {"data": "newsgroups"}), ("experiments", {"mode": "protocol"})]:
        assert str(tmp_path) not in other.go(page, **query).text()
        assert "Download" not in [button.label for button in other.app.button]
    assert "60" in other.go("experiments", seeds=50).text("error")


def test_on_community_cloud_the_pages_open_only_as_a_classroom(monkeypatch):
    tab = Tab("runs")
    monkeypatch.setattr("streamlit.runtime.context.ContextProxy.headers", {"Host": "lab.streamlit.app"})
    assert "TLCORE_CLASSROOM" in tab.refresh().text("error") and not tab.app.title
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    assert tab.refresh().app.title

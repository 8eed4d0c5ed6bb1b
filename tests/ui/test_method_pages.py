import os
from dataclasses import replace

import pandas as pd
import pytest

from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore import PSFMSTL
from tlcore.cli import main
from tlcore.data.builtin.newsgroups import paper_tasks
from tlcore.data.catalog import DATASETS
from tlcore.ui.navigation import PAGES

DATA_FOLDER = os.environ.get("TLCORE_DATA", "")  # before the fixtures hide it
SMALL_TEXT = {"data": "synthetic-text", "per_domain": 40, "max_iter": 6, "k1": 2, "k2": 2}
SMALL_RATINGS = {"data": "synthetic-ratings", "n_users": 30, "n_epochs": 3}


def test_every_page_opens_with_no_data_at_hand():
    tab = Tab()
    for page in PAGES:
        assert not tab.go(page).app.error
        assert tab.app.title


@pytest.mark.parametrize(
    ("page", "query", "own_views"),
    [
        ("power_set", SMALL_TEXT, {"Concepts", "Sources", "Try a document"}),
        ("power_set", {**SMALL_TEXT, "k1": 0, "subsets": "singles", "max_iter": 0}, {"Concepts"}),
        ("power_set", {**SMALL_TEXT, "method": "auto"}, {"The choice"}),
        ("power_set", {"data": "digits", "max_iter": 2, "sources": ["blurred"]}, {"Concepts"}),
        ("adaptation_machine", {"data": "toy", "form": "dense"}, {"Ranking"}),
        ("adaptation_machine", {"data": "digits", "trace": False, "sources": ["blurred"]}, {"Gallery"}),
        ("self_transfer", SMALL_RATINGS, {"Likely positive", "Recommendations", "Threshold"}),
        ("self_transfer", {**SMALL_RATINGS, "unlabeled_share": 0, "test_share": 0}, {"Threshold"}),
        ("self_transfer", {**SMALL_RATINGS, "r0": 9, "n_rounds": 1}, {"Threshold"}),
    ],
)
@pytest.mark.filterwarnings("ignore:r0")
def test_every_view_of_a_result_draws(page, query, own_views):
    tab = Tab(page, **query, run=1).finish()
    assert own_views <= set(tab.views)
    for name in tab.views:
        tab.view(name).finish()
        assert not tab.app.error
        assert tab.app.tabs[tab.views.index(name)].children


def test_the_page_a_link_the_class_and_the_command_are_one_psf_mstl(tmp_path):
    table = documents(blank=False)
    tab = (
        Tab("data").upload({"rows.csv": csv(table)}).go("power_set", target="new").set("Method", "psf").run()
    )
    page = tab.stage.trial
    linked = tab.go("power_set", method="psf", target="new", k1=20).run().stage.trial
    data = page.task.data
    model = PSFMSTL(target="new").fit(data.X, data.labels, data.domains)
    (tmp_path / "rows.csv").write_bytes(csv(table))
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "classify",
                str(tmp_path / "rows.csv"),
                "--method",
                "psf",
                "--target",
                "new",
                "--out",
                str(tmp_path / "out.csv"),
            ]
        )
    written = pd.read_csv(tmp_path / "out.csv")
    assert linked.run.history == page.run.history
    assert written["prediction"].tolist() == page.predictions.tolist()
    assert written.iloc[:, -2:].to_numpy() == pytest.approx(page.model.target_scores_, abs=1e-3)
    assert model.transduction_[page.task.target_rows].tolist() == page.predictions.tolist()


def test_the_bare_page_a_link_with_a_default_and_the_class_give_one_score():
    bare = Tab("power_set", data="synthetic-text", per_domain=40).finish()
    linked = Tab("power_set", data="synthetic-text", per_domain=40, k1=20).finish()
    task = bare.stage.trial.task
    model = PSFMSTL(target=task.target, random_state=0).fit(task.data.X, task.data.labels, task.data.domains)
    assert bare.stage.run.settings == linked.stage.run.settings
    assert model.target_scores_ == pytest.approx(bare.stage.trial.model.target_scores_)
    assert "Transfer helps" in bare.text("player") and "synthetic" in bare.text("player").lower()


def test_settings_live_in_the_url_and_outlive_a_page_switch():
    tab = Tab("power_set", data="synthetic-text", follow=False).set("k1", 7).set("Target", "tennis / biology")
    assert tab.query == {
        "data": "synthetic-text",
        "follow": "false",
        "k1": "7",
        "target": "tennis / biology",
    }
    assert tab.go("glossary").go("power_set").control("k1").value == 7
    assert Tab("power_set", **tab.query).control("Target").value == "tennis / biology"
    assert "tennis / biology" not in tab.control("Sources").value


@pytest.mark.parametrize(
    "query",
    [
        {"k1": -1},
        {"k1": "many"},
        {"data": "nowhere"},
        {"target": "x"},
        {"sources": [1]},
        {"seed": 1e30},
        {"class_prior": {"a": 1}},
    ],
)
def test_a_bad_link_gets_a_message_and_the_default(query):
    tab = Tab("power_set", **query, follow=False)
    assert next(iter(query)) in tab.text("warning")
    assert tab.query == {"data": tab.control("Data").value, "follow": "false"}


@pytest.mark.parametrize(
    ("page", "query", "message"),
    [
        ("power_set", {"k1": 0, "k2": 0}, "at least one concept"),
        ("power_set", {"sources": []}, "at least one source"),
        ("power_set", {"labels_per_class": 1000}, "no target row to score"),
        ("self_transfer", {**SMALL_RATINGS, "learning_rate": 9}, "diverged"),
        ("self_transfer", {"test_share": 0.9}, "no labelled rating"),
    ],
)
def test_a_bad_choice_gets_a_message_beside_its_control(page, query, message):
    tab = Tab(page, **query, run=1).finish()
    assert message in tab.text("error")
    assert len(tab.app.sidebar.error) == 1


def test_a_missing_data_set_is_offered_with_its_terms_and_its_place():
    tab = Tab("power_set", data="newsgroups")
    assert "Ken Lang" in tab.text("markdown")
    assert "20news-bydate.tar.gz" in tab.text("error")
    assert tab.control("Run").disabled
    assert not tab.control("Download").disabled


def test_a_result_says_when_the_controls_have_changed():
    tab = Tab("power_set", **SMALL_TEXT, follow=False).run()
    assert "have changed" not in tab.text()
    assert "have changed" in tab.set("k1", 3).text()
    assert "identical concepts: 2;" in tab.text("player")


def test_a_removed_source_stays_out_when_the_target_changes():
    tab = Tab("power_set", **SMALL_TEXT, follow=False)
    (first, removed, third), target = tab.control("Sources").value, tab.control("Target").value
    tab.set("Sources", [first, third]).set("Target", first)
    assert tab.control("Sources").value == [third, target]
    assert removed not in tab.set("Target", target).control("Sources").value


def test_a_task_of_the_paper_sets_the_groups_the_target_and_the_sources(real_data, monkeypatch):
    monkeypatch.setenv("TLCORE_DATA", DATA_FOLDER)
    real_data("20news-bydate.tar.gz")
    tab = Tab("power_set", data="newsgroups", per_group=20, follow=False)
    tab.set("Sources", tab.control("Sources").value[:2]).set("Go to a task of the paper", 50)
    groups, target = paper_tasks()[50]
    assert [tab.control(f"Groups of class {number}").value for number in (1, 2)] == list(map(list, groups))
    assert (tab.control("Target").value, len(tab.control("Sources").value)) == (target, 3)


def test_a_changed_download_can_be_taken_unchecked(served, monkeypatch):
    file = served("/whole", "0" * 64)
    monkeypatch.setitem(DATASETS, "ml-latest-small", replace(DATASETS["ml-latest-small"], file=file))
    tab = Tab("self_transfer", data="ml-latest-small")
    tab.control("Download").click()
    assert "new edition" in tab.refresh().text("error")
    tab.click("Download the changed file")
    assert file.path().exists()


def test_a_typed_document_is_explained():
    tab = Tab("power_set", **SMALL_TEXT).finish().view("Try a document")
    tab.control("A new document").set_value("the coach and the team won the league")
    tab.control("Classify").click()
    assert "**Prediction: sport.**" in tab.view("Try a document").text()
    assert max(map(abs, tab.charts["Words for and against sport"][0]["x"])) == 1


def test_an_unwritable_folder_costs_a_warning_and_not_the_result(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TLCORE_HOME", str(tmp_path / "file" / "home"))
    tab = Tab("power_set", **SMALL_TEXT).run()
    assert "not saved" in tab.text("warning")
    assert len(tab.charts["Rescaled objective"][0]["x"]) == 7
    assert tab.go("runs").app.title

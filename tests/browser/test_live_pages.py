import re

from playwright.sync_api import expect

from tests.browser.lab import Server, Tab

SMALL = {"data": "synthetic-text", "per_domain": 40, "max_iter": 5, "pace": "full"}


def number(text):
    return float(text.rstrip("%"))


def test_the_power_set_grows_live_on_newsgroups_through_a_page_switch(tab, real_data):
    real_data("20news-bydate.tar.gz")
    tab.open("power_set", pace="slow").click("Run").sees("on 20 Newsgroups")
    objective = "Rescaled objective"
    tab.points(objective, 3)
    paused = tab.click("Pause").sees("Resume").idle().points(objective)
    assert tab.click("Step").points(objective, paused + 1) < 101
    assert tab.click("Resume").points(objective, paused + 4) < 101
    tab.go("Home").go("Power set").choose("Full pace", "Pace")
    tab.sees("Finished").sees("Transfer helps")
    assert tab.points(objective, 101) == 101
    assert tab.points("Accuracy by subset", trace=1) == 7
    assert number(tab.metric("Target accuracy")) > number(tab.metric("No transfer")) + 5
    for name, text in [
        ("Concepts", "Alike concepts"),
        ("Sources", "Shapley"),
        ("Scores", "no method saw"),
    ] * 2:
        tab.view(name).sees(text)


def test_self_transfer_runs_to_the_end_on_movielens_and_a_stopped_run_keeps_its_result(tab, real_data):
    real_data("ml-latest-small.zip")
    tab.open("self_transfer", pace="slow").click("Run").sees("on MovieLens")
    early = tab.points("Test RMSE")
    tab.points("Test RMSE", early + 2)
    tab.click("Stop").sees("Stopped. Replay")
    assert early < tab.points("Test RMSE") < 150
    assert len(tab.view("Recommendations").download("Download 10 for each of 610")) == 6100

    tab.open("self_transfer", pace="fast").click("Run").sees("Finished")
    assert tab.points("Objective (Eq. 2)", 150) == 150
    assert number(tab.metric("Test RMSE")) < number(tab.metric("SVD++"))
    assert tab.download("likely-positive items")["title"].str.contains(r"\(\d{4}\)").mean() > 0.99


def test_the_adaptation_machine_and_a_comparison_on_text(tab, real_data):
    real_data("20news-bydate.tar.gz")
    tab.open("adaptation_machine", data="newsgroups", pace="full").click("Run").sees("Finished")
    assert tab.points("Weights: 3 of 3") == 3
    assert tab.view("Ranking").points("Precision and recall", trace=3)
    tab.open("experiments", data="newsgroups", methods=["psf", "dam"], seeds=2, in_turn=False).click(
        "Run"
    ).sees("4 of 4 cells")
    assert tab.download("Download every cell")["method"].tolist() == ["psf", "dam"] * 2


def test_the_adaptation_machine_and_a_comparison_on_pictures(tab, real_data):
    real_data("office-caltech10-images.zip")
    pictures = {"data": "office-pictures", "classes": ["bike", "mug"], "labels_per_class": 3}
    tab.open("adaptation_machine", **pictures, pace="full").click("Run").sees("Finished")
    tab.view("Gallery").sees("ranked last")
    expect(tab.page.get_by_test_id("stImage").locator("img")).to_have_count(24)
    tab.open("experiments", **pictures, methods=["dam", "svm-t", "a-svm"], seeds=1, in_turn=False).click(
        "Run"
    ).sees("3 of 3 cells")
    assert tab.points("Accuracy: mean", 3) == 3


def test_settings_go_into_the_url(tab):
    k1 = tab.open("power_set", **SMALL).page.get_by_role("spinbutton", name=re.compile("^k1"))
    k1.fill("7")
    k1.press("Enter")
    expect(tab.page).to_have_url(re.compile("k1=7"))
    tab.page.reload()
    expect(k1).to_have_value("7")


def test_deep_links_open_on_a_cold_server_and_saved_runs_outlive_it(browser, tmp_path):
    with Server(tmp_path) as server, Tab(browser, server) as tab:
        for k1 in (2, 3):
            tab.open("power_set", **SMALL, k1=k1, run=1).sees(f"identical concepts: {k1};").sees(
                "Finished"
            ).sees("Scored on")
        tab.go("Home")
    under_a_proxy = Server(tmp_path, "--base-path", "lab", path="/lab")
    with under_a_proxy as server, Tab(browser, server) as tab:
        tab.open("runs", runs=[1, 2]).sees("Settings that differ")
        assert [tab.points("Rescaled objective", trace=trace) for trace in (0, 1)] == [6, 6]
        tab.sees("1: k1 · identical concepts: 2").sees("2: k1 · identical concepts: 3")

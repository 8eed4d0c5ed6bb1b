import re

from playwright.sync_api import expect

SMALL = {"data": "synthetic-text", "per_domain": 40, "max_iter": 5, "pace": "full"}


def number(text):
    return float(text.rstrip("%"))


def test_the_power_set_helps_on_newsgroups(tab, real_data):
    real_data("20news-bydate.tar.gz")
    tab.open("power_set", data="newsgroups", per_group=150, max_iter=30, pace="full", run=1)
    tab.sees("on 20 Newsgroups").finish().sees("Transfer helps")
    assert tab.points("Rescaled objective", 31) == 31
    assert tab.points("Accuracy by subset", trace=1) == 7
    assert number(tab.metric("Target accuracy")) > number(tab.metric("No transfer")) + 5
    for name, text in [
        ("Concepts", "Alike concepts"),
        ("Sources", "Shapley"),
        ("Scores", "no method saw"),
    ] * 2:
        tab.view(name).sees(text)


def test_a_long_fit_is_seen_live_through_a_page_switch_and_stop_keeps_its_result(tab):
    tab.open("self_transfer", data="synthetic-ratings", n_users=900, n_epochs=500, n_rounds=12, pace="full")
    tab.points("Test RMSE")
    counter = tab.player.locator(".counter")
    expect(counter).not_to_have_text(counter.inner_text())
    page = tab.go("Glossary").go("Self-transfer").page
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()  # Streamlit's header has one too
    tab.finish().sees("Stopped early")
    assert len(tab.view("Recommendations").download("Download 10 for each of 900")) == 9000


def test_self_transfer_beats_svd_on_movielens(tab, real_data):
    real_data("ml-latest-small.zip")
    tab.open("self_transfer", data="ml-latest-small", pace="full", run=1).sees("on MovieLens").finish()
    assert tab.points("Objective (Eq. 2)", 150) == 150
    assert number(tab.metric("Test RMSE")) < number(tab.metric("SVD++"))
    assert tab.download("likely-positive items")["title"].str.contains(r"\(\d{4}\)").mean() > 0.99
    assert len(tab.view("Recommendations").download("Download 10 for each of 610")) == 6100


def test_the_adaptation_machine_and_a_comparison_on_text(tab, real_data):
    real_data("20news-bydate.tar.gz")
    tab.open("adaptation_machine", data="newsgroups", per_group=50, pace="full", run=1).finish()
    assert tab.points("Weights: 3 of 3") == 3
    assert tab.view("Ranking").points("Precision and recall", trace=3)
    tab.open(
        "experiments", data="newsgroups", per_group=50, methods=["psf", "dam"], seeds=2, in_turn=False
    ).click("Run").sees("4 of 4 cells")
    assert tab.download("Download every cell")["method"].tolist() == ["psf", "dam"] * 2


def test_the_adaptation_machine_and_a_comparison_on_pictures(tab, real_data):
    real_data("office-caltech10-images.zip")
    pictures = {"data": "office-pictures", "classes": ["bike", "mug"], "labels_per_class": 3}
    tab.open("adaptation_machine", **pictures, pace="full", run=1).finish()
    tab.view("Gallery").sees("ranked last")
    expect(tab.page.get_by_test_id("stImage").locator("img")).to_have_count(24)
    tab.open("experiments", **pictures, methods=["dam", "svm-t", "a-svm"], seeds=1, in_turn=False).click(
        "Run"
    ).sees("3 of 3 cells")
    assert tab.points("Accuracy: mean", 3) == 3


def test_a_slider_reruns_the_page_and_a_reload_keeps_the_settings(tab):
    page = tab.open("power_set", **SMALL).finish().idle().page
    box = page.get_by_role("spinbutton", name=re.compile("^k1"))
    for k1 in (19, 18):
        page.get_by_role("slider", name=re.compile("^k1")).press("ArrowLeft")
        expect(box).to_have_value(str(k1))
        tab.sees(f"identical concepts: {k1};").sees("Last run:").finish().idle()
    assert page.url.endswith("data=synthetic-text&per_domain=40&max_iter=5&pace=full&k1=18")
    assert tab.points("Rescaled objective", trace=1) == 6
    box.fill("7")
    box.press("Enter")
    expect(page).to_have_url(re.compile("k1=7"))
    page.reload()
    expect(box).to_have_value("7")
    with page.expect_download() as download:
        tab.sees("identical concepts: 7;").finish().idle().click("Save as a file")
    assert "identical concepts: 7;" in download.value.path().read_text("utf-8")

"""What only a browser shows: sizes, colours, overlaps, and the order of events."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Tab
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import RunStore

SMALL = {"data": "synthetic-text", "per_domain": 40, "max_iter": 3, "pace": "full", "run": 1}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
FAINT_WORDS = Path(__file__).with_name("faint_words.js").read_text()
CUT_WORDS = """chart => {
    const whole = chart.getBoundingClientRect();
    const plot = chart.querySelector(".nsewdrag").getBoundingClientRect();
    return [...chart.querySelectorAll(".title, .xtitle, .ytitle, .bartext")].filter(words => {
        const { left, right, top, bottom } = words.getBoundingClientRect();
        const edge = words.matches(".bartext") ? plot.left : whole.left;
        return left < edge - 1 || right > whole.right + 1 || top < whole.top - 1 || bottom > whole.bottom + 1
            || (words.matches(".title") && bottom > plot.top + 1);
    }).map(words => words.textContent);
}"""


def test_a_renamed_run_stays_open_and_is_deleted(tab):
    RunStore(tab.server.home / "runs.sqlite").save(run_trial(RunSettings("toy", "coral")).run)
    tab.open("runs").choose("CORAL on", "Pick one run")
    tab.page.keyboard.press("Escape")
    name = tab.idle().click("Rename").page.get_by_role("textbox", name="Name")
    name.fill("to go ")
    name.press("Enter")
    tab.sees(": to go").idle().click("Rename")
    expect(name).to_have_value("to go")
    tab.page.keyboard.press("Escape")
    tab.click("Delete").click("Delete 1 for good")
    expect(tab.page.get_by_text("to go")).to_have_count(0)
    assert "to go" not in RunStore(tab.server.home / "runs.sqlite").list()["name"].tolist()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_words_have_contrast_and_no_toolbar_covers_the_tabs(browser, server, theme):
    with Tab(browser, server, color_scheme=theme) as tab:
        caption = tab.open("data").page.get_by_test_id("stCaptionContainer").first
        expect(caption).to_have_css("opacity", "0.8")  # our style has arrived
        assert tab.page.evaluate(FAINT_WORDS) == []
        tab.open("power_set", **SMALL).finish().sees("Scored on").idle()
        assert tab.page.evaluate(FAINT_WORDS) == []
        table = tab.page.get_by_test_id("stDataFrame").first
        table.hover()
        tab.page.wait_for_timeout(500)  # the toolbar slides in
        bar = table.get_by_test_id("stElementToolbar").bounding_box()
        tabs = tab.page.get_by_role("tablist").bounding_box()
        assert bar["y"] >= tabs["y"] + tabs["height"]


def test_on_a_phone_titles_and_numbers_are_whole_and_nothing_covers_the_tabs(browser, server):
    with Tab(browser, server, **PHONE) as tab:
        tab.open("adaptation_machine", data="digits", sources=["blurred"], view="Ranking", pace="full", run=1)
        tab.finish().points("Average precision")
        numbers = tab.page.locator('[aria-label^="Average precision"] .bartext')
        expect(numbers).to_have_count(40)
        assert min(numbers.evaluate_all("all => all.map(each => each.getBoundingClientRect().height)")) >= 11
        for chart in tab.page.locator(".tlcore-chart:has(.nsewdrag)").all():
            assert chart.evaluate(CUT_WORDS) == []

        tab.view("Scores").sees("Scored on").page.get_by_test_id("stDataFrame").first.tap()
        expect(tab.page.get_by_test_id("stDataFrame").get_by_test_id("stElementToolbar").first).to_be_hidden()

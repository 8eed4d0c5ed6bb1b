import re

from playwright.sync_api import expect

from tests.browser.lab import Tab
from tlcore.course.contents import TITLES, load_chapter

DRAWN = "[...document.querySelectorAll('.tlcore-chart[role=figure]')].filter(box => box.data).length > 0"


def test_the_whole_course_by_keyboard(tab):
    page = tab.open("course").page
    for key, title in TITLES.items():
        chapter = load_chapter(key)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        tab.sees(chapter.question).idle().button(chapter.options[chapter.answer]).press("Enter")
        tab.sees("Right.").sees(chapter.takeaway.replace("**", "")).idle()
        page.wait_for_function(DRAWN)
        expect(page.locator(".st-key-reveal")).to_be_in_viewport(ratio=0.9)
        expect(page).to_have_url(re.compile(f"chapter={key}&answer={chapter.answer}"))
        page.keyboard.press("n")
    page.keyboard.press("b")
    tab.sees(list(TITLES.values())[-2]).sees("Right.")


def test_a_chapter_on_a_dark_phone_follows_its_slider_and_leads_to_the_full_page_and_back(browser, server):
    with Tab(
        browser, server, viewport={"width": 390, "height": 800}, has_touch=True, color_scheme="dark"
    ) as tab:
        page = tab.open("course", chapter="source-weights").sees("has 33% of the weight").page
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
        page.get_by_role("slider").first.press("ArrowRight")
        expect(page).to_have_url(re.compile("beta=3"))
        link = page.get_by_role("link", name="Open these settings")
        expect(link).to_have_attribute("href", re.compile("beta=3"))  # it is redrawn after the URL changes
        link.click()
        tab.finish().idle()
        expect(page).to_have_url(re.compile("beta=3"))
        page.reload()
        page.get_by_role("link", name="Back to the chapter").click()
        tab.sees("Raise β until").idle()
        expect(page).to_have_url(re.compile("beta=3"))
        page.locator(".tlcore-chart[role=figure]").last.scroll_into_view_if_needed()
        expect(page.get_by_text("β · source selectivity")).to_be_in_viewport()
        ground = page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")
        expect(page.locator(":has(> .st-key-pinned)")).to_have_css("background-color", ground)


def test_the_browsers_back_undoes_one_move_at_a_time_and_leaves_a_full_page_at_once(tab):
    page = tab.open().click("Start the course").sees("Let nine in ten").idle().page
    tab.click("It falls everywhere").sees("Not quite").idle()
    page.get_by_role("link", name="Open these settings").click()
    tab.finish().idle()
    page.go_back()
    tab.sees("Not quite").idle().click("Next").sees("Which shift leaves no trace").idle()
    page.go_back()
    tab.sees("Not quite").idle()
    page.go_back()
    expect(page.get_by_text("Not quite")).to_have_count(0)
    page.go_back()
    tab.sees("Start the course")


def test_the_playground_adds_a_point_where_a_click_or_a_tap_fell_and_takes_every_quick_click(browser, server):
    with Tab(browser, server, has_touch=True) as tab:
        tab.open("playground").points("DAM")
        plot = tab.page.locator(".tlcore-chart[aria-label^=DAM] .nsewdrag")
        box = plot.bounding_box()
        for gesture in (plot.click, plot.tap):
            gesture(position={"x": 0.9 * box["width"], "y": 0.25 * box["height"]})
            tab.sees("ringed points (1)")
            expect(tab.page).to_have_url(re.compile(r"edits=.*Target%22%2C2\.[12]\d?%2C0\.[89]\d?%2C.*blue"))
            tab.click("Undo").sees("ringed points (0)").idle()
        box = plot.bounding_box()
        for number in range(12):
            tab.page.mouse.click(box["x"] + 20 + 15 * number, box["y"] + 20, delay=20)
            tab.page.wait_for_timeout(10 * number)
        tab.sees("ringed points (12)").click("Undo").sees("ringed points (11)")

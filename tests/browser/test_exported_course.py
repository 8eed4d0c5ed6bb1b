"""The exported course and an exploration, from a disk with the network off."""

import json

import pytest
from playwright.sync_api import expect

import tlcore
from tests.browser.lab import Tab
from tlcore.course.contents import TITLES, load_chapter
from tlcore.course.site import as_html, export_course

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CHARTS = "[...document.querySelectorAll('.tlcore-chart')]"
HAS_DRAWN = f"""figures => {CHARTS}.length === figures.length
    && {CHARTS}.every((box, at) => box.drawn?.startsWith(figures[at]))"""
AS_TEXT = "html => Object.assign(document.createElement('div'), { innerHTML: html }).textContent"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return export_course(tmp_path_factory.mktemp("export") / "site", most_positions=2).as_uri()


def shows(page, chapter, position):
    """Check for the figures and sentences of the scene that the server's page draws at that position."""
    scene = chapter.scene(**{slider.name: getattr(slider, position) for slider in chapter.sliders})
    expect(page.locator(".reading")).to_have_text(page.evaluate(AS_TEXT, as_html(scene.reading)))
    figures = [figure.to_json(validate=False) for column in scene.columns for figure in column]
    page.wait_for_function(HAS_DRAWN, arg=figures)


def test_every_chapter_can_be_answered_on_a_phone(browser, course):
    with Tab(browser, offline=True, **PHONE) as tab:
        page = tab.page
        page.goto(course)
        page.get_by_role("link", name=next(iter(TITLES.values()))).last.click()
        for number, (key, title) in enumerate(TITLES.items(), start=1):
            chapter = load_chapter(key)
            expect(page.get_by_role("heading", level=1)).to_have_text(title)
            shows(page, chapter, "start")
            chosen = number % len(chapter.options)
            page.locator(".option").nth(chosen).click()
            expect(page.locator(".outcome")).to_contain_text(
                "Right." if chosen == chapter.answer else "Not quite."
            )
            expect(page.locator(".why")).to_contain_text(
                page.evaluate(AS_TEXT, as_html(chapter.takeaway)).strip()
            )
            shows(page, chapter, "reveal")
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            assert "$" not in page.locator("main").inner_text()
            if number < len(TITLES):
                page.get_by_role("link", name="Next chapter").click()

        page.get_by_role("slider").first.fill("0")  # a link to this very moment
        reading = page.locator(".reading").inner_text()
        page.reload()
        expect(page.locator(".reading")).to_have_text(reading)
        expect(page.locator(".why")).not_to_be_empty()
        page.get_by_role("link", name="Glossary").click()
        tab.sees("Negative transfer")
        page.go_back()
        expect(page.locator(".reading")).to_have_text(reading)


def test_an_explorations_sliders_give_each_runs_score(offline, tmp_path):
    small = {"data": "synthetic-text", "per_domain": 40, "max_iter": 6, "distraction": 0.3, "k2": 2}
    tlcore.explore("psf", k1=[0, 3], seed=range(2), **small).save(tmp_path / "grid.html")
    page = offline.open_file(tmp_path / "grid.html").page
    expect(offline.player).to_have_attribute("data-step", "6")
    for k1, seed in [(3, 0), (3, 1), (0, 1)]:
        page.get_by_label("k1").fill(str(min(k1, 1)))
        page.get_by_label("Seed", exact=True).fill(str(seed))
        run = tlcore.run("psf", k1=k1, seed=seed, **small)
        assert offline.metric("Target accuracy") == f"{run.scores['psf']['accuracy']:.1%}"
        curve = json.loads(run.figures()["objective"].to_json())["data"][0]["y"]
        page.wait_for_function(
            f"last => {CHARTS}.some(box => box.data?.[0].y?.at(-1) === last)", arg=curve[-1]
        )

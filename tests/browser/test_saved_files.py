"""A run that has left the server: as a file on a disk with the network off, and in a notebook's frame."""

import pytest
from playwright.sync_api import expect

import tlcore
from tests.user_files import csv, documents
from tlcore.data.readers import read_domains, read_table

TEXT = {"data": "synthetic-text", "per_domain": 40, "max_iter": 8, "k1": 2, "k2": 2}
PAPERS = {
    "psf": (TEXT, "Target accuracy", "accuracy", "{:.1%}"),
    "dam": ({"data": "toy", "labels_per_class": 3}, "Target accuracy", "accuracy", "{:.1%}"),
    "stl": ({"data": "synthetic-ratings", "n_users": 40, "n_epochs": 3}, "Test RMSE", "rmse", "{:.4f}"),
}
# For each chart with a growing curve, the x up to which it is uncovered, less the dot's 3 pixels.
UNCOVERED = """() => [...document.querySelectorAll(".figures .tlcore-chart")]
    .filter(box => box.data.some(trace => trace.meta?.grows))
    .map(box => box._fullLayout.xaxis.p2c(box.querySelector(`[id^=tlcore-] rect`).getAttribute("width") - 23))
"""
DRAWN = "[...document.querySelectorAll('.figures .tlcore-chart')].every(box => box.drawn)"
MARKUP = '</script><img src=x onerror="window.ran=1">{x}'


@pytest.mark.parametrize("method", PAPERS)
def test_a_papers_method_plays_from_disk_and_its_charts_and_headline_move_together(offline, method, tmp_path):
    settings, label, measure, shown = PAPERS[method]
    run = tlcore.run(method, **settings)
    run.save(tmp_path / "run.html")
    history = run.history_table()
    tab = offline.open_file(tmp_path / "run.html")
    scrubber = tab.page.get_by_role("slider")
    last = len(history) - 1

    def is_at(step):
        expect(tab.player).to_have_attribute("data-step", str(step))
        assert tab.metric(label) == shown.format(history[measure][step])
        if step < last:
            ends = tab.page.evaluate(UNCOVERED)
            assert ends and ends == pytest.approx([history["iteration"][step]] * len(ends), abs=0.1)

    tab.page.wait_for_function(DRAWN)
    scrubber.fill("2")
    is_at(2)
    tab.click("Step")
    is_at(3)
    tab.click("Back")
    is_at(2)
    scrubber.press("ArrowRight")
    is_at(3)
    scrubber.press("ArrowLeft")
    is_at(2)
    assert not tab.player.locator(".verdict :is(.good, .bad)").count()

    tab.page.clock.install()  # from here on, the test says when time passes
    tab.page.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 1000)
    tab.page.get_by_label("Pace").select_option("slow")
    tab.click("Play")
    while tab.step == 2:
        tab.page.clock.run_for(20)
    paused = tab.click("Pause").step
    tab.page.clock.run_for(1000)
    assert 2 < paused < last
    is_at(paused)

    tab.page.get_by_label("Pace").select_option("full")
    scrubber.press("Space")
    tab.page.clock.run_for(100)
    is_at(last)
    expect(tab.button("Play")).to_be_visible()
    expect(tab.player.locator(".verdict b:not(:empty)").first).to_be_visible()


@pytest.mark.filterwarnings("ignore:The file holds")
def test_a_users_text_stays_text_in_the_file(offline, tmp_path):
    table = documents(blank=False).replace(
        {"sport": MARKUP, "first": MARKUP, "new": f"<!--<script> {MARKUP}"}
    )
    data = read_domains([read_table(csv(table), "<img src=x>.csv")])
    tlcore.run("psf", data, target=data.domain_names[-1], max_iter=2, k1=2, k2=2).save(tmp_path / "run.html")
    tab = offline.open_file(tmp_path / "run.html").finish().sees(MARKUP)
    tab.page.get_by_text("More charts").click()
    tab.points("Sources ○")
    expect(tab.page.locator(".legendtext").filter(has_text="<img").first).to_be_visible()
    assert not tab.page.locator("img").count() and not tab.page.evaluate("window.ran")


def test_a_notebooks_output_plays_in_its_frame(offline):
    offline.page.set_content(tlcore.run("psf", **TEXT)._repr_html_())
    frame = offline.page.frame_locator("iframe")
    expect(frame.get_by_text("Iteration 8 of 8")).to_be_visible()
    expect(frame.locator(".figures .tlcore-chart:has(.nsewdrag)")).to_have_count(5)


def test_a_dot_a_line_and_the_keyboard_each_open_a_row_whose_pushes_follow_the_step(offline, tmp_path):
    run = tlcore.run("psf", **TEXT | {"max_iter": 30, "distraction": 0.3})
    run.save(tmp_path / "run.html")
    page = offline.open_file(tmp_path / "run.html").page
    page.wait_for_function(DRAWN)
    page.get_by_role("slider").fill("30")
    rows = page.get_by_label("Row to follow")
    dots, lines = page.locator(".pickable").all()
    page.wait_for_timeout(100)  # for the dots' move
    dot = dots.locator(".scatterlayer .trace").nth(1).locator(".point").nth(7).bounding_box()
    page.mouse.click(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    expect(rows).to_have_value("7")
    expect(page.locator(".push").first).to_have_text(run.explain(7).words.index[0])
    last = page.locator(".push").evaluate_all("bars => bars.map(bar => bar.style.cssText)")
    page.get_by_role("slider").fill("2")
    assert page.locator(".push").evaluate_all("bars => bars.map(bar => bar.style.cssText)") != last

    first, second = rows.evaluate("list => [1, 2].map(at => list.options[at].value)")
    lines.locator(".nsewdrag").click(position={"x": 20, "y": 1}, force=True)
    expect(rows).to_have_value(first)
    rows.press("ArrowDown")
    expect(rows).to_have_value(second)
    expect(page.locator(".row-panel")).to_contain_text(f"This run says {run.changes()['last'][int(second)]}")

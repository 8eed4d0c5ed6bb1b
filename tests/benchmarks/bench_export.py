"""The whole course as static files: the export, and then each chapter from a disk in headless Chromium.

A chapter opens in a new tab, which has loaded nothing yet. A slider's time runs until its charts are drawn.
"""

import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import check, report
from tests.browser.lab import CHROMIUM, Tab, chromium
from tlcore.course.contents import TITLES
from tlcore.course.site import export_course

CHARTS = "[...document.querySelectorAll('.tlcore-chart')]"
DRAWN = f"{CHARTS}.length && {CHARTS}.every(box => box.drawn)"
# The median seconds of five moves of the first slider. Charts are drawn before the next frame but one.
MOVES = """async () => {
    const slider = document.querySelector(".slider input");
    const times = [];
    for (let move = 0; move < 5; move++) {
        slider.value = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
        const start = performance.now();
        slider.dispatchEvent(new Event("input"));
        do await new Promise(requestAnimationFrame); while (!(DRAWN));
        await new Promise(requestAnimationFrame);
        times.push((performance.now() - start) / 1000);
    }
    return times.sort((a, b) => a - b)[2];
}""".replace("DRAWN", DRAWN)


def chapter_seconds(browser, page, key):
    with Tab(browser, offline=True) as tab:
        start = time.perf_counter()
        tab.page.goto(f"{page.as_uri()}#chapter={key}")
        tab.page.wait_for_function(DRAWN)
        return time.perf_counter() - start, tab.page.evaluate(MOVES)


def main():
    if CHROMIUM is None:
        raise FileNotFoundError("Chromium is not on the PATH.")
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        page = export_course(Path(folder))
        minutes = (time.perf_counter() - start) / 60
        megabytes = sum(path.stat().st_size for path in Path(folder).rglob("*.*")) / 2**20
        with chromium() as browser:
            opens, moves = zip(*(chapter_seconds(browser, page, key) for key in TITLES), strict=True)
    report("Exporting the whole course", f"{minutes:.1f} minutes, {megabytes:.0f} MB")
    check("The export [under 10 minutes]", f"{minutes:.1f} minutes", minutes < 10)
    check("Its size [under 40 MB]", f"{megabytes:.0f} MB", megabytes < 40)
    check("The slowest chapter opens [within 3 s]", f"{max(opens):.1f} s", max(opens) <= 3)
    check("The slowest chapter's slider answers [within 0.2 s]", f"{max(moves):.2f} s", max(moves) <= 0.2)

"""Takes the pictures of the README and the docs, in a real browser: `python -m tests.pictures`."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import tlcore
from tests.browser.lab import ROOT, Server, Tab, chromium
from tlcore.course.contents import load_chapter
from tlcore.course.site import export_course

FOLDER = ROOT / "docs" / "pictures"
WINDOW = {"width": 1100, "height": 900}
MARGIN = 16
STEPS = [*range(40), *range(40, 101, 5)]  # little moves in the later ones
FRAME_MS = 130
PAUSE_MS = 2500  # on the first and the last frame
CHAPTER = "negative-transfer"


def picture_of(tab, part, last):
    """A part of the page, down to the end of its element `last`."""
    part.locator(".main-svg").first.wait_for()
    tab.page.evaluate("document.activeElement.blur()")
    tab.page.wait_for_timeout(500)  # for Plotly to draw
    picture = Image.open(io.BytesIO(part.screenshot())).convert("RGB")
    box = part.locator(last).first.bounding_box()
    bottom = round(box["y"] + box["height"] - part.bounding_box()["y"])
    return ImageOps.expand(picture.crop((0, 0, picture.width, bottom)), MARGIN, "white")


def player_at(tab, step):
    tab.player.get_by_role("slider").fill(str(step))
    return picture_of(tab, tab.player, ".row-panel")


def a_run(tab, folder):
    tlcore.run("psf").save(folder / "run.html")
    tab.open_file(folder / "run.html")
    # The sentences come and go, and would move the charts.
    tab.page.add_style_tag(content=".tlcore-player .words { flex-basis: 100%; min-height: 4em; }")
    frames = [player_at(tab, step) for step in STEPS]
    durations = [PAUSE_MS, *[FRAME_MS] * (len(frames) - 2), PAUSE_MS]
    frames[0].save(FOLDER / "run.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    tab.page.get_by_label("Row to follow").select_option(index=1)
    player_at(tab, STEPS[-1]).save(FOLDER / "one-row.png", optimize=True)


def a_chapter(tab, folder):
    site = export_course(folder / "site", "practice")
    tab.page.set_viewport_size(WINDOW | {"width": 1400})
    tab.page.goto(f"{site.as_uri()}#chapter={CHAPTER}")
    tab.page.locator(".option").nth(load_chapter(CHAPTER).answer).click()
    picture_of(tab, tab.page.locator("main"), ".why").save(FOLDER / "chapter.png", optimize=True)


def a_verdict(tab):
    sources = ["football / astronomy"]
    settings = {"data": "synthetic-text", "sources": sources, "k1": 2, "k2": 2, "n_init": 8}
    tab.open("power_set", **settings).finish().view("Convergence").idle()
    panel = tab.page.get_by_role("tabpanel").locator("visible=true")
    picture_of(tab, panel, ".tlcore-chart").save(FOLDER / "convergence.png", optimize=True)


def main():
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for take in (a_run, a_chapter):
            with Tab(browser, viewport=WINDOW) as tab:
                take(tab, Path(folder))
        with Server(folder) as server, Tab(browser, server, viewport={"width": 1500, "height": 2200}) as tab:
            a_verdict(tab)


if __name__ == "__main__":
    main()

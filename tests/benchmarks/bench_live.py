"""How soon the lab answers in headless Chromium, and what a viewer costs the server. Medians of three tries.

The run is PSF-MSTL with its default settings. A viewer of 20 Newsgroups stays until the subsets have been
trained alone. The server has loaded its libraries, kernels and data, and each first viewer has another
target. A fresh install is a new server with no compiled kernels.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median
from unittest.mock import patch

import psutil

from tests.benchmarks.measure import best_time, check, report
from tests.browser.lab import CHROMIUM, Server, Tab, chromium
from tlcore.data.catalog import load_dataset

REPEATS = 3
PLAYER = "document.querySelector('.tlcore-player')?.player"
DRAWN = f"{PLAYER}?.charts.size && [...{PLAYER}.charts.values()].every(chart => chart.box.drawn)"
PLAYING = f"{DRAWN} && {PLAYER}.step > 0"
WHOLE = f"{DRAWN} && !{PLAYER}.status.textContent"
# A new step at every frame, through the scrubber. Each time runs until that step has been painted.
FRAME_SECONDS = f"""async () => {{
    const player = {PLAYER}, seconds = [];
    await player.drawing;
    for (let step = 0; step <= player.last; step++) {{
        const start = performance.now();
        player.scrubber.value = step;
        player.scrubber.dispatchEvent(new Event("input"));
        await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)));
        seconds.push((performance.now() - start) / 1000);
    }}
    return seconds;
}}"""
FRAMES_A_SECOND = f"""async () => {{
    const player = {PLAYER}, shown = new Set(), start = performance.now();
    player.hold(0);
    player.play(true);
    while (player.isPlaying) {{
        await new Promise(requestAnimationFrame);
        shown.add(player.step);
    }}
    return 1000 * shown.size / (performance.now() - start);
}}"""


def within(label, times, most):
    report(label, f"{median(times):.2f} s")
    check(f"{label} (within {most:g} s)", f"{median(times):.3f} s", median(times) <= most)


def settled_seconds(server):
    """The server's processor time so far, once it has come to rest."""
    process = psutil.Process(server.process.pid)
    while process.cpu_percent(0.5) > 2:
        pass
    return sum(process.cpu_times()[:2])


def viewer_seconds(tab, target):
    before = settled_seconds(tab.server)
    tab.open("power_set", data="newsgroups", target=target).page.wait_for_function(WHOLE)
    return settled_seconds(tab.server) - before


def viewers(tab):
    targets = load_dataset("newsgroups").domain_names[:REPEATS]
    firsts = [viewer_seconds(tab, target) for target in targets]
    within("Processor time for the first viewer of a newsgroup run", firsts, 4)
    within("Processor time for one more viewer", [viewer_seconds(tab, target) for target in targets], 0.3)


def playing(tab):
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", lambda message: sent.append(message)))
    tab.page.on("request", lambda request: sent.append(request))
    tab.open("power_set", data="newsgroups").page.wait_for_function(f"{WHOLE} && !{PLAYER}.isPlaying")
    tab.idle()
    sent.clear()
    rate = median(tab.page.evaluate(FRAMES_A_SECOND) for _ in range(REPEATS))
    check("Frames a second on 20 Newsgroups, at the normal pace (25 or more)", f"{rate:.0f}", rate >= 25)
    step = median(tab.page.evaluate(FRAME_SECONDS))
    check("A step of the scrubber (within 0.05 s)", f"{step:.3f} s", step <= 0.05)
    check("Messages to the server meanwhile (none)", len(sent), not sent)


def moved_slider_seconds(tab):
    tab.page.wait_for_function(WHOLE)
    settled_seconds(tab.server)
    last_run = tab.page.evaluate(f"{PLAYER}.id")
    tab.page.get_by_role("slider", name="k1").focus()
    start = time.perf_counter()
    tab.page.keyboard.press("ArrowLeft")
    tab.page.wait_for_function(f"last => {PLAYER}.id !== last && {PLAYING}", arg=last_run)
    return time.perf_counter() - start


def fresh_home_seconds(browser):
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, NUMBA_CACHE_DIR=home),
        Server(home) as server,
        Tab(browser, server) as tab,
    ):
        start = time.perf_counter()
        tab.open().page.wait_for_function(PLAYING)
        return time.perf_counter() - start


def main():
    command = [sys.executable, "-m", "tlcore", "--help"]
    helps = [
        best_time(lambda: subprocess.run(command, check=True, capture_output=True), 1) for _ in range(REPEATS)
    ]
    check("`tlcore --help` (within 0.5 s)", f"{median(helps):.3f} s", median(helps) <= 0.5)
    if CHROMIUM is None:
        raise FileNotFoundError("Chromium is not on the PATH.")
    with chromium() as browser:
        with tempfile.TemporaryDirectory() as home, Server(home) as server, Tab(browser, server) as tab:
            tab.open("power_set", data="demo-text")
            moves = [moved_slider_seconds(tab) for _ in range(REPEATS)]
            within("The new run after a moved slider, on the demonstration data", moves, 1)
            viewers(tab)
            playing(tab)
        within("Home plays on a fresh install", [fresh_home_seconds(browser) for _ in range(REPEATS)], 5)

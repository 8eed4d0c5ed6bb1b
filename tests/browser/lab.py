"""A real server, and a tab of a real browser on it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pandas as pd
from playwright.sync_api import TimeoutError as NotInTime
from playwright.sync_api import expect, sync_playwright

from tlcore.ui.navigation import MENUS, PAGES, query_for

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = float(os.environ.get("TLCORE_TEST_PATIENCE", 120))  # seconds
TO_THE_END = """player => {
    const scrubber = player.querySelector("input[type=range]");
    scrubber.value = scrubber.max;
    scrubber.dispatchEvent(new Event("input"));
}"""


class Server:
    def __init__(
        self, home, *flags, command=(sys.executable, "-m", "tlcore"), folder=ROOT, path="", plain=False
    ):
        """`plain` starts it with `streamlit run`, and not with our command."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.home = Path(home)
        self.url = f"http://localhost:{self.port}{path}"
        self._log = self.home / f"{self.port}.log"
        start = [*command, "app", "--no-browser", "--port"]
        if plain:
            start = [
                sys.executable,
                "-m",
                "streamlit",
                "run",
                "app.py",
                "--server.headless=true",
                "--server.port",
            ]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*start, str(self.port), *flags],
                cwd=folder,
                env={**os.environ, "TLCORE_HOME": str(home)},
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self.url}/_stcore/health"):
                return self
            time.sleep(0.1)
        self.__exit__()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@contextmanager
def chromium():
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@cache
def _profile(browser, options):
    """Tabs with equal options share a cache, since loading the scripts is most of a page's cost."""
    return browser.new_context(**json.loads(options))


class Tab:
    """On closing, fails if a script raised or a request left the server. A saved file needs no server."""

    def __init__(self, browser, server=None, **options):
        self.server = server
        self._faults = []
        options = {"viewport": {"width": 1366, "height": 768}, **options}
        # A file has nothing to cache, and its test may stop the clock, which a profile's tabs share.
        page = _profile(browser, json.dumps(options)).new_page() if server else browser.new_page(**options)
        self.page = page
        self.player = page.locator(".tlcore-player")
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self._faults.append(error))
        page.on("request", self._check_request)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.page.close()
        assert failure or not self._faults, self._faults
        assert failure or not self.server or "Traceback" not in self.server.log, self.server.log

    def _check_request(self, request):
        is_ours = self.server and request.url.startswith(f"http://localhost:{self.server.port}/")
        if request.url.startswith("http") and not is_ours:
            self._faults.append(request.url)

    def open(self, name="", **query):
        self.page.goto(f"{self.server.url}/{name}?{urlencode(query_for(query))}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        return self.idle()

    def open_file(self, path):
        self.page.goto(path.as_uri())
        expect(self.player).to_be_visible()
        return self

    def idle(self):
        self.page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]")
        return self

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button").filter(has=self.page.get_by_text(name, exact=True)).first

    def click(self, name):
        self.button(name).click()
        return self

    def choose(self, option, label=None):
        """Opens the list again if a rerun or a scroll closes it before the click."""
        box, deadline = self.page.get_by_role("combobox", name=label).first, time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if box.get_attribute("aria-expanded") != "true":
                box.click()
            with suppress(NotInTime):
                self.page.get_by_role("option").filter(has_text=option).first.click(timeout=5000)
                return self
        raise AssertionError(f"The list has no {option}.")

    def go(self, title):
        for menu, names in MENUS.items():
            if title in [PAGES[name][0] for name in names]:
                self.page.get_by_test_id("stTopNavSection").filter(has_text=menu).locator(
                    "visible=true"
                ).first.click()
        links = self.page.locator("[data-testid=stTopNavLink], [data-testid=stTopNavDropdownLink]")
        links.filter(has_text=title).locator("visible=true").first.click()
        expect(self.page).to_have_title(f"{title} · Transfer Lab")
        return self.idle()

    def view(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self

    def upload(self, *paths, uploader=0):
        self.page.locator("input[type=file]").nth(uploader).set_input_files(paths)
        return self

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return pd.read_csv(download.value.path(), dtype=str, keep_default_na=False)

    def metric(self, label):
        """A headline number of the player, at the step in view."""
        labelled = self.player.locator(".metric").filter(has=self.page.get_by_text(label, exact=True))
        return labelled.locator("b").inner_text()

    @property
    def step(self):
        return int(self.player.get_attribute("data-step"))

    def finish(self):
        """Waits for the fit to end, and moves the player to its last step."""
        expect(self.player.locator(".status")).to_be_empty()
        self.player.evaluate(TO_THE_END)
        return self

    def points(self, title, at_least=1, trace=0):
        """Waits until a chart's trace has that many points, and counts them."""
        count = """([title, trace, least]) => {
            const drawn = document.querySelector(`.tlcore-chart[aria-label^="${title}"]`)?.data?.[trace];
            const count = (drawn?.z ?? drawn?.x)?.length;
            return count >= least && count;
        }"""
        return self.page.wait_for_function(count, arg=[title, trace, at_least]).json_value()

import subprocess
import sys

from tests.browser.lab import ROOT, Server, Tab
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import RunStore
from tlcore.views import record


def test_from_a_wheel_a_cold_server_opens_deep_links_behind_a_proxy(browser, tmp_path, monkeypatch):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    install = [
        "install",
        "--quiet",
        "--no-compile",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "tlcore"}

    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.delenv("TLCORE_DATA", raising=False)
    store = RunStore(tmp_path / "runs.sqlite")
    store.save(record(RunSettings("synthetic-text", "psf", {"max_iter": 5, "k1": 2}, {"per_domain": 40})).run)
    installed = {"command": [site / "bin" / "tlcore"], "folder": tmp_path}
    with (
        Server(tmp_path, "--base-path", "lab", path="/lab", **installed) as server,
        Tab(browser, server) as tab,
    ):
        tab.open("power_set", data="synthetic-text", per_domain=40, max_iter=5, k1=3, run=1)
        tab.sees("identical concepts: 3;").finish().sees("Scored on").idle()
        assert tab.page.get_by_text("Deploy").count() == 0  # the wheel carries its settings too
        tab.open("runs", runs=[1, 2]).sees("Settings that differ")
        assert [tab.points("Objective", trace=trace) for trace in (0, 1)] == [6, 6]
        tab.sees("1: k1 · identical concepts: 2").sees("2: k1 · identical concepts: 3")
    assert store.load(2).settings.parameters["k1"] == 3

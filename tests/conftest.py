import os
from pathlib import Path

import pytest

from tests.file_server import served  # noqa: F401
from tlcore.cli.download import DEFAULTS
from tlcore.data.builtin.downloads import find_data
from tlcore.features.pretrained.hub import is_at_hand

# An encoder that is at hand becomes the pages' default, so only the tests that ask for one may see it.
ENCODER_CACHE = os.environ.setdefault(
    "TLCORE_TEST_ENCODERS",
    os.environ.get("HF_HUB_CACHE")
    or str(Path(os.environ.get("HF_HOME", "~/.cache/huggingface"), "hub").expanduser()),
)
os.environ["HF_HUB_CACHE"] = str(Path(__file__).with_name("no encoders"))
if folder := os.environ.get("TLCORE_DATA"):  # some tests change the working folder
    os.environ["TLCORE_DATA"] = str(Path(folder).expanduser().resolve())


@pytest.fixture
def encoders(monkeypatch):
    """Shows the downloaded encoders to this test and its processes, or skips it."""
    constants = pytest.importorskip("huggingface_hub.constants", reason="the extra models is not installed")
    monkeypatch.setenv("HF_HUB_CACHE", ENCODER_CACHE)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", ENCODER_CACHE)
    if not all(map(is_at_hand, DEFAULTS)):
        pytest.skip("the default encoders are not here; tlcore download gets them")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TLCORE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def real_data():
    """Gives the path of a real data set, or skips the test."""

    def path(name):
        return find_data(name) or pytest.skip(f"{name} is not in TLCORE_DATA")

    return path


def pytest_itemcollected(item):
    if {"app_without_a_server", "browser", "encoders", "real_data"} & set(item.fixturenames):
        item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TLCORE_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"A skip is not allowed here: {report.longrepr}"
    return report

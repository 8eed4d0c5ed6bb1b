import pytest

from tests import outside_package
from tests.browser.lab import CHROMIUM, Server, Tab, chromium


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    """With a stranger's methods installed."""
    home = tmp_path_factory.mktemp("server")
    outside_package.install(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(home))
        starting = Server(home)
    with starting as running:
        yield running


@pytest.fixture(scope="package")
def classroom(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TLCORE_DATA", raising=False)  # or it would read the real sets ahead
        starting = Server(tmp_path_factory.mktemp("classroom"), "--classroom")
    with starting as running:
        yield running


@pytest.fixture
def tab(browser, server):
    with Tab(browser, server) as opened:
        yield opened


@pytest.fixture
def offline(browser):
    with Tab(browser, offline=True) as opened:
        yield opened

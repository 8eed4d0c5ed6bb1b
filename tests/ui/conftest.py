from threading import Event

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager

from tlcore.ui.running import runs


@pytest.fixture(autouse=True)
def app_without_a_server(monkeypatch):
    # AppTest would otherwise skip app.py after a page switch.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    # Each tab would search every installed package for components, and the lab registers its own.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    imported = Event()
    imported.set()
    monkeypatch.setattr("tlcore.ui.navigation.warm_up", lambda: imported)
    monkeypatch.delenv("TLCORE_DATA", raising=False)
    yield
    while runs._recent:  # or the next test would join these runs, or wait for them
        runs._recent.popitem()[1].stop()

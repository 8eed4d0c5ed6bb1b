"""Home's recording and its ways on, and the offer of real data beside the synthetic."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.recording import home_film
from tests.ui.tab import APP, Tab
from tlcore.course.contents import TRACKS, WHOLE
from tlcore.data.catalog import DATASETS
from tlcore.ui.home import RECORDING


def accuracies(film):
    return np.array([[float(value.rstrip("%")) for _, value in step] for step in film["headlines"]])


def test_the_recording_is_what_the_code_gives_today():
    """If not, record it anew: `python -m tests.recording`."""
    shipped, today = json.loads(RECORDING.read_text("utf-8")), home_film()
    assert shipped.keys() == today.keys()
    assert shipped["steps"] == today["steps"]
    np.testing.assert_allclose(accuracies(shipped), accuracies(today), atol=2)
    curves = [json.loads(film["figures"]["accuracy"])["data"][0]["y"] for film in (shipped, today)]
    np.testing.assert_allclose(*curves, atol=0.02)


def test_home_says_what_it_plays_and_leads_to_the_same_run():
    tab = Tab()
    recorded = accuracies(tab.film)
    assert "recording" in tab.text()
    assert "synthetic" in tab.text()
    tab.click("Watch it live").refresh().finish()
    assert (tab.page, tab.query) == ("power_set", {"data": "demo-text"})
    np.testing.assert_allclose(accuracies(tab.film), recorded, atol=2)


@pytest.mark.parametrize("track", [track for track in TRACKS if track != WHOLE])
def test_home_leads_to_each_track(track):
    assert Tab().click(TRACKS[track][0]).refresh().query["track"] == track


def test_home_leads_to_the_data_page():
    assert Tab().click("Bring your data").page == "data"


@pytest.mark.slow
def test_home_plays_without_the_heavy_libraries():
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
from tlcore.ui import navigation

navigation.warm_up = lambda: None
assert AppTest.from_file({str(APP)!r}, default_timeout=120).run().get("bidi_component")
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=APP.parent).split()
    assert not {"sklearn", "numba", "scipy", "pandas"} & set(modules)


def test_real_data_is_offered_with_its_terms_and_taken_once_it_is_here(served, monkeypatch):
    file = served("/whole", None)
    monkeypatch.setitem(DATASETS, "ml-latest-small", replace(DATASETS["ml-latest-small"], file=file))
    tab = Tab("self_transfer", n_users=20, follow=False)
    assert tab.control("Data").value == "synthetic-ratings"
    assert "is not here yet" in tab.text()
    tab.click("Download")
    assert tab.control("Data").value == "ml-latest-small"


@pytest.mark.parametrize("page", ["power_set", "adaptation_machine", "self_transfer"])
@pytest.mark.parametrize("is_classroom", [False, True])
def test_a_papers_page_offers_real_data_except_in_a_classroom(page, is_classroom, monkeypatch):
    if is_classroom:
        monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    buttons = Tab(page, follow=False).app.sidebar.button
    assert ("Download" in [button.label for button in buttons]) != is_classroom

"""`tlcore app --method`."""

import os
import sys
from pathlib import Path

import pytest

from tests.pipeline.conftest import tlcore  # noqa: F401
from tests.ui.tab import Tab
from tlcore.experiments.results.reproduce import python_for
from tlcore.methods.lookup import FROM_FILES
from tlcore.ui.page_table import METHOD_PAGES

SMALL = {"data": "synthetic-text", "per_domain": 40, "max_iter": 4, "k1": 2, "k2": 3}
PACED = """
from tlcore import PSFMSTL, PlainPSFMSTL
from tlcore.methods.steps import with_settings

@with_settings
class Paced(PlainPSFMSTL):
    pace: float = 1.0

    def update_memberships(self, Gt, Xt, FH, weights):
        return Gt * (Xt.T @ sum(FH) / (Gt @ sum(P.T @ P for P in FH))) ** self.pace
"""
BAYES = """
from sklearn.naive_bayes import ComplementNB
from sklearn.preprocessing import Normalizer

class Bayes(ComplementNB): ...
class _Base(ComplementNB): ...
class Scaler(Normalizer): ...
smooth = ComplementNB(alpha=5.0)
"""


@pytest.fixture
def started(monkeypatch, tmp_path):
    """Lists the starts of the server, which is left out, and forgets the files afterwards."""
    starts = []

    def serve(*arguments):
        starts.append(arguments)

    monkeypatch.setattr("streamlit.web.cli.main", serve)
    monkeypatch.setattr("tlcore.cli.app.warm_up", lambda: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield starts
    FROM_FILES.clear()
    for path in tmp_path.glob("*.py"):
        if getattr(sys.modules.get(path.stem), "__file__", None) == str(path):
            del sys.modules[path.stem]


def test_a_files_methods_join_the_pages(tlcore, started):  # noqa: F811
    Path("paced.py").write_text(PACED)
    Path("bayes.py").write_text(BAYES)
    tlcore("app --method paced.py --method bayes.py")
    assert started and list(FROM_FILES) == ["paced:Paced", "bayes:Bayes", "bayes:smooth"]
    assert FROM_FILES.keys() & METHOD_PAGES["power_set"].offered() == {"paced:Paced"}

    tab = Tab("method", data="synthetic-text", per_domain=40).set("Method", "bayes:smooth")
    assert tab.control("alpha").value == 5

    tab.go("power_set", **SMALL, method="paced:Paced", against=["psf"]).set("pace", 2.0).run()
    run = tab.stage.run
    ours, original = (tab.stage.trial.fitted[key].method_ for key in ("paced:Paced", "psf"))
    assert (ours.pace, ours.k1, ours.k2, original.k1, original.k2) == (2, 2, 3, 2, 3)
    assert len(run.rivals["psf"]) == len(run.history) == len(run.facts.alone[-1]) == 5
    assert {"Concepts", "Sources", "Convergence"} <= set(tab.views)
    for name in tab.views:
        assert not tab.view(name).finish().app.error

    script = python_for(run)
    FROM_FILES.clear()
    exec(script, names := {})
    assert names["run"].history_table()["objective"].equals(run.history_table()["objective"])


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("broken.py", "x = (\n", "line 1"),
        ("broken.py", "import no_such_library", "no_such_library"),
        ("broken.py", "raise SystemExit", "SystemExit"),
        ("idle.py", "from tlcore import PlainPSFMSTL", "no method"),
        ("random.py", PACED, "Rename"),
        ("my-method.py", PACED, "Rename"),
        ("notebook.ipynb", "{}", "Rename"),
    ],
)
def test_a_bad_file_is_refused_before_the_server_starts(tlcore, started, name, code, cause):  # noqa: F811
    Path(name).write_text(code)
    assert cause in tlcore(f"app --method {name}", status=2)
    assert not started and not FROM_FILES


def test_a_link_never_names_a_file(tlcore, started):  # noqa: F811
    Path("paced.py").write_text(PACED)
    Path("beside.py").write_text(f"open('ran', 'w').close()\n{PACED}")
    tlcore("app --method paced.py")
    tab = Tab()
    for name in ("beside:Paced", str(Path("beside.py").resolve()), "paced:PlainPSFMSTL"):
        for page in ("method", "power_set"):
            tab.go(page, **SMALL, method=name, against=[name])
            assert tab.control("Method").value == METHOD_PAGES[page].default
    assert not Path("ran").exists() and list(FROM_FILES) == ["paced:Paced"]

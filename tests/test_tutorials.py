"""Each tutorial runs as written, in an empty folder."""

import re
from importlib import invalidate_caches
from pathlib import Path

import pandas as pd
import pytest

from tests.pipeline.conftest import tlcore  # noqa: F401
from tests.ui.test_method_files import started  # noqa: F401
from tlcore.ui.page_table import METHOD_PAGES

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def follow(tlcore, started, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.syspath_prepend(tmp_path)  # as Python does with a script's folder

    def steps(name):
        text, names = (DOCS / f"tutorial-{name}.md").read_text(encoding="utf-8"), {}
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            if saved := re.search(
                r"Save this as `(\S+)`[^`]*```$", text.partition(language + "\n" + block)[0]
            ):
                Path(saved[1]).write_text(block, encoding="utf-8")
                invalidate_caches()
            elif language == "python":
                exec(block, names)
            for command in re.findall(r"^tlcore (.*)", block, re.MULTILINE):
                if "--labels" in command:  # the reader fills in a row
                    review = pd.read_csv("review.csv", dtype=str)
                    review.loc[0, "label"] = "sport"
                    review.to_csv("review.csv", index=False)
                tlcore(command)
        return names

    return steps


def test_the_practitioners(follow):
    names = follow("practitioner")
    truth = names["table"]["label"][names["is_new"]].to_numpy()
    assert (pd.read_csv("labels.csv")["prediction"] == truth).mean() > 0.9
    assert (pd.read_csv("next-labels.csv")["prediction"] == truth[:20]).mean() > 0.9


def test_the_researchers(follow):
    names = follow("researcher")
    assert len(names["accuracy"]) == 6
    assert len(Path("my_method.py").read_text(encoding="utf-8").splitlines()) <= 10
    curves = {each.name: each.y for each in names["run"].figures()["accuracy"].data}
    hasty, original = curves["This run"], curves["PSF-MSTL"]
    assert hasty[0] == original[0] and hasty[-1] != original[-1]
    assert "my_method:Hasty" in METHOD_PAGES["power_set"].offered()
    assert len(pd.read_csv("cells.csv").query("error.isna()")) == 56
    table = Path("table.tex").read_text(encoding="utf-8")
    assert all(text in table for text in ("Hasty", "ComplementNB", "sailing", "Trained on the target"))
    assert pd.read_csv("cells.csv")["chosen"].sum() == 32
    assert Path("ranks.svg").stat().st_size

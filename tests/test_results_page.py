"""The benchmarks write their figures into the results page, and fail when they miss a target."""

import re
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.benchmarks import page
from tests.benchmarks.__main__ import NAMES, main
from tests.benchmarks.measure import check, report, table
from tlcore.errors import InputError

BEFORE = "# Results\n\n<!-- dam -->\n"
AFTER = "<!-- end -->\n\nMore.\n\n<!-- psf -->\n| 5x |\n<!-- end -->\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a function as a benchmark, and returns the page."""
    monkeypatch.setattr(page, "PAGE", tmp_path / "results.md")
    page.PAGE.write_text(f"{BEFORE}| Old | 9x |\n{AFTER}")

    def run(function):
        monkeypatch.setitem(sys.modules, "tests.benchmarks.bench_dam", SimpleNamespace(main=function))
        main(["dam"])
        return page.PAGE.read_text()

    return run


def test_each_benchmark_has_one_place_on_the_page():
    places = re.findall(r"^<!-- (\w+) -->$", page.PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(places[::2]) == NAMES
    assert set(places[1::2]) == {"end"}


def test_figures_and_tables_replace_the_old_ones_with_their_command(run):
    def benchmark():
        report("Speed", "3x")
        check("Speed (at least 2)", "3x", True)
        table(pd.DataFrame({"accuracy": [91.26, None]}, pd.Index(["a|b", "c"], name="method")))

    assert run(benchmark) == (
        f"{BEFORE}| figure | measured |\n|---|---|\n| Speed | 3x |\n\n"
        "| method | accuracy |\n| --- | --: |\n| a\\|b | 91.3 |\n| c | |\n\n"
        f"`python -m tests.benchmarks dam`, at {page.commit()}, on {page.hardware()}.\n{AFTER}"
    )


def test_a_missed_target_fails_and_is_told_in_the_terminal(run, capsys):
    with pytest.raises(SystemExit, match=r"missed.* in: dam"):
        run(lambda: check("Speed (at least 2)", "1x", False))
    assert "MISSED  Speed (at least 2): 1x" in capsys.readouterr().err
    assert "at least" not in page.PAGE.read_text()


@pytest.mark.parametrize("error", [InputError("No such file.", "data"), FileNotFoundError("tables/a.csv")])
def test_a_benchmark_without_its_data_fails_and_keeps_no_figure(run, error):
    def without_data():
        report("Toy", "1")
        raise error

    with pytest.raises(SystemExit, match="in: dam"):
        run(without_data)
    kept = page.PAGE.read_text().removeprefix(BEFORE).removesuffix(AFTER)
    assert "Not measured" in kept and "|" not in kept


def test_the_commit_is_mains_and_changed_code_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "ROOT", tmp_path)
    assert page.commit() == "an unknown commit"
    committing = ["-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "--all", "--message", "a"]
    (tmp_path / "tlcore").write_text("1")
    for command in (
        ["init", "--initial-branch=main"],
        ["add", "tlcore"],
        committing,
        ["switch", "-c", "work"],
    ):
        page.git(*command)
    on_main = f"commit {page.git('rev-parse', 'main')[:7]}"
    assert page.commit() == on_main
    (tmp_path / "tlcore").write_text("2")
    page.git(*committing)
    assert page.commit() == f"{on_main} with later changes"

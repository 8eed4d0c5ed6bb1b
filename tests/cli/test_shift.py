from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tlcore import shift_report
from tlcore.cli import main


@pytest.fixture
def shops():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 3)).round(3), columns=["rent", "size", "takings"])
    table["region"] = np.repeat(["south", "west", "north"], 100)
    table["label"] = np.where(table["size"] > 0, "open", "closed")
    table.loc[200:, "rent"] += 2
    return table


@pytest.fixture
def shift(tmp_path, monkeypatch, capsys):
    """Writes the files and runs the command; gives the columns, or None, and all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(files, *flags):
        for name, table in files.items():
            table.to_csv(name, index=False)
        with pytest.raises(SystemExit) as ended:
            main(["shift", *files, "--out", "columns.csv", *flags])
        return None if ended.value.code else pd.read_csv("columns.csv"), " ".join(
            "".join(capsys.readouterr()).split()
        )

    return run


def test_the_command_gives_the_functions_numbers(shift, shops):
    written, said = shift({"shops.csv": shops}, "--target", "North")
    report = shift_report(shops[["rent", "size", "takings"]], shops["label"], shops["region"], target="north")
    pd.testing.assert_frame_equal(written, report.columns)
    assert report.summary in said
    assert f"--method {report.remedy}" in said


@pytest.mark.parametrize("flags", [[], ["--label-column", "takings"]])
def test_files_need_no_classes(shift, shops, flags):
    columns = ["rent", "size", "takings"]
    files = {"before.csv": shops[columns][:200], "after.csv": shops[columns][200:]}
    written, said = shift(files, *flags)
    assert "Comparing after with before" in said
    assert written["column"][0] == "rent"
    assert ("takings" in set(written["column"])) == (not flags)
    assert "Estimated" not in said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--domain-column", "region", "--target", "east"], "There is no domain 'east'"),
        (["--target", "north", "--source", "north"], "cannot also be a source"),
        (["--target", "north", "--out", "shops.csv"], "would be lost"),
    ],
)
def test_mistakes_are_named(shift, shops, flags, message):
    written, said = shift({"shops.csv": shops}, *flags)
    assert written is None
    assert message in said
    assert len(Path("shops.csv").read_text().splitlines()) == 301


def test_a_column_of_few_values_is_compared_unless_it_is_called_a_label(shift, shops):
    table = shops[["size", "takings"]].assign(tier=np.where(shops.index < 220, "gold", "new"))
    written, _ = shift({"before.csv": table[:200], "after.csv": table[200:]})
    assert written["column"][0] == "tier"

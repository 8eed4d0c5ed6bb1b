"""Users' files through `regress`, and new rows through its saved model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.user_files import csv
from tlcore import TransferRegressor
from tlcore.cli import main
from tlcore.data.builtin.homes import make_homes

DATA = make_homes().take(np.arange(0, 1000, 5))
HOMES = DATA.rows.assign(town=DATA.domains, price=DATA.labels)
IS_WEST = DATA.domains == "west"
REGRESS = "regress homes.csv --value-column price --target west --method ridge --out out.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the predictions, or None, and all that the command said."""
    monkeypatch.chdir(tmp_path)

    def command(line, table=HOMES):
        Path("homes.csv").write_bytes(csv(table))
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return None if ended.value.code else pd.read_csv("out.csv"), "".join(capsys.readouterr())

    return command


def test_the_command_its_saved_model_and_python_agree(run):
    written, said = run(f"{REGRESS} --save model.tlcore")
    assert "hidden from the fit" in said and "Test R²" in said
    model = TransferRegressor(method="ridge", target="west")
    model.fit(DATA.rows, HOMES["price"].mask(IS_WEST), DATA.domains)
    assert written[["low", "high"]].to_numpy() == pytest.approx(model.predict_interval(DATA.rows[IS_WEST]))
    Path("out.csv").unlink()
    again, _ = run("predict model.tlcore homes.csv --out out.csv", DATA.rows[IS_WEST])
    assert again.iloc[:, -3:].to_numpy() == pytest.approx(written[["prediction", "low", "high"]].to_numpy())


def test_held_out_values_do_not_reach_the_fit(run):
    blank, said = run(REGRESS, HOMES.assign(price=HOMES["price"].mask(IS_WEST)))
    assert "Test RMSE" not in said and "RMSE on left-out rows" in said
    assert blank["prediction"].equals(run(REGRESS)[0]["prediction"])


def test_a_given_value_stands_and_may_be_written_as_money(run):
    prices = HOMES["price"].map("${:,.2f}".format).mask(IS_WEST & (HOMES.index < 197), "")
    written, _ = run(REGRESS, HOMES.assign(price=prices))
    given = written[written["labelled_by"] == "person"]
    assert given["prediction"].tolist() == given["high"].tolist() == HOMES["price"][-3:].tolist()


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        (
            HOMES["price"].astype(str).mask(HOMES.index == 2, "on request"),
            "line 4: 'on request' in the column 'price' is not a",
        ),
        (
            HOMES["price"].mask(HOMES.index == 2, np.inf),
            "line 4: 'inf' in the column 'price' is not a finite",
        ),
        (5, "only one value, 5"),
        ("", "no values"),
    ],
)
def test_bad_values_are_named(run, prices, message):
    written, said = run(REGRESS, HOMES.assign(price=prices))
    assert written is None and message in said and "--value-column" in said


def test_each_command_points_to_the_other(run):
    assert "Use tlcore classify" in run(f"{REGRESS} --method dam")[1]
    assert "Use tlcore regress" in run("classify homes.csv --method ridge --out out.csv")[1]
    assert "(tlcore regress)" in run("classify homes.csv --label-column price --out out.csv")[1]


@pytest.mark.parametrize(("unit", "digits"), [(1e4, r"\d{6}"), (1e-6, r"0\.0000\d{4}")])
def test_scores_keep_a_few_digits_in_any_unit(run, unit, digits):
    _, said = run(REGRESS, HOMES.assign(price=HOMES["price"] * unit))
    assert re.search(rf"Pooled ridge regression +{digits} +{digits} +0\.\d{{4}}\n", said)


def test_a_sweep_takes_the_column_called_y(run):
    Path("s.toml").write_text('methods = ["ridge"]\n[[tasks]]\ndata = "own"\ntarget = "west"')
    line = "experiment s.toml --data homes.csv --out out.csv"
    assert "Call it 'y'" in run(line)[1]
    cells, _ = run(line, HOMES.rename(columns={"price": "y", "town": "domain"}))
    assert cells["r2"].item() > 0.7


def test_rows_of_a_new_category_get_a_prediction_and_a_blank_interval(run):
    written, _ = run(REGRESS, HOMES.assign(type=HOMES["type"].mask(IS_WEST, "houseboat")))
    assert written["prediction"].notna().all() and written[["low", "high"]].isna().all(axis=None)

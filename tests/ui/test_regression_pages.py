"""Predicting a number on each page."""

import numpy as np
import pandas as pd
import pytest

from tests.ui.tab import Tab
from tests.user_files import csv
from tlcore.data.builtin.homes import make_homes
from tlcore.data.domains import DomainSet
from tlcore.experiments.results.reproduce import python_for
from tlcore.pipeline.file import to_bytes


def test_the_method_page_shows_errors_beside_ridge_and_the_run_can_be_reopened(capsys):
    tab = Tab("method", method="blend", markup=50, target_values=10).run()
    run = tab.stage.run
    assert {"Predicted against true", "Target error"} <= set(tab.charts)
    assert list(tab.headline) == [
        "RMSE",
        "Ridge's RMSE",
        "R²",
        "Ridge's R²",
    ]
    assert "Better than ridge" in tab.text() and "10 values of the target" in tab.view("The choice").text()
    table = tab.view("Predictions").tables[0]
    assert list(table.columns[:3]) == ["prediction", "low", "high"]
    assert (table["labelled_by"] == "person").sum() == 10
    exec(python_for(run), {})
    assert f"Test RMSE {run.scores['blend']['rmse']:.3f}" in capsys.readouterr().out
    assert tab.visitor.store.load(1) == run


def test_experiments_compare_regressors_and_shift_suggests_one():
    tab = Tab("experiments", outcome="number", methods=["ridge", "weighted-ridge"], seeds=1).run()
    table = tab.visitor.jobs["experiments"].work.table()
    assert table["error"].isna().all() and table["rmse"][0] == table["baseline_rmse"][1] != table["rmse"][1]
    tab.go("shift", outcome="number").finish().click("Run Blend of ridge and trees").finish()
    assert tab.stage.run.facts.kind == "Regression"


def test_from_an_upload_to_numbers_and_back_to_classes():
    data = make_homes().take(np.arange(0, 1000, 5))
    table = data.rows.assign(domain=data.domains, y=np.where(data.domains == "west", np.nan, data.labels))
    tab = Tab("data").upload({"homes.csv": csv(table)})
    tab.click("Predict the numbers").finish()
    trial = tab.stage.trial
    assert "50 rows of west" in tab.text()
    assert tab.tables[0]["prediction"].tolist() == trial.predictions.tolist()
    assert "Predicted against ridge" in tab.go("method", method="ridge").run().charts

    tab.go("data").set("Predict the number itself", False)
    assert list(tab.visitor.uploads) == [DomainSet] and not tab.visitor.stages

    tab.go("predict", mode="saved").upload({"model.tlcore": to_bytes(trial.pipeline.model())})
    tab.upload({"new.csv": csv(data.rows[-50:])}, uploader=1).finish()
    assert tab.tables[0]["prediction"].tolist() == pytest.approx(trial.predictions)


@pytest.mark.parametrize("beside", [[], ["rooms"]])
def test_a_table_of_prices_meets_no_error_and_its_values_are_not_saved(beside):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"city": np.repeat(["Hull", "York", "Leeds"], 40), "area": random.integers(40, 200, 120)}
    )
    table[beside] = random.integers(1, 6, (120, len(beside)))
    table["price"] = (1500 * table["area"] + random.integers(0, 9000, 120)).mask(table["city"] == "Hull")
    tab = Tab("data").upload({"homes.csv": csv(table)})
    assert not tab.app.error and tab.control("Target").value == "Hull"
    assert "To give true values" in tab.go("shift").finish().text()
    run = tab.go("predict", method="ridge", run=1).finish().stage.run
    assert run.facts.baseline_values and not tab.visitor.store.load(1).facts.baseline_values
    assert tab.go("runs", runs=[1]).charts and not tab.app.error

"""Choosing settings without the target's labels, and the upper reference."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tlcore.data.builtin.synthetic_text import make_text
from tlcore.errors import InputError
from tlcore.experiments.sweeps import Case, Experiment, Sweep, SweepWork, formats
from tlcore.experiments.sweeps.report import UPPER_ROW, choices, choices_tables, make_reports, sensitivity
from tlcore.experiments.validation import CRITERIA
from tlcore.progress import Stopped, reporting

DATA = make_text(per_domain=40, shift=0.3)
TARGET = DATA.domain_names[-1]
BIASED = LogisticRegression(class_weight={"science": 1.2})  # a strong penalty leaves it only that bias
SWEEP = Sweep([BIASED, "pooled-lr"], [Case("own", TARGET)], {"C": [1e-6, 100]})


def finished(sweep, data=DATA, **options):
    work = SweepWork(sweep, user_data=data, **options)
    work.execute()
    assert work.table()["error"].isna().all(), work.table()["error"].tolist()
    return work


@pytest.mark.slow
@pytest.mark.parametrize("select", CRITERIA)
def test_the_better_setting_is_picked_whatever_the_targets_labels(select):
    sweep, tables = replace(SWEEP, select=select), []
    for seed in (None, 1):
        labels, rows = DATA.labels.copy(), DATA.domains == TARGET
        labels[rows] = labels[rows] if seed is None else np.random.default_rng(seed).permutation(labels[rows])
        tables.append(finished(sweep, replace(DATA, labels=labels), store=None).table())
    for table in tables:
        assert table["selection_score"].equals(tables[0]["selection_score"])
        assert table["chosen"].tolist() == [False, True, True]
    assert tables[0]["accuracy"][1] > 0.8 > tables[1]["accuracy"][1]


def test_the_gap_is_what_the_oracle_gains():
    work = finished(replace(SWEEP, select="entropy"))
    table = work.table().assign(accuracy=[0.9, 0.7, 0.8])
    work.table = lambda: table
    assert "LogisticRegression gets 70.0% against 90.0%" in choices_tables(work, "accuracy")[0].caption
    [row] = choices(work, "accuracy").itertuples()
    assert (row.chosen, row.oracle, row.score, row.gap) == ("C: 100", "C: 1e-06", 0.7, pytest.approx(0.2))


def test_a_comparison_takes_the_chosen_cells_and_ends_in_the_upper_reference():
    sweep = replace(SWEEP, select="entropy", upper_reference=True)
    work, again = finished(sweep), finished(sweep)
    [report] = make_reports(Experiment("", "", sweep, sweep, by=("method", "C")), work, "accuracy")
    means = report.means[TARGET]
    assert means.index.tolist() == ["LogisticRegression", "Pooled logistic regression", UPPER_ROW]
    assert means.iloc[0] == work.table()["accuracy"][1] and 0.6 < means[UPPER_ROW] <= 1
    assert UPPER_ROW not in report.tests.index
    assert again.reused == 1 and again.table()["upper_accuracy"].equals(work.table()["upper_accuracy"])


def test_a_stopped_sweep_chooses_ranks_and_bolds_nothing_early():
    sweep = replace(SWEEP, methods=["pooled-lr", "coral", BIASED], select="entropy")
    work, stop = SweepWork(sweep, user_data=DATA), Event()
    with reporting(lambda *_: work.done == 3 and stop.set(), stop), pytest.raises(Stopped):
        work.execute()
    assert work.table()["chosen"].tolist() == [True, True, False]  # one candidate of two has run
    assert choices(work, "accuracy").empty
    [report] = make_reports(Experiment("", "", sweep, sweep), work, "accuracy")
    assert report.means.index.tolist() == ["Pooled logistic regression", "CORAL"]
    assert report.tests.empty and not report.numbers()["finished"].any()
    latex = formats.latex("", [report]).decode()
    assert latex.count("Unfinished: 3 of 4") == 2 and "bfseries" not in latex
    assert b"Unfinished" in formats.diagram("", [report]) and b"CORAL" not in formats.diagram("", [report])


def test_the_upper_reference_never_scores_a_row_that_it_learned():
    labels, rows = DATA.labels.copy(), DATA.domains == TARGET
    labels[rows] = np.random.default_rng(0).permutation(labels[rows])
    work = finished(replace(SWEEP, upper_reference=True), replace(DATA, labels=labels))
    assert work.table()["upper_accuracy"].max() < 0.7


@pytest.mark.parametrize("select", list(CRITERIA)[:2])
def test_a_regressors_setting_is_picked_too(select):
    sweep = Sweep(["sklearn.linear_model:Ridge"], [Case("homes")], {"alpha": [1e9, 1]}, select=select)
    table = finished(replace(sweep, upper_reference=True)).table()
    assert table["alpha"][table["chosen"]].item() == 1 and table["upper_rmse"].notna().all()


@pytest.mark.parametrize(
    "sweep", [replace(SWEEP, select="best"), Sweep(["stl"], [Case("synthetic-ratings")], select="entropy")]
)
def test_a_wrong_select_is_refused(sweep):
    with pytest.raises(InputError) as refusal:
        SweepWork(sweep, user_data=DATA)
    assert refusal.value.setting == "select"


def test_curves_come_from_fitted_and_from_stored_cells():
    sweep = Sweep(["psf", "pooled-lr"], [Case("own")], {"max_iter": [1, 3]}, seeds=range(2))
    work, again = finished(sweep), finished(sweep)
    curves = again.objective_curves()
    assert curves.groupby("cell").size().tolist() == [2, 4, 2, 4]
    assert np.array_equal(curves["objective"], work.objective_curves()["objective"])
    by_setting = sensitivity(work, "accuracy")
    assert by_setting["mean"].tolist() == work.table().groupby("max_iter")["accuracy"].mean().tolist()

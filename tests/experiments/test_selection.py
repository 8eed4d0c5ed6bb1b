"""Choosing settings without the target's labels, and the upper reference."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tlcore.data.builtin.synthetic_text import make_text
from tlcore.errors import InputError
from tlcore.experiments.paper.comparison import UPPER_ROW, compare
from tlcore.experiments.paper.curves import objective_curves, sensitivity
from tlcore.experiments.sweeps import Case, Experiment, Sweep, SweepWork
from tlcore.experiments.sweeps.selection import chosen_cells, selection_table
from tlcore.experiments.validation import CRITERIA

DATA = make_text(per_domain=40, shift=0.3)
TARGET = DATA.domain_names[-1]
BIASED = LogisticRegression(class_weight={0: 1.2})  # a strong penalty leaves it only that bias
SWEEP = Sweep([BIASED, "pooled-lr"], [Case("own", TARGET)], {"C": [1e-6, 100]})


def finished(sweep, data=DATA, **options):
    work = SweepWork(sweep, user_data=data, **options)
    list(work.steps(Event()))
    assert work.table()["error"].isna().all(), work.table()["error"].tolist()
    return work


@pytest.mark.slow
@pytest.mark.parametrize("select", CRITERIA)
def test_the_better_setting_is_picked_whatever_the_targets_labels(select):
    sweep, tables = replace(SWEEP, select=select), []
    for seed in (None, 1, 2):
        labels, rows = DATA.labels.copy(), DATA.domains == TARGET
        labels[rows] = labels[rows] if seed is None else np.random.default_rng(seed).permutation(labels[rows])
        tables.append(finished(sweep, replace(DATA, labels=labels), store=None).table())
    for table in tables:
        assert table["selection_score"].equals(tables[0]["selection_score"])
        assert chosen_cells(sweep, table).index.tolist() == [1, 2]
    assert tables[0]["accuracy"][1] > 0.8 > tables[1]["accuracy"][1]


def test_the_gap_is_what_the_oracle_gains():
    sweep = replace(SWEEP, select="entropy")
    table = finished(sweep).table().assign(accuracy=[0.9, 0.7, 0.8])
    [row] = selection_table(sweep, table, "accuracy").itertuples()
    assert (row.chosen, row.oracle, row.score, row.gap) == ("C: 100", "C: 1e-06", 0.7, pytest.approx(0.2))


def test_a_comparison_takes_the_chosen_cells_and_ends_in_the_upper_reference():
    sweep = replace(SWEEP, select="entropy", upper_reference=True)
    work, again = finished(sweep), finished(sweep)
    [comparison] = compare(Experiment("", "", sweep, sweep, by=("method", "C")), work)
    means = comparison.by_task["mean"][TARGET]
    assert means.index.tolist() == ["LogisticRegression", "Pooled logistic regression", UPPER_ROW]
    assert means.iloc[0] == work.table()["accuracy"][1] and 0.6 < means[UPPER_ROW] <= 1
    assert UPPER_ROW not in comparison.gains
    assert again.reused == 3 and again.table().equals(work.table())


def test_the_upper_reference_never_scores_a_row_that_it_learned():
    labels, rows = DATA.labels.copy(), DATA.domains == TARGET
    labels[rows] = np.random.default_rng(0).permutation(labels[rows])
    work = finished(replace(SWEEP, upper_reference=True), replace(DATA, labels=labels))
    assert work.table()["upper_accuracy"].max() < 0.7


@pytest.mark.parametrize("select", list(CRITERIA)[:2])
def test_a_regressors_setting_is_picked_too(select):
    sweep = Sweep(["sklearn.linear_model:Ridge"], [Case("homes")], {"alpha": [1e9, 1]}, select=select)
    table = finished(replace(sweep, upper_reference=True)).table()
    assert chosen_cells(sweep, table)["alpha"].item() == 1 and table["upper_rmse"].notna().all()


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        (replace(SWEEP, select="best"), "leave one source out"),
        (Sweep(["stl"], [Case("synthetic-ratings")], select="entropy"), "needs sources"),
    ],
)
def test_a_wrong_select_gets_a_message(sweep, message):
    with pytest.raises(InputError, match=message):
        SweepWork(sweep, user_data=DATA)


def test_curves_come_from_fitted_and_from_stored_cells():
    sweep = Sweep(["psf", "pooled-lr"], [Case("own")], {"max_iter": [1, 3]}, seeds=range(2))
    work, again = finished(sweep), finished(sweep)
    curves = objective_curves(again)
    assert curves.groupby("cell").size().tolist() == [2, 4, 2, 4]
    assert np.array_equal(curves["objective"], objective_curves(work)["objective"])
    by_setting = sensitivity(work, "accuracy")
    assert by_setting["mean"].tolist() == work.table().groupby("max_iter")["accuracy"].mean().tolist()

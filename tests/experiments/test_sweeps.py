import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.naive_bayes import ComplementNB

from tlcore.data.builtin import newsgroups
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.errors import InputError
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import OWN, build_model
from tlcore.experiments.sweeps import PROTOCOLS, Case, CellStore, Sweep, SweepWork, stored, summary, workers
from tlcore.experiments.sweeps import work as work_module
from tlcore.experiments.sweeps.summaries import check_grouping
from tlcore.experiments.sweeps.sweep import count_cells, expand
from tlcore.features import words
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.progress import reporting
from tlcore.ui.limits import CLASSROOM
from tlcore.ui.running.jobs import Job

SMALL = {"per_domain": 20, "max_iter": 3, "k2": 2}
SWEEP = Sweep(["psf", "pooled-lr"], [Case("synthetic-text")], {"k1": [1, 2]}, SMALL, seeds=[0, 1])
RATINGS = Sweep(
    ["mf", "svd++", "stl"],
    [Case("synthetic-ratings")],
    {"fold": [0, 1], "n_rounds": [1, 2]},
    {"n_users": 30, "n_epochs": 2},
)
LISTS = Sweep(
    ["ease", "recommender"], [Case("synthetic-ratings")], {}, {"n_users": 30, "n_sweeps": 3, "top": 5}
)


def finished(sweep, **options):
    work = SweepWork(sweep, **options)
    steps = list(work.steps(Event()))
    assert (steps[-1].iteration, steps[-1].progress) == (work.total, 1)
    return work


def test_a_method_runs_once_for_an_axis_that_it_lacks():
    cells = expand(SWEEP)
    assert count_cells(SWEEP) == len(cells)
    assert [(cell.settings.seed, cell.settings.method, cell.labels.get("k1")) for cell in cells] == [
        (seed, *rest) for seed in (0, 1) for rest in [("psf", 1), ("psf", 2), ("pooled-lr", None)]
    ]
    assert [cell.settings.method for cell in expand(RATINGS)] == ["mf", "svd++", "stl", "stl"] * 2


def test_each_name_finds_its_owner():
    case = Case("synthetic-text", settings={"k2": 7})
    grid = {"k1, shift": [(1, 0.2), (2, 0.4)], "labels_per_class": [3], "subsets": ["singles"]}
    sweep = Sweep(["psf", "psf-merged"], [case], grid, SMALL, method_settings={"psf": {"max_iter": 9}})
    *_, psf, merged = (cell.settings for cell in expand(sweep))
    assert psf.parameters == {"k1": 2, "k2": 7, "max_iter": 9, "subsets": "singles"}
    assert (psf.data_options, psf.split) == ({"per_domain": 20, "shift": 0.4}, {"labels_per_class": 3})
    assert (build_model(merged).subsets, merged.parameters["max_iter"]) == ("merged", 3)


def test_repeated_values_run_once():
    doubled = replace(SWEEP, methods=[*SWEEP.methods, "psf"], grid={"k1": [1, 2, 1]}, seeds=[0, 1, 0])
    assert expand(doubled) == expand(SWEEP)


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"grid": {"k3": [1]}}, "k3"),
        ({"grid": {"theta": [1]}}, "theta"),
        ({"grid": {"k1": [1, -1]}}, "k1"),
        ({"grid": {"shift": [2]}}, "shift"),
        ({"grid": {"k1": []}}, "k1"),
        ({"grid": {"k1": 3}}, "k1"),
        ({"grid": {"k1, k2": [1, 2]}}, "k1, k2"),
        ({"grid": {"k1": [1], "k1, k2": [(1, 2)]}}, "k1"),
        ({"settings": {"tol": float("nan")}}, "settings"),
        ({"method_settings": {"pooled-lr": {"k1": 1}}}, "k1"),
        ({"methods": []}, "methods"),
        ({"methods": ["magic"]}, "method"),
        ({"methods": ["psf", "stl"]}, "methods"),
        ({"tasks": [Case("nowhere")]}, "data"),
        ({"tasks": [Case("synthetic-text", settings={"per_group": 10})]}, "per_group"),
        ({"tasks": [Case("synthetic-text", labels={"seed": "x"})]}, "seed"),
        ({"tasks": [Case(OWN)], "settings": {}}, "data"),
        ({"tasks": [Case("newsgroups")], "settings": {}}, "data"),
        ({"seeds": [-1]}, "seed"),
        ({"seeds": range(10**9)}, "seeds"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(change, setting, monkeypatch):
    monkeypatch.delenv("TLCORE_DATA", raising=False)
    with pytest.raises(InputError) as refusal:
        SweepWork(replace(SWEEP, **change))
    assert refusal.value.setting == setting


def test_a_classroom_takes_fewer_cells():
    with pytest.raises(InputError, match=f"limit is {CLASSROOM.budget.sweep_cells}"):
        expand(replace(SWEEP, seeds=range(CLASSROOM.budget.sweep_cells)), CLASSROOM.budget)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "measure", "baseline"),
    [(SWEEP, "mean_ap", "pooled-lr"), (RATINGS, "rmse", "mf"), (LISTS, "ndcg", "popularity")],
)
def test_a_cell_has_the_numbers_of_a_single_run(sweep, measure, baseline):
    work = finished(sweep)
    for cell, (_, row) in zip(work.cells, work.table().iterrows(), strict=True):
        scores = run_trial(cell.settings).run.scores
        assert row[measure] == scores[cell.settings.method][measure]
        assert row[f"baseline_{measure}"] == scores[baseline][measure]


@pytest.mark.slow
def test_each_task_is_built_once(monkeypatch):
    built, build = [], work_module.build_task
    monkeypatch.setattr(work_module, "build_task", lambda *given: built.append(given) or build(*given))
    work = finished(replace(SWEEP, grid={"k1": [1, 2], "labels_per_class": [0, 1]}))
    assert (work.total, len(built)) == (12, 4)


def test_the_paper_tasks_count_their_words_once(real_data, monkeypatch):
    real_data(newsgroups.NEWSGROUPS_FILE.name)
    counted, counter = [], words._counter
    monkeypatch.setattr(words, "_counter", lambda *given: counted.append(1) or counter(*given))
    tasks = PROTOCOLS["psf-newsgroups"].quick.tasks
    table = finished(Sweep(["pooled-lr"], tasks, settings={"per_group": 23})).table()
    assert (table["fingerprint"].nunique(), len(counted)) == (len(tasks), 1)


@pytest.mark.slow
def test_stop_takes_effect_within_a_cell_and_keeps_the_finished_ones():
    work, stop = SweepWork(replace(SWEEP, grid={"max_iter": [1, 10_000]})), Event()
    within = 0
    for step in work.steps(stop):
        assert not stop.is_set()
        within += step.iteration
        if within == 3:
            stop.set()
    assert work.table()["max_iter"].tolist() == [1]
    assert finished(replace(SWEEP, grid={"max_iter": [1]})).reused == 1


def test_progress_counts_cells_and_is_also_reported_within_one():
    heard = []
    with reporting(lambda phase, done: heard.append(done)):
        SweepWork(replace(SWEEP, methods=["psf"], seeds=[0])).execute()
    assert heard == sorted(heard) and set(heard) == {0, 0.5} and heard.count(0.5) > SMALL["max_iter"]


@pytest.mark.slow
def test_a_job_runs_a_sweep_while_its_table_is_read():
    job, sizes = Job(SweepWork(SWEEP)), []
    while not job.wait(0.005):
        sizes.append(len(summary(job.work.table(), ["method", "k1"])))
    assert job.error is None
    assert sizes == sorted(sizes)
    assert summary(job.work.table())["cells"].tolist() == [4, 2]


@pytest.mark.slow
def test_stored_cells_are_reused_unless_fresh():
    first, again = finished(SWEEP), finished(SWEEP)
    assert (first.reused, again.reused) == (0, 6)
    pd.testing.assert_frame_equal(first.table(), again.table(), check_exact=True)
    assert finished(replace(SWEEP, seeds=[1, 2])).reused == 3
    assert finished(SWEEP, fresh=True).reused == finished(SWEEP, store=None).reused == 0


def test_an_object_never_reuses_the_cell_of_another_and_outside_code_is_not_stored():
    def reused(method):
        return finished(Sweep([method], [Case("synthetic-text")], settings={"per_domain": 20})).reused

    assert [reused(PSFMSTL(k1=k1, k2=1, max_iter=1)) for k1 in (1, 2, 1)] == [0, 0, 1]
    assert [reused(ComplementNB()) for _ in range(2)] == [0, 0]


def test_other_data_never_reuses_a_cell():
    sweep, own = Sweep(["pooled-lr"], [Case(OWN)]), make_text(per_domain=20)
    labels = own.labels.copy()
    labels[-1] = labels[-2]  # one held-out label
    versions = [own, replace(own, labels=labels), make_text(per_domain=20, seed=1), replace(own, name="copy")]
    assert [finished(sweep, user_data=data).reused for data in versions] == [0, 0, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["versions", "code_version"])
def test_another_version_never_reuses_a_cell(name, monkeypatch):
    finished(SWEEP)
    monkeypatch.setattr(stored, name, lambda: "another")
    assert finished(SWEEP).reused == 0


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(InputError, match="Install the same"):
        workers._fit_there(None, "0.0.1")


def test_failed_cells_are_reported_and_tried_again(monkeypatch):
    def faulty(settings, **options):
        return 1 / 0 if settings.parameters["k1"] == 1 else run_trial(settings, **options)

    tasks = [Case("synthetic-text", "atlantis"), Case("synthetic-text")]
    sweep = Sweep(["psf"], tasks, {"k1": [0, 1, 2]}, SMALL | {"k2": 0})
    with monkeypatch.context() as patch:
        patch.setattr(work_module, "run_trial", faulty)
        table = finished(sweep).table()
    causes = ["no domain 'atlantis'"] * 3 + ["both 0", "ZeroDivisionError"]
    assert all(cause in error for cause, error in zip(causes, table["error"].dropna(), strict=True))
    assert summary(table)[["cells", "failed"]].values.tolist() == [[1, 5]]
    again = finished(sweep)
    assert (again.reused, again.table()["accuracy"].count()) == (1, 2)


def test_a_failing_store_costs_only_a_warning(tmp_path):
    (tmp_path / "cells").write_text("not a database" * 100)
    work = finished(SWEEP, store=CellStore(tmp_path / "cells"))
    assert work.warning.code == "cells-not-kept"
    assert work.table()["accuracy"].count() == work.total


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_store_is_waited_for_once(lock, monkeypatch):
    monkeypatch.setattr("tlcore.experiments.database.WAIT_SECONDS", 0)
    CellStore().put("key", {})
    waits, connect = [], sqlite3.connect

    class Counting(sqlite3.Connection):
        def execute(self, *arguments):
            try:
                return super().execute(*arguments)
            except sqlite3.OperationalError as error:
                waits.append(str(error))
                raise

    monkeypatch.setattr(sqlite3, "connect", partial(connect, factory=Counting))
    with closing(sqlite3.connect(CellStore().path, isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        work = finished(SWEEP, store=CellStore())
    assert work.table()["accuracy"].count() == work.total > 1
    assert len(waits) == 1 and "locked" in waits[0]


def test_a_scheduler_without_dask_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "dask\[distributed\]"'):
        finished(SWEEP, scheduler="unused")


def table_of(**columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"method": "psf", "seed": range(rows), "fingerprint": "a", "error": None} | columns)


@pytest.mark.parametrize(("measure", "negative"), [("accuracy", 1), ("rmse", 2), ("seconds", np.nan)])
def test_the_summary_matches_scipy(measure, negative):
    scores, baseline = [0.9, 0.8, 0.6, 0.7], [0.7, 0.75, 0.65, 0.7]
    (row,) = summary(table_of(**{measure: scores, f"baseline_{measure}": baseline}), [], measure).itertuples()
    assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    paired = stats.ttest_rel(scores, baseline).confidence_interval()
    assert (row.difference_low, row.difference_high) == pytest.approx(paired)
    assert (row.mean, row.baseline, row.difference) == pytest.approx((0.75, 0.7, 0.05))
    assert (row.spread, row.negative) == pytest.approx((np.std(scores, ddof=1), negative), nan_ok=True)


def test_seeds_that_change_nothing_are_one_result():
    def interval(scores, **columns):
        return tuple(summary(table_of(accuracy=scores, **columns)).loc[0, ["low", "high"]])

    def students(scores):
        return pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())

    assert np.isnan(interval([0.9] * 3)).all()
    assert interval([0.71, 0.7] * 3, task=["a", "b"] * 3) == students([0.71, 0.7])
    by_chance = [0.9, 0.7, 0.9, 0.8]
    assert interval(by_chance, task=["a", "b"] * 2) == students(by_chance)


@pytest.mark.parametrize(
    ("measure", "low", "high"),
    [("accuracy", 0, 1), ("roc_auc", 0, 1), ("domain_auc", 0, 1), ("rmse", 0, 3.241), ("r2", -1.841, 1)],
)
def test_an_interval_stays_within_what_its_measure_can_be(measure, low, high):
    (row,) = summary(table_of(**{measure: [0.5, 0.9], f"baseline_{measure}": 0.6}), [], measure).itertuples()
    assert (row.low, row.high) == pytest.approx((low, high), abs=1e-3)
    assert low < 0 or -high <= row.difference_low < row.difference_high <= high


def test_against_pairs_cells_of_one_task_seed_and_setting():
    table = table_of(
        method=["svd++", "svd++", "stl", "stl", "stl", "stl"],
        seed=0,
        fingerprint=list("aaaaab"),
        reg=[1, 2, 1, 2, 2, 2],
        r0=[None, None, 3, 3, 4, 4],
        rmse=[1.0, 2.0, 0.9, 2.2, 1.7, 5.0],
    )
    groups = summary(table, ["method", "reg", "r0"], "rmse", against={"method": "svd++"})
    assert groups["difference"].tolist() == pytest.approx([0, 0, -0.1, 0.2, -0.3])
    assert groups["negative"].tolist() == [0, 0, 0, 1, 0]


def test_a_summary_of_too_little():
    assert summary(SweepWork(SWEEP).table(), ["method", "k1"], against={"k1": 1}).empty
    (row,) = summary(table_of(accuracy=[0.5])).itertuples()
    assert row.mean == 0.5
    assert np.isnan([row.low, row.spread, row.difference, row.negative]).all()
    for options in ({"by": ["k9"]}, {"by": ["accuracy"]}, {"measure": "luck"}, {"against": {"k9": 1}}):
        with pytest.raises(InputError, match=r"no (column|measure)"):
            summary(table_of(accuracy=[0.5]), **options)


@pytest.mark.slow
@pytest.mark.parametrize("name", PROTOCOLS)
def test_each_protocol_expands_and_can_be_summed_up(name):
    protocol = PROTOCOLS[name]
    assert count_cells(protocol.quick) <= min(CLASSROOM.budget.sweep_cells, count_cells(protocol.sweep))
    for sweep in (protocol.quick, replace(protocol.sweep, seeds=[0], tasks=protocol.sweep.tasks[:16])):
        labels = pd.DataFrame(cell.labels for cell in expand(sweep))
        assert len(labels) == count_cells(sweep)
        check_grouping(labels, protocol.by, protocol.measures)
        assert all((labels[column] == value).any() for column, value in protocol.against.items())


@pytest.mark.parametrize(
    ("name", "count", "sources"), [("psf-newsgroups", 96, 3), ("psf-two-sources", 288, 2)]
)
def test_the_newsgroup_protocols_have_the_papers_distinct_tasks(name, count, sources):
    sweep = PROTOCOLS[name].sweep
    assert len({(task.target, frozenset(task.sources)) for task in sweep.tasks}) == count
    assert {len(task.sources) for task in sweep.tasks} == {sources}
    assert count_cells(sweep) == 10 * count

import doctest
from dataclasses import replace

import numpy as np
import pytest

from tests.samples import count_domains
from tlcore import PSFMSTL, DomainAdaptationMachine, TransferPipeline, inspect_convergence
from tlcore.errors import InputError
from tlcore.experiments.convergence import Convergence, Point
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings, build_model
from tlcore.experiments.store import export_run, import_run
from tlcore.experiments.trial import Recorder
from tlcore.experiments.validation import refit
from tlcore.views import record, view_for

TEXT = RunSettings("synthetic-text", "psf", {"max_iter": 12, "k1": 2, "k2": 2}, {"per_domain": 40})
RATINGS = RunSettings("synthetic-ratings", "stl", {"n_epochs": 4}, {"n_users": 30})
STEPS = np.arange(41)


def verdict(objectives, residuals, measure="KKT residual"):
    values = zip(*np.broadcast_arrays(objectives, residuals), strict=True)
    points = [Point(step, 0, 0, objective, residual, []) for step, (objective, residual) in enumerate(values)]
    return Convergence(measure, [], [points]).verdict


def test_the_rate_and_the_steps_needed_of_a_geometric_fall():
    found = verdict(1 + 0.9**STEPS, 0.9**STEPS)
    assert (found.state, found.rate) == ("still moving", pytest.approx(0.9))
    assert 0.9 ** (40 + found.steps_needed) <= 1e-4 < 0.9 ** (39 + found.steps_needed)
    assert f"about {found.steps_needed} more steps" in str(found)


@pytest.mark.parametrize(
    ("objectives", "residuals", "state"),
    [
        (1 + 0.5**STEPS, 0.5**STEPS, "converged"),
        ([1.0], [0.0], "converged"),
        (1 + 0.5**STEPS, 0.01 + 0.5**STEPS, "stalled"),
        (1 + 0 * STEPS, 0.01, "stalled"),
        (100 - STEPS, 0.01 * 1.01**STEPS, "still moving"),  # leaving a saddle
        ([2, 1], 0.01, "still moving"),
        (1 + STEPS, 0.5**STEPS, "rising"),  # a huge objective makes any residual a small share
        (1 + STEPS % 2, 0.01, "rising"),
        (2 - STEPS % 2, 0.01, "rising"),
    ],
)
def test_verdicts(objectives, residuals, state):
    found = verdict(objectives, residuals)
    assert (found.state, found.steps_needed) == (state, 0 if state == "converged" else None)


def test_a_primal_may_rise_while_its_gap_closes():
    assert verdict([3, 2, 2.5], [0.4, 0.2, 0.1], "Duality gap").state == "still moving"


@pytest.mark.parametrize(
    ("model", "state"),
    [
        (PSFMSTL(k1=2, k2=2, max_iter=15), "still moving"),
        (PSFMSTL(k1=2, k2=2, max_iter=15, normalization="rows"), "still moving"),
        (DomainAdaptationMachine(trace=True), "converged"),
        (TransferPipeline(method=DomainAdaptationMachine(form="dense")), "converged"),
    ],
)
def test_from_python(model, state):
    X, y, domains, _ = count_domains()
    convergence = inspect_convergence(model, X, y, domains=domains)
    table = convergence.table()
    assert convergence.verdict.state == state
    history = model.history_
    assert table["objective"].tolist() == history.get("rescaled_objective", history["objective"]).tolist()
    np.testing.assert_allclose(table[convergence.terms].sum(axis=1), table["objective"])


def test_a_method_without_a_measure_says_so():
    X, y, domains, _ = count_domains()
    with pytest.raises(InputError, match="reports no objective"):
        inspect_convergence(TransferPipeline(method="pooled-lr"), X, y, domains=domains)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The objective rose")
@pytest.mark.parametrize(
    "settings",
    [
        replace(TEXT, parameters={**TEXT.parameters, "n_init": 3}),
        replace(TEXT, parameters={**TEXT.parameters, "exponent": 4}),
        RunSettings("toy", "dam", {"trace": True}),
        RATINGS,
    ],
)
def test_a_saved_run_holds_what_python_measures(settings):
    trial = record(settings)
    saved, task = import_run(export_run(trial.run, "run"))[0].facts.convergence, trial.task
    if settings.data == "synthetic-ratings":
        direct = inspect_convergence(build_model(settings), task.labelled, task.unlabeled)
    else:
        model = build_model(settings, task.target)
        direct = inspect_convergence(model, task.data.X, task.data.labels, task.data.domains)
    assert saved == trial.run.facts.convergence and saved.verdict == direct.verdict
    assert saved.table().drop(columns="seconds").equals(direct.table().drop(columns="seconds"))
    assert [len(points) for points in saved.starts] == [len(trial.run.history)] * settings.parameters.get(
        "n_init", 1
    )


@pytest.mark.parametrize("settings", [TEXT, RATINGS])
def test_nothing_is_measured_before_the_first_step_is_shown_nor_in_a_sweep(settings):
    measured = []

    class Watcher(Recorder):
        def observe(self, step):
            if step.phase == "train":
                measured.append(bool(self.facts.convergence.starts))
            return {}

    run_trial(settings, recorders=[Watcher])
    assert measured[:2] == [False, True]
    assert not run_trial(settings).run.facts.convergence.starts


def test_refits_keep_the_task_and_skip_the_side_fits():
    trial = record(TEXT)
    variants = {"same": TEXT, "other": replace(TEXT, seed=1)}
    same, other = refit(trial, variants, view_for("psf").recorders).values()
    assert same.history == trial.run.history != other.history
    assert other.fingerprint == trial.run.fingerprint and not any(other.facts.alone)
    assert len(other.facts.convergence.kept) == 13


def test_the_example_of_inspect_convergence_runs():
    (example,) = doctest.DocTestFinder().find(inspect_convergence)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_a_watched_stl_run_gets_pythons_verdict_from_fewer_readings():
    settings = RunSettings("synthetic-ratings", "stl", {}, {"n_users": 200})
    trial = record(settings, side_fits=False)
    direct = inspect_convergence(build_model(settings), trial.task.labelled, trial.task.unlabeled)
    watched = trial.run.facts.convergence
    assert (watched.verdict.state, watched.verdict.residual) == (
        direct.verdict.state,
        direct.verdict.residual,
    )
    assert len(watched.kept) == 15

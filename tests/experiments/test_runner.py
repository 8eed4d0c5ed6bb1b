from contextlib import suppress
from dataclasses import replace
from itertools import count
from threading import Event

import numpy as np
import pandas as pd
import pytest

from tests.user_files import csv, documents
from tlcore.data.catalog import load_dataset
from tlcore.data.readers import read_domains, read_table
from tlcore.errors import InputError
from tlcore.experiments.results import labelling, lists
from tlcore.experiments.results.reproduce import python_for
from tlcore.experiments.run import ClassFacts, Run
from tlcore.experiments.runner import build_task, make_trial, run_trial
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.experiments.store import export_run, import_run
from tlcore.experiments.validation import threshold_table
from tlcore.progress import Stopped, reporting
from tlcore.views import record, view_for
from tlcore.views.base import describe_score

TEXT = RunSettings("synthetic-text", "psf", {"max_iter": 5, "k1": 2, "k2": 2}, {"per_domain": 40})
RATINGS = RunSettings("synthetic-ratings", "stl", {"n_epochs": 4}, {"n_users": 60})
MACHINE = RunSettings("toy", "dam", {"trace": True}, split={"labels_per_class": 3}, seed=2)
ALL = [TEXT, RATINGS, MACHINE]


def objectives(trial):
    return [row["objective"] for row in trial.run.history]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["psf", "psf-guarded", "auto", "dam"])
def test_held_out_labels_change_the_score_and_never_the_fit(method):
    settings = replace(TEXT, method=method, parameters={}, split={"labels_per_class": 2})
    task = build_task(settings)
    truth = task.truth.copy()
    truth[task.scored] = truth[task.scored][::-1]
    honest, misled = (record(settings, task=each) for each in (task, replace(task, truth=truth)))
    np.testing.assert_array_equal(honest.model.target_scores_, misled.model.target_scores_)
    assert honest.run.scores[method]["accuracy"] != misled.run.scores[method]["accuracy"]


@pytest.mark.parametrize("tune", [False, True])
def test_hidden_and_test_ratings_never_reach_the_fit(tune):
    settings = replace(RATINGS, parameters={**RATINGS.parameters, "tune": tune})
    task = build_task(settings)
    flipped = {name: getattr(task, name).eval("rating = 6 - rating") for name in ("hidden", "test")}
    honest, misled = (record(settings, task=each) for each in (task, replace(task, **flipped)))
    assert objectives(honest) == objectives(misled)
    assert honest.run.scores["stl"]["rmse"] < misled.run.scores["stl"]["rmse"]


@pytest.mark.parametrize("settings", ALL)
def test_watching_changes_no_number_and_a_run_is_plain_json(settings):
    watched, plain = record(settings), run_trial(settings)
    assert objectives(watched) == objectives(plain)
    assert watched.run.status == "finished"
    assert import_run(export_run(watched.run, "x"))[0] == watched.run


@pytest.mark.parametrize(
    ("settings", "baselines"), [(TEXT, {"pooled-lr"}), (RATINGS, {"mf", "popularity", "averages"})]
)
def test_a_score_comes_with_its_baselines(settings, baselines):
    assert set(run_trial(settings).run.scores) == {settings.method, *baselines}


def stop_at(last, trial):
    stop = Event()
    numbers = count()
    with reporting(lambda *_: next(numbers) == last and stop.set(), stop), suppress(Stopped):
        trial.execute()


@pytest.mark.slow
@pytest.mark.parametrize("settings", ALL)
def test_a_run_stopped_at_any_step_is_empty_or_scored(settings):
    heard = []
    with reporting(lambda *progress: heard.append(progress)):
        whole = record(settings)
    training = [number for number, (phase, _) in enumerate(heard) if phase == "train"]
    for last in {0, training[0] - 1, *training[:2], training[-1], training[-1] + 3, len(heard) - 1}:
        trial = make_trial(settings, recorders=view_for(settings.method).recorders)
        stop_at(last, trial)
        assert objectives(trial) == objectives(whole)[: len(trial.run.history)]
        assert (settings.method in trial.run.scores) == bool(trial.run.history)
        assert trial.run.status == "stopped" or objectives(trial) == objectives(whole)


def test_a_subset_trained_alone_is_the_method_on_those_sources():
    run = record(TEXT).run
    for subset, curve in zip(run.facts.subsets, run.facts.alone, strict=True):
        alone = replace(TEXT, parameters={**TEXT.parameters, "subsets": [subset]})
        assert curve == [row["accuracy"] for row in run_trial(alone).run.history]
    assert sum(run.facts.contributions.values()) == pytest.approx(run.facts.alone[-1][-1] - 0.5)


def test_without_target_labels_there_is_agreement_and_no_accuracy():
    data = load_dataset("synthetic-text", per_domain=40)
    data = replace(data, labels=np.where(data.domains == data.domain_names[-1], None, data.labels))
    run = record(replace(TEXT, data=OWN, data_options={}), data).run
    assert "accuracy" not in run.scores["psf"]
    assert 0 < run.scores["psf"]["agreement"] < 1
    assert set(run.facts.contributions) == set(run.facts.sources)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"data": "nowhere"}, "no data set 'nowhere'"),
        ({"data": OWN}, "Upload it"),
        ({"parameters": {"k3": 1}}, "k3"),
        ({"split": {"fold": 1}}, "fold"),
        ({"method": "stl", "parameters": {}}, "does not suit"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        run_trial(replace(TEXT, **changes))


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        (replace(TEXT, parameters={"k1": 200, "k2": 200}), "fewer sources, concepts"),
        (replace(RATINGS, parameters={"n_factors": 200}), "fewer factors"),
        (replace(MACHINE, data="digits"), "without kernels"),
    ],
)
def test_a_run_over_the_memory_budget_is_refused_before_any_fit(settings, remedy, monkeypatch):
    monkeypatch.setenv("TLCORE_MEMORY_MB", "1")
    trial = make_trial(settings)
    with pytest.raises(InputError, match=remedy):
        trial.execute()
    assert not trial.run.scores


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        replace(TEXT, method="psf-merged", seed=4, split={"first_class_share": 0.3}),
        replace(TEXT, given_labels=((0, "sport"), (1, "science"))),
        replace(MACHINE, method="a-svm", parameters={}, sources=("near",)),
        replace(RATINGS, split={"fold": 2}, seed=1),
        replace(RATINGS, method="mf"),
    ],
)
@pytest.mark.parametrize("last_step", [None, 2])
def test_the_python_of_a_run_repeats_it_and_prints_its_score(settings, last_step, capsys):
    trial, names = run_trial(settings, last_step=last_step), {}
    exec(python_for(trial.run), names)
    pd.testing.assert_frame_equal(
        names["run"].history_table()[["objective"]], trial.model.history_[["objective"]]
    )
    assert describe_score(trial.run) in capsys.readouterr().out


def test_the_python_of_a_run_without_target_labels_prints_the_agreement(capsys):
    data = read_domains([read_table(csv(documents()), "mine.csv")])
    run = run_trial(replace(TEXT, data=OWN, data_options={}), data).run
    exec(python_for(run), {"data": data})
    assert f"Agreement with the baseline {run.scores['psf']['agreement']:.1%}" in capsys.readouterr().out


def test_the_python_of_a_run_says_when_it_needs_a_data_folder():
    assert "TLCORE_DATA" not in python_for(Run(TEXT, ClassFacts("Classification")))
    assert "TLCORE_DATA to the folder that holds 20news" in python_for(
        Run(RunSettings("newsgroups", "psf"), ClassFacts("Classification"))
    )


def test_predictions_keep_a_users_own_column_of_the_same_name():
    data = load_dataset("synthetic-text", per_domain=40)
    data = replace(data, rows=data.rows.assign(prediction="mine"))
    trial = run_trial(replace(TEXT, data=OWN, data_options={}), data)
    table = trial.predictions_table()
    assert set(table["prediction (input)"]) == {"mine"}
    assert table["prediction"].tolist() == trial.predictions.tolist()


def test_the_picks_of_the_rounds_add_up_to_the_runs_score():
    trial = run_trial(replace(RATINGS, parameters={"n_epochs": 15}))
    rounds = lists.pick_groups(trial).set_index("group")
    picks = lists.picks_table(trial)
    assert rounds.drop("All")["picks"].sum() == len(picks) > 0
    assert (picks["hidden_rating"] > trial.run.facts.r0).mean() == trial.run.scores["stl"]["precision"]
    assert rounds.drop("All")["recall"].sum() == pytest.approx(trial.run.scores["stl"]["recall"])


def test_a_higher_threshold_picks_fewer():
    picks = threshold_table(run_trial(RATINGS))["picks"]
    assert picks.is_monotonic_decreasing
    assert picks.nunique() > 2


def test_a_whole_sample_gives_the_true_accuracy_inside_its_interval():
    trial = run_trial(TEXT)
    order = labelling.sample_order(trial)
    assert sorted(order) == list(range(40)) != order
    table = labelling.sample_table(trial, {place: trial.task.truth[place] for place in order})
    assert table["share"][:2].tolist() == [trial.run.scores[key]["accuracy"] for key in ("psf", "pooled-lr")]
    assert table["share"].between(table["low"], table["high"]).all()

"""The demonstration data: transfer helps on it, slowly enough to watch, and the controls matter."""

from collections import Counter

import numpy as np
import pytest

import tlcore
from tlcore.data.builtin import demo_text
from tlcore.data.catalog import load_dataset
from tlcore.data.domains import make_task
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.views import record
from tlcore.views.psf import concepts


@pytest.fixture(scope="module")
def trial():
    return record(RunSettings("demo-text", "psf"))


def accuracy(**parameters):
    return run_trial(RunSettings("demo-text", "psf", parameters)).run.scores["psf"]["accuracy"]


def test_the_default_run_climbs_for_long_from_a_poor_start(trial):
    curve = trial.run.history_table()["accuracy"]
    assert trial.run.scores["pooled-lr"]["accuracy"] < 0.8
    assert 0.88 <= curve.iloc[-1] <= 0.98
    assert (np.diff(curve.iloc[[0, 10, 20, -1]]) > 0.02).all()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_transfer_helps_with_other_seeds_too(seed):
    scores = run_trial(RunSettings("demo-text", "psf", seed=seed)).run.scores
    assert scores["pooled-lr"]["accuracy"] < 0.8
    assert scores["psf"]["accuracy"] > 0.85


@pytest.mark.parametrize(("k1", "k2"), [(2, 2), (20, 1)])
def test_too_few_concepts_lose_ten_points(trial, k1, k2):
    assert accuracy(k1=k1, k2=k2) < trial.run.scores["psf"]["accuracy"] - 0.1


def test_the_subsets_differ(trial):
    assert np.ptp([curve[-1] for curve in trial.run.facts.alone]) > 0.1


def test_it_is_small_and_says_that_it_is_synthetic():
    data = load_dataset("demo-text")
    assert data.synthetic
    assert "Synthetic" in data.name
    assert make_task(data).data.X.nnz < 25_000


def test_python_runs_on_it_by_default():
    assert "Synthetic reviews" in repr(tlcore.run("psf", max_iter=1))


def test_each_word_is_planted_once():
    alike = [words for shop in demo_text.ALIKE.values() for words in shop.values()]
    lists = [*demo_text.IDENTICAL.values(), *alike, *demo_text.SIDE_TOPICS, demo_text.FILLER]
    assert [word for word, count in Counter(" ".join(lists).split()).items() if count > 1] == []


def test_the_alike_concepts_find_the_targets_planted_words(trial):
    table = concepts(trial)[-1]
    assert {"alike: positive, electronics", "alike: negative, electronics"} <= set(
        table["Target: planted as"]
    )

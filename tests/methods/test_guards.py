"""PSF-MSTL's options against negative transfer."""

import numpy as np
import pytest

from tests.samples import count_domains
from tlcore import PSFMSTL
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.domains import make_task
from tlcore.errors import InputError
from tlcore.methods.folds import source_folds
from tlcore.methods.psf.estimator import GUARDED
from tlcore.methods.screening import CONTRARY, NOISE, doubtful_sources, ranking_skill
from tlcore.methods.shared.problem import make_problem
from tlcore.methods.shared.shares import HeldShares, fit_mixture


def fitted(task, **parameters):
    return PSFMSTL(target=task.target, **parameters).fit(task.data.X, task.data.labels, task.data.domains)


def accuracy(model, task):
    return np.mean(model.transduction_[task.target_rows] == task.truth)


def problem_of(sample):
    return make_problem(sample.X, sample.y, sample.domains, "target")


def relabelled(sample, source, change):
    y = sample.y.copy()
    y[sample.domains == source] = change(y[sample.domains == source])
    return sample._replace(y=y)


@pytest.mark.parametrize("shares", [(0.2, 0.8), (0.6, 0.1, 0.3)])
def test_held_shares_give_each_class_its_share_of_winners(shares):
    membership = np.random.default_rng(0).dirichlet(np.full(len(shares), 50), 500)
    held = HeldShares.of(np.array(shares), np.full(500, -1)).hold(membership)
    assert np.bincount(held.argmax(axis=1)) / 500 == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_estimates_the_targets_shares(share):
    task = make_task(make_text(), first_class_share=share)
    model = fitted(task, class_prior="estimate", max_iter=0, subsets="merged")
    assert model.class_shares_ == pytest.approx([share, 1 - share], abs=0.02)


def test_a_mixture_gains_on_two_groups_but_not_on_one_with_strays():
    values, is_far = np.random.default_rng(0).normal(size=500), np.arange(500) < 150
    groups, gain = fit_mixture(np.outer(values + 6 * is_far, [-1, 1]))
    assert np.mean(groups == is_far) > 0.99
    assert gain > 0.4
    values[:10] += 8
    assert abs(fit_mixture(np.outer(values, [-1, 1]))[1]) < 0.04


def test_the_neighbours_start_is_better_and_serves_new_rows():
    task = make_task(make_text())
    plain, smoothed = (fitted(task, start=start, max_iter=0) for start in ("regression", "neighbours"))
    assert accuracy(smoothed, task) > accuracy(plain, task) + 0.05
    assert (smoothed.predict(task.data.X[task.target_rows]) == smoothed.transduction_[task.target_rows]).all()


def test_guarded_stops_in_time_where_the_published_method_collapses():
    task = make_task(make_text(shift=0.5, distraction=0.5))
    guarded = fitted(task, **GUARDED)
    assert accuracy(guarded, task) > max(0.9, accuracy(fitted(task), task) + 0.2)
    assert guarded.n_iter_ == guarded.stopping_curve_.argmax() < 100


def test_guarded_runs_to_the_end_where_that_helps():
    task = make_task(make_text())
    guarded = fitted(task, **GUARDED)
    assert guarded.n_iter_ == 100
    assert accuracy(guarded, task) > 0.97


def test_stopping_runs_to_the_end_when_the_sources_are_too_small_to_try():
    sample = count_domains(rows=4)
    model = PSFMSTL(target="target", max_iter=7, **GUARDED).fit(sample.X, sample.y, sample.domains)
    assert (model.stopping_curve_, model.n_iter_) == (None, 7)


def test_trials_hide_what_they_score_and_hold_no_target_row():
    sample = count_domains(rows=100, target_labels=5)
    sample.X[sample.domains == "target"] = -1
    trials = source_folds(problem_of(sample), seed=0)
    assert len(trials) == 3
    for trial in trials:
        assert trial.problem.X.min() >= 0
        assert ((trial.problem.target_codes == -1) == trial.is_hidden).all()
        assert np.mean(~trial.is_hidden) == pytest.approx(0.1, abs=0.02)


def test_skill_is_the_area_under_the_curve_rescaled():
    scores = np.outer([0.1, 0.4, 0.35, 0.8], [-1, 1])
    assert ranking_skill(scores, np.array([0, 0, 1, 1])) == 2 * 0.75 - 1


@pytest.mark.parametrize("n_classes", [2, 4])
def test_doubts_only_the_source_with_shuffled_labels(n_classes):
    sample = count_domains(rows=120, n_classes=n_classes)
    assert doubtful_sources(problem_of(sample), seed=0) == {}
    spoiled = relabelled(sample, "s1", np.random.default_rng(0).permutation)
    assert doubtful_sources(problem_of(spoiled), seed=0) == {"s1": NOISE}


def test_doubts_a_flipped_source_only_when_it_is_outvoted():
    for n_sources, expected in [(2, {}), (3, {"s1": CONTRARY})]:
        sample = relabelled(count_domains(rows=120, n_sources=n_sources), "s1", lambda labels: 1 - labels)
        assert doubtful_sources(problem_of(sample), seed=0) == expected


def test_learned_weights_mute_the_subsets_of_a_doubtful_source():
    sample = relabelled(count_domains(rows=120), "s1", np.random.default_rng(0).permutation)
    model = PSFMSTL(target="target", subset_weights="learned", max_iter=2).fit(
        sample.X, sample.y, sample.domains
    )
    assert [weight == 0 for weight in model.subset_weights_] == ["s1" in subset for subset in model.subsets_]
    assert model.subset_weights_.mean() == pytest.approx(1)


def test_a_subset_with_all_the_weight_acts_alone():
    sample = count_domains()
    weighted, alone = (
        PSFMSTL(target="target", max_iter=5, **options).fit(sample.X, sample.y, sample.domains)
        for options in ({"subset_weights": [1, 0, 0, 0, 0, 0, 0]}, {"subsets": [["s0"]]})
    )
    assert weighted.target_scores_ == pytest.approx(alone.target_scores_, abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"class_prior": {0: 1}},
        {"class_prior": {0: -1, 1: 2}},
        {"class_prior": {0: "half", 1: "half"}},
        {"subset_weights": [1, 2]},
        {"subset_weights": [0] * 7},
        {"subset_weights": {"nowhere": 1}},
    ],
)
def test_names_the_faulty_setting(options):
    sample = count_domains()
    with pytest.raises(InputError) as error:
        PSFMSTL(target="target", **options).fit(sample.X, sample.y, sample.domains)
    assert error.value.setting in options

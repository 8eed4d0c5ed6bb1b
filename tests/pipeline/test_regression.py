"""TransferRegressor: its choice, its intervals, its file, and what it makes of bad values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import tlcore
from tlcore import TransferRegressor
from tlcore.data.builtin.homes import make_homes
from tlcore.data.domains import make_value_task
from tlcore.methods.regression.base import rmse
from tlcore.methods.regression.learners import Linear
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.loading import from_bytes

HOMES = make_value_task(make_homes())


def fit(task=HOMES, y=None, **settings):
    data, model = task.data, TransferRegressor(target=task.target, **settings)
    return model.fit(data.raw, data.labels if y is None else y, data.domains)


def error(model, task=HOMES):
    return rmse((model.transduction_[task.target_rows] - task.truth)[task.scored])


@pytest.fixture(scope="module")
def blend():
    return fit()


def test_the_blend_beats_both_of_its_parts_where_the_target_lies_beyond_the_sources(blend):
    assert error(blend) < 0.9 * min(error(fit(method=name)) for name in ("ridge", "trees"))


def test_ridge_is_chosen_where_the_values_are_linear():
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 3)) + np.repeat([0, 2, 4], 50)[:, None]
    y = np.r_[X[:100] @ [1, 2, 3] + random.normal(0, 0.3, 100), [np.nan] * 50]
    model = TransferRegressor().fit(X, y, np.repeat(["a", "b", "c"], 50))
    assert model.choice_ == "Ridge" and model.predict(X[100:]) == pytest.approx(X[100:] @ [1, 2, 3], abs=0.5)


def test_a_few_target_values_reveal_another_level():
    task = make_value_task(make_homes(markup=80), target_values=8)
    model = fit(task)
    assert model.offset_ == pytest.approx(80, abs=20)
    assert error(model, task) < 0.5 * error(fit(task, method="ridge"), task)


def test_intervals_follow_the_errors_on_the_targets_own_values():
    covered = []
    for seed in range(6):
        task = make_value_task(make_homes(markup=80, seed=seed), target_values=100, seed=seed)
        model = fit(task, method="ridge")
        misses = np.abs(model.transduction_[task.target_rows] - task.truth)
        covered.append(np.mean((misses <= model.target_margins_)[task.scored]))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.05)


def test_a_remote_row_gets_a_wider_interval(blend):
    rows = HOMES.data.raw.iloc[[0, 0]].assign(area=[90, 300])
    near, far = np.diff(blend.predict_interval(rows)).ravel()
    assert far > 1.5 * near


def test_a_saved_model_predicts_the_same_without_trust(blend, tmp_path):
    blend.save(path := tmp_path / "model.tlcore")
    rows, loaded = HOMES.data.raw.iloc[HOMES.target_rows], tlcore.load(path)
    assert loaded.predict(rows) == pytest.approx(blend.transduction_[HOMES.target_rows])
    assert (loaded.predict_interval(rows, 0.8) == blend.predict_interval(rows, 0.8)).all()


def test_a_model_whose_parts_do_not_fit_is_refused(blend):
    damaged = replace(blend.model(), predictor=Linear(np.ones(2), 0.0))
    with pytest.raises(ValueError, match="damaged"):
        from_bytes(to_bytes(damaged), "model.tlcore")


def test_an_outside_regressor_is_a_method_and_its_file_needs_trust(tmp_path):
    pytest.importorskip("skops")
    model = fit(method=Ridge())
    model.save(path := tmp_path / "model.tlcore")
    with pytest.raises(ValueError, match="trust"):
        tlcore.load(path)
    assert tlcore.load(path, trust=True).predict(HOMES.data.raw[-5:]) == pytest.approx(
        model.transduction_[-5:]
    )


def test_texts_are_learned_by_their_words():
    random, words = np.random.default_rng(0), np.array(["awful", "poor", "fine", "good", "superb"])
    stars = random.integers(0, 5, 120)
    texts = [
        f"the {thing} was {word}"
        for thing, word in zip(random.choice(["book", "film"], 120), words[stars], strict=True)
    ]
    model = TransferRegressor(method="ridge").fit(texts, [*stars[:100], *[None] * 20])
    assert model.transduction_[100:] == pytest.approx(stars[100:], abs=0.3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y.mask(y.index == 3, "cheap"), "Row 3 of y holds 'cheap'"),
        (lambda y: y.mask(y.index == 3, np.inf), "Row 3 of y holds inf"),
        (lambda y: y.mask(y.index == 3, 1e200), "too large"),
        (lambda y: y.mask(y.notna(), 7), "Every known value is 7"),
        (lambda y: y.mask(y.index > 0, None), "at least two"),
        (lambda y: y.mask(y.notna(), None), "no source"),
        (lambda y: y[:5], "one value for each"),
    ],
)
def test_bad_values_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        fit(y=change(pd.Series(HOMES.data.labels, dtype=object)))


@pytest.mark.parametrize("method", ["dam", LogisticRegression()])
def test_a_classifier_is_refused(method):
    with pytest.raises(ValueError, match="TransferPipeline"):
        fit(method=method)


def test_a_level_must_be_a_share(blend):
    with pytest.raises(ValueError, match="between 0 and 1"):
        blend.predict_interval(HOMES.data.raw[:1], level=90)


def test_domains_of_five_rows_get_values_and_no_intervals():
    task = make_value_task(make_homes().take(np.r_[0:5, 750:755]))
    with pytest.warns(UserWarning, match="only 5 rows"):
        model = fit(task)
    assert np.isfinite(model.transduction_).all() and np.isnan(model.target_margins_).all()

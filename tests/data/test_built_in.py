"""The sets that need no download: each holds what it says it holds."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from tlcore import PSFMSTL, SelfTransferLearning
from tlcore.data.builtin.digits import DIGITS_PARAMETERS, load_digits
from tlcore.data.builtin.synthetic_ratings import SYNTHETIC_RATINGS_PARAMETERS, make_ratings
from tlcore.data.builtin.synthetic_text import make_text, planted_concept
from tlcore.data.domains import make_task
from tlcore.data.ratings import PAIR, split_ratings
from tlcore.methods.pooled import PooledLogisticRegression


def accuracy(method, data):
    task = make_task(data)
    model = method(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)
    return (model.transduction_[task.target_rows] == task.truth).mean()


def concepts(data):
    """A row for each word written: its domain, label and planted concept."""
    words = data.rows.assign(domain=data.domains, label=data.labels, word=data.rows["text"].str.split())
    words = words.explode("word", ignore_index=True)
    return words.assign(
        concept=words["word"].map({word: planted_concept(word) for word in data.feature_names})
    )


def test_undistorted_digits_are_the_real_ones_each_in_one_domain():
    data, real = load_digits(distortion=0), datasets.load_digits()
    images = data.rows["image"].to_numpy()
    assert sorted(images) == list(range(1797))
    np.testing.assert_allclose(data.X, real.data[images] / 16)
    assert data.labels.tolist() == real.target[images].astype(str).tolist()
    assert pd.Series(data.domains).value_counts().tolist() == [450, 449, 449, 449]


def test_distortion_changes_every_domain_and_costs_the_baseline_accuracy():
    plain, distorted = load_digits(distortion=0), load_digits(distortion=DIGITS_PARAMETERS["distortion"].high)
    assert (np.abs(distorted.X - plain.X).mean(axis=1) > 0.01).all()
    assert distorted.X.min() >= 0 and distorted.X.max() <= 1
    assert accuracy(PooledLogisticRegression, distorted) < accuracy(PooledLogisticRegression, plain) - 0.2


def test_identical_concepts_span_the_domains_and_alike_ones_keep_to_one():
    words = concepts(make_text(shift=0.5, distraction=0.3))
    reach = words.groupby("concept")[["domain", "label"]].nunique()
    assert reach.filter(like="identical", axis=0).to_numpy().tolist() == [[4, 1]] * 2
    assert reach.filter(like="alike", axis=0).to_numpy().tolist() == [[1, 1]] * 8
    assert reach.loc[["side topic", "filler"]].to_numpy().tolist() == [[4, 2]] * 2
    assert (words["concept"] == "side topic").mean() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("shift", [0, 0.7, 1])
def test_shift_is_the_share_of_alike_words_among_topic_words(shift):
    kinds = concepts(make_text(shift=shift, per_domain=100))["concept"].str.split(":").str[0]
    assert (kinds[kinds != "filler"] == "alike").mean() == pytest.approx(shift, abs=0.03)


@pytest.mark.slow
def test_transfer_plainly_helps_on_the_default_text():
    assert accuracy(PSFMSTL, make_text()) > accuracy(PooledLogisticRegression, make_text()) + 0.1


def test_viewers_watch_and_rate_by_the_tastes_in_their_names():
    data = make_ratings(n_users=200)
    tastes = data.ratings["user"].str.extract(r"loves (.+), dislikes (.+)\)")
    genres = data.ratings["item"].map(data.titles).str.extract(r"\((.+)\)")[0]
    loved, disliked, stars = genres == tastes[0], genres == tastes[1], data.ratings["rating"]
    assert stars[loved].mean() - 1 > stars[~loved & ~disliked].mean() > stars[disliked].mean() + 1
    assert loved.mean() > 2 * disliked.mean()
    assert len(set(data.titles.values())) == len(data.titles)


def test_the_most_ratings_a_viewer_are_distinct_half_stars():
    per_user, noise = (SYNTHETIC_RATINGS_PARAMETERS[name].high for name in ("per_user", "noise"))
    ratings = make_ratings(n_users=20, per_user=per_user, noise=noise).ratings
    assert len(ratings.drop_duplicates(PAIR)) == len(ratings) == 20 * per_user
    assert set(ratings["rating"] * 2) == set(range(1, 11))


@pytest.mark.slow
def test_unlabelled_pairs_plainly_help_on_the_default_ratings():
    task = split_ratings(make_ratings())
    models = [
        SelfTransferLearning(n_rounds=rounds).fit(task.labelled, pairs)
        for rounds, pairs in [(2, task.unlabeled), (0, task.unlabeled), (0, None)]
    ]
    stl, svdpp, mf = (np.std(model.predict(task.test) - task.test["rating"]) for model in models)
    assert stl < svdpp - 0.01 and svdpp < mf - 0.01


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: load_digits(seed=seed).X,
        lambda seed: make_text(per_domain=20, seed=seed).rows,
        lambda seed: make_ratings(n_users=20, seed=seed).ratings,
    ],
)
def test_the_seed_decides_the_set(draw):
    assert np.array_equal(draw(1), draw(1)) and not np.array_equal(draw(1), draw(2))

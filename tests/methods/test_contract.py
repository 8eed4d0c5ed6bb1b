"""What every classifier promises: ours, a short one, and those of installed packages."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from tests.outside_package import SoftMeans
from tests.samples import count_domains
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.lookup import known_methods
from tlcore.methods.registry import Method

CANDIDATES = {**known_methods(DomainClassifier), "soft-means": Method("Soft means", SoftMeans)}


@pytest.fixture(params=CANDIDATES)
def model(request):
    return CANDIDATES[request.param].build(target="target", random_state=0)


@pytest.fixture(scope="module")
def sample():
    return count_domains(seed=0, n_classes=3, target_labels=3)


@pytest.mark.slow
def test_learns_and_keeps_the_given_labels(model, sample):
    model.fit(sample.X, sample.y, domains=sample.domains)
    given = np.array([label is not None for label in sample.y])
    assert (model.transduction_[given] == sample.y[given]).all()
    assert (model.transduction_[~given] == sample.truth[~given]).mean() > 0.7
    assert (model.predict(sample.X[~given]) == sample.truth[~given]).mean() > 0.7
    assert np.isfinite(model.target_scores_).all()


@pytest.mark.slow
def test_is_usable_after_every_training_step(model, sample):
    training_steps = 0
    for step in model.iter_fit(sample.X, sample.y, domains=sample.domains):
        assert 0 <= step.progress <= 1
        if step.phase == "train":
            training_steps += 1
            assert (model.transduction_[sample.domains == "target"] == step.predictions).all()
            assert len(model.predict(sample.X[:2])) == 2
            assert not step.predictions.flags.writeable
    assert len(model.history_) == training_steps > 0
    assert "objective" in model.history_


@pytest.mark.slow
def test_sparse_and_dense_input_agree(model, sample):
    dense = clone(model).fit(sample.X, sample.y, domains=sample.domains)
    model.fit(sparse.csr_array(sample.X), sample.y, domains=sample.domains)
    assert (model.transduction_ == dense.transduction_).all()


@pytest.mark.slow
@pytest.mark.parametrize("names", [(-1, 1, 0), ("spam", "ham", "eggs")])
def test_labels_come_back_as_given(model, sample, names):
    renamed = [None if label is None else names[label] for label in sample.y]
    expected = clone(model).fit(sample.X, sample.y, domains=sample.domains).transduction_
    model.fit(sample.X, renamed, domains=sample.domains)
    assert model.transduction_.tolist() == [names[label] for label in expected]


@pytest.mark.slow
def test_survives_pickling(model, sample):
    model.fit(sample.X, sample.y, domains=sample.domains)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(sample.X) == model.predict(sample.X)).all()
    assert (copy.transduction_ == model.transduction_).all()


@pytest.mark.slow
def test_takes_sources_that_lack_classes_and_rows_without_features(model, sample):
    lacking = ((sample.domains == "s0") & (sample.truth != 0)) | (
        (sample.domains == "s1") & (sample.truth == 2)
    )
    X = sample.X[~lacking].copy()
    X[[0, -1]] = 0
    model.fit(X, sample.y[~lacking], domains=sample.domains[~lacking])
    assert np.isfinite(model.target_scores_).all()
    assert len(model.transduction_) == len(X)

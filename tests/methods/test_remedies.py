"""The remedies against SKADA, POT and literal formulas, and on shifts whose cure is known."""

import numpy as np
import pytest
import sklearn
from scipy import sparse
from scipy.linalg import sqrtm
from scipy.optimize import approx_fprime
from sklearn.covariance import ledoit_wolf
from sklearn.preprocessing import scale

from tlcore.methods.registry import METHODS
from tlcore.methods.remedies import alignment, dann, transport

REMEDIES = ("importance-weighting", "label-shift", "coral", "subspace", "transport", "dann")
MAPPING = REMEDIES[2:]


def blobs(rows, share=0.5, move=0.0, seed=0):
    random = np.random.default_rng(seed)
    codes = (np.arange(rows) < share * rows).astype(float)
    return random.normal(size=(rows, 4)) * [1, 0.9, 0.5, 0.3] + np.outer(codes, [1.5, 1, 0, 0]) + move, codes


def fit(key, *domains, **parameters):
    """The last domain is the target."""
    X, truth = (np.concatenate(each) for each in zip(*domains, strict=True))
    names = np.repeat(np.arange(len(domains))[::-1], [len(codes) for _, codes in domains])
    return METHODS[key].build(target=0, **parameters).fit(X, np.where(names == 0, np.nan, truth), names)


def accuracy(key, *domains, **parameters):
    return np.mean(fit(key, *domains, **parameters).predict(domains[-1][0]) == domains[-1][1])


@pytest.mark.slow
def test_maps_are_skadas():
    with sklearn.config_context():  # importing SKADA changes scikit-learn's settings
        skada = pytest.importorskip("skada")
    source, target = blobs(150), blobs(120, move=[0.5, -0.5, 0.2, 0], seed=1)
    target = (target[0] @ (np.eye(4) + 0.3 * np.eye(4, k=1)), target[1])
    X = np.vstack([source[0], target[0]]) / source[0].std(axis=0)
    sides, is_target = np.repeat([1, -1], [150, 120]), np.arange(270) >= 150

    def theirs(adapter, X=X):
        return adapter.fit_transform(X, np.r_[source[1], np.full(120, -1)], sample_domain=sides)

    coral = (fit("coral", source, target).mapped_sources_ - X[150:].mean(axis=0)) / X[150:].std(axis=0)
    standard = np.vstack([scale(X[:150]), scale(X[150:])])
    np.testing.assert_allclose(coral, theirs(skada.CORALAdapter(), standard)[:150], atol=1e-8)

    subspace = fit("subspace", source, target, components=2)
    ours = subspace.adapted_rows(np.vstack([source[0], target[0]]), is_target)
    aligned = theirs(skada.SubspaceAlignmentAdapter(2))
    np.testing.assert_allclose(ours @ ours.T, aligned @ aligned.T, atol=1e-8)  # a component's sign is free

    blur = 0.05 * (X[is_target].var(axis=0).sum() + X[~is_target].var(axis=0).sum())
    moved = theirs(skada.EntropicOTMappingAdapter(reg_e=blur))[:150]
    np.testing.assert_allclose(fit("transport", source, target).mapped_sources_, moved, atol=0.03)


@pytest.mark.slow
def test_importance_weights_are_skadas_gaussian_ones():
    with sklearn.config_context():
        skada = pytest.importorskip("skada")
    source, target = blobs(4000), blobs(4000, move=[0, 0, 0.3, 0.1], seed=1)
    X, sides = np.vstack([source[0], target[0]]), np.repeat([1, -1], 4000)
    peer = skada.GaussianReweightAdapter().fit(X, sample_domain=sides)
    theirs = peer.compute_weights(X, sample_domain=sides)[:4000]
    ours = fit("importance-weighting", source, target).source_weights_
    assert np.median(abs(ours / (theirs / theirs.mean()) - 1)) < 0.05


@pytest.mark.parametrize("rows", [6, 40])
def test_whitening_is_scikit_learns_also_with_fewer_rows_than_features(rows):
    X = scale(np.random.default_rng(0).normal(size=(rows, 10)).cumsum(axis=1))
    np.testing.assert_allclose(alignment.CORAL()._whitened(X) @ sqrtm(ledoit_wolf(X)[0]), X, atol=1e-9)


def test_importance_weights_give_the_sources_the_targets_mean():
    source, target = blobs(4000), blobs(4000, move=[0, 0, 0.3, 0], seed=1)
    model = fit("importance-weighting", source, target)
    assert np.average(source[0][:, 2], weights=model.source_weights_) == pytest.approx(0.3, abs=0.03)
    assert model.effective_sample_size_ == pytest.approx(4000 * np.exp(-(0.6**2)), rel=0.1)
    assert fit("importance-weighting", source, target, weight_power=0).effective_sample_size_ == 4000


@pytest.mark.parametrize("estimator", ["em", "bbse"])
def test_label_shift_finds_the_shares_and_gains(estimator):
    domains = blobs(2000), blobs(2000, share=0.9, seed=1)
    model = fit("label-shift", *domains, share_estimator=estimator)
    assert model.class_shares_ == pytest.approx([0.1, 0.9], abs=0.03)
    assert np.mean(model.predict(domains[1][0]) == domains[1][1]) > accuracy("pooled-lr", *domains) + 0.05


@pytest.mark.parametrize("key", ["label-shift", "transport"])
def test_the_objective_falls(key):
    objective = fit(key, blobs(200), blobs(200, share=0.8, seed=1)).history_["objective"]
    assert len(objective) > 2
    assert objective.is_monotonic_decreasing


@pytest.mark.parametrize("key", ["coral", "subspace", "transport"])
def test_each_source_is_brought_onto_the_target(key):
    domains = (
        blobs(200, move=[3, 0, 0, 0]),
        blobs(200, move=[0, 5, 0, 0], seed=1),
        blobs(200, move=[-2, -2, 0, 0], seed=2),
    )
    assert accuracy(key, *domains) > 0.77 > 0.65 > accuracy("pooled-lr", *domains)


@pytest.mark.parametrize("key", MAPPING)
def test_adapted_rows_are_those_of_the_fit(key):
    domains = blobs(40, move=1), blobs(30, seed=1), blobs(20, seed=2)
    model = fit(key, *domains)
    adapted = model.adapted_rows(np.vstack([X for X, _ in domains]), np.arange(90) >= 70)
    np.testing.assert_allclose(adapted, np.vstack([model.mapped_sources_, model.mapped_target_]))


def test_a_plan_has_even_marginals_and_extends_to_rows_beyond_its_sample():
    (source, _), (target, _) = domains = blobs(60), blobs(50, move=100, seed=1)
    plan = fit("transport", *domains, entropy=0.02).plan_
    np.testing.assert_allclose(plan.sum(axis=1), 1 / 60)
    assert np.abs(plan.sum(axis=0) - 1 / 50).sum() / 2 < transport.TOLERANCE
    solver = transport.Sinkhorn(source, target, 0.05)
    solver.iterate()
    np.testing.assert_allclose(solver.move(source[:7]), solver.move(source)[:7])


def test_danns_gradients_descend_the_losses_but_for_the_features_on_the_domains():
    random = np.random.default_rng(0)
    network = dann.Network(*(random.normal(size=shape) for shape in [(5, 3), (4, 2), (4, 3), (4, 2)]))
    batch = blobs(6)[0], np.arange(6) % 2, blobs(5, seed=1)[0]
    slopes, _ = dann.gradients(network, *batch, reversal=0.7)
    for name, layer in network._asdict().items():

        def loss(values, name=name, shape=layer.shape):
            label, domain, _ = dann.gradients(network._replace(**{name: values.reshape(shape)}), *batch, 0)[1]
            return label + (-0.7 if name == "features" else 1) * domain

        np.testing.assert_allclose(
            getattr(slopes, name).ravel(), approx_fprime(layer.ravel(), loss), atol=1e-4
        )


def test_dann_learns_to_ignore_a_feature_that_gives_the_domain_away():
    source, target = blobs(300), blobs(300, seed=1)
    target[0][:, 3] += 3
    source[0][:, 3] += source[1]
    assert accuracy("dann", source, target, reversal=2) > accuracy("dann", source, target, reversal=0) + 0.1


@pytest.mark.parametrize("key", REMEDIES)
def test_wide_sparse_rows_are_never_made_dense(key):
    random, codes = np.random.default_rng(0), np.arange(600) % 2
    words = np.column_stack([codes, random.integers(2, 5000, (600, 3))]).ravel()
    X = sparse.csr_array((np.full(2400, 2.0), (np.repeat(np.arange(600), 4), words)))
    model = METHODS[key].build(**({"epochs": 3} if key == "dann" else {}))
    model.fit(X, np.where(np.arange(600) < 400, codes, np.nan))
    assert np.mean(model.predict(X[400:]) == codes[400:]) > 0.9
    assert sparse.issparse(model.mapped_sources_) or model.mapped_sources_.shape[1] <= 256


@pytest.mark.parametrize("target_rows", [1, 5])
@pytest.mark.parametrize("key", REMEDIES)
def test_constant_columns_tiny_domains_and_a_class_of_one_row_get_a_result(key, target_rows):
    domains = blobs(30), (np.ones((1, 4)), np.array([2.0])), blobs(target_rows, seed=1)
    for X, _ in domains:
        X[:, 2] = 7
    model = fit(key, *domains, **({"epochs": 2} if key == "dann" else {"curved": True}))
    np.testing.assert_allclose(model.target_scores_.sum(axis=1), 1)

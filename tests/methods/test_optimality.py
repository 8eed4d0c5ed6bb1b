"""Each method's optimality measure, against finite differences of the oracles' objectives."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from tests.oracles import dam
from tests.oracles.psf import DensePSF
from tests.oracles.stl import LiteralSTL
from tests.samples import count_domains
from tlcore import PSFMSTL, SelfTransferLearning
from tlcore.methods.dam.solvers import KernelRegression
from tlcore.methods.psf import factors as psf_factors
from tlcore.methods.psf.descent import Descent, Rules
from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.membership import ClassProfiles, documents
from tlcore.methods.shared.problem import Problem


def differences(objective, values, step=1e-3):
    """The slope and the curvature along each of the values, which `objective` reads in place."""
    slopes, curvatures, middle = np.zeros(values.shape), np.zeros(values.shape), objective()
    for place in np.ndindex(values.shape):
        value = values[place]
        values[place] = value + step
        above = objective()
        values[place] = value - step
        below = objective()
        values[place] = value
        slopes[place], curvatures[place] = (
            (above - below) / (2 * step),
            (above - 2 * middle + below) / step**2,
        )
    return slopes, curvatures


def kkt_residual(objective, values, sums_along=None):
    slopes, curvatures = differences(objective, values)
    if sums_along is None:
        moves = np.minimum(slopes / curvatures, values)
    else:
        slopes -= (values * slopes).sum(axis=sums_along, keepdims=True)
        moves = np.clip(slopes / curvatures, -1, values)
    return (curvatures * moves**2).sum() / 2


def last_reading(steps):
    return [step.inspect() for step in steps if step.inspect][-1][0]


@pytest.mark.parametrize(
    ("k1", "k2", "n_classes", "max_iter"), [(2, 1, 2, 0), (1, 2, 3, 5), (0, 2, 2, 40), (2, 0, 2, 3)]
)
def test_the_kkt_residual_matches_finite_differences(monkeypatch, k1, k2, n_classes, max_iter):
    monkeypatch.setattr(psf_factors, "WIDEST", 64)  # two tiles, the second mostly padding
    sample = count_domains(n_sources=2, n_classes=n_classes, rows=9, n_words=70, target_labels=1)
    weights = [0.5, 1.5]
    model = PSFMSTL(
        target="target",
        k1=k1,
        k2=k2,
        max_iter=max_iter,
        subsets=[["s0"], ["s0", "s1"]],
        subset_weights=weights,
        normalization="columns",
    )
    reading = last_reading(model.iter_fit(sample.X, sample.y, sample.domains))
    oracle = DensePSF(model, sample.X, sample.y, sample.domains)

    def objective():
        return np.dot(weights, oracle.objectives())

    expected = kkt_residual(objective, oracle.Gt[n_classes:], sums_along=1)  # the given labels stay
    for pair in oracle.pairs:
        expected += sum(kkt_residual(objective, F, sums_along=0) for F in (pair.F1, pair.F2, pair.F2t))
        expected += kkt_residual(objective, pair.H1) + kkt_residual(objective, pair.H2)
    assert reading.residual == pytest.approx(expected, rel=1e-3)
    on_sources = np.dot(weights, [np.square(pair.Xs - sum(pair.source())).sum() for pair in oracle.pairs])
    assert list(reading.terms.values()) == pytest.approx([on_sources, objective() - on_sources], rel=1e-5)


def test_the_kkt_residual_vanishes_at_a_true_minimum_which_the_updates_stop_short_of():
    sample = count_domains(n_sources=1, rows=8, n_words=6)
    model = PSFMSTL(target="target", k1=2, k2=0, max_iter=2000, normalization="columns")
    *_, step = model.iter_fit(sample.X, sample.y, sample.domains)
    oracle = DensePSF(model, sample.X, sample.y, sample.domains)
    [pair], [stalled] = oracle.pairs, step.inspect()

    def objective(values):
        pair.F1, pair.H1, oracle.Gt = (part.reshape(-1, 2) for part in np.split(values, [12, 16]))
        return sum(oracle.objectives())

    def sums(values):
        return np.append(values[:12].reshape(-1, 2).sum(axis=0), values[16:].reshape(-1, 2).sum(axis=1)) - 1

    start = np.vstack([pair.F1, pair.H1, oracle.Gt]).ravel()
    best = minimize(
        objective,
        start,
        method="SLSQP",
        bounds=[(0, None)] * len(start),
        constraints={"type": "eq", "fun": sums},
        tol=1e-14,
    )
    objective(best.x)
    sources, target = documents(pair.Xs.T, "l1"), documents(oracle.Xt.T, "l1")
    factors = SubsetFactors(pair.F1.T, 2, Statistics.of(sources, pair.Gs))
    factors.associations[:] = pair.H1
    factors._set_profiles()
    problem = Problem(target, np.arange(oracle.Gt.shape[1]), np.full(8, -1), {}, np.arange(8))
    rules = Rules(target, problem, None, np.ones(1), "columns", 0.5, 0, None, ClassProfiles.fuse)
    reading = Descent(rules, [factors], oracle.Gt).reading()
    assert reading.objective == pytest.approx(best.fun, rel=1e-4)
    assert reading.residual < 1e-9 * reading.objective
    assert stalled.residual > 1e-5 * stalled.objective and stalled.objective > (1 + 1e-5) * best.fun


@pytest.mark.parametrize("cap", [1, 3, 8, 100_000])
def test_the_duality_gap_bounds_the_distance_from_the_oracles_minimum(cap):
    random = np.random.default_rng(0)
    X, votes, labels = random.normal(size=(12, 2)), random.normal(size=(2, 10)), np.array([1.0, -1.0])
    gram = dam.KERNELS["rbf"](X, X, 0.5)
    least, _ = dam.solve_sparse(gram, labels, votes, [0.5, 0.5], theta=10, C=1, epsilon=0.1)
    targets = np.append(labels, votes.mean(axis=0))[:, None]
    point = KernelRegression(gram.copy(), targets, votes.var(axis=0).sum() / 2, 10).sparse(1, 0.1, cap)
    [reading], a = point.readings(), point.solution[0][:, 0]
    f = targets[:, 0] - a / 10
    size, errors = a @ gram @ a / 2, np.maximum(np.abs(gram @ a + point.solution[1] - f) - 0.1, 0).sum()
    own, beyond, misfit, disagreement = reading.terms.values()
    expected = size, errors, 10 * dam.label_loss(f, labels, votes, [0.5, 0.5])
    assert (own, beyond, misfit + disagreement) == pytest.approx(expected)
    assert -1e-6 <= reading.objective - least <= reading.residual + 1e-6
    assert (reading.residual < 1e-4 * least) == point.is_last == (cap > 8)


def test_the_gradient_of_stl_matches_finite_differences():
    random = np.random.default_rng(0)
    pairs = pd.DataFrame(np.ndindex(5, 6), columns=["user", "item"])
    ratings = pairs[(pairs["user"] == 0) | (pairs["item"] == 0) | (random.random(30) < 0.5)]
    ratings = ratings.assign(rating=np.resize([0.5, 5, 3, 4], len(ratings)))
    clicks = pairs[(pairs["user"] < 4) & (random.random(30) < 0.6)]
    model = SelfTransferLearning(n_factors=2, n_epochs=12, learning_rate=0.2, reg=0.02)
    for step in model.iter_fit(ratings, clicks):
        if step.iteration not in (3, 12, 24, 36):  # a round's last epoch has already picked for the next
            continue
        oracle = LiteralSTL(list(ratings.itertuples(index=False)), clicks.to_numpy(), 5, model.reg)
        factors, picks = model.factors_, model.likely_positive_
        for s in range(1, len(factors.W)):
            oracle.sets.append(
                [picks.query(f"round == {s} and user == {u}")["item"].tolist() for u in range(5)]
            )
        oracle.start_round(factors.U, factors.V, factors.W, 0)
        oracle.mean = np.array(factors.mean[0], float)
        oracle.user_bias, oracle.item_bias = factors.user_bias.astype(float), factors.item_bias.astype(float)
        values = oracle.mean, oracle.user_bias, oracle.item_bias, oracle.U, oracle.V, oracle.W
        expected = [differences(oracle.objective, each)[0] for each in values]
        for ours, theirs in zip(model._training.gradient(model.reg)[0], expected, strict=True):
            np.testing.assert_allclose(ours[..., :2] if ours.ndim > 1 else ours, theirs, atol=2e-5)
        [reading] = step.inspect()
        assert reading.residual == pytest.approx(
            np.sqrt(sum(np.square(each).sum() for each in expected)), rel=1e-4
        )
        assert [reading.objective, step.objective] == pytest.approx([oracle.objective()] * 2, rel=1e-5)
    assert reading.terms["Pull of the picks to W⁰"] > 1e-3

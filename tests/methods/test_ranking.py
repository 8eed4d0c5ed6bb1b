"""The parts of the Recommender, each against its literal form."""

from copy import deepcopy

import numpy as np
import pytest
from scipy import sparse

from tests.oracles import gibbs as oracle
from tlcore.methods.ranking import gibbs, lists, take_up
from tlcore.methods.ranking.choosing import first_as_good


def random_pairs(n_users, n_items, seed=0):
    return (np.random.default_rng(seed).random((n_users, n_items)) < 0.4).astype(np.float32)


def scores_of(model, X):
    model.add_scores(sparse.csr_array(X), scores := np.zeros(X.shape, np.float32))
    return scores


def test_the_sampler_draws_what_a_literal_one_draws():
    seen, random = random_pairs(6, 7), np.random.default_rng(1)
    seen[5], seen[:, 6] = 0, 0
    rated = seen * random_pairs(6, 7, seed=2)
    users, items = (each.astype(np.uint32) for each in np.nonzero(rated))
    values = random.normal(size=len(users))
    chain = gibbs.Chain(sparse.csr_array(seen), n_factors=2, seed=0)
    chain.users.add(sparse.csr_array((seen - rated) * random_pairs(6, 7, seed=3)))
    chain.learn_from(users, items, values)
    twin = deepcopy(chain)
    groups = twin.users.groups, twin.items.groups
    sides = [[(each.members.toarray(), each.weights.astype(float)) for each in side] for side in groups]
    streams = [[each.random for each in side] for side in groups]
    for _ in range(4):
        chain.sweep()
        oracle.sweep(
            sides, streams, twin.random, twin.user_factors, users, items, values, gibbs.USER_NOISE_PRIOR
        )
        np.testing.assert_allclose(chain.user_factors, twin.user_factors, rtol=1e-3)
        for side, literal in zip((chain.users, chain.items), sides, strict=True):
            np.testing.assert_allclose(side.profiles, oracle.profiles(literal), atol=1e-3)
            for group, (_, weights) in zip(side.groups, literal, strict=True):
                np.testing.assert_allclose(group.weights, weights, atol=1e-3)


@pytest.mark.parametrize(("shape", "form"), [((8, 12), take_up.EaseByUsers), ((12, 8), take_up.EaseByItems)])
def test_ease_is_a_ridge_regression_of_each_item_on_the_others(shape, form):
    X, histories = random_pairs(*shape), random_pairs(*shape, seed=1)
    model, expected = take_up.Ease(sparse.csr_array(X)).fit(3.0), np.zeros(shape)
    for item in range(shape[1]):
        others = np.delete(X, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 3 * np.eye(shape[1] - 1), others.T @ X[:, item])
        expected[:, item] = np.delete(histories, item, axis=1) @ weights
    assert isinstance(model, form)
    np.testing.assert_allclose(scores_of(model, histories), expected, atol=1e-5)


def test_past_the_largest_inverse_ease_takes_the_most_popular_items(monkeypatch):
    monkeypatch.setattr(take_up, "LARGEST_INVERSE", 4)
    X = random_pairs(30, 40)
    model = take_up.Ease(sparse.csr_array(X)).fit(3.0)
    assert model.weights.shape == (4, 4)
    assert X.sum(axis=0)[model.items].min() >= np.delete(X.sum(axis=0), model.items).max()


def test_neighbours_are_each_items_most_similar_others(monkeypatch):
    monkeypatch.setattr(take_up, "N_NEIGHBOURS", 3)
    monkeypatch.setattr(take_up, "ITEMS_A_STEP", 4)
    X = random_pairs(60, 10)
    counts = X.sum(axis=0) + take_up.SHRINKAGE
    similar = X.T @ (X / np.maximum(X.sum(axis=1, keepdims=True), 1)) / np.sqrt(np.outer(counts, counts))
    np.fill_diagonal(similar, 0)
    similar[similar < np.sort(similar)[:, [-3]]] = 0
    model = take_up.fit_neighbours(sparse.csr_array(X))
    np.testing.assert_allclose(scores_of(model, X), X @ similar, atol=1e-6)
    given = sparse.csr_array(X), np.zeros(10, np.float32), 4, sparse.csr_array(X)
    np.testing.assert_allclose(
        model.lists(*given).scores, take_up.TakeUp.lists(model, *given).scores, atol=1e-6
    )


@pytest.mark.parametrize("n", [1, 40, 200])
def test_lists_made_in_blocks_are_the_sorted_scores_with_ties_to_the_earlier_item(monkeypatch, n):
    monkeypatch.setattr(lists, "BLOCK_CELLS", 400)
    scores, skipped = np.random.default_rng(0).integers(5, size=(9, 150)).astype(float), random_pairs(9, 150)
    skipped[3] = 1
    found = lists.best_items(lambda rows: scores[rows], n, sparse.csr_array(skipped))
    for row, own, skips in zip(found.items, scores, skipped, strict=True):
        best = [item for item in np.argsort(-own, kind="stable") if not skips[item]][:n]
        assert row.tolist() == best + [lists.NO_ITEM] * (min(n, 150) - len(best))


def test_the_quality_of_a_list():
    relevant = sparse.csr_array(np.array([[1, 0, 1, 1, 1], [0, 0, 0, 0, 1]]))
    quality = lists.list_quality(np.array([[1, 0, 2], [0, lists.NO_ITEM, lists.NO_ITEM]]), relevant)
    second = 1 / np.log2(3)
    assert quality["ndcg"] == pytest.approx([(second + 0.5) / (1 + second + 0.5), 0])
    assert (quality["precision"].tolist(), quality["recall"].tolist()) == ([2 / 3, 0], [0.5, 0])


def test_a_later_option_must_win_by_more_than_chance():
    first, luck = np.zeros(100), np.resize([1.0, -1.0], 100)
    assert first_as_good({"first": first, "later": luck + 0.05}) == "first"
    assert first_as_good({"first": first, "later": luck + 0.2}) == "later"

import pickle
from copy import deepcopy
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from tests.oracles.stl import LiteralSTL, svdpp
from tlcore import SelfTransferLearning
from tlcore.data.builtin.movielens import EDITIONS
from tlcore.data.builtin.synthetic_ratings import make_ratings
from tlcore.data.ratings import PAIR, split_ratings
from tlcore.errors import InputError
from tlcore.methods.stl import kernels, training, tuning

N_USERS, N_ITEMS = 9, 12
EVERY_PAIR = pd.DataFrame(product(range(N_USERS), range(N_ITEMS)), columns=PAIR)


def small_tables(seed=0):
    """Half stars in any row order. Some pairs are in both tables; user 0 has no click, user 1 no rating."""
    random = np.random.default_rng(seed)
    ratings = EVERY_PAIR.query("user != 1").sample(60, random_state=seed, ignore_index=True)
    ratings["rating"] = [0.5, 5.0, *random.integers(1, 11, size=len(ratings) - 2) / 2]
    return ratings, EVERY_PAIR.query("user != 0").sample(55, random_state=seed + 1, ignore_index=True)


def fitted(ratings, unlabeled=None, **parameters):
    return SelfTransferLearning(**{"n_epochs": 8, "learning_rate": 0.05, **parameters}).fit(
        ratings, unlabeled
    )


def rmse(model, ratings):
    return np.sqrt(np.mean((model.score_pairs(ratings)["score"] - ratings["rating"]) ** 2))


def coded(model, table):
    """A table's rows with the model's numbers for ids, in the order in which an epoch counts them."""
    codes = model.users_.get_indexer(table["user"]), model.items_.get_indexer(table["item"])
    return sorted(zip(*codes, *([table["rating"]] if "rating" in table else []), strict=True))


@pytest.fixture
def draws(monkeypatch):
    """Records each epoch's order, and the factors before it."""
    seen, run_epoch = [], kernels.run_epoch

    def watched(order, ratings, pairs, factors, *rest):
        seen.append((order.copy(), deepcopy(factors)))
        run_epoch(order, ratings, pairs, factors, *rest)

    monkeypatch.setattr(kernels, "run_epoch", watched)
    return seen


@pytest.fixture
def wide_start(monkeypatch):
    """From the usual start near 0, a few epochs leave the factors too small for a wrong term to show."""
    monkeypatch.setattr(training, "START_RANGE", 0.4)


@pytest.fixture(scope="module")
def films():
    return split_ratings(make_ratings(n_users=400, per_user=60))


@pytest.mark.parametrize("sampling", ["by user", "uniform"])
@pytest.mark.parametrize(("seed", "n_factors", "reg"), [(0, 4, 0.01), (1, 21, 0.3), (2, 1, 0.0)])
def test_matches_the_slides_step_for_step(draws, wide_start, sampling, seed, n_factors, reg):
    ratings, unlabeled = small_tables(seed)
    model = SelfTransferLearning(
        n_factors=n_factors, reg=reg, r0=2.9, n_rounds=3, n_epochs=3, learning_rate=0.04, sampling=sampling
    )
    picks = {}
    for step in model.iter_fit(ratings, unlabeled):
        if step.phase != "train":
            continue
        (order, start), round_, epoch = draws[-1], step.metrics["round"], step.metrics["epoch"]
        if step.iteration == 1:
            oracle = LiteralSTL(coded(model, ratings), coded(model, unlabeled), N_USERS, reg)
        if epoch == 1:
            oracle.start_round(*(rows[..., :n_factors] for rows in (start.U, start.V, start.W)), rate=0.04)
        oracle.run_epoch(order)
        for name, fast in model.factors_._asdict().items():
            np.testing.assert_allclose(fast, getattr(oracle, name), atol=1e-5, err_msg=name)
        assert step.objective == pytest.approx(oracle.objective(), rel=1e-5)
        codes = product(model.users_.get_indexer(range(N_USERS)), model.items_.get_indexer(range(N_ITEMS)))
        expected = np.clip([oracle.predict(*pair) for pair in codes], 0.5, 5)
        np.testing.assert_allclose(model.predict(EVERY_PAIR), expected, atol=1e-5)

        if epoch == 3 and round_ < 3:
            for (u, i), score in oracle.pick(2.9).items():
                picks[model.users_[u], model.items_[i], round_ + 1] = min(score, 5)
        assert {row[:3]: row[3] for row in model.likely_positive_.itertuples(index=False)} == pytest.approx(
            picks, abs=1e-5
        )
        assert step.metrics["picks"] == len(picks)
    assert step.iteration == 12
    assert len({round_ for _, _, round_ in picks}) > 1


@pytest.mark.parametrize("feedback", ["clicks", "the rated pairs", "none"])
def test_without_rounds_it_is_svdpp_and_without_clicks_mf(draws, wide_start, feedback):
    ratings, clicks = small_tables()
    unlabeled = {"clicks": clicks, "the rated pairs": ratings[PAIR], "none": None}[feedback]
    model = fitted(ratings, unlabeled, n_rounds=0, n_factors=5, reg=0.05)
    seen = np.zeros((len(model.users_), len(model.items_)))
    for pair in [] if unlabeled is None else coded(model, unlabeled):
        seen[pair] = 1
    orders, start = [order for order, _ in draws], draws[0][1]
    expected = svdpp(coded(model, ratings), seen, start.U, start.V, start.W[0], orders, 0.05, 0.05)
    pairs = pd.DataFrame(product(model.users_, model.items_), columns=PAIR)
    np.testing.assert_allclose(model.predict(pairs), np.clip(expected.ravel(), 0.5, 5), atol=1e-5)
    assert model.likely_positive_.empty


def test_each_round_starts_afresh(draws):
    ratings, unlabeled = small_tables()
    fitted(ratings, unlabeled, n_epochs=2)
    for round_, (_, start) in enumerate(draws[::2]):
        assert start.W.shape[:2] == (round_ + 1, N_ITEMS)
        for factor in (start.U, start.V, start.W):
            assert -0.005 <= factor.min() < -0.004 and 0.004 < factor.max() <= 0.005
        assert not start.user_bias.any() and not start.item_bias.any()
    assert len(draws) == 6


def test_by_user_takes_every_rating_once_in_an_even_shuffle():
    starts, random = np.array([0, 3, 3, 5]), np.random.default_rng(0)
    orders = pd.Series(tuple(training.order_by_user(starts, random)) for _ in range(4800)).value_counts()
    for order in orders.index:
        assert sorted(order) == [0, 1, 2, 3, 4]
        assert {3, 4} in ({*order[:2]}, {*order[3:]})
    assert len(orders) == 2 * 6 * 2
    assert orders.between(150, 250).all()


def test_uniform_draws_with_replacement(draws):
    fitted(*small_tables(), sampling="uniform")
    assert all(len(order) == 60 > len(set(order)) for order, _ in draws)
    assert {index for order, _ in draws for index in order} == set(range(60))


@pytest.mark.parametrize("seed", range(12))
def test_finiteness_renaming_and_rescaling_hold_on_random_problems(seed):
    random, tables = np.random.default_rng(seed), small_tables(seed)
    settings = {
        "n_factors": int(random.integers(1, 40)),
        "reg": random.choice([0, 0.01, 1]),
        "n_rounds": int(random.integers(4)),
        "sampling": random.choice(["by user", "uniform"]),
        "random_state": seed,
    }
    model = fitted(*tables, **settings)
    scores, picks = model.predict(EVERY_PAIR), model.likely_positive_
    assert all(np.isfinite(factor).all() for factor in model.factors_)
    assert np.isfinite(model.history_["objective"]).all()
    assert ((scores >= 0.5) & (scores <= 5)).all()
    assert len(picks.merge(tables[1])) == len(picks.drop_duplicates(PAIR)) == len(picks)
    assert (picks["score"] > tables[0]["rating"].mean()).all()

    users, items = random.permutation(list("abcdefghi")), random.permutation(N_ITEMS) * -7

    def rename(table):
        return table.assign(user=users[table["user"]], item=items[table["item"]])

    renamed = fitted(*map(rename, tables), **settings)
    np.testing.assert_array_equal(renamed.predict(rename(EVERY_PAIR)), scores)
    assert renamed.likely_positive_.to_numpy().tolist() == rename(picks).to_numpy().tolist()

    factor, shift = 10.0 ** random.integers(-6, 7), random.normal(0, 10)
    rescaled = fitted(tables[0].assign(rating=(tables[0]["rating"] + shift) * factor), tables[1], **settings)
    np.testing.assert_allclose(rescaled.predict(EVERY_PAIR) / factor - shift, scores, atol=1e-5)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0, 100), (1, 10)])
def test_any_scale_gives_the_same_model_with_r0_on_that_scale(low, high):
    def rescale(stars):
        return low + (stars - 0.5) / 4.5 * (high - low)

    ratings, unlabeled = small_tables()
    model = fitted(ratings, unlabeled, r0=3.1)
    other = fitted(ratings.assign(rating=rescale(ratings["rating"])), unlabeled, r0=rescale(3.1))
    for table in (lambda each: each.likely_positive_, lambda each: each.recommend([0, 2], n=3)):
        assert len(table(model)) > 0
        pd.testing.assert_frame_equal(table(other), table(model).assign(score=rescale(table(model)["score"])))


@pytest.mark.parametrize("ids", [["007", "7", "NA"], [2**63 - 1, 2**63 - 2, -1], [2**64 - 1, 2**64 - 2, 0]])
def test_ids_stay_distinct_and_exact(ids):
    ratings = pd.DataFrame({"user": ids, "item": ids, "rating": [1, 3, 5]})
    model = fitted(ratings, pd.DataFrame({"user": ids[2:], "item": ids[:1]}), r0=1.01)
    assert model.users_.tolist() == model.items_.tolist() == ids
    assert (np.diff(model.predict(ratings)) > 0).all()
    assert model.recommend(ids[2], exclude_clicked=False)["item"].tolist() == [ids[1], ids[0]]
    assert model.likely_positive_[PAIR].to_numpy(dtype=object).tolist() == [[ids[2], ids[0]]]


@pytest.mark.parametrize(("at_fit", "later"), list(product([int, str, float, "category", "Int64"], repeat=2)))
def test_an_id_matches_whatever_its_type(at_fit, later):
    def typed(table, kind):
        return table.astype(dict.fromkeys(PAIR, kind))

    ratings, unlabeled = small_tables()
    expected = fitted(ratings, unlabeled).predict(EVERY_PAIR)
    model = fitted(typed(ratings, at_fit), typed(unlabeled, later))
    for kind in (at_fit, later):
        scored = model.score_pairs(typed(EVERY_PAIR, kind))
        assert scored["known"].all()
        np.testing.assert_array_equal(scored["score"], expected)


def test_ids_that_only_look_alike_do_not_match():
    model = fitted(pd.DataFrame({"user": [7, 2**60 + 1], "item": "a", "rating": [1, 5]}))
    for user in ("007", "7 ", 2**60, float(2**60)):
        assert not model.score_pairs(pd.DataFrame({"user": [user], "item": "a"}))["known"].any()


def test_clicks_that_share_no_user_with_the_ratings_are_warned_of():
    ratings, unlabeled = small_tables()
    with pytest.warns(UserWarning, match="No user of the unlabelled pairs has a rating"):
        fitted(ratings, unlabeled.assign(user="u" + unlabeled["user"].astype(str)))


def test_an_unknown_id_gets_the_mean_plus_the_known_bias_and_is_flagged():
    model = fitted(*small_tables())
    mean, user_bias, item_bias = (each[0] for each in model.factors_[:3])
    user, item = model.users_[0], model.items_[0]
    pairs = pd.DataFrame(
        {"user": ["new", user, "new", user], "item": [item, "new", "new", item]}, [9, 9, 1, 0]
    )
    with pytest.warns(UserWarning, match="3 of 4 pairs have an unknown"):
        scores = model.predict(pairs)
    np.testing.assert_allclose(scores[:3], [mean + item_bias, mean + user_bias, mean], rtol=1e-6)
    assert model.score_pairs(pairs)["known"].tolist() == [False, False, False, True]
    with pytest.warns(UserWarning, match="Unknown user 'new'"):
        assert model.recommend("new", n=1)["item"].item() == model.items_[model.factors_.item_bias.argmax()]


def test_of_a_repeated_pair_the_last_rating_counts():
    ratings, unlabeled = small_tables()
    with pytest.warns(UserWarning, match="60 ratings are followed by another"):
        model = fitted(pd.concat([ratings.assign(rating=99), ratings]), pd.concat([unlabeled] * 2))
    np.testing.assert_array_equal(model.predict(EVERY_PAIR), fitted(ratings, unlabeled).predict(EVERY_PAIR))


@pytest.mark.parametrize(
    ("r0", "count", "words"), [(5, 0, "no item"), (9, 0, "no item"), (0, 55, "every item")]
)
def test_an_r0_beyond_the_ratings_gives_empty_or_full_sets_and_says_so(r0, count, words):
    with pytest.warns(UserWarning, match=f"ratings run from 0.5 to 5, so {words}"):
        model = fitted(*small_tables(), r0=r0)
    assert model.likely_positive_["round"].tolist() == [1] * count
    assert np.isfinite(model.predict(EVERY_PAIR)).all()


@pytest.mark.parametrize("learning_rate", [0.9, 10])
def test_a_step_size_that_diverges_is_named_and_leaves_no_model(learning_rate):
    model = fitted(*small_tables()).set_params(learning_rate=learning_rate)
    with pytest.raises(InputError, match="Lower the step size") as raised:
        model.fit(*small_tables())
    assert raised.value.setting == "learning_rate"
    with pytest.raises(NotFittedError):
        model.predict(EVERY_PAIR)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.iloc[:0], "no ratings"),
        (lambda table: table.drop(columns="item"), "columns user, item, rating"),
        (lambda table: pd.concat([table, table["user"]], axis=1), "columns user, item, rating"),
        (lambda table: table.to_numpy(), "must be a DataFrame"),
        (
            lambda table: table.assign(user=table["user"].mask(table.index == 3)),
            "Row 3 of ratings has no user",
        ),
        (lambda table: table.assign(rating=table["rating"].mask(table.index == 4)), "row 4 is nan,"),
        (lambda table: table.assign(rating=np.inf), "row 0 is inf,"),
        (lambda table: table.assign(rating="good"), "row 0 is 'good',"),
    ],
)
def test_bad_tables_are_named(spoil, message):
    with pytest.raises(InputError, match=message):
        fitted(spoil(small_tables()[0]))


@pytest.mark.parametrize(
    "setting", [{"n_factors": 0}, {"reg": -1}, {"r0": np.nan}, {"n_epochs": 1.5}, {"sampling": "sorted"}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} must be"):
        fitted(*small_tables(), **setting)


@pytest.mark.parametrize("rows", [1, 60])
def test_equal_ratings_are_predicted_as_they_are(rows):
    ratings = small_tables()[0].head(rows).assign(rating=4)
    assert (fitted(ratings).predict(ratings) == 4).all()


def test_recommends_the_best_unrated_items_in_order():
    ratings, unlabeled = small_tables()
    model = fitted(ratings, unlabeled)
    unrated = model.score_pairs(EVERY_PAIR.merge(ratings, how="left").query("rating.isna()"))
    for n in (2, 100):
        best = unrated.sort_values(["user", "score"], ascending=[True, False]).groupby("user").head(n)
        found = model.recommend(range(N_USERS), n=n, exclude_clicked=False)
        best = best[[*PAIR, "score"]].assign(rank=best.groupby("user").cumcount() + 1)
        pd.testing.assert_frame_equal(found, best.reset_index(drop=True), rtol=1e-5)
    assert model.recommend([]).empty and model.predict(EVERY_PAIR.iloc[:0]).shape == (0,)
    with pytest.raises(InputError, match="n must be"):
        model.recommend(0, n=0)


def test_the_seed_decides_everything_through_clone_and_pickle():
    tables = small_tables()
    model = fitted(*tables, random_state=3)
    for copy in (clone(model).fit(*tables), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(EVERY_PAIR), model.predict(EVERY_PAIR))
        assert copy.history_.equals(model.history_) and copy.likely_positive_.equals(model.likely_positive_)
    assert not fitted(*tables, random_state=4).history_.equals(model.history_)
    assert all(map(pd.DataFrame.equals, tables, small_tables()))
    with pytest.raises(NotFittedError):
        clone(model).recommend(0)


def test_is_usable_after_every_training_step():
    tables, model = small_tables(), SelfTransferLearning(n_epochs=3, learning_rate=0.05)
    progress = []
    for step in model.iter_fit(*tables):
        progress.append(step.progress)
        if step.phase == "train":
            stopped = pickle.loads(pickle.dumps(model))
            assert len(stopped.history_) == step.iteration
            assert len(stopped.recommend(1, n=2)) == 2
            assert np.isfinite(stopped.predict(EVERY_PAIR)).all()
    assert progress == sorted(progress) and progress[-1] == 1
    assert model.history_[["round", "epoch"]].to_numpy().tolist() == [
        *map(list, product([0, 1, 2], [1, 2, 3]))
    ]
    assert model.history_.equals(clone(model).fit(*tables).history_)


@pytest.mark.parametrize("n_rounds", [0, 1])
def test_tuning_stays_in_its_limits_and_ends_with_a_plain_fit_of_its_choice(films, n_rounds):
    model = SelfTransferLearning(n_rounds=n_rounds, n_epochs=15, learning_rate=1e-6, tune=True)
    progress = [step.progress for step in model.iter_fit(films.labelled, films.unlabeled)]
    assert progress == sorted(progress) and progress[-1] == 1
    assert model.schedule_.n_epochs <= 15 and model.schedule_.n_rounds <= n_rounds
    plain = SelfTransferLearning(**vars(model.schedule_)).fit(films.labelled, films.unlabeled)
    assert plain.history_.equals(model.history_)
    untuned = clone(model).set_params(tune=False).fit(films.labelled, films.unlabeled)
    assert rmse(model, films.test) < rmse(untuned, films.test)


def test_tuning_scores_only_ratings_that_the_trial_did_not_train_on(monkeypatch):
    scored, scores = [], training.Training.scores

    def watched(self, users, items):
        trained_on = set(zip(self.feedback.ratings.users, self.feedback.ratings.items, strict=True))
        scored.append(frozenset(zip(users, items, strict=True)))
        assert len(trained_on) == 50 and len(trained_on | scored[-1]) == 60
        return scores(self, users, items)

    monkeypatch.setattr(training.Training, "scores", watched)
    fitted(*small_tables(), n_rounds=0, tune=True)
    assert len(set(scored)) == tuning.N_PARTS


def test_tuning_passes_over_a_step_size_that_diverges_and_refuses_a_few_ratings(monkeypatch):
    monkeypatch.setattr(tuning, "CANDIDATES", ((10, 0.01), (0.02, 0.01)))
    ratings, unlabeled = small_tables()
    assert fitted(ratings, unlabeled, tune=True).schedule_.learning_rate == 0.02
    with pytest.raises(InputError, match="too few ratings"):
        fitted(ratings.head(59), tune=True)


def test_five_folds_of_movielens(real_data):
    real_data("ml-latest-small.zip")
    folds = []
    for fold in range(5):
        task = split_ratings(EDITIONS[0].load(), fold=fold)
        model, round_0 = (SelfTransferLearning(n_rounds=n).fit(task.labelled, task.unlabeled) for n in (2, 0))
        liked = task.hidden.assign(liked=task.hidden["rating"] > model.schedule_.r0)
        precision = model.likely_positive_.merge(liked)["liked"].mean()
        folds.append([rmse(model, task.test), rmse(round_0, task.test), precision - liked["liked"].mean()])
    ours, baseline, lead = np.mean(folds, axis=0)
    assert ours <= 0.888
    assert ours <= baseline - 0.003
    assert lead >= 0.15

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import tlcore
from tests.samples import feedback
from tlcore import Recommender, SelfTransferLearning
from tlcore.data.builtin.synthetic_ratings import make_ratings
from tlcore.data.ratings import PAIR, split_ratings
from tlcore.errors import InputError
from tlcore.experiments.scoring import control_scores, list_scores, rating_errors
from tlcore.methods.ranking import base, rounds
from tlcore.methods.ranking.feedback import make_feedback
from tlcore.pipeline import recommender
from tlcore.pipeline.file import save_part

RATINGS, CLICKS = feedback()


def quick(**parameters):
    return Recommender(**{"n_sweeps": 6, "n_factors": 2, **parameters})


@pytest.fixture(scope="module")
def task():
    return split_ratings(make_ratings(n_users=600))


@pytest.fixture(scope="module")
def fitted(task):
    return Recommender(n_sweeps=45).fit(task.labelled, task.unlabeled)


def films(task, genre):
    return [item for item, title in task.data.titles.items() if genre in title]


def test_it_beats_popularity_and_the_averages(task, fitted):
    popular = Recommender(take_up="popularity", n_sweeps=0).fit(task.labelled, task.unlabeled)
    assert list_scores(fitted, task)["ndcg"] > 1.8 * list_scores(popular, task)["ndcg"]
    assert rating_errors(fitted, task.test)["rmse"] < 0.8 * control_scores(task, 1, 3)["rmse"]


def test_the_picks_probabilities_are_calibrated(task, fitted):
    picks = fitted.likely_positive_.merge(task.hidden)
    right = picks["rating"] > fitted.choices_["r0"]
    assert len(picks) == len(fitted.likely_positive_) and picks["probability"].is_monotonic_decreasing
    for half in (picks["probability"] > 0.9, picks["probability"] <= 0.9):
        assert right[half].mean() == pytest.approx(picks["probability"][half].mean(), abs=0.05)


def test_a_new_viewer_gets_their_genre_and_the_reasons(task, fitted):
    for genre, other in (("horror", "romance"), ("romance", "horror")):
        liked, disliked = films(task, genre)[:5], films(task, other)[:2]
        history = pd.DataFrame({"item": liked + disliked, "rating": [5] * 5 + [1] * 2})
        listed = fitted.recommend_for(history)
        assert (
            listed["rank"].tolist() == list(range(1, 11)) and not listed["item"].isin(history["item"]).any()
        )
        assert listed["item"].isin(films(task, genre)).mean() >= 0.8
        assert listed["because"].isin(liked).all() and listed["score"].mean() > 3.5


def test_a_history_may_be_clicks_empty_or_wrong(fitted):
    assert fitted.recommend_for(pd.DataFrame({"item": [1, 2]}), 3)["because"].isin([1, 2, None]).all()
    assert fitted.recommend_for(pd.DataFrame({"item": []}), 3)["because"].tolist() == [None] * 3
    with pytest.warns(UserWarning, match="Unknown items left out: 1, such as 'x'"):
        assert len(fitted.recommend_for(pd.DataFrame({"item": ["1", "x"]}))) == 10
    for history in ([1, 2], pd.DataFrame({"item": [1], "rating": ["good"]}), pd.DataFrame({"item": [None]})):
        with pytest.raises(InputError):
            fitted.recommend_for(history)


def test_a_reason_is_an_item_that_the_user_liked_or_clicked(task, fitted):
    reasons = fitted.explain(fitted.recommend(fitted.users_[:5])).dropna()
    liked = pd.concat([task.labelled[task.labelled["rating"] > fitted.choices_["r0"]], task.unlabeled])
    assert len(reasons.merge(liked, left_on=["user", "because"], right_on=PAIR)) == len(reasons) > 40
    assert (reasons["because"] != reasons["item"]).all()


@pytest.mark.parametrize("take_up", ["auto", "item-knn", "popularity", "none"])
def test_a_lists_score_is_the_predicted_rating(take_up):
    model = quick(take_up=take_up).fit(RATINGS, CLICKS)
    listed = model.recommend(model.users_, 4)
    order = "score" if take_up == "none" else "priority"
    assert list(listed)[:4] == ["user", "item", "score", "rank"]
    assert listed["rank"].tolist() == [1, 2, 3, 4] * 20
    assert listed.groupby("user")[order].is_monotonic_decreasing.all()
    np.testing.assert_allclose(listed["score"], model.predict(listed), atol=1e-5)


@pytest.mark.parametrize("model", [quick(), SelfTransferLearning(n_epochs=2)], ids=["joined", "stl"])
def test_what_a_list_leaves_out_whatever_the_blocks(model, monkeypatch):
    model.fit(RATINGS, CLICKS)
    whole, barred = model.recommend(model.users_, 99), CLICKS.iloc[:9]
    assert len(whole) == 20 * 25 - len(RATINGS) - len(CLICKS)
    assert whole.merge(RATINGS).empty and whole.merge(CLICKS).empty
    monkeypatch.setattr(base, "MOST_ROWS", 60)
    pd.testing.assert_frame_equal(model.recommend(model.users_, 99), whole)
    assert max(len(table) for _, table in model.iter_recommend(model.users_, 99)) <= 60
    assert len(model.recommend(model.users_, 99, exclude_clicked=False)) == len(whole) + len(CLICKS)
    assert len(model.recommend(model.users_, 99, False, barred)) == len(whole) + len(CLICKS) - 9
    assert model.recommend([]).empty


def test_clicks_alone_and_ratings_alone():
    model = Recommender().fit(None, unlabeled=CLICKS)
    listed = model.recommend(model.users_, 3, exclude_clicked=True)
    assert len(listed) == 60 and listed.merge(CLICKS).empty and model.likely_positive_.empty
    assert len(model.recommend_for(RATINGS.head(3), 2)) == 2
    with pytest.raises(InputError, match="no ratings"):
        model.predict(CLICKS)
    assert np.isfinite(quick().fit(RATINGS).predict(RATINGS)).all()
    with pytest.raises(InputError, match="no ratings to learn from, and no clicks"):
        Recommender().fit(None, None)


@pytest.mark.parametrize("ratings", [RATINGS.head(1), RATINGS.assign(rating=0.1)], ids=["one", "equal"])
def test_ratings_with_nothing_to_learn_give_finite_lists(ratings):
    model = quick().fit(ratings, CLICKS)
    assert model.recommend(0)["score"].tolist() == [ratings["rating"].iloc[0]] * 10


@pytest.mark.parametrize(("r0", "count"), [(9, 0), (-9, len(CLICKS))])
def test_an_r0_out_of_reach_picks_nothing_or_everything(r0, count):
    with pytest.warns(UserWarning, match="item is likely positive"):
        assert len(quick(r0=r0).fit(RATINGS, CLICKS).likely_positive_) == count


def test_any_scale_gives_the_same_model_and_the_seed_decides_it():
    model = quick().fit(RATINGS, CLICKS)
    rescaled = clone(model).fit(RATINGS.assign(rating=RATINGS["rating"] * 20 - 7), CLICKS)
    np.testing.assert_allclose(rescaled.predict(CLICKS), model.predict(CLICKS) * 20 - 7, atol=0.01)
    assert (quick(random_state=1).fit(RATINGS, CLICKS).predict(CLICKS) != model.predict(CLICKS)).any()


def test_an_unknown_user_gets_a_list_and_a_warning():
    with pytest.warns(UserWarning, match="Unknown user 'nobody'"):
        assert len(quick().fit(RATINGS, CLICKS).recommend("nobody")) == 10


def test_it_is_usable_after_every_training_step(task):
    model, done = quick(), []
    with pytest.raises(NotFittedError):
        model.recommend(0)
    for step in model.iter_fit(task.labelled, task.unlabeled):
        done.append(step.progress)
        if step.phase == "train":
            assert len(model.recommend(model.users_[0])) == 10
    assert done == sorted(done) and done[-1] == 1
    assert model.history_["stage"].tolist() == [0] * 2 + [1] * 2 + [2] * 6


@pytest.mark.parametrize("helps", [True, False])
def test_a_round_stays_only_if_it_lowers_the_validation_error(task, monkeypatch, helps):
    def error(self, liking):
        return 1.0 if liking is self.liking else 0.5 if helps else 2.0

    monkeypatch.setattr(rounds.Rounds, "_validation_error", error)
    model = quick(take_up="none").fit(task.labelled, task.unlabeled)
    assert model.choices_["n_rounds"] == helps
    assert set(model.likely_positive_["round"]) == ({1, 2} if helps else {1})


def test_validation_ratings_stay_out_of_the_chain_until_the_choices_are_made(task):
    given = make_feedback(task.labelled, task.unlabeled)
    held = np.arange(len(given.given)) % 10 == 0
    shuffled = given.given.copy()
    shuffled[held] = shuffled[held][::-1]
    draws = []
    for each in (given, replace(given, given=shuffled)):
        steps = rounds.Rounds(each, held, 3.0).validate(2, 6, 0, 0)
        draws.append([metrics["objective"] for metrics in steps])
    assert draws[0] == pytest.approx(draws[1])


@pytest.mark.parametrize("take_up", ["ease", "item-knn", "popularity", "none"])
@pytest.mark.parametrize("kind", [int, str])
def test_a_saved_model_gives_the_same_results(tmp_path, take_up, kind):
    ratings, clicks = (each.astype(dict.fromkeys(PAIR, kind)) for each in (RATINGS, CLICKS))
    model = quick(take_up=take_up).fit(ratings, clicks)
    model.save(tmp_path / "model.tlcore")
    again = tlcore.load(tmp_path / "model.tlcore")
    assert (again.get_params(), again.choices_) == (model.get_params(), model.choices_)
    for result in (
        lambda each: each.recommend(model.users_),
        lambda each: each.recommend_for(ratings.head(4)),
        lambda each: each.likely_positive_,
        lambda each: each.history_,
    ):
        pd.testing.assert_frame_equal(result(again), result(model))


def test_a_file_whose_parts_do_not_fit_together_is_damaged(tmp_path):
    saved = recommender.saved(quick(take_up="item-knn").fit(RATINGS))
    ranker = saved.state.ranker
    ranker = replace(ranker, take_up=replace(ranker.take_up, similarities=ranker.take_up.similarities[:3]))
    save_part(replace(saved, state=replace(saved.state, ranker=ranker)), tmp_path / "model.tlcore")
    with pytest.raises(InputError, match="damaged"):
        tlcore.load(tmp_path / "model.tlcore")

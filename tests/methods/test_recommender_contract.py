"""What every recommender promises: ours, a ten-line one, and those of installed packages."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.outside_package import ItemMeans
from tests.user_files import ratings_and_clicks
from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import export_run, import_run
from tlcore.methods.lookup import MethodKey, known_methods
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.registry import Method
from tlcore.views import record

RATINGS, CLICKS = ratings_and_clicks()
CANDIDATES = {**known_methods(RecommenderBase), "item-means": Method("Item means", ItemMeans)}


@pytest.fixture(params=CANDIDATES)
def settings(request):
    method = CANDIDATES[request.param]
    quick = {name: 4 for name in ("n_epochs", "n_sweeps") if name in method.free_parameters}
    return RunSettings("synthetic-ratings", MethodKey.of(request.param, method), quick, {"n_users": 40})


@pytest.fixture
def model(settings):
    return settings.method.method.build(**settings.parameters)


def test_lists_hold_only_what_a_user_has_not_rated(model):
    lists = model.fit(RATINGS, CLICKS).recommend(model.users_, n=3, exclude=CLICKS)
    assert lists.groupby("user").size().eq(3).all() and lists["user"].nunique() == len(model.users_)
    assert lists.merge(pd.concat([RATINGS, CLICKS]), on=["user", "item"]).empty


def test_is_usable_after_every_training_step(model):
    steps = 0
    for step in model.iter_fit(RATINGS, CLICKS):
        assert 0 <= step.progress <= 1
        if step.phase == "train":
            steps += 1
            assert len(model.recommend(model.users_[0], n=2)) == 2
    assert len(model.history_) == steps > 0


def test_unknown_ids_get_a_result_and_a_warning(model):
    with pytest.warns(UserWarning, match="Unknown user"):
        assert len(model.fit(RATINGS, CLICKS).recommend("nobody", n=2)) == 2
    if model.predicts_ratings_:
        scored = model.score_pairs(pd.DataFrame({"user": ["nobody"], "item": ["nothing"]}))
        assert not scored["known"].item()
        assert scored["score"].item() == pytest.approx(RATINGS["rating"].mean(), abs=0.5)


def test_the_seed_decides_all_and_it_survives_pickling(model):
    again = pickle.loads(pickle.dumps(clone(model).fit(RATINGS, CLICKS)))
    assert model.fit(RATINGS, CLICKS).recommend(model.users_).equals(again.recommend(model.users_))


def test_its_run_is_scored_beside_the_baselines_and_can_be_stored(settings):
    run = record(settings).run
    assert run.status == "finished" and {settings.method, "mf", "popularity"} <= set(run.scores)
    assert np.isfinite(list(run.scores[settings.method].values())).all()
    assert import_run(export_run(run, "kept"))[0] == run

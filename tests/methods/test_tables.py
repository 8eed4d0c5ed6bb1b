"""AutoTransfer and trees on tables: the learner, goals, stated shares and the accuracy range."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score

from tests.benchmarks.safety_tasks import accuracy, fit
from tests.benchmarks.table_tasks import TABLES, each_target
from tlcore import AutoTransfer, TransferPipeline, load
from tlcore.data.domains import make_task
from tlcore.methods.auto.candidates import BLEND
from tlcore.methods.pooled import BoostedTrees

pytestmark = pytest.mark.filterwarnings(
    "ignore:Nearly all", "ignore:The target is unlike", "ignore:The column"
)


def staff(rule, names=("a", "b", "target"), rows=300, shift=0.0):
    """`shift` moves each domain's hours further than the last one's."""
    random, place = np.random.default_rng(0), np.repeat(np.arange(len(names)), rows)
    X = pd.DataFrame(random.normal(size=(len(place), 2)), columns=["hours", "age"])
    X["hours"] += shift * place
    X["team"] = random.choice(list("pqrstu"), len(place))
    truth, domains = np.where(rule(X, random), "yes", "no").astype(object), np.array(names)[place]
    return X, np.where(domains == "target", None, truth), domains, truth[domains == "target"]


def crossed(X, random):
    return (X["hours"].abs() > 0.7) ^ X["team"].isin(["p", "s"])


def rare(X, random):
    return X["age"] + random.normal(size=len(X)) > 1.9


def fitted(data, method="auto"):
    model = TransferPipeline(method=method, target="target").fit(*data[:3])
    return model, model.transduction_[data[2] == "target"]


def test_the_blend_learns_what_only_trees_can():
    data = staff(crossed)
    model, labels = fitted(data)
    assert model.learner_ == BLEND
    assert np.mean(labels == data[3]) > 0.95 > 0.7 > np.mean(fitted(data, "pooled-lr")[1] == data[3])


@pytest.mark.slow
def test_the_blend_extrapolates_where_trees_cannot():
    data = staff(lambda X, random: X["hours"] > X["age"], ("a", "b", "c", "target"), rows=150)
    X = data[0].assign(**{name: data[0][name] + 3 * pd.factorize(data[2])[0] for name in ("hours", "age")})
    _, labels = fitted((X, *data[1:]))
    assert np.mean(labels == data[3]) > np.mean(fitted((X, *data[1:]), BoostedTrees())[1] == data[3]) + 0.1


@pytest.mark.parametrize("shift", [0, 3])
def test_a_target_that_differs_from_the_only_source_gets_no_estimate_and_no_confidence(shift, tmp_path):
    data = staff(crossed, ("a", "target"), 200, shift)
    fitted(data)[0].save(tmp_path / "m.tlcore")
    loaded = load(tmp_path / "m.tlcore")
    found = loaded.model().predict(data[0])
    confidence = loaded.model().columns(found.outcomes, found.spread)["confidence"]
    figures = [loaded.estimated_accuracy_, *loaded.accuracy_range_, *confidence]
    assert set(np.isnan(figures)) == {shift > 0}
    assert ("%" in str(loaded.model().estimate)) == (shift == 0)


def test_the_range_follows_how_much_the_folds_disagree():
    X, y, domains, _ = staff(lambda X, random: X["age"] > 0, ("a", "b", "c", "target"), rows=150)
    noisy = np.where((domains == "a") & (np.arange(len(y)) % 2 == 0), "no", y)
    agreed, disagreed = (np.ptp(fitted((X, each, domains))[0].accuracy_range_) for each in (y, noisy))
    assert agreed < 0.15 and disagreed > 2 * agreed


def test_f1s_threshold_stays_where_the_folds_show_no_gain():
    X, *rest = staff(lambda X, random: X["age"] > 0, rows=100)
    data = (X.assign(age=X["age"] + np.sign(X["age"])), *rest)
    model, _ = fitted(data, AutoTransfer(goal="f1", positive="yes"))
    assert model.model().goal.weights.tolist() == [1, 1]


@pytest.mark.slow
def test_the_blend_is_nearer_the_regression_where_trees_fail(real_data):
    real_data("tables/cluster-jobs.csv")
    (task,) = [each for each in each_target(TABLES["cluster jobs"]()) if each.target == "N"]
    blend, regression, trees = (accuracy(fit(task, key), task) for key in ("auto", "pooled-lr", "trees"))
    assert blend > (regression + trees) / 2 > trees


@pytest.mark.slow
def test_the_goal_finds_a_rare_class_and_is_saved_with_the_model(tmp_path):
    data = staff(rare, rows=600)
    (_, usual), (model, labels) = fitted(data), fitted(data, AutoTransfer(goal="f1", positive="yes"))
    assert f1_score(data[3] == "yes", labels == "yes") > f1_score(data[3] == "yes", usual == "yes") + 0.05
    assert "f1" in model.evidence_ and "the F1 of 'yes'" in model.explanation_
    model.save(tmp_path / "m.tlcore")
    loaded, target = load(tmp_path / "m.tlcore"), data[0][data[2] == "target"]
    assert (loaded.predict(target) == labels).all()
    chances = loaded.predict_proba(target)
    assert chances[labels == "yes", 1].min() < 0.45
    assert np.where(labels == "yes", chances[:, 1], chances[:, 0]).mean() == pytest.approx(
        model.estimated_accuracy_
    )


@pytest.mark.slow
def test_stated_shares_are_met_and_do_not_raise_the_estimate():
    data = staff(rare)
    (usual, _), (model, labels) = fitted(data), fitted(data, AutoTransfer(class_prior={"yes": 20, "no": 80}))
    assert np.mean(labels == "yes") == pytest.approx(0.2, abs=0.01)
    assert (model.predict(data[0][data[2] == "target"]) == labels).all()
    assert model.estimated_accuracy_ < usual.estimated_accuracy_ and not model.warnings_


def test_shares_that_alike_rows_cannot_meet_get_a_warning():
    X, *rest = staff(lambda X, random: X["age"] > 0, rows=60)
    with pytest.warns(UserWarning, match="shares were not met"):
        fitted((X[["age"]] > 0, *rest), AutoTransfer(class_prior={"yes": 25, "no": 75}))


def test_an_outside_booster_gets_categories_as_categories(tmp_path):
    data = staff(crossed)
    model, labels = fitted(data, HistGradientBoostingClassifier(max_iter=20))
    assert model.estimator_.is_categorical_.tolist() == [True, False, False]
    assert np.mean(labels == data[3]) > 0.9
    model.save(tmp_path / "m.tlcore")
    assert (load(tmp_path / "m.tlcore", trust=True).predict(data[0][data[2] == "target"]) == labels).all()


@pytest.mark.slow
def test_the_goal_f1_loses_nothing_where_the_class_is_rarer_in_the_target(real_data):
    real_data("tables/abalone.csv")
    task = make_task(TABLES["abalone"](), "I")
    usual, aimed = (
        f1_score(task.truth, fit(task, model).transduction_[task.target_rows], pos_label="True")
        for model in (AutoTransfer(), AutoTransfer(goal="f1", positive="True"))
    )
    assert aimed >= usual

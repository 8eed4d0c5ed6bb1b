from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import Sample, count_domains
from tlcore import PSFMSTL, AutoTransfer
from tlcore.data.builtin.newsgroups import NEWSGROUPS_FILE, load_newsgroups
from tlcore.data.builtin.sentiment import SENTIMENT_FILE, load_sentiment
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.domains import make_task
from tlcore.methods import folds
from tlcore.methods.auto import candidates, validation
from tlcore.methods.auto.blend import capped_weight, mix
from tlcore.methods.pooled import BoostedTrees, PooledLogisticRegression
from tlcore.methods.remedies.self_training import NeighbourSmoothing, SelfTraining
from tlcore.methods.shared import neighbours
from tlcore.progress import reporting


def sample_of(data, **options):
    task = make_task(data, **options)
    domains = np.where(task.data.domains == task.target, "target", task.data.domains)
    truth = task.data.labels.copy()
    truth[task.target_rows[task.scored]] = task.truth[task.scored]
    return Sample(task.data.X, task.data.labels, domains, truth)


def fitted(sample, estimator=AutoTransfer, **parameters):
    return estimator(target="target", **parameters).fit(sample.X, sample.y, sample.domains)


def accuracy(model, sample):
    return np.mean((model.transduction_ == sample.truth)[sample.domains == "target"])


def gain(model, sample):
    return accuracy(model, sample) - accuracy(fitted(sample, PooledLogisticRegression), sample)


@pytest.fixture
def without_trees(monkeypatch):
    """As for measurements that are too many for a table."""
    monkeypatch.setattr(candidates, "MOST_NUMBERS", 0)


def measured(X, truth, n_domains):
    domains = np.resize([*(f"s{source}" for source in range(n_domains - 1)), "target"], len(X))
    return Sample(X, np.where(domains == "target", None, truth), domains, truth)


def overlapping(n_classes=2, rows=1200, seed=0):
    """Four domains of one population, whose classes overlap."""
    random = np.random.default_rng(seed)
    truth = random.integers(n_classes, size=rows)
    return measured(random.normal(size=(rows, 6)) + 1.3 * np.eye(6)[truth], truth, 4)


@pytest.mark.slow
@pytest.mark.parametrize("share", [None, 0.2])
def test_transfers_where_that_helps_and_says_why(share):
    sample = sample_of(make_text(), first_class_share=share)
    model = fitted(sample)
    assert accuracy(model, sample) > 0.97
    assert gain(model, sample) > 0.05
    (chosen,) = model.evidence_[model.evidence_["chosen"]].itertuples()
    assert chosen.candidate == model.choice_
    assert chosen.gain > chosen.error > 0
    assert f"got {chosen.accuracy:.1%} right" in model.explanation_
    assert all(
        name in model.explanation_ for name in [*model.evidence_["candidate"][1:], *model.sources_["source"]]
    )
    in_target = sample.domains == "target"
    assert (model.predict(sample.X[in_target]) == model.transduction_[in_target]).all()
    assert model.warnings_ == []


def test_does_no_harm_where_clusters_mislead():
    sample = sample_of(make_text(shift=0.2, distraction=0.6))
    model = fitted(sample)
    assert gain(model, sample) > -0.005
    psf = model.evidence_.set_index("candidate").loc["PSF-MSTL"]
    assert psf["gain"] < -0.1
    assert psf["verdict"] == "it did no better than no transfer"


@pytest.mark.parametrize("change_cap", [0, 0.02, 0.3, 1, 4])
def test_a_mix_changes_as_many_labels_as_it_is_allowed(change_cap):
    baseline, chosen = np.random.default_rng(0).normal(size=(2, 200, 4))
    wanted = np.sum(baseline.argmax(axis=1) != chosen.argmax(axis=1))
    mixed = mix(baseline, 50 * chosen, capped_weight(baseline, 50 * chosen, change_cap))
    assert np.sum(mixed.argmax(axis=1) != baseline.argmax(axis=1)) == min(wanted, 200 * change_cap)


class Traitor(PooledLogisticRegression):
    """A shade better than the baseline in validation, and wrong on the real target."""

    def _steps(self, problem):
        self._sign = -1 if 0 not in problem.sources else 1  # a fold numbers its sources
        yield from super()._steps(problem)

    def _scores(self, X):
        scores = super()._scores(X)[:, :: self._sign]
        hints = X[:, -1]
        return np.where(hints[:, None] > 0, np.eye(2)[(hints > 1.5).astype(int)], scores)

    def scorer(self):
        return type("Scorer", (), {"scores": staticmethod(self._scores)})


def test_a_winner_with_slight_evidence_can_do_slight_harm(without_trees):
    sample = overlapping()
    hints = np.where(np.arange(1200) % 13 == 0, sample.truth + 1.0, 0)
    sample = sample._replace(X=np.column_stack([sample.X, hints]))
    model = fitted(sample, candidates={"Traitor": Traitor()})
    assert model.choice_ == "Traitor"
    assert accuracy(model.model_, sample) < 0.4
    assert gain(model, sample) > -0.03
    assert "does not justify so many" in model.explanation_


def test_no_transfer_is_the_baseline_on_every_source():
    sample = count_domains(rows=60)
    y = sample.y.copy()
    y[:60] = np.random.default_rng(0).permutation(y[:60])
    few = Sample(*(part[:188] for part in sample._replace(y=y)))
    model, baseline = fitted(few), fitted(few, PooledLogisticRegression)
    assert (model.choice_, model.left_out_) == ("No transfer", {})
    assert "'s0' is doubtful" in model.explanation_
    assert np.array_equal(model.model_.target_scores_, baseline.target_scores_)
    assert (model.predict(sample.X) == baseline.predict(sample.X)).all()


@pytest.mark.slow
@pytest.mark.parametrize("n_sources", [1, 2])
def test_transfers_from_few_sources(n_sources):
    data = make_text(shift=0.8)
    sample = sample_of(data, sources=data.domain_names[:n_sources])
    assert accuracy(fitted(sample), sample) > 0.97


def test_chooses_dam_for_a_curved_boundary_with_signed_features_of_any_scale(without_trees):
    X = np.random.default_rng(0).normal(size=(450, 2))
    truth = (X.prod(axis=1) > 0).astype(int)
    sample = measured(X * [1000, 0.01], truth, 3)
    model = fitted(sample)
    assert model.choice_ == "Domain Adaptation Machine"
    assert "PSF-MSTL was not tried" in model.explanation_
    assert (model.predict(sample.X) == truth).mean() > 0.85
    assert np.allclose(model.predict_proba(sample.X).sum(axis=1), 1)


def test_keeps_psf_mstl_from_tables_of_categories():
    cells = np.random.default_rng(0).integers(5, size=(90, 8))
    model = fitted(measured(np.eye(5)[cells].reshape(90, -1), (cells[:, 0] > 1).astype(int), 3))
    assert "PSF-MSTL was not tried" in model.explanation_


def test_tries_the_users_own_candidates(without_trees):
    X = np.random.default_rng(0).normal(size=(450, 12))
    sample = measured(X, (np.abs(X[:, 0]) > 0.7).astype(int), 3)
    forest = RandomForestClassifier(10, max_features=None)
    model = fitted(sample, candidates={"Forest": forest})
    assert model.choice_ == "Forest"
    assert accuracy(model, sample) > 0.95
    assert not hasattr(forest, "classes_")
    for bad in ({"No transfer": forest}, {"Text": "forest"}, [forest]):
        with pytest.raises(ValueError, match="candidate"):
            fitted(sample, candidates=bad)


def test_chooses_among_views_and_leaves_the_baseline_the_first():
    sample = count_domains(rows=60)
    noise = np.random.default_rng(0).poisson(1, sample.X.shape)
    both = sample._replace(X=np.hstack([noise, sample.X]))
    model = fitted(both, views={"words": 40, "word pairs": 40})
    assert "on word pairs" in model.choice_
    assert model.evidence_["accuracy"][0] < 0.65
    assert (model.predict(both.X) == sample.truth).mean() > 0.95
    with pytest.raises(ValueError, match="80 columns"):
        fitted(both, views={"words": 40})


@pytest.mark.slow
def test_weighs_the_targets_labels_too():
    sample = sample_of(make_text(), labels_per_class=40)
    # The target's classes now cut across its clusters, and one added feature tells them.
    in_target, codes = sample.domains == "target", np.random.default_rng(0).integers(2, size=len(sample.y))
    truth = np.where(in_target, np.array(["science", "sport"], dtype=object)[codes], sample.truth)
    X = sparse.hstack([sample.X, 0.25 * np.eye(2)[(truth == "sport").astype(int)]], format="csr")
    crossed = Sample(X, np.where([label is None for label in sample.y], None, truth), sample.domains, truth)
    model = fitted(crossed)
    assert gain(model, crossed) > -0.02
    assert model.evidence_.set_index("candidate")["verdict"]["PSF-MSTL"] != "chosen"
    assert "Your target labels" in model.explanation_


@pytest.mark.slow
@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_holds_the_target_to_stated_shares(kind):
    sample = sample_of(make_text(per_domain=150), first_class_share=0.2)
    for estimator in (PSFMSTL, AutoTransfer):
        model = fitted(sample, estimator, class_prior=kind({"sport": 4, "science": 1}))
        labels = model.transduction_[sample.domains == "target"]
        assert np.mean(labels == "science") == pytest.approx(0.2, abs=0.02)
    assert "science 20%" in model.explanation_
    with pytest.raises(ValueError, match="class_prior"):
        fitted(sample, class_prior=kind({"science": 1}))


def test_leaves_out_a_source_with_shuffled_labels():
    sample = sample_of(make_text())
    spoiled, y = sample.domains[0], sample.y.copy()
    y[sample.domains == spoiled] = np.random.default_rng(0).permutation(y[sample.domains == spoiled])
    model = fitted(sample._replace(y=y))
    assert list(model.left_out_) == [spoiled]
    assert f"'{spoiled}' was left out" in model.explanation_
    assert model.sources_.set_index("source")["accuracy"].idxmin() == spoiled
    assert accuracy(model, sample) > 0.97


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 5])
def test_knows_how_right_it_is_and_where_it_is_wrong(n_classes):
    sample = overlapping(n_classes, rows=2400)
    model, in_target = fitted(sample), sample.domains == "target"
    low, high = model.accuracy_range_
    assert low < accuracy(model, sample) < high < low + 0.2
    assert model.estimated_accuracy_ == pytest.approx(accuracy(model, sample), abs=0.04)
    confidence, is_right = model.predict_proba(sample.X).max(axis=1), model.transduction_ == sample.truth
    assert confidence[in_target].mean() == pytest.approx(model.estimated_accuracy_)
    for third in np.array_split(np.flatnonzero(in_target)[np.argsort(confidence[in_target])], 3):
        assert confidence[third].mean() == pytest.approx(is_right[third].mean(), abs=0.08)
    queue = model.to_review(50)
    assert len(set(queue)) == 50 and in_target[queue].all()
    assert 1 - is_right[queue].mean() > 1.3 * (1 - accuracy(model, sample))


@pytest.mark.slow
def test_labels_for_hard_rows_leave_the_queue_and_do_not_lower_the_estimate():
    sample = overlapping()
    first, y = fitted(sample), sample.y.copy()
    y[first.to_review(50)] = sample.truth[first.to_review(50)]
    second = fitted(sample._replace(y=y))
    assert set(second.to_review(1000)) == set(np.flatnonzero(pd.isna(y)))
    assert second.estimated_accuracy_ > first.estimated_accuracy_
    with pytest.raises(ValueError, match="whole number"):
        second.to_review(-1)


@pytest.mark.slow
def test_labels_for_hard_rows_do_not_undo_a_proven_gain():
    sample = sample_of(make_text())
    first, y = fitted(sample), sample.y.copy()
    y[first.to_review(50)] = sample.truth[first.to_review(50)]
    second = fitted(sample._replace(y=y))
    before, after = (model.evidence_.set_index("candidate").loc[first.choice_] for model in (first, second))
    assert second.choice_ == first.choice_
    assert after["gain"] - after["error"] == pytest.approx(before["gain"] - before["error"], abs=0.02)
    assert accuracy(second, sample) >= accuracy(first, sample)


def test_warns_of_a_target_that_lies_far_from_the_sources():
    sample = overlapping(rows=400)
    X = sample.X + 10 * np.outer(sample.domains == "target", np.eye(6)[0])
    with pytest.warns(UserWarning) as caught:
        model = fitted(sample._replace(X=X))
    assert [str(each.message) for each in caught] == model.warnings_
    assert "Nearly all rows" in model.warnings_[0] and "unlike the sources" in model.warnings_[1]


def test_self_training_gains_round_by_round():
    sample = sample_of(make_text(shift=0.8))
    model = SelfTraining(target="target", rounds=4)
    truth = sample.truth[sample.domains == "target"]
    hits = [np.mean(step.predictions == truth) for step in model.iter_fit(sample.X, sample.y, sample.domains)]
    assert hits[-1] > hits[0] + 0.05
    assert (model.history_["added_rows"] / len(truth)).tolist() == pytest.approx(
        [0, 0.2, 0.4, 0.6, 0.8], abs=0.02
    )


def test_the_baseline_leaves_embeddings_at_their_length():
    sample = overlapping()
    assert fitted(sample._replace(X=normalize(sample.X)), PooledLogisticRegression).scorer().units is None
    assert fitted(sample, PooledLogisticRegression).scorer().units is not None


@pytest.mark.parametrize(("rows", "n_sources", "n_classes"), [(2, 1, 2), (3, 3, 3), (12, 1, 2), (12, 12, 6)])
def test_takes_tiny_inputs(rows, n_sources, n_classes):
    sample = count_domains(rows=rows, n_sources=n_sources, n_classes=n_classes)
    model = fitted(sample)
    assert gain(model, sample) >= 0
    assert ("too few" in model.explanation_) == (rows < 10 or n_sources == 1)
    low, high = model.accuracy_range_
    if "too few" in model.explanation_:
        assert np.isnan([low, model.estimated_accuracy_, high]).all()
    else:
        assert low <= model.estimated_accuracy_ <= high


@pytest.mark.filterwarnings("ignore:Nearly all")
@pytest.mark.parametrize("value", [0.0, 1.0, -1.0])
def test_takes_rows_that_are_all_alike(value):
    sample = count_domains()
    model = fitted(sample._replace(X=np.full_like(sample.X, value)))
    assert np.isfinite(model.target_scores_).all()


@pytest.mark.slow
def test_chooses_on_a_sample_and_predicts_every_row(monkeypatch):
    sizes, run = [], folds.Fold.scores
    monkeypatch.setattr(validation, "ROWS", 150)
    monkeypatch.setattr(neighbours, "ANCHORS", 200)
    monkeypatch.setattr(
        folds.Fold, "scores", lambda fold, *rest: sizes.append(len(fold.problem.y)) or run(fold, *rest)
    )
    sample = sample_of(make_text(per_domain=1200))
    assert accuracy(fitted(sample), sample) > 0.97
    assert max(sizes) == 3 * 150


def test_validation_reports_its_progress_and_the_seed_decides_everything():
    sample = count_domains(target_labels=3)
    heard = []
    with reporting(lambda *progress: heard.append(progress)):
        model = fitted(sample)
    progress = [done for phase, done in heard if phase.startswith("validating")]
    assert np.diff([0, *progress, 1]).max() < 0.25
    assert heard[-1] == ("train", 1)
    assert fitted(sample).evidence_.equals(model.evidence_)


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator", [AutoTransfer, NeighbourSmoothing, SelfTraining, partial(BoostedTrees, rounds=10)]
)
def test_follows_scikit_learns_conventions(estimator, without_trees):
    expected = {"check_supervised_y_no_nan": "a missing label is NaN here, so y may hold it"}
    results = check_estimator(estimator(), expected_failed_checks=expected, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_gains_on_newsgroups_and_does_no_harm_on_reviews(real_data):
    real_data(NEWSGROUPS_FILE.name), real_data(SENTIMENT_FILE.name)
    for share in (None, 0.2):
        posts = sample_of(load_newsgroups(), first_class_share=share)
        model = fitted(posts)
        assert accuracy(model, posts) > 0.94
        assert gain(model, posts) > 0.05
    reviews = sample_of(load_sentiment())
    assert gain(fitted(reviews), reviews) > -0.02

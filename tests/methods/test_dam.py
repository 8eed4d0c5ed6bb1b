import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from tests.oracles.dam import KERNELS, solve_dense, solve_sparse
from tests.samples import count_domains
from tlcore import DomainAdaptationMachine
from tlcore.data.domains import make_task
from tlcore.data.office import SURF_FILE, load_surf
from tlcore.errors import InputError
from tlcore.methods.registry import METHODS

SOURCES = ["s0", "s1", "s2"]
GAMMA = 0.004


def fitted(sample, **parameters):
    model = DomainAdaptationMachine(**{"target": "target", **parameters})
    return model.fit(sample.X, sample.y, domains=sample.domains)


def domain(sample, name):
    return sample.X[sample.domains == name], sample.truth[sample.domains == name]


def papers_problem(sample, kernel, beta):
    """The arguments of the reference solvers, worked out apart from the package."""
    target, truth = domain(sample, "target")
    n_labels = int(pd.notna(sample.y[sample.domains == "target"]).sum())
    values, distances = [], []

    def k(A, B):
        return KERNELS[kernel](A, B, GAMMA)

    for X, y in (domain(sample, name) for name in SOURCES):
        values.append(SVC(kernel=k).fit(X, y).decision_function(target[n_labels:]))
        distances.append(k(X, X).mean() + k(target, target).mean() - 2 * k(X, target).mean())
    return k(target, target), 2.0 * truth[:n_labels] - 1, values, softmax(-beta * np.square(distances))


@pytest.mark.slow
@pytest.mark.parametrize("target_labels", [0, 2])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("form", ["sparse", "dense"])
def test_matches_a_general_solver_on_the_papers_primal(form, kernel, target_labels):
    sample = count_domains(rows=12, target_labels=target_labels)
    if kernel == "linear":
        sample = sample._replace(X=sample.X / 20)
    model = fitted(sample, form=form, kernel=kernel, gamma=GAMMA, beta=50.0, theta=10.0)
    problem = papers_problem(sample, kernel, beta=50.0)
    minimum, values = (
        solve_dense(*problem, 10.0) if form == "dense" else solve_sparse(*problem, 10.0, 1.0, 0.1)
    )
    assert model.source_weights_ == pytest.approx(problem[-1], abs=1e-6)
    assert model.decision_function(domain(sample, "target")[0]) == pytest.approx(values, abs=3e-3)
    assert model.history_["objective"].iloc[-1] == pytest.approx(minimum, rel=3e-3)
    assert model.history_["dual"].iloc[-1] == pytest.approx(minimum, rel=3e-3)


def test_several_classes_are_each_one_against_the_rest():
    sample = count_domains(n_classes=3, target_labels=2)
    model = fitted(sample)
    for label in range(3):
        alone = fitted(sample._replace(y=[None if each is None else int(each == label) for each in sample.y]))
        assert model.target_scores_[:, label] == pytest.approx(alone.target_scores_[:, 1])
        assert model.n_support_[label] == alone.n_support_[1]


def test_the_trace_closes_the_gap_and_ends_at_the_same_model():
    sample = count_domains(n_classes=3, target_labels=2)
    model = fitted(sample, trace=True)
    history = model.history_
    gap = (history["objective"] - history["dual"]).to_numpy()
    assert history["iteration"].tolist()[:4] == [1, 2, 4, 8]
    assert (gap >= 0).all()
    assert gap[-1] < 1e-3 * gap[0]
    assert (np.diff(history["dual"]) >= 0).all()
    assert history["support_vectors"].iloc[0] == 2
    assert (model.target_scores_ == fitted(sample).target_scores_).all()


def test_a_wider_tube_keeps_fewer_support_vectors():
    sample = count_domains(rows=60)
    counts = [fitted(sample, epsilon=epsilon).n_support_[0] for epsilon in (0.01, 0.1, 0.4, 2.0)]
    assert counts[0] > counts[1] > counts[2] > counts[3] == 0
    assert fitted(sample, form="dense").n_support_.tolist() == [60, 60]


@pytest.mark.parametrize(("bank", "count"), [(None, 1), ("gaussian", 10), ("all", 40)])
def test_steps_show_the_source_classifiers_as_they_finish(bank, count):
    sample = count_domains()
    model = DomainAdaptationMachine(target="target", bank=bank, trace=True)
    steps = list(model.iter_fit(sample.X, sample.y, sample.domains))
    done, classifiers = [len(step.classifiers) for step in steps], steps[-1].classifiers
    assert done == sorted(done)
    assert set(done) == {0, count, 2 * count, 3 * count}
    assert (np.diff([step.progress for step in steps]) > -1e-12).all()
    assert steps[-1].progress == 1
    assert len({(each.source, each.name) for each in classifiers}) == steps[0].n_classifiers == 3 * count
    assert sum(each.weight for each in classifiers) == pytest.approx(1)
    assert [each.distance for each in classifiers[::count]] == model.source_distances_.tolist()


def test_a_banks_virtual_labels_are_the_mean_of_its_classifiers():
    sample = count_domains(n_sources=1)
    (X, y), (target, _) = domain(sample, "s0"), domain(sample, "target")
    gammas = [GAMMA * 1.2 ** (half / 2) for half in range(-1, 9)]
    expected = np.mean([SVC(gamma=gamma).fit(X, y).decision_function(target) for gamma in gammas], axis=0)
    model = fitted(sample, gamma=GAMMA, bank="gaussian")
    assert model.virtual_labels_[:, 1] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_default_weights_do_not_depend_on_the_features_scale(kernel):
    sample = count_domains()
    expected = fitted(sample, kernel=kernel).source_weights_
    assert np.ptp(expected) > 0.05
    assert fitted(sample._replace(X=sample.X / 50), kernel=kernel).source_weights_ == pytest.approx(expected)


def test_beta_runs_from_equal_weights_to_the_nearest_source():
    sample = count_domains()
    assert fitted(sample, beta=0.0).source_weights_ == pytest.approx([1 / 3] * 3)
    model = fitted(sample, beta=1e12)
    assert model.source_weights_[model.source_distances_.argmin()] == 1


def test_given_weights_replace_the_distances():
    sample = count_domains()
    model = fitted(sample, gamma=GAMMA, source_weights={"s2": 0, "s1": 5, "s0": 0})
    expected = SVC(gamma=GAMMA).fit(*domain(sample, "s1")).decision_function(domain(sample, "target")[0])
    assert model.source_weights_.tolist() == [0, 1, 0]
    assert model.virtual_labels_[:, 1] == pytest.approx(expected, abs=2e-3)


def test_a_source_does_not_vote_on_a_class_that_it_lacks():
    sample = count_domains(n_sources=2, n_classes=3)
    sample.y[(sample.domains == "s0") & (sample.truth == 2)] = None
    both, second = fitted(sample), fitted(sample, source_weights=[0, 1])
    assert both.virtual_labels_[:, 2] == pytest.approx(second.virtual_labels_[:, 2])
    assert both.virtual_labels_[:, 0] != pytest.approx(second.virtual_labels_[:, 0])


def test_trains_on_a_seeded_sample_and_scores_every_row():
    sample = count_domains(rows=60, target_labels=2)
    first, again, other = (fitted(sample, form="dense", max_unlabeled=20, random_state=s) for s in (0, 0, 1))
    assert first.n_support_[0] == 24
    assert first.target_scores_[:, 1] == pytest.approx(first.decision_function(domain(sample, "target")[0]))
    assert (first.target_scores_ == again.target_scores_).all()
    assert (first.target_scores_ != other.target_scores_).any()


@pytest.mark.parametrize("key", ["dam", "svm-s", "svm-pooled", "feature-replication", "a-svm", "multi-kmm"])
def test_large_sources_train_in_parts_in_little_memory(key, monkeypatch):
    sample = count_domains(n_sources=1, rows=1500, n_words=8, target_labels=5)
    rows = slice(1600)

    def scores_and_peak():
        tracemalloc.start()
        model = METHODS[key].build(target="target").fit(sample.X[rows], sample.y[rows], sample.domains[rows])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return model.target_scores_[:, 1], peak

    whole, whole_peak = scores_and_peak()
    for module in ("base", "sources"):
        monkeypatch.setattr(f"tlcore.methods.dam.{module}.PART_ROWS", 400)
    parts, parts_peak = scores_and_peak()
    assert np.corrcoef(whole, parts)[0, 1] > 0.95
    assert parts_peak < whole_peak / 3


def test_fitted_classifiers_need_no_source_rows():
    sample = count_domains(target_labels=2)
    sources = [FrozenEstimator(SVC(gamma=GAMMA).fit(*domain(sample, name))) for name in SOURCES]
    model = clone(DomainAdaptationMachine(gamma=GAMMA, source_estimators=sources))
    in_target = sample.domains == "target"
    model.fit(sample.X[in_target], sample.y[in_target])
    expected = fitted(sample, gamma=GAMMA, beta=0.0)
    assert model.decision_function(sample.X) == pytest.approx(expected.decision_function(sample.X), abs=3e-3)
    assert np.isnan(model.source_distances_).all()
    assert len(model.transduction_) == in_target.sum()


def test_fitted_classifiers_named_after_domains_get_their_distances():
    sample = count_domains()
    sources = {name: LinearSVC().fit(*domain(sample, name)) for name in SOURCES}
    model = fitted(sample, source_estimators=sources)
    assert model.source_weights_ == pytest.approx(fitted(sample).source_weights_)


@pytest.mark.parametrize(
    "kind",
    [LogisticRegression(), DecisionTreeClassifier(random_state=0), make_pipeline(StandardScaler(), SVC())],
)
def test_any_classifier_is_a_source_also_with_no_labels_or_only_some_classes(kind):
    sample = count_domains(n_classes=3, rows=60)
    names, columns = np.array(["c", "a", "b"]), [f"word {n}" for n in range(sample.X.shape[1])]
    (X, y), (X1, y1), (target, truth) = (domain(sample, name) for name in ("s0", "s1", "target"))
    X, X1, target = (pd.DataFrame(each, columns=columns) for each in (X, X1, target))
    sources = [clone(kind).fit(X, names[y]), clone(kind).fit(X1[y1 > 0], names[y1[y1 > 0]])]
    model = DomainAdaptationMachine(source_estimators=sources, source_weights=[3, 1]).fit(target)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.source_weights_.tolist() == [0.75, 0.25]
    assert (model.transduction_ == names[truth]).mean() >= sources[0].score(target, names[truth]) - 0.05


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"kernel": "poly"}, "kernel must be"),
        ({"theta": 0}, "theta must be"),
        ({"source_weights": [1, 1]}, "s0, s1, s2"),
        ({"source_weights": [2, -1, 0]}, "at least 0"),
        ({"source_weights": {"s0": 1}}, "s0, s1, s2"),
        ({"source_estimators": []}, "empty"),
        ({"source_estimators": [SVC()]}, "not a fitted classifier"),
        ({"source_estimators": [SVC().fit([[0], [1]], [0, 1])]}, "cannot score"),
    ],
)
def test_names_a_bad_setting(parameters, message):
    with pytest.raises(InputError, match=message) as error:
        fitted(count_domains(), **parameters)
    assert error.value.setting in parameters


def test_takes_negative_and_constant_features_and_refuses_huge_ones():
    sample = count_domains()
    negative = fitted(sample._replace(X=sample.X - 5))
    assert negative.target_scores_ == pytest.approx(fitted(sample).target_scores_, abs=1e-3)
    assert np.isfinite(fitted(sample._replace(X=sparse.csr_array(sample.X.shape))).target_scores_).all()
    with pytest.raises(InputError, match="Scale them down"):
        fitted(sample._replace(X=sample.X * 1e200))


@pytest.mark.slow
@pytest.mark.parametrize("form", ["sparse", "dense"])
def test_follows_scikit_learns_conventions(form):
    expected = {"check_supervised_y_no_nan": "a missing label is NaN here, so y may hold it"}
    results = check_estimator(
        DomainAdaptationMachine(form=form), expected_failed_checks=expected, on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 40


def test_ranks_office_caltech_better_than_its_parts(real_data):
    real_data(SURF_FILE.name)
    data = load_surf()
    tasks = [
        make_task(data, name, labels_per_class=3, seed=s) for name in data.domain_names for s in range(2)
    ]

    def mean_precision(key, task):
        model = METHODS[key].build(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)
        relevant = task.truth[task.scored, None] == model.classes_
        return average_precision_score(relevant, model.target_scores_[task.scored])

    dam, *rivals = (
        np.mean([mean_precision(key, task) for task in tasks]) for key in ("dam", "svm-s", "svm-t", "mcc-svm")
    )
    assert dam >= 0.68
    assert dam > max(rivals)

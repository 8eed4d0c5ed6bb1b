import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from tests.oracles.psf import DensePSF, LeanPair, plsa_step
from tests.samples import count_domains
from tlcore import PSFMSTL, PlainPSFMSTL
from tlcore.data.builtin.newsgroups import load_newsgroups, paper_tasks
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.domains import make_task
from tlcore.methods.pooled import PooledLogisticRegression
from tlcore.methods.psf import factors as psf_factors
from tlcore.methods.psf.start import plsa


def fitted(sample, **parameters):
    return PSFMSTL(target="target", **parameters).fit(sample.X, sample.y, domains=sample.domains)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("normalization", "exponent"), [("columns", 0.5), ("rows", 0.5), ("columns", 1), ("columns", 0.75)]
)
@pytest.mark.parametrize(("k1", "k2", "n_classes"), [(5, 6, 2), (4, 3, 4), (0, 5, 3), (5, 0, 2)])
@pytest.mark.parametrize("method", [PSFMSTL, PlainPSFMSTL])
def test_matches_the_dense_transcription_step_for_step(method, normalization, exponent, k1, k2, n_classes):
    sample = count_domains(seed=k1, n_classes=n_classes)
    model = method(target="target", k1=k1, k2=k2, max_iter=12, normalization=normalization, exponent=exponent)
    for step in model.iter_fit(sample.X, sample.y, sample.domains):
        if step.phase != "train":
            continue
        if step.iteration == 0:
            oracle = DensePSF(model, sample.X, sample.y, sample.domains)
        else:
            oracle.iterate()
        judged = oracle.rescaled_objectives() if normalization == "rows" else oracle.objectives()
        np.testing.assert_allclose(step.subset_objectives, judged, rtol=2e-5)
        assert step.objective == pytest.approx(sum(oracle.objectives()), rel=2e-5)
        assert step.metrics == pytest.approx(
            {"rescaled_objective": sum(judged)} if normalization == "rows" else {}, rel=2e-5
        )
        np.testing.assert_allclose(step.scores, oracle.Gt, atol=1e-5)
        for fast, slow in zip(model.factors_, oracle.pairs, strict=True):
            ours = np.vstack([fast.identical, fast.alike_source, fast.alike_target]).T
            np.testing.assert_allclose(ours, np.hstack([slow.F1, slow.F2, slow.F2t]), rtol=1e-4, atol=1e-7)
            np.testing.assert_allclose(fast.associations, np.vstack([slow.H1, slow.H2]), rtol=1e-4, atol=1e-7)
    assert step.iteration == 12


@pytest.mark.parametrize("normalization", ["columns", "rows"])
def test_cutting_the_words_into_tiles_changes_nothing(monkeypatch, normalization):
    sample, models = count_domains(n_classes=3, n_words=150), []
    for widest in (192, 64):  # one tile, as in the test above, and three
        monkeypatch.setattr(psf_factors, "WIDEST", widest)
        models.append(fitted(sample, k1=6, k2=5, max_iter=12, normalization=normalization))
    whole, cut = models
    np.testing.assert_allclose(cut.history_, whole.history_, rtol=2e-5)
    np.testing.assert_allclose(cut.target_scores_, whole.target_scores_, atol=1e-5)
    for name in ("identical", "alike_source", "alike_target", "associations"):
        ours, expected = ([getattr(each, name) for each in model.factors_] for model in (cut, whole))
        np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-7)


def test_the_benchmarks_lean_transcription_does_the_same_work():
    sample = count_domains(n_classes=3)
    start = fitted(sample, k1=3, k2=4, max_iter=0)
    literal, lean = (DensePSF(start, sample.X, sample.y, sample.domains, *pair) for pair in ([], [LeanPair]))
    for _ in range(3):
        literal.iterate()
        lean.iterate()
    np.testing.assert_allclose(lean.Gt, literal.Gt)
    np.testing.assert_allclose(lean.objectives(), literal.objectives())


def test_plsa_matches_textbook_em(monkeypatch):
    monkeypatch.setattr("tlcore.methods.psf.start.EM_STEPS", 5)
    X = count_domains().X
    given = sparse.csr_array(X), np.arange(len(X)), 5, 0
    random = np.random.default_rng(0)
    words, mixtures = (random.random((n, 5), dtype=np.float32).astype(float) for n in X.shape[::-1])
    words /= words.sum(axis=0)
    for _ in range(5):
        mixtures, words = plsa_step(X, mixtures, words)
    np.testing.assert_allclose(plsa(*given).T, words, rtol=1e-4, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15))
def test_constraints_finiteness_and_renaming_hold_on_random_problems(seed):
    random = np.random.default_rng(seed)
    n_classes = int(random.integers(2, 6))
    sample = count_domains(seed, n_sources=int(random.integers(1, 5)), n_classes=n_classes)
    sample.X[:] *= 10.0 ** random.integers(-8, 9)
    sample.X[random.integers(len(sample.X) // 2, size=3)] = 0
    sample.X[:, :2] = 0
    settings = {"k1": int(random.integers(0, 6)), "k2": int(random.integers(1, 6)), "max_iter": 40}
    settings["normalization"] = "columns"
    model = fitted(sample, **settings)
    for factors in model.factors_:
        concepts = np.vstack([factors.identical, factors.alike_source, factors.alike_target])
        np.testing.assert_allclose(concepts.sum(axis=1), 1, rtol=1e-5)
        assert (concepts > 0).all() and (factors.associations > 0).all()
    np.testing.assert_allclose(model.target_scores_.sum(axis=1), 1)
    assert np.isfinite(model.history_["objective"]).all()

    names = random.permutation(list("abcde"))
    renamed = fitted(
        sample._replace(y=[None if label is None else names[label] for label in sample.y]), **settings
    )
    assert (renamed.transduction_ == names[model.transduction_]).all()


def test_subset_families():
    sample = count_domains()
    singles, merged = [("s0",), ("s1",), ("s2",)], [("s0", "s1", "s2")]
    pairs = [("s0", "s1"), ("s0", "s2"), ("s1", "s2")]
    for settings, expected in [
        ({}, singles + pairs + merged),
        ({"max_subset_size": 2}, singles + pairs),
        ({"subsets": "singles"}, singles),
        ({"subsets": "merged", "shared_start": True}, merged),
        ({"subsets": "singles and merged"}, singles + merged),
        ({"subsets": [["s2", "s0"], {"s1"}]}, [("s0", "s2"), ("s1",)]),
    ]:
        assert fitted(sample, max_iter=1, **settings).subsets_ == expected


def test_a_source_outside_the_family_has_no_say():
    sample = count_domains()
    spoiled = sample._replace(y=np.where(sample.domains == "s2", 1 - sample.truth, sample.y))
    scores = [
        fitted(each, subsets=[["s0", "s1"]], shared_start=True).target_scores_ for each in (sample, spoiled)
    ]
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    ("normalization", "column"), [("columns", "objective"), ("rows", "rescaled_objective")]
)
def test_tolerance_stops_at_the_first_small_change(normalization, column):
    objective = fitted(count_domains(), tol=1e-3, normalization=normalization).history_[column].to_numpy()
    changes = -np.diff(objective) / objective[1:]
    assert changes[-1] < 1e-3 <= changes[:-1].min()


def test_under_eq_20_the_start_with_the_lowest_rescaled_objective_is_kept():
    model = fitted(count_domains(), normalization="rows", n_init=3, max_iter=10)
    objectives = model.restarts_["objective"]
    assert objectives.nunique() == 3
    assert objectives[model.restarts_["kept"]].item() == objectives.min()
    assert model.history_["rescaled_objective"].iloc[-1] == objectives.min()


def test_the_fixed_point_residual_is_the_last_move_and_dies_away():
    sample, moves, memberships = count_domains(), [], []
    model = PSFMSTL(target="target", k1=2, k2=2, normalization="rows", max_iter=300)
    for step in model.iter_fit(sample.X, sample.y, sample.domains):
        if step.inspect:
            [reading] = step.inspect()
            moves.append(reading.residual / reading.objective)
            memberships.append(step.scores)
    assert reading.measure == "Fixed-point residual"
    lengths = np.linalg.norm(memberships, axis=(1, 2))
    shifts = np.linalg.norm(np.diff(memberships, axis=0), axis=(1, 2)) / np.maximum(lengths[1:], lengths[:-1])
    assert moves[0] == 1 and moves[-1] < 1e-3
    assert (moves[1:] >= shifts - 1e-12).all() and np.isclose(moves[1:], shifts).any()


def test_under_eq_20_a_concepts_words_count_by_their_frequency():
    sample = count_domains()
    [factors] = fitted(sample, normalization="rows", subsets="merged", k1=3, k2=3).factors_
    X, in_target = sample.X / sample.X.sum(axis=1, keepdims=True), sample.domains == "target"
    blocks = factors.identical, factors.alike_source, factors.alike_target
    for ours, block, rows in zip(
        factors.word_distributions(), blocks, (X, X[~in_target], X[in_target]), strict=True
    ):
        joint = block * rows.sum(axis=0)
        np.testing.assert_allclose(ours, joint / joint.sum(axis=1, keepdims=True), rtol=1e-4, atol=1e-9)


def test_threads_do_not_change_the_result():
    np.testing.assert_array_equal(*(fitted(count_domains(), n_jobs=n).target_scores_ for n in (1, 3)))


def test_given_target_labels_stay_fixed():
    sample = count_domains(target_labels=2)
    sample.y[90] = 1 - sample.y[90]
    np.testing.assert_array_equal(fitted(sample).target_scores_[:4], np.eye(2)[sample.y[90:94].astype(int)])


def test_new_rows_and_each_subset_classify_the_target():
    sample = count_domains(n_classes=3)
    model, target = fitted(sample), sample.domains == "target"
    assert (model.predict(sample.X[target]) == model.transduction_[target]).all()
    np.testing.assert_allclose(model.predict_proba(sample.X[target]).sum(axis=1), 1)
    assert ((model.predict_by_subset(sample.X[target]) == sample.truth[target]).mean(axis=1) > 0.9).all()


def test_leaves_the_callers_matrix_alone():
    sample = count_domains()
    X = sparse.csr_array(sample.X)
    fitted(sample._replace(X=X), max_iter=1)
    np.testing.assert_array_equal(X.toarray(), sample.X)


def test_works_in_a_pipeline_on_raw_text():
    data = make_text()
    hidden = data.domains == data.domain_names[0]
    pipeline = make_pipeline(TfidfVectorizer(), PSFMSTL())
    pipeline.fit(data.rows["text"], np.where(hidden, None, data.labels))
    assert pipeline.predict(["a goal by the striker", "a comet in orbit"]).tolist() == ["sport", "science"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k1": 0, "k2": 0}, "at least one concept"),
        ({"k1": -1}, "k1 must be a whole number"),
        ({"k2": 2.5}, "k2 must be a whole number"),
        ({"subsets": [["s0", "target"]]}, "one or more of the sources"),
        ({"subsets": "all"}, "power set"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        fitted(count_domains(), **settings)


def test_refuses_negative_features_and_too_many_sources():
    sample = count_domains()
    with pytest.raises(ValueError, match="Domain Adaptation Machine"):
        fitted(sample._replace(X=sample.X - 1))
    many = count_domains(n_sources=9, rows=4)
    with pytest.raises(ValueError, match="511 subsets"):
        fitted(many)
    assert len(fitted(many, max_subset_size=1, max_iter=1).subsets_) == 9


@pytest.mark.slow
def test_follows_scikit_learns_conventions():
    reason = "a missing label is NaN here, so y may hold it"
    expected = {"check_supervised_y_no_nan": reason}
    results = check_estimator(PSFMSTL(k1=2, k2=2, max_iter=5), expected_failed_checks=expected, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_every_fifth_of_the_papers_96_tasks(real_data):
    def score(task):
        models = PSFMSTL(target=task.target), PooledLogisticRegression(target=task.target)
        fits = [model.fit(task.data.X, task.data.labels, task.data.domains) for model in models]
        assert (np.diff(fits[0].history_["rescaled_objective"]) < 0).all()
        return [(fit.transduction_[task.target_rows] == task.truth).mean() for fit in fits]

    real_data("20news-bydate.tar.gz")
    tasks = paper_tasks()  # the benchmark `rivals` runs them all
    accuracies = [score(make_task(load_newsgroups(groups=groups), target)) for groups, target in tasks[::5]]
    ours, baseline = np.mean(accuracies, axis=0)
    print(f"PSF-MSTL {ours:.2%}, pooled regression {baseline:.2%}")
    assert len(tasks) == 96
    assert ours >= 0.955
    assert 0.75 < baseline < 0.81

"""Several starts of PSF-MSTL, and its exponent."""

import numpy as np
import pytest

from tests.samples import count_domains
from tlcore import PSFMSTL, TransferPipeline, load
from tlcore.methods.shared.problem import make_problem


def fitted(sample, **parameters):
    model = PSFMSTL(**{"target": "target", "k1": 2, "k2": 2, "max_iter": 20, **parameters})
    return model.fit(sample.X, sample.y, domains=sample.domains)


@pytest.mark.parametrize(
    "settings", [{}, {"tol": 1e-3, "max_iter": 200}, {"max_iter": 0}, {"class_prior": "sources"}]
)
def test_the_lowest_start_is_kept_and_more_starts_leave_the_earlier_ones_alone(settings):
    sample = count_domains(n_classes=3)
    one, two, five = (fitted(sample, n_init=count, **settings) for count in (1, 2, 5))
    starts = five.restarts_
    assert starts["start"].tolist() == [1, 2, 3, 4, 5] and starts["objective"].is_unique
    assert starts["objective"][:2].tolist() == two.restarts_["objective"].tolist()
    assert (starts["objective"][0], starts["iterations"][0]) == (
        one.history_["rescaled_objective"].iloc[-1],
        one.n_iter_,
    )

    [kept] = starts[starts["kept"]].itertuples()
    assert kept.objective == starts["objective"].min() == five.history_["rescaled_objective"].iloc[-1]
    assert kept.iterations == five.n_iter_
    assert (five.restart_labels_[kept.Index] == five.transduction_[sample.domains == "target"]).all()


@pytest.mark.parametrize("exponent", [0.5, 1])
def test_a_saved_model_is_the_kept_start_with_its_exponent(tmp_path, exponent):
    sample = count_domains()
    method = PSFMSTL(k1=2, k2=2, max_iter=4, n_init=3, exponent=exponent)
    model = TransferPipeline(method=method).fit(sample.X, sample.y, domains=sample.domains)
    model.save(tmp_path / "model.tlcore")
    loaded = load(tmp_path / "model.tlcore")
    assert loaded.model().scorer.exponent == exponent
    np.testing.assert_array_equal(loaded.predict_proba(sample.X), model.predict_proba(sample.X))


def test_the_exponent_1_falls_as_far_in_little_over_half_the_iterations():
    paper = fitted(count_domains(), max_iter=40, normalization="columns")
    bold = fitted(count_domains(), max_iter=24, exponent=1, normalization="columns")
    assert bold.history_["objective"].iloc[-1] <= paper.history_["objective"].iloc[-1]


@pytest.mark.parametrize("seed", range(6))
def test_too_high_an_exponent_warns_and_stays_finite(seed):
    sample = count_domains(seed, n_classes=2 + seed % 3)
    with pytest.warns(UserWarning, match="overshoots"):
        model = fitted(sample, exponent=[2.5, 4][seed % 2], max_iter=60, row_norm=["l1", "l2"][seed // 3])
    assert np.isfinite(model.history_["objective"]).all() and np.isfinite(model.predict_proba(sample.X)).all()


def test_each_start_counts_against_the_memory_budget():
    sample = count_domains(n_words=2000)
    size = make_problem(sample.X, sample.y, sample.domains, "target").size
    factors = sum(each.identical.nbytes * 3 for each in fitted(sample, k1=20, k2=20, max_iter=0).factors_)
    assert PSFMSTL(n_init=5).memory_bytes(size) - PSFMSTL().memory_bytes(size) >= 4 * factors

"""PlainPSFMSTL and its subclasses. `test_psf.py` holds it to the oracle."""

from pathlib import Path

import numpy as np
import pytest

import tlcore
from tests.samples import count_domains
from tlcore import PSFMSTL, PlainPSFMSTL, TransferPipeline
from tlcore.errors import InputError
from tlcore.methods.psf import plain

SMALL = {"target": "target", "k1": 3, "k2": 4, "max_iter": 15}


class Contrary(PlainPSFMSTL):
    def update_memberships(self, Gt, Xt, FH, weights):
        Gt *= Gt / super().update_memberships(Gt, Xt, FH, weights)
        return Gt


def fitted(method, sample, **settings):
    return method(**SMALL | settings).fit(sample.X, sample.y, domains=sample.domains)


def test_it_is_short_enough_to_read():
    assert len(Path(plain.__file__).read_text(encoding="utf-8").splitlines()) < 150


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"normalization": "columns", "n_init": 2, "n_jobs": 2},
        {"class_prior": "sources", "subset_weights": [3, 0, 1, 1, 2, 1, 1], "row_norm": "l2"},
    ],
)
def test_it_gives_the_results_of_the_kernels(settings):
    sample = count_domains(n_classes=3)
    sample.X[-1] = 0  # an empty document
    sample.X[:, 0] = 0  # an unused word
    sample.y[-2] = sample.y[0]  # a label in the target
    ours, fast = (fitted(method, sample, **settings) for method in (PlainPSFMSTL, PSFMSTL))
    assert (ours.transduction_ == fast.transduction_).all()
    assert (ours.predict_by_subset(sample.X) == fast.predict_by_subset(sample.X)).all()
    np.testing.assert_allclose(ours.predict_proba(sample.X), fast.predict_proba(sample.X), atol=1e-4)
    np.testing.assert_allclose(ours.history_, fast.history_, rtol=1e-4)
    words = [np.vstack(each.factors_[-1].word_distributions()) for each in (ours, fast)]
    np.testing.assert_allclose(*words, atol=1e-5)


def test_its_steps_carry_the_terms_of_eq_19():
    sample = count_domains()
    ours, fast = (
        list(method(**SMALL).iter_fit(sample.X, sample.y, sample.domains))[-1].update
        for method in (PlainPSFMSTL, PSFMSTL)
    )
    np.testing.assert_allclose(ours.profiles, fast.profiles, rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(ours.denominators, fast.denominators, rtol=1e-3)


@pytest.mark.parametrize("name", [name for name in vars(PlainPSFMSTL) if name.startswith(("update", "norm"))])
def test_each_equation_can_be_overridden(name):
    def changed(self, *arguments):
        return getattr(PlainPSFMSTL, name)(self, *arguments) ** 0.9

    sample = count_domains()
    ours, usual = (
        fitted(each, sample) for each in (type("Own", (PlainPSFMSTL,), {name: changed}), PlainPSFMSTL)
    )
    assert np.abs(ours.target_scores_ - usual.target_scores_).max() > 1e-4


def test_a_changed_eq_19_labels_new_rows_also_once_saved(tmp_path):
    sample = count_domains()
    X = sample.X[sample.domains == "target"]
    ours, usual = (fitted(method, sample, max_iter=1) for method in (Contrary, PSFMSTL))
    assert (ours.predict_by_subset(X) != usual.predict_by_subset(X)).all()
    assert not np.allclose(ours.predict_proba(X), usual.predict_proba(X), atol=1e-3)
    pipeline = TransferPipeline(method=Contrary(**SMALL), target="target")
    pipeline.fit(sample.X, sample.y, domains=sample.domains).save(tmp_path / "model.tlcore")
    loaded = tlcore.load(tmp_path / "model.tlcore", trust=True)
    np.testing.assert_allclose(loaded.predict_proba(X), pipeline.method_.predict_proba(X))


@pytest.mark.parametrize("wrong", [lambda Gt: None, np.transpose, np.negative, lambda Gt: Gt * np.nan])
def test_a_wrong_eq_19_is_named(wrong):
    method = type("Wrong", (PlainPSFMSTL,), {"update_memberships": lambda self, Gt, *_: wrong(Gt)})
    with pytest.raises(InputError, match="update_memberships"):
        fitted(method, count_domains())

"""Tables of measurements, which must not be taken for histograms."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.samples import count_domains
from tlcore import PSFMSTL, AutoTransfer, DomainAdaptationMachine
from tlcore.data.domains import DomainSet, make_task
from tlcore.methods.pooled import PooledLogisticRegression
from tlcore.methods.shared.scaling import are_histograms

TABLES = [datasets.load_wine, datasets.load_iris, datasets.load_breast_cancer]


def thirds(rows):
    return np.resize(np.array(["a", "b", "target"], dtype=object), rows)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_counts_and_pixels_are_histograms_until_a_large_column_joins_them(kind):
    for X in (count_domains().X, datasets.load_digits().data):
        assert are_histograms(kind(X))
        assert not are_histograms(kind(np.column_stack([X, np.linspace(20_000, 80_000, len(X))])))


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [PooledLogisticRegression, AutoTransfer])
@pytest.mark.parametrize("load", TABLES)
def test_non_negative_measurements_are_learned(estimator, load):
    X, y = load(return_X_y=True)
    is_target = thirds(len(y)) == "target"
    model = estimator(target="target").fit(X, pd.Series(y).mask(is_target), domains=thirds(len(y)))
    usual = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[~is_target], y[~is_target])
    assert (model.transduction_ == y)[is_target].mean() > usual.score(X[is_target], y[is_target]) - 0.01


def test_a_task_puts_mixed_units_on_one_scale_and_says_so():
    X, y = datasets.load_wine(return_X_y=True)
    table = DomainSet("", pd.DataFrame(X), y.astype(str).astype(object), thirds(len(y)), pd.DataFrame(X))
    task = make_task(table)
    model = DomainAdaptationMachine(target="target").fit(task.data.X, task.data.labels, task.data.domains)
    assert (model.transduction_[task.target_rows] == task.truth).mean() > 0.92
    assert [note.code for note in task.data.featured.notes] == ["rescaled"]


@pytest.mark.parametrize("estimator", [PSFMSTL, DomainAdaptationMachine])
def test_a_class_that_no_source_has_and_no_row_gets_is_warned_of(estimator):
    truth = np.concatenate([np.arange(120) % 2, np.arange(90) % 3])
    X = 6 * np.eye(3)[truth] + np.random.default_rng(0).random((210, 3))
    y, domains = pd.Series(truth).mask(np.arange(210) >= 150), np.repeat(["a", "b", "target"], [60, 60, 90])
    with pytest.warns(UserWarning, match=r"No source has the classes \[2"):
        estimator(target="target").fit(X, y, domains=domains)

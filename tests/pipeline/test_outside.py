"""Estimators that are not ours."""

import importlib
import sys
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import FunctionTransformer
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import LinearSVC

from tests.ui.conftest import app_without_a_server  # noqa: F401
from tests.ui.tab import Tab
from tests.user_files import csv, documents
from tlcore import AutoTransfer, TransferPipeline, load
from tlcore.errors import InputError
from tlcore.experiments.sweeps import Case, Sweep, SweepWork
from tlcore.methods import lookup
from tlcore.methods.outside import OutsideCandidate
from tlcore.methods.registry import METHODS, Method

TASK = Case("synthetic-text", settings={"shift": 0.3, "per_domain": 40})
MODULE = """
from sklearn.linear_model import LogisticRegression
import signs

class Mine(LogisticRegression):
    def decision_function(self, X):
        return signs.direction() * super().decision_function(X)

def factory():
    return Mine(C=3)

instance = Mine()
"""


def swept(methods, **options):
    work = SweepWork(Sweep(methods, [TASK]), **options)
    list(work.steps(Event()))
    return work


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(direction):
        forget()
        (tmp_path / "mine.py").write_text(MODULE)
        (tmp_path / "signs.py").write_text(f"def direction():\n    return {direction}\n")
        importlib.invalidate_caches()

    def forget():
        for name in ("mine", "signs"):
            sys.modules.pop(name, None)

    write(1)
    yield write
    forget()


def skada_pipeline():
    with sklearn.config_context():  # importing SKADA changes scikit-learn's settings
        import skada

        sklearn.set_config(enable_metadata_routing=True)
        return skada.make_da_pipeline(skada.CORALAdapter(), LogisticRegression())


@pytest.mark.parametrize(
    "make",
    [
        lambda: RandomForestClassifier(20),
        GaussianNB,
        MultinomialNB,
        LinearSVC,
        lambda: SelfTrainingClassifier(LogisticRegression(C=30)),
        skada_pipeline,
    ],
)
def test_any_classifier_is_a_method_and_loads_only_with_trust(make, tmp_path):
    table, truth = documents(), documents(blank=False)["label"]
    model = TransferPipeline(method=make(), target="new").fit(table["text"], table["label"], table["domain"])
    assert np.mean((model.transduction_ == truth)[-40:]) > 0.75
    model.save(tmp_path / "model")
    with pytest.raises(InputError, match="trust=True"):
        load(tmp_path / "model")
    assert (
        load(tmp_path / "model", trust=True).predict(table["text"][-40:]) == model.transduction_[-40:]
    ).all()


@pytest.mark.parametrize(
    "own",
    [
        LogisticRegression(class_weight={1: 8}),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.15, pos_label=1),
        SelfTrainingClassifier(LogisticRegression(class_weight={1: 8})),
    ],
)
def test_a_classifier_gets_the_real_labels_and_its_predict_decides(own, tmp_path):
    random, domains = np.random.default_rng(0), np.repeat(["a", "b", "new"], 80)
    X = random.normal(size=(240, 2))
    y = np.where(domains == "new", np.nan, np.where(X[:, 0] + random.normal(size=240) > 1.5, 1, 2))
    rows = 240 if isinstance(own, SelfTrainingClassifier) else 160
    direct = sklearn.clone(own).fit(X[:rows], np.nan_to_num(y, nan=-1)[:rows])
    expected = direct.predict(X[160:]).tolist()
    model = TransferPipeline(method=own, features=FunctionTransformer(), target="new").fit(X, y, domains)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model", trust=True)
    assert model.transduction_[160:].tolist() == loaded.predict(X[160:]).tolist() == expected
    assert loaded.predict_proba(X[160:]) == pytest.approx(direct.predict_proba(X[160:]))
    candidate = OutsideCandidate(estimator=own, target="new").fit(X, y, domains)
    assert candidate.classes_[candidate.target_scores_.argmax(axis=1)].tolist() == expected


def test_a_candidate_is_judged_by_its_predict():
    X, domains = np.random.default_rng(0).normal(size=(120, 2)), np.repeat(["a", "b", "new"], 40)
    y = np.where(domains == "new", np.nan, X[:, 0] > 0)
    always = FixedThresholdClassifier(LogisticRegression(), threshold=0.0)
    model = AutoTransfer(target="new", candidates={"Always": always}).fit(X, y, domains)
    assert model.evidence_.set_index("candidate")["accuracy"]["Always"] == pytest.approx(np.nanmean(y))


@pytest.mark.parametrize("name", ["mine:Mine", "mine:factory", "mine:instance", "sklearn.svm:LinearSVC"])
def test_the_command_takes_a_class_a_factory_or_an_instance(tlcore, own_module, name):
    Path("docs.csv").write_bytes(csv(documents()))
    tlcore(f"classify docs.csv --method {name} --out fit.csv --save model")
    assert "--trust" in tlcore("predict model docs.csv --out new.csv", 2)
    tlcore("predict model docs.csv --out new.csv --trust")
    assert (
        pd.read_csv("new.csv")["prediction"][-40:].tolist() == pd.read_csv("fit.csv")["prediction"].tolist()
    )


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("absent:Thing", "Cannot import absent:Thing"),
        ("math:pi", "no scikit-learn"),
        (LinearRegression(), "does not suit"),
    ],
)
def test_what_is_no_classifier_gets_a_message(method, message):
    with pytest.raises(InputError, match=message):
        SweepWork(Sweep([method], [TASK]))


class NeedsDomains(ClassifierMixin, BaseEstimator):
    def __init__(self, target=None):
        self.target = target

    def fit(self, X, y, domains):
        self.given_ = pd.DataFrame({"label": y, "domain": domains})
        self.model_ = LogisticRegression(C=30).fit(X[pd.notna(y)], y[pd.notna(y)])
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize("names", [{}, {"sport": -1, "science": 7}])
def test_an_estimator_whose_fit_takes_domains_gets_them_and_the_targets_rows(names):
    table, truth = (documents(blank=blank).replace(names).infer_objects() for blank in (True, False))
    table["label"] = truth["label"].where(table["domain"] != "new")
    model = TransferPipeline(method=NeedsDomains(), target="new")
    inner = model.fit(table["text"], table["label"], table["domain"]).method_.estimator_
    assert inner.target == "new" and inner.given_["domain"].tolist() == table["domain"].tolist()
    assert inner.given_["label"][:-40].tolist() == table["label"][:-40].tolist()
    assert inner.given_["label"][-40:].isna().all()
    assert np.mean((model.transduction_ == truth["label"])[-40:]) > 0.75


def test_an_estimators_own_parameters_go_on_a_grid():
    work = SweepWork(Sweep([LogisticRegression(class_weight={"science": 2})], [TASK], {"C": [1e-9, 10]}))
    list(work.steps(Event()))
    assert work.table()["accuracy"][0] == 0.5 < work.table()["accuracy"][1]
    with pytest.raises(InputError, match="no setting 'D'"):
        SweepWork(Sweep([LinearSVC()], [TASK], {"D": [1]}))


def test_a_sweep_takes_objects_and_tells_them_apart():
    table = swept(
        [LogisticRegression(C=1e-9, class_weight={"science": 2}), LogisticRegression(), "pooled-lr"]
    ).table()
    assert table["method"].tolist() == ["LogisticRegression", "LogisticRegression (2)", "pooled-lr"]
    assert table["accuracy"][0] == 0.5 < table["accuracy"][1]


def test_a_sweep_fits_a_users_cells_again_as_their_code_may_have_changed(own_module):
    first = swept(["mine:factory"]).table()["accuracy"].item()
    assert swept(["mine:factory"]).reused == 0
    own_module(-1)
    assert swept(["mine:factory"]).table()["accuracy"].item() == pytest.approx(1 - first)


def test_a_sweep_file_names_a_module_beside_it(tlcore, own_module):
    Path("sweep.toml").write_text('methods = ["mine:Mine"]\n[[tasks]]\ndata = "toy"\n')
    assert "mine:Mine" in tlcore("experiment sweep.toml")


def test_workers_know_a_method_that_a_script_registered(monkeypatch):
    class Local(METHODS["pooled-lr"].estimator):
        pass

    monkeypatch.setitem(METHODS, "local", Method("Local", Local))
    table = swept(["local"], jobs=2).table()
    assert table["error"].isna().all() and (table["accuracy"] == table["baseline_accuracy"]).all()
    assert swept(["local"]).reused == 0  # its code cannot be read back


def test_an_installed_package_adds_a_method_to_the_pages(own_module, tmp_path, request):
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[tlcore.methods]\nmy-method = mine:factory\nbroken = absent:thing\n"
    )
    lookup._installed.cache_clear()
    request.addfinalizer(lookup._installed.cache_clear)
    with pytest.warns(UserWarning, match="'broken' is left out"):
        lookup.known_methods(object)
    tab = Tab("experiments", data="toy", methods=["my-method"], seeds=1, in_turn=False, run=1).finish()
    assert tab.visitor.jobs["experiments"].work.table()["accuracy"].item() > 0.5


@pytest.mark.parametrize("query", [{"methods": ["mine:Mine"]}, {"mode": "sweep", "method": "mine:Mine"}])
def test_a_link_never_imports_what_it_names(own_module, query):
    assert "ignored" in Tab("experiments", data="toy", **query).text("warning")
    assert "mine" not in sys.modules

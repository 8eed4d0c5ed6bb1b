import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import tlcore
from tests.samples import count_domains
from tests.user_files import csv, documents, mixed_table, picture_zip
from tlcore import PSFMSTL, LeaveOneSourceOut, TransferPipeline
from tlcore.data.domains import make_task
from tlcore.data.readers import read_domains, read_table
from tlcore.errors import InputError
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.methods.registry import METHODS


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_saved_without_outside_code_and_labels_alike(method, tmp_path):
    X, y, domains, _ = count_domains(n_classes=3, rows=15, target_labels=2)
    model = TransferPipeline(method=method, target="target").fit(X, y, domains=domains)
    model.save(tmp_path / "model")
    loaded = tlcore.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert loaded.predict_proba(X).sum(axis=1) == pytest.approx(1)
    np.testing.assert_allclose(loaded.predict_proba(X[-1:]), loaded.predict_proba(X)[-1:], atol=1e-6)


def test_a_mixed_table_beats_each_of_its_kinds_of_column():
    table, truth = mixed_table(rows=300)

    def accuracy(columns):
        model = TransferPipeline(method="pooled-lr").fit(table[columns], table["label"], table["domain"])
        return np.mean((model.transduction_ == truth)[-300:])

    assert accuracy(["age", "smoker", "remark"]) > max(
        accuracy([name]) for name in ("age", "smoker", "remark")
    )


@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda texts: pd.DataFrame({"text": texts})])
def test_texts_in_any_container(form):
    table = documents(blank=False)
    labels = table["label"].mask(table["domain"] == "new")
    model = TransferPipeline(method="psf", target="new").fit(
        form(table["text"].tolist()), labels, table["domain"]
    )
    assert np.mean(model.transduction_ == table["label"]) > 0.95
    assert model.predict(["the coach and the team win the league"]).tolist() == ["sport"]
    assert len(model.history_) == 101


@pytest.mark.parametrize("form", ["bytes", "image", "array", "path", "name"])
def test_pictures_in_any_form(form, tmp_path):
    archive = zipfile.ZipFile(io.BytesIO(picture_zip()))
    archive.extractall(tmp_path)
    paths = [tmp_path / name for name in archive.namelist()]
    convert = {
        "bytes": lambda path: path.read_bytes(),
        "image": Image.open,
        "path": lambda path: path,
        "name": str,
    }
    X = list(map(convert.get(form, lambda path: np.asarray(Image.open(path))), paths))
    truth, domains = [path.parent.name for path in paths], [path.parent.parent.name for path in paths]
    model = TransferPipeline(method="dam").fit(X, truth[:32] + [None] * 16, domains)
    assert model.predict(X[32:]).tolist() == truth[32:]


def test_psf_gets_a_non_negative_view_of_signed_features():
    random, truth = np.random.default_rng(0), np.arange(90) % 2
    X = random.normal(size=(90, 12)) + np.outer(2 * truth - 1, random.choice([-1, 1], 12))
    y = np.where(np.arange(90) < 60, truth, np.nan)
    for form in (np.asarray, sparse.csr_array):
        model = TransferPipeline(method=PSFMSTL(k1=2, k2=2)).fit(form(X), y)
        assert np.mean(model.predict(form(X)) == truth) > 0.95
        assert "positive and its negative part" in model.notes_[-1]


def test_a_run_and_a_pipeline_give_the_same_labels():
    table, _ = mixed_table()
    trial = run_trial(RunSettings(OWN, "dam"), read_domains([read_table(csv(table), "table.csv")]))
    X = table.drop(columns=["domain", "label"])
    model = TransferPipeline(method="dam", target="south").fit(X, table["label"], table["domain"])
    np.testing.assert_allclose(model.target_scores_, trial.model.target_scores_, atol=1e-6)


def test_held_out_labels_play_no_part_in_choosing_columns():
    random = np.random.default_rng(0)
    labels = np.array(["a", "b"] * 45)
    table = pd.DataFrame(
        {"domain": np.repeat(["x", "y", "z"], 30), "label": labels, "size": random.normal(size=90)}
    )
    table["points"] = np.where(labels == "a", 1, 5)

    def features(target_labels):
        data = read_domains([read_table(csv(table.assign(label=[*labels[:60], *target_labels])), "t.csv")])
        task = make_task(data, "z")
        return task.data.feature_names.tolist(), task.data.featured.notes

    names, notes = features(labels[60:])
    assert (names, notes) == features(random.permutation(labels[60:]))
    assert names == ["size", "points"] and notes[0].code == "label-leak" and "'points'" in notes[0].text


def test_any_transformer_makes_the_features():
    table = documents()
    model = TransferPipeline(method="pooled-lr", features=TfidfVectorizer())
    assert clone(model).fit(table["text"], table["label"]).predict(["a study of the theory"]) == ["science"]


def test_a_list_of_sources_gets_the_remedy():
    X, y, _, _ = count_domains()
    for model in (PSFMSTL(), TransferPipeline()):
        with pytest.raises(InputError, match="Stack them"):
            model.fit([X[:30], X[30:60]], [y[:30], y[30:60]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"method": "psff"}, "no method 'psff'"), ({"features": "pixels"}, "For text there are: words")],
)
def test_a_wrong_name_lists_the_right_ones(settings, message):
    table = documents()
    with pytest.raises(InputError, match=message):
        TransferPipeline(**settings).fit(table["text"], table["label"])


def test_score_counts_only_the_labelled_rows():
    X, y, domains, truth = count_domains()
    model = PSFMSTL(target="target", max_iter=3).fit(X, y, domains)
    assert model.score(X, y) == np.mean(model.predict(X[:90]) == truth[:90])
    with pytest.raises(InputError, match="LeaveOneSourceOut"):
        model.score(X[90:], y[90:])


def test_a_search_leaves_one_source_out_and_finds_the_better_candidate():
    table = documents()
    X, y, domains = table[["text"]], table["label"], table["domain"]
    folds = list(LeaveOneSourceOut(domains).split(X, y))
    assert [set(domains[test]) for _, test in folds] == [{"first"}, {"second"}, {"third"}]
    assert all(set(domains[train]) == set(domains) - set(domains[test]) for train, test in folds)
    model = TransferPipeline(method=tlcore.DomainAdaptationMachine(), target="new")
    search = GridSearchCV(model, {"method__gamma": [1e6, 0.5]}, cv=LeaveOneSourceOut(domains))
    search.fit(X, y, domains=domains)
    assert search.best_params_ == {"method__gamma": 0.5}
    assert search.cv_results_["mean_test_score"][0] == 0.5 < search.best_score_
    scores = cross_val_score(model, X, y, groups=domains, cv=LeaveOneSourceOut(), params={"domains": domains})
    assert len(scores) == 3 and scores.mean() > 0.55


def test_a_search_with_a_fold_that_has_no_labels_names_the_remedy():
    X, y, _, _ = count_domains()
    search = GridSearchCV(PSFMSTL(max_iter=1), {"k1": [1, 2]}, cv=KFold(4))
    with pytest.warns(UserWarning) as caught:
        search.fit(X, y)
    assert any("LeaveOneSourceOut" in str(each.message) for each in caught)
    with pytest.raises(ValueError, match="LeaveOneSourceOut"):
        search.set_params(error_score="raise").fit(X, y)


def test_fit_raises_its_warnings_about_the_data():
    X = pd.DataFrame({"outcome": ["gone", "here"] * 45, "age": np.random.default_rng(0).normal(size=90)})
    with pytest.warns(UserWarning) as caught:
        model = TransferPipeline(method="pooled-lr").fit(X, ["left", "stayed"] * 30 + [None] * 30)
    assert [str(each.message) for each in caught] == [note.text for note in model.notes() if note.is_warning]

"""Saved models and review files open, and give what they gave when they were saved."""

import json
import zipfile
from dataclasses import MISSING, fields

import numpy as np
import pandas as pd
import pytest

import tlcore
from tests.released.model_samples import MODELS, rows
from tests.released.samples import FORMATS, unpacked
from tests.ui.conftest import app_without_a_server  # noqa: F401
from tlcore.cli import main
from tlcore.experiments.settings import method_title
from tlcore.methods.shared.stored import PARTS

SAVED = json.loads((FORMATS / "models-1.json").read_text(encoding="utf-8"))
RELEASE_2 = json.loads((FORMATS / "release-2.json").read_text(encoding="utf-8"))
RELEASE_3 = json.loads(zipfile.ZipFile(FORMATS / "release-3.zip").read("expected.json"))


@pytest.fixture
def release_2(tmp_path, monkeypatch):
    unpacked("release-2.zip", tmp_path, monkeypatch)


@pytest.fixture
def release_3(tmp_path, monkeypatch):
    unpacked("release-3.zip", tmp_path, monkeypatch)


def command(line):
    with pytest.raises(SystemExit, match="0"):
        main(line.split())


@pytest.mark.parametrize("name", MODELS)
def test_a_sample_scores_as_it_did(name, tmp_path):
    path = zipfile.ZipFile(FORMATS / "models-1.zip").extract(f"{name}.tlcore", tmp_path)
    scores = tlcore.load(path).predict_proba(rows(name)[0][-6:])
    assert scores[:, 0] == pytest.approx(SAVED["scores"][name], abs=2e-3)


def test_a_recommender_lists_what_it_listed():
    model = tlcore.load(FORMATS / "recommender-1.tlcore")
    history = pd.DataFrame({"item": [23, 17, 14], "rating": [2.0, 2.0, 5.0]})
    listed, for_newcomer = model.recommend(0, 3, exclude_clicked=False), model.recommend_for(history, 3)
    assert listed["item"].tolist() == [5, 7, 16]
    assert listed["score"].tolist() == pytest.approx([3.7754, 4.2891, 3.3795], abs=1e-3)
    assert for_newcomer["item"].tolist() == [13, 5, 1]
    assert (len(model.likely_positive_), len(model.history_)) == (51, 5)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * ("pretrained" in n)) for n in RELEASE_2["models"]]
)
def test_a_model_predicts_as_it_did(release_2, name, request):
    if "pretrained" in name:
        request.getfixturevalue("encoders")
    released = RELEASE_2["models"][name]
    as_released = "--include-clicked" if name == "ratings-recommender" else ""
    command(f"predict {name}.tlcore {released['rows']} --out out.csv {as_released}")
    for column, values in released["gives"].items():
        assert pd.read_csv("out.csv")[column].tail(8).tolist() == pytest.approx(values, abs=2e-3)


@pytest.mark.parametrize("name", RELEASE_2["reviews"])
def test_a_review_files_labels_reach_their_rows(release_2, name):
    """Each label contradicts the model, so only the file can have put it there."""
    target, labels = RELEASE_2["reviews"][name].values()
    command(
        f"classify {name}.csv --target {target} --method pooled-lr --labels {name}-review.csv --out o.csv"
    )
    assert pd.read_csv("o.csv", dtype=str).set_index("id")["prediction"][list(labels)].to_dict() == labels


@pytest.mark.parametrize("name", RELEASE_3["models"])
def test_a_model_of_the_third_release_predicts_as_it_did(release_3, name):
    model = tlcore.load(f"{name}.tlcore")
    new = pd.read_csv("rows.csv")
    found = model.predict_proba(new)[:, 0] if hasattr(model, "classes_") else model.predict_interval(new)
    assert found == pytest.approx(np.array(RELEASE_3["models"][name]), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "method", "title"),
    [
        ("psf", "psf/columns", "PSF-MSTL, constraint 6"),
        ("mcpc", "mcpc/columns", "MCPC, from a description, constraint 6"),
        ("psf-printed", "psf", "PSF-MSTL"),
        ("psf-printed-guarded", "psf-guarded", "PSF-MSTL, guarded"),
        ("dann", "dann", "DANN"),
    ],
)
def test_a_model_keeps_its_reading_of_the_paper(release_3, name, method, title):
    tlcore.load(f"{name}.tlcore").save("again.tlcore")
    assert tlcore.load(f"{name}.tlcore").method == tlcore.load("again.tlcore").method == method
    assert method_title(method) == title


def test_every_part_keeps_its_tag_and_fields_and_new_fields_have_defaults(release_3):
    tlcore.load("auto.tlcore")  # which registers every part
    for tag, names in [*SAVED["parts"].items(), *RELEASE_3["parts"].items()]:
        now = {field.name: field for field in fields(PARTS[tag])}
        assert set(names) <= set(now), tag
        assert all(now[name].default is not MISSING for name in set(now) - set(names)), tag

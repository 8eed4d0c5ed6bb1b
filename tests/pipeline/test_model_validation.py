import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.naive_bayes import GaussianNB

from tests.released.model_samples import rows
from tlcore import TransferPipeline, TransferRegressor
from tlcore.errors import InputError
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.loading import from_bytes

RELEASED = zipfile.ZipFile(Path(__file__).parents[1] / "released/formats/models-1.zip")


def tree_of(content):
    return json.loads(zipfile.ZipFile(io.BytesIO(content)).read("model.json"))


def with_members(content, members):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name) or old.read(name))
    return buffer.getvalue()


def spoilings(node, path=()):
    """Spoils one value of the tree at a time, and yields its path."""
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 2)):
        value = node[key]
        for spoilt in (None, value[:-1]) if isinstance(value, list) else (None,):
            if spoilt != value:
                node[key] = spoilt
                yield (*path, key, spoilt)
        node[key] = value
        if isinstance(value, dict | list):
            yield from spoilings(value, (*path, key))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["table-auto", "table-psf", "numbers-psf", "pictures-dam", "pixels-pooled"])
def test_a_null_or_short_field_is_refused_or_changes_no_score(name):
    content, X = RELEASED.read(f"{name}.tlcore"), rows(name)[0][-3:]
    tree, scores, refused = tree_of(content), from_bytes(content, name).predict_proba(X), 0
    for path in spoilings(tree["model"]):
        try:
            model = from_bytes(with_members(content, {"model.json": json.dumps(tree)}), name)
        except InputError:
            refused += 1
        else:
            np.testing.assert_array_equal(model.predict_proba(X), scores, err_msg=str(path))
    assert refused > 20


def test_a_small_file_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("tlcore.pipeline.loading.SMALL_MEGABYTES", 10)
    for name, content in [("0.npy", bytes(20 * 2**20)), ("model.json", b"[" + b"[0]," * 2**18 + b"0]")]:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)
        with pytest.raises(InputError, match="more than the limit of 10 MB"):
            from_bytes(buffer.getvalue(), "model")


def test_an_array_cannot_be_read_twice():
    content = RELEASED.read("pixels-pooled.tlcore")
    tree = tree_of(content)
    tree["model"]["fields"]["target"] = {"array": "0.npy"}
    with pytest.raises(InputError, match="damaged"):
        from_bytes(with_members(content, {"model.json": json.dumps(tree)}), "model")


@pytest.mark.slow
def test_an_outside_estimator_names_the_scikit_learn_that_saved_it(monkeypatch):
    pytest.importorskip("skops")
    X, y = rows("numbers")
    y[-12:] = None
    content, version = to_bytes(TransferPipeline(method=GaussianNB()).fit(X, y).model()), sklearn.__version__
    monkeypatch.setattr("sklearn.__version__", "9.9")
    with pytest.warns(UserWarning, match=f"saved with scikit-learn {version}, and this is 9.9"):
        from_bytes(content, "model", trust=True)
    monkeypatch.setattr(GaussianNB, "_joint_log_likelihood", lambda self, X: self.renamed_since_)
    with pytest.raises(InputError, match=f"cannot be opened.*scikit-learn=={version}"):
        from_bytes(content, "model", trust=True)


@pytest.mark.parametrize(
    ("field", "spoil"),
    [
        ("value", lambda values: np.append(values[:-1], np.nan)),
        ("goes_left", lambda flags: flags * 10**9),
        ("quantiles", np.negative),
    ],
)
def test_impossible_numbers_are_refused(field, spoil):
    X = pd.DataFrame({"size": np.arange(90.0) % 13, "town": np.resize(["a", "b", "c"], 90)})
    y = (X["size"] % 5 + (X["town"] == "a")).mask(X.index >= 80)
    content = to_bytes(TransferRegressor(method="regression-trees").fit(X, y).model())
    member = re.search(rf'"{field}": {{"array": "(.*?)"', json.dumps(tree_of(content)))[1]
    array = np.load(io.BytesIO(zipfile.ZipFile(io.BytesIO(content)).read(member)))
    np.save(spoilt := io.BytesIO(), spoil(array))
    with pytest.raises(InputError, match="damaged"):
        from_bytes(with_members(content, {member: spoilt.getvalue()}), "model")

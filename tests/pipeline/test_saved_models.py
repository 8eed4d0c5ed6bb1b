import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.user_files import csv, documents, mixed_table, picture_zip
from tlcore import TransferPipeline, load
from tlcore.errors import InputError
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.loading import from_bytes

METHODS = ("auto", "psf", "dam")
IN_A_NEW_PROCESS = """
import json, sys, zipfile, pandas as pd, tlcore
archive = zipfile.ZipFile("pictures.zip")
rows = {
    "text": pd.read_csv("text.csv").query("domain == 'new'"),
    "table": pd.read_csv("table.csv").query("domain == 'south'").iloc[:, ::-1],
    "pictures": [archive.read(name) for name in sorted(archive.namelist()) if name.startswith("camera 2")],
}
labels = {}
for name in sys.argv[1:]:
    model, X = tlcore.load(name), rows[name.partition("-")[0]]
    labels[name] = model.predict(X).tolist(), [model.predict(X[i : i + 1])[0] for i in range(len(X))]
print(json.dumps(labels))
"""


@pytest.mark.slow
def test_a_model_saved_by_the_command_labels_the_target_alike_in_a_new_process(tlcore):
    files = {
        "text.csv": csv(documents()),
        "table.csv": csv(mixed_table(40)[0]),
        "pictures.zip": picture_zip(),
    }
    names = []
    for file, content in files.items():
        Path(file).write_bytes(content)
        for method in METHODS:
            names.append(name := f"{Path(file).stem}-{method}")
            tlcore(f"classify {file} --method {method} --out {name}.csv --save {name}")
    done = subprocess.run([sys.executable, "-c", IN_A_NEW_PROCESS, *names], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, (together, one_by_one) in json.loads(done.stdout).items():
        assert np.mean(pd.read_csv(f"{name}.csv")["prediction"] == together) >= 0.97, name
        assert one_by_one == together, name


@pytest.fixture
def table_model(tlcore):
    table, _ = mixed_table()
    Path("table.csv").write_bytes(csv(table))
    tlcore("classify table.csv --method dam --out fit.csv --save model")
    return table.query("domain == 'south'"), pd.read_csv("fit.csv")["prediction"].tolist()


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: csv(rows.iloc[:, ::-1].assign(extra="x")),
        lambda rows: csv(rows.rename(columns=str.upper), sep=";", decimal=","),
        lambda rows: csv(rows.drop(columns="label"), header=False),
    ],
    ids=["reordered", "in capitals", "without a header"],
)
def test_predict_reads_new_rows_by_the_models_columns(tlcore, table_model, saved):
    rows, expected = table_model
    Path("new.csv").write_bytes(saved(rows))
    tlcore("predict model new.csv --out new-labels.csv")
    assert pd.read_csv("new-labels.csv")["prediction"].tolist() == expected


def test_predict_names_what_is_wrong_and_overwrites_no_input(tlcore, table_model):
    rows, _ = table_model
    Path("new.csv").write_bytes(csv(rows.drop(columns="smoker")))
    assert "lacks columns that the model needs: 'smoker'" in tlcore("predict model new.csv --out o.csv", 2)
    Path("new.csv").write_bytes(csv(rows.assign(age="old")))
    assert "line 2: 'old' in the column 'age'" in tlcore("predict model new.csv --out o.csv", 2)
    assert "would be lost" in tlcore("predict model new.csv --out model", 2)
    assert "would be lost" in tlcore("classify table.csv --out o.csv --save table.csv", 2)
    assert "not a model" in tlcore("predict table.csv new.csv --out o.csv", 2)
    assert not Path("o.csv").exists()


def test_predict_takes_pictures_in_any_layout(tlcore):
    Path("pictures.zip").write_bytes(picture_zip())
    zipfile.ZipFile("pictures.zip").extractall("all")
    Path("all/camera 2/level/0.png").rename("one.png")
    Path("all/camera 2/upright").rename("some")
    tlcore("classify pictures.zip --method dam --out fit.csv --save model")
    tlcore("predict model one.png some pictures.zip --out new.csv")
    labels = pd.read_csv("new.csv")
    assert labels["prediction"][:9].tolist() == ["level"] + ["upright"] * 8 and len(labels) == 57
    assert "takes pictures" in tlcore("predict model fit.csv --out new.csv", 2)


@pytest.fixture(scope="module")
def content():
    table = documents()
    return to_bytes(TransferPipeline(method="dam").fit(table["text"], table["label"]).model())


def changed(content, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return buffer.getvalue()


def pickled_array(name, part):
    np.save(buffer := io.BytesIO(), np.array([{}]), allow_pickle=True)
    return buffer.getvalue() if name.endswith("npy") else part


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:60] + bytes(20) + content[80:], "damaged"),
        (lambda content: changed(content, pickled_array), "damaged"),
        (lambda content: b"", "not a model"),
        (lambda content: pickle.dumps({}), "not a model"),
        (lambda content: picture_zip(), "not a model"),
        (lambda c: changed(c, lambda _, part: part.replace(b'"version":2', b'"version":99')), "99.*Upgrade"),
        (lambda c: changed(c, lambda _, part: part.replace(b'"kernel machine"', b'"os.system"')), "not know"),
    ],
)
def test_a_damaged_foreign_or_newer_file_gets_a_message(content, spoil, message):
    with pytest.raises(InputError, match=message):
        from_bytes(spoil(content), "model")


def test_a_file_holds_only_json_and_plain_arrays_and_has_a_limit(content, tmp_path):
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert {Path(name).suffix for name in archive.namelist()} == {".json", ".npy"}
    assert b"sklearn" not in archive.read("model.json")
    with pytest.raises(InputError, match="more than the limit"):
        from_bytes(content, "model", megabytes=0)
    with pytest.raises(InputError, match="Cannot read"):
        load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("command", "least"),
    [
        ("adult-train.csv adult-test.csv --target adult-test", 0.84),
        ("mushrooms.csv --label-column type --domain-column habitat --target g", 0.9),
        ("penguins.csv --label-column species --domain-column year --target 2009", 0.95),
    ],
)
def test_real_tables_need_no_cleaning_of_features(tlcore, real_data, command, least):
    for name in command.split():
        if name.endswith(".csv"):
            Path(name).write_text((real_data("tables") / name).read_text().replace("K.\n", "K\n"))
    tlcore(f"classify {command} --out out.csv")
    table = pd.read_csv("out.csv", skipinitialspace=True)
    label = command.split()[2] if "--label-column" in command else "column 15"
    assert np.mean(table[label] == table["prediction"]) >= least


def test_a_feature_that_new_svmlight_rows_never_name_is_zero(tlcore):
    lines = [f"{n % 2} 1:{n % 2 + n / 100} 2:{n % 3} 3:{n % 5}\n" for n in range(20)]
    for name in ("a", "b"):
        Path(f"{name}.svm").write_text("".join(lines))
    Path("new.svm").write_text("0 1:0.1 2:1\n1 1:1.1 2:1\n")
    tlcore("classify a.svm b.svm --method pooled-lr --out fit.csv --save model")
    tlcore("predict model new.svm --out new.csv")
    assert pd.read_csv("new.csv")["prediction"].tolist() == [0, 1]

import io
import json
import pickle
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import diskcache
import numpy as np
import pytest

from tests.pipeline.conftest import tlcore  # noqa: F401
from tests.user_files import csv, documents, picture_zip
from tlcore import TransferPipeline, load
from tlcore.cli.download import DEFAULTS
from tlcore.errors import InputError
from tlcore.features.pretrained import cache, hub
from tlcore.features.pretrained.embedding import PretrainedPictures, PretrainedText, TextEmbedding
from tlcore.features.pretrained.recipe import read_recipe
from tlcore.home import home_folder
from tlcore.pipeline.reasons import explain_document
from tlcore.progress import Stopped, reporting

FILMS = [
    "A wonderful film",
    "I loved every minute",
    "Superb acting",
    "A dull film",
    "I hated it",
    "Awful acting",
]
MEALS = ["Delicious, and great service", "Disgusting and rude, terrible"]  # they share no word with the films
LABELS = ["good"] * 3 + ["bad"] * 3 + [None] * 2


@pytest.fixture
def encoded(encoders, monkeypatch):
    """The texts that reach the network."""
    from tlcore.features.pretrained import networks

    seen, encode = [], networks.encode_texts
    monkeypatch.setattr(networks, "encode_texts", lambda *given: seen.extend(given[1]) or encode(*given))
    return seen


def database_file():
    return home_folder() / cache.FOLDER_NAME / "cache.db"


def rows_on_disk():
    with closing(sqlite3.connect(database_file())) as database:
        return database.execute("SELECT count(*) FROM Cache").fetchone()[0]


def test_meaning_carries_over_where_no_word_does_and_a_saved_model_keeps_it(encoders, tmp_path):
    model = TransferPipeline(method="pooled-lr", features="pretrained").fit(FILMS + MEALS, LABELS)
    assert model.transduction_[-2:].tolist() == ["good", "bad"]
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").predict(["Excellent!", "Horrible!"]).tolist() == ["good", "bad"]
    label, pulls = explain_document(model.model(), "The soup was awful")
    assert (label, pulls.index[0]) == ("bad", "awful")


def test_a_vector_is_the_networks_own_whatever_the_batch(encoders):
    import transformers

    texts = [*FILMS, "good " * 600]
    features = PretrainedText()
    X = features.fit_transform(texts)
    assert [(note.code, note.text[-3:]) for note in features.notes_] == [("texts-cut", " 1.")]
    extract = transformers.pipeline("feature-extraction", str(hub.find_encoder(DEFAULTS[0]).folder))
    alone = np.array([np.mean(extract(f"query: {text}")[0], axis=0) for text in FILMS])
    np.testing.assert_allclose(X[:-1], features.encoding_.place(alone), atol=1e-4)


def test_nothing_is_encoded_twice_also_after_a_stop(encoded, monkeypatch):
    monkeypatch.setattr("tlcore.features.pretrained.networks.BATCH_ROWS", 2)
    texts = [f"text {number}" for number in range(6)]
    stop = Event()
    with pytest.raises(Stopped), reporting(lambda phase, share: phase == "encoding" and stop.set(), stop):
        PretrainedText().fit(texts)
    encoded.clear()
    PretrainedText().fit([*texts, "new", "new"])
    assert len(encoded) == 5
    assert PretrainedText().fit(texts[::-1]).transform(["new"]).shape == (1, 384) and len(encoded) == 5


def test_a_classroom_leaves_nothing_on_disk(encoded, monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    monkeypatch.setattr(cache, "_in_memory", {})
    PretrainedText().fit(FILMS).transform(FILMS)
    assert (len(encoded), rows_on_disk()) == (len(FILMS), 0)


def test_the_cache_drops_the_longest_unused(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 300_000)
    for start in range(0, 200, 20):
        cache.keep({bytes([number]): bytes(2000) for number in range(start, start + 20)})
        cache.find([b"\0"])
    assert set(cache.find([b"\0", b"\1", b"\xc7"])) == {b"\0", b"\xc7"} and rows_on_disk() < 150


@pytest.mark.parametrize(
    "vector", ["x'00'", "''", "7", "zeroblob(10)", "(SELECT value FROM Cache WHERE key = x'62')"]
)
def test_a_damaged_vector_is_not_handed_out(vector):
    cache.keep({b"a": b"vector", b"b": b"others"})
    with closing(sqlite3.connect(database_file())) as database, database:
        database.execute(f"UPDATE Cache SET value = {vector} WHERE key = x'61'")
    assert cache.find([b"a", b"b"]) == {b"b": b"others"}


@pytest.mark.parametrize("spoil", [lambda whole: whole[: len(whole) // 2], lambda whole: b"damaged" * 100])
def test_a_damaged_cache_starts_again(spoil):
    vectors, path = {bytes([number]): bytes(2000) for number in range(50)}, database_file()
    cache.keep(vectors)
    path.write_bytes(spoil(path.read_bytes()))
    assert cache.find(vectors) == {}
    cache.keep(vectors)
    assert cache.find(vectors) == vectors


def test_the_cache_never_unpickles():
    cache.keep({b"a": b"vector"})
    with closing(sqlite3.connect(database_file())) as database, database:
        [sealed] = database.execute("SELECT value FROM Cache").fetchone()
        database.execute(
            "UPDATE Cache SET mode = ?, value = ?", (diskcache.core.MODE_PICKLE, pickle.dumps(sealed))
        )
    assert cache.find([b"a"]) == {}


def test_pictures(encoders):
    archive = zipfile.ZipFile(io.BytesIO(picture_zip()))
    X = PretrainedPictures().fit_transform(
        [archive.read(f"camera 0/{c}/{n}.png") for c in ("level", "upright") for n in (0, 1)]
    )
    assert ((X @ X.T > 0) == np.kron(np.eye(2), np.ones((2, 2)))).all()


def test_a_folder_is_an_encoder_and_a_saved_model_tells_when_it_changed(encoders, tlcore):  # noqa: F811
    shutil.copytree(hub.find_encoder(DEFAULTS[0]).folder, "encoder")
    Path("docs.csv").write_bytes(csv(documents()[::5]))
    tlcore("classify docs.csv --method psf --features pretrained --model encoder --out fit.csv --save model")
    assert "The model was" not in tlcore("predict model docs.csv --out new.csv")
    assert read_recipe(hub.find_encoder("encoder")).prefix == "query: "  # under any name
    config = json.loads(original := Path("encoder/config.json").read_text())
    Path("encoder/config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-6}))
    assert "The model was fitted with revision" in tlcore("predict model docs.csv --out new.csv")
    with pytest.warns(UserWarning, match="revision"):
        load("model").predict(["text"])

    Path("encoder/config.json").write_text(original)
    Path("encoder").rename("moved")
    assert "--encoder FOLDER" in tlcore("predict model docs.csv --out new.csv", 2)
    assert "The model was" not in tlcore("predict model docs.csv --encoder moved --out new.csv")
    Path("moved").rename("encoder")

    Path("encoder/own.py").write_text("open('ran', 'w')")
    own_code = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    Path("encoder/config.json").write_text(json.dumps(config | own_code))
    assert "its own code" in tlcore("predict model docs.csv --out new.csv", 2)
    assert not Path("ran").exists()


def test_a_saved_model_says_how_to_fetch_its_revision(encoders, tlcore, monkeypatch):  # noqa: F811
    other, fetched = "0" * 40, []
    [doubt] = TextEmbedding(DEFAULTS[0], other, np.zeros(384)).doubts()
    command = f"download {DEFAULTS[0]} --revision {other}"
    assert doubt.text.endswith(command)
    files = [
        SimpleNamespace(rfilename=name) for name in ("model.safetensors", "2_Dense/model.safetensors", "a.py")
    ]
    monkeypatch.setattr("huggingface_hub.model_info", lambda name, revision: SimpleNamespace(siblings=files))
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda _, file, revision: fetched.append((file, revision))
    )
    tlcore(command)
    assert fetched == [("2_Dense/model.safetensors", other), ("model.safetensors", other)]


def test_the_wrong_kind_of_encoder_gets_a_message(encoders):
    with pytest.raises(InputError, match="cannot encode texts"):
        PretrainedText(model=DEFAULTS[1]).fit(FILMS)


@pytest.mark.parametrize(
    ("is_installed", "step"),
    [(False, "run: make models"), (True, "(135 MB, licence MIT) is not here yet. Run: tlcore download")],
)
def test_what_is_missing_is_named_with_the_step_that_mends_it(tlcore, monkeypatch, is_installed, step):  # noqa: F811
    monkeypatch.setattr(hub, "is_installed", lambda: is_installed)
    monkeypatch.setattr(hub, "_local", lambda *given: None)
    Path("docs.csv").write_bytes(csv(documents()))
    assert step in tlcore("classify docs.csv --features pretrained --out out.csv", 2)
    assert "usually do much better" in tlcore("classify docs.csv --method pooled-lr --out out.csv")


def test_a_download_shows_its_terms_and_offline_says_what_to_do(encoders, tlcore, monkeypatch):  # noqa: F811
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub, "_local", lambda *given: None)
    told = tlcore("download", 2)
    assert "135 MB, licence MIT" in told and "Connect to the internet" in told

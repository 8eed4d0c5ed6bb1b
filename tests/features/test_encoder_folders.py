"""Folders in sentence-transformers' layout, around a tiny random network."""

import json
import shutil

import numpy as np
import pytest

from tlcore.errors import InputError
from tlcore.features.pretrained.embedding import PretrainedText, TextEmbedding
from tlcore.features.pretrained.hub import find_encoder, folder_digest

pytestmark = pytest.mark.slow  # importing PyTorch
TEXTS = ["a b c a b", "c", "b b a"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Its folder, and the function that gives a text's tokens x width."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    pytest.importorskip("sentence_transformers")
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c"]
    tokenizer = transformers.BertTokenizer(
        {word: number for number, word in enumerate(words)}, do_lower_case=False
    )
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(words), **sizes)
    network, folder = (
        transformers.BertModel(config, add_pooling_layer=False).eval(),
        tmp_path_factory.mktemp("tiny"),
    )
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder, lambda text: network(**tokenizer(text, return_tensors="pt"))[0][0].detach().numpy()


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny[0], tmp_path / "encoder")


def write(folder, name, settings):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(settings))


def add_modules(folder, *kinds):
    modules = [
        {"path": f"{n}_{kind}", "type": f"sentence_transformers.models.{kind}"}
        for n, kind in enumerate(kinds, 1)
    ]
    write(
        folder, "modules.json", [{"path": "", "type": "sentence_transformers.models.Transformer"}, *modules]
    )
    write(folder, "1_Pooling/config.json", {})


def vectors(folder, embedding=None):
    encoder = find_encoder(str(folder))
    return (embedding or TextEmbedding.of(encoder)).vectors(encoder, TEXTS)[0]


def test_every_pooling_mode_in_either_spelling(tiny, folder):
    cases = [
        ({}, lambda tokens: tokens.mean(axis=0)),
        ({"pooling_mode": "cls"}, lambda tokens: tokens[0]),
        ({"pooling_mode_lasttoken": True}, lambda tokens: tokens[-1]),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5),
        ({"pooling_mode": "weightedmean"}, lambda t: np.average(t, axis=0, weights=np.arange(len(t)) + 1)),
        ({"pooling_mode": ["max", "cls"]}, lambda tokens: np.r_[tokens.max(axis=0), tokens[0]]),
    ]
    for settings, pool in cases:  # one folder and one cache, which must tell them apart
        write(folder, "1_Pooling/config.json", settings)
        np.testing.assert_allclose(vectors(folder), [pool(tiny[1](text)) for text in TEXTS], atol=1e-5)


def test_dense_layers_and_a_change_of_their_weights(tiny, folder):
    from safetensors.numpy import save_file

    add_modules(folder, "Pooling", "Normalize", "Dense")
    write(
        folder,
        "3_Dense/config.json",
        {"in_features": 8, "out_features": 3, "activation_function": "torch.nn.modules.activation.Tanh"},
    )
    with pytest.raises(InputError, match="lacks its file 3_Dense/model"):
        vectors(folder)
    means, fitted = np.array([tiny[1](text).mean(axis=0) for text in TEXTS]), []
    for seed in (0, 1):
        matrix, bias = np.random.default_rng(seed).random((3, 8), np.float32), np.float32([0, 1, -1])
        save_file({"linear.weight": matrix, "linear.bias": bias}, folder / "3_Dense/model.safetensors")
        expected = np.tanh(means / np.linalg.norm(means, axis=1, keepdims=True) @ matrix.T + bias)
        np.testing.assert_allclose(vectors(folder), expected, atol=1e-5)
        fitted.append(PretrainedText(model=str(folder)).fit(TEXTS).encoding_)
    assert [len(each.doubts()) for each in fitted] == [1, 0]


def test_length_case_and_prompt(tiny, folder):
    write(folder, "sentence_bert_config.json", {"max_seq_length": 4, "do_lower_case": True})
    write(folder, "config_sentence_transformers.json", {"prompts": {"q": "C "}, "default_prompt_name": "q"})
    expected = [tiny[1](f"c {text[0]}").mean(axis=0) for text in TEXTS]
    np.testing.assert_allclose(vectors(folder), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "the pooling mode median"),
        ("1_Pooling/config.json", ["mean"], "damaged"),
        ("modules.json", [{"path": "1_LSTM", "type": "sentence_transformers.models.LSTM"}], "a module LSTM"),
        ("modules.json", [{"path": "", "type": "own.Transformer"}], "a module own.Transformer"),
        ("2_Dense/config.json", {"activation_function": "own.Tanh"}, "the activation own.Tanh"),
        ("2_Dense/config.json", {"use_residual": True}, "the setting use_residual"),
    ],
)
def test_what_would_not_be_done_is_refused(folder, name, settings, message):
    add_modules(folder, "Pooling", "Dense")
    write(folder, "2_Dense/config.json", {})
    write(folder, name, settings)
    with pytest.raises(InputError, match=message):
        vectors(folder)


def test_weights_under_other_names_are_refused(folder):
    from safetensors.numpy import load_file, save_file

    weights = {
        f"module.{key}": value.copy() for key, value in load_file(folder / "model.safetensors").items()
    }
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(InputError, match="would be random"):
        vectors(folder)


def test_a_folder_does_not_choose_the_attention(tiny, folder):
    config = json.loads((folder / "config.json").read_text())
    write(folder, "config.json", config | {"attn_implementation": "flash_attention_2"})
    np.testing.assert_allclose(vectors(folder)[1], tiny[1]("c").mean(axis=0), atol=1e-5)


def test_a_folders_name_gives_no_prefix(folder):
    plain, named = vectors(folder), folder.rename(folder.with_name("my-e5"))
    np.testing.assert_array_equal(vectors(named), plain)
    assert PretrainedText(model=str(named)).fit(TEXTS).notes_[0].code == "no-prefix"


def test_a_saved_model_keeps_its_recipe(tiny, folder):
    fitted = PretrainedText(model=str(folder)).fit(TEXTS).encoding_
    before = fitted.transform(TEXTS)
    write(folder, "1_Pooling/config.json", {"pooling_mode": "max"})
    np.testing.assert_allclose(fitted.transform(TEXTS), before, atol=1e-5)

    # As released: no recipe, a prefix by the name, and the digest of the top level.
    encoder = find_encoder(str(folder))
    released = TextEmbedding(
        "/gone/my-e5", folder_digest(encoder.folder, with_modules=False), np.zeros(8)
    ).moved_to(encoder)
    expected = [tiny[1](f"query: {text}").mean(axis=0) for text in TEXTS]
    np.testing.assert_allclose(vectors(folder, released), expected, atol=1e-5)
    assert released.doubts() == []

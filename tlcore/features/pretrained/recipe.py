"""How a text encoder's tokens become one vector, as its folder says in sentence-transformers' layout."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from tlcore.errors import InputError
from tlcore.features.pretrained.hub import POOLING, Encoder, modules_of
from tlcore.methods.shared.stored import stored

# Each mode, with the switch that older folders have for it. Several modes are joined in this order.
POOLING_MODES = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")  # of torch.nn
# Settings that change the vectors, and the only value of each that is supported.
FIXED = {
    "transformer_task": "feature-extraction",
    "module_input_name": "sentence_embedding",
    "use_residual": False,
    "processing_kwargs": {},
}
E5_PREFIX = "query: "  # E5 was trained with it, and its files do not say so
# Of one small tensor of the default encoder, by which a copy is known under any name.
E5_TENSOR = "embeddings.LayerNorm.weight"
E5_DIGEST = "3cd7ddbc708a0beb"


@stored("dense layer")
class Dense:
    folder: str  # of its weights, within the encoder's
    activation: str
    takes_unit_length: bool


@stored("text recipe")
class Recipe:
    prefix: str = ""
    pooling: tuple[str, ...] = ("mean",)
    longest: int | None = None  # tokens; by default as the tokenizer says
    lower_case: bool = False
    layers: tuple[Dense, ...] = ()


def read_recipe(encoder: Encoder) -> Recipe:
    """Read the recipe, and refuse a folder that asks for anything that would not be done."""
    try:
        return _read_recipe(encoder)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The settings of {encoder.name} are damaged: {error!r}.", "model") from error


def first_recipe(name: str, folder: Path) -> Recipe:
    """Give the recipe of a saved model that records none. `name` is the encoder's at the time of the fit."""
    takes_first = _settings(folder / POOLING / "config.json").get(POOLING_MODES["cls"])
    return Recipe(E5_PREFIX if is_named_e5(name) else "", ("cls",) if takes_first else ("mean",))


def is_named_e5(name: str) -> bool:
    return bool(re.search(r"\be5\b", Path(name).name))


def _read_recipe(encoder: Encoder) -> Recipe:
    def refuse(what: str) -> InputError:
        return InputError(f"{encoder.name} uses {what}, which the lab does not support.", "model")

    def checked(path: Path) -> dict[str, Any]:
        settings = _settings(path)
        for name, value in FIXED.items():
            if settings.get(name) not in (None, value):
                raise refuse(f"the setting {name}")
        return settings

    folder = encoder.folder
    layers = []
    is_unit = False
    pooling = _settings(folder / POOLING / "config.json")
    for kind, own in modules_of(folder):
        if kind in ("Pooling", "Dense") and not (folder / own / "config.json").is_file():
            raise encoder.lacking(f"{own}/config.json")
        if kind == "Pooling":
            pooling = _settings(folder / own / "config.json")
        elif kind == "Dense":
            activation = checked(folder / own / "config.json").get("activation_function", "torch.nn.Tanh")
            if not re.fullmatch(rf"torch\.nn[\w.]*\.({'|'.join(ACTIVATIONS)})", activation):
                raise refuse(f"the activation {activation}")
            layers.append(Dense(own, activation.rpartition(".")[2], is_unit))
        elif kind not in ("Transformer", "Normalize", "Dropout"):
            raise refuse(f"a module {kind}")
        # A last Normalize is left out: the features get length 1 after they are centred.
        is_unit = kind == "Normalize" or (is_unit and kind == "Dropout")

    modes = pooling.get("pooling_mode") or [mode for mode, on in POOLING_MODES.items() if pooling.get(on)]
    modes = (modes,) if isinstance(modes, str) else tuple(modes or ["mean"])
    if unknown := set(modes) - set(POOLING_MODES):
        raise refuse(f"the pooling mode {min(unknown)}")
    if (prefix := _prefix(encoder)) and pooling.get("include_prompt") is False:
        raise refuse("pooling without the prompt")
    text = next(map(checked, sorted(folder.glob("sentence_*_config.json"))), {})
    longest = int(text.get("max_seq_length") or 0) or None
    return Recipe(prefix, modes, longest, bool(text.get("do_lower_case")), tuple(layers))


def _prefix(encoder: Encoder) -> str:
    settings = _settings(encoder.folder / "config_sentence_transformers.json")
    if name := settings.get("default_prompt_name"):
        return str(settings["prompts"][name])
    return E5_PREFIX if _is_e5(encoder) else ""


def _is_e5(encoder: Encoder) -> bool:
    """A name on the hub is the maker's. A folder's is anyone's, so its files must tell."""
    if not encoder.is_folder:
        return is_named_e5(encoder.name)
    card = encoder.folder / "README.md"
    if is_named_e5(_settings(encoder.folder / "config.json").get("_name_or_path") or ""):
        return True
    if card.is_file() and re.search(rb"intfloat/\S*\be5\b", text := card.read_bytes()):
        return E5_PREFIX.encode() in text
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(encoder.folder / "model.safetensors", "numpy") as tensors:
            return hashlib.sha256(tensors.get_tensor(E5_TENSOR).tobytes()).hexdigest().startswith(E5_DIGEST)
    except (OSError, SafetensorError, TypeError):  # other weights, or of a type that NumPy lacks
        return False


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}

"""Texts and pictures through an encoder. Importing this module imports PyTorch."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
import transformers

from tlcore.errors import InputError
from tlcore.features.pictures import LARGE_SIDE, open_picture
from tlcore.features.pretrained.hub import Encoder, has_model
from tlcore.features.pretrained.recipe import ACTIVATIONS, Recipe

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# A small batch is the fastest on a processor, where it stays in the cache, and lets Stop act soon.
BATCH_ROWS = 8 if DEVICE.type == "cpu" else 64
LONGEST = 512  # tokens, for a model that states no length of its own
LOCAL = {"local_files_only": True, "trust_remote_code": False}
UNUSED_WEIGHTS = ("pooler.", "mask_token")  # which many models are saved without

_tokenising = Lock()  # a tokenizer serves one thread at a time


@torch.inference_mode()
def encode_texts(encoder: Encoder, texts: Sequence[str], recipe: Recipe) -> np.ndarray:
    """Give each text's vector, followed by a 1 if the text was cut to fit and else by a 0."""
    network = _network(encoder)
    tokenizer = _load(transformers.AutoTokenizer, encoder)
    stated = tokenizer.model_max_length if tokenizer.model_max_length < 1e6 else LONGEST
    positions = getattr(network.config, "max_position_embeddings", 0)
    longest = recipe.longest or (min(stated, positions) if positions > 0 else stated)
    with _tokenising:
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        tokens = tokenizer(
            texts,
            truncation=True,
            max_length=longest,
            padding=True,
            padding_side="right",
            return_tensors="pt",
        )
    mask = tokens["attention_mask"]
    states = network(
        input_ids=tokens["input_ids"].to(DEVICE), attention_mask=mask.to(DEVICE)
    ).last_hidden_state
    pooled = _pooling(encoder, recipe, states.shape[-1])(
        {"token_embeddings": states.cpu(), "attention_mask": mask}
    )
    return np.column_stack([pooled["sentence_embedding"], mask.sum(dim=1) == longest])


@torch.inference_mode()
def encode_pictures(encoder: Encoder, pictures: Sequence[Any]) -> np.ndarray:
    """Give each picture's vector, followed by a 0, as no picture is cut."""
    network = _network(encoder)
    opened = [open_picture(picture, LARGE_SIDE) for picture in pictures]
    pixels = _load(transformers.AutoImageProcessor, encoder)(images=opened, return_tensors="pt")[
        "pixel_values"
    ]
    states = getattr(network, "vision_model", network)(pixel_values=pixels.to(DEVICE)).last_hidden_state.cpu()
    # A transformer sums a picture up in its first token; a convolutional network gives a grid.
    vectors = states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))
    return np.column_stack([vectors, np.zeros(len(pictures))])


@lru_cache(maxsize=2)
def _pooling(encoder: Encoder, recipe: Recipe, width: int) -> Any:
    """Build the modules that turn tokens into one vector.

    They follow the recipe, and not the folder's list of modules, which may have changed or may name code.
    """
    from sentence_transformers.sentence_transformer import modules  # slow, and pictures do without

    steps = [modules.Pooling(width, recipe.pooling)]
    for layer in recipe.layers:
        folder = encoder.folder / Path(layer.folder).name
        if not has_model(folder):
            raise encoder.lacking(f"{folder.name}/model.safetensors")
        if layer.takes_unit_length:
            steps.append(modules.Normalize())
        dense = modules.Dense.load(str(folder), **LOCAL)
        dense.activation_function = {name: getattr(torch.nn, name) for name in ACTIVATIONS}[
            layer.activation
        ]()
        steps.append(dense)
    return torch.nn.Sequential(*steps)


@lru_cache(maxsize=2)
def _network(encoder: Encoder) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Left to the folder's config, the attention could be code that transformers fetches from the hub.
    load = partial(
        transformers.AutoModel.from_pretrained,
        encoder.folder,
        dtype=torch.float32,
        output_loading_info=True,
        **LOCAL,
    )
    try:
        network, loaded = load(attn_implementation="sdpa")
    except ValueError:  # not every architecture has the fast one
        network, loaded = load(attn_implementation="eager")
    if missing := [key for key in loaded["missing_keys"] if not any(part in key for part in UNUSED_WEIGHTS)]:
        raise InputError(
            f"The weights of {encoder.name} do not match its config.json. Some are missing, such "
            f"as {min(missing)}, and would be random. Save the model again with save_pretrained.",
            "model",
        )
    return network.to(DEVICE).eval()


@lru_cache(maxsize=2)
def _load(kind: Any, encoder: Encoder) -> Any:
    return kind.from_pretrained(encoder.folder, **LOCAL)

"""Finding an encoder on this machine, and downloading one when the user asks."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tlcore.errors import InputError
from tlcore.progress import track

INSTALL = (
    'Pretrained features need the extra "models", which an Intel Mac cannot have. '
    "In the lab's folder, run: make models"
)
WEIGHTS = (".safetensors", ".bin")  # the first that a model has. PyTorch reads only tensors from the second
SMALL_FILES = (".json", ".txt", ".model")
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
POOLING = "1_Pooling"  # the module's folder, where no list of modules names it
MODULE_FOLDER = r"\d+_\w+/"  # as sentence-transformers names its modules' folders


@dataclass(frozen=True)
class Terms:
    megabytes: int | None
    licence: str
    title: str = ""

    def __str__(self) -> str:
        size = "size unknown" if self.megabytes is None else f"{self.megabytes:,} MB"
        return f"{size}, licence {self.licence}"


# Those that the pages offer. The first is the default.
TEXT_ENCODERS = {
    "intfloat/e5-small-v2": Terms(135, "MIT", "English"),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Terms(485, "Apache-2.0", "Many languages"),
}
PICTURE_ENCODERS = {"facebook/dinov2-small": Terms(88, "Apache-2.0", "Pictures")}
ENCODERS = TEXT_ENCODERS | PICTURE_ENCODERS


@dataclass(frozen=True)
class Encoder:
    name: str  # on the hub, or a folder's full path
    revision: str  # the hub's commit, or a digest of the folder
    folder: Path

    @property
    def is_folder(self) -> bool:
        return Path(self.name).is_absolute()

    def lacking(self, file: str) -> InputError:
        fix = "Copy it there" if self.is_folder else f"Run: {download_command(self.name, self.revision)}"
        return InputError(f"The encoder {self.name} lacks its file {file}. {fix}", "model")


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "sentence_transformers")))


def is_at_hand(name: str, revision: str | None = None) -> bool:
    """Tell whether an encoder is on this machine, with all its modules."""
    if not is_installed() or (encoder := _local(name, revision)) is None:
        return False
    return all(has_model(encoder.folder / own) for kind, own in modules_of(encoder.folder) if kind == "Dense")


def download_command(name: str, revision: str | None) -> str:
    return f"tlcore download {name}" + (f" --revision {revision}" if revision else "")


def modules_of(folder: Path) -> list[tuple[str, str]]:
    """List the kind and the folder of each module of a sentence-transformers model, in order."""
    if not (listing := folder / "modules.json").is_file():
        return []
    try:
        return [
            (re.sub(r"^sentence_transformers\.(\w+\.)*", "", module["type"]), Path(module["path"]).name)
            for module in json.loads(listing.read_bytes())
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{listing} is damaged. Copy or download the encoder again.", "model") from error


def find_encoder(name: str, revision: str | None = None) -> Encoder:
    """Find that revision if it is here, and else the one that is. This never uses the network."""
    if not is_installed():
        raise InputError(INSTALL, "features")
    if encoder := _local(name, revision) or _local(name, None):
        return encoder
    if revision and Path(name).is_absolute():
        raise InputError(
            f"The model was fitted with the encoder in {name}, which is not there. If it has moved, name its "
            "folder: tlcore predict --encoder FOLDER, or tlcore.load(path, encoder=folder)."
        )
    if not HUB_NAME.fullmatch(name):
        raise InputError(f"{name} is no model on the hub, and no folder with a model's files.", "model")
    terms = f" ({ENCODERS[name]})" if name in ENCODERS else ""
    command = download_command(name, revision)
    raise InputError(f"The encoder {name}{terms} is not here yet. Run: {command}", "model")


def terms_of(name: str) -> Terms:
    """Give an encoder's size and licence. This asks the hub about one that is not on our list."""
    if name in ENCODERS:
        return ENCODERS[name]
    with _hub(name) as hub:
        found = hub.model_info(name, files_metadata=True)
    sizes = [file.size for file in _needed(name, found)]
    licence = getattr(found.card_data, "license", None) or "not stated"
    return Terms(None if None in sizes else round(sum(sizes) / 1e6), licence)


def download(name: str, revision: str | None = None) -> None:
    """Fetch an encoder, but never its code. The weights come last, so it is whole once it has them."""
    with _hub(name, revision) as hub:
        files = _needed(name, hub.model_info(name, revision=revision))
        for file in track(files, "downloading"):
            hub.hf_hub_download(name, file.rfilename, revision=revision)


@contextmanager
def _hub(name: str, revision: str | None = None) -> Iterator[Any]:
    if not is_installed():
        raise InputError(INSTALL, "features")
    import huggingface_hub

    try:
        yield huggingface_hub
    except InputError:
        raise
    except Exception as error:  # the hub's and its HTTP client's errors have no common base
        status = getattr(getattr(error, "response", None), "status_code", 0)
        if status in (401, 403, 404) or not HUB_NAME.fullmatch(name):
            what = f"{name} of revision {revision}" if revision else name
            raise InputError(f"huggingface.co has no open model {what}. Check its name.", "model") from error
        raise InputError(
            f"Cannot download {name} from huggingface.co ({type(error).__name__}). Connect to the internet "
            "and try again, or copy the model's folder here and name it with --model.",
            "model",
        ) from error


def _needed(name: str, model: Any) -> list[Any]:
    """List the files to fetch: the settings, the modules' weights, and the network's in one format."""

    def files(folder: str, suffixes: str | tuple[str, ...]) -> list[Any]:
        return [
            f
            for f in model.siblings
            if re.fullmatch(f"{folder}[^/]+", f.rfilename) and f.rfilename.endswith(suffixes)
        ]

    for suffix in WEIGHTS:
        if weights := files("", suffix):
            return files("", SMALL_FILES) + files(MODULE_FOLDER, SMALL_FILES + WEIGHTS) + weights
    raise InputError(f"{name} has no PyTorch weights.", "model")


def _local(name: str, revision: str | None) -> Encoder | None:
    folder = Path(name).expanduser()
    if has_model(folder):
        return Encoder(str(folder.resolve()), folder_digest(folder), folder)
    if not HUB_NAME.fullmatch(name) or not re.fullmatch(r"\w*", revision or ""):
        return None
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if isinstance(config, str) and has_model(folder := Path(config).parent):
        return Encoder(name, folder.name, folder)
    return None


def has_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(path.suffix in WEIGHTS for path in folder.iterdir())


def folder_digest(folder: Path, with_modules: bool = True) -> str:
    """Hash the files that decide an encoder's vectors, wherever they lie."""
    modules = {"", POOLING, *(own for _, own in modules_of(folder))} if with_modules else {""}
    files = [path for own in sorted(modules) for path in sorted((folder / own).glob("*"))]
    return _digest(
        *((path, path.stat().st_mtime_ns) for path in files if path.suffix in WEIGHTS + SMALL_FILES)
    )


@lru_cache(maxsize=8)
def _digest(*files: tuple[Path, int]) -> str:
    digest = hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]

"""The transformers: an encoder's vectors, centred on the task's rows and scaled to length 1."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from tlcore.errors import InputError
from tlcore.features.base import Encoding, Features
from tlcore.features.columns import TOLERATED
from tlcore.features.pictures import LARGE_SIDE, PictureEncoding, open_picture
from tlcore.features.pretrained import cache
from tlcore.features.pretrained.hub import (
    PICTURE_ENCODERS,
    TEXT_ENCODERS,
    Encoder,
    download_command,
    find_encoder,
    folder_digest,
)
from tlcore.features.pretrained.recipe import Recipe, first_recipe, is_named_e5, read_recipe
from tlcore.features.words import documents_of
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import with_settings
from tlcore.notes import Note
from tlcore.parameters import Parameter
from tlcore.progress import report, track

ENCODER = Parameter("Encoder", "The pretrained model: a name on huggingface.co, or a folder.", also=(str,))
ENGLISH_ENCODER, MULTILINGUAL_ENCODER = TEXT_ENCODERS
NO_PREFIX = (
    "Only its name says that this encoder is an E5, so texts got no prefix. If it is one, write "
    '{"prompts": {"query": "query: "}, "default_prompt_name": "query"} in its '
    "config_sentence_transformers.json."
)


@dataclass(frozen=True)
class Embedding(Encoding):
    model: str
    revision: str
    centre: np.ndarray
    digest: str = ""  # of the encoder's files, by which a copy of them is known

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        """Make the embedding of that encoder, with no centre yet."""
        return cls(encoder.name, encoder.revision, np.zeros(0), folder_digest(encoder.folder))

    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, list[Note]]:
        """Give a vector for each row, and notes on what the encoder could not read."""
        raise NotImplementedError

    def checked_transform(self, X: Any) -> tuple[np.ndarray, list[Note]]:
        vectors, notes = self.vectors(find_encoder(self.model, self.revision), X)
        if vectors.shape[1:] != self.centre.shape:
            raise InputError(f"{self.model} is not the encoder that the model was fitted with.")
        return self.place(vectors), notes + self.doubts()

    def moved_to(self, encoder: Encoder) -> Self:
        return replace(self, model=encoder.name)

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """An encoder's vectors all point much the same way. What sets them apart lies around the centre."""
        return normalize(vectors - self.centre)

    def doubts(self) -> list[Note]:
        """Warn if the encoder here may no longer give the features that a saved model was fitted on."""
        found = find_encoder(self.model, self.revision)
        if self.revision in (found.revision, found.folder.name):
            return []
        # A model that records no digest has that of the folder's top level as its revision.
        if folder_digest(found.folder, with_modules=bool(self.digest)) == (self.digest or self.revision):
            return []
        fix = "." if found.is_folder else f", or run: {download_command(self.model, self.revision)}"
        doubt = (
            f"The model was fitted with revision {self.revision[:8]} of {self.model}, and the "
            f"one here is {found.revision[:8]}. Its labels may be wrong. Fit it again{fix}"
        )
        return [Note.warning("other-encoder", doubt)]


@stored("text embedding")
class TextEmbedding(Embedding):
    recipe: Recipe | None = None  # as it was at the fit, whatever the folder says later

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        return replace(super().of(encoder), recipe=read_recipe(encoder))

    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, list[Note]]:
        recipe = self._recipe(encoder)
        documents = documents_of(X)
        texts = [recipe.prefix + document for document in documents if isinstance(document, str)]
        if len(texts) < len(documents):
            raise InputError("This set has only word counts, and an encoder needs running text.", "features")
        if recipe.lower_case:
            texts = list(map(str.lower, texts))
        vectors, notes = _encode(
            "texts", encoder, texts, (text.encode(errors="replace") for text in texts), recipe
        )
        if self.model == ENGLISH_ENCODER:
            notes += _script_notes(documents)
        return vectors, notes

    def moved_to(self, encoder: Encoder) -> Self:
        return replace(self, model=encoder.name, recipe=self._recipe(encoder))

    def _recipe(self, encoder: Encoder) -> Recipe:
        return self.recipe or first_recipe(self.model, encoder.folder)


@stored("picture embedding")
class PictureEmbedding(Embedding, PictureEncoding):
    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, list[Note]]:
        pictures = list(X)
        return _encode("pictures", encoder, pictures, map(_picture_content, pictures))


class Pretrained(Features):
    PARAMETERS: ClassVar = {"model": ENCODER}
    EMBEDDING: ClassVar[type[Embedding]]

    model: str
    encoding_: Embedding

    def _fit_transform(self, X: Any, y: Any) -> np.ndarray:
        encoder = find_encoder(self.model)
        embedding = self.EMBEDDING.of(encoder)
        vectors, notes = embedding.vectors(encoder, X)
        self.notes_ += notes
        if self.EMBEDDING is TextEmbedding and is_named_e5(encoder.name) and not read_recipe(encoder).prefix:
            self.notes_.warning("no-prefix", NO_PREFIX)
        self.encoding_ = replace(embedding, centre=vectors.mean(axis=0, dtype=np.float64))
        return self.encoding_.place(vectors)


@with_settings
class PretrainedText(Pretrained):
    """Turn texts into the vectors of a pretrained encoder, centred and scaled to length 1.

    It needs the extra ``models``, and never uses the network: ``tlcore download`` fetches the encoder.

    Parameters
    ----------
    model : str, default="intfloat/e5-small-v2"
        The encoder: a name on huggingface.co, or a folder with a model's files.

    Attributes
    ----------
    encoding_ : Embedding
        The encoder's name and revision, and the centre of the fitted rows. A saved model keeps it.
    notes_ : list of Note
        What the encoder could not read.

    Examples
    --------
    >>> from tlcore import PretrainedText
    >>> texts = ["A wonderful film", "A superb movie", "The kettle leaks"]
    >>> X = PretrainedText().fit_transform(texts)
    >>> X.shape
    (3, 384)
    >>> bool(X[0] @ X[1] > X[0] @ X[2])
    True
    """

    EMBEDDING = TextEmbedding
    model: str = ENGLISH_ENCODER


@with_settings
class PretrainedPictures(Pretrained):
    """Turn pictures into the vectors of a pretrained encoder, centred and scaled to length 1.

    A picture is a file's path or bytes, a Pillow image or an array. It needs the extra ``models``, and never
    uses the network: ``tlcore download`` fetches the encoder.

    Parameters
    ----------
    model : str, default="facebook/dinov2-small"
        The encoder: a name on huggingface.co, or a folder with a model's files.

    Attributes
    ----------
    encoding_ : Embedding
        The encoder's name and revision, and the centre of the fitted rows. A saved model keeps it.
    notes_ : list of Note
        What the encoder could not read.

    Examples
    --------
    >>> from PIL import Image
    >>> from tlcore import PretrainedPictures
    >>> pictures = [Image.new("RGB", (64, 64), colour) for colour in ("red", "green", "blue")]
    >>> PretrainedPictures().fit_transform(pictures).shape
    (3, 384)
    """

    EMBEDDING = PictureEmbedding
    model: str = next(iter(PICTURE_ENCODERS))


def _picture_content(picture: Any) -> bytes:
    if isinstance(picture, bytes):
        return picture
    opened = open_picture(picture, LARGE_SIDE)
    return repr(opened.size).encode() + opened.tobytes()


def _script_notes(texts: Sequence[Any]) -> list[Note]:
    """Note the texts that are mostly in a script that the English encoder cannot read."""
    cells = pa.array([text.encode(errors="replace") for text in texts], pa.string())
    # Arrow's regular expressions know the scripts, and Python's do not.
    letters, latin = (np.array(pc.count_substring_regex(cells, each)) for each in (r"\pL", r"\p{Latin}"))
    if not (count := (latin < letters / 2).sum()):
        return []
    unread = (
        f"The encoder {ENGLISH_ENCODER} knows only English, and cannot read the script of {count:,} of "
        f"{len(texts):,} texts. Use words (--features words), or the multilingual encoder "
        f"(--model {MULTILINGUAL_ENCODER})."
    )
    return [Note("warning" if count > TOLERATED * len(texts) else "remark", "other-script", unread)]


def _encode(
    what: str, encoder: Encoder, rows: Sequence[Any], contents: Iterable[bytes], *settings: Any
) -> tuple[np.ndarray, list[Note]]:
    """Encode the "texts" or "pictures" that the cache lacks. Each batch is kept, so a Stop loses little."""
    way = f"{what} {encoder.revision} {settings} ".encode()
    keys = [hashlib.sha256(way + each).digest() for each in contents]
    known = cache.find(keys)
    if new := {key: row for key, row in zip(keys, rows, strict=True) if key not in known}:
        report("loading the encoder")
        from tlcore.features.pretrained import networks

        # Texts of about one length share a batch, so that little of it is padding.
        order = sorted(new, key=lambda key: len(new[key])) if what == "texts" else list(new)
        for part in track(list(gen_batches(len(order), networks.BATCH_ROWS)), "encoding"):
            try:
                values = getattr(networks, f"encode_{what}")(
                    encoder, [new[key] for key in order[part]], *settings
                )
            except InputError:
                raise
            except Exception as error:  # each kind of model fails in its own way
                cause = str(error).strip().partition("\n")[0][:200]
                if "trust_remote_code" in str(error):
                    cause = "it needs to run its own code, which the lab never allows"
                raise InputError(f"{encoder.name} cannot encode {what}: {cause}", "model") from error
            batch = dict(zip(order[part], map(bytes, values.astype("<f4", order="C")), strict=True))
            cache.keep(batch)
            known |= batch
    values = np.array([np.frombuffer(known[key], "<f4") for key in keys])
    cut = int(values[:, -1].sum())
    text = f"Texts too long for the encoder, of which it read only the start: {cut:,}."
    return values[:, :-1], [Note.remark("texts-cut", text)] if cut else []

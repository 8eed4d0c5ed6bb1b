"""The transformers: an encoder's vectors, centred on the task's rows and scaled to length 1."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.preprocessing import normalize

from tlcore.errors import InputError
from tlcore.features.base import Encoding, Features
from tlcore.features.checks import TOLERATED
from tlcore.features.decoding import LARGE_SIDE, open_picture
from tlcore.features.pictures import PictureEncoding
from tlcore.features.pretrained import cache
from tlcore.features.pretrained.hub import (
    PICTURE_ENCODERS,
    TEXT_ENCODERS,
    Encoder,
    download_command,
    find_encoder,
)
from tlcore.features.pretrained.recipe import Recipe, first_recipe, is_named_e5, read_recipe
from tlcore.features.words import documents_of
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note
from tlcore.parameters import Parameter
from tlcore.progress import report

ENCODER = Parameter("Encoder", "The pretrained model: a name on huggingface.co, or a folder.", also=(str,))
E5_UNSURE = (
    "Warning: only its name says that this encoder is an E5, so texts got no prefix. If it is one, write "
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
        """With no centre yet."""
        return cls(encoder.name, encoder.revision, np.zeros(0), encoder.digest())

    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, int]:
        """A vector for each row, and how many rows were cut to fit."""
        raise NotImplementedError

    def transform(self, X: Any) -> np.ndarray:
        return self.checked_transform(X)[0]

    def checked_transform(self, X: Any) -> tuple[np.ndarray, list[Note]]:
        vectors, cut = self.vectors(find_encoder(self.model, self.revision), X)
        if vectors.shape[1:] != self.centre.shape:
            raise InputError(f"{self.model} is not the encoder that the model was fitted with.")
        return self.place(vectors), self.notes(X, cut)

    def notes(self, X: Any, cut: int) -> list[Note]:
        """On what the encoder could not read of these rows."""
        return (
            [_note(f"Texts too long for the encoder, of which it read only the start: {cut:,}.")]
            if cut
            else []
        )

    def moved_to(self, encoder: Encoder) -> Self:
        return replace(self, model=encoder.name)

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """An encoder's vectors all point much the same way. What sets them apart lies around the centre."""
        return normalize(vectors - self.centre)

    def doubts(self) -> list[str]:
        found = find_encoder(self.model, self.revision)
        if self.revision in (found.revision, found.folder.name):
            return []
        # A model that records no digest has that of the folder's top level as its revision.
        if found.digest(with_modules=bool(self.digest)) == (self.digest or self.revision):
            return []
        fix = "" if found.is_folder else f", or run: {download_command(self.model, self.revision)}"
        return [
            f"Warning: the model was fitted with revision {self.revision[:8]} of {self.model}, and the "
            f"one here is {found.revision[:8]}. Its labels may be wrong. Fit it again{fix or '.'}"
        ]


@stored("text embedding")
@dataclass(frozen=True)
class TextEmbedding(Embedding):
    recipe: Recipe | None = None  # as it was at the fit, whatever the folder says later

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        return replace(super().of(encoder), recipe=read_recipe(encoder))

    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, int]:
        recipe, documents = self._recipe(encoder), documents_of(X)
        texts = [recipe.prefix + document for document in documents if isinstance(document, str)]
        if len(texts) < len(documents):
            raise InputError("This set has only word counts, and an encoder needs running text.", "features")
        texts = list(map(str.lower, texts)) if recipe.lower_case else texts
        contents = [text.encode(errors="replace") for text in texts]
        return _encode("encode_texts", encoder, texts, contents, recipe)

    def notes(self, X: Any, cut: int) -> list[Note]:
        notes = super().notes(X, cut)
        if self.model not in TEXT_ENCODERS or TEXT_ENCODERS[self.model].title != "English":
            return notes
        texts = pa.array([str(text).encode(errors="replace") for text in documents_of(X)], pa.string())
        # Arrow's regular expressions know the scripts, and Python's do not.
        letters, latin = (np.array(pc.count_substring_regex(texts, each)) for each in (r"\pL", r"\p{Latin}"))
        if count := int((latin < letters / 2).sum()):
            other = next(name for name, terms in TEXT_ENCODERS.items() if terms.title != "English")
            unread = (
                f"The encoder {self.model} knows only English, and cannot read the script of {count:,} of "
                f"{len(texts):,} texts. Use words (--features words), or the multilingual encoder "
                f"(--model {other})."
            )
            notes.append(_note(unread, is_warning=count > TOLERATED * len(texts)))
        return notes

    def moved_to(self, encoder: Encoder) -> Self:
        return replace(self, model=encoder.name, recipe=self._recipe(encoder))

    def _recipe(self, encoder: Encoder) -> Recipe:
        return self.recipe or first_recipe(self.model, encoder.folder)


@stored("picture embedding")
@dataclass(frozen=True)
class PictureEmbedding(Embedding, PictureEncoding):
    def vectors(self, encoder: Encoder, X: Any) -> tuple[np.ndarray, int]:
        pictures = list(X)
        return _encode("encode_pictures", encoder, pictures, map(_picture_content, pictures))


class Pretrained(Features):
    PARAMETERS: ClassVar = {"model": ENCODER}
    EMBEDDING: ClassVar[type[Embedding]]

    model: str
    encoding_: Embedding

    def _fit_transform(self, X: Any, y: Any) -> np.ndarray:
        encoder = find_encoder(self.model)
        embedding = self.EMBEDDING.of(encoder)
        vectors, cut = embedding.vectors(encoder, X)
        self.notes_ += map(str, embedding.notes(X, cut))
        if is_named_e5(encoder.name) and self.EMBEDDING is TextEmbedding and not read_recipe(encoder).prefix:
            self.notes_.append(E5_UNSURE)
        self.encoding_ = replace(embedding, centre=vectors.mean(axis=0, dtype=np.float64))
        return self.encoding_.place(vectors)


class PretrainedText(Pretrained):
    EMBEDDING = TextEmbedding

    def __init__(self, *, model: str = next(iter(TEXT_ENCODERS))) -> None:
        self.model = model


class PretrainedPictures(Pretrained):
    EMBEDDING = PictureEmbedding

    def __init__(self, *, model: str = next(iter(PICTURE_ENCODERS))) -> None:
        self.model = model


def _picture_content(picture: Any) -> bytes:
    if isinstance(picture, bytes):
        return picture
    opened = open_picture(picture, LARGE_SIDE)
    return repr(opened.size).encode() + opened.tobytes()


def _encode(
    function: str, encoder: Encoder, rows: Sequence[Any], contents: Iterable[bytes], *settings: Any
) -> tuple[np.ndarray, int]:
    """A batch is kept at once, so a stopped run loses little. A kept vector ends in 1 if its row was cut."""
    way = f"{function} {encoder.revision} {settings} ".encode()
    keys = [hashlib.sha256(way + each).digest() for each in contents]
    known = cache.find(keys)
    if new := {key: row for key, row in zip(keys, rows, strict=True) if key not in known}:
        report("loading the encoder")
        from tlcore.features.pretrained import networks

        new_keys, before = list(new), len(known)
        for places, vectors, cut in getattr(networks, function)(encoder, list(new.values()), *settings):
            values = np.column_stack([vectors, cut]).astype("<f4")
            batch = {new_keys[place]: row.tobytes() for place, row in zip(places, values, strict=True)}
            cache.keep(batch)
            known |= batch
            report("encoding", (len(known) - before) / len(new))
    values = np.frombuffer(b"".join(known[key] for key in keys), "<f4").reshape(len(keys), -1)
    return values[:, :-1], int(values[:, -1].sum())


def _note(text: str, is_warning: bool = False) -> Note:
    return Note("warning" if is_warning else "remark", "", text)

"""Texts to tf-idf weights of their words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from tlcore.errors import InputError
from tlcore.features.base import Encoding, Features
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import with_settings
from tlcore.notes import counted
from tlcore.parameters import Parameter

Document = str | tuple[str, ...]  # a text, or its words if it comes already counted

TEXT_PARAMETERS = {
    "min_documents": Parameter("Fewest documents a word", "Rarer words are dropped.", int, 1, 1000),
    "max_words": Parameter("Vocabulary cap", "The most widespread words are kept.", int, 10, 200_000, 1000),
    "word_pairs": Parameter("Word pairs", 'Also count neighbouring words, such as "not good".', bool),
    "stop_words": Parameter("Drop English stop words", 'This also drops "not" and "never".', bool),
}

# Chinese, Japanese, Thai, Lao, Khmer and Burmese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Accents and vowel signs, as of Arabic and Hindi, are part of a word but no letters to a regex.
_MARKS = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")
_LETTER = rf"[^\W{UNSPACED}]"
_EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"  # without the skin tones
_WORD_START = rf"(?<!{_LETTER})(?<![{_MARKS}])(?<!{_LETTER}')"
_WORD = rf"{_LETTER}(?:{_LETTER}++|[{_MARKS}]|'{_LETTER})+"
# A word of two or more letters, or an emoji; in unspaced scripts, every pair of neighbouring characters.
_TOKEN = re.compile(
    rf"(?:(?=[{UNSPACED}{_EMOJI}])|{_WORD_START})(?=([{UNSPACED}]{{1,2}}|[{_EMOJI}]|{_WORD}))"
)


@stored("text settings")
class TextSettings:
    min_documents: int = 3
    max_words: int = 20_000
    word_pairs: bool = False
    stop_words: bool = False


def split_words(document: Document, settings: TextSettings) -> Iterable[str]:
    if isinstance(document, tuple):
        return document
    text = _normalised(document)
    if settings.stop_words:  # the list expects words that end at an apostrophe
        words = [word for word in _TOKEN.findall(text.replace("'", " ")) if word not in ENGLISH_STOP_WORDS]
    else:
        words = _TOKEN.findall(text)
    return words + list(map(" ".join, pairwise(words))) if settings.word_pairs else words


def without_each_word(text: str) -> dict[str, str]:
    """Give, for each word, the text without it."""
    text = _normalised(text)
    spans: dict[str, list[int]] = defaultdict(list)
    for match in _TOKEN.finditer(text):
        spans[match[1]] += match.span(1)
    cuts = {word: [0, *ends, len(text)] for word, ends in spans.items()}
    return {
        word: " ".join(text[a:b] for a, b in zip(at[::2], at[1::2], strict=True)) for word, at in cuts.items()
    }


def _normalised(text: str) -> str:
    """Put a text in lower case, with one spelling of each accented letter and of the apostrophe."""
    return unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'")


def documents_of(X: Any) -> list[Document]:
    """List the texts, of which a missing one is empty."""
    if isinstance(X, str):
        raise InputError("Give a list of texts, also if there is only one.")
    return [cell if isinstance(cell, str | tuple) else "" if pd.isna(cell) else str(cell) for cell in X]


@stored("vocabulary")
class Vocabulary(Encoding):
    settings: TextSettings
    words: np.ndarray
    weights: np.ndarray  # inverse document frequencies

    def transform(self, X: Any) -> Matrix:
        return self.weigh(_counter(self.settings, self.words).transform(documents_of(X)))

    def weigh(self, counts: Matrix) -> Matrix:
        X = sparse.csr_array(counts, dtype=np.float64, copy=True)
        X.data = (np.log(X.data) + 1) * self.weights[X.indices]
        return normalize(X, copy=False)


@with_settings
class Words(Features):
    """Sublinear tf-idf over the words that are widespread enough."""

    PARAMETERS: ClassVar = TEXT_PARAMETERS
    encoding_: Vocabulary = field(init=False)
    min_documents: int = TextSettings.min_documents
    max_words: int = TextSettings.max_words
    word_pairs: bool = False
    stop_words: bool = False

    def _fit_transform(self, X: Any, y: Any) -> Matrix:
        settings = TextSettings(**self.get_params())
        documents = documents_of(X)
        places = {document: place for place, document in enumerate(sorted(set(documents)))}
        counts, words = _count(tuple(places), settings)
        counts = counts[[places[document] for document in documents]]
        spread = np.bincount(counts.indices, minlength=len(words))
        kept = np.sort(np.argsort(-spread, kind="stable")[: self.max_words])
        kept = kept[spread[kept] >= self.min_documents]
        if len(kept) == 0:
            message = (
                f"No word occurs in {counted(self.min_documents, 'document')}. "
                "Lower the fewest documents a word."
            )
            raise InputError(message, "min_documents")
        counts = counts[:, kept].astype(np.float64)
        self.encoding_ = Vocabulary(settings, words[kept], TfidfTransformer().fit(counts).idf_)
        if empty := (counts.sum(axis=1) == 0).sum():
            self.notes_.remark(
                "no-known-word",
                f"Documents with no word of the vocabulary: {empty:,}. Their text tells nothing.",
            )
        return self.encoding_.weigh(counts)

    def alternatives(self) -> Mapping[str, Features]:
        # Pairs far outnumber words: under the same cap they would crowd out the rarer words.
        cap = min(3 * self.max_words, int(TEXT_PARAMETERS["max_words"].high))
        return (
            {} if self.word_pairs else {"word pairs": clone(self).set_params(word_pairs=True, max_words=cap)}
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self.encoding_.words


def _counter(settings: TextSettings, words: np.ndarray | None = None) -> CountVectorizer:
    return CountVectorizer(
        analyzer=partial(split_words, settings=settings), vocabulary=words, dtype=np.float32
    )


@lru_cache(maxsize=2)
def _count(documents: tuple[Document, ...], settings: TextSettings) -> tuple[Matrix, np.ndarray]:
    """Count the words. The result is kept, as the next run mostly has the same texts."""
    counter = _counter(settings)
    try:
        counts = counter.fit_transform(documents)
    except ValueError as error:
        raise InputError("The texts hold no words. Check that the right column is the text.") from error
    return sparse.csr_array(counts), counter.get_feature_names_out()

"""The Multi-Domain Sentiment set: product reviews, already counted into words and word pairs."""

import sys
import tarfile
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from tlcore.data.builtin.downloads import DataFile, reading
from tlcore.data.domains import DomainSet, text_set
from tlcore.features.words import Words
from tlcore.parameters import Parameter

SENTIMENT_FILE = DataFile(
    "processed_acl.tar.gz",
    "Blitzer, Dredze and Pereira, 2007. No terms are published.",
    "https://www.cs.jhu.edu/~mdredze/datasets/sentiment/processed_acl.tar.gz",
)
SENTIMENT_PARAMETERS = {
    "per_class": Parameter(
        "Reviews a class", "Drawn at random in each domain; the paper takes 200.", int, 10, 1000, 50
    )
}
PRODUCTS = ("books", "dvd", "electronics", "kitchen")
LABELS = ("negative", "positive")
SHOWN_WORDS = 40


def load_sentiment(*, per_class: int = 200, seed: int = 0) -> DomainSet:
    path = SENTIMENT_FILE.path()
    random = np.random.default_rng(seed)
    with reading(path):
        drawn = [
            (product, label, _words(lines[index]))
            for (product, label), lines in _read_lines(path).items()
            for index in random.permutation(len(lines))[:per_class]
        ]
    reviews = pd.DataFrame(drawn, columns=["domain", "label", "words"])
    # The set keeps no running text, so a review is shown by some of its words.
    shown = [
        ", ".join([w for w in dict.fromkeys(review) if " " not in w][:SHOWN_WORDS])
        for review in reviews["words"]
    ]
    data = text_set("Sentiment", reviews, Words(min_documents=5, word_pairs=True))
    return replace(data, rows=pd.DataFrame({"words": shown}))


def _words(line: str) -> tuple[str, ...]:
    entries = (entry.rpartition(":") for entry in line.split())
    counts = {sys.intern(token.replace("_", " ")): int(n) for token, _, n in entries if token != "#label#"}
    return tuple(Counter(counts).elements())


@lru_cache(maxsize=1)
def _read_lines(path: Path) -> dict[tuple[str, str], list[str]]:
    lines = {}
    with tarfile.open(path) as archive:
        for member in archive:
            name = Path(member.name)
            if name.stem in LABELS and (file := archive.extractfile(member)):
                lines[name.parent.name, name.stem] = file.read().decode(errors="replace").strip().split("\n")
    # A wrong file fails here, so that it is not cached.
    return {(product, label): lines[product, label] for product in PRODUCTS for label in LABELS}

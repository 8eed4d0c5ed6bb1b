"""Synthetic documents on sport and science, with identical and alike concepts planted in them."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from tlcore.data.domains import DomainSet, text_set
from tlcore.features.base import AsGiven
from tlcore.features.words import Words
from tlcore.parameters import Parameter

SYNTHETIC_TEXT_PARAMETERS = {
    "shift": Parameter("Shift", "The share of topic words that only one domain uses.", float, 0, 1, 0.05),
    "distraction": Parameter(
        "Distraction",
        "The share of words on a side topic that says nothing of the class.",
        float,
        0,
        0.7,
        0.05,
    ),
    "per_domain": Parameter("Documents a domain", "Half of them in each class.", int, 20, 5000, 100),
    "refiled": Parameter(
        "Documents refiled",
        "The share of the last domain's documents with the other label.",
        float,
        0,
        1,
        0.1,
    ),
}

# Identical concepts: a class's words in every domain.
IDENTICAL = {
    "sport": "team coach season win champion player league fans training captain medal rival",
    "science": "study theory data experiment research evidence journal hypothesis professor sample lab proof",
}
# Alike concepts: a class's words in one domain only.
ALIKE = {
    "football / astronomy": {
        "sport": "goal striker penalty offside keeper corner header midfield tackle pitch derby whistle",
        "science": "star galaxy orbit telescope comet planet nebula eclipse lunar quasar meteor cosmos",
    },
    "tennis / biology": {
        "sport": "serve racket volley deuce backhand ace baseline lob umpire tiebreak rally clay",
        "science": "cell gene protein species enzyme tissue embryo microbe neuron mutation virus membrane",
    },
    "cycling / chemistry": {
        "sport": "bike pedal sprint peloton saddle gear climb helmet jersey breakaway wheel descent",
        "science": "atom acid molecule catalyst solvent reagent polymer bond ion flask oxide isotope",
    },
    "sailing / geology": {
        "sport": "boat mast regatta keel rudder buoy skipper harbour spinnaker hull yacht crew",
        "science": "rock magma fossil basalt quake erosion mineral crust glacier volcano sediment granite",
    },
}
SIDE_TOPICS = (
    "money budget price sponsor cost grant fee salary ticket profit loan tax",
    "rain storm sunny wind cloud frost snow fog thunder breeze drizzle heat",
)
FILLER = (
    "today week people time good new long small often again place work next early group story talk plan idea "
    "morning city friend point year great little open start change news report local visit question reason"
)
LENGTH = 24
TOPIC_SHARE = 0.4  # of the words that are not on a side topic


def make_text(
    *,
    shift: float = 0.9,
    distraction: float = 0.0,
    per_domain: int = 200,
    refiled: float = 0.0,
    seed: int = 0,
) -> DomainSet:
    random = np.random.default_rng(seed)
    rows = []
    topical = (1 - distraction) * TOPIC_SHARE
    shares = [topical * (1 - shift), topical * shift, distraction, (1 - distraction) * (1 - TOPIC_SHARE)]
    for domain, alike in ALIKE.items():
        for label in np.resize(list(IDENTICAL), per_domain).tolist():
            concepts = [
                words.split()
                for words in (IDENTICAL[label], alike[label], random.choice(SIDE_TOPICS), FILLER)
            ]
            chances = [
                share / len(words) for share, words in zip(shares, concepts, strict=True) for _ in words
            ]
            rows.append((domain, label, " ".join(random.choice(np.concatenate(concepts), LENGTH, p=chances))))
    frame = pd.DataFrame(rows, columns=["domain", "label", "text"])
    swapped = len(frame) - 1 - random.permutation(per_domain)[: round(refiled * per_domain)]
    frame.loc[swapped, "label"] = frame["label"][swapped].map({"sport": "science", "science": "sport"})
    return text_set("Synthetic text", frame, Words(min_documents=1), synthetic=True)


def planted_concept(word: str) -> str:
    """Name the concept that a word was planted in."""
    concepts = {f"identical: {label}": words for label, words in IDENTICAL.items()}
    for domain, alike in ALIKE.items():
        concepts |= {
            f"alike: {name}": words for name, words in zip(domain.split(" / "), alike.values(), strict=True)
        }
    concepts["side topic"] = " ".join(SIDE_TOPICS)
    return next((name for name, words in concepts.items() if word in words.split()), "filler")


MOST_DOCUMENTS = 4000
LIBRARY_PARAMETERS = {
    "library": Parameter(
        "Documents in the library",
        "Unlabelled documents of all domains, from which each word's features are learned.",
        int,
        10,
        MOST_DOCUMENTS,
        100,
    )
}
TEXTS: dict[str, Any] = {"shift": 0.9, "distraction": 0.4, "per_domain": 100}  # of `make_text`


def make_learned_text(*, library: int = MOST_DOCUMENTS, seed: int = 0) -> DomainSet:
    """Describe documents by word vectors: how much more often than by chance a word meets each other."""
    data, words, counts = _documents(seed)
    met = (counts[:library].T @ counts[:library]).toarray()
    np.fill_diagonal(met, 0)
    expected = np.outer(met.sum(axis=0), met.sum(axis=0)) / met.sum()
    vectors = np.maximum(np.log((met + 1) / (expected + 1)), 0)
    return DomainSet(
        "Synthetic text, learned features",
        normalize(words.transform(data.rows["text"]) @ vectors),
        data.labels,
        data.domains,
        data.rows,
        AsGiven(names=[f"goes with {word}" for word in words.get_feature_names_out()]),
        synthetic=True,
    )


@lru_cache(maxsize=4)
def _documents(seed: int) -> tuple[DomainSet, CountVectorizer, Any]:
    """Make the documents to classify, and the library's words and their counts, in random order."""
    library = make_text(**TEXTS | {"per_domain": MOST_DOCUMENTS // len(ALIKE)}, seed=seed + 1000)
    words = CountVectorizer(binary=True)
    counts = words.fit_transform(library.rows["text"].sample(frac=1, random_state=seed))
    return make_text(**TEXTS, seed=seed), words, counts.astype(float)

"""The built-in data sets, by the key that URLs, sweeps and saved runs use."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tlcore.data import office, toy
from tlcore.data.builtin import (
    demo_text,
    digits,
    homes,
    moons,
    newsgroups,
    sentiment,
    synthetic_ratings,
    synthetic_text,
)
from tlcore.data.builtin.downloads import DataFile, find_data
from tlcore.data.builtin.movielens import EDITIONS
from tlcore.data.domains import DomainSet
from tlcore.data.ratings import RatingSet
from tlcore.errors import InputError
from tlcore.features.registry import FEATURES, PICTURES, TABLE, TEXT, feature_parameters
from tlcore.parameters import Parameter, check_names, check_values, defaults_of


@dataclass(frozen=True)
class Dataset:
    title: str
    load: Callable[..., Any]  # takes `seed` and the parameters
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    file: DataFile | None = None
    kind: str = TABLE  # which decides the features on offer
    is_slow: bool = False  # whether a page waits for Run

    @property
    def options(self) -> dict[str, Parameter]:
        return {**feature_parameters(self.kind), **self.parameters}

    @property
    def defaults(self) -> dict[str, Any]:
        return {"features": next(iter(FEATURES[self.kind]), None), **defaults_of(self.load)}

    @property
    def is_at_hand(self) -> bool:
        return self.file is None or find_data(self.file.name) is not None


KEPT_CLASSES = Parameter("Classes", "The classes to keep.", choices=(None,), also=(list, tuple))
DOMAIN_SETS = {
    "newsgroups": Dataset(
        "20 Newsgroups",
        newsgroups.load_newsgroups,
        newsgroups.NEWSGROUPS_PARAMETERS,
        newsgroups.NEWSGROUPS_FILE,
        TEXT,
    ),
    "sentiment": Dataset(
        "Sentiment", sentiment.load_sentiment, sentiment.SENTIMENT_PARAMETERS, sentiment.SENTIMENT_FILE
    ),
    "office-surf": Dataset("Office-Caltech10, SURF", office.load_surf, file=office.SURF_FILE),
    "office-pictures": Dataset(
        "Office-Caltech10, pictures",
        office.load_pictures,
        {"classes": KEPT_CLASSES},
        office.PICTURES_FILE,
        PICTURES,
        is_slow=True,
    ),
    "digits": Dataset("Handwritten digits", digits.load_digits, digits.DIGITS_PARAMETERS),
    "demo-text": Dataset("Synthetic reviews", demo_text.make_reviews, kind=TEXT),
    "synthetic-text": Dataset(
        "Synthetic text", synthetic_text.make_text, synthetic_text.SYNTHETIC_TEXT_PARAMETERS, kind=TEXT
    ),
    "learned-text": Dataset(
        "Synthetic text, learned features",
        synthetic_text.make_learned_text,
        synthetic_text.LIBRARY_PARAMETERS,
    ),
    "toy": Dataset("Two moons (synthetic)", toy.make_toy, toy.TOY_PARAMETERS),
    "playground": Dataset("The playground's moons (synthetic)", moons.load_moons, moons.MOONS_PARAMETERS),
}
VALUE_SETS = {"homes": Dataset("House prices (synthetic)", homes.make_homes, homes.HOMES_PARAMETERS)}
RATING_SETS = {
    **{
        edition.folder: Dataset(
            edition.title, edition.load, file=edition.file, is_slow=edition.folder == "ml-1m"
        )
        for edition in EDITIONS
    },
    "synthetic-ratings": Dataset(
        "Synthetic ratings", synthetic_ratings.make_ratings, synthetic_ratings.SYNTHETIC_RATINGS_PARAMETERS
    ),
}
DATASETS = DOMAIN_SETS | VALUE_SETS | RATING_SETS


def load_dataset(key: str, *, seed: int = 0, **options: Any) -> DomainSet | RatingSet:
    """Load a built-in set. Callers share the result, and must not change it."""
    if key not in DATASETS:
        raise InputError(f"There is no data set {key!r}. The sets are: {', '.join(DATASETS)}.", "data")
    dataset = DATASETS[key]
    check_names(dataset.title, options, dataset.options)
    check_values(dataset.options, options)
    path = dataset.file.path() if dataset.file else None
    chosen = {name: options.pop(name) for name in feature_parameters(dataset.kind) if name in options}
    data = _load(key, seed, json.dumps(options, sort_keys=True), path)
    return data.with_features(**chosen) if chosen and isinstance(data, DomainSet) else data


@lru_cache(maxsize=6)
def _load(key: str, seed: int, options: str, path: object) -> DomainSet | RatingSet:
    return DATASETS[key].load(seed=seed, **json.loads(options))

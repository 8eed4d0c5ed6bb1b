"""All that decides a run, as plain data; the data and estimator that it describes; and what it may cost."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, cast

from tlcore.data.catalog import DATASETS, load_dataset
from tlcore.data.domains import DomainSet, DomainTask
from tlcore.data.ratings import RatingSet, RatingTask
from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.features.registry import FEATURES, feature_parameters
from tlcore.home import MEMORY_MEGABYTES, memory_megabytes
from tlcore.methods.lookup import find_method, is_method
from tlcore.parameters import Parameter, check_names, check_values

OWN = "own"  # the key of a user's data, which travels beside the settings
AVERAGES = "averages"  # among a run's scores, the key of the control for its likely-positive items
SEED = Parameter("Seed", "Decides the sample, the split and the start.", int, 0, 2**31 - 1)
DOMAIN_SPLIT = {
    "labels_per_class": Parameter(
        "Target labels a class", "Shown to the method, and never scored.", int, 0, 1000
    ),
    "first_class_share": Parameter(
        "Share of the first class",
        "Skews the target by dropping rows. Empty keeps them all.",
        float,
        0.02,
        0.98,
        0.1,
        choices=(None,),
    ),
}
VALUE_SPLIT = {
    "target_values": Parameter(
        "Target values",
        "True values of the target that the method sees. They are never scored.",
        int,
        0,
        10_000,
        10,
    )
}
RATING_SPLIT = {
    "unlabeled_share": Parameter(
        "Unlabelled share", "Ratings whose value is hidden, as if they were clicks.", float, 0, 0.95, 0.1
    ),
    "test_share": Parameter("Test share", "Ratings held out to measure the error.", float, 0, 0.95, 0.1),
    "fold": Parameter("Fold", "The folds of one seed test different ratings.", int, 0, 99),
    "split_by": Parameter(
        "Split by", "By time, the test is each user's latest ratings.", choices=("chance", "time")
    ),
    "top": Parameter("N · list length", "The items in each user's list.", int, 1, 100, 5),
}

Data = DomainSet | RatingSet
Task = DomainTask | RatingTask


@dataclass(frozen=True)
class RunSettings:
    data: str  # a key of the catalog, or OWN
    method: str  # a key of the registry
    parameters: Mapping[str, Any] = field(default_factory=dict)  # of the method
    data_options: Mapping[str, Any] = field(default_factory=dict)
    split: Mapping[str, Any] = field(default_factory=dict)  # see the `split` of its kind of task
    target: str | None = None
    sources: tuple[str, ...] | None = None
    seed: int = 0
    against: tuple[str, ...] = ()  # further methods to fit on the same task
    given_labels: tuple[tuple[int, str], ...] = ()  # a user's labels, by place among the target's rows

    @property
    def key(self) -> str:
        return json.dumps(self.to_json(), sort_keys=True)

    def to_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))

    def flat(self) -> dict[str, Any]:
        """Each setting under its own name, as a page's URL has them."""
        named = {name: getattr(self, name) for name in ("data", "method", "target", "sources", "against")}
        chosen = {name: value for name, value in named.items() if value}
        return {**chosen, **self.data_options, **self.split, **self.parameters, "seed": self.seed}


def method_title(method: str) -> str:
    """A saved run may name a method that is no longer registered."""
    return find_method(method).title if is_method(method) else {AVERAGES: "Averages only"}.get(method, method)


def build_model(settings: RunSettings, target: str | None = None) -> Any:
    method = find_method(settings.method)
    check_names(method.title, settings.parameters, method.parameters)
    check_values(method.parameters, settings.parameters)
    place = {} if target is None else {"target": target}
    return method.build(**settings.parameters, **place, random_state=settings.seed)


def data_options(data: str) -> Mapping[str, Parameter]:
    """Describe the options of a built-in set, or else those of a user's own."""
    return DATASETS[data].options if data in DATASETS else feature_parameters(*FEATURES)


def load_data(settings: RunSettings, user_data: Data | None = None) -> Data:
    SEED.check("seed", settings.seed)
    if settings.data != OWN:
        return load_dataset(settings.data, seed=settings.seed, **settings.data_options)
    if user_data is None:
        raise InputError("These settings are for a user's own data. Upload it on the Data page.", "data")
    check_names("Your data", settings.data_options, data_options(OWN))
    return (
        user_data.with_features(**settings.data_options)
        if settings.data_options and isinstance(user_data, DomainSet)
        else user_data
    )


@dataclass(frozen=True)
class Budget:
    memory_megabytes: int
    sweep_cells: int

    def check_memory(self, settings: RunSettings, task: Task, factor: float = 1) -> None:
        """With a `factor`, the task is a sample of one that has so many times its rows."""
        allowed = memory_megabytes(self.memory_megabytes)
        model = build_model(settings)
        size = cast(Any, task.size())
        needed = model.memory_bytes(size if factor == 1 else size.times(factor))
        if needed > allowed * MEGABYTE:
            raise InputError(
                f"This run would need about {needed / MEGABYTE:,.0f} MB, and the budget is {allowed:,} MB. "
                f"{model.MEMORY_REMEDY}{', or raise TLCORE_MEMORY_MB' if self == ALONE else ''}."
            )


ALONE = Budget(MEMORY_MEGABYTES, 100_000)

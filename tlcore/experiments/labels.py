"""A run's settings for readers: all of them, and each under the label of its control."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tlcore.data.catalog import DATASETS
from tlcore.experiments.runner import KINDS
from tlcore.experiments.settings import RunSettings
from tlcore.features.registry import FEATURES, feature_parameters
from tlcore.methods.lookup import find_method, is_method
from tlcore.parameters import Parameter


class Labels(dict[str, str]):
    """By code name. They depend on the methods and the data: `shift` is not the same in all."""

    def __init__(self, methods: Iterable[str], data: Iterable[str]) -> None:
        described: list[Mapping[str, Parameter]] = [kind.split for kind in KINDS.values()]
        described.append(feature_parameters(*FEATURES))
        # A saved run may name a method or a set that is no longer registered.
        described += [find_method(each).parameters for each in methods if is_method(each)]
        described += [DATASETS[key].options for key in data if key in DATASETS]
        super().__init__({name: each.label for group in described for name, each in group.items()})

    @classmethod
    def of(cls, *runs: RunSettings) -> "Labels":
        return cls({each.method for each in runs}, {each.data for each in runs})

    def __missing__(self, name: str) -> str:
        return name.replace("_", " ").capitalize()


def with_labels_for_names(message: str, labels: dict[str, str], subject: str | None = None) -> str:
    """A name without an underscore may be an ordinary word, so it is replaced only as the `subject`."""

    def label(word: re.Match[str]) -> str:
        is_name = "_" in word[0] or (word[0] == subject and word.start() == 0)
        return f"“{labels[word[0]]}”" if is_name and word[0] in labels else word[0]

    return re.sub(r"\w+", label, message)


def every_setting(settings: RunSettings) -> dict[str, Any]:
    """With the method's defaults filled in, so that a setting left alone can be told from a changed one."""
    defaults = find_method(settings.method).defaults if is_method(settings.method) else {}
    return settings.flat() | {name: settings.parameters.get(name, value) for name, value in defaults.items()}

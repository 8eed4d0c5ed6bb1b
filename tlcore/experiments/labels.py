"""A run's settings for readers: all of them, and each under the label of its control."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tlcore.experiments.run import DomainFacts, Facts
from tlcore.experiments.runner import KINDS
from tlcore.experiments.settings import OWN, RunSettings, data_options, method_title
from tlcore.methods.lookup import find_method, is_method
from tlcore.methods.shared.goals import GOAL_TITLES

# The choices whose code names would say nothing to a reader.
PLAIN_CHOICES = {
    "normalization": {"rows": "by word (rows, Eq. 20)", "columns": "by concept (columns, constraint 6)"},
    "goal": GOAL_TITLES,
}


class Labels(dict[str, str]):
    """The settings' labels by code name, which depend on the methods and the data, as that of `shift`."""

    def __init__(self, methods: Iterable[str], data: Iterable[str]) -> None:
        described = [kind.split for kind in KINDS.values()]
        described.append(data_options(OWN))
        # A saved run may name a method or a set that is no longer registered.
        described += [find_method(each).parameters for each in methods if is_method(each)]
        described += map(data_options, data)
        super().__init__({name: each.label for group in described for name, each in group.items()})

    @classmethod
    def of(cls, *runs: RunSettings) -> "Labels":
        return cls({each.method for each in runs}, {each.data for each in runs})

    def __missing__(self, name: str) -> str:
        return name.replace("_", " ").capitalize()


def with_labels_for_names(message: str, labels: dict[str, str], subject: str | None = None) -> str:
    """Put labels in a message. A name without an underscore may be a word, and counts only as `subject`."""

    def label(word: re.Match[str]) -> str:
        is_name = "_" in word[0] or (word[0] == subject and word.start() == 0)
        return f"“{labels[word[0]]}”" if is_name and word[0] in labels else word[0]

    return re.sub(r"\w+", label, message)


def every_setting(settings: RunSettings) -> dict[str, Any]:
    """List a run's settings with the method's defaults, which tell one left alone from a changed one."""
    defaults = find_method(settings.method).defaults if is_method(settings.method) else {}
    return settings.flat() | {name: settings.parameters.get(name, value) for name, value in defaults.items()}


def shown_value(value: Any, name: str = "") -> str:
    """Put the value of the setting `name` in words."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {shown_value(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return f"({', '.join(map(shown_value, value))})"
    return "none" if value is None else PLAIN_CHOICES.get(name, {}).get(str(value), str(value))


def describe(settings: RunSettings, facts: Facts) -> str:
    """Say in one line what made a run. Settings at their defaults are left out."""
    data = facts.data or settings.data
    if facts.synthetic and "synthetic" not in data.lower():
        data += " (synthetic)"
    parts = [f"{method_title(settings.method)} on {data}"]
    if isinstance(facts, DomainFacts) and facts.sources:
        parts.append(f"from {', '.join(facts.sources)} to {facts.target}")
    values = {**settings.data_options, **settings.split, **settings.parameters, "seed": settings.seed}
    parts += labelled_values(values, settings)
    if settings.given_labels:
        parts.append(f"{len(settings.given_labels)} of your labels")
    return "; ".join(parts)


def labelled_values(values: Mapping[str, Any], settings: RunSettings) -> list[str]:
    labels = Labels.of(settings)
    return [
        f"{labels[name]}: {shown_value(value, name)}"
        for name, value in values.items()
        if name not in ("groups", "trace")
    ]

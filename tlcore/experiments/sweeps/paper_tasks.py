"""The tasks of the papers' experiments."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from tlcore.data.builtin.newsgroups import domain_names, paper_tasks
from tlcore.experiments.sweeps.sweep import Case

OFFICES = ("amazon", "caltech10", "dslr", "webcam")
TRAINED_ON = "trained_on"
WHOLE = "power set"


def each_as_target(data: str, domains: Sequence[str], **settings: Any) -> list[Case]:
    return [_case(data, target, domains, settings) for target in domains]


def newsgroup_tasks() -> list[Case]:
    return [
        _case("newsgroups", target, domain_names(groups), {"groups": groups})
        for groups, target in paper_tasks()
    ]


def with_two_sources(tasks: Sequence[Case]) -> list[Case]:
    return [
        _case(task.data, str(task.target), pair, task.settings)
        for task in tasks
        for pair in combinations(task.sources or (), 2)
    ]


def with_each_subset(tasks: Sequence[Case]) -> list[Case]:
    """Give each task whole, then on each subset alone. All keep the whole task's words and baseline."""
    cases = []
    for task in tasks:
        sources = task.sources or ()
        cases.append(replace(task, labels={TRAINED_ON: WHOLE}))
        for size in range(1, len(sources) + 1):
            for subset in combinations(sources, size):
                trained_on = f"{size} sources merged" if size > 1 else "1 source"
                settings = {**task.settings, "subsets": [subset]}
                name = f"{task.name}, on {' + '.join(subset)}"
                cases.append(replace(task, settings=settings, name=name, labels={TRAINED_ON: trained_on}))
    return cases


def some(tasks: Sequence[Case], count: int) -> list[Case]:
    """Take a fixed sample. The stride shares no factor with 96 or 288, so it meets every pairing."""
    return [tasks[place] for place in sorted(step * 37 % len(tasks) for step in range(count))]


def _case(data: str, target: str, domains: Sequence[str], settings: Any) -> Case:
    sources = tuple(name for name in domains if name != target)
    return Case(data, target, sources, settings, f"{target} from {' + '.join(sources)}")

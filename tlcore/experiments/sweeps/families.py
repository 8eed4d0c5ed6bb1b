"""The papers' families of tasks, which a sweep file can name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from tlcore.data.builtin.digits import TURNS
from tlcore.data.builtin.newsgroups import REC, SCI, domain_names, paper_tasks
from tlcore.data.builtin.sentiment import PRODUCTS
from tlcore.experiments.sweeps.sweep import Case, Settings

OFFICES = ("amazon", "caltech10", "dslr", "webcam")
TRAINED_ON = "trained_on"
WHOLE = "power set"


def each_as_target(data: str, domains: Sequence[str]) -> list[Case]:
    return [_case(data, target, domains, {}) for target in domains]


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


def _case(data: str, target: str, domains: Sequence[str], settings: Settings) -> Case:
    sources = tuple(name for name in domains if name != target)
    return Case(data, target, sources, settings, f"{target} from {' + '.join(sources)}")


NEWSGROUPS = [
    _case("newsgroups", target, domain_names(groups), {"groups": groups}) for groups, target in paper_tasks()
]
SENTIMENT = each_as_target("sentiment", PRODUCTS)
FAMILIES = {
    "newsgroups": NEWSGROUPS,
    "newsgroups-two-sources": with_two_sources(NEWSGROUPS),
    "rec-sci": each_as_target("newsgroups", domain_names((REC, SCI))),
    "sentiment": SENTIMENT,
    "sentiment-two-sources": with_two_sources(SENTIMENT),
    "office-pictures": each_as_target("office-pictures", OFFICES),
    "office-surf": each_as_target("office-surf", OFFICES),
    "digits": each_as_target("digits", list(TURNS)),
}

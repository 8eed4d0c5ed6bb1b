"""What a source with shuffled labels costs AutoTransfer, and what PSF-MSTL's contributions say of it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tests.benchmarks.measure import check, table
from tests.benchmarks.safety_tasks import accuracy, fit, some_of_the_papers
from tlcore import PSFMSTL
from tlcore.data.builtin.newsgroups import load_newsgroups
from tlcore.data.builtin.sentiment import load_sentiment
from tlcore.data.domains import make_task
from tlcore.methods.contributions import estimated_worth, shapley_values
from tlcore.methods.psf.subsets import choose_subsets

SHUFFLED = "shuffled"


def with_shuffled_source(data, target, seed):
    """The task without and with a fourth source: a quarter of each source's rows, their labels shuffled."""
    random = np.random.default_rng(seed)
    moved = np.flatnonzero((data.domains != target) & (random.random(len(data.labels)) < 0.25))
    labels, domains = data.labels.copy(), data.domains.copy()
    labels[moved], domains[moved] = random.permutation(labels[moved]), SHUFFLED
    spoiled = replace(data, labels=labels, domains=domains)
    sources = [name for name in data.domain_names if name != target]
    return make_task(spoiled, target, sources), make_task(spoiled, target)


def shuffled_rec_sci(seed=0):
    for index, (groups, target) in enumerate(some_of_the_papers(12)):
        yield with_shuffled_source(load_newsgroups(groups=groups, per_group=267, seed=seed), target, index)


def shuffled_sentiment(seeds=(0, 3)):
    for seed in seeds:
        data = load_sentiment(per_class=267, seed=seed)
        for index, target in enumerate(data.domain_names):
            yield with_shuffled_source(data, target, 4 * seed + index)


def contributions(task):
    """Shapley values from true accuracy and from the estimate, with each subset trained alone."""
    data, labels = task.data, {}
    for subset in choose_subsets(task.sources, "power set", None):
        labels[subset] = fit(task, PSFMSTL(subsets=[subset])).transduction_[task.target_rows]
    true = {subset: np.mean(each == task.truth) for subset, each in labels.items()}
    estimated = estimated_worth(data.X, data.labels, data.domains, task.target, labels)
    return [pd.Series(shapley_values(task.sources, worth, 0.5)) for worth in (true, estimated)]


def shuffled_source(name, pairs):
    costs, values = [], []
    for clean, spoiled in pairs:
        costs.append(accuracy(fit(clean), clean) - accuracy(fit(spoiled), spoiled))
        values.append(contributions(spoiled))
    check(f"{name}: points that it costs AutoTransfer [under 2]", f"{np.mean(costs):.2f}", np.mean(costs) < 2)
    row = {"points that AutoTransfer loses": np.mean(costs)}
    for kind, each in zip(["true", "estimated"], zip(*values, strict=True), strict=True):
        lowest = sum(shares.idxmin() == SHUFFLED for shares in each)
        check(f"{name}: its {kind} contribution is the lowest [always]", lowest, lowest == len(each))
        row[f"its {kind} contribution is the lowest"] = f"{lowest} of {len(each)} tasks"
    return row


def main():
    families = {"newsgroups": shuffled_rec_sci(), "Sentiment": shuffled_sentiment()}
    rows = {name: shuffled_source(name, pairs) for name, pairs in families.items()}
    table(pd.DataFrame.from_dict(rows, orient="index").rename_axis("with a shuffled source"))

"""DAM against its rivals, and its memory and time on generated rows."""

import time

import numpy as np
import pandas as pd

from tests.benchmarks.measure import best_time, check, in_fresh_process, report, table
from tests.benchmarks.studies import study
from tlcore.data.domains import make_task
from tlcore.data.toy import make_toy
from tlcore.methods.registry import METHODS

PAPER_SOURCES, PAPER_TARGET, PAPER_FEATURES = (11_025, 8_905, 9_322, 10_896, 6_481), 15_272, 346


def office():
    means = study("dam-methods", repeats=3).table().groupby("method").mean(numeric_only=True)
    shown = pd.DataFrame(
        {
            "mean AP": 100 * means["mean_ap"],
            "accuracy": 100 * means["accuracy"],
            "support vectors a class": means["support_vectors"].round().astype("Int64"),
        }
    )
    table(shown.sort_values("mean AP", ascending=False).rename(lambda key: METHODS[key].title))
    ratio = float(means["support_vectors"]["a-svm"] / means["support_vectors"]["dam-50"])
    check("A-SVM's support vectors over DAM_50's (at least 20)", f"{ratio:.0f}x", ratio >= 20)


def toy_accuracy(key, flipped, seed):
    task = make_task(make_toy(flipped=flipped, seed=seed))
    model = METHODS[key].build(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)
    return 100 * np.mean(model.transduction_[task.target_rows] == task.truth)


def toy():
    rows = {
        name: {
            METHODS[key].title: np.mean([toy_accuracy(key, flipped, seed) for seed in range(5)])
            for key in ("dam", "svm-pooled")
        }
        for name, flipped in {"as they are": None, "with the nearest one's labels flipped": "near"}.items()
    }
    table(pd.DataFrame(rows).T.rename_axis("accuracy, %, with the sources"))


def fit_generated(source_sizes, target_size, n_classes, form):
    random, sizes = np.random.default_rng(0), [*source_sizes, target_size]
    domains = np.repeat(np.arange(len(sizes)), sizes)
    y = random.integers(n_classes, size=len(domains)).astype(float)
    X = random.normal(size=(len(domains), PAPER_FEATURES))
    X += random.normal(0, 0.15, (n_classes, PAPER_FEATURES))[y.astype(int)]
    X += random.normal(0, 0.1, (len(sizes), PAPER_FEATURES))[domains]
    y[sum(source_sizes) + 10 * n_classes :] = np.nan
    model = METHODS["dam"].build(target=len(source_sizes), form=form)
    return best_time(lambda: model.fit(X, y, domains), 1, time.process_time)


def size(label, *arguments):
    seconds, megabytes = in_fresh_process(fit_generated, *arguments)
    check(f"{label} (under 1 GB)", f"{megabytes:.0f} MB", megabytes < 1000)
    report(label, f"{seconds:.0f} s, {megabytes:.0f} MB")


def main():
    office()
    toy()
    for form in ("sparse", "dense"):
        size(f"A {form} fit of 6,000 source and 4,000 target rows in 5 classes", (2000,) * 3, 4000, 5, form)
    size(
        "A sparse fit of the paper's size: 61,901 rows in 2 classes", PAPER_SOURCES, PAPER_TARGET, 2, "sparse"
    )

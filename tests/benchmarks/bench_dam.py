"""DAM against its rivals, in %, and its memory and time on generated rows of 346 features.

Office-Caltech10 is `tlcore experiment dam-methods --repeats 3`: SURF features and 3 target labels a class, as
the mean over the four targets. Scores are on the rows whose labels were not given. A-SVM has the same source
classifiers as DAM_50.
"""

import time

import numpy as np
import pandas as pd

from tests.benchmarks.measure import in_fresh_process, report, table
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
            "labelling the target, ms": (1000 * means["predict_seconds"]).round().astype("Int64"),
        }
    )
    table(shown.sort_values("mean AP", ascending=False).rename(lambda key: METHODS[key].title))
    ratio = float(means["support_vectors"]["a-svm"] / means["support_vectors"]["dam-50"])
    report("A-SVM's support vectors over DAM_50's (at least 20)", f"{ratio:.0f}x", ratio >= 20)


def toy_accuracy(key, flipped, seed):
    task = make_task(make_toy(flipped=flipped, seed=seed))
    model = METHODS[key].build(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)
    return 100 * np.mean(model.transduction_[task.target_rows] == task.truth)


def toy():
    print("Accuracy on the two moons, with no target labels, over five seeds:")
    rows = {
        name: {
            METHODS[key].title: np.mean([toy_accuracy(key, flipped, seed) for seed in range(5)])
            for key in ("dam", "svm-pooled")
        }
        for name, flipped in {"as they are": None, "the nearest one's labels flipped": "near"}.items()
    }
    table(pd.DataFrame(rows).T.rename_axis("sources"))


def fit_generated(source_sizes, target_size, n_classes, form):
    """Seconds in all, and the longest time between two steps."""
    random, sizes = np.random.default_rng(0), [*source_sizes, target_size]
    domains = np.repeat(np.arange(len(sizes)), sizes)
    y = random.integers(n_classes, size=len(domains)).astype(float)
    X = random.normal(size=(len(domains), PAPER_FEATURES))
    X += random.normal(0, 0.15, (n_classes, PAPER_FEATURES))[y.astype(int)]
    X += random.normal(0, 0.1, (len(sizes), PAPER_FEATURES))[domains]
    y[sum(source_sizes) + 10 * n_classes :] = np.nan
    model = METHODS["dam"].build(target=len(source_sizes), form=form)
    times = [time.perf_counter(), *(time.perf_counter() for _ in model.iter_fit(X, y, domains))]
    return times[-1] - times[0], np.diff(times).max()


def size(label, *arguments):
    (seconds, wait), megabytes = in_fresh_process(fit_generated, *arguments)
    report(f"{label} (under 1 GB)", f"{megabytes:.0f} MB", megabytes < 1000)
    report("Its fit / longest wait between steps", f"{seconds:.1f} s / {wait:.2f} s")


def main():
    office()
    toy()
    for form in ("sparse", "dense"):
        size(f"4,000 target rows, 3 x 2,000 source rows, 5 classes, {form}", (2000,) * 3, 4000, 5, form)
    size("The paper's 61,901 rows, 2 classes", PAPER_SOURCES, PAPER_TARGET, 2, "sparse")

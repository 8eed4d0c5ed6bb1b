"""AutoTransfer with its defaults and no target label, beside pooled regression on the same features.

The targets are checked twice: on the families that were set aside, and then on all.
"""

import numpy as np
import pandas as pd

from tests.benchmarks.measure import check, report, table
from tests.benchmarks.safety_tasks import DESIGNED_ON, EMBEDDINGS, SET_ASIDE, accuracy, fit, judge_estimate
from tlcore.cli.download import DEFAULTS
from tlcore.features.pretrained.hub import is_at_hand

GOALS = {
    "rec/sci": 97,
    "reviews.csv, words": 82.5,
    "uci-sentences, embeddings": 95.5,
}
REVIEWED = 50  # rows
REFITTED = {
    "rec/sci",
    "Sentiment",
    "digits",
    "wine",
    "one source",
    "uci-sentences, embeddings",
    "image segments",
}


def calibration_error(confidence, is_right):
    bins = np.minimum(10 * confidence, 9).astype(int)
    return 100 * np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins)


def errors_removed(task, before, rows):
    """By labelling those rows and refitting."""
    labels = task.data.labels.copy()
    labels[rows] = task.truth[np.searchsorted(task.target_rows, rows)]
    return (accuracy(fit(task, labels=labels), task) - before) * len(task.truth) / 100


def measure(task, with_refits):
    model = fit(task)
    right = accuracy(model, task)
    is_right, queue = model.transduction_[task.target_rows] == task.truth, model.to_review(REVIEWED)
    row = {
        "no transfer": accuracy(fit(task, "pooled-lr"), task),
        "AutoTransfer": right,
        **judge_estimate(model, right),
        "calibration": calibration_error(model.target_scores_.max(axis=1), is_right),
        "wrong in queue": np.sum(~is_right[np.searchsorted(task.target_rows, queue)]),
        "wrong at random": len(queue) * np.mean(~is_right),
    }
    if row["withheld"]:  # and so is the confidence
        row["calibration"] = np.nan
    if with_refits:
        drawn = np.random.default_rng(0).permutation(task.target_rows)[:REVIEWED]
        row |= {
            "by review": errors_removed(task, right, queue),
            "at random": errors_removed(task, right, drawn),
        }
    return row | {"gain": right - row["no transfer"]}


def measure_family(name, load):
    rows = [measure(task, name in REFITTED and turn < 2) for turn, task in enumerate(load())]
    return pd.DataFrame(rows).assign(family=name)


def show(tasks):
    families = tasks.groupby("family", sort=False)
    means = families[["no transfer", "AutoTransfer", "held", "width"]].mean()
    means.insert(0, "tasks", families.size())
    means.insert(3, "worst gain", families["gain"].min())
    table(means.rename(index={name: f"{name} (set aside)" for name in SET_ASIDE}))
    hurt = tasks["gain"] < -2 - 1e-9
    mean = tasks.mean(numeric_only=True)
    report("Tasks that lose over 2 points", f"{hurt.sum()} of {len(hurt)}")
    report("Tasks whose estimate is withheld", f"{mean['withheld']:.0f}%")
    report("Of the others, those whose range holds the truth", f"{mean['held']:.0f}%")
    report("Their best guess is off by", f"{mean['off by']:.1f} points")
    report("Calibration error of the confidence", f"{mean['calibration']:.1f} points")
    found = f"{mean['wrong in queue']:.1f} / {mean['wrong at random']:.1f}"
    report(f"Errors among {REVIEWED} rows to review / among random ones", found)
    removed = f"{mean['by review']:.1f} / {mean['at random']:.1f}"
    report(f"Errors removed by labelling them and refitting, on {tasks['by review'].count()} tasks", removed)


def judge(tasks):
    worst_family, hurt = tasks.groupby("family")["gain"].mean().min(), tasks["gain"] < -2 - 1e-9
    check("The worst family's mean gain [at least -0.5]", f"{worst_family:+.1f}", worst_family >= -0.5)
    check("Tasks over 2 points under [at most 2%]", f"{hurt.sum()} of {len(hurt)}", hurt.mean() <= 0.02)
    check("The worst task's gain [at least -5]", f"{tasks['gain'].min():+.1f}", tasks["gain"].min() >= -5)
    mean = tasks.mean(numeric_only=True)
    check("The estimate is off by [at most 4]", f"{mean['off by']:.1f}", mean["off by"] <= 4)
    check("Ranges that hold the truth [at least 80]", f"{mean['held']:.0f}", mean["held"] >= 80)
    check("Their mean width [at most 15]", f"{mean['width']:.1f}", mean["width"] <= 15)
    check("Calibration error [at most 5]", f"{mean['calibration']:.1f}", mean["calibration"] <= 5)
    judge_review(tasks, f"Errors among {REVIEWED} rows to review", "wrong in queue", "wrong at random")


def judge_review(tasks, label, picked, drawn):
    ratio = tasks[picked].sum() / tasks[drawn].sum()
    check(f"{label}, over those of random rows [at least 1.5]", f"{ratio:.2f}", ratio >= 1.5)


def summarise(designed_on, set_aside):
    show(pd.concat([designed_on, set_aside]))
    means = designed_on.groupby("family")["AutoTransfer"].mean()
    for name in filter(means.__contains__, GOALS):
        check(f"{name} [at least {GOALS[name]}]", f"{means[name]:.2f}", means[name] >= GOALS[name])
    adult = designed_on[designed_on["family"] == "Adult"]["AutoTransfer"].iloc[0]
    check("Adult, from its training file to its test file [at least 84]", f"{adult:.2f}", adult >= 84)
    judge(set_aside)
    judge(pd.concat([designed_on, set_aside]))
    judge_review(designed_on, "Errors removed by a review and a refit", "by review", "at random")


def main():
    if not all(map(is_at_hand, DEFAULTS)):
        raise FileNotFoundError(
            "The encoders are missing: install the extra models, and run tlcore download."
        )
    parts = (DESIGNED_ON | EMBEDDINGS, SET_ASIDE)
    summarise(*(pd.concat(measure_family(*family) for family in part.items()) for part in parts))

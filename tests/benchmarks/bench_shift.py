"""The shift report on seven real tables, each cut into random halves, with and without a planted shift.

Two random columns are moved: a number by half a standard deviation, a category in a fifth of the rows.
Under label shift the sources are even and the target is 87:13. Times are the processor's, on one thread.
"""

import os
import time
import tracemalloc
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import best_time, check, report
from tests.benchmarks.planted_shifts import TARGET, halves, label_shift, moved_columns, tables
from tlcore import shift_report

TRIALS = 6  # of each table
SEED = 1  # the report was designed on another draw
RANKED = "Trials in which the moved columns rank first"
FALSE_ALARM = "Random halves that are called shifted"
NAMED = "Label shifts that are called so"
SHARE_ERROR = "Error of their estimated class shares: mean / largest"


def trial(name, random):
    columns, labels, domains, moved = moved_columns(name, random)
    planted = shift_report(columns, labels, domains, target=TARGET)
    columns, _, domains = halves(name, random)
    unmoved = shift_report(columns, None, domains, target=TARGET)
    columns, labels, domains = label_shift(name, random)
    skewed = shift_report(columns, labels, domains, target=TARGET)
    true_shares = pd.Series(labels[domains == TARGET]).value_counts(normalize=True)
    return {
        RANKED: 100.0 * (set(planted.columns["column"][: len(moved)]) == moved),
        FALSE_ALARM: 100.0 * unmoved.shifted,
        SHARE_ERROR: 100 * (skewed.class_shares - true_shares).abs().max() if skewed.shares else np.nan,
        NAMED: 100.0 * (skewed.kind == "label"),
    }


def seconds(rows, random):
    """Three sources and a target, with 40 numbers and 10 categories, of which one number has moved."""
    columns = pd.DataFrame(random.normal(size=(rows, 40))).add_prefix("number ")
    for number in range(10):
        columns[f"category {number}"] = random.choice(list("abcdef"), rows)
    labels = np.where(columns["number 0"] + random.normal(size=rows) > 0, "yes", "no")
    domains = np.resize(["a", "b", "c", TARGET], rows)
    columns["number 1"] += domains == TARGET
    return best_time(lambda: shift_report(columns, labels, domains, target=TARGET), 2, time.process_time)


def categories(rows, columns, random):
    return (
        pd.DataFrame(random.choice(list("abcde"), (rows, columns))).add_prefix("category ").astype("category")
    )


def megabytes_under(budget, random):
    columns = categories(24_000, 200, random)
    domains = np.resize(["a", TARGET], len(columns))
    tracemalloc.start()
    with patch.dict(os.environ, TLCORE_MEMORY_MB=str(budget)):
        shift_report(columns, random.choice(["yes", "no"], len(columns)), domains, target=TARGET)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main():
    random = np.random.default_rng(SEED)
    with threadpool_limits(1):
        trials = pd.DataFrame([trial(name, random) for name, _ in product(tables(), range(TRIALS))])
        small, large = seconds(20_000, random), seconds(200_000, random)
        peak = megabytes_under(500, random)
    for name in (RANKED, FALSE_ALARM, NAMED):
        report(name, f"{trials[name].mean():.0f}% of {len(trials)}")
    ranked, alarms, errors = trials[RANKED].mean(), trials[FALSE_ALARM].mean(), trials[SHARE_ERROR].dropna()
    check(
        f"The moved columns rank first, of {len(trials)} trials [90% or more]", f"{ranked:.0f}%", ranked >= 90
    )
    check("Random halves are called shifted [at most 10%]", f"{alarms:.0f}%", alarms <= 10)
    check(
        "Mean error of the shares under label shift [at most 3 points]",
        f"{errors.mean():.1f}",
        errors.mean() <= 3,
    )
    report(SHARE_ERROR, f"{errors.mean():.1f} / {errors.max():.1f} points")
    report("20,000 / 200,000 rows of 50 columns", f"{small:.1f} s / {large:.1f} s")
    check("Seconds on 20,000 rows of 50 columns [under 3]", f"{small:.2f}", small < 3)
    check("Time on ten times the rows, over that [at most 10]", f"{large / small:.1f}", large <= 10 * small)
    check("Peak on 24,000 rows of 200 categories, under a budget of 500 MB", f"{peak:.0f} MB", peak < 500)

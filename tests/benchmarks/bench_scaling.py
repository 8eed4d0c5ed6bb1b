"""Time and memory of default fits as generated input grows tenfold, each in a process of its own.

Documents have 100 words, in three sources and a target, and the vocabulary has its default cap of 20,000.
Ratings come with as many unlabelled pairs, 100 of each a user, on 10,000 items.
"""

import time

import numpy as np
import pandas as pd

from tests.benchmarks.measure import best_time, check, in_fresh_process, report
from tlcore import PSFMSTL, SelfTransferLearning
from tlcore.data.domains import DomainSet, make_task
from tlcore.features.table import TableFeatures

N_WORDS, DOCUMENT_LENGTH = 50_000, 100
N_ITEMS, RATINGS_A_USER = 10_000, 100


def documents(n):
    """Four domains of words that follow Zipf's law. A fifth of a document's words tell its class."""
    random, rows = np.random.default_rng(0), np.repeat(np.arange(n, dtype=np.int32), DOCUMENT_LENGTH)
    words = (N_WORDS ** random.random(len(rows))).astype(np.int32)
    words = np.where(random.random(len(rows)) < 0.2, words // 2 * 2 + rows % 2, words)
    names = np.array([f"w{number}" for number in range(N_WORDS)], dtype=object)
    texts = pd.DataFrame({"text": [" ".join(names[each]) for each in words.reshape(n, -1)]})
    labels, domains = np.resize(["no", "yes"], n), np.repeat(list("abcd"), n // 4)
    features = TableFeatures(kinds={"text": "text"})  # unasked, words like w17 would be taken for codes
    return DomainSet("", texts, labels.astype(object), domains.astype(object), texts, features)


def feedback(n):
    """n ratings and n other, unlabelled pairs, in no order."""
    random, n_users = np.random.default_rng(0), n // RATINGS_A_USER
    # Gaps that sum to less than N_ITEMS keep a user's items distinct.
    gaps = random.integers(1, N_ITEMS // (2 * RATINGS_A_USER), (n_users, 2 * RATINGS_A_USER))
    items = (gaps.cumsum(axis=1) + random.integers(N_ITEMS, size=(n_users, 1))) % N_ITEMS
    order = random.permutation(n)
    ratings, unlabeled = (
        pd.DataFrame({"user": order // RATINGS_A_USER, "item": half.ravel()[order]})
        for half in (items[:, ::2], items[:, 1::2])
    )
    taste = np.sin(ratings["user"]) * np.sin(ratings["item"])
    ratings["rating"] = (3 + 1.5 * taste + random.normal(0, 0.7, n)).round().clip(1, 5)
    return ratings, unlabeled


def time_psf(n, repeats):
    def fit(data):
        task = make_task(data)
        PSFMSTL(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)

    fit(documents(100))  # loads the kernels
    data = documents(n)
    return best_time(lambda: fit(data), repeats, time.process_time)


def time_stl(n, repeats):
    SelfTransferLearning(n_epochs=1).fit(*feedback(1000))  # loads the kernels
    tables = feedback(n)
    return best_time(lambda: SelfTransferLearning().fit(*tables), repeats, time.process_time)


def grow(name, unit, function, small, repeats):
    results = []
    for n in (small, 10 * small):
        seconds, peak = in_fresh_process(function, n, repeats)
        report(f"{name}, {n:,} {unit}", f"{seconds:.0f} s, {peak:,.0f} MB")
        results.append([seconds, peak])
    for what, growth in zip(["time", "memory"], np.divide(*results[::-1]).tolist(), strict=True):
        check(f"{name}: growth of {what} (at most 10)", f"{growth:.1f}x", growth <= 10)
    check(f"{name}: the larger fit's memory (under 3 GB)", f"{peak / 1024:.1f} GB", peak < 3 * 1024)


def main():
    grow("PSF-MSTL", "documents", time_psf, 10_000, repeats=2)
    grow("sTL", "ratings", time_stl, 1_000_000, repeats=1)

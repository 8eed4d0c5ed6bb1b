"""Small seeded problems for the tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # None on the target's rows, but for the first `target_labels` of each class
    domains: np.ndarray  # "s0", "s1", ... and "target"
    truth: np.ndarray


def count_domains(seed=0, n_sources=3, n_classes=2, rows=30, n_words=40, target_labels=0):
    """Word counts in which each class has its own profile, which each domain bends."""
    random = np.random.default_rng(seed)
    profiles = random.dirichlet(np.full(n_words, 0.5), n_classes)
    names = [f"s{source}" for source in range(n_sources)] + ["target"]
    truth = np.tile(np.arange(rows) % n_classes, len(names))
    bent = np.concatenate(
        [0.7 * profiles[truth[:rows]] + 0.3 * random.dirichlet(np.ones(n_words)) for _ in names]
    )
    y = truth.astype(object)
    y[n_sources * rows + target_labels * n_classes :] = None
    return Sample(random.poisson(40 * bent).astype(float), y, np.repeat(names, rows), truth)


def feedback():
    random = np.random.default_rng(7)
    pairs = pd.DataFrame({"user": np.repeat(np.arange(20), 12), "item": random.integers(0, 25, 240)})
    pairs = pairs.drop_duplicates(ignore_index=True)
    ratings = pairs.assign(rating=(pairs["user"] % 2 == pairs["item"] % 2) * 3.0 + pairs["item"] % 3)
    return ratings.iloc[::2], pairs.iloc[1::2]

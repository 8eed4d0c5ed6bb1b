"""The memory that a run is estimated to need, beside what it takes, on synthetic tables of 200,000 rows.

What it takes is the peak of a process that computes the features and fits, less that of the same on 400 rows.
"""

import numpy as np
import pandas as pd

from tests.benchmarks.measure import in_fresh_process, report
from tlcore import TransferPipeline
from tlcore.methods.shared.problem import make_problem

ROWS = 200_000
TABLES = {  # columns of numbers, columns of categories, and the values of each
    "10 numbers and 5 small categories": (10, 5, 8),
    "2 numbers and 10 large categories": (2, 10, 60),
}


def estimated_megabytes(method, rows, numbers, categories, values):
    random = np.random.default_rng(0)
    y, domains = random.integers(2, size=rows), np.arange(rows) * 4 // rows
    X = pd.DataFrame(random.normal(size=(rows, numbers)) + 0.3 * y[:, None]).add_prefix("number ")
    for column in range(categories):
        X[f"category {column}"] = pd.Series(random.integers(values - 1, size=rows) + y).map("kind {}".format)
    y = np.where(domains == 3, np.nan, y)
    model = TransferPipeline(method=method, target=3).fit(X, y, domains=domains)
    size = make_problem(model.inputs_.transform(X), y, domains, 3).size
    return model.method_.memory_bytes(size) / 2**20


def main():
    for method, title in {"auto": "AutoTransfer", "pooled-lr": "No transfer"}.items():
        _, idle = in_fresh_process(estimated_megabytes, method, 400, *next(iter(TABLES.values())))
        for name, shape in TABLES.items():
            estimate, peak = in_fresh_process(estimated_megabytes, method, ROWS, *shape)
            report(f"{title}, {name}", f"{peak - idle:,.0f} MB, estimated at {estimate:,.0f}")

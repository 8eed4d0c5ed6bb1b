"""AutoTransfer's processor seconds beside those of commit 640094f, which had no trees.

Each family gives its first task, and a table's fit includes making its features. The 8,000 texts are
synthetic, in four domains. Each side is the best of two runs, on one thread.
"""

import io
import os
import pickle
import subprocess
import sys
import tarfile
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from tests.benchmarks.measure import report, table
from tests.benchmarks.page import PAGE
from tests.benchmarks.safety_tasks import CORE
from tests.benchmarks.table_tasks import TABLES, each_target
from tlcore.errors import InputError

RELEASE, ROOT = "640094f", PAGE.parents[1]
MANY = "8,000 texts in 50 classes"
TIMING = """
import pickle, sys, time
from threadpoolctl import threadpool_limits
from tlcore import TransferPipeline
tasks, seconds = pickle.load(sys.stdin.buffer), {}
for name, (target, *data) in 2 * list(tasks.items()):  # the first also loads the kernels
    start = time.process_time()
    with threadpool_limits(1):
        TransferPipeline(target=target).fit(*data)
    seconds[name] = min(time.process_time() - start, seconds.get(name, 1e9))
pickle.dump(seconds, sys.stdout.buffer)
"""


def many_classes(rows=8000, classes=50, words=12_000):
    """A text has 50 common words, 3 of its class, and 4 that its class has in that domain only."""
    random, frequency = np.random.default_rng(0), 1 / (np.arange(words) + 10)
    labels, domains = np.arange(rows) % classes, 4 * np.arange(rows) // rows
    shared, own = random.integers(words, size=(classes, 60)), random.integers(words, size=(4, classes, 30))
    drawn = np.hstack(
        [
            random.choice(words, (rows, 50), p=frequency / frequency.sum()),
            shared[labels[:, None], random.integers(60, size=(rows, 3))],
            own[domains[:, None], labels[:, None], random.integers(30, size=(rows, 4))],
        ]
    )
    counts = sparse.csr_array((np.ones(drawn.size), (np.indices(drawn.shape)[0].ravel(), drawn.ravel())))
    X = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    return 3, X, np.where(domains == 3, np.nan, labels), domains


def seconds(folder, tasks):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", TIMING],
        input=pickle.dumps(tasks),
        stdout=subprocess.PIPE,
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        check=True,
    )
    return pickle.loads(done.stdout)


def main():
    archive = subprocess.run(["git", "archive", RELEASE, "tlcore"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise InputError("Commit 640094f is not in this checkout's history.", "data")
    tables = {name: each_target(load())[0] for name, load in TABLES.items()}
    others = {name: next(iter(load())) for name, load in CORE.items()}
    tasks = {name: (t.target, t.data.raw, t.data.labels, t.data.domains) for name, t in tables.items()}
    tasks |= {name: (t.target, t.data.X, t.data.labels, t.data.domains) for name, t in others.items()}
    tasks[MANY] = many_classes()
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        times = pd.DataFrame({RELEASE: seconds(folder, tasks), "now": seconds(ROOT, tasks)})
    times["ratio"] = times["now"] / times[RELEASE]
    table(times.rename_axis("seconds"), digits=2)
    report("The highest ratio [at most 2]", f"{times['ratio'].max():.2f}", times["ratio"].max() <= 2)

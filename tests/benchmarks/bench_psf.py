"""PSF-MSTL on the paper's task: an iteration under both readings and in dense NumPy, the start, and memory.

Ours is the median iteration, objective included, in the best of five fits. The dense transcription is float64
NumPy that forms the paper's A and B in full, but only when an update has changed them. It computes no
objective, and gets the best of three iterations. Times on one thread are processor times.
"""

import os
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import best_time, check, peak_megabytes, report
from tests.oracles.psf import DensePSF, LeanPair
from tlcore import PSFMSTL, PlainPSFMSTL
from tlcore.data.builtin.newsgroups import load_newsgroups
from tlcore.data.domains import make_task

REPEATS = 5


def paper_task():
    return make_task(load_newsgroups()).data


def phases(*inputs, n_jobs=1, now=time.process_time):
    """For each data set and reading, the seconds of its start and of its median iteration, at best."""
    best = np.full((len(inputs), 2), np.inf)
    for _ in range(REPEATS):
        for times, (data, normalization) in zip(best, inputs, strict=True):
            began = now()
            model = PSFMSTL(normalization=normalization, n_jobs=n_jobs)
            steps = model.iter_fit(data.X, data.labels, data.domains)
            ends = [now() for step in steps if step.phase == "train"]
            np.minimum(times, [ends[0] - began, np.median(np.diff(ends))], out=times)
    return best.tolist()


def against_dense(data):
    load_before = os.getloadavg()[0]
    start = PSFMSTL(target=data.domains[-1], max_iter=0).fit(data.X, data.labels, data.domains)
    dense = DensePSF(start, data.X.toarray(), data.labels, data.domains, LeanPair)
    for threads in sorted({1, min(cpu_count(), len(start.subsets_))}):
        label = "1 thread" if threads == 1 else f"{threads} threads"
        now = time.process_time if threads == 1 else time.perf_counter
        if threads > 1 and load_before > 1:
            continue  # this needs idle cores
        with threadpool_limits(threads):
            slow = best_time(dense.iterate, now=now)
        with threadpool_limits(1):
            [(_, fast)] = phases((data, "columns"), n_jobs=threads, now=now)
        value = f"{1000 * fast:.1f} ms, {slow / fast:.0f} times as fast as dense NumPy"
        report(f"An iteration on {label}", value)
        check(f"{label}: times faster (at least 350)", f"{slow / fast:.0f}x", slow / fast >= 350)


def start_and_growth(data):
    copies = np.where(data.domains == data.domains[-1], 1, 10)
    rows = np.repeat(np.arange(len(copies)), copies)
    # Rows of X, and not of the posts: counting the words again would also grow the vocabulary.
    larger = SimpleNamespace(X=data.X[rows], labels=data.labels[rows], domains=data.domains[rows])
    (start, iteration), (_, printed), (_, grown) = phases(
        (data, "columns"), (data, "rows"), (larger, "columns")
    )
    ratio = printed / iteration
    check("An iteration under Eq. 20 / under constraint 6 (at most 1.2)", f"{ratio:.2f}x", ratio <= 1.2)
    value = f"{start:.2f} s / {100 * iteration:.2f} s"
    check("The start / 100 iterations (the start is cheaper)", value, start < 100 * iteration)
    growth = grown / iteration
    check("An iteration with ten times the source posts (flat: under 1.2)", f"{growth:.2f}x", growth < 1.2)


def plain_numpy(data):
    plain, fast = (
        best_time(partial(method().fit, data.X, data.labels, data.domains), now=time.process_time)
        for method in (PlainPSFMSTL, PSFMSTL)
    )
    report("A whole fit: `PSFMSTL` / `PlainPSFMSTL`", f"{fast:.1f} s / {plain:.1f} s")
    check("A whole fit: PlainPSFMSTL / PSFMSTL (at most 10)", f"{plain / fast:.1f}x", plain / fast <= 10)


def load_and_fit():
    data = paper_task()
    PSFMSTL().fit(data.X, data.labels, data.domains)


def main():
    data = paper_task()
    against_dense(data)
    with threadpool_limits(1):
        start_and_growth(data)
        plain_numpy(data)
    peak = peak_megabytes(load_and_fit)
    check("Peak memory of loading and fitting (under 600 MB)", f"{peak:.0f} MB", peak < 600)

"""Timing and memory, for ratios taken in one run; and the output, which is Markdown for the results page."""

import math
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

MISSED = []  # the targets that the running benchmark has not met


def best_time(function, repeats=3, now=time.perf_counter):
    best = math.inf
    for _ in range(repeats):
        start = now()
        function()
        best = min(best, now() - start)
    return best


def in_fresh_process(function, *arguments):
    """The result of a module-level function, and the peak resident megabytes of its process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def peak_megabytes(function, *arguments):
    return in_fresh_process(function, *arguments)[1]


def _with_peak(function, arguments):
    result = function(*arguments)
    if sys.platform == "linux":  # there, getrusage would include the peak of the parent
        return result, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def report(label, value):
    """Print one figure for the results page."""
    print(_row([label, value]), flush=True)


def check(target, value, is_met):
    """Hold a figure to a target. Targets are for developers, so they reach the terminal and not the page."""
    print(f"{'met' if is_met else 'MISSED':>6}  {target}: {value}", file=sys.stderr, flush=True)
    if not is_met:
        MISSED.append(target)


def table(frame, digits=1):
    """A DataFrame, with its index as the first columns."""
    frame = frame.reset_index()
    cells = frame.astype(object).map(lambda cell: f"{cell:.{digits}f}" if isinstance(cell, float) else cell)
    rule = ["--:" if dtype.kind in "fiu" else "---" for dtype in frame.dtypes]
    rows = [frame.columns, rule, *cells.mask(frame.isna(), "").to_numpy()]
    print("", *map(_row, rows), "", sep="\n", flush=True)


def _row(cells):
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

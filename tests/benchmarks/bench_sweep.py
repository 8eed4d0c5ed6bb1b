"""The 96 newsgroup tasks from the command line, on one worker and on two. Start-up is counted."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from joblib import cpu_count

from tests.benchmarks.measure import best_time, check, report
from tlcore.data.builtin.newsgroups import NEWSGROUPS_FILE
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings

SPEED_UP = 1.6


def timed(folder, data, *options):
    """Seconds, and the table without its timings."""
    out = Path(folder) / "table.csv"
    command = [sys.executable, "-m", "tlcore", "experiment", "psf-newsgroups", "--repeats", "1", "--out", out]
    environment = os.environ | {"TLCORE_HOME": folder, "TLCORE_DATA": str(data.parent)}
    run = partial(subprocess.run, [*command, *options], env=environment, capture_output=True, check=True)
    seconds, table = best_time(run, repeats=1), pd.read_csv(out)
    return seconds, table.drop(columns=table.filter(like="seconds").columns)


def main():
    data = NEWSGROUPS_FILE.path()
    if cpu_count() < 2:
        raise SystemExit("Two workers need two cores.")
    run_trial(
        RunSettings("synthetic-text", "psf")
    )  # compiles the kernels, which the first would else pay for
    with tempfile.TemporaryDirectory() as folder:
        one, serial = timed(folder, data, "--jobs", "1")
        two, parallel = timed(folder, data, "--jobs", "2", "--fresh")
        resumed, stored = timed(folder, data)
    report(
        f"{len(serial)} newsgroup tasks: one worker / two / all stored",
        f"{one:.0f} s / {two:.0f} s / {resumed:.0f} s",
    )
    check(f"Two workers against one (at least {SPEED_UP})", f"{one / two:.2f}x", one / two >= SPEED_UP)
    is_same = serial.equals(parallel) and serial.equals(stored)
    check("All three give the same table", "yes" if is_same else "no", is_same)


if __name__ == "__main__":
    main()

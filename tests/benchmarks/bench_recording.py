"""What it costs to record a run for the player, in processor time on one thread, and how large its file is.

A recorded run is held against the same run as a command makes it: the fit, its scores and its baselines.
The rivals and the subsets trained alone come after the result, and are in neither.
"""

import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import best_time, check, report
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.experiments.runner import build_task, run_trial
from tlcore.lab import settings_for
from tlcore.player.document import run_document
from tlcore.views import record

RUNS = {
    "PSF-MSTL on 20 Newsgroups": ("psf", "newsgroups", {}),
    "DAM on Office-Caltech10": ("dam", "office-surf", {"labels_per_class": 3}),
    "sTL on MovieLens": ("stl", "ml-latest-small", {}),
}


def recording_share(settings, data=None):
    task = build_task(settings, data)
    record(
        settings, data, task=task, last_step=2, side_fits=False
    )  # computes the features, loads the kernels
    runs = [partial(each, settings, data, task=task, side_fits=False) for each in (run_trial, record)]
    # In turns, so that a slow spell of the machine meets both.
    plain, recorded = np.min(
        [[best_time(run, 1, time.process_time) for run in runs] for _ in range(5)], axis=0
    )
    return recorded / plain - 1


def main():
    large = make_text(per_domain=20_000)
    settings = settings_for("psf", large, {"sources": large.domain_names[:2]})
    with threadpool_limits(1):
        shares = {name: recording_share(settings_for(*run)) for name, run in RUNS.items()}
        shares["PSF-MSTL on 20,000 synthetic target rows"] = recording_share(settings, large)
    for name, share in shares.items():
        check(f"Time added by recording, {name} [at most 50%]", f"{share:.0%}", share <= 0.5)
    report("Time that recording adds to a run", f"{min(shares.values()):.0%} to {max(shares.values()):.0%}")
    megabytes = len(run_document(record(settings, large, side_fits=False).run).encode()) / 2**20
    report("A saved HTML file of 20,000 target rows", f"{megabytes:.1f} MB")
    check("The saved file, with 20,000 target rows [under 10 MB]", f"{megabytes:.1f} MB", megabytes < 10)

"""PSF-MSTL: what several starts gain on synthetic text, and what a higher exponent gains on 20 Newsgroups."""

import warnings

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import check, table
from tlcore import PSFMSTL, inspect_convergence
from tlcore.data.builtin.newsgroups import load_newsgroups, paper_tasks
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.domains import make_task

SEEDS = 20
SHIFTS, JUDGED = (0.6, 0.75, 0.9), 0.75  # at that shift about one start in eight fails
EXPONENTS = (0.5, 1.0, 1.25, 1.5)


def starts(shift):
    task = make_task(make_text(shift=shift), sources=["football / astronomy"])
    each, kept = [], []
    for seed in range(SEEDS):
        model = PSFMSTL(k1=2, k2=2, n_init=4, random_state=seed)
        model.fit(task.data.X, task.data.labels, task.data.domains)
        each.append((model.restart_labels_ == task.truth).mean(axis=1))
        kept.append(each[-1][model.restarts_["kept"]].item())
    each, kept = np.array(each), np.array(kept)
    return {
        f"seeds above 95% with one start, of {SEEDS}": (each[:, 0] > 0.95).sum(),
        "with four": (kept > 0.95).sum(),
        f"starts with the classes swapped, of {each.size}": (each < 0.05).sum(),
    }


def exponents(task):
    goal = None
    for exponent in EXPONENTS:
        model = PSFMSTL(exponent=exponent)
        convergence = inspect_convergence(model, task.data.X, task.data.labels, task.data.domains)
        points = convergence.kept
        goal = goal or points[-1].objective
        reached = next((point for point in points if point.objective <= goal), None)
        yield {
            "exponent": f"{exponent:g}",
            "verdict": convergence.verdict.state,
            "iterations to match": reached.iteration if reached else np.nan,
            "accuracy, %": 100 * np.mean(model.transduction_[task.target_rows] == task.truth),
        }


def main():
    found = pd.DataFrame({f"{shift:g}": starts(shift) for shift in SHIFTS}).T.rename_axis("shift")
    table(found)
    good = found["with four"][f"{JUDGED:g}"]
    check(f"Seeds above 95% with four starts, at a shift of {JUDGED} (all {SEEDS})", good, good == SEEDS)

    tasks = [
        make_task(load_newsgroups(groups=groups), target) for groups, target in list(paper_tasks())[::32]
    ]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fits = pd.DataFrame(row for task in tasks for row in exponents(task)).groupby("exponent")
    means = fits.mean(numeric_only=True, skipna=False)
    table(means.assign(verdicts=fits["verdict"].agg(lambda states: ", ".join(sorted(set(states))))))

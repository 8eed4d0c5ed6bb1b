"""sTL on ml-latest-small beside MF and SVD++, as the mean of five folds. Times are processor times.

40% of the ratings are labelled, 40% are unlabelled pairs with the value hidden, and 20% are the test.
"""

import time

import numpy as np
import pandas as pd

from tests.benchmarks.bench_stl import movielens
from tests.benchmarks.measure import check, report, table
from tlcore import SelfTransferLearning

VARIANTS = {
    "MF": {"n_rounds": 0},
    "SVD++": {"n_rounds": 0},
    "sTL": {},
    "MF, tuned": {"n_rounds": 0, "tune": True},
    "SVD++, tuned": {"n_rounds": 0, "tune": True},
    "sTL, tuned": {"tune": True},
}


def scores(name, task):
    began = time.process_time()
    model = SelfTransferLearning(**VARIANTS[name]).fit(
        task.labelled, None if name.startswith("MF") else task.unlabeled
    )
    seconds, misses = time.process_time() - began, model.score_pairs(task.test)["score"] - task.test["rating"]
    hidden = task.hidden.assign(liked=task.hidden["rating"] > model.schedule_.r0)
    return {
        "rmse": np.sqrt(np.mean(misses**2)),
        "mae": misses.abs().mean(),
        "seconds": seconds,
        "precision": model.likely_positive_.merge(hidden)["liked"].mean(),
        "base_rate": hidden["liked"].mean(),
    }


def main():
    tasks = [movielens(fold) for fold in range(5)]
    means = {name: pd.DataFrame([scores(name, task) for task in tasks]).mean() for name in VARIANTS}
    rows = {
        name: {"RMSE": mean.rmse, "MAE": mean.mae, "a fit": f"{mean.seconds:.1f} s"}
        for name, mean in means.items()
    }
    table(pd.DataFrame.from_dict(rows, orient="index").rename_axis("method"), digits=4)
    ours = means["sTL"]
    check("sTL's RMSE (at most 0.888)", f"{ours.rmse:.4f}", bool(ours.rmse <= 0.888))
    for better, worse in [("sTL", "SVD++"), ("sTL, tuned", "sTL")]:
        gain = float(means[worse].rmse - means[better].rmse)
        check(f"{better}: RMSE below that of {worse} (at least 0.003)", f"{gain:.4f}", gain >= 0.003)
    value, lead = f"{ours.precision:.1%} / {ours.base_rate:.1%}", float(ours.precision - ours.base_rate)
    report("Hidden ratings above r0: of sTL's picks / of all unlabelled pairs", value)
    check("sTL's picks above r0 / base rate (at least 15 points apart)", value, lead >= 0.15)

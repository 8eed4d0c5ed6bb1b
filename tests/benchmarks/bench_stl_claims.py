"""sTL's error by rounds, threshold and penalty, on five folds of MovieLens with one seed."""

import pandas as pd

from tests.benchmarks.measure import table
from tests.benchmarks.studies import study


def main():
    means = study("stl-rounds").table().groupby("n_rounds")[["rmse", "recall"]].mean()
    table(means.set_axis(["RMSE", "recall of the picks"], axis=1).T.rename_axis(index="Rounds L"), 4)
    mf = study("stl-folds", methods=["mf"], grid={"fold": range(5), "reg": (0.001, 0.01, 0.1)}).table()
    by_r0 = study("stl-threshold").table().pivot_table("rmse", "reg", "r0")
    frame = pd.concat([by_r0, mf.groupby("reg")["rmse"].mean().rename("MF")], axis=1)
    table(frame.add_prefix("λ = ", axis=0).rename_axis(index="RMSE by r0"), 4)

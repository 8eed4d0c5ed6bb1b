"""TransferRegressor's error beside ridge's, its intervals' coverage, and how it grows with the rows."""

import time
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.benchmarks.measure import check, report, table
from tests.benchmarks.safety_tasks import at_most, bands
from tests.benchmarks.table_tasks import read, segments, stacked
from tlcore import TransferRegressor
from tlcore.data.domains import ValueSet, make_value_task
from tlcore.methods.regression.base import rmse
from tlcore.methods.regression.learners import fit_ridge, fit_tree_values
from tlcore.methods.shared.problem import make_value_problem

MOST_ROWS, LEAST_TARGET_ROWS, GIVEN = 1500, 40, 20


def split(frame, value, domain):
    frame = frame.dropna(subset=value).reset_index(drop=True)
    values, domains = frame.pop(value).to_numpy(float), frame.pop(domain).astype(str).to_numpy(object)
    return ValueSet("Table", frame.rename(columns=str), values, domains, frame)


def wines():
    frame, colour = stacked({each: read(f"winequality-{each}", sep=";") for each in ("red", "white")})
    return split(frame.assign(colour=colour), "quality", "colour")


def patients():
    frame = load_diabetes(as_frame=True, scaled=False).frame
    return split(frame.assign(age=bands(frame["age"], 3)), "target", "age")


def customers():
    frame = read("telco-churn", na_values=" ").drop(columns=["customerID", "TotalCharges"])
    return split(frame, "tenure", "InternetService")


def adults():
    frame, _ = stacked({each: read(f"adult-{each}", header=None) for each in ("train", "test")})
    frame[14], frame[0] = frame[14].str.strip(" ."), bands(frame[0], 4)
    return split(frame, 12, 0)


def image_segments():
    data = segments()
    return split(data.raw.assign(place=data.domains), "saturation-mean", "place")


DESIGNED_ON = {
    "California housing: price by nearness to the sea": lambda: split(
        read("california-housing"), "median_house_value", "ocean_proximity"
    ),
    "abalone: rings by sex": lambda: split(read("abalone"), "rings", "sex"),
    "bike share: rides by season": lambda: split(
        read("bikeshare").drop(columns=["casual", "registered"]), "count", "season"
    ),
    "students: final mark by school": lambda: split(read("students"), "G3", "school"),
    "wine: quality by colour": wines,
    "penguins: mass by island": lambda: split(read("penguins"), "body_mass_g", "island"),
    "telco: tenure by internet service": customers,
    "diabetes: progress by age": patients,
    "image segments: saturation by place": image_segments,
}
SET_ASIDE = {
    "employees: satisfaction by salary (set aside)": lambda: split(
        read("employees"), "satisfaction_level", "salary"
    ),
    "Adult: weekly hours by age (set aside)": adults,
    "fuel economy: miles a gallon by year (set aside)": lambda: split(
        read("fuel-economy"), "comb_mpg", "model_year"
    ),
    "cluster jobs: log of compounds by protocol (set aside)": lambda: split(
        read("cluster-jobs").eval("compounds = log(compounds)"), "compounds", "protocol"
    ),
}


def fitted(task, method="auto"):
    data, model = task.data, TransferRegressor(method=method, target=task.target)
    list(model.iter_fit_featured(data.featured, data.labels, data.domains))
    return model


def coverage(values, margins, truth, intervals):
    """In %, of the rows that have an interval."""
    low, high = intervals.around(values, margins).T
    covered = 100 * pd.Series((low <= truth) & (truth <= high), dtype=float).mask(np.isnan(margins))
    return {
        "coverage": covered.mean(),
        "highest fifth": covered[values >= np.quantile(values, 0.8)].mean(),
        "highest true fifth": covered[truth >= np.quantile(truth, 0.8)].mean(),
        "withheld": 100 * covered.isna().mean(),
    }


def scores(task, all_rivals=True):
    """Errors as shares of ridge's."""
    model, data, rows = fitted(task), task.data, task.target_rows[task.scored]
    problem = make_value_problem(data.X, data.labels, data.domains, task.target)
    problem = replace(problem, blocks=model.inputs_.blocks())
    truth, X = task.truth[task.scored], data.X[rows]
    predictions = {"blend": model.transduction_[rows]}
    if all_rivals:
        tuned = make_pipeline(StandardScaler(with_mean=False), RidgeCV(np.geomspace(0.01, 1e4, 13)))
        predictions["trees"] = fit_tree_values(problem).values(X)
        predictions["tuned ridge"] = fitted(task, tuned).transduction_[rows]
    ridge = rmse(fit_ridge(problem).values(X) - truth)
    shares = {name: rmse(values - truth) / ridge for name, values in predictions.items()}
    return shares | coverage(
        predictions["blend"], model.target_margins_[task.scored], truth, model.intervals_
    )


def all_scores(tables):
    rows = []
    for name, load in tables.items():
        data = at_most(MOST_ROWS, load())
        for target, size in pd.Series(data.domains).value_counts().items():
            if size >= LEAST_TARGET_ROWS:
                helped = scores(make_value_task(data, target, target_values=GIVEN), all_rivals=False)
                rows.append(
                    {
                        "table": name,
                        "sources": len(data.domain_names) - 1,
                        **scores(make_value_task(data, target)),
                        "given": helped["blend"],
                    }
                )
    return pd.DataFrame(rows)


def accuracy(found):
    groups = found.groupby("table", sort=False)
    by_table = groups[["blend", "trees", "tuned ridge", "given", "coverage", "withheld"]].mean()
    by_table.insert(0, "tasks", groups.size())
    shares = {"coverage": "covered, %", "withheld": "withheld, %"}
    shown = by_table.assign(**{name: by_table[name].round().astype(int) for name in shares})
    table(shown.rename(columns={"given": f"blend, {GIVEN} values", **shares}), 2)
    mean, worst, inside = found["blend"].mean(), found["blend"].max(), by_table["coverage"].between(85, 95)
    report(f"The blend's RMSE over ridge's, on {len(found)} tasks: mean / worst", f"{mean:.2f} / {worst:.2f}")
    report(
        "Coverage: mean / lowest task", f"{found['coverage'].mean():.0f}% / {found['coverage'].min():.0f}%"
    )
    check(f"Mean share of ridge's RMSE, {len(found)} tasks [0.95 at most]", f"{mean:.3f}", bool(mean <= 0.95))
    check("Its worst task [1.05 at most]", f"{worst:.3f}", bool(worst <= 1.05))
    check("Tables with a coverage of 85 to 95% [all]", f"{inside.sum()} of {len(inside)}", bool(inside.all()))
    for name, column, least in [
        ("Mean coverage", "coverage", 87),
        ("In the highest fifth", "highest fifth", 85),
    ]:
        check(
            f"{name}, % [{least} at least]",
            f"{found[column].mean():.1f}",
            bool(found[column].mean() >= least),
        )
    report("Coverage of the fifth with the highest true values", f"{found['highest true fifth'].mean():.0f}%")
    several = found["withheld"][found["sources"] > 1]
    check(
        "Rows withheld with two or more sources, % [10 at most]",
        f"{several.mean():.1f}",
        bool(several.mean() <= 10),
    )


def fit_and_predict(rows):
    """On invented rows of twelve numbers and three categories, a quarter of which are the target."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 12))).rename(columns=str)
    values = frame["0"] + np.sin(2 * frame["1"]) + frame["2"] * frame["3"] + random.normal(size=rows)
    frame = frame.assign(**{name: random.choice(list("abcdefgh"), rows) for name in "xyz"})
    domains = np.arange(rows) % 4

    def work():
        model = TransferRegressor(target=0).fit(frame, values.mask(domains == 0), domains)
        model.predict_interval(frame)

    return work


def cost(rows):
    work, start = fit_and_predict(rows), time.process_time()
    work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20


def growth():
    small, large = cost(20_000), cost(200_000)
    report("200,000 rows", "{:.0f} s, {:.0f} MB".format(*large))
    for name, unit, before, after in zip(
        ("Processor time", "Peak memory"), ("s", "MB"), small, large, strict=True
    ):
        check(
            f"{name}, 200,000 rows over 20,000 [10 at most]",
            f"{after / before:.1f} ({after:,.1f} {unit})",
            bool(round(after / before, 1) <= 10),
        )


def main():
    with warnings.catch_warnings(action="ignore"):  # the doubts are counted
        accuracy(all_scores(DESIGNED_ON | SET_ASIDE))
        growth()

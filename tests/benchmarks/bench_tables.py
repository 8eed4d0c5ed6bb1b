"""AutoTransfer on real tables, beside its two plain learners. No fit sees a label of its target."""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from tests.benchmarks.measure import check, report, table
from tests.benchmarks.safety_tasks import accuracy, fit, judge_estimate
from tests.benchmarks.table_tasks import TABLES, each_target, wines
from tlcore import AutoTransfer
from tlcore.data.domains import make_task
from tlcore.methods.pooled import BoostedTrees

LEARNERS = {"regression": "pooled-lr", "trees": BoostedTrees()}


def measure(task):
    model, row = fit(task), {name: accuracy(fit(task, key), task) for name, key in LEARNERS.items()}
    right = accuracy(model, task)
    row |= {"AutoTransfer": right, "worst": right - row["regression"]}
    return row | judge_estimate(model, right) | {"sources": len(task.sources)}


def measure_tables():
    rows = [{"table": name, **measure(task)} for name, load in TABLES.items() for task in each_target(load())]
    tasks = pd.DataFrame(rows)
    tables = tasks.groupby("table", sort=False)
    means = tables[[*LEARNERS, "AutoTransfer", "held", "width"]].mean()
    means.insert(0, "tasks", tables.size())
    means.insert(4, "worst gain", tables["worst"].min())
    table(means)
    return tasks


def judge(tasks):
    mean, miss = tasks.mean(numeric_only=True), tasks["miss"].max()
    means = " / ".join(f"{mean[name]:.1f}" for name in ("AutoTransfer", *LEARNERS))
    report(f"Mean of {len(tasks)} tasks: AutoTransfer / regression / trees", means)
    check("AutoTransfer's mean [above both]", means, mean["AutoTransfer"] > mean[list(LEARNERS)].max())
    for name in LEARNERS:
        leads = tasks["AutoTransfer"] - tasks[name]
        worst = tasks.loc[leads.idxmin()]
        report(f"The worst task against the {name}", f"{leads.min():+.1f} ({worst['table']})")
    check("Ranges that hold the truth [at least 78]", f"{mean['held']:.0f}", mean["held"] >= 78)
    check("The worst miss [at most 15]", f"{miss:.1f}", miss <= 15)
    report(
        "Ranges that hold the truth / their median width",
        f"{mean['held']:.0f}% / {tasks['width'].median():.0f} points",
    )
    report("The farthest that the truth lies outside a range", f"{miss:.1f} points")
    one, more = (tasks["withheld"][rows] > 0 for rows in (tasks["sources"] == 1, tasks["sources"] > 1))
    report(
        "Estimates withheld: with one source / with more",
        f"{one.sum()} of {len(one)} / {more.sum()} of {len(more)}",
    )
    label = "Estimates withheld, with two or more [at most 5%]"
    check(label, f"{more.sum()} of {len(more)}", more.mean() <= 0.05)


def rare_class():
    task = make_task(wines(7), "red")
    is_good, rows = task.truth == "True", {}
    for name, options in {
        "accuracy": {},
        "balanced accuracy": {"goal": "balanced_accuracy"},
        "F1": {"goal": "f1", "positive": "True"},
        "accuracy, with 14% stated": {"class_prior": {"True": 14, "False": 86}},
    }.items():
        model = fit(task, AutoTransfer(**options))
        flagged = model.transduction_[task.target_rows] == "True"
        rows[name] = {
            "flagged": flagged.sum(),
            "found": np.sum(flagged & is_good),
            "F1": 100 * f1_score(is_good, flagged),
            "accuracy": accuracy(model, task),
        }
    table(pd.DataFrame.from_dict(rows, orient="index").rename_axis("goal"))
    check("F1 with that goal [at least 40]", f"{rows['F1']['F1']:.1f}", rows["F1"]["F1"] >= 40)


def infants():
    task = make_task(TABLES["abalone"](), "I")
    usual, aimed = (
        100 * f1_score(task.truth, fit(task, model).transduction_[task.target_rows], pos_label="True")
        for model in (AutoTransfer(), AutoTransfer(goal="f1", positive="True"))
    )
    label = "F1 on abalone's infants: with that goal / without [no lower]"
    check(label, f"{aimed:.1f} / {usual:.1f}", aimed >= usual)


def main():
    tasks = measure_tables()
    for name, right in tasks.groupby("table")["AutoTransfer"].mean()[["employees", "mushrooms"]].items():
        check(f"{name} [at least 96]", f"{right:.1f}", right >= 96)
    judge(tasks)
    rare_class()
    infants()

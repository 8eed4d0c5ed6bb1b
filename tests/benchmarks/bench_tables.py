"""AutoTransfer on real tables, beside its two plain learners. No fit sees a label of its target.

Every domain is the target in turn, and gives at most 600 rows. A numeric outcome is cut into two classes.
Figures are in % or in points. "Worst" is the lowest lead over the regression on any task. "Withheld" is the
share of tasks without an estimate. Of the others, "held" is the share whose range holds the truth, and "miss"
the farthest that the truth lies outside it. The design has seen every one of these tables: none was set
aside, so the figures may be a little optimistic. The worst miss depends on the rows drawn: with 1,500 a
domain it was 24.5, on protocol O of the cluster jobs.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from tests.benchmarks.measure import report, table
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
    return row | judge_estimate(model, right) | {"target": task.target, "sources": len(task.sources)}


def measure_tables():
    rows = [{"table": name, **measure(task)} for name, load in TABLES.items() for task in each_target(load())]
    tasks = pd.DataFrame(rows)
    tables = tasks.drop(columns=["target", "sources"]).groupby("table", sort=False)
    means = tables.mean().assign(worst=tables["worst"].min(), miss=tables["miss"].max())
    table(pd.concat([tables.size().rename("tasks"), means], axis=1))
    return tasks


def judge(tasks):
    mean, miss = tasks.mean(numeric_only=True), tasks["miss"].max()
    means = " / ".join(f"{mean[name]:.1f}" for name in ("AutoTransfer", *LEARNERS))
    label = f"Mean of {len(tasks)} tasks: AutoTransfer / regression / trees [above both]"
    report(label, means, mean["AutoTransfer"] > mean[list(LEARNERS)].max())
    for name in LEARNERS:
        leads = tasks["AutoTransfer"] - tasks[name]
        worst = tasks.loc[leads.idxmin()]
        report(
            f"The worst task against the {name}", f"{leads.min():+.1f} ({worst['table']}: {worst['target']})"
        )
    report("Ranges that hold the truth [at least 78]", f"{mean['held']:.0f}", mean["held"] >= 78)
    report("The worst miss [at most 15]", f"{miss:.1f}", miss <= 15)
    report("Their width: median / mean", f"{tasks['width'].median():.0f} / {mean['width']:.0f}")
    one, more = (tasks["withheld"][rows] > 0 for rows in (tasks["sources"] == 1, tasks["sources"] > 1))
    report("Estimates withheld, with one source", f"{one.sum()} of {len(one)}")
    label = "Estimates withheld, with two or more [at most 5%]"
    report(label, f"{more.sum()} of {len(more)}", more.mean() <= 0.05)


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
    print(f"From all white wines to the {len(is_good):,} red ones, of which {is_good.sum()} have 7 or more:")
    table(pd.DataFrame.from_dict(rows, orient="index").rename_axis("goal"))
    report("F1 with that goal [at least 40]", f"{rows['F1']['F1']:.1f}", rows["F1"]["F1"] >= 40)


def infants():
    task = make_task(TABLES["abalone"](), "I")
    usual, aimed = (
        100 * f1_score(task.truth, fit(task, model).transduction_[task.target_rows], pos_label="True")
        for model in (AutoTransfer(), AutoTransfer(goal="f1", positive="True"))
    )
    label = "F1 on abalone's infants: with that goal / without [no lower]"
    report(label, f"{aimed:.1f} / {usual:.1f}", aimed >= usual)


def main():
    tasks = measure_tables()
    for name, right in tasks.groupby("table")["AutoTransfer"].mean()[["employees", "mushrooms"]].items():
        report(f"{name} [at least 96]", f"{right:.1f}", right >= 96)
    judge(tasks)
    rare_class()
    infants()

"""AutoTransfer on real tables, beside its two plain learners. No fit sees a label of its target.

Each domain of 50 rows or more is the target in turn, and a domain gives at most 1,500 rows. Figures are in %
or in points. "Worst" is the lowest lead over the regression on any task, and "held" the share of tasks whose
accuracy range holds the truth. The rule and the range were settled on the first tables. The last two were set
aside before that, and scored once it was done. A numeric outcome is cut into two classes.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from tests.benchmarks.measure import report, table
from tests.benchmarks.safety_tasks import accuracy, fit
from tests.benchmarks.table_tasks import DESIGNED_ON, SET_ASIDE, each_target, wines
from tlcore import AutoTransfer
from tlcore.data.domains import make_task
from tlcore.methods.pooled import BoostedTrees

LEARNERS = {"regression": "pooled-lr", "trees": BoostedTrees()}


def measure(task):
    model, row = fit(task), {name: accuracy(fit(task, key), task) for name, key in LEARNERS.items()}
    right, (low, high) = accuracy(model, task), 100 * np.array(model.accuracy_range_)
    return row | {
        "AutoTransfer": right,
        "worst": right - row["regression"],
        "off by": abs(100 * model.estimated_accuracy_ - right),
        "held": 100.0 * (low <= right <= high),
        "width": high - low,
    }


def measure_tables(loaders):
    rows = [
        {"table": name, **measure(task)} for name, load in loaders.items() for task in each_target(load())
    ]
    tables = (tasks := pd.DataFrame(rows)).groupby("table", sort=False)
    table(
        pd.concat([tables.size().rename("tasks"), tables.mean().assign(worst=tables["worst"].min())], axis=1)
    )
    return tasks


def judge(tasks):
    mean, worst = tasks.mean(numeric_only=True), tasks["worst"].min()
    means = " / ".join(f"{mean[name]:.1f}" for name in ("AutoTransfer", *LEARNERS))
    label = f"Mean of {len(tasks)} tasks: AutoTransfer / regression / trees [above both]"
    report(label, means, mean["AutoTransfer"] > mean[list(LEARNERS)].max())
    report("The worst task against the regression [at least -3]", f"{worst:+.1f}", worst >= -3)
    report("Ranges that hold the truth [at least 75]", f"{mean['held']:.0f}", mean["held"] >= 75)
    report("Their mean width [under 18]", f"{mean['width']:.1f}", mean["width"] < 18)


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
            "estimate": 100 * model.estimated_accuracy_,
        }
    print(f"From all white wines to the {len(is_good):,} red ones, of which {is_good.sum()} have 7 or more:")
    table(pd.DataFrame.from_dict(rows, orient="index").rename_axis("goal"))
    report("F1 with that goal [at least 40]", f"{rows['F1']['F1']:.1f}", rows["F1"]["F1"] >= 40)


def main():
    designed_on = measure_tables(DESIGNED_ON)
    for name, right in (
        designed_on.groupby("table")["AutoTransfer"].mean()[["employees", "mushrooms"]].items()
    ):
        report(f"{name} [at least 96]", f"{right:.1f}", right >= 96)
    print("The tables that were set aside:")
    set_aside = measure_tables(SET_ASIDE)
    judge(set_aside)
    print("All tables:")
    judge(pd.concat([designed_on, set_aside]))
    rare_class()

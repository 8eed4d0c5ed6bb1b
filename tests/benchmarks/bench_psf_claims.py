"""The PSF-MSTL paper's studies under both readings, each on a fixed sample of its tasks, with one seed."""

import pandas as pd

from tests.benchmarks.measure import check, table
from tests.benchmarks.studies import study
from tlcore.experiments.sweeps import PROTOCOLS
from tlcore.experiments.sweeps.families import (
    NEWSGROUPS,
    SENTIMENT,
    TRAINED_ON,
    with_each_subset,
    with_two_sources,
)

PICTURES = PROTOCOLS["psf-images"].sweep.tasks
TWO_SOURCES = with_two_sources(NEWSGROUPS)
READINGS = {"Eq. 20": "rows", "constraint 6": "columns"}
REGRESSION = "Pooled logistic regression"
NAMES = {
    "psf": "Power set",
    "psf-merged": "Sources merged",
    "psf-singles": "Sources apart",
    "psf-singles-merged": "Apart and merged",
    "nmtf": "Plain NMTF",
    "rcd-plsa": "RCD-PLSA",
    "mst3l": "MST3L",
    "mcpc": "MCPC",
    "sda": "SDA",
    "tsm-dnn": "TSM-DNN",
}


def some(tasks, count):
    """Take a fixed sample. The stride shares no factor with 96 or 288, so it meets every pairing."""
    return [tasks[place] for place in sorted(step * 37 % len(tasks) for step in range(count))]


DATA = {"newsgroups": some(NEWSGROUPS, 24), "Sentiment": SENTIMENT, "pictures": PICTURES}


def both(protocol, **changes):
    """The cells of both readings, with accuracies in %."""
    tables = {
        reading: study(f"psf-{protocol}", settings={"normalization": value}, **changes).table()
        for reading, value in READINGS.items()
    }
    cells = pd.concat(tables, names=["reading"]).reset_index(level=0).reset_index(drop=True)
    cells[["accuracy", "baseline_accuracy"]] *= 100
    names = cells["method"].map(NAMES)
    return cells.assign(method=names, negative=cells["accuracy"] < cells["baseline_accuracy"] - 1e-9)


def means(cells, rows, columns, measure="accuracy"):
    return cells.pivot_table(measure, rows, columns, sort=False)


def show(title, frame, digits=1):
    table(frame.rename_axis(index=title, columns=None), digits)


def methods():
    # The protocol of running times has every strategy and every rival.
    by_data = {name: both("time", tasks=tasks) for name, tasks in DATA.items()}
    cells = pd.concat(
        each.assign(column=f"{name}, " + each["reading"]) for name, each in by_data.items()
    ).reset_index(drop=True)
    first = cells[cells["method"] == NAMES["psf"]]
    regression = first.assign(method=REGRESSION, accuracy=first["baseline_accuracy"])
    show("Accuracy, %", means(pd.concat([regression, cells]), "method", "column"))

    newsgroups = by_data["newsgroups"]
    by_task = newsgroups.pivot_table("accuracy", ["reading", "task"], "method", sort=False)
    leads = by_task.drop(columns=NAMES["psf"]).iloc[:, :3].rsub(by_task[NAMES["psf"]], axis=0).round(6)
    duels = leads.groupby("reading", sort=False).agg(
        lambda lead: f"{(lead > 0).sum()} / {(lead == 0).sum()} / {(lead < 0).sum()}"
    )
    show("Newsgroup tasks that the power set wins / ties / loses", duels.T)


def subsets():
    samples = {
        "12 newsgroup tasks, three sources": ("subsets", some(NEWSGROUPS, 12)),
        "4 Sentiment tasks, three sources": ("subsets", SENTIMENT),
        "18 newsgroup tasks, two sources": ("subsets-two-sources", some(TWO_SOURCES, 18)),
        "12 Sentiment tasks, two sources": ("subsets-two-sources", with_two_sources(SENTIMENT)),
    }
    rows = {}
    for name, (protocol, tasks) in samples.items():
        for reading, cells in both(protocol, tasks=with_each_subset(tasks)).groupby("reading", sort=False):
            whole = cells[cells[TRAINED_ON] == cells[TRAINED_ON].iloc[0]]
            rows[f"{name}, {reading}"] = {
                "regression": whole["baseline_accuracy"].mean(),
                **cells.groupby(TRAINED_ON, sort=False)["accuracy"].mean(),
                "power set below the regression": f"{whole['negative'].sum()} of {len(whole)}",
            }
    frame = pd.DataFrame.from_dict(rows, orient="index")
    show("Accuracy of subsets trained alone, %", frame[sorted(frame, key=lambda name: "below" in name)])


def concepts():
    tasks = some(NEWSGROUPS, 4)
    for protocol, title in ("sensitivity", "k1 : k2"), ("split", "k1 : k2, of 40 concepts"):
        cells = both(protocol, tasks=tasks, grid=PROTOCOLS[f"psf-{protocol}"].quick.grid)
        cells["pair"] = cells["k1"].astype(str) + ":" + cells["k2"].astype(str)
        show(f"Accuracy on 4 newsgroup tasks by {title}", means(cells, "reading", "pair"))


def convergence():
    cells = both("convergence", tasks=some(NEWSGROUPS, 4))
    show("Accuracy on 4 newsgroup tasks by iterations", means(cells, "reading", "max_iter"), 2)
    rises = cells["rescaled_objective_rises"].fillna(cells["objective_rises"]).sum()
    check("Rises of the objective that each reading lowers [none]", rises, not rises)


def main():
    methods()
    subsets()
    concepts()
    convergence()

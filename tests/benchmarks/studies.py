"""The named protocols as benchmarks, on few seeds. They resume from stored cells as the command does."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import table
from tlcore.experiments.sweeps import PROTOCOLS, SweepWork
from tlcore.experiments.sweeps.report import NEGATIVE, make_reports


def study(name, repeats=1, **changes):
    """The finished work of a protocol. `changes` are to its sweep, such as fewer tasks."""
    work = SweepWork(replace(PROTOCOLS[name].sweep, seeds=range(repeats), **changes))
    with threadpool_limits(1):
        work.execute()
    if len(errors := work.table()["error"].dropna()):
        raise RuntimeError(f"{len(errors)} cells of {name} failed: {errors.iloc[0]}")
    return work


def show_ranks(experiment, work):
    """Print each report's accuracies, ranks and tests."""
    for report in make_reports(experiment, work, "accuracy"):
        summed, by_task = report.tables()
        rows = by_task.cells.set_index("Compared").loc[report.tests.index.rename("Compared")]
        rows["Accuracy, %"] = (100 * report.means.mean(axis=1)).map("{:.2f}".format)
        rows[NEGATIVE] = summed.cells[NEGATIVE].set_axis(report.summary.index)
        rows = rows[["Accuracy, %", NEGATIVE, "Won / tied / lost", "p"]].fillna("")
        table(rows.rename_axis(f"{report.means.shape[1]} tasks"))

"""The papers' classifiers, the standard remedies and AutoTransfer: `tlcore experiment remedies --repeats 1`.
Each method picks between two settings by leaving out a source; AutoTransfer chooses for itself. It was
designed on the first three data sets and on other distortions of the digits, and the remedies' defaults with
such data in view, so none of these tasks is unseen.
"""

from tests.benchmarks.measure import table
from tests.benchmarks.studies import show_ranks, study
from tlcore.experiments.settings import method_title
from tlcore.experiments.sweeps import PROTOCOLS
from tlcore.experiments.sweeps.report import MEAN, choices, make_reports


def main():
    protocol = PROTOCOLS["remedies"]
    work = study("remedies")
    [report] = make_reports(protocol, work, "accuracy")
    _, by_task = report.tables()
    cells = by_task.cells.mask(by_task.is_best, "**" + by_task.cells + "**")
    table(cells.set_index("Compared").loc[:, :MEAN])
    show_ranks(protocol, work)
    made = choices(work, "accuracy")
    by_method = made.groupby(made["method"].map(method_title), sort=False)
    means = 100 * by_method[["score", "oracle_score", "gap"]].mean()
    print(
        "\nMean accuracy in %, with the chosen settings and with those that the target's labels would choose."
    )
    table(means.set_axis(["chosen", "oracle", "gap"], axis=1))

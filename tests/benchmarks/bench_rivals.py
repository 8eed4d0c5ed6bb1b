"""The PSF-MSTL paper's Table 4 in kind, by the protocol `psf-rivals`."""

from tests.benchmarks.measure import check
from tests.benchmarks.studies import show_ranks, study
from tlcore.experiments.sweeps import PROTOCOLS

NAME = "psf-rivals"


def main():
    work = study(NAME)
    show_ranks(PROTOCOLS[NAME], work)
    table = work.table().set_index("method")
    newsgroups, sentiment = (table[table["data"] == data] for data in ("newsgroups", "sentiment"))
    accuracy = 100 * float(newsgroups.loc["psf", "accuracy"].mean())
    check("PSF-MSTL on the 96 newsgroup tasks, % (at least 96)", f"{accuracy:.2f}", accuracy >= 96)
    behind = -lead(sentiment.loc["psf"])
    check("Its points below the regression on Sentiment (at most 2)", f"{behind:.2f}", behind <= 2)
    ours = list(table.loc["psf"].itertuples())
    risen = [row for row in ours if row.rescaled_objective_rises]
    check("Runs in which its rescaled objective ever rises (none)", f"{len(risen)} of {len(ours)}", not risen)
    ahead = lead(newsgroups.loc["rcd-plsa"])
    check(
        "RCD-PLSA's points above the regression on the newsgroups (at least 10)", f"{ahead:.1f}", ahead >= 10
    )


def lead(cells):
    return 100 * float((cells["accuracy"] - cells["baseline_accuracy"]).mean())

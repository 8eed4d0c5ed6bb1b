"""The PSF-MSTL paper's Table 4 in kind: `tlcore experiment psf-rivals --repeats 1`.
[Its rivals](psf-mstl.md#rivals) says how each is built.
"""

from tests.benchmarks.measure import report
from tests.benchmarks.studies import show_ranks, study
from tlcore.experiments.sweeps import PROTOCOLS

NAME = "psf-rivals"


def main():
    work = study(NAME)
    show_ranks(PROTOCOLS[NAME], work)
    table = work.table().set_index("method")
    newsgroups, sentiment = (table[table["data"] == data] for data in ("newsgroups", "sentiment"))
    accuracy = 100 * float(newsgroups.loc["psf", "accuracy"].mean())
    report("PSF-MSTL on the 96 newsgroup tasks, % (at least 96)", f"{accuracy:.2f}", accuracy >= 96)
    behind = -lead(sentiment.loc["psf"])
    report("Its points below the regression on Sentiment (at most 2)", f"{behind:.2f}", behind <= 2)
    ours = list(table.loc["psf"].itertuples())
    risen = [row for row in ours if row.rescaled_objective_rises]
    report(
        "Runs in which its rescaled objective ever rises (none)", f"{len(risen)} of {len(ours)}", not risen
    )
    for row in risen:
        report(f"Rises on {row.task}", f"{row.rescaled_objective_rises:.0f} of 100 iterations")
    ahead = lead(newsgroups.loc["rcd-plsa"])
    report(
        "RCD-PLSA's points above the regression on the newsgroups (at least 10)", f"{ahead:.1f}", ahead >= 10
    )


def lead(cells):
    return 100 * float((cells["accuracy"] - cells["baseline_accuracy"]).mean())

"""The papers' classifiers, the standard remedies and AutoTransfer, by the protocol `remedies`."""

from tests.benchmarks.measure import report
from tests.benchmarks.studies import show_ranks, study
from tlcore.experiments.sweeps import PROTOCOLS
from tlcore.experiments.sweeps.report import choices


def main():
    work = study("remedies")
    show_ranks(PROTOCOLS["remedies"], work)
    gap = 100 * choices(work, "accuracy").groupby("method")["gap"].mean().max()
    report("The most that a method would gain if the target's labels chose its setting", f"{gap:.1f} points")

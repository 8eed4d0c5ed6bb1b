"""PSF-MSTL with and without its guards, with one seed."""

import pandas as pd

from tests.benchmarks.measure import table
from tests.benchmarks.safety_tasks import DESIGNED_ON, SET_ASIDE, accuracy, fit
from tlcore.methods.lookup import find_method

FAMILIES = ("other newsgroups", "other newsgroups, 90:10", "Sentiment", "uci-sentences, words", "SURF")
KEYS = ("pooled-lr", "psf", "psf-guarded", "psf-guarded/columns")


def main():
    means = {}
    for family in FAMILIES:
        tasks = list((DESIGNED_ON | SET_ASIDE)[family]())
        scores = {find_method(key).title: [accuracy(fit(task, key), task) for task in tasks] for key in KEYS}
        means[family] = {"tasks": len(tasks), **pd.DataFrame(scores).mean()}
    table(pd.DataFrame.from_dict(means, orient="index").rename_axis("accuracy, %"))

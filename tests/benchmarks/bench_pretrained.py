"""Default against pretrained features, with no target labels. Each domain is the target of all the others."""

import pandas as pd

from tests.benchmarks.measure import check, table
from tlcore.data.builtin.downloads import DataFile
from tlcore.data.office import load_pictures
from tlcore.data.readers import read_domains, read_table
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import OWN, RunSettings


def read(*paths):
    return read_domains([read_table(path.read_bytes(), path.name) for path in paths])


def accuracy(data, method, target):
    return 100 * run_trial(RunSettings(OWN, method, target=target), data).run.scores[method]["accuracy"]


def main():
    sets = {
        "uci-sentences": (read(*sorted(DataFile("uci-sentences", "").path().glob("*_labelled.txt"))), 95),
        "reviews.csv": (read(DataFile("reviews.csv", "").path()), 92),
        "Office-Caltech10 pictures": (load_pictures(), 94.5),
    }
    rows = {}
    for name, (data, _) in sets.items():
        encoded = data.with_features("pretrained")
        columns = {
            "regression, default features": (data, "pooled-lr"),
            "regression, pretrained": (encoded, "pooled-lr"),
            "AutoTransfer, pretrained": (encoded, "auto"),
        }
        rows[name] = {
            column: pd.Series([accuracy(*fit, target) for target in data.domain_names]).mean()
            for column, fit in columns.items()
        }
    for name, (_, least) in sets.items():
        reached = rows[name]["AutoTransfer, pretrained"]
        check(f"AutoTransfer on {name}, pretrained [at least {least}]", f"{reached:.1f}", reached >= least)
    table(pd.DataFrame(rows).T.rename_axis("accuracy, %"))

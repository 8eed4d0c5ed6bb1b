"""Hand-made against pretrained features, with no target labels: accuracy in %, as the mean over the targets.

Each domain is the target of all the others. The regression is pooled logistic regression. The encoders are
the default ones, and may have met these public sets in their own training.
"""

import pandas as pd

from tests.benchmarks.measure import report, table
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
            "regression, hand-made features": (data, "pooled-lr"),
            "regression, pretrained": (encoded, "pooled-lr"),
            "AutoTransfer, pretrained": (encoded, "auto"),
        }
        rows[name] = {
            column: pd.Series([accuracy(*fit, target) for target in data.domain_names]).mean()
            for column, fit in columns.items()
        }
    for name, (_, least) in sets.items():
        reached = rows[name]["AutoTransfer, pretrained"]
        report(f"AutoTransfer on {name}, pretrained [at least {least}]", f"{reached:.1f}", reached >= least)
    table(pd.DataFrame(rows).T.rename_axis("set"))

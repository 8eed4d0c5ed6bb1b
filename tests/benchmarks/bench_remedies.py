"""The six remedies at their defaults, beside the baseline and SKADA.

SKADA's methods get the same scaled rows, regression and settings, and its DANN the same layers and epochs.
It has no EM or BBSE. Its weights are KLIEP's, since `DiscriminatorReweight` inverts the ratio in version 0.6.
A table's domain holds at most 800 rows. Times are the processor's, to fit and predict.
The suggestion is the method that the shift report names for each task.
"""

import time
import warnings

import numpy as np
import pandas as pd
import skada
import skada.deep
import torch
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import check, table
from tests.benchmarks.planted_shifts import TARGET, covariate_shift, label_shift, tables, turned_digits
from tlcore import shift_report
from tlcore.data.builtin.digits import load_digits
from tlcore.data.office import load_surf
from tlcore.features.base import AsGiven
from tlcore.features.table import TableFeatures
from tlcore.methods.registry import BASELINE, METHODS
from tlcore.methods.remedies.transport import STEPS, TOLERANCE
from tlcore.methods.shared.scaling import are_directions, dense, scale, standard_deviations

REMEDIES = ("importance-weighting", "label-shift", "coral", "subspace", "transport", "dann")
MOST_ROWS = 800
SUGGESTION = "The suggestion"
SEED = 1  # the defaults were chosen on another draw
SAMPLED_BY = {"Adult": "0", "telco churn": "tenure", "abalone": "length", "white wine": "alcohol"}


def families():
    random = np.random.default_rng(SEED)

    def each_target(data):
        return [
            (data.X, data.labels, np.where(data.domains == d, TARGET, data.domains))
            for d in data.domain_names
        ]

    def featured(columns, labels, domains):
        kept = (pd.Series(domains).groupby(domains).cumcount() < MOST_ROWS).to_numpy()
        return TableFeatures().fit_transform(columns[kept]), labels[kept], domains[kept]

    return {
        "turned digits": [turned_digits(random) for _ in range(3)],
        "distorted digits": each_target(load_digits(seed=SEED)),
        "label shift": [featured(*label_shift(name, random)) for name in tables()],
        "covariate shift": [featured(*covariate_shift(*each, random)) for each in SAMPLED_BY.items()],
        "Office SURF": each_target(load_surf()),
    }


def ours(key, X, codes, domains):
    model = METHODS[key].build(target=TARGET).fit(X, np.where(codes < 0, np.nan, codes), domains)
    return model.predict(X[codes < 0])


def regression():
    return LogisticRegression(solver="newton-cg", max_iter=200)


def peer_transport(X, is_source):
    cost = X[is_source].var(axis=0).sum() + X[~is_source].var(axis=0).sum()
    entropy = METHODS["transport"].build().entropy
    # About our own stopping rule: its default is far stricter, and so slower.
    tolerance = 2 * TOLERANCE / np.sqrt((~is_source).sum())
    return skada.EntropicOTMapping(regression(), reg_e=entropy * cost, max_iter=STEPS[-1], tol=tolerance)


PEERS = {
    "importance-weighting": lambda X, _: skada.KLIEPReweight(
        regression().set_fit_request(sample_weight=True), gamma="scale", random_state=0
    ),
    "coral": lambda X, _: skada.CORAL(regression()),
    "subspace": lambda X, _: skada.SubspaceAlignment(regression(), min(30, X.shape[1]), random_state=0),
    "transport": peer_transport,
}


class Network(torch.nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.features = torch.nn.Sequential(torch.nn.Linear(inputs, 32), torch.nn.ReLU())
        self.labels = torch.nn.Linear(32, outputs)

    def forward(self, X, sample_weight=None):
        return self.labels(self.features(X))


class DomainHead(torch.nn.Module):
    """SKADA's own ends in a softmax of one value, which is constant, so that nothing would adapt."""

    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(32, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1))

    def forward(self, X, sample_weight=None):
        return self.layers(skada.deep.modules.GradientReversalLayer.apply(X, 1.0)).sigmoid().squeeze(1)


def theirs(key, X, codes, _):
    is_source, sides = codes >= 0, np.where(codes >= 0, 1, -2)
    X = scale(X, None if are_directions(X) else standard_deviations(X[is_source]))
    if key == "dann":
        torch.manual_seed(0)
        X = ((X - X[is_source].mean(axis=0)) / np.sqrt(X.var(axis=0).mean())).astype(np.float32)
        settings = {"max_epochs": 40, "batch_size": 64, "train_split": None, "verbose": 0, "lr": 0.05}
        model = skada.deep.DANN(
            Network(X.shape[1], codes.max() + 1), "features", 0.5, DomainHead(), **settings
        )
    else:
        model = PEERS[key](X, is_source)
    model.fit(X, codes, sample_domain=sides)
    return model.predict(X[~is_source], sample_domain=sides[~is_source])


def measured(family, X, labels, domains):
    suggestion = suggested(X, labels, domains)
    X, truth = dense(X).astype(float), np.unique(labels, return_inverse=True)[1]
    codes = np.where(domains == TARGET, -1, truth)
    our_keys = dict.fromkeys([BASELINE, *REMEDIES, suggestion])
    for side, run, keys in [("ours", ours, our_keys), ("SKADA", theirs, (*PEERS, "dann"))]:
        for key in keys:
            start = time.process_time()
            accuracy = 100 * np.mean(run(key, X, codes, domains) == truth[codes < 0])
            row = {"family": family, "side": side, "key": key, "accuracy": accuracy}
            yield row | {"seconds": time.process_time() - start}
            if (side, key) == ("ours", suggestion):
                yield row | {"key": SUGGESTION}


def suggested(X, labels, domains):
    hidden = np.where(domains == TARGET, None, labels)
    return shift_report(X, hidden, domains, target=TARGET, features=AsGiven()).remedy


def main():
    torch.set_num_threads(1)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        tasks = [(family, *task) for family, own in families().items() for task in own]
        list(measured(*tasks[0]))  # first calls import and allocate
        runs = pd.DataFrame([row for task in tasks for row in measured(*task)])
    by_family = runs.pivot_table("accuracy", ["key", "side"], "family", sort=False)
    by_family = by_family.loc[[BASELINE, *REMEDIES, SUGGESTION]].assign(mean=by_family.mean(axis=1))
    shown = by_family.rename({key: method.title for key, method in METHODS.items()}, level="key")
    table(shown.rename_axis(["accuracy, %", "whose"]))

    seconds = runs.groupby(["key", "side"])["seconds"].sum()
    for key in (*PEERS, "dann"):
        title, lead = METHODS[key].title, by_family["mean"][key, "ours"] - by_family["mean"][key, "SKADA"]
        ratio = seconds[key, "ours"] / seconds[key, "SKADA"]
        check(f"{title}: mean accuracy less SKADA's [-1 or more]", f"{lead:+.1f}", lead >= -1)
        check(f"{title}: time over SKADA's [at most 1]", f"{ratio:.2f}", ratio <= 1)
    for key, family, least in [("transport", "turned digits", 15), ("label-shift", "label shift", 2)]:
        gain = by_family[family][key, "ours"] - by_family[family][BASELINE, "ours"]
        check(f"{METHODS[key].title}: gain on {family} [{least} or more]", f"{gain:+.1f}", gain >= least)

"""AutoTransfer beside PSF-MSTL and SKADA's methods, which are untuned and get at most 100 LSA dimensions."""

from itertools import islice

import numpy as np
import pandas as pd
import skada
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tests.benchmarks.measure import check, table
from tests.benchmarks.safety_tasks import CORE, accuracy, fit
from tlcore.methods.registry import METHODS

TASKS = 4  # of each family
OURS = ("pooled-lr", "psf", "auto")
DIMENSIONS = 100  # they need dense features


def regression():
    return LogisticRegression(C=10, max_iter=500)


PEERS = {
    "CORAL": lambda: skada.CORAL(regression()),
    "subspace alignment": lambda: skada.SubspaceAlignment(regression(), n_components=30, random_state=0),
    "transfer components": lambda: skada.TransferComponentAnalysis(regression(), n_components=30),
    "OT mapping": lambda: skada.OTMapping(regression()),
    "linear OT mapping": lambda: skada.LinearOTMapping(regression()),
    "KLIEP reweighting": lambda: skada.KLIEPReweight(
        regression().set_fit_request(sample_weight=True), gamma="scale", random_state=0
    ),
    "JDOT": skada.JDOTClassifier,
}


def peer_accuracies(task):
    X, rows = normalize(task.data.X), task.target_rows
    if X.shape[1] > DIMENSIONS:
        X = normalize(TruncatedSVD(DIMENSIONS, random_state=0).fit_transform(X))
    is_source = task.data.domains != task.target
    codes, domains = np.full(len(X), -1), np.where(is_source, 1, -2)
    classes, codes[is_source] = np.unique(task.data.labels[is_source], return_inverse=True)
    accuracies = {}
    for name, build in PEERS.items():
        model = build()
        model.fit(X, codes, sample_domain=domains)
        predicted = model.predict(X[rows], sample_domain=domains[rows])
        accuracies[name] = 100 * np.mean(classes[predicted.astype(int)] == task.truth)
    return accuracies


def accuracies(task):
    return {METHODS[key].title: accuracy(fit(task, key), task) for key in OURS} | peer_accuracies(task)


def main():
    means = pd.DataFrame(
        {name: pd.DataFrame(map(accuracies, islice(load(), TASKS))).mean() for name, load in CORE.items()}
    )
    means["mean"] = means.mean(axis=1)
    table(means.rename({name: f"SKADA: {name}" for name in PEERS}).rename_axis("accuracy, %"))
    ours, best = means["mean"]["AutoTransfer"], means["mean"][list(PEERS)].max()
    check("AutoTransfer / SKADA's best method [above it]", f"{ours:.1f} / {best:.1f}", ours > best)

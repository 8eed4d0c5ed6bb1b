"""The processor time of `tlcore predict`, beside a script that does the same with pandas and scikit-learn.

Each is a whole process: it starts, opens a saved logistic regression, reads a CSV, and writes its rows with
the prediction and the scores. A time is the least of three runs.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.benchmarks.measure import check, report
from tlcore import TransferPipeline

LIMITS = {(200_000, 20): 1.25, (2_000, 2_000): 1.5}
SCRIPT = """
import joblib, pandas as pd
model, rows = joblib.load("model.joblib"), pd.read_csv("new.csv")
scores = pd.DataFrame(model.predict_proba(rows).round(6), columns=model.classes_)
rows = pd.concat([rows, scores.idxmax(axis=1).rename("prediction"), scores.add_prefix("score_")], axis=1)
rows.to_csv("theirs.csv", index=False)
"""


def table(rows, columns, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns)).round(3)).add_prefix("x")


def seconds(folder, *arguments):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = spent()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return spent() - start


def prepare(folder, rows, columns):
    X = table(600, columns, 0)
    y = np.where(X["x0"] + X["x1"] > 0, "yes", "no")
    TransferPipeline(method="pooled-lr").fit(X, y).save(folder / "model.tlcore")
    theirs = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression())
    joblib.dump(theirs.fit(X, y), folder / "model.joblib")
    table(rows, columns, 1).to_csv(folder / "new.csv", index=False)


def main():
    command = "-m", "tlcore", "predict", "model.tlcore", "new.csv", "--out"
    for (rows, columns), limit in LIMITS.items():
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder), rows, columns)
            runs = [(seconds(folder, *command, f"{n}.csv"), seconds(folder, "-c", SCRIPT)) for n in range(3)]
        ours, theirs = np.min(runs, axis=0)
        shape = f"{rows:,} rows of {columns:,} columns"
        report(f"`tlcore predict` on {shape}", f"{ours:.1f} s, against the script's {theirs:.1f} s")
        check(f"{shape} [at most {limit} times]", f"{ours / theirs:.2f}", ours <= limit * theirs)

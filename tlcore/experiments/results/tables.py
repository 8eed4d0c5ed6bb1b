"""A fitted classifier's results as tables, for pages and for export."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tlcore.data.review import review_table
from tlcore.experiments.classification import Classification
from tlcore.pipeline.labelling import with_results


def predictions_table(trial: Classification, answers: Mapping[int, str] | None = None) -> pd.DataFrame:
    """The target's rows in their own order and with their own columns, then the results.

    A person's label stands as the prediction, with a confidence of 1. `answers` came after the fit.
    """
    task = trial.task
    model = trial.model
    given = task.data.labels[task.target_rows]
    for place, label in (answers or {}).items():
        given[place] = label
    is_given = ~pd.isna(given)
    results = {"prediction": np.where(is_given, given, trial.predictions)}
    if is_given.any():
        results["labelled_by"] = np.where(is_given, "person", "model")
    results["baseline_prediction"] = np.where(is_given, given, trial.baseline_predictions)
    if task.scored.any() and trial.user_data is None:  # a user's own rows already hold their labels
        results["held_out_label"] = task.truth
    rows = task.data.rows.iloc[task.target_rows]
    table = with_results(rows, results, model.target_scores_, model.classes_, bool(model.estimate()))
    if model.estimate():
        table.loc[is_given, "confidence"] = 1.0
    return table


def review_order(trial: Classification, count: int) -> list[int]:
    """Places among the target's rows, the most worth a label first."""
    return np.searchsorted(trial.task.target_rows, trial.model.to_review(count)).tolist()


def rows_to_review(trial: Classification, count: int) -> pd.DataFrame:
    return review_table(trial.task, dict.fromkeys(review_order(trial, count), ""))

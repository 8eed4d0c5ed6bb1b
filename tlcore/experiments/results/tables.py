"""A fitted classifier's results as tables, for pages and for export."""

import numpy as np
import pandas as pd

from tlcore.data.review import review_table
from tlcore.experiments.classification import Classification


def review_order(trial: Classification, count: int) -> list[int]:
    """Places among the target's rows, the most worth a label first."""
    return np.searchsorted(trial.task.target_rows, trial.model.to_review(count)).tolist()


def rows_to_review(trial: Classification, count: int) -> pd.DataFrame:
    return review_table(trial.task, dict.fromkeys(review_order(trial, count), ""))

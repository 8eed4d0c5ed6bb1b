"""scikit-learn's model selection, for labels of which some are missing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from tlcore.errors import InputError
from tlcore.methods.shared.problem import CROSS_VALIDATING


class LabelledScoreMixin:
    predict: Any

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label."""
        labels = np.asarray(y, dtype=object).ravel()
        known = ~pd.isna(labels)
        if known.any():
            weights = None if sample_weight is None else np.asarray(sample_weight)[known]
            return float(np.average(self.predict(X)[known].astype(object) == labels[known], weights=weights))
        raise InputError(f"None of these rows has a label to score. {CROSS_VALIDATING}")


class LeaveOneSourceOut(BaseCrossValidator):
    """A cross-validator that tests on each source in turn, and trains on the others and the target.

    Parameters
    ----------
    domains : array, optional
        The name of each row's domain. Without it, a search's `groups` are taken.
    target : str, optional
        The target's name. Without it, every domain whose rows all have a label is a source.

    Examples
    --------
    >>> from tlcore import LeaveOneSourceOut
    >>> folds = LeaveOneSourceOut(["shop", "shop", "forum", "forum", "kitchen"])
    >>> [test.tolist() for _, test in folds.split(y=[0, 1, 0, 1, None])]
    [[0, 1], [2, 3]]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, domains: Any = None, *, target: Any = None) -> None:
        self.domains = domains
        self.target = target

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        given = self.domains if groups is None else groups
        if given is None or y is None:
            raise InputError(
                "LeaveOneSourceOut needs y, and a domain for each row: LeaveOneSourceOut(domains)."
            )
        domains, labelled = np.asarray(given, dtype=object), ~pd.isna(np.asarray(y, dtype=object).ravel())
        sources = [name for name in pd.unique(domains[labelled]) if name != self.target]
        if self.target is None:
            sources = [name for name in sources if labelled[domains == name].all()]
        if len(sources) < 2:
            raise InputError(
                f"Leaving one source out needs at least two sources, and there are {len(sources)}."
            )
        for name in sources:
            yield np.flatnonzero(domains != name), np.flatnonzero((domains == name) & labelled)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return sum(1 for _ in self.split(X, y, groups))

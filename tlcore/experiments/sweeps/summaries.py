"""Numbers from a sweep's table: means with their intervals, paired differences, ranks and tests.

The ranks and tests follow Demšar (2006). Their `gains` have a row for each task and a column for each method
or setting that is compared, and higher is better.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from tlcore.errors import InputError
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.sweeps.sweep import PLACE, RESULTS, Settings

TIE = 1e-12  # equal scores may differ by rounding
DIGITS = 10  # and so are rounded, before they are ranked
LEVEL = 0.05
SIGNED = ("r2", "mmd", "mmd_after", "objective_fall", "rescaled_objective_fall")  # they may be below 0


def summary(
    table: pd.DataFrame,
    by: Sequence[str] = ("method",),
    measure: str = "accuracy",
    against: Settings | None = None,
) -> pd.DataFrame:
    """Sum up a sweep's table, with a row for each group of cells.

    Parameters
    ----------
    table : what `SweepWork.table` gives.
    by : the columns that make the groups.
    measure : the column to sum up.
    against : cells to pair with in the baseline's place, such as {"method": "svm-s"}.

    Returns
    -------
    The columns of `by`; the counts `cells` and `failed`; the measure's `mean`, `low`, `high`, `spread` and
    `median`; the mean `baseline`; the paired `difference` with `difference_low` and `difference_high`; and
    how many cells are `negative`, or worse than their baseline. Intervals are Student's 95% over the
    group's cells, cut to the values that the measure can take.

    Examples
    --------
    >>> from tlcore.experiments.sweeps import Case, Sweep, SweepWork
    >>> work = SweepWork(Sweep(["pooled-lr", "coral"], [Case("toy")], seeds=range(2)), store=None)
    >>> work.execute()
    >>> summary(work.table())["cells"].tolist()
    [2, 2]
    """
    check_grouping(table, [*by, *(against or {})], [measure])
    scores, baseline = (
        pd.Series(table.get(name), table.index, float) for name in (measure, f"baseline_{measure}")
    )
    if against:
        baseline = _partners_scores(table, scores, against)
    differences = scores - baseline
    keys = [table[name] for name in dict.fromkeys(by)] or [pd.Series(0, table.index)]
    places = table.groupby(list(table.columns.difference([*RESULTS, "seed"])), dropna=False).ngroup()

    def grouped(values: pd.Series) -> "pd.api.typing.SeriesGroupBy":
        return values.groupby(keys, sort=False, dropna=False)

    def margin(values: pd.Series) -> pd.Series:
        # Cells of one place differ only in their seed. In a group where that changes nothing, they are one.
        varies = values.groupby(places).transform("std") > TIE
        is_first = ~places.where(values.notna()).duplicated()
        results = grouped(values.where(grouped(varies).transform("any") | is_first | ("seed" in by)))
        return results.sem().where(results.std() > TIE) * stats.t.ppf(0.975, results.count() - 1)

    lowest = -np.inf if measure in SIGNED else 0
    highest = max(1, scores.max()) if MEASURES[measure].sign > 0 or "auc" in measure else np.inf
    groups = grouped(scores)
    mean = groups.mean()
    difference = grouped(differences).mean()
    mean_margin = margin(scores)
    difference_margin = margin(differences)
    negative = grouped(differences * MEASURES[measure].sign < -TIE).sum()
    return pd.DataFrame(
        {
            "cells": groups.count(),
            "failed": grouped(table["error"]).count(),
            "mean": mean,
            "low": (mean - mean_margin).clip(lower=lowest),
            "high": (mean + mean_margin).clip(upper=highest),
            "spread": groups.std(),
            "median": groups.median(),
            "baseline": grouped(baseline.where(scores.notna())).mean(),
            "difference": difference,
            "difference_low": (difference - difference_margin).clip(lower=lowest - highest),
            "difference_high": (difference + difference_margin).clip(upper=highest - lowest),
            "negative": negative.where(difference.notna() & MEASURES[measure].is_quality),
        }
    ).reset_index(drop=not by)


def check_grouping(table: pd.DataFrame, by: Iterable[str], measures: Iterable[str]) -> None:
    known = table.columns.difference(RESULTS)
    for name in by:
        if name not in known:
            raise InputError(f"The table has no column {name!r} to go by. It has: {', '.join(known)}.", "by")
    for name in measures:
        if name not in MEASURES:
            message = f"There is no measure {name!r}. The measures are: {', '.join(MEASURES)}."
            raise InputError(message, "measure")


def matching(table: pd.DataFrame, labels: Settings) -> pd.Series:
    """Mark the cells that have all these labels."""
    return (table[list(labels)] == pd.Series(labels, dtype=object)).all(axis=1)


def _partners_scores(table: pd.DataFrame, scores: pd.Series, against: Settings) -> pd.Series:
    """Give each cell the score of its partner: the same task and seed, and the settings that both have."""
    is_partner = matching(table, against)
    settings = table[is_partner].dropna(axis=1).columns.difference([*PLACE, *RESULTS])
    keys = [table[name] for name in ("fingerprint", "seed", "method", *settings) if name not in against]
    return scores.where(is_partner).groupby(keys, dropna=False).transform("mean")


def ranks_and_tests(gains: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Give each column's mean rank, where 1 is the best, and how it fares against the `reference`.

    That is its tasks `won`, `tied` and `lost`, and the `p` of Wilcoxon's test with Holm's correction.
    """
    leads = gains.drop(columns=reference).sub(gains[reference], axis=0).round(DIGITS)
    return pd.DataFrame(
        {
            "mean_rank": _ranks(gains).mean(),
            "won": (leads > 0).sum(),
            "tied": (leads == 0).sum(),
            "lost": (leads < 0).sum(),
            "p": holm(leads.apply(wilcoxon)) if len(gains) > 1 else math.nan,
        },
        gains.columns,
    )


def wilcoxon(leads: pd.Series) -> float:
    """Test two-sidedly. Ties' ranks are split between the sides, and of an odd number one is left out."""
    ties = leads.index[leads == 0]
    kept = leads.drop(ties[: len(ties) % 2])
    return stats.wilcoxon(kept, zero_method="zsplit").pvalue if len(kept) > 1 else 1.0


def holm(p_values: pd.Series) -> pd.Series:
    """Correct p-values for their number."""
    ordered = p_values.sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)


def friedman(gains: pd.DataFrame) -> float:
    """Give the p-value of "all are alike", by shuffling each task's ranks. That holds for few tasks too."""

    def statistic(*ranks: np.ndarray, axis: int) -> np.ndarray:
        return np.square(np.sum(ranks, axis=axis)).sum(axis=0)

    ranks = _ranks(gains).to_numpy().T
    return stats.permutation_test(
        ranks, statistic, permutation_type="samples", alternative="greater", batch=500, rng=0
    ).pvalue


def critical_difference(gains: pd.DataFrame) -> float:
    """Give Nemenyi's distance: if Friedman's test rejects, mean ranks that are further apart differ."""
    tasks, compared = gains.shape
    error = math.sqrt(compared * (compared + 1) / (12 * tasks))
    return stats.studentized_range.ppf(1 - LEVEL, compared, np.inf) * error


def _ranks(gains: pd.DataFrame) -> pd.DataFrame:
    return gains.round(DIGITS).rank(axis=1, ascending=False)

"""The one report of a sweep, which the command, the page and the exported files all show."""

import json
import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler

from tlcore.experiments.labels import every_setting
from tlcore.experiments.runner import kind_of
from tlcore.experiments.scoring import MEASURES, TITLES
from tlcore.experiments.settings import method_title
from tlcore.experiments.sweeps.summaries import (
    LEVEL,
    TIE,
    critical_difference,
    friedman,
    matching,
    ranks_and_tests,
    summary,
)
from tlcore.experiments.sweeps.sweep import SCORE, Experiment, value_name
from tlcore.experiments.sweeps.work import SweepWork
from tlcore.experiments.validation import UPPER_FOLDS
from tlcore.notes import counted

UPPER_ROW = "Trained on the target's labels"
NEGATIVE = "Negative transfers"
MEAN = "Mean of all"
FEWEST_TASKS = 6  # with fewer, the two-sided Wilcoxon test cannot reach 5%
MOST_TASKS = 16  # as columns
MOST_FAILURES = 8


class Table(NamedTuple):
    """A table in words. Its text may be a user's, so each format escapes it."""

    caption: str
    cells: pd.DataFrame
    best: pd.DataFrame = pd.DataFrame()  # True for the cells to set in bold; it may lack rows and columns

    @property
    def is_best(self) -> pd.DataFrame:
        return self.best.reindex_like(self.cells).eq(True)

    def styled(self) -> Styler:
        return self.cells.style.apply(lambda _: np.where(self.is_best, "font-weight: bold", ""), axis=None)


class Report:
    """Some cells of an experiment, summed up by one measure.

    Attributes
    ----------
    summary : a row for each group of the experiment's `by`, under its name. It has the columns of
        `summaries.summary`, the further measures with their baselines, and the differences from `against`.
    means, spreads : rows x tasks, over the seeds. The baseline and the upper reference are rows here too.
    tests : the rows' ranks and tests. An unfinished sweep has none.
    """

    def __init__(self, experiment: Experiment, cells: pd.DataFrame, measure: str, unfinished: str) -> None:
        sweep = experiment.sweep
        kind = kind_of(sweep.methods[0])
        self.measure = measure
        self.unfinished = unfinished
        self.data = ", ".join(value_name("data", each) for each in cells["data"].unique())
        self.by = [name for name in dict.fromkeys(experiment.by) if name not in ("data", *sweep.selected)]
        self.by = self.by or ["method"]
        self._sweep = sweep
        self._baseline_in_words = kind.baseline_in_words
        self._against = {
            name: each for name, each in experiment.against.items() if name not in sweep.selected
        }
        self._others = [name for name in scored_measures(experiment, cells) if name != measure]
        self.summary = self._sum_up(cells)
        self._show = partial(_shown, measure, self.summary["mean"])

        rows = self._names(cells, [name for name in self.by if name not in ("task", "seed")] or ["method"])
        baseline = method_title(kind.baseline_for(measure))
        by_task = self._runs(cells.assign(row=rows), baseline).groupby("task", sort=False)
        self.means = by_task.mean().T
        self.spreads = by_task.std().T

        # No score decides the reference: testing against the winner would flatter the winner.
        gains = self.means.drop(UPPER_ROW, errors="ignore").T * MEASURES[measure].sign
        partners = rows[matching(cells, self._against)].unique()
        wanted = partners[0] if len(partners) == 1 else baseline
        self.reference = wanted if wanted in gains else gains.columns[0]
        self.tests = pd.DataFrame()
        self.friedman_p = self.critical_difference = math.nan
        if not unfinished and len(gains) and len(gains.columns) > 1:
            self.tests = ranks_and_tests(gains, self.reference)
            if len(gains) > 1:
                self.friedman_p = friedman(gains)
                self.critical_difference = critical_difference(gains)

    def _names(self, table: pd.DataFrame, by: list[str]) -> pd.Series:
        places = table[by].astype(object).to_dict("records")
        return pd.Series([self._sweep.group_name(place) or "Others" for place in places], table.index)

    def _sum_up(self, cells: pd.DataFrame) -> pd.DataFrame:
        groups = summary(cells, self.by, self.measure)
        for other in self._others:
            groups[[other, f"baseline_{other}"]] = summary(cells, self.by, other)[["mean", "baseline"]]
        if self._against:
            paired = summary(cells, self.by, self.measure, self._against)
            groups = groups.join(paired.filter(regex="^difference").add_prefix("against_"))
        return groups.set_axis(self._names(groups, self.by))

    def _runs(self, cells: pd.DataFrame, baseline: str) -> pd.DataFrame:
        """Give each row's score, as a column, on each task and seed on which all rows have one."""
        cells = cells.dropna(subset=self.measure)
        # Tasks with the same data are one, whatever their names.
        cells["task"] = cells.groupby("fingerprint")["task"].transform("first")

        def by_run(column: str) -> pd.DataFrame:
            scores = pd.Series(cells.get(column), cells.index, float)
            means = scores.groupby([cells["task"], cells["seed"], cells["row"]]).mean().unstack()
            return means.loc[cells["task"].unique(), cells["row"].unique()]

        runs = by_run(self.measure).dropna()
        baselines = by_run(f"baseline_{self.measure}")
        # Rows that differ in their data have no baseline in common.
        if baseline not in runs and not (baselines.std(axis=1) > TIE).any():
            runs.insert(0, baseline, baselines.mean(axis=1).reindex(runs.index))
        runs[UPPER_ROW] = by_run(f"upper_{self.measure}").mean(axis=1).reindex(runs.index)
        return runs.dropna(axis=1, how="all") if len(runs) else runs

    def numbers(self) -> pd.DataFrame:
        """Give all of the report, unrounded."""
        parts = [
            self.summary.rename(columns={"mean": self.measure}),
            self.tests,
            self.means.add_prefix("mean: "),
            self.spreads.add_prefix("std: "),
        ]
        return (
            pd.concat(parts, axis=1)
            .reset_index(names="entry")
            .assign(
                data=self.data,
                finished=not self.unfinished,
                reference=self.reference,
                tasks=len(self.means.columns),
                friedman_p=self.friedman_p,
                critical_difference=self.critical_difference,
            )
        )

    def tables(self) -> list[Table]:
        """Give the summary, and then the comparison by task if any task has a score in every row."""
        return [self._summary_table()] if self.means.empty else [self._summary_table(), self._task_table()]

    def _summary_table(self) -> Table:
        rows = self.summary
        show = self._show

        def difference(name: str) -> pd.Series:
            interval = " (" + show(rows[f"{name}_low"], "+") + " to " + show(rows[f"{name}_high"], "+") + ")"
            return show(rows[name], "+") + interval.fillna("")

        columns = {
            self._sweep.labels[name]: rows[name].map(partial(value_name, name), na_action="ignore")
            for name in self.by
        }
        columns |= {
            "Cells": rows["cells"],
            "Failed": rows["failed"].astype("str").where(rows["failed"] > 0),
            TITLES[self.measure]: self._with_spread(rows["mean"], rows["spread"]),
            "95% interval": show(rows["low"]) + " to " + show(rows["high"]),
            "Baseline": show(rows["baseline"]),
            "Difference (95% interval)": difference("difference"),
            NEGATIVE: _counts(rows[["negative", "cells"]], " of "),
        }
        if self._against:
            columns[f"Against {self._sweep.group_name(self._against)}"] = difference("against_difference")
        for other in self._others:
            baseline = " (" + _shown(other, rows[other], rows[f"baseline_{other}"]) + ")"
            columns[TITLES[other]] = _shown(other, rows[other], rows[other]) + baseline.fillna("")
        sentences = [
            f"The baseline is {self._baseline_in_words}. ± is the standard deviation over the cells.",
            "Differences are paired by task and seed. A single result has no interval.",
        ]
        if self._others:
            sentences.append("A further measure has its baseline in brackets.")
        return self._table(sentences, columns)

    def _task_table(self) -> Table:
        tasks = len(self.means.columns)
        means = self.means.iloc[:, : 0 if tasks > MOST_TASKS else tasks]
        if tasks > 1:
            means = means.assign(**{MEAN: self.means.mean(axis=1, skipna=False)})
        spreads = self.spreads.reindex(columns=means.columns)
        # The sources go unsaid, where the targets alone tell the tasks apart.
        targets = means.columns.str.split(" from ").str[0]
        if targets.is_unique:
            means.columns = spreads.columns = targets
        columns = {"Compared": means.index.to_series()}
        columns |= {task: self._with_spread(means[task], spreads[task]) for task in means}
        sentences = [
            f"Over {counted(tasks, 'task')}; a column is named by its target. ± is the standard deviation "
            "over the seeds. A seed counts only if every row has a score on it."
        ]
        if tasks > MOST_TASKS:
            sentences.append("The tasks are too many to show; the CSV file has them.")
        if UPPER_ROW in means.index:
            sentences.append(f"The last row is the baseline, in {UPPER_FOLDS} folds of the target.")
        if self.tests.empty:
            return self._table(sentences, columns)

        sentences.append("The best is in bold, with its ties.")
        if tasks == 1:
            sentences.append(
                "A test needs several tasks; seeds and folds share their data, and do not count."
            )
        else:
            columns["Mean rank"] = self.tests["mean_rank"].map("{:.2f}".format)
            columns["Won / tied / lost"] = _counts(self.tests[["won", "tied", "lost"]], " / ")
            columns["p"] = self.tests["p"].map(_p_value, na_action="ignore")
            sentences.append(
                f"Friedman's test that all are alike gives a p of {_p_value(self.friedman_p)}. Rank 1 is the "
                f"best. Tasks won, tied and lost are against {self.reference}, and so is p, from Wilcoxon's "
                "paired test with Holm's correction. Where tasks share rows, p-values are too small."
            )
            if tasks < FEWEST_TASKS:
                sentences.append(f"With fewer than {FEWEST_TASKS} tasks no Wilcoxon test can reach 5%.")
        # A score ties with the best if it is equal in the digits shown.
        shown = means.loc[self.tests.index].apply(self._show)
        gains = (
            shown.map(lambda text: float(text.rstrip("%")), na_action="ignore") * MEASURES[self.measure].sign
        )
        best = (gains == gains.max()).reset_index(drop=True)
        return self._table(sentences, columns)._replace(best=best)

    def _with_spread(self, means: pd.Series, spreads: pd.Series) -> pd.Series:
        return self._show(means) + (" ± " + self._show(spreads.where(spreads > TIE))).fillna("")

    def _table(self, sentences: list[str], columns: dict[str, pd.Series]) -> Table:
        opening = [self.unfinished, f"{TITLES[self.measure]} on {self.data}."]
        if self._sweep.select:
            opening.append(f"Settings were chosen without the target's labels, by {self._sweep.select}.")
        return Table(" ".join(opening + sentences).strip(), _as_text(columns))

    def rank_note(self) -> tuple[float, str]:
        """Give the distance within which mean ranks cannot be told apart, and the reason."""
        if math.isnan(self.friedman_p):
            return math.inf, self.unfinished or "A test needs several tasks and several rows."
        if self.friedman_p > LEVEL:
            return math.inf, f"Friedman's test finds no difference (p = {self.friedman_p:.3f})."
        distance = self.critical_difference
        return distance, f"Ranks within {distance:.2f} of each other do not differ at 5% (Nemenyi)."


def scored_measures(experiment: Experiment, table: pd.DataFrame) -> list[str]:
    """List the experiment's measures that any of these cells has."""
    return [name for name in experiment.measures if name in table and table[name].notna().any()]


def make_reports(experiment: Experiment, work: SweepWork, measure: str) -> list[Report]:
    """Report on the chosen cells so far: once, or for each data set if the experiment goes by `data`."""
    table = work.table()
    unfinished = ""
    if len(table) < work.total:
        unfinished = f"Unfinished: {len(table):,} of {work.total:,} cells have run, so nothing is ranked."
    if "chosen" in table:
        table = table[table["chosen"]]
    parts = table.groupby("data", sort=False) if "data" in experiment.by else [("", table)]
    return [
        Report(experiment, cells, measure, unfinished)
        for _, cells in parts
        if measure in scored_measures(experiment, cells)
    ]


def choices(work: SweepWork, measure: str) -> pd.DataFrame:
    """Give a row for each choice made: its `score`, and that of the `oracle`, which sees held-out labels."""
    table = work.table()
    if SCORE not in table or measure not in table:
        return pd.DataFrame()
    chosen = table[table["chosen"]].dropna(subset=[SCORE, measure])
    gains = table[measure].dropna() * MEASURES[measure].sign
    oracle = table.loc[gains.groupby(work.choice).idxmax()[work.choice[chosen.index]]].set_axis(chosen.index)

    def settings(cells: pd.DataFrame) -> list[str]:
        return [work.sweep.group_name(row) for row in cells[work.sweep.selected].to_dict("records")]

    return chosen[["method", "task", "seed"]].assign(
        chosen=settings(chosen),
        score=chosen[measure],
        oracle=settings(oracle),
        oracle_score=oracle[measure],
        gap=(oracle[measure] - chosen[measure]).abs(),
    )


def choices_tables(work: SweepWork, measure: str) -> list[Table]:
    """Put the choices into words, if any were made."""
    rows = choices(work, measure)
    if rows.empty:
        return []
    show = partial(_shown, measure, rows["score"])
    methods = rows["method"].map(method_title)
    means = rows[["score", "oracle_score"]].groupby(methods, sort=False).mean().apply(show)
    results = "; ".join(f"{method} gets {score} against {best}" for method, score, best in means.itertuples())
    columns = {
        "Method": methods,
        "Task": rows["task"],
        "Seed": rows["seed"],
        "Chosen": rows["chosen"],
        TITLES[measure]: show(rows["score"]),
        "The oracle's choice": rows["oracle"],
        "Its score": show(rows["oracle_score"]),
        "Gap": show(rows["gap"]),
    }
    caption = f"Chosen by {work.sweep.select}, against an oracle that sees the target's labels: {results}."
    return [Table(caption, _as_text(columns))]


def failures(work: SweepWork) -> list[str]:
    """Say why cells failed: the first few causes, each with a method and a task."""
    failed = work.table().dropna(subset="error").drop_duplicates(["method", "error"]).head(MOST_FAILURES)
    return [f"{method_title(row.method)} on {row.task}: {row.error}" for row in failed.itertuples()]


def table_with_settings(work: SweepWork) -> pd.DataFrame:
    """Add the settings that the sweep held fixed as further columns, so that each cell's row stands alone."""
    table = work.table()
    rows = [
        {
            name: json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict) else value
            for name, value in every_setting(work.cells[place].settings).items()
            if name not in table
        }
        for place in table.index
    ]
    return table.join(pd.DataFrame(rows, table.index, dtype=object).dropna(axis=1, how="all"))


def sensitivity(work: SweepWork, measure: str) -> pd.DataFrame:
    """Give each method's mean over all else, for each name on the grid and each of its values."""
    table = work.table()
    rows = [
        {**row, "setting": name, "value": row[name]}
        for name in table.columns.intersection(work.sweep.varied)
        for row in summary(table.dropna(subset=name), ["method", name], measure).to_dict("records")
    ]
    return pd.DataFrame(rows, columns=["method", "setting", "value", "cells", "mean", "spread", "baseline"])


def _shown(measure: str, beside: pd.Series, values: pd.Series, sign: str = "") -> pd.Series:
    """Write values with the digits that suit the scores `beside` them. A missing value stays missing."""
    form = sign + MEASURES[measure].format_for(beside)
    return values.map(lambda value: format(value, form), na_action="ignore").astype("str")


def _counts(counts: pd.DataFrame, separator: str) -> pd.Series:
    rows = counts.dropna().astype(int).astype(str)
    return pd.Series(map(separator.join, rows.to_numpy()), rows.index, "str")


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _as_text(columns: dict[str, pd.Series]) -> pd.DataFrame:
    """Join columns of words in the order of the first, and leave out those that are empty."""
    table = pd.concat(columns, axis=1).dropna(axis=1, how="all")
    return table.astype("str").fillna("").reset_index(drop=True)

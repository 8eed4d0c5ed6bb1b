"""What the report found, and the same in plain sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tlcore.methods.lookup import find_method
from tlcore.methods.registry import DEFAULT, DEFAULT_REGRESSOR
from tlcore.methods.shared.divergence import DomainTest
from tlcore.notes import Note, joined, listed, shown
from tlcore.pipeline.shift.columns import WORD, Comparison


@dataclass(frozen=True)
class Shares:
    target: pd.Series
    sources: pd.Series
    resampled: np.ndarray  # source rows that have the target's shares; under label shift they are like it

    @property
    def moved(self) -> float:
        """The share of the rows that would have to change class."""
        return (self.target - self.sources).abs().sum() / 2


LEVEL = 0.01  # of each test
DISJOINT_AUC = 0.9  # above it, few source rows are like the target's
LEAST_SHARE_MOVED = 0.03  # less is within the estimate's own error
GIVES_AWAY = 0.9  # the effect of a column that tells the domain by itself
FEW_ROWS = 50
NAMED = 3  # columns in the summary

HEADINGS = {  # of the report's tables, for people
    "source": "Source",
    "rows": "Rows",
    "auc": "AUC",
    "proxy_a_distance": "Proxy A-distance",
    "p_value": "p-value",
    "coverage": "Coverage",
    "column": "Column",
    "effect": "Effect",
    "kind": "Kind",
    "change": "Change",
}
ADVICE = {
    "none": "No remedy is called for.",
    "label": "This looks like label shift.",
    "covariate": "This looks like covariate shift, with sources that overlap the target.",
    "disjoint": "The target has little in common with the sources, so label some of its rows.",
    "vocabulary": "The domains use different words.",
}
CONCEPT_SHIFT = "A change in what the labels mean cannot be seen without target labels: check a few by hand."


@dataclass(frozen=True, eq=False, repr=False)
class ShiftReport:
    """The findings of `shift_report`."""

    test: DomainTest  # of all sources together
    coverage: float
    sources: pd.DataFrame  # source, rows, auc, proxy_a_distance, p_value, coverage
    columns: pd.DataFrame  # column, effect, p_value, kind, change
    examples: pd.Series  # by position in X: a target row's chance of being the target's, the lowest first
    comparison: Comparison
    shares: Shares | None  # only if sources resampled to them pass for the target
    has_classes: bool
    is_text: bool  # whether the features are counts of words, so that `coverage` is of words
    data_notes: list[Note]
    is_quantity: bool  # whether the outcome is a number, and so needs a regressor

    @property
    def auc(self) -> float:
        return self.test.auc

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.data_notes))

    @property
    def shifted_columns(self) -> pd.DataFrame:
        return self.columns[self.columns["p_value"] < LEVEL]

    @property
    def shifted(self) -> bool:
        return self.test.p_value < LEVEL or not self.shifted_columns.empty

    @property
    def class_shares(self) -> pd.Series | None:
        return self.shares.target if self.shares else None

    @property
    def shares_are_credible(self) -> bool:
        return self.shares is not None

    @property
    def kind(self) -> str:
        """The kind of shift, as a key of ADVICE."""
        if not self.shifted:
            return "none"
        if self.shares and self.shares.moved >= LEAST_SHARE_MOVED:
            return "label"
        if self.auc < DISJOINT_AUC:
            return "covariate"
        return "vocabulary" if self.is_text else "disjoint"

    @property
    def remedy(self) -> str:
        """The key of the method to try. The other standard remedies lose to no transfer too often."""
        if self.is_quantity:
            return DEFAULT_REGRESSOR
        return "label-shift" if self.kind == "label" else DEFAULT

    def histograms(self, column: str) -> pd.DataFrame:
        return self.comparison.histograms(column)

    @property
    def advice(self) -> str:
        blanks = self.comparison.table.isna().groupby(self.comparison.is_target).mean()
        if lost := list(blanks.columns[blanks.loc[True] - blanks.loc[False] > GIVES_AWAY]):
            return f"The target has hardly any value for {listed(lost)}. Fill that in, or drop it everywhere."
        return f'{ADVICE[self.kind]} Try the method "{find_method(self.remedy).title}".'

    @property
    def paragraphs(self) -> list[str]:
        return list(filter(None, [self.whether, self.where, self.of_shares, self.advice, CONCEPT_SHIFT]))

    @property
    def summary(self) -> str:
        return " ".join(self.paragraphs)

    def __repr__(self) -> str:
        return self.summary

    @property
    def whether(self) -> str:
        auc = f"an AUC of {self.auc:.2f}, where 0.5 is guessing and 1 is never wrong"
        if self.test.p_value < LEVEL:
            covered = "words occur in the sources" if self.is_text else "rows lie near a source row"
            return (
                f"The target has shifted: a classifier tells its rows from the sources' with {auc}. "
                f"{self.coverage:.0%} of its {covered}."
            )
        if self.shifted:
            return f"The target has shifted, though too little to tell its rows from the sources' ({auc})."
        rows = np.bincount(self.comparison.is_target).min()
        caveat = (
            f" With only {rows} rows on one side, even a large shift can go unseen."
            if rows < FEW_ROWS
            else ""
        )
        return f"No shift was found: a classifier does no better than chance would allow ({auc}).{caveat}"

    @property
    def where(self) -> str:
        moved = self.shifted_columns
        if not self.shifted or self.columns.empty:
            return ""
        noun = "word" if (self.columns["kind"] == WORD).all() else "column"
        if moved.empty:
            return f"No single {noun} differs beyond chance."
        first = moved.iloc[0]
        sentence = (
            f"The {WORD if first['kind'] == WORD else noun} that moved most is {shown(first['column'])}"
        )
        others = f" Then come {joined(map(shown, moved['column'][1:]), NAMED)}." if len(moved) > 1 else ""
        if first["effect"] > GIVES_AWAY and first["kind"] != WORD and "blank" not in first["change"]:
            others += f" If {shown(first['column'])} only says when or where a row was taken, leave it out."
        return f"{sentence}: {first['change']}.{others}"

    @property
    def of_shares(self) -> str:
        if not (self.has_classes and self.shifted):
            return ""
        if self.shares is None:
            return "The class shares cannot be estimated: they do not explain how the features moved."
        if self.kind != "label":
            return "The class shares seem unchanged."
        name = (self.shares.target - self.shares.sources).idxmax()
        return (
            f"A change of the class shares explains it: {shown(str(name))} is an estimated "
            f"{self.shares.target[name]:.0%} of the target, against {self.shares.sources[name]:.0%}."
        )

"""Which columns and words differ between the sources and the target.

One rule serves every kind: count each side's rows in a few bins, and compare the two histograms.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, rel_entr

from tlcore.features.columns import BLANK
from tlcore.methods.shared.problem import CATEGORY, DATE, NUMBER, Matrix
from tlcore.notes import shown

WORD = "word"
OTHERS = "(others)"
TESTED_BINS = 10  # of a number, each with as many rows
LEAST_EXPECTED = 5  # rows of the smaller side in a bin, for the test to hold
DRAWN_BINS = 20
SHUFFLES = 200
SIDES = ["sources", "target"]
FIELDS = ["column", "effect", "p_value", "kind", "change"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both sides' rows: parsed numbers, dates and categories, and words as rows x `word_names`."""

    is_target: np.ndarray
    table: pd.DataFrame
    words: Matrix
    word_names: pd.Index

    def of_rows(self, rows: np.ndarray) -> "Comparison":
        return Comparison(self.is_target[rows], self.table.iloc[rows], self.words[rows], self.word_names)

    def ranked(self) -> pd.DataFrame:
        """Rank the columns and words by their effect. The p-values are corrected for the number of tests."""
        rows = [self._compared(name, cells) for name, cells in self.table.items()]
        counts = self._word_counts(self.words)
        shares = counts[:, :, 0] / counts.sum(axis=2)
        changes = [f"in {_both(f'{source:.1%}', f'{target:.1%}')}" for source, target in shares]
        kinds = [WORD] * len(counts)
        rows += zip(self.word_names, effects(counts), p_values(counts), kinds, changes, strict=True)
        ranked = pd.DataFrame(rows, columns=FIELDS).astype({"effect": float, "p_value": float})
        ranked["p_value"] = holm(ranked["p_value"].to_numpy())
        return ranked.sort_values(["effect", "p_value"], ascending=[False, True], ignore_index=True)

    def histograms(self, column: str) -> pd.DataFrame:
        """Give the share of each side's rows in each bin, as bins x sides."""
        if column not in self.table:
            counts = self._word_counts(self.words[:, [self.word_names.get_loc(column)]])[0]
            labels = ["with the word", "without it"]
        else:
            codes, labels = _drawn_bins(self.table[column], self.is_target)
            counts = self._counts(codes, len(labels))
        shares = pd.DataFrame(counts.T / counts.sum(axis=1), labels, SIDES)
        return shares[(shares.index != BLANK) | shares.any(axis=1)]

    def _compared(self, name: str, cells: pd.Series) -> tuple[str, float, float, str, str]:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            codes, labels = _category_bins(cells, len(cells))
            counts = self._counts(codes, len(labels))
            return name, *_by_shuffling(counts), CATEGORY, _widest_gap(counts, labels)
        smaller_side = np.bincount(self.is_target).min()
        codes, labels = _rank_bins(cells, np.clip(smaller_side // LEAST_EXPECTED, 2, TESTED_BINS))
        counts = self._counts(codes, len(labels))
        if labels[_gaps(counts).argmax()] == BLANK:
            change = _widest_gap(counts, labels)
        else:
            source, target = (_typical(cells[side].dropna()) for side in (~self.is_target, self.is_target))
            change = f"{source} in the sources, {target} in the target"
        kind = DATE if cells.dtype.kind == "M" else NUMBER
        return name, float(effects(counts)), float(p_values(counts)), kind, change

    def _counts(self, codes: np.ndarray, n_bins: int) -> np.ndarray:
        return np.bincount(codes + n_bins * self.is_target, minlength=2 * n_bins).reshape(2, n_bins)

    def _word_counts(self, words: Matrix) -> np.ndarray:
        """Count the rows, as words x sides x (with, without)."""
        sides = np.column_stack([~self.is_target, self.is_target]).astype(float)
        containing = (words != 0).T @ sides
        return np.stack([containing, sides.sum(axis=0) - containing], axis=2)


def effects(counts: np.ndarray) -> np.ndarray:
    """Measure the total variation distance of two histograms (... x sides x bins), adjusted for chance."""
    sizes = counts.sum(axis=-1, keepdims=True)
    pooled = counts.sum(axis=-2) / sizes.sum(axis=-2)
    by_chance = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum(axis=-2) / (2 * np.pi)).sum(axis=-1)
    return _beyond_chance(_distances(counts), by_chance)


def _gaps(counts: np.ndarray) -> np.ndarray:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return np.abs(shares[..., 0, :] - shares[..., 1, :])


def _distances(counts: np.ndarray) -> np.ndarray:
    return _gaps(counts).sum(axis=-1) / 2


def _beyond_chance(distance: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """Discount the distance that sampling alone gives, which grows with the number of bins."""
    return np.clip((distance - by_chance) / np.maximum(1 - by_chance, 1e-9), 0, 1)


def _by_shuffling(counts: np.ndarray) -> tuple[float, float]:
    """Give the effect and the p-value of categories, whose bins may be too small for the formulas.

    The rows are dealt to the two sides at random, and a chi-squared curve is fitted to those G statistics.
    """
    bins = counts.sum(axis=0)
    dealt = np.random.default_rng(0).multivariate_hypergeometric(bins, counts[0].sum(), SHUFFLES)
    shuffled = np.stack([dealt, bins - dealt], axis=1)
    statistics = _g_statistics(shuffled)
    effect = float(_beyond_chance(_distances(counts), _distances(shuffled).mean()))
    if statistics.std() < 1e-6:  # one category, or another in every row
        return 0.0, 1.0
    scale = statistics.var() / (2 * statistics.mean())
    return effect, chdtrc(statistics.mean() / scale, _g_statistics(counts) / scale)


def _g_statistics(counts: np.ndarray) -> np.ndarray:
    sizes = counts.sum(axis=-1, keepdims=True)
    expected = sizes * counts.sum(axis=-2, keepdims=True) / sizes.sum(axis=-2, keepdims=True)
    return np.maximum(2 * rel_entr(counts, expected).sum(axis=(-2, -1)), 0)


def _widest_gap(counts: np.ndarray, labels: list[str]) -> str:
    """Describe the bin that differs most, or all those that the sources lack if they hold more rows."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    widest = _gaps(counts).argmax()
    if (new := shares[1, counts[0] == 0].sum()) > _gaps(counts)[widest]:
        return f"{new:.0%} of the target's rows have a value that the sources lack"
    value = "blank" if labels[widest] == BLANK else shown(labels[widest])
    return f"{value} in {_both(*(f'{share:.0%}' for share in shares[:, widest]))}"


def p_values(counts: np.ndarray) -> np.ndarray:
    """Run the G-test that both sides have one histogram, with Williams's correction for small counts."""
    sizes = counts.sum(axis=-1)
    bins = counts.sum(axis=-2)
    total = sizes.sum(axis=-1)
    freedom = np.maximum((bins > 0).sum(axis=-1) - 1, 1)
    unevenness = [total * ((each > 0) / np.maximum(each, 1)).sum(axis=-1) - 1 for each in (sizes, bins)]
    correction = 1 + unevenness[0] * unevenness[1] / (6 * total * freedom)
    return chdtrc(freedom, _g_statistics(counts) / correction)


def holm(uncorrected: np.ndarray) -> np.ndarray:
    order = np.argsort(uncorrected)
    corrected = np.empty(len(uncorrected))
    corrected[order] = np.maximum.accumulate(uncorrected[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _category_bins(cells: pd.Series, most: int) -> tuple[np.ndarray, list[str]]:
    """Bin the commonest categories, then the others together, then the blanks."""
    kept = cells.cat.remove_unused_categories().value_counts().index
    others = [OTHERS] if len(kept) > most + 1 else []
    kept = kept[:most] if others else kept
    labels = [*map(str, kept), *others, BLANK]
    codes = kept.get_indexer(cells)
    return np.where(cells.isna(), len(labels) - 1, np.where(codes < 0, len(kept), codes)), labels


def _rank_bins(cells: pd.Series, count: int) -> tuple[np.ndarray, list[str]]:
    """Bin by rank. The commonest value stands apart, so that a column of mostly 0 has bins for the rest."""
    is_commonest = cells.isin(cells.mode()[:1]) & cells.duplicated(keep=False)
    rest = cells.mask(is_commonest)
    places = (count * (rest.rank() - 0.5) / max(rest.count(), 1)).fillna(count + 1).mask(is_commonest, count)
    return places.to_numpy(int), [""] * (count + 1) + [BLANK]


def _drawn_bins(cells: pd.Series, is_target: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Bin a column for a chart. Numbers get bins of one width, and the outermost also hold the outliers."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _category_bins(cells, DRAWN_BINS)
    values = pd.Index(cells.dropna().unique()).sort_values()
    if len(values) > DRAWN_BINS:
        ends = cells.groupby(is_target).quantile([0.005, 0.995])  # of each side, however small
        low, high = (ends.min(), ends.max()) if ends.nunique() > 1 else values[[0, -1]]
        values = pd.Index([low + (high - low) * (step / DRAWN_BINS) for step in range(DRAWN_BINS)])
    codes = np.maximum(values.searchsorted(cells, side="right") - 1, 0)
    return np.where(cells.isna(), len(values), codes), [*map(_written, values), BLANK]


def _typical(cells: pd.Series) -> str:
    if cells.empty:
        return "blank"
    if cells.dtype.kind == "M":
        return f"around {_written(cells.median())}"
    return f"mean {_written(cells.mean())} ± {_written(cells.std(ddof=0), digits=2)}"


def _written(value: float | pd.Timestamp, digits: int = 4) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"


def _both(source: str, target: str) -> str:
    return f"{source} of the sources' rows, {target} of the target's"

"""From raw rows to a shift report."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import _safe_indexing, check_random_state

from tlcore.data.domains import DomainSet, ValueSet, check_domain_names
from tlcore.data.readers.table import MEGABYTE
from tlcore.errors import InputError
from tlcore.features.base import AsGiven, Featured
from tlcore.features.cells import as_table
from tlcore.features.columns import Columns
from tlcore.features.registry import features_for, inner_features
from tlcore.features.words import Words
from tlcore.home import MEMORY_MEGABYTES, memory_megabytes
from tlcore.methods.remedies.reweighting import em_shares, fit_calibrated
from tlcore.methods.shared.divergence import FOLDS, TESTED_ROWS, coverage, curved_features, domain_test
from tlcore.methods.shared.problem import Matrix, check_stacked, per_row
from tlcore.methods.shared.scaling import (
    MOST_DENSE_FEATURES,
    are_word_counts,
    dense,
    sample_rows,
    side_by_side,
    stack,
)
from tlcore.methods.shared.shares import counted_shares
from tlcore.notes import Note, Notes, listed
from tlcore.pipeline.shift.columns import Comparison
from tlcore.pipeline.shift.findings import LEVEL, Shares, ShiftReport
from tlcore.progress import report, track

MOST_NUMBERED_CLASSES = 100  # an outcome of more whole numbers than this is a quantity
LEAST_TESTED_ROWS = 300  # of a side, however many sources share the time
FITTED_ROWS = 6000  # to estimate the class shares: of the sources
SCORED_ROWS = 20_000  # of the target
BYTES_A_VALUE = 160  # of the features, in all the copies that the tests make
NO_SHARES = Note.remark(
    "no-shares",
    "There are no class shares, as the sources' outcome is missing, one class or a quantity. If its numbers "
    "stand for classes, give them as text.",
)


def shift_report(
    X: Any,
    y: Any = None,
    domains: Any = None,
    *,
    target: Any = None,
    features: Any = "auto",
    kinds: Any = None,
    random_state: Any = 0,
) -> ShiftReport:
    """Find whether the target's rows differ from all the others, where, and in what way.

    Parameters
    ----------
    X, y, domains
        As for `TransferPipeline.fit`. The target's labels are never read. Without y, or if it is a
        quantity, there are no class shares.
    target, features, kinds, random_state
        As for `TransferPipeline`.

    Returns
    -------
    ShiftReport
        It prints as a few sentences, and has `shifted`, `auc`, `columns`, `sources` and `remedy`.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from tlcore import shift_report
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["age", "rent"])
    >>> X.loc[100:, "rent"] += 2
    >>> report = shift_report(X, domains=["before"] * 100 + ["after"] * 100, target="after")
    >>> report.shifted_columns["column"].tolist()
    ['rent']
    """
    check_stacked(X, y)
    return _report(X, y, domains, target, features_for(X, features, kinds), random_state)


def report_on_set(
    data: DomainSet, target: str, sources: Sequence[str], seed: int, megabytes: int = MEMORY_MEGABYTES
) -> ShiftReport:
    """Report on a set of domains."""
    check_domain_names(data, target, sources)
    kept = data.take(pd.Index(data.domains).isin([target, *sources]) & ~data.is_neutral)
    is_quantity = isinstance(data, ValueSet)
    return _report(kept.raw, kept.labels, kept.domains, target, kept.features, seed, is_quantity, megabytes)


def _report(
    raw: Any,
    y: Any,
    domains: Any,
    target: Any,
    features: Any,
    random_state: Any,
    is_quantity: bool = False,
    megabytes: int = MEMORY_MEGABYTES,
) -> ShiftReport:
    """Make the report. `features` is a transformer that is not fitted."""
    random = check_random_state(random_state)
    n_rows = raw.shape[0] if hasattr(raw, "shape") else len(raw)
    labels = per_row(np.full(n_rows, None) if y is None else y, "y", n_rows)
    names = per_row(np.full(n_rows, "sources") if domains is None else domains, "domains", n_rows)
    is_target = _target_rows(names, labels, target)
    notes = Notes()
    kept = _within_budget(raw, features, is_target, memory_megabytes(megabytes), random)
    if len(kept) < n_rows:
        raw = _safe_indexing(raw, kept)
        notes.remark("sampled", f"To fit the memory budget, {len(kept):,} random rows are compared.")
    # Without labels no column is dropped for saying nothing of them: it may still have shifted.
    featured = Featured(features, raw, None)
    transformer, X = featured.fit()
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    comparison = _comparison(raw, transformer, X, is_target[kept])
    if (is_copy := _copies(X, is_target[kept])).any():
        X = X[~is_copy]
        comparison = comparison.of_rows(~is_copy)
        kept = kept[~is_copy]
        notes.remark("copies", f"Repeated rows count once, which leaves out {is_copy.sum():,}.")
    labels, names, is_target = (each[kept] for each in (labels, names, is_target))
    sources = X[~is_target]
    new = X[is_target]
    report("comparing the domains")

    marked = _with_blanks_marked(X, comparison.table)
    test = domain_test(marked[~is_target], marked[is_target], random_state=random)
    covered = coverage(sources, new)
    of_sources = []
    source_names = pd.unique(names[~is_target])
    most_rows = max(TESTED_ROWS // len(source_names), LEAST_TESTED_ROWS)
    for name in track(source_names, "comparing each source"):
        rows = np.flatnonzero((names == name) & ~is_target)
        measures = (np.nan,) * 4
        if len(rows) >= FOLDS:
            is_alone = len(source_names) == 1
            own = test if is_alone else domain_test(marked[rows], marked[is_target], most_rows, random)
            own_coverage = covered if is_alone else coverage(X[rows], new)
            measures = own.auc, own.proxy_a_distance, own.p_value, own_coverage
        of_sources.append((name, len(rows), *measures))
    report("estimating the class shares")

    labelled = np.flatnonzero(~is_target & ~pd.isna(labels))
    known = labels[labelled]
    is_quantity = is_quantity or _is_quantity(known)
    has_classes = not is_quantity and len(pd.unique(known)) > 1 and len(known) >= FOLDS
    found = ShiftReport(
        test,
        covered,
        pd.DataFrame(
            of_sources, columns=["source", "rows", "auc", "proxy_a_distance", "p_value", "coverage"]
        ),
        comparison.ranked(),
        pd.Series(test.target_chances, kept[is_target][test.target_rows]).sort_values(),
        comparison,
        None,
        has_classes,
        are_word_counts(sources),
        featured.notes + notes + ([] if has_classes else [NO_SHARES]),
        is_quantity,
    )
    if not has_classes:
        return found
    if not found.shifted:  # other shares would have moved the features, unless those say nothing of the class
        shares = pd.Series(known).value_counts(normalize=True).sort_index()
        return replace(found, shares=Shares(shares.rename("target"), shares.rename("sources"), labelled))
    estimate = _estimate_class_shares(X, labelled, known, new, random)
    is_explained = _is_explained(estimate.resampled, marked, comparison, random)
    return replace(found, shares=estimate) if is_explained else found


def _within_budget(
    raw: Any, features: Any, is_target: np.ndarray, megabytes: int, random: np.random.RandomState
) -> np.ndarray:
    """Pick as many rows as the memory allows, and at most half of them from either side."""
    rows = np.arange(len(is_target))
    if len(rows) <= 2 * TESTED_ROWS:
        return rows
    X = Featured(features, _safe_indexing(raw, rows[:: len(rows) // LEAST_TESTED_ROWS]), None).X
    values_a_row = X.nnz / X.shape[0] if _is_wide(X) else X.shape[1]
    most = max(int(megabytes * MEGABYTE / (BYTES_A_VALUE * values_a_row)), 2 * LEAST_TESTED_ROWS)
    if len(rows) <= most:
        return rows
    return np.union1d(*(sample_rows(rows[side], most // 2, random) for side in (is_target, ~is_target)))


def _copies(X: Matrix, is_target: np.ndarray) -> np.ndarray:
    """Mark the rows that repeat an earlier one. They are no further evidence, and a classifier learns them.

    Where rows agree by chance, as with a few categories, most also occur on the other side, and all count.
    So does a row that fills a tenth of its side: that is a value of its own, such as all blanks.
    """
    rows = pd.Series((X @ np.random.default_rng(0).random(X.shape[1])).round(9))
    is_one_sided = pd.Series(is_target).groupby(rows).transform("nunique") == 1
    side = np.where(is_target, is_target.sum(), (~is_target).sum())
    is_rare = rows.map(rows.value_counts()) < side / 10
    return (rows.duplicated() & is_one_sided & is_rare).to_numpy() & (is_one_sided.mean() > 0.5)


def _target_rows(names: np.ndarray, labels: np.ndarray, target: Any) -> np.ndarray:
    if pd.isna(names).any():
        raise InputError(f"Row {pd.isna(names).argmax()} has no domain: every row needs one.")
    is_target = pd.isna(labels) if target is None else names.astype(object) == target
    known = f"The domains are: {listed(map(str, pd.unique(names)), 20)}."
    if target is None and (is_target.all() or not is_target.any()):
        raise InputError(
            f"Give `domains` and name the `target`, or leave its labels missing. {known}", "target"
        )
    if not is_target.any():
        raise InputError(f"There is no domain {target!r}. {known}", "target")
    for side, count in [("target has", is_target.sum()), ("sources have", (~is_target).sum())]:
        if count < FOLDS:
            raise InputError(
                f"A comparison needs at least {FOLDS} rows a side, and the {side} {count}.", "target"
            )
    return is_target


def _comparison(raw: Any, transformer: Any, X: Matrix, is_target: np.ndarray) -> Comparison:
    """Gather what a person can name: a table's columns and words, or a matrix's columns."""
    table = pd.DataFrame(index=range(len(is_target)))
    blocks = [sparse.csr_array(table.shape)]
    words = []
    if isinstance(transformer, AsGiven):
        names = pd.Index(transformer.get_feature_names_out())
        if _is_wide(X):
            return Comparison(is_target, table, X, names)
        table = pd.DataFrame(dense(X), columns=names)
    elif isinstance(encoding := getattr(transformer, "encoding_", None), Columns):
        table = encoding.schema.parse(as_table(raw))
        is_alone = table.shape[1] == 1
        chosen = inner_features(transformer)
        for text in encoding.texts:
            counter = clone(chosen) if isinstance(chosen, Words) else Words()
            with suppress(InputError):  # an encoder reads texts of which no word recurs
                blocks.append(counter.fit_transform(table.pop(text)))
                words += [word if is_alone else f"{text}: {word}" for word in counter.encoding_.words]
    return Comparison(is_target, table, side_by_side(blocks), pd.Index(words))


def _is_wide(X: Matrix) -> bool:
    return sparse.issparse(X) and X.shape[1] > MOST_DENSE_FEATURES


def _with_blanks_marked(X: Matrix, table: pd.DataFrame) -> Matrix:
    """Add a feature for each column's blanks. Filled in, they would hide that one side has more."""
    blanks = table.select_dtypes(exclude="category").isna()
    blanks = blanks.loc[:, blanks.any()]
    return side_by_side([X, blanks.to_numpy(float)]) if blanks.size else X


def _estimate_class_shares(
    X: Matrix, rows: np.ndarray, labels: np.ndarray, target: Matrix, random: np.random.RandomState
) -> Shares:
    """Estimate the target's class shares by EM, from the sources' labelled `rows` of X."""
    codes, classes = pd.factorize(labels, sort=True)
    first_of_each = np.unique(codes, return_index=True)[1]
    fitted = np.union1d(sample_rows(np.arange(len(codes)), FITTED_ROWS, random), first_of_each)
    # The better the classifier, the smaller the estimate's error.
    features = curved_features(stack([X[rows[fitted]], sample_rows(target, SCORED_ROWS, random)]), random)
    model, _ = fit_calibrated(features[: len(fitted)], codes[fitted], len(classes), random)
    fitted_shares = counted_shares(codes[fitted], len(classes))
    *_, (shares, _) = em_shares(model.scores(features[len(fitted) :]), fitted_shares)
    return Shares(
        pd.Series(shares, classes, name="target"),
        pd.Series(counted_shares(codes, len(classes)), classes, name="sources"),
        rows[_resampled(codes, shares, random)],
    )


def _resampled(codes: np.ndarray, shares: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Draw as many rows as can have those shares. A repeated one would be learned by heart."""
    counts = np.bincount(codes)
    total = (counts / shares.clip(1e-12)).min()
    return np.concatenate(
        [
            random.permutation(np.flatnonzero(codes == code))[: round(total * share)]
            for code, share in enumerate(shares)
        ]
    )


def _is_explained(
    resampled: np.ndarray, X: Matrix, comparison: Comparison, random: np.random.RandomState
) -> bool:
    """Tell whether these source rows pass for the target, by the tests that decide `shifted`."""
    target = np.flatnonzero(comparison.is_target)
    if len(resampled) < FOLDS or domain_test(X[resampled], X[target], random_state=random).p_value < LEVEL:
        return False
    return not (comparison.of_rows(np.r_[resampled, target]).ranked()["p_value"] < LEVEL).any()


def _is_quantity(labels: np.ndarray) -> bool:
    """Tell whether the labels are numbers that have fractions, or too many values for classes."""
    values = pd.unique(labels).tolist()
    if len(values) <= 2 or not all(isinstance(value, Real) for value in values):
        return False
    return any(value % 1 for value in values) or len(values) > min(MOST_NUMBERED_CLASSES, len(labels) // 10)

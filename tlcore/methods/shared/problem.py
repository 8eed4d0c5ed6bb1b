"""The one validator of classifiers and regressors: (X, y, domains) in, sources and target out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from tlcore.errors import InputError
from tlcore.methods.shared.markers import no_label_markers
from tlcore.notes import joined, shown

Matrix: TypeAlias = Any  # a dense array or a SciPy CSR matrix; SciPy ships no types
CROSS_VALIDATING = (
    "To cross-validate, give cv=tlcore.LeaveOneSourceOut(domains), and pass domains=domains to the fit "
    "(in cross_val_score: params={'domains': domains})."
)

LARGEST = 1e100  # of a value, so that squares and their sums do not overflow
UNLABELLED = -1  # in `codes` only: a user's -1 is a class if the sources have it
NUMBER = "number"
CATEGORY = "category"
DATE = "date"
TEXT = "text"


@dataclass(frozen=True)
class Block:
    """The features that come from one column of a table. A date gives several blocks."""

    column: str  # the table's name for it
    kind: str  # NUMBER, CATEGORY or TEXT
    features: tuple[int, ...]  # positions in X. A number has one; beside a text, its high and its low part
    values: tuple[str, ...] = ()  # of a category, one for each feature. At most one is not 0 in a row
    part: str = ""  # of a date: "time", "weekday", "month" or "hour"


@dataclass(frozen=True)
class Problem:
    """What a fit sees. Its outcome is a class if there are `classes`, and else a number."""

    X: Matrix
    classes: np.ndarray  # the user's labels, sorted
    y: np.ndarray  # each row's index into `classes`, or UNLABELLED; or else its value, or NaN
    sources: dict[Any, np.ndarray]  # each source's rows with a known outcome, in order of first appearance
    target_rows: np.ndarray
    blocks: tuple[Block, ...] = ()  # what the features are, if they come from a table

    @property
    def codes(self) -> np.ndarray:
        return self.y

    values = codes

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def is_known(self) -> np.ndarray:
        """Which rows have an outcome, and so can be learned from."""
        return self.y != UNLABELLED if self.n_classes else ~np.isnan(self.y)

    @property
    def known_rows(self) -> np.ndarray:
        return np.flatnonzero(self.is_known)

    @property
    def is_open(self) -> np.ndarray:
        """Which of the target's rows have no outcome, and so are to be predicted."""
        return ~self.is_known[self.target_rows]

    @property
    def given_rows(self) -> np.ndarray:
        """The target's rows that have an outcome."""
        return self.target_rows[~self.is_open]

    @property
    def open_rows(self) -> np.ndarray:
        """The target's rows that have no outcome."""
        return self.target_rows[self.is_open]

    @property
    def target_codes(self) -> np.ndarray:
        return self.y[self.target_rows]

    @property
    def target_X(self) -> Matrix:
        return self.X[self.target_rows]

    @property
    def source_rows(self) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype=np.intp), *self.sources.values()])

    @property
    def source_numbers(self) -> np.ndarray:
        """For each row the number of its source, from 1, or 0 if it is in none."""
        numbers = np.zeros(len(self.y), dtype=int)
        for number, rows in enumerate(self.sources.values(), start=1):
            numbers[rows] = number
        return numbers

    @property
    def size(self) -> "Size":
        sources = {name: len(rows) for name, rows in self.sources.items()}
        target = len(self.target_rows), len(self.given_rows)
        return Size(self.X.size, self.X.shape[1], self.n_classes or 1, sources, *target)

    def one_hot(self, rows: np.ndarray) -> np.ndarray:
        """Give rows x classes for labelled rows, with a 1 at each one's class."""
        return np.eye(self.n_classes)[self.y[rows]]

    def with_given_labels(self, membership: np.ndarray) -> np.ndarray:
        """Copy the target's rows x classes, with each labelled row wholly in its class."""
        return np.where(self.is_open[:, None], membership, self.one_hot(self.target_rows))

    def part(self, sources: Mapping[Any, np.ndarray], target: np.ndarray, hidden: Any = ()) -> "Problem":
        """Recast some rows, in their order, as a problem of their own, without the outcomes of `hidden`.

        It has only the classes that are left.
        """
        rows = np.union1d(target, np.concatenate(list(sources.values())))
        y = np.where(np.isin(rows, hidden), UNLABELLED if self.n_classes else np.nan, self.y[rows])
        classes = self.classes
        if len(classes):
            left = np.setdiff1d(y, [UNLABELLED])
            classes = classes[left]
            y = pd.Index(left).get_indexer(y)
        places = {name: np.searchsorted(rows, members) for name, members in sources.items()}
        return Problem(self.X[rows], classes, y, places, np.searchsorted(rows, np.sort(target)), self.blocks)

    def without(self, sources: Collection[Any]) -> "Problem":
        """Leave these sources out."""
        kept = {name: rows for name, rows in self.sources.items() if name not in sources}
        return self.part(kept, self.target_rows)


@dataclass(frozen=True)
class Size:
    """What a fit's cost depends on."""

    values: int  # that X stores
    features: int
    classes: int
    sources: dict[Any, int]  # each source's rows
    target_rows: int
    target_labels: int

    @property
    def rows(self) -> int:
        return sum(self.sources.values()) + self.target_rows

    @property
    def is_dense(self) -> bool:
        return self.values >= 0.99 * self.rows * self.features  # `times` rounds

    def times(self, factor: float) -> "Size":
        """Give the size with that many times the rows."""
        sources = {name: int(rows * factor) for name, rows in self.sources.items()}
        target = int(self.target_rows * factor)
        given = int(self.target_labels * factor)
        return Size(int(self.values * factor), self.features, self.classes, sources, target, given)


def check_stacked(X: Any, y: Any) -> None:
    def is_list_of(values: Any, axes: int) -> bool:
        return isinstance(values, list | tuple) and bool(values) and np.ndim(values[0]) == axes

    if (is_list_of(y, 1) and len(y[0]) > 1) or (is_list_of(X, 2) and (y is None or len(y) != len(X))):
        raise InputError(
            "X is a list of domains. Stack them into one X and one y, with None for the target's "
            "labels, and name each row's domain in `domains`."
        )


def make_problem(X: Matrix, y: Any, domains: Any, target: Any, known_classes: Sequence[Any] = ()) -> Problem:
    """`known_classes` are those of sources fitted elsewhere; with them no source rows are needed."""
    n_rows = X.shape[0]
    if y is None and not known_classes:
        raise InputError("This classifier requires y to be passed, but the target y is None.")
    labels = per_row(np.full(n_rows, None) if y is None else y, "y", n_rows)
    labelled = ~pd.isna(labels)
    sources, target_rows = split_domains(labelled, domains, target, needs_sources=not known_classes)
    if target is not None:
        in_target = np.isin(np.arange(n_rows), target_rows)
        markers = [each for each in no_label_markers(labels, in_target) if each not in known_classes]
        labelled &= ~(in_target & pd.Index(labels, dtype=object).isin(markers))
    classes = _classes(labels[labelled], known_classes)
    codes = np.full(n_rows, UNLABELLED)
    codes[labelled] = pd.Index(classes).get_indexer(labels[labelled])
    return Problem(X, classes, codes, sources, target_rows)


def make_value_problem(X: Matrix, y: Any, domains: Any, target: Any) -> Problem:
    values = as_values(y, X.shape[0])
    problem = Problem(X, np.empty(0), values, *split_domains(~np.isnan(values), domains, target))
    known = values[problem.is_known]
    if len(problem.source_rows) < 2:
        raise InputError("The sources have only 1 sample with a value, and need at least two.", "sources")
    if known.min() == known.max():
        raise InputError(f"Every known value is {known[0]:g}, so there is nothing to learn.", "sources")
    return problem


def as_values(y: Any, n_rows: int) -> np.ndarray:
    """Read y as finite numbers, with NaN where one is missing."""
    if y is None:
        raise InputError("This regressor requires y to be passed, but the target y is None.")
    cells = pd.Series(per_row(y, "y", n_rows))
    if cells.dtype.kind not in "biuf":
        cells = cells.astype(object)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if len(faults := np.flatnonzero(cells.notna() & ~(np.abs(values) <= LARGEST))):
        cell = cells[faults[0]]
        raise InputError(
            f"Row {faults[0]} of y holds {cell if isinstance(cell, Real) else shown(str(cell))}, which is "
            "not a finite number, or is too large. Correct it, or set it to None to have it predicted."
        )
    return values


def split_domains(
    labelled: np.ndarray, domains: Any, target: Any, needs_sources: bool = True
) -> tuple[dict[Any, np.ndarray], np.ndarray]:
    """Find each source's labelled rows, and the target's rows."""
    n_rows = len(labelled)
    names = per_row(["source"] * n_rows if domains is None else domains, "domains", n_rows)
    if pd.isna(names).any():
        raise InputError(f"Row {pd.isna(names).argmax()} has no domain: every row needs one.")

    if target is None:
        in_target = np.ones(n_rows, dtype=bool) if labelled.all() else ~labelled
        in_source = labelled
    elif domains is None:
        raise InputError(
            f"The target is {target!r}, so fit needs `domains`: a name for each row. {CROSS_VALIDATING}",
            "target",
        )
    else:
        in_target = _named_target(names, target)
        in_source = labelled & ~in_target
    if needs_sources and not in_source.any():
        raise InputError("There is no source: no row outside the target has a label.", "sources")
    sources = {name: np.flatnonzero(in_source & (names == name)) for name in pd.unique(names[in_source])}
    return sources, np.flatnonzero(in_target)


def per_row(values: Any, name: str, n_rows: int) -> np.ndarray:
    # NumPy would turn a list of strings and NaN into strings only.
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 2 and array.shape[1] == 1:
        column_or_1d(np.zeros(array.shape), warn=True)
        array = array[:, 0]
    if array.shape != (n_rows,):
        raise InputError(
            f"{name} must hold one value for each of X's {n_rows} rows; its shape is {array.shape}."
        )
    # A nullable pandas column of whole numbers would otherwise come back as floats.
    is_nullable = isinstance(getattr(values, "dtype", None), pd.api.extensions.ExtensionDtype)
    return np.asarray(values.astype(object)) if is_nullable else array


def checked_weights(given: Any, names: Sequence[Any], setting: str) -> np.ndarray:
    """Put a user's weights, given by name or as a list, in the order of `names`."""
    if isinstance(given, Mapping):
        if strangers := [str(name) for name in given if name not in names]:
            message = f"{setting} names {joined(strangers)}, but there are only {joined(map(str, names))}."
            raise InputError(message, setting)
        given = [given.get(name) for name in names]
    weights = np.atleast_1d(np.array(given, dtype=object))
    are_valid = all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights)
    if len(weights) != len(names) or not are_valid or not weights.any():
        raise InputError(
            f"{setting} needs a number of at least 0, and not all 0, for each of these {len(names)}: "
            f"{joined(map(str, names))}.",
            setting,
        )
    return weights.astype(float)


def _named_target(names: np.ndarray, target: Any) -> np.ndarray:
    in_target = names.astype(object) == target
    if not in_target.any():
        known = ", ".join(repr(name) for name in pd.unique(names)[:20].tolist())
        hint = (
            " Text and numbers differ."
            if str(target) in map(str, pd.unique(names))
            else f" {CROSS_VALIDATING}"
        )
        raise InputError(f"No row belongs to the target {target!r}. The domains are {known}.{hint}", "target")
    return in_target


def _classes(labels: np.ndarray, known_classes: Sequence[Any]) -> np.ndarray:
    values = list(dict.fromkeys([*pd.unique(labels).tolist(), *known_classes]))
    if any(isinstance(value, float) and not value.is_integer() for value in values) and (
        len(values) > max(2, len(labels) // 4) or not np.isfinite(values).all()
    ):
        raise InputError("Unknown label type: y looks continuous. Cut the scores into classes first.")
    if len(values) < 2:
        found = f"only one class, {values[0]!r}" if values else "no class"
        raise InputError(f"The labels hold {found}; a classifier needs at least two.", "sources")
    if any(isinstance(value, str) for value in values):
        return np.array(sorted(values, key=str), dtype=labels.dtype if labels.dtype.kind == "U" else object)
    return np.array(sorted(values))

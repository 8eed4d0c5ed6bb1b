"""A set of domains with classes or numbers to predict, and a task that picks sources and a target."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from tlcore.errors import InputError
from tlcore.features.base import Featured, Features
from tlcore.features.registry import TABLE, TEXT, named_features
from tlcore.features.table import TableFeatures
from tlcore.features.words import Words
from tlcore.methods.shared.markers import is_marker, no_label_markers
from tlcore.methods.shared.problem import Matrix, Size, make_problem, make_value_problem
from tlcore.methods.shared.stored import stored
from tlcore.notes import Note, Notes, counted, listed


@stored("roles")
class Roles:
    """The columns of a user's files, by which a file without a header is read later."""

    columns: tuple[str, ...]
    label: str
    domain: str | None


@dataclass(frozen=True, eq=False)
class DomainSet:
    MAKE_PROBLEM: ClassVar[Any] = staticmethod(make_problem)
    name: str
    raw: Any  # a DataFrame of columns, an array of picture files' bytes, or a matrix of ready features
    labels: np.ndarray  # strings as objects; None where missing
    domains: np.ndarray  # strings as objects
    rows: pd.DataFrame  # what a person sees of each row; a user's own columns
    features: Features = field(default_factory=TableFeatures)  # not fitted
    kind: str = TABLE  # or TEXT or PICTURES
    text_column: str | None = None  # the column of `rows` that holds the text
    roles: Roles | None = None
    synthetic: bool = False
    notes: tuple[Note, ...] = ()  # what was dropped, merged or guessed, and why
    first_features: Features | None = None  # those before `with_features`
    neutral: np.ndarray | None = None  # the rows whose label is None because it lies between the cuts

    @property
    def domain_names(self) -> list[str]:
        return pd.unique(self.domains).tolist()

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.labels) - {None})

    @cached_property
    def featured(self) -> Featured:
        return Featured(self.features, self.raw, self.labels)

    @property
    def X(self) -> Matrix:
        """The features, fitted on these rows."""
        return self.featured.X

    @property
    def feature_names(self) -> np.ndarray:
        return self.featured.transformer.get_feature_names_out()

    @property
    def is_neutral(self) -> np.ndarray:
        return np.zeros(len(self.labels), dtype=bool) if self.neutral is None else self.neutral

    def take(self, rows: np.ndarray) -> Self:
        """Copy it with only the rows that are listed, or marked."""
        return replace(
            self,
            raw=self.raw.iloc[rows] if isinstance(self.raw, pd.DataFrame) else self.raw[rows],
            labels=self.labels[rows],
            domains=self.domains[rows],
            neutral=self.is_neutral[rows],
            rows=self.rows.iloc[rows].reset_index(drop=True),
        )

    def with_features(self, features: str | None = None, model: str | None = None) -> "DomainSet":
        """Copy it with other features. Back at its first kind, it has that kind's settings again."""
        first = self.first_features or self.features
        chosen = named_features(first if features else self.features, self.kind, features, model)
        return replace(self, features=chosen, first_features=first)


def text_set(name: str, table: pd.DataFrame, words: Words, synthetic: bool = False) -> DomainSet:
    """Make a set of a table whose columns are the domain, the label, any others to show, and the text."""
    domains, labels = table.iloc[:, :2].to_numpy(object).T
    rows = table.iloc[:, 2:]
    text = rows.columns[-1]
    features = TableFeatures(kinds={text: TEXT}, text=words)
    return DomainSet(name, rows[[text]], labels, domains, rows, features, TEXT, text, synthetic=synthetic)


@dataclass(frozen=True, eq=False)
class DomainTask:
    """Sources and a target. A fit may see `data`, whose held-out labels are None; only scoring `truth`."""

    data: DomainSet
    sources: tuple[str, ...]
    target: str
    truth: np.ndarray  # for each target row its held-out label, or None

    @property
    def target_rows(self) -> np.ndarray:
        return np.flatnonzero(self.data.domains == self.target)

    @cached_property
    def scored(self) -> np.ndarray:
        """Which target rows have a held-out label."""
        return ~pd.isna(self.truth)

    def size(self) -> Size:
        return self.data.MAKE_PROBLEM(self.data.X, self.data.labels, self.data.domains, self.target).size

    def contents(self) -> tuple[list[np.ndarray], list[Any]]:
        """Give the arrays and the tables that tell it from any other task."""
        X = self.data.X
        arrays = (
            [X.data, X.indices.astype(np.int64), X.indptr.astype(np.int64)] if sparse.issparse(X) else [X]
        )
        return arrays, [pd.Series(column) for column in (self.data.labels, self.data.domains, self.truth)]

    def for_fitting(self, estimators: list[Any]) -> "DomainTask":
        """Copy only what a fit reads. Texts and pictures are most of a set's size."""
        light = replace(self.data, raw=None, rows=pd.DataFrame())
        with_alternatives = any(each.COMPARES_FEATURES for each in estimators)
        vars(light)["featured"] = self.data.featured.matrices(with_alternatives)
        return replace(self, data=light)


def make_task(
    data: DomainSet,
    target: str | None = None,
    sources: Sequence[str] | None = None,
    *,
    labels_per_class: int = 0,
    first_class_share: float | None = None,
    seed: int = 0,
) -> DomainTask:
    """Make a task. A fully labelled target has its labels held out, but for `labels_per_class` a class.

    A partly labelled target keeps its labels. `first_class_share` skews the target by dropping rows.
    """
    target, sources = _chosen_domains(data, target, sources)
    random = np.random.default_rng(seed)
    target_rows = np.flatnonzero(data.domains == target)
    if first_class_share is not None:
        target_rows = target_rows[~data.is_neutral[target_rows]]
        target_rows = target_rows[_skewed(data.labels[target_rows], first_class_share, random)]
    is_kept = pd.Index(data.domains).isin(sources) & ~data.is_neutral
    is_kept[target_rows] = True
    data = data.take(is_kept)

    notes = Notes(data.notes)
    in_target = data.domains == target
    labels = _without_foreign_labels(data.labels, in_target, notes)
    truth = np.full(len(labels), None)
    classed = np.flatnonzero(in_target & ~data.is_neutral)
    if _is_complete(labels[classed], "label", notes):
        hidden = classed[~_few_of_each_class(labels[classed], labels_per_class, random)]
        truth[hidden] = labels[hidden]
        labels[hidden] = None
    for source in sources:
        if lacking := set(labels) - {None, *labels[data.domains == source]}:
            notes.remark(
                "source-lacks-class", f"The source {source!r} has no row of: {', '.join(sorted(lacking))}."
            )
    return DomainTask(replace(data, labels=labels, notes=tuple(notes)), sources, target, truth[in_target])


def _is_complete(outcomes: np.ndarray, noun: str, notes: Notes) -> bool:
    """Tell whether the target has all its labels or values, and note if it has only some."""
    given = pd.notna(outcomes).sum()
    if 0 < given < len(outcomes):
        notes.remark(
            "partly-labelled",
            f"The target is partly labelled: the fit learns from its {counted(given, noun)}, and "
            f"{counted(len(outcomes) - given, 'row is', 'rows are')} left to predict, with no score. For a "
            "score, label those rows or take them out: a fully labelled target is hidden from the fit.",
        )
    return 0 < given == len(outcomes)


def default_target(data: DomainSet) -> str:
    """Pick the least labelled domain; among equals, the last."""
    labels = pd.Series(data.labels, dtype="str")
    is_blank = labels.isna() | labels.isin(filter(is_marker, labels.dropna().unique()))
    only_markers = is_blank.groupby(data.domains, sort=False).all()
    unlabelled = (labels.isna() & ~data.is_neutral).groupby(data.domains, sort=False).mean()
    return unlabelled.mask(only_markers, 1.0)[::-1].idxmax()


def labelled_domains(data: DomainSet) -> list[str]:
    return pd.unique(data.domains[~pd.isna(data.labels)]).tolist()


def check_domain_names(data: DomainSet, target: str, sources: Sequence[str]) -> None:
    names = data.domain_names
    for setting, name in [("target", target), *(("sources", source) for source in sources)]:
        if name not in names:
            raise InputError(
                f"There is no domain {name!r}. The domains are: {', '.join(names[:20])}.", setting
            )
    if target in sources:
        raise InputError(f"{target!r} is the target, so it cannot also be a source.", "sources")


def _chosen_domains(
    data: DomainSet, target: str | None, sources: Sequence[str] | None
) -> tuple[str, tuple[str, ...]]:
    """Check the target and the sources, and fill in their defaults."""
    target = default_target(data) if target is None else target
    labelled = labelled_domains(data)
    chosen = [name for name in labelled if name != target] if sources is None else list(sources)
    check_domain_names(data, target, chosen)
    if not chosen:
        raise InputError(
            "There is no source. Pick at least one labelled domain besides the target.", "sources"
        )
    for name in chosen:
        if name not in labelled:
            raise InputError(f"The source {name!r} has no labels.", "sources")
    return target, tuple(name for name in labelled if name in chosen)


def _without_foreign_labels(labels: np.ndarray, in_target: np.ndarray, notes: Notes) -> np.ndarray:
    """Sort the labels that only the target has into markers of no label, misspellings and new classes."""
    markers = set(no_label_markers(labels, in_target))
    own, known = (set(labels[rows]) - markers - {None} for rows in (in_target, ~in_target))
    unread = markers if own & known else markers | own
    theirs = f"match none of the sources' ({listed(sorted(known))})"
    if unread:
        notes.warning(
            "unread-labels",
            f"The target's labels {listed(sorted(unread))} {theirs}, so those rows count as unlabelled. "
            "If these are classes, spell them as the sources do.",
        )
    if untaught := own - known - unread:
        notes.warning(
            "untaught-classes",
            f"The target's labels {listed(sorted(untaught))} {theirs}, so no source can teach them. "
            "If they mean no label, empty those cells.",
        )
    return np.where(pd.Index(labels).isin(unread), np.array(None), labels)


def _skewed(labels: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    if pd.isna(labels).any() or len(set(labels)) < 2 or not 0 < share < 1:
        message = "Skewing needs a fully labelled target of several classes, and a share between 0 and 1."
        raise InputError(message, "first_class_share")
    is_first = labels == min(labels)
    first = random.permutation(np.flatnonzero(is_first))
    rest = random.permutation(np.flatnonzero(~is_first))
    total = min(len(first) / share, len(rest) / (1 - share))
    kept = [first[: max(1, round(total * share))], rest[: max(1, round(total * (1 - share)))]]
    return np.concatenate(kept)


def _few_of_each_class(labels: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    given = np.zeros(len(labels), dtype=bool)
    for label in pd.unique(labels):
        given[random.permutation(np.flatnonzero(labels == label))[:count]] = True
    if given.all():
        raise InputError(
            f"{counted(count, 'label a class leaves', 'labels a class leave')} no target row to score. "
            "Give fewer.",
            "labels_per_class",
        )
    return given


BANDS = 5


def value_bands(values: np.ndarray) -> np.ndarray:
    """Turn values into a few classes of equal size, by which the features judge a column. NaN stays."""
    return np.ceil(pd.Series(values).rank(pct=True).to_numpy() * BANDS)


@dataclass(frozen=True, eq=False)
class ValueSet(DomainSet):
    """Domains with a number to predict. The `labels` are floats, and NaN where missing."""

    MAKE_PROBLEM = staticmethod(make_value_problem)
    outcome: str = "value"  # their name

    @property
    def classes(self) -> list[str]:
        return []

    @cached_property
    def featured(self) -> Featured:
        return Featured(self.features, self.raw, value_bands(self.labels))


def make_value_task(
    data: ValueSet,
    target: str | None = None,
    sources: Sequence[str] | None = None,
    *,
    target_values: int = 0,
    seed: int = 0,
) -> DomainTask:
    """Make a task. A target with all its values has them held out, but for `target_values`."""
    target, sources = _chosen_domains(data, target, sources)
    data = data.take(pd.Index(data.domains).isin([*sources, target]))
    rows = np.flatnonzero(data.domains == target)
    values = data.labels.copy()
    truth = np.full(len(values), np.nan)
    notes = Notes(data.notes)
    if _is_complete(values[rows], "value", notes):
        if target_values >= len(rows):
            message = f"{target_values} values leave no target row to score. Give fewer."
            raise InputError(message, "target_values")
        hidden = np.random.default_rng(seed).permutation(rows)[target_values:]
        truth[hidden] = values[hidden]
        values[hidden] = np.nan
    return DomainTask(replace(data, labels=values, notes=tuple(notes)), sources, target, truth[rows])

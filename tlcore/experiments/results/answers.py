"""A visitor's labels. They are kept by each row's content, so they outlive runs, settings and uploads."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainTask
from tlcore.experiments.results.checking import Answers, with_answers, with_sample
from tlcore.experiments.settings import RunSettings
from tlcore.features.registry import PICTURES


@dataclass(frozen=True, eq=False)
class Answer:
    row: int  # its id
    label: str
    sample: int | None  # the id of the target from which the row was drawn at random, if it was


@dataclass
class AllAnswers:
    given: list[Answer] = field(default_factory=list)  # in order; a row's last one counts
    skipped: set[int] = field(default_factory=set)
    in_fit: set[int] = field(default_factory=set)  # the rows that a refit has learned from


class TargetAnswers:
    """The answers that belong to one task's target, by place among its rows."""

    def __init__(self, kept: AllAnswers, task: DomainTask) -> None:
        self._kept = kept
        self._ids = pd.Index(_row_ids(task))
        self._target = int(self._ids.to_numpy().sum())  # the same in any order
        self._classes = set(task.data.labels) - {None}

    def all(self) -> dict[int, str]:
        return self._by_place(self._kept.given)

    def of_sample(self, is_sample: bool) -> dict[int, str]:
        """Get the answers of this target's random sample, or else all the others."""
        latest = self.all()
        return {place: latest[place] for place in self._by_place(self._entries(is_sample))}

    def skipped(self) -> set[int]:
        return {self._ids.get_loc(row) for row in self._kept.skipped if row in self._ids}

    def add(self, answers: Answers, is_sample: bool) -> None:
        sample = self._target if is_sample else None
        self._kept.given += [Answer(int(self._ids[place]), label, sample) for place, label in answers.items()]

    def skip(self, place: int) -> None:
        self._kept.skipped.add(int(self._ids[place]))

    def undo(self, place: int, is_sample: bool) -> None:
        for entry in [each for each in self._entries(is_sample) if each.row == self._ids[place]][-1:]:
            self._kept.given.remove(entry)
            self._kept.in_fit.discard(entry.row)

    def mark_in_fit(self, places: Iterable[int]) -> None:
        self._kept.in_fit.update(self._ids[list(places)].tolist())

    def leave_out_of_fits(self) -> None:
        self._kept.in_fit.difference_update(self._ids.tolist())

    def as_refitted(self, settings: RunSettings) -> RunSettings:
        """Add to `settings` the labels that earlier refits have learned from."""
        told = self._by_place(each for each in self._kept.given if each.row in self._kept.in_fit)
        sample = {place: label for place, label in self.of_sample(True).items() if place in told}
        return with_answers(with_sample(settings, sample, sorted(self._classes)), told)

    def _entries(self, is_sample: bool) -> list[Answer]:
        return [each for each in self._kept.given if (each.sample == self._target) == is_sample]

    def _by_place(self, entries: Iterable[Answer]) -> dict[int, str]:
        usable = (each for each in entries if each.label in self._classes and each.row in self._ids)
        return {int(self._ids.get_loc(each.row)): each.label for each in usable}


def _row_ids(task: DomainTask) -> np.ndarray:
    """Hash each target row's content. Rows that are alike in every cell are told apart by their order."""
    data = task.data
    rows = task.target_rows
    if data.kind == PICTURES:
        cells = pd.DataFrame({"picture": [hashlib.sha256(each).hexdigest() for each in data.raw[rows]]})
    else:
        cells = data.rows.iloc[rows].drop(columns=data.roles.label if data.roles else [], errors="ignore")
    # The label column's name says which question was answered.
    ids = _hashes(np.full(len(rows), "", object), repr((task.target, data.roles and data.roles.label)))
    for name, column in cells.astype(str).items():
        # A blank adds nothing, since another file may bring a column that this one lacks.
        ids += np.where(column == "", np.uint64(0), _hashes(column.to_numpy(object), str(name)))
    return (ids + pd.Series(ids).groupby(ids).cumcount().to_numpy(np.uint64)).view(np.int64)


def _hashes(cells: np.ndarray, name: str) -> np.ndarray:
    return pd.util.hash_array(cells, hash_key=hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16])

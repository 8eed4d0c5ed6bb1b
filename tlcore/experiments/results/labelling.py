"""A person's labels for the target: which rows to ask about, and what the answers measure."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainTask
from tlcore.data.readers import Table
from tlcore.data.readers.labels import column_cells
from tlcore.data.review import read_reviews, review_table
from tlcore.experiments.classification import Classification
from tlcore.experiments.database import Database, StoreError
from tlcore.experiments.run import Row
from tlcore.experiments.scoring import share_interval
from tlcore.experiments.settings import RunSettings, method_title
from tlcore.features.registry import PICTURES
from tlcore.methods.classifier import Estimate
from tlcore.methods.lookup import find_method
from tlcore.notes import counted

Answers = Mapping[int, str]  # by place among the target's rows
SAMPLE = "random sample"  # a column of the downloaded labels: the target that a row was drawn from
FEWEST_FOR_SHARES = 50  # labels of a sample. A fit is held to its shares, and fewer miss by over 7 points
ASSUMPTION = (
    "The estimate uses no target label. It assumes that the labels mean the same in the target as in the "
    "sources, and that the target differs from them about as they differ from each other. Its range is meant "
    "to hold the truth at least four times in five."
)


def unseen(trial: Classification, answers: Answers) -> Answers:
    """Keep the answers that the fit was not told, and that can therefore measure it."""
    told = dict(trial.settings.given_labels)
    return {place: label for place, label in answers.items() if place not in told}


def sample_order(trial: Classification) -> list[int]:
    """Shuffle the rows whose labels the fit did not see, so that any first part is a random sample."""
    return np.random.default_rng([trial.settings.seed, 1]).permutation(trial.unlabelled_rows).tolist()


def sample_table(trial: Classification, answers: Answers) -> pd.DataFrame:
    """Tabulate the accuracies and the class shares that a random sample shows, with their 95% intervals."""
    places = list(answers)
    labels = np.array(list(answers.values()), dtype=object)

    def row(name: str, hits: np.ndarray, predicted: float | None = None) -> Row:
        low, high = share_interval(hits.sum(), len(hits))
        return {"name": name, "share": hits.mean(), "low": low, "high": high, "predicted": predicted}

    rows = [
        row(f"Accuracy: {method_title(trial.method)}", trial.predictions[places] == labels),
        row("Accuracy: No transfer", trial.baseline_predictions[places] == labels),
    ]
    for label in trial.model.classes_:
        rows.append(row(f"Class: {label}", labels == label, np.mean(trial.predictions == label)))
    return pd.DataFrame(rows)


def sample_estimate(trial: Classification, answers: Answers) -> Estimate | None:
    """The method's own estimate, narrowed by the sample."""
    right = sum(trial.predictions[place] == label for place, label in answers.items())
    estimate = trial.model.estimate()
    return estimate and estimate.narrowed(int(right), len(answers))


def with_answers(
    settings: RunSettings, answers: Answers, sample: Answers, classes: Iterable[str]
) -> RunSettings:
    """The same run, told the answers and a random sample's class shares. Reviewed rows would bias those."""
    parameters = dict(settings.parameters)
    labels = list(sample.values())
    if len(labels) >= FEWEST_FOR_SHARES and "class_prior" in find_method(settings.method).parameters:
        # One is added, so that a class which a small sample missed is not ruled out.
        parameters["class_prior"] = {str(c): labels.count(c) + 1 for c in classes}
    given = dict(settings.given_labels) | dict(answers)
    return replace(settings, parameters=parameters, given_labels=tuple(sorted(given.items())))


def describe_refit(trial: Classification, before: np.ndarray | None) -> str:
    """Say what a user's labels changed since the predictions `before`, on rows that no fit was told."""
    told = f"Refitted with your {counted(len(trial.settings.given_labels), 'label')}."
    if before is None:
        return told
    rows = trial.unlabelled_rows
    changed = np.sum(trial.predictions[rows] != before[rows])
    told += f" That changed {changed:,} of the other {counted(len(rows), 'prediction')}."
    if not (changed and trial.facts.has_truth):
        return told
    then, now = (trial.match(each[rows], rows) for each in (before, trial.predictions))
    return f"{told} Their accuracy went from {then:.1%} to {now:.1%}."


def acceptance(trial: Classification, share: float) -> tuple[float, float]:
    """For the surest `share` of the unlabelled rows: the least confidence, and the expected accuracy."""
    scores = trial.model.target_scores_[trial.unlabelled_rows]
    confidences = scores[np.arange(len(scores)), trial.model.tuned_goal().decide(scores)]
    surest = np.sort(confidences)[-max(round(share * len(scores)), 1) :]
    return surest[0], surest.mean()


class Answer(NamedTuple):
    row: int  # its id
    label: str | None  # None if the row was skipped
    sample: int | None  # the id of the target from which the row was drawn at random, if it was


class LabelStore(Database):
    """A person's labels, kept between visits. A row is known only by a hash of its cells."""

    FILE_NAME = "labels.sqlite"
    MARK = int.from_bytes(b"TLlb")
    VERSION = 1
    SCHEMA = ("CREATE TABLE answers (row INTEGER NOT NULL, label TEXT, sample INTEGER)",)

    def load(self) -> list[Answer]:
        """Read all answers, the oldest first."""
        with self._reading() as database:
            return list(map(Answer._make, database.execute("SELECT * FROM answers ORDER BY rowid")))

    def change(self, added: Iterable[Answer], removed: Iterable[Answer]) -> None:
        """Write only what has changed, since another tab may be labelling too."""
        latest = "SELECT max(rowid) FROM answers WHERE row = ? AND label IS ? AND sample IS ?"
        with self._writing() as database:
            database.executemany(f"DELETE FROM answers WHERE rowid = ({latest})", removed)
            database.executemany("INSERT INTO answers VALUES (?, ?, ?)", added)


class AllAnswers:
    """A visitor's answers for every target. With a store, they outlive the visit."""

    def __init__(self, store: LabelStore | None = None) -> None:
        self.store = store  # None once it has failed
        self.failure = ""
        self.given: list[Answer] = []  # in order; a row's last one counts
        self.in_fit: set[int] = set()  # the rows that a refit has learned from
        with self._going_on_in_memory():
            self.given = store.load() if store else []

    def change(self, added: Sequence[Answer] = (), removed: Sequence[Answer] = ()) -> None:
        self.given.reverse()  # of equal answers, the latest goes
        for entry in removed:
            self.given.remove(entry)
            self.in_fit.discard(entry.row)
        self.given = [*reversed(self.given), *added]
        with self._going_on_in_memory():
            if self.store:
                self.store.change(added, removed)

    @contextmanager
    def _going_on_in_memory(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self.store = None
            self.failure = str(error)


class TargetAnswers:
    """The answers that belong to one task's target, by place among its rows."""

    def __init__(self, kept: AllAnswers, task: DomainTask) -> None:
        self._kept = kept
        self._task = task
        self._ids = pd.Index(_row_ids(task))
        self._target = int(self._ids.to_numpy().sum())  # the same in any order
        self._mark = f"x{self._target}"  # the letter keeps a spreadsheet from rounding it
        self._classes = set(task.data.labels) - {None}

    def all(self) -> dict[int, str]:
        return self._by_place(self._kept.given)

    def of_sample(self, is_sample: bool) -> dict[int, str]:
        """Get the answers of this target's random sample, or else all the others."""
        latest = self.all()
        return {place: latest[place] for place in self._by_place(self._entries(is_sample))}

    def passed(self, is_sample: bool) -> list[int]:
        """List the places that were answered or skipped in that order of asking, the latest last."""
        return [self._ids.get_loc(each.row) for each in self._entries(is_sample)]

    def add(self, answers: Mapping[int, str | None], is_sample: bool) -> None:
        """Add answers. None skips a row."""
        sample = self._target if is_sample else None
        self._kept.change([Answer(int(self._ids[place]), label, sample) for place, label in answers.items()])

    def undo(self, place: int, is_sample: bool) -> None:
        own = [each for each in self._entries(is_sample) if each.row == self._ids[place]]
        self._kept.change(removed=own[-1:])

    def delete(self) -> None:
        self._kept.change(removed=self._entries(True) + self._entries(False))

    def table(self) -> pd.DataFrame:
        """Lay the labels out as a review file, which also marks those of the random sample."""
        labels = self.all()
        sample = self.of_sample(True)
        marks = [self._mark if place in sample else "" for place in labels]
        return review_table(self._task, labels).assign(**{SAMPLE: marks})

    def restore(self, table: Table) -> int:
        """Take in a review file's labels, and count them."""
        labels, _ = read_reviews([[table]], self._task)
        if (is_drawn := column_cells(table, SAMPLE) == self._mark).any():
            sample, _ = read_reviews([[replace(table, frame=table.frame[is_drawn])]], self._task)
            self.add(dict(sample.items() - self.of_sample(True).items()), True)
        self.add(dict(labels.items() - self.all().items()), False)
        return len(labels)

    def mark_in_fit(self) -> None:
        self._kept.in_fit.update(self._ids[list(self.all())].tolist())

    def leave_out_of_fits(self) -> None:
        self._kept.in_fit.difference_update(self._ids.tolist())

    def as_refitted(self, settings: RunSettings) -> RunSettings:
        """Add to `settings` the labels that earlier refits have learned from."""
        told = self._by_place(each for each in self._kept.given if each.row in self._kept.in_fit)
        sample = {place: label for place, label in self.of_sample(True).items() if place in told}
        return with_answers(settings, told, sample, sorted(self._classes))

    def _entries(self, is_sample: bool) -> list[Answer]:
        own = (each for each in self._kept.given if each.row in self._ids)
        return [each for each in own if (each.sample == self._target) == is_sample]

    def _by_place(self, entries: Iterable[Answer]) -> dict[int, str]:
        usable = (each for each in entries if each.label in self._classes and each.row in self._ids)
        return {int(self._ids.get_loc(each.row)): str(each.label) for each in usable}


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


def review_order(trial: Classification, count: int) -> list[int]:
    """Places among the target's rows, the most worth a label first."""
    return np.searchsorted(trial.task.target_rows, trial.model.to_review(count)).tolist()

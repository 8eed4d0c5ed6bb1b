"""The target's rows as a classifier trains: which turn, when, and whether that fixes or breaks them."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tlcore.data.domains import DomainSet
from tlcore.experiments.run import Followed, Row
from tlcore.experiments.trial import Recorder
from tlcore.methods.steps import TRAIN, Step
from tlcore.notes import counted
from tlcore.pipeline.reasons import named_value
from tlcore.plots.figure import BASELINE, HARM, METHOD, colour
from tlcore.plots.points import sliding_dots, turning_rows
from tlcore.views.base import Figures, Frame, Metric, Sentences
from tlcore.views.pictures import has_pictures, thumbnail

FOLLOWED_ROWS = 400
CARD_CHARACTERS = 500
ONLY_WORDS = "This data set holds only word counts, and no running text. These are some of the words."
ONLY_COUNTS = "This data set holds only the rows' features, and no text or picture."


@dataclass(frozen=True)
class Explanation:
    """Why a target row has its last class, `label`, and not its `rival`.

    For PSF-MSTL, `subsets` and `words` are signed pushes towards `label`, and each adds up to `lead`.
    For DAM, `sources` has each source's vote for `label`, and its weight.
    """

    label: Any
    rival: Any
    lead: float | None = None
    subsets: pd.Series | None = None
    words: pd.Series | None = None
    sources: pd.DataFrame | None = None


class RowRecorder(Recorder):
    """Records when each target row turns, and for a sample of them each step's class and how sure it is."""

    # For each target row. Classes are places in `classes`, and -1 is none.
    last: np.ndarray
    changed_at: np.ndarray
    _former: np.ndarray  # its class before its last turn
    _truth: np.ndarray
    _baseline: np.ndarray

    def observe(self, step: Step) -> Row:
        if step.phase != TRAIN or step.predictions is None:
            return {}
        if not self.trial.run.history:
            self._begin(step)
        has_turned = step.predictions != self.trial.model.classes_[self.last]
        codes = self.last.copy()
        codes[has_turned] = self.classes.get_indexer(step.predictions[has_turned])
        self.changed_at[has_turned] = step.iteration
        self._former[has_turned] = self.last[has_turned]
        self.last = codes
        differs = codes != self._baseline
        row = {"shown": codes[self.followed], "sure": self._sureness(), "changed": differs.sum()}
        if self.facts.has_truth:
            row["fixed"] = (differs & (codes == self._truth)).sum()
            row["broken"] = (differs & (self._baseline == self._truth)).sum()
        return row

    def _begin(self, step: Step) -> None:
        trial = self.trial
        self.classes = pd.Index(trial.model.classes_)
        self.followed = trial.sample(trial.unlabelled_rows, FOLLOWED_ROWS)
        self.first = self.last = self.classes.get_indexer(step.predictions)
        self.changed_at = np.full(len(self.first), np.nan)
        self._former = np.full(len(self.first), -1)
        self._truth = self.classes.get_indexer(trial.task.truth)
        self._baseline = self.classes.get_indexer(trial.baseline_predictions)
        self.facts.classes = self.classes.tolist()
        self.facts.followed = Followed(
            *(
                each.tolist()
                for each in (self.followed, self._truth[self.followed], self._baseline[self.followed])
            )
        )

    def _sureness(self) -> np.ndarray:
        """Place each followed row between an even split of the classes, 0, and certainty, 100."""
        scores = self.trial.model.target_scores_[self.followed]
        are_shares = scores.min(initial=0) >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-3)
        highest = (scores if are_shares else softmax(scores, axis=1)).max(axis=1)
        even = 1 / len(self.classes)
        return np.round(100 * (highest - even) / (1 - even)).astype(int)

    def conclude(self) -> None:
        scores = self.trial.model.target_scores_.astype(float)
        scores[np.arange(len(scores)), self.last] = -np.inf
        self.rivals = np.where(self._former < 0, scores.argmax(axis=1), self._former)
        turns = self.changed_at[self.moved() & ~np.isnan(self.changed_at)]
        self.facts.turned_at = int(np.quantile(turns, 0.5, method="lower")) if len(turns) else None
        if len(self.trial.run.history) > 1:
            followed = self.facts.followed
            followed.rivals = self.rivals[self.followed].tolist()
            _add_cards(followed, self.trial.task.data, self.trial.task.target_rows[self.followed])

    def moved(self) -> np.ndarray:
        """Mark the rows that make the run's story: the broken or the fixed, whichever are more."""
        row = self.trial.run.history[-1]
        differs = self.last != self._baseline
        if not self.facts.has_truth:
            return differs
        return differs & (self._truth == (self._baseline if row["broken"] > row["fixed"] else self.last))

    def changes(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "row": range(len(self.last)),
                "truth": self.trial.task.truth,
                "first": self.classes[self.first],
                "last": self.classes[self.last],
                "changed_at": pd.array(self.changed_at, "Int64"),
            }
        )

    def explain(self, row: int) -> Explanation:
        return Explanation(self.classes[self.last[row]], self.classes[self.rivals[row]])


def _add_cards(followed: Followed, data: DomainSet, rows: np.ndarray) -> None:
    """Give each row what a person would know it by."""
    if has_pictures(data):
        followed.are_pictures = True
        cards = [base64.b64encode(thumbnail(data, row)).decode() for row in rows]
    elif data.text_column:
        cards = [
            each[:CARD_CHARACTERS] + "…" * (len(each) > CARD_CHARACTERS)
            for each in data.rows[data.text_column].iloc[rows]
        ]
        followed.about_cards = ONLY_WORDS if isinstance(data.raw[data.text_column].iloc[0], tuple) else ""
    elif isinstance(data.raw, pd.DataFrame):
        cells = data.raw.iloc[rows, :20].astype(object)
        cards = ["; ".join(map(named_value, cells.columns, each)) for each in cells.to_numpy()]
    else:
        cards = [""] * len(rows)
        followed.about_cards = ONLY_COUNTS
    followed.cards = cards


def packed(values: np.ndarray) -> str:
    """Pack numbers from -1 to 1 into a signed byte each, as base64. As JSON they would take megabytes."""
    return base64.b64encode(np.round(127 * values).astype(np.int8).tobytes()).decode()


def class_colours(classes: list[str]) -> dict[str, str]:
    """Colour the classes from further along the palette, so that few share a colour with a domain."""
    return {label: colour(index) for index, label in enumerate(classes, 4)}


def counts(frame: Frame) -> list[Metric]:
    if "fixed" in frame.row:
        return [
            Metric("Fixed", frame.row["fixed"], ",", "Rows that are right here, and wrong with no transfer."),
            Metric(
                "Broken", frame.row["broken"], ",", "Rows that are wrong here, and right with no transfer."
            ),
        ]
    help = "Rows whose class differs from that with no transfer."
    return [Metric("Changed", frame.row["changed"], ",", help)] if "changed" in frame.row else []


def summary(frame: Frame) -> Sentences:
    """Say in one sentence how many rows turned, when, and which words took them where."""
    row = frame.row
    facts = frame.facts
    if not row.get("changed"):
        return []
    told = f"It changed {counted(row['changed'], 'row')}"
    if "fixed" in row:
        fewer, more = sorted([(row["broken"], "broke"), (row["fixed"], "fixed")])
        told = f"It {fewer[1]} {counted(fewer[0], 'row')} and {more[1]} {more[0]:,}"
    if facts.turned_at is not None:
        told += f", half of those by {frame.view.step_name.lower()} {facts.turned_at}"
    drifts = [f"“{'” and “'.join(words)}” drifted to {label}" for label, words in facts.drifted.items()]
    return [f"{told}, as {', and '.join(drifts)}." if drifts else f"{told}."]


class _Paths:
    """The followed rows' classes and sureness, as steps x rows."""

    def __init__(self, frame: Frame) -> None:
        self.steps = frame.by_step("iteration")
        self.codes = np.array(frame.by_step("shown"))
        sureness = np.array(frame.by_step("sure"))
        self.sureness = sureness / max(sureness.max(), 1)  # some methods' scores never come near certainty
        self.truth = np.array(frame.facts.followed.truth)
        self.baseline = np.array(frame.facts.followed.baseline)
        # A row without a true label is held against no transfer.
        self.standard = np.where(self.truth < 0, self.baseline, self.truth)
        self.is_off = self.codes != self.standard
        is_other = self.codes != self.codes[-1]
        self.turns = np.where(is_other.any(axis=0), len(self.steps) - is_other[::-1].argmax(axis=0), 0)
        self.order = np.lexsort([self.turns, ~self.is_off[-1], self.turns == 0])


def _is_followed(frame: Frame) -> bool:
    """Tell whether a run has steps with rows. A saved run may have left its rows out."""
    return "sure" in frame.row and bool(frame.facts.followed.rows) and not frame.is_single


def figures(frame: Frame) -> Figures:
    if not _is_followed(frame):
        return {}
    facts = frame.facts
    paths = _Paths(frame)
    count = len(paths.standard)
    rows = "Target rows" if count == facts.target_rows else f"{count:,} target rows"
    if facts.has_truth:
        titles = f"{rows}, by true class", "Right (blue) or wrong"
        colours = METHOD, HARM
    else:
        titles = f"{rows}, by class with no transfer", "Changed (blue) or not"
        colours = BASELINE, METHOD
    return {
        "rows": sliding_dots(
            titles[0], paths.codes, paths.sureness, paths.standard, class_colours(facts.classes)
        ),
        "turns": turning_rows(
            titles[1], paths.is_off, paths.order, paths.steps, colours, frame.axis.title, frame.axis.is_log
        ),
    }


def panel(frame: Frame) -> dict[str, Any] | None:
    """Lay out what the player shows of a picked row."""
    if not (_is_followed(frame) and frame.facts.followed.cards):
        return None
    followed = frame.facts.followed
    paths = _Paths(frame)
    colours = class_colours(frame.facts.classes)
    names = [*colours, None]
    rows = []
    classes = zip(paths.codes[-1], followed.rivals, paths.truth, paths.baseline, strict=True)
    for place, turn, codes in zip(followed.rows, paths.turns, classes, strict=True):
        last, rival, truth, baseline = (names[code] for code in codes)
        outcomes = {last: "fixed", baseline: "broken"}
        outcome = "unchanged" if last == baseline else outcomes.get(truth, "changed")
        when = f"from {frame.view.step_name.lower()} {paths.steps[turn]} on" if turn else "from the start"
        known = "" if truth is None else f"Truly {truth}. "
        rows.append(
            {
                "title": f"Row {place + 1}: {outcome}",
                "told": f"{known}No transfer says {baseline}. This run says {last}, {when}.",
                "last": last,
                "sides": sorted((last, rival), key=names.index),  # as among the dots
            }
        )
    signs = np.where(paths.codes == paths.codes[-1], 1, -1)
    return {
        "rows": rows,
        "colours": colours,
        "order": paths.order.tolist(),
        "paths": packed(signs * paths.sureness),
        "cards": followed.cards,
        "arePictures": followed.are_pictures,
        "aboutCards": followed.about_cards,
        "pushes": list(map(vars, followed.pushes)),
    }

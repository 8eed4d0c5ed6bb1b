"""Why a row has its class: PSF-MSTL's subsets and words, and the votes of DAM's sources."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tlcore.experiments.run import Pushes, Row
from tlcore.features.registry import TEXT, is_pretrained
from tlcore.methods.psf.estimator import PowerSetStep
from tlcore.methods.psf.membership import MembershipUpdate, documents
from tlcore.methods.steps import Step
from tlcore.plots.bars import subset_name
from tlcore.views.rows import Explanation, RowRecorder, packed

DENOMINATORS = "(the denominators)"
SHOWN_WORDS = 8  # of a row
WORDS_AGAINST = 3  # of those, the strongest for its rival
DRIFTED_WORDS = 2  # of a class
FEWEST_ROWS = 3  # in which a drifted word occurs. A very short document is all one word
MOST_PUSHES = 700_000  # that a run keeps. A longer one, or one of many subsets, skips steps


class Terms(NamedTuple):
    """Eq. 19 at one step, for some rows and the words that they use."""

    by_subset: np.ndarray  # the numerators: rows x subsets x classes
    profile: np.ndarray  # of all subsets: classes x words
    denominators: np.ndarray  # rows x classes


class Documents:
    """Some of the target's rows as PSF-MSTL sees them, with only the words that they use."""

    def __init__(self, X: sparse.csr_array, rows: np.ndarray) -> None:
        self.rows = rows
        self.words = np.unique(X.indices)
        self.X = X[:, self.words]
        self.row_of = self.X.tocoo().row  # for each value of X

    def terms(self, update: MembershipUpdate) -> Terms:
        profiles = np.array([each.take(self.words, axis=1) for each in update.profiles])
        profiles = profiles * update.weights[:, None, None]
        by_subset = self.X @ profiles.reshape(-1, len(self.words)).T
        return Terms(
            by_subset.reshape(-1, *profiles.shape[:2]), profiles.sum(axis=0), update.denominators[self.rows]
        )

    def pushes(
        self, steps: Iterable[Terms], labels: np.ndarray, rivals: np.ndarray
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """Split each row's lead at each step: by subset, by value of X, and into the denominators' term."""
        rows = np.arange(len(labels))
        lengths = np.diff(self.X.indptr)
        # Places in a flattened profile, found once for all steps.
        our_words, their_words = (
            codes[self.row_of] * len(self.words) + self.X.indices for codes in (labels, rivals)
        )
        for terms in steps:
            ours, theirs = (terms.by_subset[rows, :, codes] for codes in (labels, rivals))
            our_scale, their_scale = (1 / terms.denominators[rows, codes] for codes in (labels, rivals))
            scale = (our_scale + their_scale) / 2
            leans = terms.profile.take(our_words) - terms.profile.take(their_words)
            rest = (ours + theirs).sum(axis=1) * (our_scale - their_scale) / 2
            yield (ours - theirs) * scale[:, None], self.X.data * leans * scale.repeat(lengths), rest


class PushRecorder(RowRecorder):
    """Records, besides, how each subset and each word pushes the followed rows under Eq. 19."""

    def observe(self, step: Step) -> Row:
        row = super().observe(step)
        if isinstance(step, PowerSetStep):
            model = self.trial.model
            if not self.trial.run.history:
                self._documents = self._documents_of(self.followed)
                self._terms: dict[int, Terms] = {}
                per_step = len(self.followed) * (len(model.subsets_) + SHOWN_WORDS)
                self._stride = math.ceil((model.max_iter + 1) * per_step / MOST_PUSHES) or 1
            self._step = step
            if step.iteration and step.iteration % self._stride == 0:  # at 0, Eq. 19 has not been used
                self._terms[step.iteration] = self._documents.terms(step.update)
        return row

    def _documents_of(self, rows: np.ndarray) -> Documents:
        return Documents(documents(self.trial.inputs(rows), self.trial.model.row_norm), rows)

    def conclude(self) -> None:
        super().conclude()
        if not (self._step.iteration and self._documents.X.nnz):
            return
        terms, self._terms = self._terms, {}
        terms[self._step.iteration] = self._documents.terms(self._step.update)
        sides = self.last[self.followed], self.rivals[self.followed]
        subsets, words, _ = zip(*self._documents.pushes(terms.values(), *sides), strict=True)
        names = [list(map(subset_name, self.trial.model.subsets_))]
        pushes = self.facts.followed.pushes
        pushes.append(_relative("Each subset's push", names, list(terms), np.array(subsets)))
        data = self.trial.task.data
        if data.kind == TEXT and not is_pretrained(data.features):
            vocabulary = self.trial.pipeline.input_names()[self._documents.words]
            pushes.insert(0, self._strongest_words(vocabulary, list(terms), np.array(words)))
            self.facts.drifted = self._drifted(vocabulary, words[-1])

    def _strongest_words(self, vocabulary: np.ndarray, steps: list[int], pushes: np.ndarray) -> Pushes:
        X = self._documents.X
        strengths = pushes.sum(axis=0)
        values = np.zeros((len(steps), X.shape[0], SHOWN_WORDS))
        names = []
        for row in range(X.shape[0]):
            own = np.arange(*X.indptr[row : row + 2])
            own = own[np.argsort(-strengths[own])]
            own = np.delete(own, slice(SHOWN_WORDS - WORDS_AGAINST, -WORDS_AGAINST))
            values[:, row, : len(own)] = pushes[:, own]
            names.append(vocabulary[X.indices[own]].tolist())
        return _relative("The words that push most", names, steps, values)

    def _drifted(self, vocabulary: np.ndarray, pushes: np.ndarray) -> dict[str, list[str]]:
        """Find the words that hold the moved rows in their new classes, for the two that took most."""
        rows = self.followed[self._documents.row_of]
        table = pd.DataFrame(
            {"label": self.last[rows], "word": vocabulary[self._documents.X.indices], "push": pushes}
        )
        totals = table[self.moved()[rows]].groupby(["label", "word"])["push"].sum(min_count=FEWEST_ROWS)
        totals = totals[totals > 0]
        labels = totals.groupby("label").sum().nlargest(2).index
        return {
            str(self.classes[code]): totals[code].nlargest(DRIFTED_WORDS).index.tolist() for code in labels
        }

    def explain(self, row: int) -> Explanation:
        rows = np.array([row])
        own = self._documents_of(rows)
        terms = own.terms(self._step.update)
        subsets, words, rest = next(own.pushes([terms], self.last[rows], self.rivals[rows]))
        vocabulary = self.trial.pipeline.input_names()[own.words[own.X.indices]]

        def with_rest(pushes: np.ndarray, names: list[str]) -> pd.Series:
            return pd.concat(
                [pd.Series(pushes, names).sort_values(ascending=False), pd.Series(rest, [DENOMINATORS])]
            )

        return replace(
            super().explain(row),
            lead=float(subsets.sum() + rest[0]),
            subsets=with_rest(subsets[0], list(map(subset_name, self.trial.model.subsets_))),
            words=with_rest(words, vocabulary),
        )


class VoteRecorder(RowRecorder):
    """Records, besides, each source's vote on the followed rows."""

    def conclude(self) -> None:
        super().conclude()
        weights = self.trial.model.source_weights_
        votes = self._votes(self.followed)
        names = [
            [
                f"{source}: vote {vote:+.2f}, weight {weight:.0%}"
                for source, vote, weight in zip(self.trial.model.source_names_, own, weights, strict=True)
            ]
            for own in votes
        ]
        self.facts.followed.pushes = [
            _relative("Each source's vote, times its weight", names, [0], (votes * weights)[None])
        ]

    def _votes(self, rows: np.ndarray) -> np.ndarray:
        """Give each source's vote for each row's last class against its rival, as rows x sources."""
        model = self.trial.model
        leads = [each[rows, self.last[rows]] - each[rows, self.rivals[rows]] for each in model.source_votes_]
        return np.column_stack(leads) / 2 / np.maximum(model.source_weights_, 1e-300)

    def explain(self, row: int) -> Explanation:
        model = self.trial.model
        table = {"vote": self._votes(np.array([row]))[0], "weight": model.source_weights_}
        return replace(super().explain(row), sources=pd.DataFrame(table, model.source_names_))


def _relative(title: str, names: list[list[str]], steps: list[int], values: np.ndarray) -> Pushes:
    """Keep the pushes as shares of the row's strongest at that step, which is all that its bars need."""
    strongest = np.abs(values).max(axis=2, keepdims=True)
    return Pushes(title, names, steps, packed(values / np.where(strongest > 0, strongest, 1)))

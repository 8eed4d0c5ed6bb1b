"""A fitted pipeline as stored parts: all that it needs to label new rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from tlcore.data.domains import Roles
from tlcore.features.base import Encoding
from tlcore.features.columns import signed_parts
from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.cautions import one_class
from tlcore.methods.shared.goals import HIGHEST_WINS, Goal
from tlcore.methods.shared.problem import Block, Matrix
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.notes import Note, warning
from tlcore.pipeline.drift import Profile

if TYPE_CHECKING:
    from tlcore.pipeline.estimator import TransferPipeline

AS_THEY_ARE, POSITIVE, BOTH_PARTS = "as they are", "positive part", "both parts"


@stored("inputs")
@dataclass(frozen=True)
class Inputs:
    """From raw rows to the matrix that a method takes."""

    encodings: tuple[
        Any, ...
    ]  # the features, then any alternatives; each an Encoding or a fitted transformer
    signs: str = AS_THEY_ARE  # what a method that takes no negative values gets

    def _encode(self, X: Any) -> tuple[Matrix, list[Note]]:
        """The matrix, and notes on rows that are not like those of the fit."""
        matrices, notes = [], []
        for each in self.encodings:
            found = each.checked_transform(X) if isinstance(each, Encoding) else (each.transform(X), [])
            matrices.append(found[0])
            notes += found[1]
        return self.join(matrices), list(dict.fromkeys(notes))

    def checked_transform(self, X: Any, profile: Profile | None) -> tuple[Matrix, list[Note]]:
        """Encode, with the further checks of a model that may have been saved long ago."""
        matrix, notes = self._encode(X)
        notes += map(Note.of, self.doubts())
        if profile and not any(note.is_warning for note in notes):  # a named cause says more
            notes += map(warning, profile.drift(matrix))
        return matrix, notes

    def transform(self, X: Any) -> Matrix:
        return self._encode(X)[0]

    def blocks(self) -> tuple[Block, ...]:
        """Which of the matrix's features come from which column of a table."""
        first = self.encodings[0]
        return first.blocks() if isinstance(first, Encoding) and self.signs != BOTH_PARTS else ()

    def parts(self) -> list[Encoding]:
        return [part for each in self.encodings if isinstance(each, Encoding) for part in each.parts()]

    def doubts(self) -> list[str]:
        return list(dict.fromkeys(doubt for part in self.parts() for doubt in part.doubts()))

    def join(self, blocks: list[Matrix]) -> Matrix:
        X = (
            blocks[0]
            if len(blocks) == 1
            else sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
        )
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        if self.signs == POSITIVE and X.min() < 0:  # only new rows can be
            return signed_parts(X)[:, : X.shape[1]]
        return signed_parts(X) if self.signs == BOTH_PARTS else X


@dataclass(frozen=True)
class Prediction:
    labels: np.ndarray
    scores: np.ndarray  # rows x classes
    notes: list[Note]
    estimate: Estimate | None  # withheld if the rows are not like those that it was made for


@stored("pipeline")
@dataclass(frozen=True)
class Model:
    inputs: Inputs
    scorer: Scorer
    classes: np.ndarray
    sums_to_one: bool  # whether the scores of a row do
    method: str  # its key, or its name
    target: Any
    roles: Roles | None = None  # of the columns in the user's files
    estimate: Estimate | None = None  # with one, the scores are calibrated
    queue: np.ndarray | None = None  # positions in the fit's X, in the order in which to review them
    profile: Profile | None = None
    goal: Goal = HIGHEST_WINS

    def predict(self, X: Any) -> Prediction:
        """Labels for raw rows, with every check of them. Pages, commands and Python all predict here."""
        inputs, notes = self.inputs.checked_transform(X, self.profile)
        estimate = None if any(note.is_warning for note in notes) else self.estimate
        scores = self.scores(inputs)
        labels = self.classes[self.goal.decide(scores)]
        return Prediction(labels, scores, [*notes, *map(warning, one_class(labels))], estimate)

    def scores(self, inputs: Matrix) -> np.ndarray:
        return self.scorer.scores(inputs.astype(np.float64, copy=False))

    def shares(self, scores: np.ndarray) -> np.ndarray:
        return scores if self.sums_to_one else softmax(scores, axis=1)

    def restore(self) -> "TransferPipeline":
        from tlcore.pipeline.estimator import TransferPipeline

        pipeline = TransferPipeline(method=self.method, target=self.target)
        pipeline.loaded_ = self
        return pipeline

"""A fitted pipeline as stored parts: all that it needs to label new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from tlcore.data.domains import Roles
from tlcore.features.base import Encoding
from tlcore.features.columns import Columns, signed_parts
from tlcore.features.pretrained.embedding import Embedding
from tlcore.methods.classifier import Estimate
from tlcore.methods.outside import Outside
from tlcore.methods.regression.base import Predictor
from tlcore.methods.regression.intervals import LEVEL, Intervals
from tlcore.methods.shared.divergence import one_class
from tlcore.methods.shared.goals import HIGHEST_WINS, Goal
from tlcore.methods.shared.problem import Block, Matrix
from tlcore.methods.shared.scaling import LEAST_ROWS, are_directions, scale, standard_deviations
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.notes import Note

DRIFTED = 1.5  # standard deviations. A mere change of the class shares seldom moves the mean so far
DRIFT = "These rows have drifted from those that the model was fitted for. Fit again, with them as target."


@stored("profile")
class Profile:
    """The mean features of two halves of the target. It holds no row."""

    units: np.ndarray | None
    means: np.ndarray
    rows: int

    @classmethod
    def of(cls, X: Matrix, target_rows: np.ndarray) -> "Profile | None":
        if len(target_rows) < LEAST_ROWS:
            return None
        units = None if are_directions(X) else standard_deviations(X)
        return cls(
            units, np.array([half.mean(axis=0) for half in _halves(X[target_rows], units)]), len(target_rows)
        )

    def drift(self, X: Matrix) -> list[Note]:
        """Warn of rows that have drifted. One half of them finds the direction, and the other measures it."""
        if X.shape[0] < LEAST_ROWS:
            return []
        halves = _halves(X, self.units)
        shifts = []
        scatters = []
        for finding, measuring in ((0, 1), (1, 0)):
            direction = halves[finding].mean(axis=0) - self.means[finding]
            places = halves[measuring] @ direction
            shifts.append(places.mean() - self.means[measuring] @ direction)
            scatters.append(places.std(ddof=1))
        luck = 2 * np.sqrt(1 / X.shape[0] + 1 / self.rows)
        return (
            [Note.warning("drift", DRIFT)] if sum(shifts) > (DRIFTED + luck) * sum(scatters) + 1e-12 else []
        )


def _halves(X: Matrix, units: np.ndarray | None) -> list[Matrix]:
    """Halve the scaled rows at random, as files are often sorted."""
    order = np.random.default_rng(0).permutation(X.shape[0])
    X = scale(X.astype(np.float64), units)
    return [X[order[::2]], X[order[1::2]]]


AS_THEY_ARE = "as they are"
POSITIVE = "positive part"
BOTH_PARTS = "both parts"


@stored("inputs")
class Inputs(Encoding):
    """From raw rows to the matrix that a method takes."""

    encodings: tuple[Any, ...]  # the features, then any alternatives: Encodings, or fitted transformers
    signs: str = AS_THEY_ARE  # what a method that takes no negative values gets

    def checked_transform(self, X: Any, profile: Profile | None = None) -> tuple[Matrix, list[Note]]:
        """Encode the rows, with notes on those that are not like the fit's."""
        matrices = []
        notes = []
        for each in self.encodings:
            matrix, found = (
                each.checked_transform(X) if isinstance(each, Encoding) else (each.transform(X), [])
            )
            matrices.append(matrix)
            notes += found
        matrix = self.join(matrices).astype(np.float64, copy=False)
        if profile and not any(note.is_warning for note in notes):  # a named cause says more
            notes += profile.drift(matrix)
        return matrix, list(dict.fromkeys(notes))

    def blocks(self) -> tuple[Block, ...]:
        """Tell which of the matrix's features come from which column of a table."""
        return self.table.blocks() if self.table and self.signs != BOTH_PARTS else ()

    @property
    def table(self) -> Columns | None:
        """The encoding of the columns, if the rows are a table or texts."""
        return self.encodings[0] if isinstance(self.encodings[0], Columns) else None

    def embeddings(self) -> list[Embedding]:
        """List the parts that need a pretrained encoder."""
        parts = self.table.texts.values() if self.table else self.encodings
        return [part for part in parts if isinstance(part, Embedding)]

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
    outcomes: np.ndarray  # a label or a value for each row
    spread: np.ndarray  # a score for each class, or the two ends of an interval
    notes: list[Note]


@stored("pipeline")
class Model:
    inputs: Inputs
    scorer: Scorer
    classes: np.ndarray
    sums_to_one: bool  # whether the scores of a row do
    method: str  # its key, or its name
    target: Any
    roles: Roles | None = None  # of the columns in the user's files
    estimate: Estimate | None = None  # with an accuracy, the scores are calibrated
    queue: np.ndarray | None = None  # positions in the fit's X, in the order in which to review them
    profile: Profile | None = None
    goal: Goal = HIGHEST_WINS

    def predict(self, X: Any) -> Prediction:
        """Label raw rows, with every check of them. Pages, commands and Python all predict here."""
        inputs, notes = self.inputs.checked_transform(X, self.profile)
        scores = self.scorer.scores(inputs)
        labels = self.classes[self.decide(inputs, scores)]
        return Prediction(labels, scores, notes + one_class(labels))

    def decide(self, inputs: Matrix, scores: np.ndarray) -> np.ndarray:
        """Give the classes of encoded rows, as codes. A user's own classifier decides for itself."""
        return self.scorer.decide(inputs) if isinstance(self.scorer, Outside) else self.goal.decide(scores)

    def columns(self, labels: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Lay out the confidence, if there is one, and a score for each class."""
        scores = scores.round(6)
        by_class = {f"score_{label}": column for label, column in zip(self.classes, scores.T, strict=True)}
        if not self.estimate:
            return by_class
        confidence = scores[np.arange(len(scores)), pd.Index(self.classes).get_indexer(labels)]
        return {"confidence": np.where(self.estimate.accuracy is None, np.nan, confidence)} | by_class

    def fits_width(self, row: Matrix) -> bool:
        return self.scorer.scores(row).shape == (1, len(self.classes))

    def shares(self, scores: np.ndarray) -> np.ndarray:
        return scores if self.sums_to_one else softmax(scores, axis=1)


@stored("regression pipeline")
class ValueModel:
    """The same as a `Model`, where the outcome is a number."""

    inputs: Inputs
    predictor: Predictor
    intervals: Intervals
    method: str
    target: Any
    roles: Roles | None = None
    profile: Profile | None = None

    def predict(self, X: Any, level: float = LEVEL) -> Prediction:
        inputs, notes = self.inputs.checked_transform(X, self.profile)
        values = self.intervals.floored(self.predictor.values(inputs))
        ends = self.intervals.around(values, self.intervals.margins(inputs, values, level))
        return Prediction(values, ends, notes + self.intervals.notes(inputs))

    def columns(self, values: np.ndarray, intervals: np.ndarray) -> dict[str, np.ndarray]:
        return {"low": intervals[:, 0], "high": intervals[:, 1]}

    def fits_width(self, row: Matrix) -> bool:
        return self.predictor.values(row).shape == self.intervals.margins(row, np.zeros(1)).shape == (1,)


AnyModel = Model | ValueModel

"""The source classifiers, trained here as SVMs or fitted elsewhere, and how much each counts."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from tlcore.errors import InputError
from tlcore.methods.dam.kernels import Blocks, Expansion, Kernel, class_signs, kernel_matrices
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem
from tlcore.methods.shared.scaling import shuffled_parts
from tlcore.progress import checkpoint, track

BLOCK_ROWS = 1024  # that a classifier fitted elsewhere scores at a time
PART_ROWS = 4000  # their kernel matrix takes 128 MB, and LIBSVM under a second
MAX_SOLVER_STEPS = 500_000  # unscaled features under a linear kernel would run for hours

Solution = tuple[np.ndarray, np.ndarray]  # coefficients (rows x columns) and intercepts
Solver = Callable[..., tuple[np.ndarray, float]]  # such as `solve_svm`


def deal(rows: np.ndarray, codes: np.ndarray, random: np.random.RandomState) -> list[np.ndarray]:
    """Deal `rows` into parts of at most PART_ROWS, each with its share of every class."""
    count = math.ceil(len(rows) / PART_ROWS)
    return shuffled_parts(rows, codes, count, random) if count > 1 else [rows]


def sample(rows: np.ndarray, limit: int, random: np.random.RandomState) -> np.ndarray:
    return rows if len(rows) <= limit else np.sort(random.choice(rows, limit, replace=False))


def solve_svm(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray | float) -> tuple[np.ndarray, float]:
    """`costs` is C, for all rows or for each. Rows of one sign give that sign everywhere."""
    coefficients = np.zeros(len(signs))
    if (signs == signs[0]).all():
        return coefficients, signs[0]
    # A fixed seed keeps scikit-learn off NumPy's global generator; the solver does not use it.
    model = SVC(kernel="precomputed", max_iter=MAX_SOLVER_STEPS, random_state=0)
    model.fit(gram, signs, sample_weight=np.full(len(signs), costs))
    coefficients[model.support_] = model.dual_coef_[0]
    return coefficients, model.intercept_[0]


def solve_svms(
    gram: np.ndarray, signs: np.ndarray, costs: np.ndarray | float, solver: Solver = solve_svm
) -> Solution:
    """Solve for each column of `signs`."""
    solutions = [solver(gram, column, costs) for column in track(signs.T, "training the SVMs")]
    coefficients, intercepts = zip(*solutions, strict=True)
    return np.column_stack(coefficients), np.array(intercepts)


@dataclass(frozen=True)
class SVMSource:
    """A domain's rows, which get an SVM for each kernel. Many rows are trained in parts, and averaged."""

    problem: Problem
    parts: list[np.ndarray]  # row numbers; in each, any unlabelled rows come last
    kernels: Sequence[Kernel]
    C: float
    solver: Solver = solve_svm

    @property
    def classifier_names(self) -> list[str]:
        return [str(kernel) for kernel in self.kernels] * len(self.parts)

    @property
    def signs(self) -> np.ndarray:
        return self._signs(np.concatenate(self.parts))

    def train(self, weight: np.ndarray) -> list[Expansion]:
        """Fit classifiers that add up to `weight` times their mean."""
        share = weight / len(self.classifier_names)
        return [self._fit(part).scaled(share) for part in track(self.parts, "training the SVMs")]

    def votes(self, X: Matrix) -> Blocks:
        """Train a part at a time and let it score X, so that memory does not grow with the classifiers."""
        for part in track(self.parts, "training the source classifiers"):
            yield from self._fit(part).blocks(X)

    def _signs(self, rows: np.ndarray) -> np.ndarray:
        codes = self.problem.codes[rows]
        return class_signs(codes[codes != UNLABELLED], self.problem.n_classes)

    def _fit(self, part: np.ndarray) -> Expansion:
        X = self.problem.X[part]
        cost = self.C * len(self.parts)  # so that each part is regularised as the whole would be
        grams = kernel_matrices(self.kernels, X, X)
        solutions = [
            solve_svms(next(grams), self._signs(part), cost, self.solver)
            for _ in track(self.kernels, "training the SVMs")
        ]
        return Expansion.of(X, self.kernels, solutions)


@dataclass(frozen=True)
class FittedSource:
    name: Any
    estimator: Any
    classes: np.ndarray  # of the whole problem; the estimator may know only some
    feature_names: np.ndarray | None

    @property
    def classifier_names(self) -> list[str]:
        return [type(_innermost(self.estimator)).__name__]

    @property
    def signs(self) -> np.ndarray:
        return class_signs(self._codes, len(self.classes))

    @property
    def _codes(self) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(self.estimator.classes_)

    def votes(self, X: Matrix) -> Blocks:
        for block in gen_batches(X.shape[0], BLOCK_ROWS):
            checkpoint()
            rows = X[block]
            if self.feature_names is not None and hasattr(self.estimator, "feature_names_in_"):
                rows = pd.DataFrame(rows, columns=self.feature_names)
            values = np.full((rows.shape[0], len(self.classes)), -1.0)
            try:
                values[:, self._codes] = _decision_values(self.estimator, rows)
                if not np.isfinite(values).all():
                    raise ValueError("it gives scores that are not finite.")
            except (TypeError, ValueError) as error:
                message = f"The source classifier {self.name!r} cannot score these rows: {error}"
                raise InputError(message, "source_estimators") from error
            yield block, values[None, :, 1:] if len(self.classes) == 2 else values[None]


def named_estimators(estimators: Any) -> dict[Any, Any]:
    """Fitted classifiers by name; those of a list are named by their place."""
    named = dict(estimators if isinstance(estimators, Mapping) else enumerate(estimators))
    if not named:
        raise InputError("source_estimators is empty. Give at least one, or None.", "source_estimators")
    for name, estimator in named.items():
        if not hasattr(estimator, "classes_"):
            raise InputError(
                f"The source classifier {name!r} is not a fitted classifier. Fit it, and wrap it in "
                "sklearn.frozen.FrozenEstimator so that cloning keeps the fit.",
                "source_estimators",
            )
    return named


def _decision_values(estimator: Any, X: Any) -> np.ndarray:
    """Rows x the estimator's classes, positive for the class and negative against it."""
    # An SVC of several classes counts one-against-one votes, which are on no such scale.
    counts_votes = len(estimator.classes_) > 2 and hasattr(_innermost(estimator), "decision_function_shape")
    if hasattr(estimator, "decision_function") and not counts_votes:
        values = np.asarray(estimator.decision_function(X))
        return np.column_stack([-values, values]) if values.ndim == 1 else values
    if hasattr(estimator, "predict_proba"):
        return 2 * np.asarray(estimator.predict_proba(X)) - 1
    return np.where(np.asarray(estimator.predict(X))[:, None] == estimator.classes_, 1.0, -1.0)


def _innermost(estimator: Any) -> Any:
    if isinstance(estimator, FrozenEstimator):
        return _innermost(estimator.estimator)
    if isinstance(estimator, Pipeline):
        return _innermost(estimator[-1])
    return _innermost(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else estimator


def distance_weights(distances: np.ndarray, beta: float | None, rho: float) -> np.ndarray:
    """Weigh in proportion to exp(-β·distance^ρ). With no β, distances count as multiples of their mean."""
    if beta is None:
        distances = distances / (distances.mean() or 1.0)
        beta = 1.0
    return softmax(-beta * distances**rho)


def column_weights(weights: np.ndarray, sources: Iterable[SVMSource | FittedSource]) -> np.ndarray:
    """Sources x columns. A source that has not seen both sides of a column leaves it to those that have."""
    spread = weights[:, None] * [np.ptp(source.signs, axis=0) > 0 for source in sources]
    spread = np.where(spread.any(axis=0), spread, weights[:, None])
    return spread / spread.sum(axis=0)

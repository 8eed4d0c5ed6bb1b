"""What the remedies share: scaled rows in, and a classifier after each state of the adaptation."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.linear import Nystroem, fit_logistic
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem, Size
from tlcore.methods.shared.scaling import MOST_DENSE_FEATURES, Scaled, dense, scale, stack, units_of
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import TRAIN, Step
from tlcore.parameters import Parameter

RowMap: TypeAlias = Callable[[Matrix], np.ndarray]

REDUCED_FEATURES = 256
CURVED_C = 10.0  # a row's kernel features have length 1 at most, so they need a weaker penalty


@stored("affine map")
class Affine:
    matrix: np.ndarray
    offset: np.ndarray | float = 0.0
    rectified: bool = False  # whether negative results become 0, as in a network's layer

    def __call__(self, X: Matrix) -> np.ndarray:
        mapped = X @ self.matrix + self.offset
        return np.maximum(mapped, 0) if self.rectified else mapped


@stored("mapped classifier")
class Mapped:
    maps: tuple[RowMap, ...]
    model: Scorer

    def scores(self, X: Matrix) -> np.ndarray:
        return self.model.scores(apply_maps(self.maps, X))


def apply_maps(maps: Sequence[RowMap], X: Matrix) -> Matrix:
    for row_map in maps:
        X = row_map(X)
    return X


def fit_classifier(
    X: Matrix,
    codes: np.ndarray,
    n_classes: int,
    row_weights: np.ndarray | None = None,
    landmarks: Nystroem | None = None,
) -> Scorer:
    """The baseline's regression. With landmarks, its boundary is curved."""
    if landmarks is None:
        return fit_logistic(X, codes, n_classes, row_weights=row_weights)
    return Mapped((landmarks,), fit_logistic(landmarks(X), codes, n_classes, CURVED_C, row_weights))


CURVED = Parameter("Curved boundary", "The classifier gets a Gaussian kernel, so that it can bend.", bool)
APART = Parameter("Each source apart", "Each source gets its own map. Otherwise they are pooled first.", bool)


@dataclass(frozen=True)
class Rows:
    """What a remedy sees. Sources are stacked, and their labels are codes."""

    sources: Matrix
    source_codes: np.ndarray
    source_sizes: list[int]
    target: Matrix
    target_codes: np.ndarray
    n_classes: int

    def each_source(self, apart: bool) -> list[np.ndarray]:
        """The rows of each source, or all as one."""
        return np.split(self.sources, np.cumsum(self.source_sizes)[:-1]) if apart else [self.sources]

    def labelled(self) -> tuple[Matrix, np.ndarray]:
        """The sources' rows, then any of the target's that have a label; and their codes."""
        is_given = self.target_codes != UNLABELLED
        X = stack([self.sources, self.target[is_given]])
        return X, np.concatenate([self.source_codes, self.target_codes[is_given]])


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    """One state of a remedy. What is left out stays as it was given."""

    source_weights: np.ndarray | None = None
    mapped_sources: np.ndarray | None = None
    target_maps: tuple[RowMap, ...] = ()  # take the target's rows, also new ones, to `mapped_sources`
    classifier: Scorer | None = None  # of mapped rows, if the remedy trains its own
    iteration: int = 0
    progress: float = 1.0
    objective: float = math.nan
    metrics: Mapping[str, float] = field(default_factory=dict)


class Remedy(ProbabilisticClassifier):
    """A subclass implements `_adapt`. Rows are scaled as for the baseline, whose regression follows.

    After each step, `source_weights_` (mean 1) and `mapped_sources_` hold a row for each of `source_rows_`,
    and `mapped_target_` one for each of `target_rows_`. They are in the units `feature_scale_`, or at
    length 1 if that is None.
    """

    MAPS_ROWS: ClassVar[bool] = False
    PARAMETERS: ClassVar = {"curved": CURVED}
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        raise NotImplementedError

    def _steps(self, problem: Problem) -> Iterator[Step]:
        random = check_random_state(self.random_state)
        yield Step(phase="preparing the rows")
        rows = self._prepare(problem, random)
        landmark_seed = random.randint(2**31)  # the same landmarks at each step keep the boundary steady
        for state in self._adapt(rows, random):
            weights = (
                np.ones(len(rows.source_codes)) if state.source_weights is None else state.source_weights
            )
            self.source_weights_ = weights / weights.mean()
            self.mapped_sources_ = rows.sources if state.mapped_sources is None else state.mapped_sources
            self.mapped_target_ = apply_maps(state.target_maps, rows.target)
            self._maps = (*self._reduction, *state.target_maps)
            classifier = state.classifier or self._fit_classifier(rows, landmark_seed)
            self._stored = Scaled(self.feature_scale_, Mapped(self._maps, classifier))
            metrics = dict(state.metrics)
            if state.source_weights is not None:
                metrics["effective_sample_size"] = self.effective_sample_size_
            yield Step(
                phase=TRAIN,
                iteration=state.iteration,
                objective=state.objective,
                progress=state.progress,
                metrics=metrics,
                scores=classifier.scores(self.mapped_target_),
            )

    def _prepare(self, problem: Problem, random: np.random.RandomState) -> Rows:
        X = sparse.csr_array(problem.X) if sparse.issparse(problem.X) else problem.X
        self.feature_scale_ = units_of(X, problem.is_known)
        X = scale(X, self.feature_scale_)
        self._reduction: tuple[RowMap, ...] = ()
        if self.MAPS_ROWS:
            if X.shape[1] > MOST_DENSE_FEATURES:
                count = min(REDUCED_FEATURES, X.shape[0])
                _, _, directions = randomized_svd(X, count, n_iter=2, random_state=random)
                self._reduction = (Affine(directions.T),)
            X = dense(apply_maps(self._reduction, X))
        self.source_rows_ = problem.source_rows
        self._unmapped_sources = X[self.source_rows_]
        return Rows(
            self._unmapped_sources,
            problem.codes[self.source_rows_],
            [len(each) for each in problem.sources.values()],
            X[problem.target_rows],
            problem.target_codes,
            problem.n_classes,
        )

    def _fit_classifier(self, rows: Rows, landmark_seed: int) -> Scorer:
        X, codes = replace(rows, sources=self.mapped_sources_, target=self.mapped_target_).labelled()
        weights = np.concatenate([self.source_weights_, np.ones(len(codes) - len(self.source_weights_))])
        if self.feature_scale_ is None and not self.curved:  # as in `scale_to_fit`, and as much faster
            X = X.astype(np.float32)
        landmarks = Nystroem.of(X, check_random_state(landmark_seed)) if self.curved else None
        return fit_classifier(X, codes, rows.n_classes, weights, landmarks)

    @property
    def effective_sample_size_(self) -> float:
        return effective_sample_size(self.source_weights_)


class MappingRemedy(Remedy):
    """A remedy that moves rows. It gets them dense, and wide ones reduced to their main directions."""

    MAPS_ROWS = True

    def adapted_rows(self, X: Matrix, is_target: np.ndarray) -> np.ndarray:
        """Validated rows as the classifier sees them. A source row follows the nearest fitted one."""
        X = scale(X, self.feature_scale_)
        is_target = np.asarray(is_target, dtype=bool)
        adapted = np.array(dense(apply_maps(self._maps, X)))
        if not is_target.all():
            sources = dense(apply_maps(self._reduction, X[~is_target]))
            adapted[~is_target] = self.mapped_sources_[
                pairwise_distances_argmin(sources, self._unmapped_sources)
            ]
        return adapted

    def memory_bytes(self, size: Size) -> float:
        width = min(size.features, MOST_DENSE_FEATURES)
        return super().memory_bytes(size) + 48.0 * size.rows * width + 16.0 * size.features * width


def effective_sample_size(weights: np.ndarray) -> float:
    """How many evenly weighted rows would teach as much (Kish, 1965)."""
    return float(weights.sum() ** 2 / np.square(weights).sum())

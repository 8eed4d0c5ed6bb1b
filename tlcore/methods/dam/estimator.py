from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tlcore.methods.dam.base import (
    BANK_PARAMETERS,
    KERNEL_PARAMETERS,
    SAMPLE_PARAMETERS,
    WEIGHT_PARAMETERS,
    KernelClassifier,
)
from tlcore.methods.dam.kernels import Expansion, Machine, class_scores, class_signs
from tlcore.methods.dam.solvers import KernelRegression
from tlcore.methods.dam.sources import (
    MAX_SOLVER_STEPS,
    FittedSource,
    SVMSource,
    column_weights,
    deal,
    distance_weights,
    named_estimators,
    sample,
)
from tlcore.methods.shared.problem import Matrix, Problem, checked_weights, make_problem
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

TRACE_DECAY = 0.85  # the path's length is unknown, so each point leaves this share of what remained


@dataclass(frozen=True)
class SourceClassifier:
    source: Any
    name: str  # its kernel, or the class of a classifier that was fitted elsewhere
    distance: float  # its source's MMD from the target; NaN without source rows
    weight: float  # those of all `n_classifiers` sum to 1


@dataclass(frozen=True, kw_only=True)
class AdaptationStep(Step):
    classifiers: tuple[SourceClassifier, ...]  # those done so far
    n_classifiers: int


@with_settings
class DomainAdaptationMachine(KernelClassifier):
    """A target classifier that follows the source classifiers' weighted vote on unlabelled target rows.

    Parameters
    ----------
    kernel : str, default="rbf"
        "rbf", "laplacian", "inverse square distance", "inverse distance" or "linear".
    gamma : float or "scale", default="scale"
        Higher makes the boundary more local.
    C : float, default=1.0
        The cost of an error.
    theta : float, default=100.0
        How closely the classifier follows the true and the virtual labels.
    epsilon : float, default=0.1
        Errors below this cost nothing.
    beta, rho : float
        A source's weight is in proportion to exp(-beta * distance ** rho). Without `beta`, distances count
        as multiples of their mean.
    form : {"sparse", "dense"}, default="sparse"
        Whether only the support vectors are kept.
    bank : {"gaussian", "all"}, optional
        Train each source with 10 or 40 kernels.
    max_unlabeled : int, default=4000
        The most unlabelled target rows to train on. All are predicted.
    trace : bool, default=False
        Record primal and dual after 1, 2, 4, ... steps of the solver.
    source_weights : list or mapping, optional
        In place of the weights from the distances.
    source_estimators : list or mapping, optional
        Fitted classifiers, in place of the source SVMs. X then needs no source rows.
    target : str, optional
        The target domain's name. Without it, the target is the rows without a label.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    transduction_ : ndarray
        A label for each row of X. Given labels are kept.
    history_ : DataFrame
        A row for each training step, with its "objective". That is the primal; "dual" and
        "support_vectors" stand beside it.
    source_names_, source_distances_, source_weights_ : sequence
        For each source its name, its MMD from the target (NaN without source rows) and its weight.
    virtual_labels_ : ndarray
        The sources' vote, target rows x classes.
    source_votes_ : list of ndarray
        Each source's part of that vote: its own, times its weight.
    n_support_ : ndarray
        The support vectors of each class.
    kernel_ : Kernel
        The main kernel's `name` and `gamma`.

    Examples
    --------
    >>> from tlcore import DomainAdaptationMachine
    >>> from tlcore.data.catalog import load_dataset
    >>> from tlcore.data.domains import make_task
    >>> task = make_task(load_dataset("toy"))  # which hides the target's labels
    >>> data = task.data
    >>> model = DomainAdaptationMachine(target=task.target).fit(data.X, data.labels, domains=data.domains)
    >>> bool((model.transduction_[task.target_rows] == task.truth).mean() > 0.6)
    True
    """

    PARAMETERS: ClassVar = {
        **KERNEL_PARAMETERS,
        "theta": Parameter(
            "θ · trust in the labels",
            "Higher follows the true and virtual labels more closely; lower smooths them.",
            float,
            1e-6,
            1e6,
            10.0,
        ),
        "epsilon": Parameter(
            "ε · free error",
            "Errors below this cost nothing, so higher leaves fewer support vectors.",
            float,
            0,
            2,
            0.05,
        ),
        **WEIGHT_PARAMETERS,
        "form": Parameter(
            "Form", "Sparse keeps only support vectors; dense keeps every row.", choices=("sparse", "dense")
        ),
        **BANK_PARAMETERS,
        **SAMPLE_PARAMETERS,
        "trace": Parameter(
            "Trace the solver", "Record primal and dual after 1, 2, 4, ... steps, which takes longer.", bool
        ),
        "source_weights": Parameter(
            "Source weights",
            "A weight for each source, in place of those from the distances.",
            choices=(None,),
            also=(Mapping, list, tuple, np.ndarray),
        ),
        "source_estimators": Parameter(
            "Source classifiers",
            "Classifiers that are already fitted, in place of the source SVMs.",
            choices=(None,),
            also=(Mapping, list, tuple),
        ),
    }
    theta: float = 100.0
    epsilon: float = 0.1
    beta: float | None = None
    rho: float = 2.0
    form: str = "sparse"
    bank: str | None = None
    max_unlabeled: int = 4000
    trace: bool = False
    source_weights: Any = None
    source_estimators: Any = None

    _is_all_target = False

    def weigh_sources(self, distances: np.ndarray) -> np.ndarray:
        """Give each source's weight, from its MMD."""
        return distance_weights(distances, self.beta, self.rho)

    def combine_votes(self, votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Give one class's virtual labels. `votes` is target rows x sources."""
        return (votes * weights).sum(axis=1)

    def _make_problem(self, X: Matrix, y: Any, domains: Any) -> Problem:
        # With the sources fitted elsewhere and no domains named, a label can only be the target's.
        self._is_all_target = self.source_estimators is not None and domains is None
        if self.source_estimators is None:
            return super()._make_problem(X, y, domains)
        estimators = named_estimators(self.source_estimators).values()
        known = [label for each in estimators for label in each.classes_.tolist()]
        return make_problem(X, y, domains, self.target, known)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        sources = self._sources(problem)
        self.source_names_ = list(sources)
        self._classifiers: tuple[SourceClassifier, ...] = ()
        self._n_classifiers = sum(len(source.classifier_names) for source in sources.values())

        yield self._step(phase="measuring the sources' distances")
        self._weigh(problem)

        X = problem.target_X
        weights = column_weights(self.source_weights_, sources.values())
        # Of each source's classifiers: sources x rows x columns.
        means, mean_squares = np.zeros((2, len(sources), X.shape[0], weights.shape[1]))
        for index, (name, source) in enumerate(sources.items()):
            count = len(source.classifier_names)
            for block, values in source.votes(X):
                means[index, block] += values.sum(axis=0) / count
                mean_squares[index, block] += np.square(values).sum(axis=0) / count
            distance = self.source_distances_[index]
            weight = self.source_weights_[index] / count
            self._classifiers += tuple(
                SourceClassifier(name, each, distance, weight) for each in source.classifier_names
            )
            yield self._step(phase="training the source classifiers")

        parts = weights[:, None] * means
        squares = weights[:, None] * mean_squares
        self.source_votes_ = list(map(class_scores, parts))
        virtual = np.column_stack(list(map(self.combine_votes, means.T, weights.T)))
        self.virtual_labels_ = class_scores(virtual)
        variance = np.maximum(squares.sum(axis=0) - parts.sum(axis=0) ** 2, 0)
        yield from self._train(problem, virtual, variance)

    def _sources(self, problem: Problem) -> Mapping[Any, SVMSource | FittedSource]:
        if self.source_estimators is None:
            sources = self._svm_sources(problem, problem.sources.values(), self.bank)
            return dict(zip(problem.sources, sources, strict=True))
        feature_names = getattr(self, "feature_names_in_", None)
        return {
            name: FittedSource(name, estimator, problem.classes, feature_names)
            for name, estimator in named_estimators(self.source_estimators).items()
        }

    def _weigh(self, problem: Problem) -> None:
        names = self.source_names_
        self.source_distances_ = np.full(len(names), np.nan)
        self.source_weights_ = np.full(len(names), 1 / len(names))
        if not self._is_all_target and all(name in problem.sources for name in names):
            self.source_distances_ = self._distances(problem, [problem.sources[name] for name in names])
            self.source_weights_ = self.weigh_sources(self.source_distances_)
        if self.source_weights is not None:
            weights = checked_weights(self.source_weights, names, "source_weights")
            self.source_weights_ = weights / weights.sum()

    def _train(self, problem: Problem, virtual: np.ndarray, variance: np.ndarray) -> Iterator[Step]:
        given = problem.known_rows if self._is_all_target else problem.given_rows
        labelled = deal(given, problem.codes, self._random)[0]
        unlabelled = sample(problem.open_rows, self.max_unlabeled, self._random)
        voted = np.searchsorted(problem.target_rows, unlabelled)
        labels = np.vstack([class_signs(problem.codes[labelled], problem.n_classes), virtual[voted]])
        rows = np.concatenate([labelled, unlabelled])
        X = problem.X[rows]
        disagreement = float(variance[voted].sum()) / 2
        regression = KernelRegression(self.kernel_.matrix(X, X), labels, disagreement, self.theta)

        untrained = np.setdiff1d(problem.target_rows, rows)
        values = np.empty((len(problem.codes), labels.shape[1]))
        cap = 1 if self.trace else MAX_SOLVER_STEPS
        remaining = 1.0
        while True:
            remaining *= TRACE_DECAY
            point = (
                regression.dense() if self.form == "dense" else regression.sparse(self.C, self.epsilon, cap)
            )
            self._stored = Machine((Expansion.of(X, [self.kernel_], [point.solution]),))
            values[rows] = point.values
            values[untrained] = self._stored.values(problem.X[untrained])
            yield self._step(
                phase=TRAIN,
                iteration=point.solver_steps,
                objective=point.primal,
                progress=1.0 if point.is_last else 1 - remaining,
                metrics={"dual": point.dual, "support_vectors": self.n_support_.mean()},
                scores=class_scores(values[problem.target_rows]),
                inspect=point.readings,
            )
            if point.is_last:
                return
            cap = min(2 * cap, MAX_SOLVER_STEPS)

    def _step(self, **fields: Any) -> Step:
        return AdaptationStep(classifiers=self._classifiers, n_classifiers=self._n_classifiers, **fields)

"""The methods that AutoTransfer tries, each with the columns that it sees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from tlcore.errors import InputError
from tlcore.methods.auto.blend import Blend, LogOdds
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.outside import OutsideCandidate
from tlcore.methods.pooled import PenalisedRegression, PooledLogisticRegression, TreeScorer, fit_pooled
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.remedies.self_training import CLOSE_FIT, NeighbourSmoothing, SelfTraining
from tlcore.methods.shared.neighbours import MIDDLE, NEAR
from tlcore.methods.shared.problem import CATEGORY, TEXT, Block, Matrix, Problem
from tlcore.methods.shared.scaling import Scaled, are_directions, are_word_counts
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.shared.trees import LEARNING_RATE, MOST_NUMBERS, ROUNDS, fit_trees
from tlcore.methods.steps import TRAIN, Step, with_settings

QUICK_ROUNDS = 30  # in a fold. At a higher rate they score about as the full trees do

BASELINE = "No transfer"
BLEND = "Blend of regression and trees"
PSF = "PSF-MSTL"
DAM = "Domain Adaptation Machine"
MANY_CLASSES = 10  # from here on fits are slow, and PSF-MSTL has too few topics a class
PSF_ITERATIONS = 50  # half the paper's: its start is better, and later iterations mostly drift


def is_table(X: Matrix, blocks: Sequence[Block]) -> bool:
    """Categories, or measurements in their own units. Text, pixels and embeddings are none."""
    kinds = {block.kind for block in blocks}
    if TEXT in kinds or (len(blocks) or X.shape[1]) > MOST_NUMBERS:
        return False
    return CATEGORY in kinds or not are_directions(X)


@with_settings
class TreeBlend(PooledLogisticRegression):
    """The mean log-odds of the pooled regression and of boosted trees. Fewer rounds learn faster."""

    rounds: int = ROUNDS

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        rate = LEARNING_RATE * ROUNDS / self.rounds
        trees = TreeScorer(fit_trees(problem, self.rounds, rate, random_state=self.random_state))
        columns = (0, problem.X.shape[1])
        self._stored = Blend(
            LogOdds(fit_pooled(problem), True, columns), LogOdds(trees, True, columns), 0.5, 1.0
        )
        yield Step(phase=TRAIN, progress=1.0)


class StandardisedMachine(DomainAdaptationMachine):
    """DAM on features that are each divided by their standard deviation."""

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        self._scaler = StandardScaler(with_mean=False)
        return super()._predicting_steps(replace(problem, X=self._scaler.fit_transform(problem.X)))

    def _scorer(self) -> Scorer:
        return Scaled(self._scaler.scale_, super()._scorer())


@dataclass(frozen=True)
class Candidate:
    name: str
    model: DomainClassifier
    description: str  # as it would follow "it"
    applies: bool = True
    columns: Any = None  # of X: its first, and one past its last. The first view's unless given

    @property
    def is_baseline(self) -> bool:
        return self.name in (BASELINE, BLEND)

    @property
    def sees_target(self) -> bool:
        """Whether its fit depends on the target's unlabelled rows."""
        return type(self.model) not in (PooledLogisticRegression, PenalisedRegression, TreeBlend)

    def fit(self, problem: Problem) -> Iterator[Step]:
        return self.model.iter_fit_problem(view_of(problem, self.columns))


Candidates = dict[str, Candidate]  # by name, the baseline first


def view_of(problem: Problem, columns: tuple[int, int]) -> Problem:
    """A table's blocks describe the first view only."""
    X = problem.X if columns == (0, problem.X.shape[1]) else problem.X[:, slice(*columns)]
    return replace(problem, X=X, blocks=() if columns[0] else problem.blocks)


def view_columns(views: Mapping[str, int] | None, n_features: int) -> dict[str, tuple[int, int]]:
    views = {"features": n_features} if views is None else views
    if sum(views.values()) != n_features or min(views.values()) < 1:
        raise InputError(f"views must divide X's {n_features} columns into blocks, not {views!r}.", "views")
    ends = np.cumsum(list(views.values())).tolist()
    return {name: (end - width, end) for (name, width), end in zip(views.items(), ends, strict=True)}


def build_candidates(
    problem: Problem,
    views: Mapping[str, tuple[int, int]],
    shares: dict[Any, float] | None,
    from_user: Mapping[str, Any],
    has_doubtful_sources: bool,
    **settings: Any,
) -> Candidates:
    """List the candidates that apply.

    `problem` has the first view's columns. `shares` are the target's, if stated. All get `settings`.
    """
    (_, first), *others = views.items()
    X = problem.X
    has_trees = is_table(X, problem.blocks)
    are_measurements = not are_directions(X)
    teaches = "learns further from the target rows that it is surest of"
    blends = "is an even blend of a logistic regression and boosted trees"
    table = [
        Candidate(
            BASELINE,
            PooledLogisticRegression(),
            "is a logistic regression on all labelled rows",
            not has_trees,
        ),
        Candidate(BLEND, TreeBlend(), blends, has_trees),
        Candidate(
            "Blend without the doubtful sources", TreeBlend(), blends, has_trees and has_doubtful_sources
        ),
        Candidate("Closer regression", PenalisedRegression(C=CLOSE_FIT), "is less regularised (C = 10)"),
        *[
            Candidate(f"{name} on {view}", model, f"also looks at {view}{more}", columns=columns)
            for view, columns in others
            for name, model, more in [
                ("Regression", PenalisedRegression(C=CLOSE_FIT), ""),
                ("Self-training", SelfTraining(), f", and {teaches}"),
            ]
        ],
        Candidate("Self-training", SelfTraining(), teaches, not others),
        Candidate(
            "Neighbour smoothing",
            NeighbourSmoothing(reach=NEAR if shares is None else MIDDLE, class_prior=shares),
            "lets similar target rows share their scores",
        ),
        Candidate(
            PSF,
            PSFMSTL(
                subsets="merged",
                row_norm="l2",
                start="neighbours",
                max_iter=PSF_ITERATIONS,
                class_prior=shares or "estimate",
            ),
            "finds the target's own topics, and ties them to the classes",
            are_word_counts(X) and problem.n_classes < MANY_CLASSES and not has_trees,
        ),
        Candidate(
            "Looser regression", PenalisedRegression(C=0.1), "is more regularised (C = 0.1)", are_measurements
        ),
        Candidate(DAM, StandardisedMachine(), "lets the sources vote on a curved boundary", are_measurements),
    ]
    candidates = {each.name: each for each in table if each.applies}
    for name, model in from_user.items():
        if name in (*candidates, BASELINE, BLEND) or not all(
            hasattr(model, each) for each in ("fit", "predict", "get_params")
        ):
            message = f"The candidate {name!r} must be a classifier, and have a name that is not taken."
            raise InputError(message, "candidates")
        model = model if isinstance(model, DomainClassifier) else OutsideCandidate(estimator=model)
        candidates[name] = Candidate(name, clone(model), "is your own")
    return {
        name: replace(each, model=each.model.set_params(**settings), columns=each.columns or first)
        for name, each in candidates.items()
    }

"""What every cross-domain classifier shares: fit, iter_fit, predict and transduction_."""

import warnings
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.stats import beta, binomtest, norm
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tlcore.methods.shared.domain_estimator import DomainEstimator
from tlcore.methods.shared.goals import HIGHEST_WINS, Goal
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem, check_stacked, make_problem
from tlcore.methods.shared.scoring import LabelledScoreMixin
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import Step, with_settings
from tlcore.parameters import Parameter

REVIEW_COUNT = Parameter("Rows to review", "How many rows are picked.", int)


@stored("estimate")
@dataclass(frozen=True)
class Estimate:
    """Of the accuracy on the target's unlabelled rows, as shares of 1."""

    accuracy: float
    low: float
    high: float
    caveat: str = ""  # if there is too little to go on

    def __str__(self) -> str:
        figures = f"{self.accuracy:.1%}, probably between {self.low:.0%} and {self.high:.0%}"
        return f"Estimated accuracy: {figures}. {self.caveat}".strip()

    def narrowed(self, right: int, sampled: int) -> "Estimate":
        """After a random sample of the rows was labelled, of which the model had so many right.

        The estimate counts as the number of labels that would give its range, or fewer if the sample
        speaks against it.
        """
        prior = self.accuracy * (1 - self.accuracy) * (2 * norm.ppf(0.9) / (self.high - self.low)) ** 2
        if not self.low <= right / sampled <= self.high:
            nearest = np.clip(right / sampled, self.low, self.high)
            prior *= binomtest(right, sampled, nearest).pvalue
        hits, misses = prior * self.accuracy + right, prior * (1 - self.accuracy) + sampled - right
        low, high = beta.interval(0.8, hits + 0.5, misses + 0.5)
        accuracy = hits / (hits + misses)
        return Estimate(float(accuracy), float(min(low, accuracy)), float(max(high, accuracy)))


@with_settings
class DomainClassifier(LabelledScoreMixin, ClassifierMixin, DomainEstimator):
    """A subclass implements `_steps` and `_scores`.

    With `_scorer` in place of `_scores`, its models can also be saved in tlcore's own format.

    Fitted, each has `classes_`, `history_`, `transduction_` (a label for each row of X, given labels
    kept) and `target_scores_` (target rows x classes).
    """

    NEEDS_TARGET_LABELS: ClassVar[bool] = False

    def _steps(self, problem: Problem) -> Iterator[Step]:
        """Train. Each "train" step carries the target's `scores`, and leaves `_scores` working."""
        raise NotImplementedError

    def _scores(self, X: Matrix) -> np.ndarray:
        """Rows x classes for validated rows of the target domain; the highest wins."""
        return self._scorer().scores(X)

    def _scorer(self) -> Scorer:
        """The model as it stands, made of stored parts."""
        raise NotImplementedError

    def scorer(self) -> Scorer:
        """A method without stored parts of its own is kept whole, as an outside estimator."""
        try:
            return self._scorer()
        except NotImplementedError:
            return Whole(self)

    def _known_classes(self) -> Any:
        """The classes of sources that were fitted elsewhere, if any."""
        return None

    def warn_of_doubts(self) -> None:
        is_unlabelled = self._given_codes[self._target_rows] == UNLABELLED
        predicted = self.tuned_goal().decide(self.target_scores_[is_unlabelled])
        if len(predicted) and len(missed := np.setdiff1d(self._target_only_codes, predicted)):
            warnings.warn(
                f"No source has the classes {self.classes_[missed].tolist()}, and no row is predicted as "
                "them. This method learns its classes mainly from the sources; AutoTransfer need not.",
                UserWarning,
                stacklevel=3,
            )

    def iter_fit(self, X: Any, y: Any = None, domains: Any = None) -> Generator[Step, None, None]:
        """Fit a step at a time."""
        self._begin()
        check_stacked(X, y)
        problem = make_problem(self._validate(X, reset=True), y, domains, self.target, self._known_classes())
        problem, self.classes_ = replace(problem, blocks=self._blocks), problem.classes
        is_stray = problem.codes == UNLABELLED  # unlabelled rows of a source: predicted, never trained on
        is_stray[problem.target_rows] = False
        self._given_codes, self._target_rows = problem.codes, problem.target_rows
        self._stray_rows, self._stray_X = np.flatnonzero(is_stray), problem.X[is_stray]
        given, taught = problem.target_codes, problem.codes[problem.source_rows]
        self._target_only_codes = np.setdiff1d(given[given != UNLABELLED], taught if len(taught) else given)
        for step in self._recorded(self._steps(problem)):
            if step.scores is not None:
                self.target_scores_ = step.scores
                codes = np.where(given == UNLABELLED, self.tuned_goal().decide(step.scores), given)
                step = replace(step, predictions=self.classes_[codes])
            yield step

    @property
    def transduction_(self) -> np.ndarray:
        codes = np.empty_like(self._given_codes)
        codes[self._target_rows] = self.tuned_goal().decide(self.target_scores_)
        if len(self._stray_rows):
            codes[self._stray_rows] = self.tuned_goal().decide(self._scores(self._stray_X))
        return self.classes_[np.where(self._given_codes == UNLABELLED, codes, self._given_codes)]

    def predict(self, X: Any) -> np.ndarray:
        """A label for each new row of the target domain."""
        scores = self._class_scores(X)
        return self.classes_[self.tuned_goal().decide(scores)]

    def tuned_goal(self) -> Goal:
        """How scores become labels. Unless a method has a goal of its own, the highest wins."""
        return HIGHEST_WINS

    def estimate(self) -> Estimate | None:
        """Only a method whose scores are calibrated has one."""
        return None

    def to_review(self, n: int = 50) -> np.ndarray:
        """Positions in X of the unlabelled target rows that are most worth a label, the least sure first."""
        check_is_fitted(self)
        REVIEW_COUNT.check("n", n)
        is_open = self._given_codes[self._target_rows] == UNLABELLED
        order = np.argsort(self.target_scores_[is_open].max(axis=1), kind="stable")
        return self._target_rows[is_open][order[:n]]

    def _class_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._scores(self._validate(X, reset=False))


@stored("whole classifier")
@dataclass(frozen=True)
class Whole:
    classifier: DomainClassifier

    def scores(self, X: Matrix) -> np.ndarray:
        return self.classifier._class_scores(X)

"""What every cross-domain classifier shares: fit, iter_fit, predict and transduction_."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy.stats import beta, binomtest, norm
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tlcore.methods.estimator import DomainEstimator, LabelledScoreMixin
from tlcore.methods.shared.goals import HIGHEST_WINS, Goal
from tlcore.methods.shared.problem import Matrix, Problem, make_problem
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import TRAIN, Step
from tlcore.notes import Note
from tlcore.parameters import Parameter

REVIEW_COUNT = Parameter("Rows to review", "How many rows are picked.", int)


@stored("estimate")
class Estimate:
    """An estimate of the accuracy on the target's unlabelled rows, as shares of 1."""

    accuracy: float | None  # None where the data cannot support one
    low: float = 0.0
    high: float = 1.0
    caveat: str = ""  # why there is none

    def __str__(self) -> str:
        if self.accuracy is None:
            return f"The accuracy cannot be estimated. {self.caveat}"
        figures = f"probably between {self.low:.0%} and {self.high:.0%}. Best guess: {self.accuracy:.0%}"
        return f"Estimated accuracy: {figures}. {self.caveat}".strip()

    @property
    def point(self) -> float:
        return np.nan if self.accuracy is None else self.accuracy

    @property
    def range(self) -> tuple[float, float]:
        return (np.nan, np.nan) if self.accuracy is None else (self.low, self.high)

    def narrowed(self, right: int, sampled: int) -> "Estimate":
        """Take in a random sample of labelled rows, of which the model had so many right.

        The estimate counts as the number of labels that would give its range, or fewer if the sample
        speaks against it.
        """
        hits: float = right
        misses: float = sampled - right
        if self.accuracy is not None:
            prior = self.accuracy * (1 - self.accuracy) * (2 * norm.ppf(0.9) / (self.high - self.low)) ** 2
            nearest = np.clip(right / sampled, self.low, self.high)
            prior *= binomtest(right, sampled, nearest).pvalue  # which is 1 within the range
            hits += prior * self.accuracy
            misses += prior * (1 - self.accuracy)
        low, high = beta.interval(0.8, hits + 0.5, misses + 0.5)
        accuracy = hits / (hits + misses)
        return Estimate(float(accuracy), float(min(low, accuracy)), float(max(high, accuracy)))


class DomainClassifier(LabelledScoreMixin, ClassifierMixin, DomainEstimator):
    """A subclass implements `_steps` and `_scores`.

    If it sets `_stored` or implements `_scorer`, in place of `_scores`, its models can also be saved in
    tlcore's own format.

    Fitted, each has `classes_`, `history_`, `transduction_` (a label for each row of X, given labels
    kept) and `target_scores_` (target rows x classes).
    """

    NEEDS_TARGET_LABELS: ClassVar[bool] = False
    _stored: Any = None

    def _scores(self, X: Matrix) -> np.ndarray:
        """Rows x classes for validated rows of the target domain; the highest wins."""
        return self._scorer().scores(X)

    def _scorer(self) -> Scorer:
        """The model as it stands, made of stored parts."""
        return self._stored

    def scorer(self) -> Scorer:
        """A method without stored parts of its own is kept whole, as an outside estimator."""
        return self._scorer() or Whole(self)

    def notes(self) -> list[Note]:
        problem = self._problem
        untaught = np.setdiff1d(problem.y[problem.given_rows], problem.y[problem.source_rows])
        predicted = set(self._outcomes[problem.open_rows])
        missed = [label for label in self.classes_[untaught].tolist() if label not in predicted]
        if not (problem.sources and predicted and missed):
            return super().notes()
        text = (
            f"No source has the classes {missed}, and no row is predicted as them. This method learns its "
            "classes mainly from the sources; AutoTransfer need not."
        )
        return [*super().notes(), Note.warning("class-never-predicted", text)]

    def _make_problem(self, X: Matrix, y: Any, domains: Any) -> Problem:
        return make_problem(X, y, domains, self.target)

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        self.classes_ = problem.classes
        for step in self._steps(problem):
            if step.phase == TRAIN and step.scores is None:
                step = replace(step, scores=self._scores(problem.target_X))
            if step.scores is not None:
                self.target_scores_ = step.scores
                step = replace(step, predictions=self._decide(step.scores))
            yield step

    def _predict(self, X: Matrix) -> np.ndarray:
        return self._decide(self._scores(X))

    def _decide(self, scores: np.ndarray) -> np.ndarray:
        return self.classes_[self.tuned_goal().decide(scores)]

    def tuned_goal(self) -> Goal:
        """How scores become labels. Unless a method has a goal of its own, the highest wins."""
        return HIGHEST_WINS

    def estimate(self) -> Estimate | None:
        """Estimate the accuracy on the target. Only a method whose scores are calibrated can."""
        return None

    def to_review(self, n: int = 50) -> np.ndarray:
        """Positions in X of the unlabelled target rows that are most worth a label, the least sure first."""
        check_is_fitted(self)
        REVIEW_COUNT.check("n", n)
        order = np.argsort(self.target_scores_[self._problem.is_open].max(axis=1), kind="stable")
        return self._problem.open_rows[order[:n]]

    def _class_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._scores(self._validate(X, reset=False))


class ProbabilisticClassifier(DomainClassifier):
    """A classifier whose scores sum to 1 for each row."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give rows x classes for new rows of the target. Only AutoTransfer's are calibrated."""
        return self._class_scores(X)


@stored("whole classifier")
class Whole:
    classifier: DomainClassifier

    def scores(self, X: Matrix) -> np.ndarray:
        return self.classifier._class_scores(X)

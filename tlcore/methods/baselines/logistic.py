"""Logistic regression on the pooled sources: the no-transfer baseline beside every score."""

from collections.abc import Iterator

from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.logistic import fit_logistic
from tlcore.methods.shared.problem import Problem
from tlcore.methods.shared.scaling import Scaled, are_directions, scale_to_fit, spreads
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import TRAIN, Step, with_settings


class PooledLogisticRegression(ProbabilisticClassifier):
    """One regression on all labelled rows, whatever their domain.

    Histograms and embeddings are kept at unit length. Measurements are divided by their standard deviations.
    """

    C = 1.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self._fit_regression(problem)
        yield Step(phase=TRAIN, progress=1.0, scores=self._scores(problem.X[problem.target_rows]))

    def _fit_regression(self, problem: Problem) -> None:
        X, labelled = problem.X, problem.is_known
        self.feature_scale_ = None if are_directions(X) else spreads(X[labelled])
        self.regression_ = fit_logistic(
            scale_to_fit(X[labelled], self.feature_scale_),
            problem.codes[labelled],
            len(problem.classes),
            self.C,
        )

    def _scorer(self) -> Scorer:
        return Scaled(self.feature_scale_, self.regression_)


@with_settings
class PenalisedRegression(PooledLogisticRegression):
    """The baseline with another C: a higher one fits the labelled rows more closely."""

    C: float = 1.0

"""The target classifier: a kernel regression on true and virtual labels, in the paper's two forms."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.svm import SVR

from tlcore.errors import InputError
from tlcore.methods.dam.sources import MAX_SOLVER_STEPS, Solution
from tlcore.methods.steps import DUALITY_GAP, Reading
from tlcore.progress import track

TOLERANCE = 1e-4  # LIBSVM's usual 1e-3 leaves a visible gap between primal and dual
SIZE = "Size of the classifier"
MISFIT = "Misfit to the labels"
DISAGREEMENT = "Sources' disagreement"


@dataclass(frozen=True)
class Point:
    """A point on a solver's path. The objectives are sums over the columns."""

    solution: Solution  # its coefficients are the paper's α - α*
    values: np.ndarray  # w·φ(x) + b on the rows
    terms: dict[str, float]  # of the primal
    dual: float
    solver_steps: int
    is_last: bool

    @property
    def primal(self) -> float:
        return float(sum(self.terms.values()))

    def readings(self) -> list[Reading]:
        return [Reading(DUALITY_GAP, self.primal, self.primal - self.dual, self.terms)]


class _CappedSVR(SVR):
    """Stopping early is the purpose here. A warnings filter would reach every other thread too."""

    def _warn_from_fit_status(self) -> None:
        pass


@dataclass
class KernelRegression:
    gram: np.ndarray
    labels: np.ndarray
    disagreement: float  # ½ Σ γ_s ‖ỹ_u - f_u^s‖², the part of Eq. 3 that no target classifier can remove
    theta: float

    def __post_init__(self) -> None:
        self.gram[np.diag_indices_from(self.gram)] += 1 / self.theta  # Eq. 14, in place
        self._finished: dict[int, SVR] = {}

    def dense(self) -> Point:
        """Eq. 5. With weights that sum to 1 it is kernel ridge regression."""
        try:
            a = linalg.cho_solve(linalg.cho_factor(self.gram.T), self.labels)
        except linalg.LinAlgError as error:
            message = "The dense form has no stable solution at this θ. Lower θ, or scale the features down."
            raise InputError(message, "theta") from error
        values = self.gram @ a - a / self.theta
        terms = {
            SIZE: (a * values).sum() / (2 * self.theta),
            MISFIT: np.square(values - self.labels).sum() / 2,
            DISAGREEMENT: self.disagreement,
        }
        dual = self._smooth_dual(a, values) / self.theta + self.disagreement
        return Point((a, np.zeros(a.shape[1])), values, terms, dual, 1, is_last=True)

    def sparse(self, C: float, epsilon: float, cap: int) -> Point:
        """Eq. 13 after at most `cap` steps of LIBSVM for each column."""
        n_columns = self.labels.shape[1]
        is_capped = cap < MAX_SOLVER_STEPS
        a = np.zeros(self.labels.shape)
        intercepts = np.zeros(n_columns)
        steps = 0
        for column in track(range(n_columns), "solving for the target"):
            if (model := self._finished.get(column)) is None:
                model = (_CappedSVR if is_capped else SVR)(
                    kernel="precomputed", C=C, epsilon=epsilon, tol=TOLERANCE, max_iter=cap
                ).fit(self.gram, self.labels[:, column])
                if model.fit_status_ == 0 or not is_capped:
                    self._finished[column] = model
            a[model.support_, column] = model.dual_coef_[0]
            intercepts[column] = model.intercept_[0]
            steps = max(steps, int(model.n_iter_))

        unbiased = self.gram @ a - a / self.theta
        f = self.labels - a / self.theta  # Eq. 12
        loss = np.maximum(np.abs(unbiased + intercepts - f) - epsilon, 0).sum()
        terms = {  # Eq. 8
            SIZE: (a * unbiased).sum() / 2,
            "Errors beyond ε": C * loss,
            MISFIT: self.theta * np.square(f - self.labels).sum() / 2,
            DISAGREEMENT: self.theta * self.disagreement,
        }
        dual = self._smooth_dual(a, unbiased) - epsilon * np.abs(a).sum() + self.theta * self.disagreement
        is_last = len(self._finished) == n_columns
        return Point((a, intercepts), unbiased + intercepts, terms, dual, steps, is_last)

    def _smooth_dual(self, a: np.ndarray, unbiased: np.ndarray) -> float:
        return float((a * (self.labels - (unbiased + a / self.theta) / 2)).sum())

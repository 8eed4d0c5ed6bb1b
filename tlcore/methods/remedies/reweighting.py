"""Remedies that reweight: importance weighting for covariate shift, and new class shares for label shift."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax, softmax

from tlcore.methods.remedies.base import CURVED, Adaptation, Remedy, Rows, fit_classifier
from tlcore.methods.shared.linear import Nystroem
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import stack, stratified_folds
from tlcore.methods.shared.shares import counted_shares
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter

WEIGHT_PARAMETERS = {
    "weight_power": Parameter(
        "Weight power",
        "Each weight is raised to it. At 1 the correction is full, and at 0 all rows weigh the same.",
        float,
        0,
        1,
        0.05,
    ),
    "curved_weights": Parameter(
        "Curved domain classifier", "It then also finds a target that lies amid the sources.", bool
    ),
}

FOLDS = 4
MOST_EM_STEPS = 300
TOLERANCE = 1e-5  # EM ends when no share moves by more
FLOOR = 1e-12  # of a probability whose logarithm is taken


@with_settings
class ImportanceWeighting(Remedy):
    """Weights a source row by p_target(x) / p_source(x) (Shimodaira, 2000).

    That ratio is in proportion to the odds that a domain classifier gives the row of being the target's.
    """

    PARAMETERS: ClassVar = {**WEIGHT_PARAMETERS, "curved": CURVED}
    weight_power: float = 1.0
    curved_weights: bool = False
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        ratios = density_ratios(rows.sources, rows.target, self.curved_weights, random)
        yield Adaptation(source_weights=ratios**self.weight_power)


def density_ratios(
    sources: Matrix, target: Matrix, curved: bool, random: np.random.RandomState
) -> np.ndarray:
    """Estimate p_target / p_source for each of the sources' rows, up to a common factor."""
    X = stack([sources, target])
    in_target = np.repeat([0, 1], [sources.shape[0], target.shape[0]])
    landmarks = Nystroem.of(X, random) if curved else None
    chances = fit_classifier(X, in_target, 2, landmarks=landmarks).scores(sources).clip(FLOOR)
    return chances[:, 1] / chances[:, 0]


@stored("recalibrated classifier")
class Recalibrated:
    """Temperature scaling with a bias for each class (Alexandari, Kundaje and Shrikumar, 2020)."""

    model: Scorer
    sharpness: float  # 1 / temperature
    biases: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return self.calibrate(self.model.scores(X))

    def calibrate(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * np.log(probabilities.clip(FLOOR)) + self.biases, axis=1)

    def shifted(self, ratios: np.ndarray) -> "Recalibrated":
        """Adapt it to a domain in which each class is `ratios` times as common."""
        return replace(self, biases=self.biases + np.log(ratios.clip(FLOOR)))


def fit_calibrated(
    X: Matrix, codes: np.ndarray, n_classes: int, random: np.random.RandomState, curved: bool = False
) -> tuple[Recalibrated, np.ndarray]:
    """A classifier that is calibrated on cross-validated probabilities; and those, calibrated."""
    landmarks = Nystroem.of(X, random) if curved else None
    folds = stratified_folds(codes, FOLDS, random)
    held_out = np.empty((len(codes), n_classes))
    for fold in np.unique(folds):
        model = fit_classifier(X[folds != fold], codes[folds != fold], n_classes, landmarks=landmarks)
        held_out[folds == fold] = model.scores(X[folds == fold])
    model = fit_classifier(X, codes, n_classes, landmarks=landmarks)
    calibrated = Recalibrated(model, *_calibration(held_out, codes))
    return calibrated, calibrated.calibrate(held_out)


def _calibration(probabilities: np.ndarray, codes: np.ndarray) -> tuple[float, np.ndarray]:
    """The likeliest inverse temperature and biases. A weak prior keeps them finite if no row is wrong."""
    n_classes = probabilities.shape[1]
    is_learned = probabilities[np.arange(len(codes)), codes] > 0  # not so a class's only row
    logs = np.log(probabilities[is_learned].clip(FLOOR))
    truth = np.eye(n_classes)[codes[is_learned]]
    unchanged = np.r_[1.0, np.zeros(n_classes)]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(values[0] * logs + values[1:], axis=1)
        change = values - unchanged
        errors = np.exp(fitted) - truth
        gradient = np.r_[(errors * logs).sum(), errors.sum(axis=0)]
        return change @ change / 2 - (truth * fitted).sum(), gradient + change

    values = minimize(loss, unchanged, jac=True, bounds=[(0, None)] + [(None, None)] * n_classes).x
    return values[0], values[1:]


def em_shares(probabilities: np.ndarray, source_shares: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Each step's shares, and the negative log-likelihood of a target row, less that at the sources' shares.

    After Saerens, Latinne and Decaestecker, 2002.
    """
    likelihoods = probabilities / source_shares
    shares = source_shares
    for _ in range(MOST_EM_STEPS):
        evidence = likelihoods @ shares
        yield shares, -np.log(evidence).mean()
        before = shares
        shares = shares * (likelihoods / evidence[:, None]).mean(axis=0)
        if np.abs(shares - before).max() < TOLERANCE:
            return


def bbse_shares(held_out: np.ndarray, codes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The shares at which the confusion matrix gives the target's predictions (Lipton and others, 2018)."""
    n_classes = held_out.shape[1]
    predicted = held_out.argmax(axis=1)
    confusion = np.column_stack(
        [counted_shares(predicted[codes == code], n_classes) for code in range(n_classes)]
    )
    shares = nnls(confusion, counted_shares(probabilities.argmax(axis=1), n_classes))[0]
    return shares / shares.sum() if shares.any() else counted_shares(codes, n_classes)


@with_settings
class LabelShift(Remedy):
    """Assumes that each class looks the same in every domain. Fitted, it has `class_shares_`."""

    PARAMETERS: ClassVar = {
        "share_estimator": Parameter(
            "Estimator of the shares",
            "EM finds the likeliest shares, step by step. BBSE solves for them with the confusion matrix.",
            choices=("em", "bbse"),
        ),
        "curved": CURVED,
    }
    share_estimator: str = "em"
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        X, codes = rows.labelled()
        model, held_out = fit_calibrated(X, codes, rows.n_classes, random, self.curved)
        self.source_shares_ = counted_shares(codes, rows.n_classes)
        probabilities = model.scores(rows.target)
        if self.share_estimator == "em":
            estimates = list(em_shares(probabilities, self.source_shares_))
        else:
            estimates = [(bbse_shares(held_out, codes, probabilities), np.nan)]
        for iteration, (self.class_shares_, objective) in enumerate(estimates):
            ratios = self.class_shares_ / self.source_shares_
            yield Adaptation(
                source_weights=ratios[rows.source_codes].clip(FLOOR),
                classifier=model.shifted(ratios),
                iteration=iteration,
                progress=(iteration + 1) / len(estimates),
                objective=objective,
                metrics={"share_of_rows_moved": np.abs(self.class_shares_ - self.source_shares_).sum() / 2},
            )

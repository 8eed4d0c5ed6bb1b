"""Any scikit-learn classifier or regressor as a method."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from tlcore.errors import InputError
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.estimator import DomainEstimator
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.shared.problem import CATEGORY, TEXT, UNLABELLED, Matrix, Problem, Size
from tlcore.methods.shared.stored import Scorer, stored
from tlcore.methods.shared.trees import CategoryCodes
from tlcore.methods.steps import TRAIN, Step, with_settings

TARGET_NAME = "target"  # where the user has named none
TARGET_DOMAIN = -1  # SKADA numbers the sources from 1, and targets below 0


@stored("outside estimator")
class Outside:
    estimator: Any
    n_classes: int
    labels: np.ndarray | None = None  # if it was fitted on these, and not on their codes
    codes: CategoryCodes | None = None  # if it takes a table's categories as such

    def scores(self, X: Matrix) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            return self._call("predict_proba", X)
        if hasattr(self.estimator, "decision_function"):
            values = self._call("decision_function", X)
            return np.column_stack([-values, values]) if values.ndim == 1 else values
        return np.eye(self.n_classes)[self.decide(X)]

    def decide(self, X: Matrix) -> np.ndarray:
        """Give each row's class, as a code. The estimator's `predict` need not follow its scores."""
        known = np.arange(self.n_classes) if self.labels is None else self.labels
        matches = np.equal.outer(np.ravel(self._call("predict", X)).astype(object), known.astype(object))
        if not matches.any(axis=1).all():
            raise InputError("The classifier predicts a label that it was not fitted on.", "method")
        return matches.argmax(axis=1)

    def _call(self, name: str, X: Matrix) -> np.ndarray:
        routed = (
            {"sample_domain": np.full(X.shape[0], TARGET_DOMAIN)} if _takes_domains(self.estimator) else {}
        )
        with config_context(enable_metadata_routing=bool(routed)):
            return getattr(self.estimator, name)(in_its_form(self.estimator, X, self.codes), **routed)


@stored("decided scores")
class DecidedScores:
    """An outside classifier's scores, with the class that it predicts just ahead, for mixing with others."""

    outside: Outside

    def scores(self, X: Matrix) -> np.ndarray:
        scores = self.outside.scores(X).astype(float)
        scores[np.arange(len(scores)), self.outside.decide(X)] = scores.max(axis=1) + 1e-6
        return scores


@with_settings
class WrapsEstimator(DomainEstimator):
    """What an outside classifier and an outside regressor share."""

    estimator: Any = None

    def memory_bytes(self, size: Size) -> float:
        """What the estimator itself takes is unknown."""
        dense = 0 if _takes_sparse(self.estimator) else 16 * size.rows * size.features
        return super().memory_bytes(size) + dense

    def _seeded(self) -> Any:
        """Make an unfitted copy of the estimator, with this fit's seed where it has none."""
        estimator = clone(self.estimator)
        unseeded = [
            n for n, value in estimator.get_params().items() if n.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, self.random_state))

    def _category_codes(self, problem: Problem) -> CategoryCodes | None:
        """Code the categories for an estimator that splits them, as XGBoost and LightGBM can."""
        settings = self.estimator.get_params(deep=False)
        kinds = {block.kind for block in problem.blocks}
        takes_them = (
            str(settings.get("categorical_features")) == "from_dtype"
            or settings.get("enable_categorical")
            or type(self.estimator).__module__.startswith("lightgbm")
        )
        has_them = CATEGORY in kinds and TEXT not in kinds
        return CategoryCodes.of(problem) if takes_them and has_them else None

    @property
    def _name(self) -> str:
        return type(_last(self.estimator)).__name__

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._name} cannot be fitted to these features: {error}", "method") from error

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = _input_tag(self.estimator, "positive_only")
        return tags


class OutsideClassifier(DomainClassifier, WrapsEstimator):
    """It learns from the labelled rows. If it takes domains or is semi-supervised, also the target's."""

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._class_scores(X)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        estimator = self._seeded()
        rows = problem.known_rows
        y = problem.codes
        numbers = problem.source_numbers
        labels: np.ndarray | None = problem.classes
        given: dict[str, np.ndarray] = {}
        if has_fit_parameter(estimator, "domains"):
            # Our own convention: labels and names as the user has them.
            target = TARGET_NAME if self.target is None else self.target
            if "target" in estimator.get_params(deep=False):
                estimator.set_params(target=target)
            blank: Any = np.nan if problem.classes.dtype.kind in "iuf" else None
            y = np.where(y == UNLABELLED, blank, problem.classes[y])
            given["domains"] = np.array([target, *problem.sources], dtype=object)[numbers]
        elif _takes_domains(estimator):
            given["sample_domain"] = np.where(numbers, numbers, TARGET_DOMAIN)
        if given or type(_last(estimator)).__module__.startswith("sklearn.semi_supervised"):
            rows = np.union1d(rows, problem.target_rows)
        if "domains" not in given:
            labels, y = _labels_for(estimator, problem, rows)
        given = {name: values[rows] for name, values in given.items()}
        codes = self._category_codes(problem)
        yield Step(phase=f"fitting {self._name}")
        with self._naming_failures():
            with config_context(enable_metadata_routing="sample_domain" in given):
                estimator.fit(in_its_form(estimator, problem.X[rows], codes), y[rows], **given)
            self.estimator_ = estimator
            self._stored = Outside(estimator, problem.n_classes, labels, codes)
            scores = self._scores(problem.target_X)
        yield Step(phase=TRAIN, progress=1.0, scores=scores)

    def _predicting_steps(self, problem: Problem) -> Iterator[Step]:
        for step in super()._predicting_steps(problem):
            yield step if step.scores is None else replace(step, predictions=self._predict(problem.target_X))

    def _predict(self, X: Matrix) -> np.ndarray:
        return self.classes_[self._stored.decide(X)]


class OutsideCandidate(OutsideClassifier):
    """One of AutoTransfer's, which compares and mixes scores."""

    def _scorer(self) -> Scorer:
        return DecidedScores(self._stored)


def _labels_for(estimator: Any, problem: Problem, rows: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """Give the classes and y as the user has them; or None and codes, if it takes nothing else."""
    classes = problem.classes
    is_text = all(isinstance(label, str) for label in classes)
    is_whole = classes.dtype.kind in "biuf" and not np.any(classes % 1)
    parts = [estimator, *estimator.get_params().values()]
    if not (is_text or is_whole) or any(type(part).__module__.startswith("xgboost") for part in parts):
        return None, problem.codes
    if problem.is_known[rows].all():
        return classes, classes[problem.codes]
    # SKADA and scikit-learn read -1 as no label. Only self-training takes it beside texts.
    if UNLABELLED in classes.tolist() or (
        is_text and not isinstance(_last(estimator), SelfTrainingClassifier)
    ):
        return None, problem.codes
    return classes, np.append(classes.astype(object if is_text else int), UNLABELLED)[problem.codes]


def _last(estimator: Any) -> Any:
    return estimator[-1] if isinstance(estimator, Pipeline) else estimator


def _takes_domains(estimator: Any) -> bool:
    return bool(get_routing_for_object(estimator).consumes("fit", ["sample_domain"]))


def _input_tag(estimator: Any, name: str) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and getattr(get_tags(estimator).input_tags, name)


def _takes_sparse(estimator: Any) -> bool:
    return not _takes_domains(estimator) and _input_tag(estimator, "sparse")


def in_its_form(estimator: Any, X: Matrix, codes: CategoryCodes | None) -> Matrix:
    if codes:
        return codes.frame(X)
    if not sparse.issparse(X):
        return X
    # Trees and SVMs refuse 64-bit indices, and the matrix class picks the smallest that will do.
    return (
        sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape) if _takes_sparse(estimator) else X.toarray()
    )


@stored("outside regressor")
class OutsideValues:
    estimator: Any
    codes: CategoryCodes | None = None  # if it takes a table's categories as such

    def values(self, X: Matrix) -> np.ndarray:
        return np.ravel(self.estimator.predict(in_its_form(self.estimator, X, self.codes))).astype(float)


class OutsideRegressor(DomainRegressor, WrapsEstimator):
    """It learns from all rows that have a value, whatever their domain."""

    def _steps(self, problem: Problem) -> Iterator[Step]:
        estimator = self._seeded()
        rows = problem.known_rows
        codes = self._category_codes(problem)
        yield Step(phase=f"fitting {self._name}")
        with self._naming_failures():
            self.estimator_ = estimator.fit(
                in_its_form(estimator, problem.X[rows], codes), problem.values[rows]
            )
            self._stored = OutsideValues(estimator, codes)
            predictions = self._values(problem.target_X)
            if not np.isfinite(predictions).all():
                raise ValueError("some of its predictions are not finite.")
        yield Step(phase=TRAIN, progress=1.0, predictions=predictions)

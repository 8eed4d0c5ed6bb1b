"""Features and a method as one estimator, from raw rows to labels or numbers."""

import os
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.model_selection import check_cv
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from tlcore.data.domains import Roles, value_bands
from tlcore.errors import InputError
from tlcore.features.base import Featured, Features
from tlcore.features.columns import signed_names
from tlcore.features.registry import features_for
from tlcore.methods.classifier import REVIEW_COUNT, DomainClassifier
from tlcore.methods.estimator import DomainEstimator, LabelledScoreMixin
from tlcore.methods.lookup import as_method_key, as_regressor_key, find_method
from tlcore.methods.registry import DEFAULT
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.regression.intervals import LEVEL
from tlcore.methods.shared.markers import no_label_markers
from tlcore.methods.shared.problem import CROSS_VALIDATING, Matrix, as_values, check_stacked
from tlcore.methods.steps import Step, with_settings
from tlcore.notes import Note, Notes, listed, warn_of
from tlcore.pipeline.file import save_part
from tlcore.pipeline.model import AS_THEY_ARE, BOTH_PARTS, POSITIVE, Inputs, Model, Profile, ValueModel


@with_settings
class BasePipeline(BaseEstimator):
    METHOD_BASE: ClassVar[type[DomainEstimator]]
    AS_KEY = staticmethod(as_method_key)
    OTHER_KIND: ClassVar[str]  # what to say of a method that has another base

    method: Any = DEFAULT
    features: Any = "auto"
    kinds: Mapping[str, str] | None = None
    target: Any = None
    random_state: Any = 0
    method_: Any = field(init=False)
    loaded_: Any = field(default=None, init=False)

    def model(self) -> Any:
        """Give the stored part that predicts."""
        check_is_fitted(self)
        return self.loaded_ or self._model()

    def _model(self) -> Any:
        raise NotImplementedError

    def _read_outcomes(self, y: Any, domains: Any, notes: Notes) -> tuple[Any, Any]:
        """Give `y` for the method, and the classes by which the features may judge columns."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Fit on sources and target together. `y` is None or NaN on the rows to predict."""
        deque(self.iter_fit(X, y, domains), maxlen=0)
        warn_of(self.notes())
        return self

    def iter_fit(self, X: Any, y: Any = None, domains: Any = None) -> Iterator[Step]:
        check_stacked(X, y)
        self._build_method()  # refuses a bad name before the features, which may take long
        notes = Notes()
        y, classes = self._read_outcomes(y, domains, notes)
        featured = Featured(features_for(X, self.features, self.kinds), X, classes)
        yield Step(phase="computing the features")
        steps = self.iter_fit_featured(featured, y, domains)
        self._notes += notes
        yield from steps

    def iter_fit_featured(
        self, featured: Featured, y: Any, domains: Any, roles: Roles | None = None
    ) -> Iterator[Step]:
        """Fit on rows whose features are at hand, so that several models can share them."""
        self.method_ = self._build_method()
        self.loaded_ = None
        self._roles = roles
        self.features_ = featured.transformer
        self._notes = Notes(featured.notes)
        views = {"words": featured, **(featured.alternatives if self.method_.COMPARES_FEATURES else {})}
        if len(views) > 1:
            self.method_.set_params(views={name: view.X.shape[1] for name, view in views.items()})
        signs = AS_THEY_ARE
        if get_tags(self.method_).input_tags.positive_only:
            signs = BOTH_PARTS if featured.X.min() < 0 else POSITIVE
        if signs == BOTH_PARTS:
            self._notes.remark(
                "signs-split",
                "This method takes no negative values, so each feature is split into its positive and its "
                "negative part.",
            )
        fitted = [view.transformer for view in views.values()]
        self.inputs_ = Inputs(tuple(t.encoding_ if isinstance(t, Features) else t for t in fitted), signs)
        X = self.inputs_.join([view.X for view in views.values()])
        return self._profiled(self.method_.iter_fit(X, y, domains, self.inputs_.blocks()), X)

    def _profiled(self, steps: Iterator[Step], X: Matrix) -> Iterator[Step]:
        """Pass the steps on, and profile the target's rows once the first step has found them."""
        first = next(steps)
        self._profile = Profile.of(X, self.method_.target_rows_)
        yield first
        yield from steps

    def predict(self, X: Any) -> np.ndarray:
        """Predict new rows of the target domain, and warn if they are not like those of the fit."""
        prediction = self.model().predict(X)
        warn_of(prediction.notes)
        return prediction.outcomes

    def notes(self) -> list[Note]:
        return self._notes + self.method_.notes()

    @property
    def notes_(self) -> list[str]:
        return list(map(str, self.notes()))

    def save(self, path: str | os.PathLike) -> None:
        """Write the model to a file that `tlcore.load` opens."""
        save_part(self.model(), path)

    def input_names(self) -> np.ndarray:
        """Name the features that the method sees; with alternatives, of the first kind."""
        names = self.features_.get_feature_names_out()
        return np.array(signed_names(names), dtype=object) if self.inputs_.signs == BOTH_PARTS else names

    def _method_name(self) -> str:
        return str(self.AS_KEY(self.method) if isinstance(self.method, str) else type(self.method).__name__)

    def _build_method(self) -> DomainEstimator:
        if isinstance(self.method, self.METHOD_BASE):
            own = clone(self.method)
            return own if self.target is None else own.set_params(target=self.target)
        method = find_method(self.AS_KEY(self.method))
        if not issubclass(method.estimator, self.METHOD_BASE):
            raise InputError(f"{method.title} {self.OTHER_KIND}", "method")
        return method.build(target=self.target, random_state=self.random_state)

    def __getattr__(self, name: str) -> Any:
        """Give the fitted method's results as the pipeline's own."""
        if name.startswith("_") or "method_" not in vars(self) or not name.endswith("_"):
            raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")
        return getattr(self.method_, name)

    def __sklearn_clone__(self) -> Self:
        """Stop a search whose folds cannot be scored. It would turn any later error into a score of NaN."""
        caller = sys._getframe(2).f_locals  # of `clone`
        y = caller.get("y", 0)
        if isinstance(cv := getattr(caller.get("self"), "cv", ""), int | None) and np.ndim(y) == 1:
            is_open = pd.Series(y).isna().to_numpy()
            for train, test in check_cv(cv).split(is_open):
                if is_open[test].all() or (self.target is not None and is_open.any() > is_open[train].any()):
                    raise InputError(
                        f"One of these folds takes the target's rows for its test. {CROSS_VALIDATING}"
                    )
        return super().__sklearn_clone__()

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.loaded_) or ("method_" in vars(self) and self.method_.__sklearn_is_fitted__())


class TransferPipeline(LabelledScoreMixin, ClassifierMixin, BasePipeline):
    """Features and a classifier as one model, from raw rows to labels.

    X is a table of numbers, categories, dates and text; a sequence of texts; or a sequence of pictures.

    Parameters
    ----------
    method : str or classifier, default="auto"
        The key of one of our methods, or any scikit-learn classifier.
    features : str or transformer, default="auto"
        The name of a kind of feature, or any scikit-learn transformer.
    kinds : mapping, optional
        What some columns of a table are, by name: "number", "category", "date", "text" or "id".
    target : str, optional
        The target domain's name. Without it, the target is the rows without a label.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    features_, method_ : estimator
        The fitted features and method. The method's own results, such as `transduction_` and `history_`,
        are attributes of the pipeline too. A loaded model keeps only what it needs to predict.
    notes_ : list of str
        What was filled in or left out, and any warnings.

    Examples
    --------
    >>> import pandas as pd
    >>> from tlcore import TransferPipeline
    >>> X = pd.DataFrame({"area": [30.5, 45.0, 60.5, 60.5, 95.5, 120.0] * 15})
    >>> towns = ["north"] * 30 + ["south"] * 30 + ["west"] * 30
    >>> y = (["flat"] * 3 + ["house"] * 3) * 10 + [None] * 30
    >>> model = TransferPipeline(target="west").fit(X, y, domains=towns)
    >>> model.predict(pd.DataFrame({"area": [35.0, 110.0]})).tolist()
    ['flat', 'house']
    """

    METHOD_BASE = DomainClassifier
    OTHER_KIND = "is no scikit-learn classifier, nor one of ours. To predict a number, use TransferRegressor."

    method_: DomainClassifier
    loaded_: Model | None = None

    def _read_outcomes(self, y: Any, domains: Any, notes: Notes) -> tuple[Any, Any]:
        """Turn the target's markers of no label, such as "?", into None."""
        target = self.target if self.target is not None else getattr(self.method, "target", None)
        if target is None or np.ndim(y) != 1 or np.shape(y) != np.shape(domains):
            return y, y  # the method says what is wrong, if anything
        labels = np.asarray(y, dtype=object)
        if markers := no_label_markers(labels, np.asarray(domains, dtype=object) == target):
            notes.remark(
                "no-label-markers",
                f"The target's labels {listed(map(str, markers))} are no class of the sources, "
                "and mean no label.",
            )
            y = np.where(pd.Index(labels).isin(markers), np.array(None), labels)
        return y, y

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give rows x classes that sum to 1. How far they are probabilities depends on the method."""
        model = self.model()
        prediction = model.predict(X)
        warn_of(prediction.notes)
        return model.shares(prediction.spread)

    def to_review(self, n: int = 50) -> np.ndarray:
        """Give the positions in the fit's X of the unlabelled target rows that are most worth a label."""
        REVIEW_COUNT.check("n", n)
        return self.model().queue[:n]

    # Where the method makes no estimate, these two raise an AttributeError, as a missing attribute does.
    @property
    def estimated_accuracy_(self) -> float:
        return self.model().estimate.point

    @property
    def accuracy_range_(self) -> tuple[float, float]:
        return self.model().estimate.range

    def _model(self) -> Model:
        method = self.method_
        return Model(
            self.inputs_,
            method.scorer(),
            method.classes_,
            hasattr(method, "predict_proba"),
            self._method_name(),
            method.target,
            self._roles,
            method.estimate(),
            method.to_review(len(method.target_rows_)),
            self._profile,
            method.tuned_goal(),
        )

    @property
    def classes_(self) -> np.ndarray:
        return self.loaded_.classes if self.loaded_ else self.method_.classes_


class TransferRegressor(LabelledScoreMixin, RegressorMixin, BasePipeline):
    """Features and a regressor as one model, from raw rows to numbers with intervals.

    Parameters
    ----------
    method : str or regressor, default="auto"
        "auto" chooses a blend of ridge and trees by leaving out each source. Or "ridge", "trees",
        "importance-weighting", or any scikit-learn regressor.
    features : str or transformer, default="auto"
        The name of a kind of feature, or any scikit-learn transformer.
    kinds : mapping, optional
        What some columns of a table are, by name: "number", "category", "date", "text" or "id".
    target : str, optional
        The target domain's name. Without it, the target is the rows without a label.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    features_, method_ : estimator
        The fitted features and method. The method's own results, such as `transduction_` and `history_`,
        are attributes of the pipeline too. A loaded model keeps only what it needs to predict.
    notes_ : list of str
        What was filled in or left out, and any warnings.

    Examples
    --------
    >>> import pandas as pd
    >>> from tlcore import TransferRegressor
    >>> X = pd.DataFrame({"area": [30.5, 45.0, 60.5, 80.0, 95.5, 120.0] * 15})
    >>> towns = ["north"] * 30 + ["south"] * 30 + ["west"] * 30
    >>> prices = (2 * X["area"] + X.index % 5 * 20 - 40).where(X.index < 60)
    >>> model = TransferRegressor(target="west").fit(X, prices, domains=towns)
    >>> model.predict(pd.DataFrame({"area": [60.5]})).round(-1).tolist()
    [120.0]
    """

    METHOD_BASE = DomainRegressor
    AS_KEY = staticmethod(as_regressor_key)
    OTHER_KIND = "is no scikit-learn regressor, nor one of ours. To predict classes, use TransferPipeline."

    def predict_interval(self, X: Any, level: float = LEVEL) -> np.ndarray:
        """Give each row a low and a high end, between which about `level` of the true values should lie."""
        prediction = self.model().predict(X, level)
        warn_of(prediction.notes)
        return prediction.spread

    def _model(self) -> ValueModel:
        method = self.method_
        return ValueModel(
            self.inputs_,
            method.predictor(),
            method.intervals_,
            self._method_name(),
            method.target,
            self._roles,
            self._profile,
        )

    def _read_outcomes(self, y: Any, domains: Any, notes: Notes) -> tuple[Any, Any]:
        values = as_values(y, len(y) if hasattr(y, "__len__") else 0)
        return values, value_bands(values)

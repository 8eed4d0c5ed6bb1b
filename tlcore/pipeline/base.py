"""What the pipelines for classes and for numbers share: features, then a method, as one model."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from tlcore.data.domains import Roles
from tlcore.errors import InputError
from tlcore.features.base import Features
from tlcore.features.columns import signed_names
from tlcore.features.featured import Featured
from tlcore.features.registry import features_for
from tlcore.methods.lookup import as_method_key, find_method
from tlcore.methods.registry import DEFAULT
from tlcore.methods.shared.domain_estimator import DomainEstimator
from tlcore.methods.shared.problem import Matrix, check_stacked
from tlcore.methods.steps import Step, with_settings
from tlcore.notes import Note, warn_of
from tlcore.pipeline.drift import Profile
from tlcore.pipeline.file import save_part
from tlcore.pipeline.model import AS_THEY_ARE, BOTH_PARTS, POSITIVE, Inputs


@with_settings
class BasePipeline(BaseEstimator):
    METHOD_BASE: ClassVar[type[DomainEstimator]]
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

    def _read_outcomes(self, y: Any, domains: Any) -> tuple[Any, Any, list[Note]]:
        """Give `y` for the method; the classes by which the features may judge columns; and notes."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Fit on sources and target together. `y` is None or NaN on the rows to predict."""
        deque(self.iter_fit(X, y, domains), maxlen=0)
        warn_of(self.notes())
        return self

    def iter_fit(self, X: Any, y: Any = None, domains: Any = None) -> Iterator[Step]:
        check_stacked(X, y)
        self._build_method()  # refuses a bad name before the features, which may take long
        y, classes, notes = self._read_outcomes(y, domains)
        featured = Featured(features_for(X, self.features, self.kinds), X, classes)
        yield Step(phase="computing the features")
        steps = self.iter_fit_featured(featured, y, domains)
        self._notes += notes
        yield from steps

    def iter_fit_featured(
        self, featured: Featured, y: Any, domains: Any, roles: Roles | None = None
    ) -> Iterator[Step]:
        """For several models on the same rows, which then share their features."""
        self.method_, self.loaded_, self._roles = self._build_method(), None, roles
        self.features_ = featured.transformer
        self._notes = list(featured.notes)
        views = {"words": featured, **(featured.alternatives if self.method_.COMPARES_FEATURES else {})}
        if len(views) > 1:
            self.method_.set_params(views={name: view.X.shape[1] for name, view in views.items()})
        signs = AS_THEY_ARE
        if get_tags(self.method_).input_tags.positive_only:
            signs = BOTH_PARTS if featured.X.min() < 0 else POSITIVE
        if signs == BOTH_PARTS:
            text = (
                "This method takes no negative values, so each feature is split into its positive and its "
                "negative part."
            )
            self._notes.append(Note.remark("signs-split", text))
        fitted = [view.transformer for view in views.values()]
        self.inputs_ = Inputs(tuple(t.encoding_ if isinstance(t, Features) else t for t in fitted), signs)
        X = self.inputs_.join([view.X for view in views.values()])
        return self._profiled(self.method_.iter_fit(X, y, domains, self.inputs_.blocks()), X)

    def _profiled(self, steps: Iterator[Step], X: Matrix) -> Iterator[Step]:
        """The method knows the target's rows from its first step on."""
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
        """`tlcore.load` opens the file."""
        save_part(self.model(), path)

    def input_names(self) -> np.ndarray:
        """Name the features that the method sees; with alternatives, of the first kind."""
        names = self.features_.get_feature_names_out()
        return np.array(signed_names(names), dtype=object) if self.inputs_.signs == BOTH_PARTS else names

    def _method_key(self) -> str:
        return as_method_key(self.method)

    def _method_name(self) -> str:
        return str(self._method_key() if isinstance(self.method, str) else type(self.method).__name__)

    def _build_method(self) -> DomainEstimator:
        if isinstance(self.method, self.METHOD_BASE):
            own = clone(self.method)
            return own if self.target is None else own.set_params(target=self.target)
        method = find_method(self._method_key())
        if not issubclass(method.estimator, self.METHOD_BASE):
            raise InputError(f"{method.title} {self.OTHER_KIND}", "method")
        return method.build(target=self.target, random_state=self.random_state)

    def __getattr__(self, name: str) -> Any:
        """The fitted method's results."""
        if name.startswith("_") or "method_" not in vars(self) or not name.endswith("_"):
            raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")
        return getattr(self.method_, name)

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.loaded_) or ("method_" in vars(self) and self.method_.__sklearn_is_fitted__())

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tlcore.data.domains import no_label_markers
from tlcore.methods.classifier import REVIEW_COUNT, DomainClassifier, Estimate
from tlcore.methods.shared.scoring import LabelledScoreMixin
from tlcore.notes import listed
from tlcore.pipeline.base import BasePipeline, warn_of
from tlcore.pipeline.model import Model, Prediction


class TransferPipeline(LabelledScoreMixin, ClassifierMixin, BasePipeline):
    """Features and a method as one model, from raw rows to labels.

    X is a table of numbers, categories, dates and text; a sequence of texts; or a sequence of pictures.
    `method` is a key of the registry, or any scikit-learn classifier. `features` is "auto", the name of a
    kind of feature, or any scikit-learn transformer. `kinds` sets, by name, what some columns of a table
    are: "number", "category", "date", "text" or "id".

    Fitted: `features_`, `method_`, `notes_` on what was filled in or left out, and all of the method's own
    results, such as `transduction_` and `history_`. A loaded model keeps only what it needs to predict.
    """

    METHOD_BASE = DomainClassifier
    OTHER_KIND = "is no scikit-learn classifier, nor one of ours. To predict a number, use TransferRegressor."

    method_: DomainClassifier
    loaded_: Model | None = None

    def _read_outcomes(self, y: Any, domains: Any) -> tuple[Any, Any, list[str]]:
        labels, notes = self._without_markers(y, domains)
        return labels, labels, notes

    def _without_markers(self, y: Any, domains: Any) -> tuple[Any, list[str]]:
        """`y` with None where a label of the target says that there is none, and a note on that."""
        target = self.target if self.target is not None else getattr(self.method, "target", None)
        if target is None or np.ndim(y) != 1 or np.shape(y) != np.shape(domains):
            return y, []  # the method says what is wrong, if anything
        labels, in_target = np.asarray(y, dtype=object), np.asarray(domains, dtype=object) == target
        if not (markers := no_label_markers(labels, in_target)):
            return y, []
        note = (
            f"The target's labels {listed(map(str, markers))} are no class of the sources, and mean no label."
        )
        return np.where(pd.Index(labels).isin(markers), np.array(None), labels), [note]

    def predict(self, X: Any) -> np.ndarray:
        """A label for each new row of the target domain, whatever the other rows.

        It warns of rows that are not like those of the fit, as pages and commands do.
        """
        return _predicted(self.model(), X).labels

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows x classes, summing to 1. How far they are probabilities depends on the method."""
        model = self.model()
        return model.shares(_predicted(model, X).scores)

    def to_review(self, n: int = 50) -> np.ndarray:
        """Positions in the fit's X of the unlabelled target rows that are most worth a label."""
        REVIEW_COUNT.check("n", n)
        return np.asarray(self.model().queue)[:n]

    @property
    def estimated_accuracy_(self) -> float:
        return self._estimate().accuracy

    @property
    def accuracy_range_(self) -> tuple[float, float]:
        return self._estimate().low, self._estimate().high

    def _estimate(self) -> Estimate:
        if (estimate := self.model().estimate) is None:
            raise AttributeError("This method does not estimate its accuracy.")
        return estimate

    def model(self) -> Model:
        check_is_fitted(self)
        if self.loaded_:
            return self.loaded_
        method = self.method_
        sums_to_one = hasattr(method, "predict_proba")
        return Model(
            self.inputs_,
            method.scorer(),
            method.classes_,
            sums_to_one,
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


def _predicted(model: Model, X: Any) -> Prediction:
    prediction = model.predict(X)
    warn_of(prediction.notes)
    return prediction

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from tlcore.data.domains import no_label_markers
from tlcore.methods.classifier import REVIEW_COUNT, DomainClassifier, Estimate
from tlcore.methods.shared.scoring import LabelledScoreMixin
from tlcore.notes import Note, listed, warn_of
from tlcore.pipeline.base import BasePipeline
from tlcore.pipeline.model import Model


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
    >>> X = pd.DataFrame({"area": [30.5, 45.0, 60.5, 80.0, 95.5, 120.0] * 15})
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

    def _read_outcomes(self, y: Any, domains: Any) -> tuple[Any, Any, list[Note]]:
        """A label of the target that says that there is none becomes None."""
        target = self.target if self.target is not None else getattr(self.method, "target", None)
        if target is None or np.ndim(y) != 1 or np.shape(y) != np.shape(domains):
            return y, y, []  # the method says what is wrong, if anything
        labels = np.asarray(y, dtype=object)
        markers = no_label_markers(labels, np.asarray(domains, dtype=object) == target)
        if not markers:
            return y, y, []
        text = (
            f"The target's labels {listed(map(str, markers))} are no class of the sources, and mean no label."
        )
        labels = np.where(pd.Index(labels).isin(markers), np.array(None), labels)
        return labels, labels, [Note.remark("no-label-markers", text)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows x classes, summing to 1. How far they are probabilities depends on the method."""
        model = self.model()
        prediction = model.predict(X)
        warn_of(prediction.notes)
        return model.shares(prediction.spread)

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

    def _model(self) -> Model:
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

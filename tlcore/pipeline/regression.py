"""Features and a regressor as one model, from raw rows to numbers with intervals."""

from typing import Any

import numpy as np

from tlcore.data.values import value_bands
from tlcore.methods.lookup import as_regressor_key
from tlcore.methods.regression.base import DomainRegressor, KnownValueScoreMixin
from tlcore.methods.regression.intervals import LEVEL
from tlcore.methods.shared.problem import as_values
from tlcore.notes import Note, warn_of
from tlcore.pipeline.base import BasePipeline
from tlcore.pipeline.model import ValueModel


class TransferRegressor(KnownValueScoreMixin, BasePipeline):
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
    >>> prices = (2 * X["area"]).where(X.index < 60)
    >>> model = TransferRegressor(target="west").fit(X, prices, domains=towns)
    >>> model.predict(pd.DataFrame({"area": [60.5]})).round(-1).tolist()
    [120.0]
    """

    METHOD_BASE = DomainRegressor
    OTHER_KIND = "is no scikit-learn regressor, nor one of ours. To predict classes, use TransferPipeline."

    def predict_interval(self, X: Any, level: float = LEVEL) -> np.ndarray:
        """Rows x 2: a low and a high end, between which about that share of the true values should lie."""
        prediction = self.model().predict(X, level)
        warn_of(prediction.notes)
        return prediction.spread

    def _model(self) -> ValueModel:
        method = self.method_
        parts = self.inputs_, method.predictor(), method.intervals_
        return ValueModel(*parts, self._method_name(), method.target, self._roles, self._profile)

    def _method_key(self) -> str:
        return as_regressor_key(self.method)

    def _read_outcomes(self, y: Any, domains: Any) -> tuple[Any, Any, list[Note]]:
        values = as_values(y, len(y) if hasattr(y, "__len__") else 0)
        return values, value_bands(values), []

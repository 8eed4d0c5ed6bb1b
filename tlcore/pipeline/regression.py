"""Features and a regressor as one model, from raw rows to numbers with intervals."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from tlcore.data.values import value_bands
from tlcore.methods.lookup import as_regressor_key
from tlcore.methods.regression.base import DomainRegressor, KnownValueScoreMixin
from tlcore.methods.regression.intervals import LEVEL
from tlcore.methods.regression.problem import as_values
from tlcore.pipeline.base import BasePipeline, warn_of
from tlcore.pipeline.value_model import ValueModel, ValuePrediction


class TransferRegressor(KnownValueScoreMixin, BasePipeline):
    """Predicts a number for the rows of a target domain, with an interval around it.

    X, `features` and `kinds` are as for `TransferPipeline`. `method` is "auto", which chooses a blend of
    ridge and trees by leaving out each source; "ridge", "trees" or "importance-weighting"; or any
    scikit-learn regressor.

    Fitted: `features_`, `method_`, `notes_`, and all of the method's own results, such as `transduction_`.
    A loaded model keeps only what it needs to predict.
    """

    METHOD_BASE = DomainRegressor
    OTHER_KIND = "is no scikit-learn regressor, nor one of ours. To predict classes, use TransferPipeline."

    def predict(self, X: Any) -> np.ndarray:
        """A value for each new row of the target domain. It warns of rows that are not like the fit's."""
        return self._predicted(X, LEVEL).values

    def predict_interval(self, X: Any, level: float = LEVEL) -> np.ndarray:
        """Rows x 2: a low and a high end, between which about that share of the true values should lie."""
        return self._predicted(X, level).intervals

    def model(self) -> ValueModel:
        check_is_fitted(self)
        if self.loaded_:
            return self.loaded_
        method = self.method_
        parts = self.inputs_, method.predictor(), method.intervals_
        return ValueModel(*parts, self._method_name(), method.target, self._roles, self._profile)

    def _predicted(self, X: Any, level: float) -> ValuePrediction:
        prediction = self.model().predict(X, level)
        warn_of(prediction.notes)
        return prediction

    def _method_key(self) -> str:
        return as_regressor_key(self.method)

    def _read_outcomes(self, y: Any, domains: Any) -> tuple[Any, Any, list[str]]:
        values = as_values(y, len(y) if hasattr(y, "__len__") else 0)
        return values, value_bands(values), []

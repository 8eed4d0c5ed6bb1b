"""What a fitted classifier has learned, in words."""

from typing import Any

import pandas as pd

from tlcore.errors import InputError
from tlcore.pipeline.estimator import TransferPipeline
from tlcore.pipeline.reasons import word_effects


def explain_document(pipeline: TransferPipeline, document: str) -> tuple[Any, pd.Series]:
    """The prediction, and each word's pull towards it: how far its lead shrinks without that word."""
    label, pulls = word_effects(pipeline.model(), document)
    is_known = abs(pipeline.inputs_.transform(list(pulls.index) or [""])).sum(axis=1) > 0
    if pulls.empty or not is_known.any():
        raise InputError("No word of this text is in the vocabulary, so there is nothing to go on.")
    pulls = pulls[is_known]
    return label, (pulls / (pulls.abs().max() or 1)).sort_values(ascending=False)

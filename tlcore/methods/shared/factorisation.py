"""What the non-negative factorisations share."""

from typing import Any

from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from tlcore.errors import InputError
from tlcore.methods.classifier import ProbabilisticClassifier
from tlcore.methods.shared.problem import Matrix


def documents(X: Matrix, row_norm: str) -> Matrix:
    """A sparse copy whose rows have a norm of 1."""
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return normalize(X, norm=row_norm, copy=False)


class Factorisation(ProbabilisticClassifier):
    row_norm = "l1"

    def _validate(self, X: Any, reset: bool) -> Matrix:
        X = documents(super()._validate(X, reset), self.row_norm)
        if (X.data < 0).any():
            raise InputError(
                "Negative values in data: this method splits features into non-negative parts, so it cannot "
                "take them. Choose the Domain Adaptation Machine, or run this method in a TransferPipeline, "
                "which splits each feature into its positive and its negative part.",
                "data",
            )
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        # It sees only a row's direction, so blobs in a plane defeat it.
        tags.classifier_tags.poor_score = True
        return tags

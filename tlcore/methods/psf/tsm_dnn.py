"""TSM-DNN (Kim and Lim, 2021), from descriptions alone: dense layers on a terms x concepts matrix."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from tlcore.methods.psf.membership import Factorisation, documents
from tlcore.methods.shared.linear import probabilities_of
from tlcore.methods.shared.problem import Matrix, Problem, Size
from tlcore.methods.shared.stored import stored
from tlcore.methods.steps import TRAIN, Step, with_settings
from tlcore.parameters import Parameter

LEARNING_RATE = 0.01  # Adam's first, as the PSF-MSTL paper sets it
HIDDEN_LAYERS = (16, 16)
BATCHES = 6  # an epoch


@stored("terms by concepts")
class TermsByConcepts:
    centres: np.ndarray  # concepts x terms

    def transform(self, X: Matrix) -> Matrix:
        """Each document's matrix, flattened. A term's weight goes to the concepts that suit both of them."""
        nearness = X @ self.centres.T
        blocks = [X * centre * near[:, None] for centre, near in zip(self.centres, nearness.T, strict=True)]
        shares = sum(blocks[1:], blocks[0]).tocsr().power(-1.0)
        return sparse.hstack([block * shares * X for block in blocks], format="csr", dtype=np.float32)


@stored("tensor network")
class TensorNetwork:
    tensor: TermsByConcepts
    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]

    def scores(self, X: Matrix) -> np.ndarray:
        values = self.tensor.transform(documents(X, "l2"))
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = np.maximum(values @ weights + biases, 0)
        return probabilities_of((values @ self.weights[-1] + self.biases[-1]).astype(float))


@with_settings
class TSMDNN(Factorisation):
    """Learns from the labelled rows, and does not adapt.

    Its authors' concepts are Wikipedia pages. Clusters of all the documents stand in for them.
    Fitted: `tensor_`, and `network_`, a scikit-learn MLPClassifier.
    """

    PARAMETERS: ClassVar = {
        "k": Parameter("k · concepts", "Clusters of documents, which give a word its senses.", int, 1, 100),
        "max_iter": Parameter("Epochs", "Passes over the labelled rows.", int, 1, 1000),
    }
    row_norm = "l2"
    k: int = 4
    max_iter: int = 10

    def memory_bytes(self, size: Size) -> float:
        return super().memory_bytes(size) + self.k * (
            48 * size.values + 32 * HIDDEN_LAYERS[0] * size.features
        )

    def _steps(self, problem: Problem) -> Iterator[Step]:
        X = problem.X
        labelled = problem.is_known
        random = check_random_state(self.random_state)
        yield Step(phase="finding the concepts")
        clusters = KMeans(min(self.k, X.shape[0]), n_init=1, random_state=random).fit(X)
        self.tensor_ = TermsByConcepts(normalize(np.maximum(clusters.cluster_centers_, 0)))
        inputs = self.tensor_.transform(X[labelled])
        codes = problem.codes[labelled]
        batch = math.ceil(len(codes) / BATCHES)
        self.network_ = MLPClassifier(
            HIDDEN_LAYERS, learning_rate_init=LEARNING_RATE, batch_size=batch, random_state=random
        )
        for epoch in range(1, self.max_iter + 1):
            self.network_.partial_fit(inputs, codes, classes=np.arange(problem.n_classes))
            layers = self.network_.coefs_, self.network_.intercepts_
            self._stored = TensorNetwork(self.tensor_, *(tuple(map(np.copy, each)) for each in layers))
            yield Step(
                phase=TRAIN,
                iteration=epoch,
                objective=float(self.network_.loss_),
                progress=epoch / self.max_iter,
            )

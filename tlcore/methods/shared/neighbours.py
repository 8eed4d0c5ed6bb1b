"""The target's nearest-neighbour graph, and class scores smoothed over it."""

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from tlcore.methods.shared.problem import UNLABELLED, Matrix
from tlcore.methods.shared.scaling import dense
from tlcore.methods.shared.stored import stored

NEIGHBOURS = 12
ANCHORS = 2000  # target rows in the graph. The others lean on these, so the cost grows linearly
CHUNK = 1000  # rows compared with the anchors at once
ROUNDS = 60
SHUFFLE = 2_654_435_761  # odd, so its multiples modulo 2^32 all differ
# reaches: the share of a row's score that comes from its neighbours
NEAR = 0.5
MIDDLE = 0.85
FAR = 0.97
LABEL_PULL = 4.0  # of a given label, in standard deviations of the scores


@stored("graph")
class Graph:
    rows: np.ndarray  # the anchors' places among the target's rows
    anchors: Matrix
    n_neighbours: int
    links: Matrix  # anchors x anchors: symmetric cosine similarities

    @classmethod
    def of(cls, X: Matrix, codes: np.ndarray, n_classes: int, seed: int) -> "Graph":
        """`X` and `codes` are the target's. Labelled rows are the first to become anchors."""
        order = np.random.default_rng(seed).permutation(len(codes))
        rows = np.sort(order[np.argsort(codes[order] == UNLABELLED, kind="stable")][:ANCHORS])
        anchors = normalize(X[rows])
        if sparse.issparse(anchors) and anchors.nnz > np.prod(anchors.shape) / 10:
            anchors = anchors.toarray()
        n_neighbours = int(np.clip(len(rows) // (3 * n_classes), 2, NEIGHBOURS))
        similarities = safe_sparse_dot(anchors, anchors.T, dense_output=True)
        np.fill_diagonal(similarities, 0)
        links = _strongest(similarities, n_neighbours)
        return cls(rows, anchors, n_neighbours, links + links.T)

    def spread(self, scores: np.ndarray, reach: float) -> np.ndarray:
        """Let the anchors' scores settle, each a blend of its own and its neighbours'."""
        means = normalize(self.links, norm="l1")
        smoothed = scores
        taken = reach * means.sum(axis=1)[:, None]  # 0 for a row that resembles no other
        own = (1 - taken) * scores
        means = reach * means
        for _ in range(ROUNDS):
            smoothed = own + means @ smoothed
        return smoothed

    def nearest(self, X: Matrix) -> Matrix:
        """Rows x anchors: weights that sum to 1, or to 0 for a row that resembles no anchor."""
        links = []
        for first in range(0, X.shape[0], CHUNK):
            chunk = normalize(X[first : first + CHUNK])
            if not sparse.issparse(self.anchors):
                chunk = dense(chunk)
            similarities = safe_sparse_dot(chunk, self.anchors.T, dense_output=True)
            links.append(_strongest(similarities, self.n_neighbours + 1))
        return normalize(sparse.vstack(links, format="csr"), norm="l1")

    def crossing(self, codes: np.ndarray) -> float:
        """The links that leave a class, averaged over the classes: 0 for none, 1 for as many as by chance."""
        members = (codes[:, None] == np.unique(codes)).astype(float)
        if members.shape[1] < 2:
            return 1.0
        between = members.T @ (self.links @ members)
        staying = np.diag(between) / np.maximum(between.sum(axis=1), 1e-12)
        return (1 - staying).sum() / (len(staying) - 1)


@stored("smoothing")
class Smoothing:
    """Smoothed log-odds for any row of the target's domain."""

    graph: Graph
    reach: float
    values: np.ndarray  # anchors x classes

    @classmethod
    def of(cls, graph: Graph, probabilities: np.ndarray, codes: np.ndarray, reach: float) -> "Smoothing":
        """`probabilities` and `codes` are those of all the target's rows."""
        scores = log_odds(probabilities[graph.rows])
        codes = codes[graph.rows]
        given = codes != UNLABELLED
        signs = np.eye(scores.shape[1])[codes[given]] - 1 / scores.shape[1]
        scores[given] = scores.mean(axis=0) + 2 * LABEL_PULL * scores.std(axis=0).mean() * signs
        return cls(graph, reach, graph.spread(scores, reach))

    def scores(self, X: Matrix, probabilities: np.ndarray) -> np.ndarray:
        weights = self.reach * self.graph.nearest(X)
        return weights @ self.values + (1 - weights.sum(axis=1)[:, None]) * log_odds(probabilities)

    def memberships(self, X: Matrix, probabilities: np.ndarray) -> np.ndarray:
        """Smoothing draws the scores together, so they are stretched to a spread of 1."""
        spread = max(self.values.std(axis=0).mean(), 0.01)
        return softmax(self.scores(X, probabilities) / spread, axis=1)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(np.maximum(probabilities, 1e-6))
    return logs - logs.mean(axis=1, keepdims=True)


def _strongest(similarities: np.ndarray, count: int) -> Matrix:
    """Each row's highest similarities, where they are positive. Every processor picks the same ones."""
    n_rows = len(similarities)
    count = min(count, similarities.shape[1])
    # Single precision drops the last digits, which differ by processor, and its bits sort as its values do.
    ranks = np.maximum(similarities, 0).astype(np.float32).view(np.int32).astype(np.int64)
    # Ties go by a fixed shuffle of the columns. Their own order would favour a sorted file's first class.
    ranks <<= 32
    ranks |= np.arange(similarities.shape[1]) * SHUFFLE % 2**32
    columns = np.sort(np.argpartition(ranks, -count, axis=1)[:, -count:], axis=1)
    values = np.maximum(np.take_along_axis(similarities, columns, axis=1), 0)
    return sparse.csr_array(
        (values.ravel(), columns.ravel(), count * np.arange(n_rows + 1)), similarities.shape
    )

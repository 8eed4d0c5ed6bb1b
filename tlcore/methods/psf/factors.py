"""One subset's share of the model: its concepts, their statistics, and how far they are from a minimum."""

import math
from dataclasses import dataclass

import numpy as np

from tlcore.methods.psf import kernels
from tlcore.methods.psf.kernels import TINY, ZERO
from tlcore.methods.shared.compiled import kernel
from tlcore.methods.shared.problem import Matrix

MOST_RISE = np.float32(1)  # of a value in a row that sums to 1


# The vocabulary is cut into tiles, so that several updates share one trip of a tile through the cache.
WIDEST = 512  # words: 20 concepts of that width, with their statistics, about fill the first-level cache
STRIDE = 64  # what one turn of a vectorised loop takes; a remainder would go a word at a time


def to_tiles(rows: np.ndarray) -> np.ndarray:
    """Rows x words, as tiles x rows x width in float32. The last tiles are filled up with zeros."""
    n_words = rows.shape[1]
    count = math.ceil(n_words / WIDEST)
    width = STRIDE * math.ceil(n_words / count / STRIDE)
    padded = np.zeros((len(rows), count * width), np.float32)
    padded[:, :n_words] = rows
    return np.ascontiguousarray(padded.reshape(len(rows), count, width).swapaxes(0, 1))


def from_tiles(tiles: np.ndarray, n_words: int) -> np.ndarray:
    count, n_rows, width = tiles.shape
    return tiles.swapaxes(0, 1).reshape(n_rows, count * width)[:, :n_words]


def bounded(factor: np.ndarray) -> np.ndarray:
    """Keep a factor finite, and above 0, from which no multiplication could bring it back."""
    return np.clip(factor, kernels.FLOOR, kernels.CEILING)


@dataclass(frozen=True)
class Statistics:
    """All that the updates need of some documents. Those of a union are the sum of its parts'."""

    totals: np.ndarray  # (X·G)ᵀ, classes x words, in tiles
    gram: np.ndarray  # GᵀG
    squared_norm: float  # ‖X‖²

    @classmethod
    def of(cls, X: Matrix, membership: np.ndarray) -> "Statistics":
        totals = to_tiles((X.T @ membership).T)
        return cls(totals, (membership.T @ membership).astype(np.float32), np.square(X.data).sum())

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.totals + other.totals, self.gram + other.gram, self.squared_norm + other.squared_norm
        )


class SubsetFactors:
    """Concepts are rows here: the paper's F1, F2 and F2t, transposed."""

    def __init__(self, topics: np.ndarray, k1: int, sources: Statistics) -> None:
        topics = np.maximum(topics, kernels.FLOOR)
        self.associations = np.full((len(topics), len(sources.gram)), 1 / len(topics), dtype=np.float32)  # H
        self._k1 = k1
        self._n_words = topics.shape[1]
        self.sources = sources
        self._blocks = tuple(to_tiles(rows) for rows in (topics[:k1], topics[k1:], topics[k1:]))
        self._scales = tuple(np.ones(block.shape[1], np.float32) for block in self._blocks)
        self._profiles = tuple(np.empty_like(sources.totals) for _ in self._blocks)
        self._set_profiles()
        self._totals: kernels.Sides | None = None  # kept once Eq. 20 has evened out the words' frequencies

    @property
    def identical(self) -> np.ndarray:
        return self._concepts(0)

    @property
    def alike_source(self) -> np.ndarray:
        return self._concepts(1)

    @property
    def alike_target(self) -> np.ndarray:
        return self._concepts(2)

    @property
    def target_profile(self) -> np.ndarray:
        """Classes x words: what this subset expects of a target document of each class."""
        return from_tiles(self._profiles[0] + self._profiles[2], self._n_words)

    def word_distributions(self) -> list[np.ndarray]:
        """The three blocks as bags of words: each concept sums to 1.

        Eq. 20 leaves each word's shares of the concepts, however rare it is. Bayes' rule turns them round.
        """
        blocks = [self.identical, self.alike_source, self.alike_target]
        if self._totals is None:
            return blocks
        in_sources, in_target = (from_tiles(side, self._n_words).sum(axis=0) for side in self._totals)
        frequencies = in_sources + in_target, in_sources, in_target
        joint = [block * each for block, each in zip(blocks, frequencies, strict=True)]
        return [each / (each.sum(axis=1, keepdims=True) + TINY) for each in joint]

    def update(self, target: Statistics, normalization: str, exponent: float = 0.5) -> np.ndarray:
        """Eqs. 14-18, then normalise. Returns the target's profile from before that, which Eq. 19 takes."""
        totals = (self.sources.totals, target.totals)
        grams = (self.sources.gram, target.gram)
        kernels.update_subset(
            self._blocks, self._scales, self.associations, self._profiles, totals, grams, np.float32(exponent)
        )
        profile = self.target_profile
        if normalization == "rows":
            self._totals = totals
            kernels.normalize_rows(
                self._blocks, self._scales, self.associations, self._profiles, self._n_words
            )
        else:
            self._set_profiles()
        return profile

    def matrices(self, target: Statistics) -> list[np.ndarray]:
        """Give F1, F2, F2t, H1, H2, and each side's X·G and GᵀG, in float64 and as the paper has them."""
        found = [self._concepts(block).T for block in range(3)] + np.split(self.associations, [self._k1])
        for side in (self.sources, target):
            # A class without documents would else give 0 / 0.
            found += from_tiles(side.totals, self._n_words).T, side.gram + TINY
        return [each.astype(float, order="C") for each in found]

    def assign(self, F: list[np.ndarray], H: np.ndarray, target: Statistics | None = None) -> None:
        """Take normalised factors in place of `update`. After Eq. 20, give the `target` too."""
        self._blocks = tuple(to_tiles(each.T) for each in F)
        self.associations = H.astype(np.float32)
        self._totals = (self.sources.totals, target.totals) if target else None
        self._set_profiles()

    def errors(self, target: Statistics, normalization: str) -> np.ndarray:
        """This subset's errors on its sources and on the target (columns), in two rows.

        The first has the terms of Eq. 5, and the second those that a fit is judged by. Under constraint 6
        they are the same. Eq. 20 takes F·H off the scale of X, so there each word gets its best scale back.
        """
        sources = self.sources
        if normalization == "rows":
            totals = (sources.totals, target.totals)
            grams = (sources.gram, target.gram)
            norms = sources.squared_norm, target.squared_norm
            return kernels.rescaled_errors_less_norms(self._profiles, totals, grams) + norms
        identical, alike_source, alike_target = self._profiles
        terms = [
            side.squared_norm + kernels.error_less_norm(identical, alike, side.totals, side.gram)
            for side, alike in ((sources, alike_source), (target, alike_target))
        ]
        return np.array([terms, terms])

    def residual(self, target: Statistics) -> float:
        """This subset's part of the KKT residual."""
        identical, alike_source, alike_target = self._profiles
        of_sources = self.sources.gram @ (identical + alike_source) - self.sources.totals
        of_target = target.gram @ (identical + alike_target) - target.totals
        alike = slice(self._k1, None)
        # For each block: its rows of H; and over the documents that it explains, ((F·H·Gᵀ - X)·G)ᵀ and GᵀG.
        parts = (
            (slice(self._k1), of_sources + of_target, self.sources.gram + target.gram),
            (alike, of_sources, self.sources.gram),
            (alike, of_target, target.gram),
        )
        of_F = 0.0
        slopes, curvatures = np.zeros((2, *self.associations.shape))  # along H
        for F, scales, (rows, misfit, gram) in zip(self._blocks, self._scales, parts, strict=True):
            H = self.associations[rows]
            own_slopes = scales[:, None] * (F @ misfit.swapaxes(1, 2)).sum(axis=0, dtype=np.float64)
            multipliers = (H * own_slopes).sum(axis=1).astype(np.float32)
            along_F = ((H @ gram) * H).sum(axis=1)  # each concept's curvature
            moves, norms = _squares(F, scales, H, misfit, multipliers, along_F, self._n_words)
            of_F += along_F @ moves
            slopes[rows] += own_slopes
            curvatures[rows] += np.outer(norms, gram.diagonal())
        return of_F + (curvatures * np.minimum(self.associations, slopes / (curvatures + TINY)) ** 2).sum()

    def _concepts(self, block: int) -> np.ndarray:
        return from_tiles(self._blocks[block], self._n_words) * self._scales[block][:, None]

    def _set_profiles(self) -> None:
        kernels.set_profiles(self._blocks, self._scales, self.associations, self._profiles)


@kernel
def _squares(
    F: np.ndarray,
    scales: np.ndarray,
    H: np.ndarray,
    misfit: np.ndarray,
    multipliers: np.ndarray,
    curvatures: np.ndarray,
    n_words: int,
) -> np.ndarray:
    """For each concept, the squared length of its move, and its own."""
    squares = np.zeros((2, len(H)))
    slopes = np.empty(F.shape[2], np.float32)
    for tile in range(len(F)):
        words = range(min(F.shape[2], n_words - tile * F.shape[2]))
        for j in range(len(H)):
            slopes[:] = -multipliers[j]
            for c in range(H.shape[1]):
                h = H[j, c]
                for w in words:
                    slopes[w] += h * misfit[tile, c, w]
            scale = scales[j]
            reach = np.float32(1) / (curvatures[j] + TINY)
            moves = ZERO
            norm = ZERO
            for w in words:
                value = scale * F[tile, j, w]
                move = min(max(reach * slopes[w], -MOST_RISE), value)
                moves += move * move
                norm += value * value
            squares[0, j] += moves
            squares[1, j] += norm
    return squares

"""The starting point: concepts from PLSA, the target's classes from logistic regression."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from sklearn.preprocessing import normalize

from tlcore.errors import InputError
from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.subsets import Subset
from tlcore.methods.shared.compiled import Mapper, kernel
from tlcore.methods.shared.linear import Logistic, fit_logistic
from tlcore.methods.shared.problem import Matrix, Problem
from tlcore.progress import track

FINDING = "finding the starting concepts"
EM_STEPS = 20
FLOOR = np.float32(1e-15)  # the product of two floored values is still a normal float32


def plsa(X: Matrix, rows: np.ndarray, n_topics: int, seed: int) -> np.ndarray:
    """Probabilistic latent semantic analysis of some rows of X, by EM. Each topic is a row that sums to 1."""
    random = np.random.default_rng(seed)
    starts = X.indptr.astype(np.int64)
    # Unsigned, so that numba skips its check for negative indices.
    indices = X.indices.astype(np.int32, copy=False).view(np.uint32)
    words = random.random((X.shape[1], n_topics), dtype=np.float32) + FLOOR
    words /= words.sum(axis=0)
    mixtures = random.random((len(rows), n_topics), dtype=np.float32) + FLOOR
    for _ in track(range(EM_STEPS), FINDING):
        _em_step(starts[rows], starts[rows + 1], indices, X.data, mixtures, words)
    topics = np.ascontiguousarray(words.T)
    return topics / topics.sum(axis=1, keepdims=True)


@kernel
def _em_step(
    starts: np.ndarray,
    ends: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    mixtures: np.ndarray,
    words: np.ndarray,
) -> None:
    """`mixtures` is p(topic | document) but for a factor a row, which cancels; `words` is p(word | topic)."""
    n_topics = words.shape[1]
    word_gains = np.zeros_like(words)
    topic_gains = np.empty(n_topics, np.float32)
    for document in range(len(starts)):
        topic_gains[:] = 0
        for entry in range(starts[document], ends[document]):
            word = indices[entry]
            expected = np.float32(0)
            for z in range(n_topics):
                expected += mixtures[document, z] * words[word, z]
            ratio = np.float32(values[entry]) / expected
            for z in range(n_topics):
                topic_gains[z] += ratio * words[word, z]
                word_gains[word, z] += ratio * mixtures[document, z]
        for z in range(n_topics):
            mixtures[document, z] = max(mixtures[document, z] * topic_gains[z], FLOOR)

    totals = np.full(n_topics, FLOOR)
    for word in range(len(words)):
        for z in range(n_topics):
            words[word, z] *= word_gains[word, z]
            totals[z] += words[word, z]
    for word in range(len(words)):
        for z in range(n_topics):
            words[word, z] = max(words[word, z] / totals[z], FLOOR)


def start_regressions(problem: Problem, subsets: Sequence[Subset]) -> tuple[Logistic, ...]:
    X = normalize(problem.X)
    regressions = []
    for subset in track(subsets, "fitting the starting classifiers"):
        rows = _rows(problem, subset)
        regressions.append(fit_logistic(X[rows], problem.codes[rows], problem.n_classes))
    return tuple(regressions)


def start_factors(
    problem: Problem,
    subsets: Sequence[Subset],
    k1: int,
    k2: int,
    seed: int,
    shared: bool = False,
    mapper: Mapper = map,
) -> list[SubsetFactors]:
    """Run PLSA on each subset with the target, or once on all their documents when `shared`."""
    if k1 + k2 == 0:
        raise InputError("k1 and k2 are both 0, and the model needs at least one concept.", "k2")
    used = tuple(source for source in problem.sources if any(source in subset for subset in subsets))
    groups = [used] if shared else subsets
    statistics = {
        source: Statistics.of(problem.X[rows], problem.one_hot(rows))
        for source, rows in problem.sources.items()
    }

    def start(group: Subset, own_seed: int) -> list[SubsetFactors]:
        rows = np.concatenate([_rows(problem, group), problem.target_rows])
        topics = plsa(problem.X, rows, k1 + k2, own_seed)
        return [
            SubsetFactors(topics, k1, reduce(add, map(statistics.__getitem__, subset)))
            for subset in (subsets if shared else [group])
        ]

    started = mapper(start, groups, np.random.SeedSequence(seed).generate_state(len(groups)))
    return [factors for _ in track(groups, FINDING) for factors in next(started)]


def _rows(problem: Problem, subset: Subset) -> np.ndarray:
    return np.concatenate([problem.sources[source] for source in subset])

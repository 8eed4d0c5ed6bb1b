"""sTL on ml-latest-small: the speed of SVD++ against scikit-surprise, and memory.

Both sides fit classic SVD++. Ours is the best of ten fits, and includes indexing the tables and each epoch's
objective. The peer's is the best of two, and does not. Times are processor times.
"""

import time

from tests.benchmarks.measure import best_time, check, peak_megabytes, report
from tlcore import SelfTransferLearning
from tlcore.data.builtin.movielens import EDITIONS
from tlcore.data.ratings import PAIR, split_ratings


def movielens(fold=0):
    return split_ratings(EDITIONS[0].load(), fold=fold)


def against_surprise(ratings):
    """Classic SVD++, in which a user's rated items are the implicit feedback."""
    import surprise  # here, so that the process whose memory is measured does without

    model = SelfTransferLearning(n_factors=20, n_epochs=20, n_rounds=0)
    ours = best_time(lambda: model.fit(ratings, ratings[PAIR]), repeats=10, now=time.process_time)
    trainset = surprise.Dataset.load_from_df(ratings, surprise.Reader(rating_scale=(0.5, 5)))
    trainset, peer = trainset.build_full_trainset(), surprise.SVDpp(20, 20, cache_ratings=True)
    theirs = best_time(lambda: peer.fit(trainset), repeats=2, now=time.process_time)
    value = f"{ours:.2f} s, {theirs / ours:.0f} times as fast as scikit-surprise"
    report(f"SVD++ on {len(ratings):,} ratings, with 20 factors and 20 epochs", value)
    check("Times faster (at least 100)", f"{theirs / ours:.0f}x", theirs / ours >= 100)


def load_and_fit():
    task = movielens()
    SelfTransferLearning().fit(task.labelled, task.unlabeled)


def main():
    against_surprise(movielens().labelled)
    peak = peak_megabytes(load_and_fit)
    check("Peak memory of loading and fitting sTL (under 600 MB)", f"{peak:.0f} MB", peak < 600)

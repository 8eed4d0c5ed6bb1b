"""The Recommender over five folds of ml-latest-small at 40/40/20, and on a million generated ratings.

The times are processor times, on one thread.
"""

import time

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from tests.benchmarks.measure import check, in_fresh_process, report, table
from tlcore import Recommender, SelfTransferLearning
from tlcore.data.builtin.movielens import EDITIONS
from tlcore.data.ratings import PAIR, split_ratings
from tlcore.experiments.results.lists import BANDS
from tlcore.experiments.scoring import (
    control_scores,
    list_scores,
    pick_quality,
    rating_errors,
    with_hidden,
)
from tlcore.methods.ranking.choosing import EASE_REGS
from tlcore.methods.registry import RECOMMENDERS

METHODS = ("popularity", "item-knn", "ease", "stl", "bayesian-stl", "recommender")
PEER = "myFM, Bayesian SVD++ flipped"
HINDSIGHT = "EASE, at the penalty that is best on the test"
COLUMNS = {
    "ndcg": "NDCG@10",
    "films": "films listed",
    "rmse": "RMSE",
    "precision": "picks right",
    "control": "averages only",
    "seconds": "fit, s",
}
RATINGS_A_USER, N_TASTES = 20, 50


def timed(function, *arguments):
    began = time.process_time()
    return function(*arguments), time.process_time() - began


def measured(model, task):
    """Its scores, and its picks with whether each is right."""
    _, seconds = timed(model.fit, task.labelled, task.unlabeled)
    films = model.recommend(model.users_, exclude_clicked=True)["item"].nunique()
    scores = {
        **list_scores(model, task),
        **rating_errors(model, task.test),
        "films": films,
        "seconds": seconds,
    }
    if not model.predicts_ratings_:
        return scores, None
    picks, r0 = with_hidden(model.likely_positive_, task), model.choices_["r0"]
    scores |= pick_quality(picks["rating"], task, r0)
    scores["control"] = control_scores(task, len(picks), r0)["precision"]
    return scores, picks.assign(right=picks["rating"] > r0)


def peer_scores(task):
    """Rank 10 and 150 sweeps, with the same implicit pairs as ours, in myFM's fast relational form."""
    import myfm

    ids = [pd.Index(task.data.ratings[role].unique()) for role in PAIR]

    def codes(pairs):
        return [known.get_indexer(pairs[role]) for known, role in zip(ids, PAIR, strict=True)]

    pairs = pd.concat([task.labelled[PAIR], task.unlabeled])
    seen = sparse.csr_matrix((np.ones(len(pairs)), tuple(codes(pairs))), tuple(map(len, ids)))
    features = [
        sparse.hstack(
            [sparse.eye(each.shape[0]), each.multiply(np.maximum(each.sum(1).A, 1) ** -0.5)]
        ).tocsr()
        for each in (seen, seen.T)
    ]

    def blocks(pairs):
        return [myfm.RelationBlock(own, each) for own, each in zip(codes(pairs), features, strict=True)]

    model, ratings = myfm.MyFMRegressor(rank=10, random_seed=0), task.labelled["rating"].to_numpy()
    _, seconds = timed(
        lambda: model.fit(
            None, ratings, X_rel=blocks(task.labelled), n_iter=150, group_shapes=[*seen.shape, *seen.T.shape]
        )
    )
    misses = model.predict(None, blocks(task.test)).clip(ratings.min(), ratings.max()) - task.test["rating"]
    return {"rmse": np.sqrt(np.mean(misses**2)), "seconds": seconds}


def five_folds():
    rows, picks, by_penalty = [], [], []
    for fold in range(5):
        task = split_ratings(EDITIONS[0].load(), fold=fold)
        for method in METHODS:
            scores, picked = measured(RECOMMENDERS[method].build(), task)
            rows.append({"method": RECOMMENDERS[method].title, **scores})
            picks += [picked] if method == "recommender" else []
        for reg in EASE_REGS:
            by_penalty.append({"reg": reg, **measured(RECOMMENDERS["ease"].build(ease_reg=reg), task)[0]})
        rows.append({"method": PEER, **peer_scores(task)})
    folds, by_penalty = pd.DataFrame(rows).groupby("method", sort=False), pd.DataFrame(by_penalty)
    means, by_penalty = folds.mean(), by_penalty.groupby("reg").mean()
    means.loc[HINDSIGHT] = by_penalty.loc[by_penalty["ndcg"].idxmax()]
    shown = means[list(COLUMNS)].assign(
        films=means["films"].round().astype("Int64"), seconds=means["seconds"].map("{:.1f}".format)
    )
    table(shown.rename(columns=COLUMNS), digits=4)
    targets(means, int(folds["films"].min()["Recommender"]), pd.concat(picks))


def targets(means, fewest_films, picks):
    ours = means.loc["Recommender"]
    ratio, lead = ours.ndcg / means.ndcg["Popularity"], ours.ndcg - means.ndcg[["EASE", HINDSIGHT]].max()
    check("NDCG@10 over popularity's (at least 1.8)", f"{ratio:.2f}x", ratio >= 1.8)
    check("NDCG@10 above the better EASE's (at least 0)", f"{lead:+.4f}", lead >= 0)
    check(
        "Films in the lists, mean / fewest (at least 300)",
        f"{ours.films:.0f} / {fewest_films}",
        fewest_films >= 300,
    )
    check("RMSE (at most 0.850)", f"{ours.rmse:.4f}", ours.rmse <= 0.85)
    gap, share = ours.rmse - means.rmse[PEER], ours.seconds / means.seconds[PEER]
    check("RMSE above myFM's (at most 0.002)", f"{gap:+.4f}", gap <= 0.002)
    check("Time of the whole fit over myFM's (at most 0.5)", f"{share:.2f}", share <= 0.5)
    lead = 100 * (ours.precision - ours.control)
    check("Picks' lead over averages only, points (at least 2)", f"{lead:.2f}", lead >= 2)
    bands = picks.groupby(pd.cut(picks["probability"], BANDS), observed=True)[["probability", "right"]].mean()
    gap = 100 * (bands["probability"] - bands["right"]).abs().max()
    report("A pick's stated chance against its true one, in the worst of five bands", f"{gap:.1f} points")
    check("Stated against true chance, worst of five bands, points (at most 3)", f"{gap:.2f}", gap <= 3)


def feedback(n):
    """n ratings and n clicks, of n / 20 users and as many items. Both activity and popularity are skewed."""
    random, size = np.random.default_rng(0), n // RATINGS_A_USER
    users = (size * random.random(3 * n) ** 1.5).astype(int)
    items = (size * random.random(3 * n) ** 2.5).astype(int)
    items = np.where(random.random(3 * n) < 0.6, items - items % N_TASTES + users % N_TASTES, items)
    pairs = pd.DataFrame({"user": users, "item": items}).drop_duplicates().iloc[: 2 * n]
    ratings, clicks = pairs.iloc[:n], pairs.iloc[n:]
    stars = 3 + np.cos(ratings["item"]) / 2 + 1.5 * np.sin(ratings["user"]) * np.sin(ratings["item"])
    return ratings.assign(rating=(stars + random.normal(0, 0.7, n)).round().clip(1, 5)), clicks


def one_user_at_a_time(model):
    """sTL's lists, made by a plain loop over the users."""
    factors, ratings = model._training.factors, model._training.feedback.ratings
    for user, taste in enumerate(model._training.tastes):
        row = factors.mean + factors.item_bias
        row += factors.user_bias[user] + factors.V @ taste
        row[ratings.items[ratings.starts[user] : ratings.starts[user + 1]]] = -np.inf
        best = np.argpartition(-row, 9)[:10]
        best[np.argsort(-row[best], kind="stable")]


def fit_and_list(kind, n):
    """The seconds of the fit and of the lists; for sTL, also of the lists made one user at a time."""
    with threadpool_limits(1):
        kind().fit(*feedback(5000)).recommend(0)  # loads the kernels
        model, fitting = timed(kind().fit, *feedback(n))
        seconds = [fitting, timed(model.recommend, model.users_)[1]]
        return seconds + ([timed(one_user_at_a_time, model)[1]] if kind is SelfTransferLearning else [])


def scale():
    small, _ = in_fresh_process(fit_and_list, Recommender, 100_000)
    large, peak = in_fresh_process(fit_and_list, Recommender, 1_000_000)
    (fitting, _, one_by_one), _ = in_fresh_process(fit_and_list, SelfTransferLearning, 1_000_000)
    value = "{:.0f} s / {:.0f} s".format(*large)
    report("A million ratings and clicks each: the fit / 50,000 lists", f"{value}, {peak:,.0f} MB")
    ratio, growth = sum(large) / (fitting + one_by_one), sum(large) / sum(small)
    check("Time over sTL's, listing one user at a time (at most 2)", f"{ratio:.2f}", ratio <= 2)
    check("Growth of time with ten times the data (at most 12)", f"{growth:.1f}x", growth <= 12)
    check("Peak memory (under 2,000 MB)", f"{peak:,.0f} MB", peak < 2000)


def main():
    with threadpool_limits(1):
        for kind in (Recommender, SelfTransferLearning):
            kind().fit(*feedback(5000)).recommend(0)  # loads the kernels
        five_folds()
    scale()

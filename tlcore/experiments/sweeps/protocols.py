"""The papers' studies, by name. A quick form fits a lecture, and a classroom server's limits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from tlcore.data.builtin.digits import TURNS
from tlcore.data.builtin.newsgroups import REC, SCI, domain_names, paper_tasks
from tlcore.data.builtin.sentiment import PRODUCTS
from tlcore.experiments.sweeps.sweep import Case, Experiment, Sweep

OFFICES = ("amazon", "caltech10", "dslr", "webcam")
TRAINED_ON = "trained_on"
WHOLE = "power set"


def each_as_target(data: str, domains: Sequence[str], **settings: Any) -> list[Case]:
    return [_case(data, target, domains, settings) for target in domains]


def newsgroup_tasks() -> list[Case]:
    return [
        _case("newsgroups", target, domain_names(groups), {"groups": groups})
        for groups, target in paper_tasks()
    ]


def with_two_sources(tasks: Sequence[Case]) -> list[Case]:
    return [
        _case(task.data, str(task.target), pair, task.settings)
        for task in tasks
        for pair in combinations(task.sources or (), 2)
    ]


def with_each_subset(tasks: Sequence[Case]) -> list[Case]:
    """Give each task whole, then on each subset alone. All keep the whole task's words and baseline."""
    cases = []
    for task in tasks:
        sources = task.sources or ()
        cases.append(replace(task, labels={TRAINED_ON: WHOLE}))
        for size in range(1, len(sources) + 1):
            for subset in combinations(sources, size):
                trained_on = f"{size} sources merged" if size > 1 else "1 source"
                settings = {**task.settings, "subsets": [subset]}
                name = f"{task.name}, on {' + '.join(subset)}"
                cases.append(replace(task, settings=settings, name=name, labels={TRAINED_ON: trained_on}))
    return cases


def some(tasks: Sequence[Case], count: int) -> list[Case]:
    """Take a fixed sample. The stride shares no factor with 96 or 288, so it meets every pairing."""
    return [tasks[place] for place in sorted(step * 37 % len(tasks) for step in range(count))]


def _case(data: str, target: str, domains: Sequence[str], settings: Any) -> Case:
    sources = tuple(name for name in domains if name != target)
    return Case(data, target, sources, settings, f"{target} from {' + '.join(sources)}")


REPEATS = range(10)  # as in the PSF-MSTL paper
NEWSGROUPS = newsgroup_tasks()
SENTIMENT = each_as_target("sentiment", PRODUCTS)
TWO_SOURCES = with_two_sources(NEWSGROUPS)
STRATEGIES = ("psf", "psf-singles-merged", "psf-singles", "psf-merged", "nmtf")
RIVALS = ("psf", "nmtf", "rcd-plsa", "mst3l", "mcpc", "sda", "tsm-dnn")
STRATEGIES_AND_RIVALS = tuple(dict.fromkeys(STRATEGIES + RIVALS))
PICTURES = each_as_target("office-pictures", OFFICES, features="pixels", classes=["backpack", "bike"])
SURF = each_as_target("office-surf", OFFICES, labels_per_class=3)
DAM_RIVALS = ("svm-t", "svm-s", "mcc-svm", "feature-replication", "multi-kmm", "a-svm")
OTHER_SVMS = ("svm-pooled-sources", "svm-pooled", "t-svm-t", "t-svm-st")
SAME_BANK = {"a-svm": {"bank": "gaussian"}}  # as DAM_50, which is how the paper compares them
MOVIES = [Case("ml-latest-small")]
FOLDS = {"fold": range(5)}
CANDIDATES: dict[str, list[Any]] = {  # for each method's main setting, its default and one other value
    "k1, k2": [(20, 20), (5, 5)],
    "theta": [100.0, 1.0],
    "weight_power": [1.0, 0.5],
    "share_estimator": ["em", "bbse"],
    "shrinkage": ["auto", 0.9],
    "components": [30, 10],
    "entropy": [0.05, 0.2],
    "reversal": [1.0, 0.1],
}
REMEDIES = ("importance-weighting", "label-shift", "coral", "subspace", "transport", "dann")
FOUR_FAMILIES = [
    *each_as_target("newsgroups", domain_names((REC, SCI)), kernel="linear"),
    *each_as_target("sentiment", PRODUCTS, kernel="linear"),
    *each_as_target("office-surf", OFFICES),
    *each_as_target("digits", list(TURNS), turned=True),
]


def _protocol(title: str, description: str, sweep: Sweep, quick: dict[str, Any], **report: Any) -> Experiment:
    """Make a protocol. `quick` holds what the quick form changes, besides taking one seed."""
    return Experiment(title, description, sweep, replace(sweep, **{"seeds": (0,), **quick}), **report)


PROTOCOLS = {
    "psf-newsgroups": _protocol(
        "PSF-MSTL on 96 newsgroup tasks",
        "rec against sci with three sources, beside pooled logistic regression.",
        Sweep(["psf"], NEWSGROUPS, seeds=REPEATS),
        {"tasks": some(NEWSGROUPS, 12)},
        measures=("accuracy", "macro_f1"),
    ),
    "psf-two-sources": _protocol(
        "PSF-MSTL on 288 two-source tasks",
        "The newsgroup tasks, with each source left out in turn.",
        Sweep(["psf"], TWO_SOURCES, seeds=REPEATS),
        {"tasks": some(TWO_SOURCES, 24)},
        measures=("accuracy", "macro_f1"),
    ),
    "psf-rivals": _protocol(
        "PSF-MSTL against its rivals",
        "The paper's Table 4: the 96 tasks and Sentiment. Most rivals are built from descriptions alone.",
        Sweep(RIVALS, NEWSGROUPS + SENTIMENT, seeds=REPEATS),
        {"tasks": some(NEWSGROUPS, 6)[2:] + SENTIMENT},
        by=("data", "method"),
        measures=("accuracy", "macro_f1"),
        against={"method": "psf"},
    ),
    "psf-strategies": _protocol(
        "The power set against simpler strategies",
        "On the 96 tasks: sources merged, apart, or both, and plain NMTF.",
        Sweep(STRATEGIES, NEWSGROUPS, seeds=REPEATS),
        {"tasks": some(NEWSGROUPS, 8)},
        against={"method": "psf"},
    ),
    "psf-sentiment": _protocol(
        "PSF-MSTL on Sentiment",
        "Each of four product types as the target, with the simpler strategies and the guarded form.",
        Sweep([*STRATEGIES, "psf-guarded"], SENTIMENT, seeds=REPEATS),
        {},
        against={"method": "psf"},
    ),
    "psf-images": _protocol(
        "PSF-MSTL on pictures",
        "Backpacks against bikes as 32 x 32 grey pixels, each Office-Caltech10 domain as the target.",
        Sweep([*STRATEGIES_AND_RIVALS, "psf-guarded"], PICTURES, seeds=REPEATS),
        {},
        against={"method": "psf"},
    ),
    "psf-subsets": _protocol(
        "The whole against its subsets",
        "Three sources: the power set, and each of its seven subsets trained alone.",
        Sweep(["psf"], with_each_subset(NEWSGROUPS + SENTIMENT), seeds=REPEATS),
        {"tasks": with_each_subset(some(NEWSGROUPS, 5) + SENTIMENT[2:])},
        by=("data", TRAINED_ON),
        against={TRAINED_ON: WHOLE},
    ),
    "psf-subsets-two-sources": _protocol(
        "The whole against its subsets, with two sources",
        "Two sources: the power set, and each of its three subsets trained alone.",
        Sweep(["psf"], with_each_subset(with_two_sources(NEWSGROUPS + SENTIMENT)), seeds=REPEATS),
        {"tasks": with_each_subset(some(TWO_SOURCES, 11) + some(with_two_sources(SENTIMENT), 4))},
        by=("data", TRAINED_ON),
        against={TRAINED_ON: WHOLE},
    ),
    "psf-sensitivity": _protocol(
        "Sensitivity to k1 and k2",
        "Both from 15 to 25, on ten newsgroup tasks.",
        Sweep(
            ["psf"], some(NEWSGROUPS, 10), dict.fromkeys(("k1", "k2"), (15, 18, 20, 22, 25)), seeds=REPEATS
        ),
        {"tasks": some(NEWSGROUPS, 2), "grid": dict.fromkeys(("k1", "k2"), (15, 20, 25))},
        by=("k1", "k2"),
        against={"k1": 20, "k2": 20},
    ),
    "psf-split": _protocol(
        "Identical against alike concepts",
        "Forty concepts, split between k1 and k2, on ten newsgroup tasks.",
        Sweep(
            ["psf"], some(NEWSGROUPS, 10), {"k1, k2": [(k, 40 - k) for k in range(0, 41, 5)]}, seeds=REPEATS
        ),
        {"tasks": some(NEWSGROUPS, 4), "grid": {"k1, k2": [(k, 40 - k) for k in range(0, 41, 10)]}},
        by=("k1", "k2"),
        against={"k1": 20, "k2": 20},
    ),
    "psf-time": _protocol(
        "Running time of PSF-MSTL",
        "The power set, the simpler strategies and the rivals, on six newsgroup and four Sentiment tasks.",
        Sweep(STRATEGIES_AND_RIVALS, some(NEWSGROUPS, 6) + SENTIMENT, seeds=REPEATS),
        {"tasks": some(NEWSGROUPS, 3) + SENTIMENT[:3]},
        by=("data", "method"),
        measures=("seconds",),
    ),
    "psf-convergence": _protocol(
        "Convergence of PSF-MSTL",
        "Accuracy and the rescaled objective by iterations, on six newsgroup tasks.",
        Sweep(["psf"], some(NEWSGROUPS, 6), {"max_iter": (0, 10, 25, 50, 100, 200)}, seeds=REPEATS),
        {"tasks": some(NEWSGROUPS, 2)},
        by=("max_iter",),
        measures=("accuracy", "rescaled_objective_fall", "rescaled_objective_rises"),
    ),
    "remedies": _protocol(
        "The papers' methods beside the standard remedies",
        "Newsgroups, reviews, Office-Caltech10 and turned digits, each domain as the target. Each method's "
        "settings are chosen by leaving out a source, and no target label is given.",
        Sweep(
            ["psf", "dam", *REMEDIES, "auto"],
            FOUR_FAMILIES,
            CANDIDATES,
            seeds=range(3),
            select="leave one source out",
            upper_reference=True,
        ),
        {"tasks": FOUR_FAMILIES[3::4], "grid": {"components": CANDIDATES["components"]}},
    ),
    "dam-methods": _protocol(
        "DAM against its rivals",
        "Office-Caltech10 SURF with three target labels a class, each domain as the target.",
        Sweep(
            ["dam", "dam-50", "dam-200", *DAM_RIVALS, *OTHER_SVMS],
            SURF,
            seeds=range(5),
            method_settings=SAME_BANK,
        ),
        {"methods": ["dam", "svm-t", "svm-s", "mcc-svm", "svm-pooled"]},
        measures=("mean_ap", "accuracy"),
        against={"method": "dam"},
    ),
    "dam-cost": _protocol(
        "Support vectors and prediction time",
        "What each model of the DAM paper keeps, and how long it takes to label the target.",
        Sweep(["dam", "dam-50", "dam-200", *DAM_RIVALS], SURF, seeds=range(5), method_settings=SAME_BANK),
        {"methods": ["dam-50", "svm-t", "svm-s", "a-svm"], "tasks": SURF[:1]},
        measures=("support_vectors", "predict_seconds", "mean_ap"),
    ),
    "recommenders": _protocol(
        "Whose lists are best?",
        "The Recommender and sTL beside EASE, item-kNN and popularity, over five folds of MovieLens.",
        Sweep(["popularity", "item-knn", "ease", "stl", "bayesian-stl", "recommender"], MOVIES, FOLDS),
        {"grid": {"fold": range(2)}},
        measures=("ndcg", "list_precision", "list_recall", "coverage", "rmse", "precision"),
        against={"method": "ease"},
    ),
    "stl-folds": _protocol(
        "sTL against SVD++ and MF",
        "Five folds of MovieLens latest-small, with the published step size.",
        Sweep(["mf", "svd++", "stl"], MOVIES, FOLDS),
        {},
        measures=("rmse", "mae"),
        against={"method": "svd++"},
    ),
    "stl-tuned": _protocol(
        "sTL against SVD++ and MF, all tuned",
        "The same folds, each method choosing its settings on validation ratings.",
        Sweep(["mf", "svd++", "stl"], MOVIES, FOLDS, {"tune": True}),
        {"grid": {"fold": range(2)}},
        measures=("rmse", "mae"),
        against={"method": "svd++"},
    ),
    "stl-rounds": _protocol(
        "sTL by rounds",
        "L from 0, which is SVD++, to 4, over five folds.",
        Sweep(["stl"], MOVIES, {**FOLDS, "n_rounds": range(5)}),
        {"grid": {"fold": range(3), "n_rounds": range(4)}},
        by=("n_rounds",),
        measures=("rmse", "precision", "recall"),
        against={"n_rounds": 0},
    ),
    "stl-threshold": _protocol(
        "sTL by threshold",
        "r0 from 2.5 to 4.5 stars, at three strengths of λ, over five folds.",
        Sweep(["stl"], MOVIES, {**FOLDS, "r0": (2.5, 3.0, 3.5, 4.0, 4.5), "reg": (0.001, 0.01, 0.1)}),
        {"grid": {"fold": range(2), "r0": (2.5, 3.5, 4.5), "reg": (0.001, 0.01, 0.1)}},
        by=("r0", "reg"),
        measures=("rmse", "precision"),
    ),
}

"""The families of tasks on which the safety of transfer is measured."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn import datasets

from tlcore import TransferPipeline
from tlcore.data.builtin.digits import load_digits
from tlcore.data.builtin.downloads import DataFile
from tlcore.data.builtin.newsgroups import COMP, GROUPS, REC, TALK, load_newsgroups, paper_tasks
from tlcore.data.builtin.sentiment import load_sentiment
from tlcore.data.domains import DomainSet, make_task
from tlcore.data.office import load_surf
from tlcore.data.readers import read_domains, read_table


def fit(task, method="auto", labels=None):
    data, model = task.data, TransferPipeline(method=method, target=task.target)
    list(model.iter_fit_featured(data.featured, data.labels if labels is None else labels, data.domains))
    return model


def accuracy(model, task):
    return 100 * np.mean(model.transduction_[task.target_rows] == task.truth)


def judge_estimate(model, right):
    """`right` is the true accuracy. A withheld estimate has none of the other figures."""
    low, high = 100 * np.array(model.accuracy_range_)
    miss = np.maximum(np.maximum(low - right, right - high), 0)
    return {
        "withheld": 100.0 * np.isnan(miss),
        "off by": abs(100 * model.estimated_accuracy_ - right),
        "held": np.nan if np.isnan(miss) else 100.0 * (miss < 1e-9),
        "miss": miss,
        "width": high - low,
    }


def each_target(data, step=1):
    return (make_task(data, target) for target in data.domain_names[::step])


def skewed(data, step=1):
    """The first class is a tenth of one target, and nine tenths of the next."""
    for turn, target in enumerate(data.domain_names[::step]):
        yield make_task(data, target, first_class_share=(0.1, 0.9)[turn % 2], seed=turn)


def one_source(data, step=1):
    names = data.domain_names
    return (make_task(data, names[turn], [names[turn - 1]]) for turn in range(0, len(names), step))


def at_most(rows, data):
    """Of each domain."""
    order = np.random.default_rng(0).permutation(len(data.labels))
    return data.take(np.sort(order[pd.Series(order).groupby(data.domains[order]).cumcount() < rows]))


def uneven(data):
    """Each domain keeps from all to a tenth of each class, in an order of its own."""
    random, (codes, classes) = np.random.default_rng(0), pd.factorize(data.labels)
    kept = random.permuted(np.tile(np.geomspace(1, 0.1, len(classes)), (len(data.domain_names), 1)), axis=1)
    return data.take(np.flatnonzero(random.random(len(codes)) < kept[pd.factorize(data.domains)[0], codes]))


def lacking_classes(data, step=1):
    for turn, target in enumerate(data.domain_names[::step]):
        gone = np.random.default_rng(turn).permutation(np.unique(data.labels))[:3]
        yield make_task(
            data.take(np.flatnonzero((data.domains != target) | ~np.isin(data.labels, gone))), target
        )


def as_set(frame, labels, domains):
    labels, domains = (np.asarray(column).astype(str).astype(object) for column in (labels, domains))
    return DomainSet("Table", frame.rename(columns=str), labels, domains, frame)


def bands(column, count):
    return pd.qcut(column, count, labels=False)


def path_of(name):
    return DataFile(name, "").path()


def some_of_the_papers(count):
    """The stride shares no factor with 96, so that any first few meet every target and many pairings."""
    tasks = paper_tasks()
    return [tasks[step * 37 % len(tasks)] for step in range(count)]


@cache
def read(name):
    paths = sorted(path.glob("*_labelled.txt")) if (path := path_of(name)).is_dir() else [path]
    return read_domains([read_table(each.read_bytes(), each.name) for each in paths])


def embedded(name):
    return read(name).with_features("pretrained")


def rec_sci(count=16):
    return (make_task(load_newsgroups(groups=groups), target) for groups, target in some_of_the_papers(count))


def skewed_rec_sci(count=6, share=0.1):
    for turn, (groups, target) in enumerate(some_of_the_papers(count)):
        yield make_task(
            load_newsgroups(groups=groups), target, first_class_share=(share, 1 - share)[turn % 2]
        )


def twenty_groups():
    """Each newsgroup is a class, and the posts are dealt into domains by their length."""
    posts = load_newsgroups(groups=(GROUPS[:10], GROUPS[10:]), per_group=60)
    domains = bands(posts.rows["text"].str.len(), 3).astype(str).to_numpy(dtype=object)
    return each_target(replace(posts, labels=posts.rows["group"].to_numpy(dtype=object), domains=domains), 2)


def wines():
    colours = {c: pd.read_csv(path_of("tables") / f"winequality-{c}.csv", sep=";") for c in ("red", "white")}
    table = pd.concat(colours).reset_index(level=0, names="colour").reset_index(drop=True)
    colour, grade = table.pop("colour"), table.pop("quality")
    yield from each_target(at_most(1000, as_set(table, grade > 5, colour)))
    yield from each_target(
        at_most(400, as_set(table, grade.clip(5, 7), colour + bands(table["pH"], 2).astype(str)))
    )


def adults():
    parts = {p: pd.read_csv(path_of("tables") / f"adult-{p}.csv", header=None) for p in ("train", "test")}
    table = pd.concat(parts).reset_index(level=0, names="part").reset_index(drop=True)
    part, income = table.pop("part"), table.pop(14).str.strip(" .")
    yield make_task(as_set(table, income, part), "test")
    yield from each_target(at_most(400, as_set(table.drop(columns=0), income, bands(table[0], 4))))


def patients():
    table, kind = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    yield as_set(table, kind, bands(table["mean texture"], 3))
    table, progress = datasets.load_diabetes(return_X_y=True, as_frame=True)
    yield as_set(table, progress > 140, bands(table["age"], 3))


def mushrooms():
    table = pd.read_csv(path_of("tables") / "mushrooms.csv")
    kind, habitat = table.pop("type"), table.pop("habitat")
    return each_target(at_most(300, as_set(table, kind, habitat.where(habitat.isin([*"dgpl"]), "other"))))


def segments():

    table = pd.DataFrame(arff.loadarff(path_of("tables") / "segment-challenge.arff")[0])
    kind, place = table.pop("class").str.decode("ascii"), table.pop("region-centroid-col")
    return each_target(at_most(300, as_set(table, kind, bands(place, 4))))


def penguins():
    table = pd.read_csv(path_of("tables") / "penguins.csv").dropna().reset_index(drop=True)
    species, sex, island, year = (table.pop(name) for name in ("species", "sex", "island", "year"))
    return [*each_target(as_set(table, sex, island)), *each_target(as_set(table, species, year))]


def other_newsgroups(cast, step=1):
    for groups in [(REC, TALK), (COMP, TALK), (COMP, REC)]:
        yield from cast(load_newsgroups(groups=groups), step)


CORE = {
    "rec/sci": rec_sci,
    "rec/sci, 20:80": lambda: skewed_rec_sci(4, 0.2),
    "Sentiment": lambda: each_target(load_sentiment()),
    "uci-sentences, words": lambda: each_target(read("uci-sentences")),
    "SURF": lambda: each_target(load_surf()),
    "digits": lambda: each_target(load_digits()),
}
DESIGNED_ON = CORE | {
    "reviews.csv, words": lambda: each_target(read("reviews.csv")),
    "wine": wines,
    "Adult": adults,
    "mushrooms": mushrooms,
    "image segments": segments,
    "penguins": penguins,
    "patients": lambda: (task for data in patients() for task in each_target(data)),
    "90:10, tables": lambda: (task for data in patients() for task in skewed(data)),
    "90:10, words": lambda: [*skewed_rec_sci(4), *skewed(load_sentiment(), 2)],
    "one source": lambda: (
        task for data in (load_newsgroups(), load_sentiment(), load_digits()) for task in one_source(data, 2)
    ),
    "60 rows a domain": lambda: (
        task
        for data in (load_newsgroups(), load_sentiment(), load_digits())
        for task in each_target(at_most(60, data), 2)
    ),
    "uneven classes": lambda: [*each_target(uneven(load_digits()), 2), *each_target(uneven(load_surf()), 2)],
    "classes missing from the target": lambda: lacking_classes(load_digits()),
    "20 classes": twenty_groups,
}
EMBEDDINGS = {
    "uci-sentences, embeddings": lambda: each_target(embedded("uci-sentences")),
    "embeddings: 90:10, uneven, one source": lambda: [
        *skewed(embedded("uci-sentences")),
        *each_target(uneven(embedded("uci-sentences"))),
        *one_source(embedded("uci-sentences")),
    ],
}
SET_ASIDE = {
    "other newsgroups": lambda: other_newsgroups(each_target, 2),
    "other newsgroups, 90:10": lambda: other_newsgroups(skewed, 2),
}

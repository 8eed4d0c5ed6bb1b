"""Real tables, each with a class to predict and a column of domains."""

import pandas as pd
from scipy.io import arff

from tests.benchmarks.safety_tasks import as_set, at_most, bands, path_of
from tlcore.data.domains import make_task

MOST_ROWS = 600


def read(name, **options):
    return pd.read_csv(path_of("tables") / f"{name}.csv", **options)


def stacked(parts):
    table = pd.concat(parts).reset_index(level=0, names="part").reset_index(drop=True)
    return table, table.pop("part")


def split(table, label, domain):
    return as_set(table.drop(columns=[label, domain]), table[label], table[domain])


def cut(table, value, domain, least):
    return split(table.assign(**{value: table[value] >= least}), value, domain)


def wines(least):
    table, colour = stacked({each: read(f"winequality-{each}", sep=";") for each in ("red", "white")})
    return cut(table.assign(colour=colour), "quality", "colour", least)


def adults():
    table, _ = stacked({each: read(f"adult-{each}", header=None) for each in ("train", "test")})
    return as_set(table.drop(columns=[0, 14]), table[14].str.strip(" ."), bands(table[0], 4))


def churn():
    return split(read("telco-churn", na_values=" ").drop(columns="customerID"), "Churn", "InternetService")


def bikes():
    table = read("bikeshare", parse_dates=["datetime"]).drop(columns=["casual", "registered"])
    return cut(table.assign(hour=table.pop("datetime").dt.hour), "count", "season", 145)


def segments():
    table = pd.DataFrame(arff.loadarff(path_of("tables") / "segment-challenge.arff")[0])
    kind, place = table.pop("class").str.decode("ascii"), table.pop("region-centroid-col")
    return as_set(table, kind, bands(place, 4))


def each_target(data):
    data = at_most(MOST_ROWS, data)
    return [make_task(data, name) for name in data.domain_names]


TABLES = {
    "employees": lambda: split(read("employees"), "left", "salary"),
    "mushrooms": lambda: split(read("mushrooms"), "type", "habitat"),
    "mushrooms, grass and woods": lambda: split(
        read("mushrooms").query("habitat in ['g', 'd']"), "type", "habitat"
    ),
    "telco churn": churn,
    "wine, 6 or more": lambda: wines(6),
    "wine, 7 or more": lambda: wines(7),
    "Adult": adults,
    "bike share": bikes,
    "students": lambda: cut(read("students"), "G3", "school", 10),
    "penguins": lambda: split(read("penguins").dropna(subset="sex"), "sex", "island"),
    "image segments": segments,
    "abalone": lambda: cut(read("abalone"), "rings", "sex", 10),
    "California housing": lambda: cut(
        read("california-housing"), "median_house_value", "ocean_proximity", 180_000
    ),
    "cluster jobs": lambda: split(read("cluster-jobs"), "class", "protocol"),
    "fuel economy": lambda: cut(read("fuel-economy"), "comb_mpg", "model_year", 23),
}

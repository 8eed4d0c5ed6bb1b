"""Invented house prices in four towns, of which the last can be shifted in two ways."""

import numpy as np
import pandas as pd

from tlcore.data.domains import ValueSet
from tlcore.parameters import Parameter

USUAL_AREAS = {"north": 75, "east": 90, "south": 105, "west": 90}  # square metres
TARGET = "west"
ROWS = 250
PREMIUMS = {"flat": 0, "terraced": 15, "detached": 45}

HOMES_PARAMETERS = {
    "larger": Parameter(
        "Larger homes in the west", "Covariate shift: 1 doubles their area.", float, -0.5, 3, 0.25
    ),
    "markup": Parameter(
        "Markup in the west",
        "Concept shift: the thousands that the same home costs more. Only target values can reveal it.",
        float,
        -100,
        200,
        10,
    ),
}


def make_homes(*, larger: float = 0.25, markup: float = 0.0, seed: int = 0) -> ValueSet:
    """A price grows evenly with the area, which suits ridge, and in bends and steps, which suit trees."""
    random = np.random.default_rng(seed)
    towns = np.repeat(list(USUAL_AREAS), ROWS).astype(object)
    usual = np.repeat(list(USUAL_AREAS.values()), ROWS) * np.where(towns == TARGET, 1 + larger, 1)
    homes = pd.DataFrame(
        {
            "area": (usual * random.lognormal(0, 0.25, len(towns))).round(),
            "age": random.integers(0, 120, len(towns)),
            "km to the centre": random.uniform(0, 15, len(towns)).round(1),
            "type": random.choice(list(PREMIUMS), len(towns)),
        }
    )
    prices = (
        60
        + 2 * homes["area"]
        + 120 * np.exp(-homes["km to the centre"] / 3)
        + np.select([homes["age"] < 10, homes["age"] > 90], [50, 35])
        + homes["type"].map(PREMIUMS)
        + markup * (towns == TARGET)
        + random.normal(0, 15, len(towns))
    )
    values = prices.round(1).to_numpy()
    return ValueSet("House prices", homes, values, towns, homes, synthetic=True, outcome="price in thousands")

"""Wild cells, leaks that the target lacks, and columns of many categories."""

import numpy as np
import pandas as pd
import pytest

from tlcore import TransferPipeline
from tlcore.features.table import TableFeatures

RANDOM = np.random.default_rng(0)
SIZES = RANDOM.normal(50, 5, 100)


@pytest.mark.parametrize(
    ("cells", "wild", "nearest"),
    [
        (SIZES, 999999, np.max),
        (SIZES, -9999, np.min),
        (np.tile([1, 2, 3, 4, 5], 20), 99, np.max),
        *(
            (pd.date_range("2023-01-01", periods=100).astype(str), day, end)
            for day, end in [("9999-12-31", np.max), ("0001-01-01", np.min), ("1900-01-01", np.min)]
        ),
    ],
)
def test_a_wild_cell_is_named_and_taken_as_the_nearest_usual_value(cells, wild, nearest):
    table = pd.DataFrame({"x": [*cells, wild]})
    features = TableFeatures()
    X = features.fit_transform(table)
    assert X[-1, 0] == nearest(X[:-1, 0]) == features.transform(table[-1:])[0, 0]
    assert features.notes_[0].code == "wild-values" and "(row 101)" in features.notes_[0].text


@pytest.mark.parametrize(
    "cells",
    [
        RANDOM.lognormal(0, 2, 500),
        np.tile([0, 1, 100], 30),
        np.r_[np.zeros(97), 300, 450, 900],
        [0] * 99 + [1],
    ],
)
def test_long_tails_doses_and_rare_amounts_are_not_wild(cells):
    assert TableFeatures().fit_transform(pd.DataFrame({"x": cells}))[:, 0] == pytest.approx(cells)


def test_a_leak_that_the_target_lacks_is_left_out():
    labels = [*["kept", "returned"] * 40, *[None] * 20]
    refunds = [20.5 * (label == "returned") for label in labels]
    features = TableFeatures().fit(pd.DataFrame({"size": SIZES, "refund": refunds}), labels)
    assert features.get_feature_names_out().tolist() == ["size"]
    assert [note.code for note in features.notes_] == ["columns-left-out"]


@pytest.mark.filterwarnings("ignore:The column 'street'")
def test_each_of_many_categories_counts():
    streets = np.tile(np.arange(400), 5)
    table = pd.DataFrame({"street": [f"s{street}" for street in streets]})
    model = TransferPipeline().fit(table, [*streets[:1600] % 2, *[None] * 400])
    assert len(model.input_names()) == 400 and model.score(table, streets % 2) > 0.95

import numpy as np
import pandas as pd
import pytest

from tests.user_files import mixed_table
from tlcore.errors import InputError
from tlcore.features.schema import IDS
from tlcore.features.table import SILENT, UNKNOWN, TableFeatures

Y = np.array(["a", "b"] * 20 + [None] * 10, dtype=object)
NOISE = np.random.default_rng(0).normal(size=50)


def fitted(columns, y=Y, **settings):
    return TableFeatures(**settings).fit(pd.DataFrame(columns), y)


def names(features):
    return features.get_feature_names_out().tolist()


def test_blanks_are_filled_and_categories_encoded_with_a_note():
    table = pd.DataFrame(
        {"size": [1, "?", 3, "NA", 5, ""], "colour": ["Red", "red ", None, "blue", "blue", "red"]}
    )
    features = TableFeatures().fit(table)
    assert names(features) == ["size", "colour = (blank)", "colour = blue", "colour = red"]
    X = features.transform(table)
    assert X[:, 0] == pytest.approx(np.array([-2, 0, 0, 0, 2, 0]) / np.sqrt(8 / 6))
    assert X[:, 1:].argmax(axis=1).tolist() == [2, 2, 0, 1, 1, 2]
    assert [note.code for note in features.notes_] == ["blanks-filled"] * 2
    assert "3 in 'size'" in features.notes_[0].text and "1 in 'colour'" in features.notes_[1].text


def test_new_rows_may_have_another_order_further_columns_and_unseen_categories():
    table = mixed_table()[0].drop(columns=["domain", "label"])
    features = TableFeatures().fit(table)
    expected, moved = features.transform(table), table.iloc[:, ::-1].assign(more=1)
    assert (features.transform(moved) == expected).all()
    unseen = features.transform(table.assign(smoker="on Sundays"))
    is_smoker = np.char.startswith(names(features), "smoker")
    assert not unseen[:, is_smoker].any() and (unseen[:, ~is_smoker] == expected[:, ~is_smoker]).all()
    with pytest.raises(InputError, match="lack: 'age'"):
        features.transform(table.drop(columns="age"))


@pytest.mark.parametrize("cell", ["heavy", np.inf, 1e200])
def test_a_stray_cell_among_numbers_is_named(cell):
    with pytest.raises(InputError, match=r"Row 8: .* in the column 'x'"):
        fitted({"x": [*NOISE[:7], cell, *NOISE[8:]]})


def test_a_scale_with_a_word_at_its_end_is_categories():
    assert names(fitted({"children": ["0", "1", "2", "3+", "1"] * 10}))[-1] == "children = 3+"


def test_ids_and_columns_unknown_for_the_target_are_left_out_with_the_reason():
    columns = {
        "x": NOISE,
        "code": [f"k{number}" for number in range(50)],
        "place": np.random.default_rng(0).permutation(90)[:50],
        "outcome": np.where(pd.isna(Y), np.nan, NOISE),
    }
    features = fitted(columns)
    assert names(features) == ["x"]
    assert (
        features.encoding_.schema.columns["place"].reason == IDS
        and "'code', 'place'" in features.notes_[0].text
    )
    assert (
        features.encoding_.schema.columns["outcome"].reason == UNKNOWN
        and "'outcome'" in features.notes_[1].text
    )
    with pytest.raises(InputError, match="No column is left"):
        fitted({"code": columns["code"]})


@pytest.mark.parametrize(
    "leak",
    [
        np.resize([1, 5, 2, 4], 50),
        np.resize([0, 1], 50) * np.exp(NOISE),
        np.where(np.arange(50) % 2, NOISE, np.nan),
        np.resize(["paid", "none due", "refunded", "none due"], 50),
    ],
)
def test_a_column_that_gives_the_label_away_gets_a_warning_and_stays_in(leak):
    features = fitted({"x": NOISE, "claim": leak})
    assert features.notes_[0].code == "label-leak" and "'claim'" in features.notes_[0].text
    assert names(features)[-1].startswith("claim")


def test_beside_a_text_only_columns_that_tell_something_are_used():
    table, _ = mixed_table()
    features = TableFeatures().fit(table.drop(columns=["domain", "label"]), table["label"])
    assert {"age, high", "smoker = yes", "breath"} <= set(names(features))
    assert (
        features.encoding_.schema.columns["income"].reason == SILENT and "'income'" in features.notes_[0].text
    )
    assert features.transform(table).min() == 0

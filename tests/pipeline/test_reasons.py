import warnings

import numpy as np
import pandas as pd
import pytest

from tlcore import TransferPipeline
from tlcore.methods.pooled import BoostedTrees
from tlcore.pipeline import reasons


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"noise": random.normal(size=400), "hours": random.integers(20, 60, 400).astype(float)})
    X["team"] = random.choice(["sales", "legal", "it", None], 400)
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=400), "D")
    y = np.where((X["hours"] > 52) | X["team"].isna(), "leaves", "stays")
    return X, TransferPipeline(method=BoostedTrees()).fit(X, y).model()


def test_the_first_reason_is_the_column_that_decides_the_row(table):
    X, model = table
    first = pd.Series(reasons.reasons(model, X)).str.split("; ").str[0]
    is_long, is_blank = X["hours"] > 52, X["team"].isna()
    assert (first == X["hours"].map("hours = {:.0f}".format))[is_long & ~is_blank].all()
    assert (first == "team is blank")[is_blank & ~is_long].all()


def test_effects_rank_the_columns_and_do_not_depend_on_the_batch(table, monkeypatch):
    X, model = table
    effects = reasons.class_effects(model, X[:30], X)
    assert set(effects.abs().mean().nlargest(2).index) == {"hours", "team"}
    monkeypatch.setattr(reasons, "BATCH_VALUES", 50)
    assert reasons.class_effects(model, X[:30], X).equals(effects)


def test_a_text_gives_its_words():
    texts = [
        f"the {thing} was {word}" for thing in ("soup", "film", "road") for word in ("superb", "awful")
    ] * 8
    model = TransferPipeline(method="pooled-lr").fit(texts, ["good", "bad"] * 24).model()
    rows = pd.DataFrame({model.inputs.encodings[0].given[0]: ["what a superb soup", "", None]})
    first, *blank = reasons.reasons(model, rows)
    assert first.startswith("superb") and blank == ["", ""]


@pytest.mark.parametrize("method", ["pooled-lr", "psf", "auto"])
@pytest.mark.parametrize("has_text", [False, True])
def test_an_effect_is_what_swapping_the_raw_cell_gives(table, method, has_text):
    X = table[0][:120].drop(columns="day")
    if has_text:
        X = X.assign(
            text=[f"the {word} work of this long week" for word in np.resize(["hard", "dull", "fine"], 120)]
        )
    y = np.where(X["hours"] > 40, "leaves", "stays").astype(object)
    y[90:] = None
    with warnings.catch_warnings(action="ignore"):
        model = TransferPipeline(method=method).fit(X, y).model()
    effects = reasons.class_effects(model, X[:5], X)
    codes = model.goal.decide(model.predict(X[:5]).spread)
    for name in effects:
        values = reasons._typical(model.inputs.encodings[0].schema.parse(X))[name]
        leads = [
            reasons._leads(model, model.predict(X[:5].assign(**{name: value})).spread, codes)
            for value in values
        ]
        fall = reasons._leads(model, model.predict(X[:5]).spread, codes) - np.mean(leads, axis=0)
        assert effects[name].to_numpy() == pytest.approx(fall, abs=1e-4)

"""Intervals that follow the price, and are blank or refused where the left-out errors cannot tell."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from tlcore import LeaveOneSourceOut, TransferPipeline, TransferRegressor
from tlcore.errors import InputError
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.loading import from_bytes

RANDOM = np.random.default_rng(0)
TOWNS = np.repeat(["a", "b", "target"], 400)
IS_OPEN = TOWNS == "target"
ROWS = pd.DataFrame({"area": RANDOM.uniform(1, 100, 1200)})
PRICES = ROWS["area"].to_numpy() * RANDOM.lognormal(0, 0.3, 1200)


def fit(rows=ROWS, prices=PRICES, towns=TOWNS, method="ridge"):
    model = TransferRegressor(method=method, target="target")
    return model.fit(rows, np.where(towns == "target", np.nan, prices), towns)


def held(model, rows, prices):
    low, high = model.predict_interval(rows).T
    return np.mean((low <= prices) & (prices <= high))


def test_intervals_hold_for_cheap_and_for_dear_rows():
    model = fit()
    dear = IS_OPEN & (ROWS["area"] > 80)
    assert held(model, ROWS[dear], PRICES[dear]) > 0.85
    cheap_width, dear_width = np.diff(model.predict_interval(pd.DataFrame({"area": [15, 90]}))).ravel()
    assert dear_width > 3 * cheap_width


def test_predictions_and_low_ends_are_negative_only_if_a_known_value_is():
    model = fit(prices=PRICES**2)
    saved = from_bytes(to_bytes(model.model()), "model.tlcore")
    assert min(model.transduction_.min(), saved.predict(ROWS).min(), saved.predict_interval(ROWS).min()) > 0
    assert fit(prices=PRICES**2 - 10).predict(ROWS).min() < 0


def test_a_level_that_the_errors_cannot_support_is_refused():
    rows = np.r_[0:12, 400:412, 800:812]
    model = fit(ROWS.iloc[rows], PRICES[rows], TOWNS[rows])
    assert np.isfinite(model.predict_interval(ROWS[:1], 0.96)).all()
    with pytest.raises(InputError) as raised:
        model.predict_interval(ROWS[:1], 0.97)
    assert raised.value.setting == "level"


def test_a_new_category_gets_an_interval_only_if_the_folds_met_new_ones():
    shops = pd.Series(np.tile(["x", "y"], 600))
    assert np.isfinite(fit(ROWS.assign(shop=shops + TOWNS)).target_margins_).all()
    rows = ROWS.assign(shop=shops.mask(IS_OPEN & (shops == "y"), "z"))
    with pytest.warns(UserWarning, match="200 of 400 rows.*'shop'"):
        saved = from_bytes(to_bytes(fit(rows).model()), "model.tlcore")
        is_blank = np.isnan(saved.predict_interval(rows)).all(axis=1)
    assert (is_blank == (rows["shop"] == "z")).all()


def test_a_row_far_beyond_those_left_out_gets_no_interval():
    found = fit().model().predict(pd.DataFrame({"area": [110, 600]}))
    assert np.isnan(found.spread[:, 0]).tolist() == [False, True] and found.notes[-1].code == "no-interval"


@pytest.mark.parametrize("towns", [TOWNS, np.where(IS_OPEN, "target", "a")])
def test_intervals_hold_on_new_machines_where_the_sources_repeat_theirs(towns):
    random = np.random.default_rng(1)
    machines = random.integers(0, 40, 1200) + 40 * IS_OPEN
    rows = pd.DataFrame(random.normal(size=(80, 3))[machines])
    wear = (rows[0] + random.normal(0, 2, 80)[machines] + random.normal(0, 0.3, 1200)).to_numpy()
    assert held(fit(rows, wear, towns, "auto"), rows[IS_OPEN], wear[IS_OPEN]) > 0.8


def test_a_wild_price_is_named_and_withstood():
    with pytest.warns(UserWarning, match=r"999999 \(row 4\)"):
        model = fit(prices=np.where(ROWS.index == 3, 999999, PRICES))
    assert model.predict(ROWS) == pytest.approx(fit().predict(ROWS), abs=2)


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize(
    ("model", "method", "y"),
    [
        (TransferRegressor, "ridge", PRICES),
        (TransferPipeline, "pooled-lr", (PRICES > 50).astype(int).astype(object)),
    ],
)
def test_a_search_stops_if_its_folds_test_on_the_target(model, method, y, folds):
    y = pd.Series(y).mask(IS_OPEN).to_numpy()
    search = GridSearchCV(model(target="target"), {"method": [method]}, cv=folds)
    with pytest.raises(InputError, match="LeaveOneSourceOut"):
        search.fit(ROWS, y, domains=TOWNS)
    assert search.set_params(cv=LeaveOneSourceOut(TOWNS)).fit(ROWS, y, domains=TOWNS).best_score_ > 0.5

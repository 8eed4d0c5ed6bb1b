import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.data.saving import table
from tlcore import TransferPipeline
from tlcore.data.readers import DomainColumns, guess_domain_columns, read_domains
from tlcore.errors import InputError
from tlcore.features.schema import infer_schema
from tlcore.features.table import TableFeatures

ROWS = 60
NAMES = [
    "id",
    "travel_time",
    "grade",
    "rating",
    "index",
    "date",
    "price",
    "title",
    "comment",
    "created",
    "zip",
    "key",
    "name",
    "no",
]


def days(random):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 900 * 24, ROWS), "h")


MAKERS = [
    lambda random: random.normal(size=ROWS).round(3),
    lambda random: random.integers(4 * 10**8, 8 * 10**8, ROWS),
    lambda random: random.integers(0, 5, ROWS),
    lambda random: random.permutation(ROWS) + 1000,
    lambda random: [f" {number}" for number in random.permutation(ROWS) + 1000],
    lambda random: random.random(ROWS) < 0.5,
    lambda random: [f"${value:,.2f}" for value in random.uniform(10, 9000, ROWS)],
    lambda random: [f"{value:.1%}" for value in random.random(ROWS)],
    lambda random: random.choice(["Red", "red ", "blue", "NA"], ROWS),
    lambda random: [f"k{number}x" for number in random.permutation(ROWS)],
    lambda random: ["the same"] * ROWS,
    days,
    lambda random: days(random).tz_localize("Asia/Tokyo"),
    lambda random: days(random).strftime("%d.%m.%Y"),
    lambda random: [" ".join(random.choice(["ab", "cd", "ef", "gh", "ij"], 5)) for _ in range(ROWS)],
]


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_file_and_its_data_frame_give_the_same_features(seed):
    random = np.random.default_rng(seed)
    makers = [0, *random.choice(len(MAKERS), 5, replace=False)]
    X = pd.DataFrame(
        {name: MAKERS[m](random) for name, m in zip(random.permutation(NAMES), makers, strict=False)}
    )
    X = X.mask((random.random(X.shape) < 0.1) & (random.random(X.shape[1]) < 0.4))
    y = random.choice(["yes", "no"], ROWS)
    text = X.assign(domain=np.resize(["a", "b"], ROWS), label=y).to_csv(index=False)

    data = read_domains([table(text)])
    for frame in (X, pd.read_csv(io.StringIO(text))[X.columns]):
        features = TableFeatures().fit(frame, y)
        assert features.get_feature_names_out().tolist() == data.feature_names.tolist()
        np.testing.assert_allclose(dense(features.transform(frame)), dense(data.X))


def parsed(cells, **kinds):
    frame = pd.DataFrame({"x": cells})
    schema, notes = infer_schema(frame, kinds)
    return schema.parse(frame)["x"], notes


@pytest.mark.parametrize(
    "written",
    [
        "%Y-%m-%dT%H:%M+02:00",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m-%d-%y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S GMT",
    ],
)
def test_dates_are_read_however_they_are_written(written):
    dates = days(np.random.default_rng(0))
    found, notes = parsed([*dates.strftime(written), ""])
    assert found[:-1].tolist() == dates.tolist() and pd.isna(found.iloc[-1]) and not notes


@pytest.mark.parametrize("cells", [["May", "June"], ["1-2", "3-4"], ["2:1", "0:3"], ["1.2.3", "2.0.1"]])
def test_what_only_resembles_a_date_is_a_category(cells):
    assert parsed(cells * 5)[0].dtype == "category"


@pytest.mark.parametrize("written", ["{}", " {}", "{:,}", "{}.0"])
def test_row_numbers_are_ids_however_they_are_written(written):
    frame = pd.DataFrame({"x": [written.format(number) for number in range(990, 1020)]})
    assert infer_schema(frame, {})[0].columns["x"].kind == "id"


def test_dates_that_fit_both_orders_are_asked_about_and_a_stray_one_is_named():
    frame = pd.DataFrame({"day": ["01/02/2024", "01/03/2024"] * 4, "domain": list("aabb") * 2})
    frame["label"] = list("xy") * 4
    with pytest.raises(InputError, match="line 2: '01/02/2024'") as raised:
        read_domains([table(frame)])
    assert raised.value.setting == "day_first"
    data = read_domains([table(frame, day_first=False)])
    assert data.raw["day"][0] == pd.Timestamp("2024-01-02") and not data.notes
    with pytest.raises(InputError, match="Row 21: '12/31/2024' in the column 'x' is no date"):
        parsed([*(f"{day}/01/2024" for day in range(10, 30)), "12/31/2024"])


def test_a_date_gives_its_time_weekday_month_and_hour():
    X = pd.DataFrame({"at": days(np.random.default_rng(0)), "size": np.arange(ROWS) / 2})
    features = TableFeatures().fit(X)
    blocks = {block.part or block.column: block for block in features.encoding_.blocks()}
    assert list(blocks) == ["size", "time", "weekday", "month", "hour"]
    places = dense(features.transform(X))[:, blocks["weekday"].features].argmax(axis=1)
    assert [blocks["weekday"].values[place] for place in places] == list(
        X["at"].dt.day_name().str[:3].str.lower()
    )


def test_a_spreadsheets_days_get_a_note_and_can_be_read_as_dates():
    cells = [45292, 45400, 45351]
    assert "x=date" in parsed(cells)[1][0].text
    assert parsed(cells, x="date")[0][0] == pd.Timestamp("2024-01-01")


def test_a_person_sets_any_columns_kind():
    codes, label = np.resize([4021, 1377, 9001, 2650, 7718], ROWS), np.resize(list("abbab"), ROWS)
    frame = pd.DataFrame({"shop": codes, "day": 20240101 + np.arange(ROWS) % 7, "n": np.arange(ROWS) / 2})
    assert "shop=category" in TableFeatures().fit(frame).notes_[0].text
    kinds = {"shop": "category", "day": "date", "n": "id"}
    model = TransferPipeline(method="pooled-lr", kinds=kinds).fit(frame, label)
    assert model.predict(frame).tolist() == label.tolist()
    tables = [table(frame.assign(label=label, domain=np.resize(["p", "q"], ROWS)))]
    data = read_domains(tables, guess_domain_columns(tables, DomainColumns(kinds=kinds)))
    assert data.feature_names.tolist() == model.input_names().tolist()
    assert {"shop = 4021", "day (weekday) = mon"} <= set(data.feature_names) and "n" not in data.feature_names
    for wrong, message in [({"shop": "colour"}, "must be one of"), ({"store": "id"}, "no column 'store'")]:
        with pytest.raises(InputError, match=message):
            TransferPipeline(kinds=wrong).fit(frame, label)


@pytest.mark.parametrize("form", ["03/25/{}", "25.3.{}", "25-Mar-{}", "March 25, {}", "25/03/{} 00:00"])
def test_a_year_of_two_digits_is_never_in_the_future(form):
    years = list(range(pd.Timestamp.now().year - 99, pd.Timestamp.now().year + 1))
    assert list(parsed([form.format(str(year)[2:]) for year in years])[0]) == [
        pd.Timestamp(y, 3, 25) for y in years
    ]


def test_clock_times_and_durations_are_hours():
    cells = ["09:45", "1:07:30", "12:30 AM", "9:15pm", "26:00", ""]
    assert list(parsed(cells)[0]) == pytest.approx([9.75, 1.125, 0.5, 21.25, 26, np.nan], nan_ok=True)

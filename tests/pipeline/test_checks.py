"""A saved model and new rows that are not like those of its fit."""

import warnings
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from tests.data.saving import table
from tests.user_files import opinions
from tlcore import Recommender, TransferPipeline
from tlcore.data.readers import TableOptions, read_domains
from tlcore.methods.classifier import Estimate
from tlcore.pipeline.file import to_bytes
from tlcore.pipeline.labelling import label_rows, reader_for, rows_for
from tlcore.pipeline.loading import from_bytes
from tlcore.pipeline.model import Model
from tlcore.pipeline.recommender import lists_for


def crates(count, seed):
    random = np.random.default_rng(seed)
    mass = random.uniform(1100, 9000, count).round()
    return pd.DataFrame(
        {
            "mass": mass,
            "fill": [f"{share:.1%}" for share in random.random(count)],
            "insured": random.random(count) < 0.5,
            "port": random.choice(["Oslo", "Riga"], count),
            "sent": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 365, count), "D"),
            "label": np.where(mass + random.normal(0, 900, count) > 5000, "ship", "van"),
        }
    )


def saved(pipeline):
    return from_bytes(to_bytes(pipeline.model()), "model.tlcore")


@pytest.fixture(scope="module")
def pipeline():
    rows = crates(120, 0)
    y, domains = rows.pop("label").where(rows.index < 80), np.repeat(["a", "b", "c"], 40)
    return saved(TransferPipeline(target="c").fit(rows, y, domains))


def labelled(pipeline, rows):
    """The notes and the table for the rows as a file. From Python they must get the same warnings."""
    model, text = pipeline.model(), rows.to_csv(index=False)
    notes, written = label_rows(model, rows_for(model, [table(text)]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert pipeline.predict(pd.read_csv(StringIO(text))).tolist() == written["prediction"].tolist()
    assert [str(each.message) for each in caught] == [note.text for note in notes if note.is_warning]
    return " ".join(map(str, notes)), written


@pytest.mark.parametrize("count", [1, 12, 300])
def test_intact_rows_get_the_estimate_and_no_warning(pipeline, count):
    said, _ = labelled(pipeline, crates(count, count))
    assert "Estimated accuracy" in said and "Warning" not in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"mass": np.nan}, "'mass' is blank in 40 of 40 rows, against 0%"),
        ({"sent": ""}, "'sent' is blank"),
        (
            {"mass": lambda rows: rows["mass"] * 2.2},
            "'mass' ran from 1,122 to 8,978 at the fit, and now runs from",
        ),
        ({"fill": lambda rows: rows["fill"].str[:-1]}, "'fill' ran from"),
        ({"fill": np.linspace(0, 0.01, 40)}, "'fill' ran from .* of another size"),
        ({"port": lambda rows: rows["port"].str[:3]}, "'port' has values .*'osl'.* it held 'oslo', 'riga'"),
    ],
)
def test_a_changed_column_is_named_and_the_estimate_withheld(pipeline, change, words):
    said, _ = labelled(pipeline, crates(40, 1).assign(**change))
    assert pd.Series([said]).str.contains(f"Warning: The column {words}")[0] and "Estimated" not in said


def test_a_few_odd_cells_are_only_counted(pipeline):
    rows = crates(40, 1)
    rows.loc[3, ["mass", "port"]] = np.nan, "Kiel"
    said, _ = labelled(pipeline, rows)
    assert "blank in 1 of 40" in said and "'kiel'" in said and "Warning" not in said and "Estimated" in said


@pytest.mark.parametrize(("no", "yes"), [(0, 1), ("No", "YES")])
def test_yes_and_no_may_be_spelled_another_way(pipeline, no, yes):
    rows = crates(40, 1)
    said, written = labelled(pipeline, rows.assign(insured=np.where(rows["insured"], yes, no)))
    assert "Warning" not in said and written["score_van"].equals(labelled(pipeline, rows)[1]["score_van"])


def test_the_models_decimal_mark_and_order_of_dates_hold_where_new_rows_show_none():
    lines = [f"{'ab'[n % 2]};{n % 3 + 2}.{n:03},5;01/{n + 1}/2024;{'xy'[n % 4 // 2]}" for n in range(20)]
    data = read_domains([table("\n".join(["domain;mass;sent;label", *lines]))])
    model = saved(
        TransferPipeline(method="pooled-lr", features=data.features).fit(data.raw, data.labels)
    ).model()
    for cells, mass, day in [("2.750,01/02/2024", 2750, 2), ("2.75,13/01/2024", 2.75, 13)]:
        new = rows_for(model, [table(f"mass,sent\n{cells}\n")])
        assert new.raw.iloc[0].tolist() == [mass, pd.Timestamp(2024, 1, day)]


@pytest.mark.parametrize("header", ["", "text\n"])
def test_a_txt_file_has_a_document_a_line(header):
    rows = opinions("pen")
    model = TransferPipeline(method="pooled-lr").fit(rows["text"], rows["label"]).model()
    lines = ["splendid,truly", "cracked,useless", "splendid,again", "useless,sadly"]
    content = (header + "\n".join(lines)).encode()
    assert (
        rows_for(model, reader_for(model)(content, "new.txt", TableOptions())).raw["text"].tolist() == lines
    )


def test_a_new_users_list_comes_from_their_own_rows():
    pairs = [
        (f"u{user}", f"{'ab'[user % 2]}{item}")
        for user in range(20)
        for item in range(6)
        if (user + item) % 5
    ]
    model = Recommender().fit(None, pd.DataFrame(pairs, columns=["user", "item"]))
    rows = "user,item\nann,a0\nann,a1\nann,zz\nbob,b0\nbob,b1\nu0,a0\n"
    notes, lists = lists_for(model, [table(rows), table("user\ncat\n")], 4)
    found = pd.concat(each for _, each in lists).groupby("user")["item"].agg(set)
    assert (found["ann"], found["bob"]) == ({"a2", "a3", "a4", "a5"}, {"b2", "b3", "b4", "b5"})
    assert "a0" not in found["u0"] and len(found["cat"]) == 4 and notes[0].code == "unknown-items"


@pytest.mark.parametrize("marker", ["?", "", -1])
def test_a_marker_among_the_targets_labels_is_no_class(marker):
    rows = crates(60, 0)
    y, domains = [*rows.pop("label")[:45], *[marker] * 15], np.repeat(["a", "b"], 30)
    model = TransferPipeline(method="pooled-lr", target="b").fit(rows, y, domains)
    assert model.classes_.tolist() == ["ship", "van"] and "no-label-markers" in [
        n.code for n in model.notes()
    ]


def test_rows_that_drift_within_every_columns_range_get_a_warning(pipeline):
    said, _ = labelled(pipeline, crates(200, 1).assign(fill="95%", port="Riga", insured=True))
    assert "Warning: These rows have drifted" in said and "Estimated" not in said


def test_the_confidence_is_that_of_the_prediction_also_where_that_is_not_the_likeliest_class():
    model = Model(None, None, np.array(["a", "b"]), True, "auto", None, estimate=Estimate(0.8, 0.7, 0.9))
    columns = model.columns(np.array(["a", "b"]), np.array([[0.8, 0.2], [0.8, 0.2]]))
    assert columns["confidence"].tolist() == [0.8, 0.2]

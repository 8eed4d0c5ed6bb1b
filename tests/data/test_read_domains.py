import numpy as np
import pandas as pd
import pytest

from tests.data.saving import noted, reviews, table
from tlcore.data.domains import make_task
from tlcore.data.readers import (
    Cuts,
    DomainColumns,
    guess_domain_columns,
    read_domains,
    read_table,
    suggest_cuts,
)
from tlcore.errors import InputError
from tlcore.features.words import TextSettings


def measurements(count=40):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(count, 3)).round(2), columns=list("abc"))
    return frame.assign(domain=np.resize(["lab", "field"], count), label=np.resize([1, 1, 2, 2], count))


def refusal(match, *tables, **arguments):
    with pytest.raises(InputError, match=match) as caught:
        read_domains(tables, **arguments)
    return caught.value.setting


@pytest.mark.parametrize("pair", [("0", "1"), ("1", "2"), ("3", "7"), ("-1", "1"), ("ham", "spam")])
def test_labels_come_back_as_written(pair):
    frame = reviews().replace({"label": dict(zip(["good", "bad"], pair, strict=True))})
    assert read_domains([table(frame)]).labels[:3].tolist() == [*pair, None]


def test_whole_labels_among_blanks_lose_their_decimals():
    frame = reviews().assign(label=[1.0, 2.0, None] * 8)
    data = read_domains([table(frame)])
    assert data.labels[:3].tolist() == ["1", "2", None]
    assert data.rows.label[0] == "1.0"


def test_spellings_of_a_label_or_a_domain_are_merged_with_a_note():
    frame = reviews().assign(label=["spam", "ham", ""] * 8)
    frame.loc[0, "label"], frame.loc[3, "label"], frame.loc[1, "domain"] = "Spam", "spam ", " DVD"
    data = read_domains([table(frame)])
    assert data.labels.tolist() == ["spam", "ham", None] * 8
    assert data.domain_names == ["books", "dvd", "kitchen"]
    assert noted(data, "spellings-merged", "'Spam'", "'spam '")
    assert noted(data, "spellings-merged", "' DVD'")


def test_a_label_with_a_stray_full_stop_is_the_same_class():
    frame = reviews()
    frame.loc[0, "label"] = "good."
    data = read_domains([table(frame)])
    assert data.labels[0] == "good" and noted(data, "spellings-merged", "'good.'")


def test_the_targets_labels_play_no_part_in_choosing_columns():
    frame = measurements().assign(batch=lambda rows: rows.label.map({1: "early", 2: "late"}))
    shuffled = frame.assign(label=frame.label.where(frame.domain == "lab", 3 - frame.label))
    expected = DomainColumns("domain", "label", features=("a", "b", "c", "batch"))
    assert guess_domain_columns([table(frame)]) == guess_domain_columns([table(shuffled)]) == expected


def test_a_category_is_one_feature_however_its_letters_are_encoded():
    frame = measurements().assign(drink=["café", "cafe\u0301", "\uff54ea", "tea", "tea"] * 8)
    assert read_domains([table(frame)]).feature_names[3:].tolist() == ["drink = café", "drink = tea"]


def test_words_for_nothing_are_kept_as_text():
    frame = reviews().assign(label=["NA", "None", ""] * 8).replace({"domain": {"dvd": "null"}})
    frame.loc[0, "text"] = "null"
    data = read_domains([table(frame)])
    assert (*data.labels[:2], data.domains[1], data.rows.text[0]) == ("NA", "None", "null", "null")
    assert noted(data, "marker-as-class", "'NA', 'None'")


def test_rows_keep_the_users_columns_and_order():
    frame = reviews().assign(sku=[f"{i:04}" for i in range(24)], remark="![x](y)")
    data = read_domains([table(frame)])
    pd.testing.assert_frame_equal(data.rows, frame)
    assert noted(data, "columns-left-out", "'sku'") and noted(data, "columns-left-out", "'remark'")


def test_stars_are_offered_cuts_and_the_neutral_band_is_dropped_or_kept():
    tables = [
        table(reviews().drop(columns="label").assign(stars=[1, 5, "", 2, 4, "", 3, 3, ""] * 2 + [""] * 6))
    ]
    offer = suggest_cuts(tables, guess_domain_columns(tables))
    assert offer == Cuts(2, 4)
    assert noted(read_domains(tables), "numbers-as-classes")
    dropped = read_domains(tables, cuts=offer)
    assert dropped.labels[:7].tolist() == ["low", "high", None, "low", "high", None, None]
    assert dropped.X.shape[0] == len(dropped.rows) == len(dropped.domains) == 24
    assert noted(dropped, "neutral-rows", "4")
    assert len(make_task(dropped).data.rows) == 20
    assert read_domains(tables, cuts=Cuts(2, 4, keep_neutral=True)).labels[6] == "neutral"
    assert read_domains(tables, cuts=Cuts(3, 3)).labels[[3, 6]].tolist() == ["low", "high"]


@pytest.mark.parametrize(
    "scores", [np.linspace(0, 1, 300), np.arange(300) * 7 % 101, np.arange(300) % 10 / 2]
)
def test_scores_never_become_classes_without_cuts(scores):
    tables = [table(reviews(300).assign(label=scores))]
    assert refusal("scores, not classes. Give cut points, such as low", *tables) == "cuts"
    cuts = suggest_cuts(tables, guess_domain_columns(tables))
    assert set(read_domains(tables, cuts=cuts).labels) - {None} == {"low", "high"}


@pytest.mark.filterwarnings("error")
def test_a_word_among_stars_is_a_class_until_cuts_are_taken():
    word = "inf"
    tables = [table(reviews().drop(columns="label").assign(stars=[1, 2, 3, 4, 5, word] * 4))]
    assert read_domains(tables).labels[5] == word
    offer = suggest_cuts(tables, guess_domain_columns(tables))
    assert offer == Cuts(2, 4)
    refusal(f"'{word}' in the column 'stars' is not a finite number", *tables, cuts=offer)


@pytest.mark.parametrize(("name", "level"), [("label", "remark"), ("exam", "warning")])
def test_whole_numbers_are_classes_with_an_offer_to_cut_them(name, level):
    tables = [table(reviews(390).drop(columns="label").assign(**{name: np.arange(390) % 65}))]
    data = read_domains(tables, DomainColumns("domain", name, "text"))
    assert len(set(data.labels)) == 65
    assert data.notes[0].level == level and noted(data, "numbers-as-classes", "--cuts 26 38")


@pytest.mark.parametrize("cells", [["a", "b", "a;b", "b;a"], ["['a']", "['b']", "['a', 'b']", "['b']"]])
def test_cells_of_several_labels_get_a_warning(cells):
    assert noted(read_domains([table(reviews().assign(label=cells * 6))]), "several-labels")
    assert not read_domains([table(reviews().assign(label=["Salem, OR", "Bend, OR"] * 12))]).notes


@pytest.mark.parametrize("score", ["risk_score", "Rating", "grade"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_score_beside_a_column_of_classes_is_not_taken_for_the_label(score, order):
    frame = measurements().rename(columns={"label": "left"}).assign(**{score: np.arange(40) % 30 * 7})
    frame = frame[[*[score, "left"][::order], "a", "domain"]]
    assert refusal("Choose the column that holds the labels.*'left'", table(frame)) == "label"
    data = read_domains([table(frame)], guess_domain_columns([table(frame)], DomainColumns(label="left")))
    assert score in data.feature_names


@pytest.mark.parametrize("domain", [{}, {"domain": np.repeat(["old", "new"], 20)}])
def test_the_only_column_with_blanks_is_the_label(domain):
    frame = measurements()[["a"]].assign(kept=["y", "n"] * 16 + [""] * 8, coat=list("pqrs") * 10, **domain)
    assert guess_domain_columns([table(frame)]).label == "kept"


def test_a_few_rows_without_a_domain_are_left_out_with_a_note():
    frame = measurements().rename(columns={"domain": "region"}).assign(a=np.arange(40) / 4)
    frame.loc[[3, 8], "region"] = ["", " "]
    data = read_domains([table(frame)])
    assert data.X[:, 0].tolist() == data.rows.a.astype(float).tolist() and len(data.labels) == 38
    assert noted(data, "no-domain", ": 2,", "line 5")


@pytest.mark.parametrize("typed", ["Red  Pine", "red pine"])
def test_the_domain_column_is_found_however_the_target_is_spaced(typed):
    frame = reviews().drop(columns="domain").assign(wood=["Oak", "Red  Pine"] * 12, size=list("sml") * 8)
    assert guess_domain_columns([table(frame)], domain_names=[typed]).domain == "wood"


def test_bad_cuts_are_refused():
    with pytest.raises(InputError, match="the lower one first"):
        Cuts(4, 2)
    refusal("line 2: 'good' in the column 'label'", table(reviews()), cuts=Cuts(2, 4))
    assert refusal("only one class", table(measurements()), cuts=Cuts(8, 9)) == "cuts"


def test_a_source_that_lacks_a_class_works_with_a_note():
    frame = reviews().assign(label=["a", "a", "", "b", "a", "", "c", "a", "", "a", "a", ""] * 2)
    assert any(
        "'dvd'" in str(note) and "b, c" in str(note)
        for note in make_task(read_domains([table(frame)])).data.notes
    )


def test_empty_documents_are_counted_and_keep_their_rows():
    frame = reviews()
    frame.loc[[2, 5], "text"] = ["", "the and of"]
    data = read_domains([table(frame)], text=TextSettings(stop_words=True))
    task = make_task(data)
    assert len(task.target_rows) == 8 and np.isfinite(task.data.X.data).all()
    assert noted(data, "empty-texts", "1") and noted(task.data.featured, "no-known-word", "2")


def test_unspaced_and_accented_text_and_negations_give_features():
    frame = reviews()
    frame.loc[:2, "text"] = ["质量很好", "とても良い", "re\u0301sume\u0301"]
    assert {"质量", "良い", "résumé", "café", "not"} <= set(
        read_domains([table(frame)], text=TextSettings(min_documents=1)).feature_names
    )


def test_a_column_is_left_out_for_its_values_and_never_for_its_name():
    frame = measurements().rename(columns={"a": "travel_time", "b": "grade", "c": "price id"})
    frame = frame.assign(revenue=4 * 10**8 + np.arange(40) ** 5, n=range(40), site="north field")
    data = read_domains([table(frame.to_csv())])
    assert data.feature_names.tolist() == ["travel_time", "grade", "price id", "revenue"]
    assert noted(data, "columns-left-out", "'column 1', 'n'") and noted(data, "columns-left-out", "'site'")
    assert data.kind == "table" and data.text_column is None


def test_row_numbers_that_start_again_in_each_file_are_ids():
    parts = [table(measurements().drop(columns="domain").to_csv(), name) for name in ("a.csv", "b.csv")]
    assert read_domains(parts).feature_names.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(("header", "first_name"), [(False, 0), (True, 0), (True, 1)])
def test_a_table_of_counts_with_the_label_last(header, first_name):
    counts = np.random.default_rng(0).poisson(0.4, (80, 12))
    frame = pd.DataFrame(counts, columns=first_name + np.arange(12)).assign(label=np.arange(80) % 8)
    parts = {"a.csv": frame[:40], "b.csv": frame[40:]}
    tables = [table(part.to_csv(index=False, header=header), n) for n, part in parts.items()]
    given = DomainColumns(label=None if header else "column 13")  # either end could be the label
    assert header or refusal("Candidates: 'column 1'.*'column 13'", *tables) == "label"
    data = read_domains(tables, guess_domain_columns(tables, given))
    np.testing.assert_array_equal(data.X, counts)
    assert data.labels.tolist() == frame.label.astype(str).tolist()


@pytest.mark.parametrize("cell", ["inf", "1e999", "heavy"])
def test_a_bad_feature_is_named_by_column_and_line(cell):
    frame = measurements().astype(object)
    frame.loc[5, "b"] = cell
    assert refusal(f"data.csv, line 7: .*{cell}.*column 'b'", table(frame)) == "features"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["Category", "Sentiment", "Review Text"], ("Category", "Sentiment", "Review Text")),
        (["domain", "category", "body"], ("domain", "category", "body")),
        (["source", "target", "sentence"], ("source", "target", "sentence")),
        (["shop", "verdict", "words"], ("shop", "verdict", "words")),
    ],
)
def test_columns_are_guessed(header, expected):
    frame = reviews().set_axis(header, axis=1).assign(review_id=range(24), stars=[1, 5, 4] * 8)
    frame = frame.drop(columns="stars") if header[1] == "verdict" else frame
    assert guess_domain_columns([table(frame)]) == DomainColumns(*expected, tuple(frame.columns[3:]))


def test_chosen_columns_override_the_guess():
    data = read_domains([table(measurements())], DomainColumns("LABEL", "domain", features=("c",)))
    assert (data.domain_names, data.labels[0], data.X.shape) == (["1", "2"], "lab", (40, 1))


def test_blank_labels_mark_the_target_when_there_is_no_domain_column():
    frame = reviews().drop(columns="domain").assign(language=["en", "fr"] * 12)
    task = make_task(read_domains([table(frame)]))
    assert (task.sources, task.target) == (("labelled",), "unlabelled")
    assert task.target_rows.tolist() == list(range(2, 24, 3))


@pytest.mark.parametrize("header", [True, False])
def test_one_file_a_domain_whose_target_has_no_label_column(header):
    parts = {name: part.drop(columns="domain") for name, part in reviews().groupby("domain")}
    parts["dvd"].columns = ["Sentiment", "TEXT"]
    del parts["kitchen"]["label"]
    tables = [
        table(parts[n].to_csv(index=False, header=header), f"{n}.csv") for n in ("kitchen", "books", "dvd")
    ]
    data = read_domains(tables)
    assert data.domain_names == ["kitchen", "books", "dvd"]
    assert pd.isna(data.labels).tolist() == [True] * 8 + [False] * 16
    assert data.rows[data.text_column][:8].tolist() == parts["kitchen"].text.tolist()
    assert noted(data, "unlabelled-file", "kitchen.csv")


def test_tables_that_make_no_task_are_refused_with_the_cause():
    frame = reviews(300)
    assert refusal("only one class, 'good'", table(frame.replace({"label": {"bad": "good"}}))) == "label"
    assert refusal("no labels", table(frame.assign(label=""))) == "label"
    assert (
        refusal("too many for classes", table(frame.assign(label=[f"c{i}" for i in range(300)]))) == "label"
    )
    assert refusal("nothing to transfer to", table(frame[frame.domain == "dvd"])) == "domain"
    assert refusal("60 domains", table(frame.assign(domain=[f"d{i % 60}" for i in range(300)]))) == "domain"
    assert refusal("line 3 has no domain", table(frame.replace({"domain": {"dvd": ""}}))) == "domain"
    assert refusal("no column 'body'", table(frame), columns=DomainColumns(None, "label", "body")) == "text"
    refusal("two roles", table(frame), columns=DomainColumns("label", "label", "text"))
    part = frame.drop(columns="domain")
    refusal("both be the domain 'a.csv'", table(part, "a.csv"), table(part, "A.csv"))
    refusal("at least one file")


def test_real_reviews_with_line_breaks(real_data):
    path = real_data("reviews.csv")
    data = read_domains([read_table(path.read_bytes(), path.name)])
    assert data.rows.groupby(["domain", "label"]).size().tolist() == [1000] * 8
    assert data.rows.text.str.contains("\n").any() and data.notes == ()


def test_real_sentences_with_stray_quotes(real_data):
    paths = sorted(real_data("uci-sentences").glob("*_labelled.txt"))
    data = read_domains([read_table(path.read_bytes(), path.name) for path in paths])
    lines = [line for path in paths for line in path.read_bytes().decode().split("\n") if line]
    assert (data.rows[data.text_column] + "\t" + data.labels).tolist() == lines
    assert pd.Series(data.domains).value_counts().to_dict() == {path.stem: 1000 for path in paths}


def test_real_sentences_with_the_targets_labels_cut_off(real_data):
    for path in real_data("uci-sentences").glob("*_labelled.txt"):
        lines = [line.split("\t")[0] for line in path.read_bytes().decode().split("\n") if line]
        assert table("\n".join(lines), path.name).frame["column 1"].tolist() == lines

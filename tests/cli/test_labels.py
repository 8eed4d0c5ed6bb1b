"""A person's labels reach their own rows, and no command loses them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.cli.test_trust import QUICK, plants, tlcore  # noqa: F401
from tlcore.cli import main, outputs
from tlcore.data.domains import make_task
from tlcore.data.export import to_csv
from tlcore.data.readers import DomainColumns, read_domains, read_table
from tlcore.data.readers.files import read_sheets
from tlcore.data.review import read_reviews, review_table
from tlcore.errors import InputError

# ruff: noqa: F811 (the fixture is imported)

EAST = f"{QUICK} --target east"
TARGET = pd.DataFrame(
    {
        "id": [f"{number:03}" for number in range(8)],
        "day": [f"2024-01-{day:02}" for day in range(1, 9)],
        "size": ["0.123456", "0.12", "1.5", "2.5", "3.5", "4.5", "5.5", "6.5"],
        "text": ["+ one", "twö", "three", "four", "five", "six", "seven", "eight"],
    }
)
LABELS = {5: "a", 0: "b", 3: "b", 1: "a"}


def task_of(target=TARGET, classes="ab"):
    source = pd.concat([TARGET.assign(label=label) for label in classes])[["size", "text", "label"]]
    source = source.assign(**{name: "" for name in target if name not in source})[[*target, "label"]]
    tables = [read_table(to_csv(source), "old.csv"), read_table(to_csv(target), "new.csv")]
    return make_task(read_domains(tables, DomainColumns(label="label", text="text")), "new")


def read(*files, task=None):
    contents = [file if isinstance(file, bytes) else to_csv(file) for file in files]
    return read_reviews([read_sheets(each, f"{n}.csv") for n, each in enumerate(contents)], task or task_of())


@pytest.fixture(scope="module")
def filled():
    return review_table(task_of(), LABELS)


def test_a_released_review_file_is_read():
    released = "\ufefflabel,id,day,size,text,row,check\r\nb,000,2024-01-01,0.123456,'+ one,1,xe86c4fca\r\n"
    assert to_csv(review_table(task_of(), {0: "b"})) == released.encode()
    assert read(released.encode()) == ({0: "b"}, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "resave",
    [
        lambda table: table.sort_values("text"),
        lambda table: table[table.columns[::-1]].assign(remark="sure").rename(columns=str.title),
        lambda table: table.assign(id=table["id"].astype(int), size=table["size"].astype(float).round(2)),
        lambda table: table.assign(day="1/2/24", text=table["text"].str.replace("ö", "?")),
        lambda table: table.drop(columns=["row", "check"]),
        lambda table: table[["label", "row", "check"]],
        lambda table: pd.concat([table, table]),
    ],
)
def test_a_review_that_a_spreadsheet_saved_gives_the_same_labels(filled, resave):
    assert read(resave(filled))[0] == LABELS


@pytest.mark.slow
@pytest.mark.parametrize("cut", range(2, 7))
@pytest.mark.parametrize("left", [True, False])
def test_a_sort_of_some_columns_is_refused(filled, cut, left):
    moved = filled.columns[:cut] if left else filled.columns[cut:]
    with pytest.raises(InputError, match=r"line 2: .* sorts only some"):
        read(filled.assign(**filled[moved][::-1].reset_index(drop=True)))


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows,
        lambda rows: rows.assign(note="new"),
        lambda rows: rows[rows.columns[::-1]],
        lambda rows: rows.drop(columns="day"),
        lambda rows: rows.assign(id=rows["id"].astype(int)).drop(index=[2, 7]),
    ],
)
def test_rows_are_found_by_content_in_a_changed_input(filled, change):
    target = change(TARGET.sample(frac=1, random_state=0))
    answers, _ = read(filled, task=task_of(target))
    assert {target.index[place]: label for place, label in answers.items()} == LABELS


def test_lines_of_rows_that_are_alike_get_a_row_each():
    target = TARGET.iloc[[0, 0, 0, 1, 2]]
    table = review_table(task_of(target), {2: "a", 1: "b"})
    assert read(table, task=task_of(target))[0] == {2: "a", 1: "b"}
    moved, _ = read(table, task=task_of(target[::-1]))
    assert set(moved) <= {2, 3, 4} and sorted(moved.values()) == ["a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "typed", "meant"),
    [(["01", "02"], "1", "01"), (["01", "1"], "1", "1"), (["# 1", "# 2"], "# 1", "# 1"), ("+-", "+", "+")],
)
def test_a_label_is_the_one_class_that_fits(filled, classes, typed, meant):
    for place, line in zip(LABELS, range(4), strict=True):
        table = filled.assign(label=[typed if number == line else "" for number in range(4)])
        assert read(table, task=task_of(classes=classes)) == ({place: meant}, [])


def test_a_label_that_fits_two_classes_is_refused(filled):
    with pytest.raises(InputError, match="'1' could be '001', '01'"):
        read(filled.assign(label="1"), task=task_of(classes=["01", "001"]))


def test_every_sheet_is_read(filled):
    with pd.ExcelWriter(book := io.BytesIO()) as sheets:
        pd.DataFrame({"how": ["a is good", "b is bad"]}).to_excel(sheets, sheet_name="help", index=False)
        filled[:3].to_excel(sheets, sheet_name="Monday", index=False)
        filled[3:].to_excel(sheets, sheet_name="Tuesday", index=False)
    answers, [note] = read(book.getvalue())
    assert answers == LABELS and note.code == "sheet-unused" and "'help'" in note.text


def test_a_contradiction_is_refused_in_one_file_and_told_between_rounds(filled):
    other = filled[:1].assign(label="b")
    with pytest.raises(InputError, match=r"'a' in 0.csv, line 2, and 'b' in 0.csv, line 6"):
        read(pd.concat([filled, other]))
    answers, [note] = read(filled, other)
    assert answers == LABELS | {5: "b"} and note.code == "label-replaced"
    assert "'b' in 1.csv, line 2" in note.text and "'a' in 0.csv, line 2" in note.text


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.slow
def test_no_command_replaces_labels_or_a_model(tlcore):
    first = f"{EAST} --review review.csv --save model"
    assert tlcore(first)[0] == tlcore(first)[0] == 0  # nothing is filled in yet
    review = pd.read_csv("review.csv").assign(label=[None] * 49 + ["moss"])
    review.to_csv("review.csv", sep=";", index=False, encoding="utf-16")
    Path("slip.csv").write_bytes(to_csv(review) + b"a,b,c,d,e,f,g,h\r\n")
    plants(9, 5).to_csv("west.csv", index=False)
    Path("clicks.csv").write_text("user,item\nann,tea\nbob,jam\n")
    before = files()
    for kept in ("review.csv", "slip.csv", "west.csv", "model"):
        lines = [f"{EAST} --{flag} {kept}" for flag in ("out", "review", "history")]
        lines += [f"recommend clicks.csv --out {kept}", f"predict model east.csv --out {kept}"]
        for line in lines + [f"{EAST} --save {kept}"] * (kept != "model"):
            status, messages = tlcore(line)
            assert status == 2 and "would be lost" in messages, line
    assert files() == before


def test_labels_typed_into_the_predictions_are_kept(tlcore):
    plants(80, 2).assign(label=["moss", "fern"] + [None] * 78).to_csv("east.csv", index=False)
    assert tlcore(EAST)[0] == tlcore(EAST)[0] == 0
    out = pd.read_csv("out.csv")
    out.loc[7, "label"] = "fern"
    out.to_csv("out.csv", index=False)
    status, messages = tlcore(EAST)
    assert status == 2 and "out.csv holds labels" in messages


def test_a_model_that_cannot_be_saved_leaves_every_file_as_it_was(tlcore, monkeypatch):
    def fail(model):
        raise InputError("It cannot be saved.")

    Path("out.csv").write_text("earlier")
    before = files()
    monkeypatch.setattr(outputs, "to_bytes", fail)
    assert tlcore(f"{EAST} --review review.csv --save model")[0] == 2
    assert files() == before


def test_reviewed_rows_are_marked_and_the_next_round_keeps_this_one(tlcore):
    auto = EAST.replace("pooled-lr", "auto")
    tlcore(f"{auto} --review first.csv --review-count 80")
    review, out = pd.read_csv("first.csv").tail(3), pd.read_csv("out.csv")
    rows = (review["row"] - 1).tolist()
    opposite = np.where(out["prediction"][rows] == "moss", "fern", "moss").tolist()
    review.assign(label=opposite).to_csv("first.csv", index=False)
    _, messages = tlcore(f"{auto} --labels first.csv --review second.csv")
    assert "--labels first.csv --labels second.csv" in messages
    out = pd.read_csv("out.csv")
    assert out.index[out["labelled_by"] == "person"].tolist() == sorted(rows)
    assert out["prediction"][rows].tolist() == opposite and out["confidence"][rows].tolist() == [1, 1, 1]


def test_a_review_file_among_the_data_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_bytes(to_csv(TARGET.assign(label=list("abab") + [""] * 4)))
    Path("review.csv").write_bytes(to_csv(review_table(task_of(), LABELS)))
    with pytest.raises(SystemExit, match="2"):
        main(["classify", "rows.csv", "review.csv", "--out", "out.csv"])
    assert "--labels" in capsys.readouterr().err

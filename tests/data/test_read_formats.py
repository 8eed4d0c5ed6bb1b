"""Formats and dialects beyond plain CSV."""

import gzip
import io
import uuid

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.data.saving import noted, ratings, reviews, rows_of, table, workbook, zipped
from tlcore.data.readers import archives, read_table, read_tables
from tlcore.errors import InputError

ARFF = """% Trees
@RELATION trees
@attribute 'trunk girth' real
@attribute soil {clay,'dry sand'}
@attribute class {oak,ash}

@data
1.5,'dry sand',oak
% felled
?,clay,ash
12,?,?
"""


def test_arff():
    assert rows_of(table(ARFF, "trees.txt").frame) == [
        ["trunk girth", "soil", "class"],
        ["1.5", "dry sand", "oak"],
        ["", "clay", "ash"],
        ["12", "", ""],
    ]


def test_arff_with_strings_dates_and_sparse_rows():
    head = "@relation r\n@attribute t string\n@attribute date date 'yyyy-MM-dd'\n@attribute n real\n@data\n"
    read = table(head + "'it\\'s fine, très bon',2024-03-01,7\n{0 \"dull\", 1 2024-03-02}\n")
    assert rows_of(read.frame)[1:] == [
        ["it's fine, très bon", "2024-03-01", "7"],
        ["dull", "2024-03-02", "0"],
    ]


def test_svmlight():
    assert rows_of(table("# made up\n+1 1:0.25 3:10 \n-1 2:-4 # odd\n", "train").frame) == [
        ["feature 1", "feature 2", "feature 3", "label"],
        ["0.25", "0", "10", "1"],
        ["0", "-4", "0", "-1"],
    ]


def test_a_zip_gives_each_of_its_tables_and_asks_when_one_is_wanted():
    files = {"a/x.csv": ratings().to_csv(index=False), "b.xlsx": workbook(data=rows_of(reviews()))}
    content = zipped({**files, "README.md": "About", "__MACOSX/._b.xlsx": "junk"})
    tables = read_tables(content, "all.zip")
    assert [(each.name, len(each.frame)) for each in tables] == [
        ("all.zip/a/x.csv", 30),
        ("all.zip/b.xlsx", 24),
    ]
    assert read_table(content, "all.zip", tables[1].options).columns == list(reviews())
    with pytest.raises(InputError, match=r"one of the files in all\.zip: 'a/x\.csv', 'b\.xlsx'"):
        read_table(content, "all.zip")


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"x.csv": content})])
def test_unpacking_has_a_limit(pack, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(pack(b"1,2\n" * 2**19), "packed")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "is damaged"),
        (gzip.compress(b"a,b\n1,2\n" * 50)[:-12], "cannot be unpacked"),
        (ARFF.replace("?,clay", "?,loam").encode(), "ARFF .*loam"),
        (b"1 1:2\n0 1:x\n", "svmlight"),
        (b'[{"a": 1},\n{"a": 2}\n{"a": 3}]', "line 3 is not a whole JSON object"),
        (b'[{"a": 1}, 2]', "row 2 is not a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gets_its_true_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(content, "file")


def test_json_of_another_shape_is_not_read_as_csv():
    with pytest.raises(InputError, match="row 1 is not a JSON object"):
        table("[[1,2],[3,4]]", "pairs.json")


def test_parquet_columns_that_are_no_text_are_left_out():
    spans = pa.table(pd.DataFrame({"span": pd.interval_range(0, 2)}))
    keys = pa.array([uuid.UUID(int=2**127 + n).bytes for n in (1, 2)], pa.uuid())
    columns = {"key": keys, "blob": [b"\xff\xfe", b"\x80"], "span": spans["span"], "text": ["one", "two"]}
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    read = read_table(content.getvalue(), "data.parquet")
    assert rows_of(read.frame) == [["text"], ["one"], ["two"]]
    assert all(name in read.notes[0].text for name in ("'key'", "'blob'", "'span'"))


@pytest.mark.parametrize(
    ("written", "meant"),
    [(r'"A \"fine\" day; or not \\"', 'A "fine" day; or not \\'), (r'"C:\new\"', "C:\\new\\")],
)
def test_a_backslash_escapes_only_where_the_quotes_need_it(written, meant):
    text = '"item";"title"\n' + "".join(f'"{n}";"Song {n}"\n' for n in range(9)) + f'"9";{written}\n'
    assert table(text).frame.title.tolist()[8:] == ["Song 8", meant]


def test_single_quotes_wrap_cells():
    text = "'label','text'\n" + "'good','so, so \"cool\"'\n'bad','it''s dull, isn\\'t it'\n" * 4
    assert table(text).frame.text.tolist()[:2] == ['so, so "cool"', "it's dull, isn't it"]


@pytest.mark.parametrize("top", ["", "user item rating\n", "# user item rating\n"])
@pytest.mark.parametrize("line", ["{} {} {}\n", "{:>5} {:>4}   {} \n"])
def test_spaces_separate_one_or_many(top, line):
    rows = [[f"u{n % 12}", str(n * 7 % 11), str(n % 5)] for n in range(30)]
    assert rows_of(table(top + "".join(line.format(*row) for row in rows)).frame)[1:] == rows


def test_two_spaces_may_hold_an_empty_cell():
    assert table("1 a 5\n2  6\n3 c 7\n", separator="space").frame.iloc[1].tolist() == ["2", "", "6"]


@pytest.mark.parametrize(
    "lines",
    [
        ["soft warm wool", "thin cold cotton"] * 9,
        ["slow, loud,", "well, it works, mostly, I think", "bad, sad", "fine, good, cheap"] * 5,
        ["it broke at once", "# 1 in my house", "#happy with it", "does the job well", "not worth a cent"]
        * 4,
    ],
)
def test_documents_stay_whole(lines):
    assert table("\n".join(lines), "new.txt").frame["column 1"].tolist() == lines


@pytest.mark.parametrize("comment", ["# dvd,good,old row", "#dvd,good,old row", "# checked, up, to, here"])
def test_a_row_that_is_commented_out_is_skipped(comment):
    lines = reviews().assign(text="a few words").to_csv(index=False).split("\n")
    read = table("\n".join([*lines[:9], comment, *lines[9:]]))
    assert read.frame.domain.tolist() == reviews().domain.tolist()
    assert noted(read, "rows-skipped", "line 10")


def test_one_column_of_a_workbook_under_a_title():
    documents = [[f"remark number {n}"] for n in range(9)]
    read = read_table(workbook(data=[["Spring survey"], [], ["Comment"], *documents]), "new.xlsx")
    assert rows_of(read.frame) == [["Comment"], *documents]


def test_an_opendocument_sheet():
    def row(*cells):
        texts = (
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>'
            for c in cells
        )
        return f"<table:table-row>{''.join(texts)}</table:table-row>"

    rows = row("label", "text") + row("good", "007") + row("bad", "très")
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<document><table:table table:name="data">{rows}</table:table></document>',
    }
    assert rows_of(read_table(zipped(parts), "data.ods").frame)[1:] == [["good", "007"], ["bad", "très"]]


def test_a_hidden_sheet_is_passed_over():
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=rows_of(ratings(90)), new=rows_of(reviews()))))
    book["old"].sheet_state = "hidden"
    book.save(content := io.BytesIO())
    assert read_table(content.getvalue(), "data.xlsx").options.sheet == "new"

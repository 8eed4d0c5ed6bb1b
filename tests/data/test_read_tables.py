import io
import pickle
import zipfile
from unittest.mock import Mock

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.data.saving import noted, ratings, reviews, rows_of, table, workbook
from tlcore.data.readers import TableOptions, files, read_table
from tlcore.data.readers import table as limits
from tlcore.errors import InputError
from tlcore.features.cells import read_numbers


def numbers_of(read):
    return read_numbers(read.frame["x"], read.origin, "x", "")


def refusal(match, content, name="data.csv", **options):
    with pytest.raises(InputError, match=match) as caught:
        read_table(content.encode() if isinstance(content, str) else content, name, TableOptions(**options))
    return caught.value.setting


def test_cells_stay_exact_text():
    read = table("id,label,text\n007,NA, null \n1234567890123456789,None,=1+1\n1.50,,<b>x</b>\n")
    assert read.frame.to_numpy().tolist() == [
        ["007", "NA", " null "],
        ["1234567890123456789", "None", "=1+1"],
        ["1.50", "", "<b>x</b>"],
    ]


def test_rows_know_their_line_past_titles_gaps_and_line_breaks():
    read = table('My title\n\nlabel,text\na,"one\ntwo\nthree"\n\nb,four\nc\nd,five\n')
    assert read.lines.tolist() == [4, 8, 9, 10]
    assert read.where(1) == "data.csv, line 8"
    assert noted(read, "rows-skipped", "line 1", "My title")
    assert noted(read, "short-rows", "line 9")


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp932", "とても良い商品です。また買います"),
        ("gbk", "这个产品非常好，质量不错"),
        ("cp1251", "очень хороший товар"),
        ("cp1252", "c’est génial – très bon café, même si la qualité a déçu à Noël"),
        ("cp1254", "Çok güzel bir ürün, kargo hızlı geldi ve teşekkür ederim"),
        ("cp1257", "Labai gera prekė, ačiū už greitą pristatymą"),
        ("utf-16-le", "schön für die Küche"),
    ],
)
def test_encodings(encoding, sentence):
    content = ("label,text\n" + f'good,"{sentence}"\nbad,"{sentence}"\n' * 10).encode(encoding)
    assert set(read_table(content, "data.csv").frame.text) == {sentence}


def test_an_encoding_can_be_chosen():
    content = ("label,text\n" + "good,très bon\n" * 9).encode("cp1252")  # too little to tell code pages apart
    chosen = read_table(content, "data.csv", TableOptions(encoding="cp1252"))
    assert (chosen.frame.text[0], chosen.notes) == ("très bon", ())


def test_the_only_accent_may_be_on_the_last_line():
    content = ("label,text\n" + "good,a plain remark\n" * 20_000 + "bad,a café\n").encode("cp1252")
    assert read_table(content, "data.csv").frame.text.iloc[-1] == "a café"


def test_options_override_each_guess():
    read = table('1 "2 3\n4 5 6"\n', separator="space", header=True, quoting=False, encoding="ascii")
    assert rows_of(read.frame) == [["1", '"2', "3"], ["4", "5", '6"']]
    assert len(table(reviews(), header=False).frame) == 25


def test_repeated_and_blank_names_are_told_apart():
    read = table("text,Text,,label\na,b,c,d\n")
    assert read.columns == ["text", "Text (2)", "column 3", "label"]


def test_columns_that_pandas_numbered_are_a_header():
    assert table(pd.DataFrame([[0.5] * 6] * 3)).columns == list("012345")


def test_a_value_that_is_also_a_common_name_makes_no_header():
    read = table("".join(f"movie,{['text', 'review'][i % 2]},some words {i}\n" for i in range(12)))
    assert (read.options.header, len(read.frame)) == (False, 12)


def test_unlabelled_first_and_last_rows_are_no_title_or_footer():
    lines = ["no label yet\t", *(f"a remark, number {i}\t{i % 2}" for i in range(12)), "nor here"]
    assert table("\n".join(lines)).frame["column 1"].tolist() == [line.split("\t")[0] for line in lines]


@pytest.mark.parametrize("header", [[], ["text"]])
def test_commas_in_a_list_of_documents_do_not_split_it(header):
    lines = ["Good, but slow.", "It broke on the first day.", "Cheap, light, loud.", "Fine, thanks."] * 5
    assert table("\n".join(header + lines), "new.txt").frame.iloc[:, 0].tolist() == lines


@pytest.mark.parametrize("plain_rows", [10, 3000])
def test_stray_quotes_in_a_tab_file_swallow_no_row(plain_rows):
    lines = [f"remark {i}\t{i % 2}" for i in range(plain_rows)] + ['"Wow\t1', "so so\t0", '"Top" buy\t1']
    read = table("\n".join(lines))
    assert read.frame.apply("\t".join, axis=1).tolist() == lines
    assert read.options.quoting is False


def test_stray_quotes_that_pair_up_are_asked_about():
    text = 'fine\t1\n"I love it\t1\nso so\t0\nnever again"\t0\nwell\t1\n'
    assert refusal("line 2 opens a quote", text) == "quoting"
    assert [len(table(text, quoting=quoting).frame) for quoting in (False, True)] == [5, 3]


def test_an_unclosed_quote_is_named():
    text = "label,text\n" + 'good,"fine, really"\n' * 9 + 'bad,"cut off\n'
    assert refusal("line 11 has a cell that opens with a quote", text) == "quoting"


def test_a_row_with_too_many_cells_is_named():
    text = "label,text\n" + "good,fine\n" * 9 + "bad,slow,loud\n"
    assert refusal("line 11 has 3 cells where 2 are expected", text) == "separator"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("3,5", 3.5),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("\u22122", -2),
        ("(2.5)", -2.5),
        ("2.5-", -2.5),
        ("２．５", 2.5),
        (" +1e-3 ", 0.001),
        ("45 %", 0.45),
        ("-$4.50", -4.5),
    ],
)
def test_spellings_of_numbers(cell, value):
    assert numbers_of(table(f"id\tx\na\t{cell}\nb\t7\n")).tolist() == [value, 7]


@pytest.mark.parametrize(("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_an_ambiguous_number_is_asked_about_unless_others_settle_it(cell, point, comma):
    def second(other, **options):
        return numbers_of(table(f"id;x\na;{other}\nb;{cell}\n", **options))[1]

    with pytest.raises(InputError, match=f"line 3: '{cell}' in the column 'x'.*decimal mark"):
        second("7")
    assert second("7", decimal=".") == second("0.5") == point
    assert second("7", decimal=",") == second("0,5") == comma


def test_workbook_cells_read_as_they_are_shown():
    frame = pd.DataFrame({"id": [7.0], "score": [0.5], "date": [pd.Timestamp("2024-03-01")], "text": ["NA"]})
    read = read_table(workbook(data=[[], *rows_of(frame)]), "data.xlsx")
    assert read.frame.iloc[0].tolist() == ["7", "0.5", "2024-03-01", "NA"]
    assert read.where(0) == "data.xlsx, row 3"


def test_a_formula_without_a_result_is_empty():
    read = read_table(workbook(data=[["label", "text"], ["=1+1", "fine"], ["bad", "poor"]]), "data.xlsx")
    assert read.frame.label.tolist() == ["", "bad"]


def test_a_sheet_can_be_chosen():
    content = workbook(first=rows_of(ratings()), second=rows_of(reviews()))
    read = read_table(content, "data.xlsx")
    assert (read.options.sheet, read.sheets) == ("first", ("first", "second"))
    assert noted(read, "sheet-chosen", "'second'")
    assert read_table(content, "data.xlsx", TableOptions(sheet="second")).columns == list(reviews())
    assert refusal("sheets are: 'first', 'second'", content, sheet="third") == "sheet"


def test_all_sheets_of_a_workbook_come_from_one_parse(monkeypatch):
    content = workbook(first=rows_of(ratings()), blank=[], second=[["label"], ["'=a"]])
    monkeypatch.setattr(pd, "read_excel", parse := Mock(wraps=pd.read_excel))
    first, second = files.read_sheets(content, "data.xlsx")
    assert first.columns == list(ratings()) and second.frame["label"].tolist() == ["=a"]
    assert second.where(0) == "data.xlsx, sheet 'second', row 2" and not first.notes + second.notes
    assert parse.call_count == 1


def test_json_lines_keep_long_ids_and_mixed_types():
    read = table('{"id": 12345678901234567890123, "x": null}\n\n{"id": "007", "y": true}\n', "data.jsonl")
    assert rows_of(read.frame) == [["id", "x", "y"], ["12345678901234567890123", "", ""], ["007", "", "true"]]
    assert read.lines.tolist() == [1, 3]
    refusal("line 2 is not a whole JSON object", '{"id": 1}\n{"id": \n', "data.jsonl")


def test_parquet_keeps_long_ids_and_notes_what_it_leaves_out():
    frame = pd.DataFrame({"id": [2**63 - 1, 7], "label": [1.0, None], "tags": [["a"], []]})
    read = read_table(frame.to_parquet(), "data.parquet")
    assert rows_of(read.frame) == [["id", "label"], ["9223372036854775807", "1"], ["7", ""]]
    assert noted(read, "unreadable-columns", "'tags'")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b" \n,,\n", {}, "is empty"),
        (b"user,item,rating\n", {}, "a header and no rows"),
        (pickle.dumps([1, 2, 3, 4], protocol=5), {}, "is a pickle"),
        (b"\xd0\xcf\x11\xe0 rest", {}, "has a password"),
        (b"PK\x03\x04 cut off", {}, "is damaged"),
        (b"PK\x05\x06" + bytes(18), {}, "nor a zip of tables"),
        (b"PAR1\x15 cut off", {}, "damaged"),
        (bytes(range(256)), {}, "does not look like text"),
        (b"a,b\n\xe9,c\n", {"encoding": "utf-8"}, "cannot be read as 'utf-8'"),
        (b"a,b\n", {"encoding": "klingon"}, "cannot be read as 'klingon'"),
        (b"a,b\n", {"separator": '"'}, "separator cannot"),
        (b"a,b\n", {"decimal": ";"}, "decimal mark must"),
    ],
)
def test_refusals_name_their_cause(content, options, message):
    refusal(message, content, **options)


def test_limits_on_size_columns_and_cells(monkeypatch):
    refusal("200 MB", bytes(limits.MAX_FILE_BYTES + 1))
    refusal("10,001 columns", "a,b\n1,2\n" + "1," * limits.MAX_COLUMNS + "1\n", separator=",")
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    frame = ratings()
    json_lines = frame.to_json(orient="records", lines=True)
    for content in frame.to_csv(), json_lines, frame.to_parquet(), workbook(data=rows_of(frame)):
        refusal("50 cells", content)


def test_a_workbook_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(files, "MAX_WORKBOOK_BYTES", limits.MEGABYTE)
    content = io.BytesIO(workbook(data=rows_of(ratings())))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/large.xml", " " * limits.MEGABYTE)
    refusal("unpacks to more than the limit of 1 MB", content.getvalue())


def test_parquet_counts_each_copy_of_a_repeated_text(monkeypatch):
    monkeypatch.setattr(files, "MAX_PARQUET_BYTES", limits.MEGABYTE)
    content = io.BytesIO()
    pq.write_table(pa.table({"text": ["word " * 400] * 1000}), content)
    assert len(content.getvalue()) < 20_000
    refusal("unpacks to more than the limit of 1 MB", content.getvalue())


def test_workbook_cells_keep_their_type_beside_equal_ones_of_another():
    rows = [["label", "text"], [1, "007"], [True, "a\r\nb"], [0, 1234567890123456789], [False, 7]]
    assert rows_of(read_table(workbook(data=rows), "data.xlsx").frame)[1:] == [
        ["1", "007"],
        ["TRUE", "a\nb"],
        ["0", "1.234567890123457e+18"],
        ["FALSE", "7"],
    ]

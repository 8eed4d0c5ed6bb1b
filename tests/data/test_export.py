import csv
import io
import os

import pandas as pd
import pytest

from tlcore.data.export import check_writable, to_csv, write_all
from tlcore.data.readers import read_table
from tlcore.errors import InputError


def cells(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1", "-1\n=2", "＝1"])
def test_formulas_stay_text_in_cells_and_headers(cell, dtype):
    frame = pd.DataFrame({cell: pd.Series([cell], dtype=dtype)})
    assert cells(frame) == [["'" + cell], ["'" + cell]]
    assert frame.iloc[0, 0] == cell


def test_everything_else_is_written_exactly():
    texts = [
        "-1",
        "-0.5",
        "-1,5",
        "+2e-3",
        "007",
        "1234567890123456789",
        "NA",
        "![x](y)",
        "<b>x</b>",
        'a,"b"\nc',
    ]
    frame = pd.DataFrame({"text": texts, "score": -0.25}, index=[3] * len(texts))
    assert cells(frame) == [["text", "score"], *([text, "-0.25"] for text in texts)]


def test_an_export_reads_back_as_it_was():
    texts = ["+", "-", "=1+1", "'+", "''=x", "'tis", "'-1", "-1", "@ann", "a+"]
    frame = pd.DataFrame({"label": texts, "+/-": texts[::-1], "text": "a b"}, dtype="str")
    pd.testing.assert_frame_equal(read_table(to_csv(frame), "out.csv").frame, frame)


def test_blanks_long_numbers_and_repeated_names():
    frame = pd.DataFrame([[2**63 - 1, None], [None, "=x"]], columns=["a", "a"], dtype=object)
    assert cells(frame) == [["a", "a"], ["9223372036854775807", ""], ["", "'=x"]]
    assert cells(frame[:0]) == [["a", "a"]]


def test_excel_is_told_that_the_text_is_utf8():
    assert to_csv(pd.DataFrame({"é": ["好"]})) == b"\xef\xbb\xbf" + "é\r\n好\r\n".encode()


def test_a_file_is_replaced_whole_through_a_link_and_keeps_its_permissions(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    write_all({path: b"old"})
    path.chmod(0o600)
    link.symlink_to(path)
    write_all({link: b"new"})
    assert path.read_bytes() == b"new" and path.stat().st_mode & 0o777 == 0o600
    assert link.is_symlink() and set(tmp_path.iterdir()) == {path, link}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_all({path: b"new"})
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("locked", ["a", "c", "d"])
def test_a_file_that_cannot_be_replaced_leaves_all_as_they_were(tmp_path, monkeypatch, locked):
    def replace(source, target, real=os.replace):
        if tmp_path / locked in (source, target):
            raise PermissionError(13, "In use")
        real(source, target)

    for name in "acd":
        (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(InputError, match="In use"):
        write_all({tmp_path / name: b"new" for name in "abcd"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys("acd", b"old")
    monkeypatch.undo()
    write_all({tmp_path / name: b"new" for name in "abcd"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys("abcd", b"new")


def test_a_path_is_checked_without_a_trace(tmp_path):
    check_writable(tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == []
    for path, cause in [
        (tmp_path, "it is a folder"),
        (tmp_path / "absent" / "out.csv", "there is no folder"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            check_writable(path)
        assert caught.value.setting == "out"

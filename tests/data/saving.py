"""Small tables, and the formats that people save them in."""

import io
import zipfile

import openpyxl
import pandas as pd

from tlcore.data.readers import TableOptions, read_table

TEXTS = ["Très bon café, not bad", 'He said "wow" twice', "broke; a naïve design", "one line\nand another"]


def reviews(count=24):
    return pd.DataFrame(
        {
            "domain": [["books", "dvd", "kitchen"][i % 3] for i in range(count)],
            "label": ["" if i % 3 == 2 else ["good", "bad"][i % 2] for i in range(count)],
            "text": [f"{TEXTS[i % 4]} number {i}" for i in range(count)],
        }
    )


def ratings(count=30):
    return pd.DataFrame(
        {
            "user": [f"{i % 6:03}" for i in range(count)],
            "item": [str(100 + i % 7) for i in range(count)],
            "rating": [(1 + i * 7 % 10) / 2 for i in range(count)],
        }
    )


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def table(source, name="data.csv", **options):
    """A table from a frame or from a file's text."""
    text = source if isinstance(source, str) else source.to_csv(index=False)
    return read_table(text.encode(), name, TableOptions(**options))


def codes(read):
    """The codes of the notes of a table or a data set."""
    return [note.code for note in read.notes]


def noted(read, code, *facts):
    """Whether a note of that code states all these facts, such as a count or a column's name."""
    return any(note.code == code and all(fact in note.text for fact in facts) for note in read.notes)

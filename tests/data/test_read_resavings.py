"""However a table is saved, it gives the clean file's result."""

import csv
import gzip

import pandas as pd
import pytest

from tests.data.saving import ratings, reviews, rows_of, workbook, zipped
from tlcore.data.readers import read_domains, read_ratings, read_table


def text(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def padded(frame):
    return "".join(
        " , ".join('"' + str(cell).replace('"', '""') + '"' for cell in row) + " \n" for row in rows_of(frame)
    )


SAVINGS = {
    "plain": lambda f: text(f).encode(),
    "semicolons and decimal commas": lambda f: text(f, sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda f: text(f, decimal=",").encode(),
    "tabs": lambda f: text(f, sep="\t").encode(),
    "bars": lambda f: text(f, sep="|").encode(),
    "double colons": lambda f: text(f, sep="~").replace("~", "::").encode(),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL).encode(),
    "padded quotes": lambda f: padded(f).encode(),
    "Windows line ends": lambda f: text(f).replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda f: text(f).replace("\n", "\r").encode(),
    "no last line end": lambda f: text(f).rstrip("\n").encode(),
    "byte-order mark": lambda f: text(f).encode("utf-8-sig"),
    "UTF-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "Windows-1252": lambda f: text(f).encode("cp1252"),
    "sep line": lambda f: ("sep=;\n" + text(f, sep=";")).encode(),
    "title": lambda f: ("Export of March\n\n" + text(f)).encode(),
    "title with cells": lambda f: ("Survey,,\nExported:,2024-03-01,\n,,\n" + text(f)).encode(),
    "footer": lambda f: (text(f) + "\nExported by the shop\n").encode(),
    "empty rows": lambda f: (text(f[:5]) + "\n,,\n  \n" + text(f[5:], header=False) + "\n\n").encode(),
    "empty columns": lambda f: text(pd.concat([pd.Series("", f.index, name=""), f], axis=1)).encode(),
    "upper-case padded header": lambda f: text(f.rename(columns=lambda c: f" {c.upper()} ")).encode(),
    "no header": lambda f: text(f, header=False).encode(),
    "foreign header": lambda f: text(f.set_axis(["kto", "co", "jak"], axis=1)).encode(),
    "row numbers": lambda f: text(f, index=True).encode(),
    "reversed columns": lambda f: text(f.iloc[:, ::-1]).encode(),
    "two files joined": lambda f: (text(f[:9]) + text(f[9:])).encode(),
    "JSON Lines": lambda f: f.to_json(orient="records", lines=True).encode(),
    "JSON array": lambda f: f.to_json(orient="records", indent=2).encode("utf-8-sig"),
    "row names from R": lambda f: text(f, index=True, index_label=False).encode(),
    "backslash escapes": lambda f: text(
        f, quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"
    ).encode(),
    "gz": lambda f: gzip.compress(text(f).encode()),
    "zip": lambda f: zipped({"export/table.csv": text(f)}),
    "Parquet": lambda f: f.to_parquet(),
    "xlsx": lambda f: workbook(data=rows_of(f)),
    "xlsx without a header": lambda f: workbook(data=rows_of(f)[1:]),
    "xlsx with a title": lambda f: workbook(data=[["Export of March"], [], *rows_of(f)]),
    "xlsx with a total": lambda f: workbook(data=[*rows_of(f), ["Total", 24, 80.5]]),
    "xlsx with a margin": lambda f: workbook(data=[[], *([None, *row] for row in rows_of(f))]),
    "xlsx with a cover": lambda f: workbook(cover=[["About"], ["Author", "Kim"]], data=rows_of(f)),
}


@pytest.mark.slow
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_classification_table(saving):
    clean = reviews()
    data = read_domains([read_table(SAVINGS[saving](clean), "reviews")])
    assert data.domains.tolist() == clean.domain.tolist()
    assert data.labels.tolist() == [label or None for label in clean.label]
    assert data.rows[data.text_column].tolist() == clean.text.tolist()


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_ratings_table_and_that_its_resolved_options_read_it_again(saving):
    content = SAVINGS[saving](ratings())
    first = read_table(content, "ratings")
    data = read_ratings(first)
    pd.testing.assert_frame_equal(data.ratings, ratings())
    assert data.unlabeled is None
    again = read_table(content, "ratings", first.options)
    pd.testing.assert_frame_equal(again.frame, first.frame)
    assert again.options == first.options

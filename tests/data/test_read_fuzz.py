"""Damaged files and odd options end in a sound result or in our own error."""

import os
import random

import numpy as np
import pytest
from scipy import sparse

from tests.data.saving import ratings, reviews, rows_of, workbook, zipped
from tlcore.data.export import to_csv
from tlcore.data.readers import (
    TableOptions,
    guess_domain_columns,
    read_domains,
    read_ratings,
    read_table,
    suggest_cuts,
)
from tlcore.errors import InputError

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("TLCORE_FUZZ_ROUNDS", "12"))
CELLS = [
    "",
    " ",
    '"',
    "\n",
    "NA",
    "inf",
    "1e999",
    "-1e308",
    "1,234",
    "1.0",
    "label",
    "Total",
    "# x",
    "\ufeff",
    "好",
]
BYTES = [
    b'"',
    b",",
    b";",
    b"\t",
    b"::",
    b"\n",
    b"\r",
    b"\n\n",
    b"\x00",
    b"\xff",
    b"\x1f",
    b"\\ud800",
    b"sep=;\n",
]
OPTIONS = {
    "separator": [",", "tab", "::", "none", "space", "§", "1", "\\", "]"],
    "header": [True, False],
    "quoting": [True, False],
    "encoding": ["utf-8", "utf-16", "latin-1", "utf-7", "hex", ""],
    "decimal": [".", ","],
    "sheet": ["data", "other"],
}
FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "tsv": lambda frame: frame.to_csv(index=False, header=False, sep="\t").encode(),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "zip": lambda frame: zipped({"table.csv": frame.to_csv(index=False)}),
    "parquet": lambda frame: frame.to_parquet(compression=None),
    "xlsx": lambda frame: workbook(data=rows_of(frame)),
}


def damaged_table(chance, extension):
    scores = reviews().assign(text=np.linspace(-1, 1, 24), label=np.arange(24) % 5)
    frame = chance.choice([reviews(), ratings(), scores]).astype(str)[: chance.choice([1, 2, 5, 30, 30, 30])]
    frame = frame[chance.sample(list(frame), chance.choice([1, 2, 3, 3, 3, 3]))].copy()
    for _ in range(chance.randrange(4)):
        rows = chance.choice([0, -1, chance.randrange(len(frame)), slice(None)])
        frame.iloc[rows, chance.randrange(frame.shape[1])] = chance.choice(CELLS)
    content = bytearray(FORMATS[extension](frame))
    for _ in range(chance.choice([0, 0, 1, 4])):
        place, new = chance.randrange(len(content) + 1), chance.choice([*BYTES, chance.randbytes(2), b""])
        content[place : place + chance.choice([0, len(new), len(new), 50])] = new
    options = {name: chance.choice(values) for name, values in OPTIONS.items() if chance.random() < 0.1}
    return read_table(bytes(content), f"file{chance.randrange(99)}.{extension}", TableOptions(**options))


def check_domains(tables, chance):
    columns = guess_domain_columns(tables)
    data = read_domains(
        tables, columns, cuts=suggest_cuts(tables, columns) if chance.random() < 0.5 else None
    )
    assert data.X.shape == (len(data.rows), len(data.feature_names))
    assert len(data.labels) == len(data.domains) == len(data.rows)
    assert np.isfinite(sparse.csr_array(data.X).data).all()
    assert to_csv(data.rows)


def check_ratings(tables, chance):
    data = read_ratings(*tables)
    assert np.isfinite(data.ratings.rating).all()
    assert not data.ratings.duplicated(["user", "item"]).any()


# The deprecation is of a call that pandas makes to calamine 0.12.
@pytest.mark.filterwarnings("error", "ignore:The default load_merged_cells:DeprecationWarning")
@pytest.mark.parametrize("extension", FORMATS)
def test_damaged_files(extension):
    results, messages = 0, []
    for seed in range(ROUNDS):
        chance, tables = random.Random(f"{extension}{seed}"), []
        for _ in range(chance.choice([1, 1, 2, 3])):
            try:
                tables.append(damaged_table(chance, extension))
            except InputError as error:
                messages.append(str(error))
        for check in (check_domains, check_ratings) if tables else ():
            try:
                check(tables, chance)
                results += 1
            except InputError as error:
                messages.append(str(error))
    assert results and messages
    assert all("\n" not in message and message.endswith(".") for message in messages)

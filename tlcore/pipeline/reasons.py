"""Why a model predicts what it does, by changing one column or word at a time. It works for any method."""

from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from tlcore.errors import InputError
from tlcore.features.columns import Columns
from tlcore.features.pretrained.embedding import Embedding
from tlcore.features.words import without_each_word
from tlcore.methods.shared.shares import logarithms
from tlcore.pipeline.labelling import takes_one_text
from tlcore.pipeline.model import Inputs, Model
from tlcore.progress import report, track

SWAPS = 12  # values of a column that stand for all of it
BATCH_ROWS = 4000
MOST_COLUMNS = 200  # the work grows with their square
MOST_WORDS = 200  # of a document
REASONS = 3
FINDING = "finding the reasons"
BY_COLUMNS = (
    f"Reasons come from permutation: each column's value is swapped for {SWAPS} typical ones of the target, "
    "and its effect is how far the predicted class's lead in log-odds then falls. That describes the model, "
    "not a cause. Columns that repeat each other share their effect."
)
BY_WORDS = "Reasons come from leaving out each word: they are those whose loss costs the prediction the most."


def columns_to_explain(inputs: Inputs) -> list[str]:
    encoding = inputs.encodings[0]
    if not isinstance(encoding, Columns):
        raise InputError("Reasons are for tables and texts, which these rows are not.", "explain")
    if any(isinstance(part, Embedding) for part in inputs.parts()):
        message = "Reasons need word features: a pretrained encoder would read each text hundreds of times."
        raise InputError(message, "explain")
    if len(columns := encoding.schema.features()) > MOST_COLUMNS:
        raise InputError(f"Reasons take at most {MOST_COLUMNS} columns, not {len(columns):,}.", "explain")
    return columns


def _typical(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Take the values at evenly spaced ranks, each once, with their shares. A random few are noisier."""
    ranks = ((np.arange(SWAPS) + 0.5) * len(cells) / SWAPS).astype(int)
    values = cells.sort_values(kind="stable").iloc[ranks]
    return values.drop_duplicates(), np.bincount(pd.factorize(values, use_na_sentinel=False)[0]) / SWAPS


def class_effects(model: Model, rows: pd.DataFrame, target: pd.DataFrame) -> pd.DataFrame:
    """Measure how far the predicted class's lead falls when a cell gives way to the values in `target`."""
    columns = columns_to_explain(model.inputs)
    parse = model.inputs.encodings[0].schema.parse
    rows = parse(rows)
    swaps = {name: _typical(cells) for name, cells in parse(target).items()}
    effects = np.empty((len(rows), len(columns)))
    for batch in gen_batches(len(rows), BATCH_ROWS):
        own = rows.iloc[batch]
        scores = model.scores(own)
        codes = model.goal.decide(scores)
        for index, (name, (values, shares)) in enumerate(swaps.items()):
            report(FINDING, (batch.start + len(own) * index / len(columns)) / len(rows))
            changed = pd.concat([own] * len(values), ignore_index=True)
            changed[name] = values.repeat(len(own)).array
            leads = _leads(model, model.scores(changed), np.tile(codes, len(values)))
            effects[batch, index] = _leads(model, scores, codes) - shares @ leads.reshape(len(values), -1)
    return pd.DataFrame(effects.round(9), columns=columns)


def word_effects(model: Model, document: str) -> tuple[Any, pd.Series]:
    """Give the prediction, and how far its lead falls without each word."""
    variants = dict(islice(without_each_word(document).items(), MOST_WORDS))
    scores = model.scores([document, *variants.values()])
    codes = model.goal.decide(scores[:1]).repeat(len(scores))
    leads = _leads(model, scores, codes)
    return model.classes[codes[0]], pd.Series(leads[0] - leads[1:], index=list(variants))


def _leads(model: Model, scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Give the log-odds of each row's class in `codes` against its closest rival."""
    logs = logarithms(model.shares(scores))
    is_own = codes[:, None] == np.arange(logs.shape[1])
    return logs[is_own] - np.where(is_own, -np.inf, logs).max(axis=1)


def reasons(model: Model, rows: pd.DataFrame) -> list[str]:
    """Name, for each row, the few columns or words that speak most for its prediction."""
    columns = columns_to_explain(model.inputs)
    if not takes_one_text(model.inputs):
        return top_reasons(rows, class_effects(model, rows, rows))
    found = []
    for document in track(rows[columns[0]].fillna(""), FINDING):
        strongest = word_effects(model, document)[1].nlargest(REASONS)
        found.append("; ".join(strongest.index[strongest > 0]))
    return found


def top_reasons(rows: pd.DataFrame, effects: pd.DataFrame) -> list[str]:
    """Name the columns with the highest positive effects, each with the row's value."""
    cells = np.column_stack([rows[name].astype(object).map(partial(named_value, name)) for name in effects])
    order = np.argsort(-effects.to_numpy(), axis=1, kind="stable")[:, :REASONS]
    speaks_for = np.take_along_axis(effects.to_numpy(), order, axis=1) > 0
    return ["; ".join(row[best[kept]]) for row, best, kept in zip(cells, order, speaks_for, strict=True)]


def named_value(column: str, value: Any) -> str:
    if pd.isna(value):
        return f"{column} is blank"
    text = f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return f"{column} = {text if len(text) <= 30 else text[:29] + '…'}"

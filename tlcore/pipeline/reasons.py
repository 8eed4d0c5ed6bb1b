"""Why a model predicts what it does, by changing one column or word at a time. It works for any method."""

from collections.abc import Callable, Sequence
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

# From changed rows, and the position of each among the unchanged ones, to a number for each.
Measure = Callable[[pd.DataFrame, np.ndarray], np.ndarray]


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


def column_effects(
    rows: pd.DataFrame, columns: Sequence[str], target: pd.DataFrame, measure: Measure
) -> pd.DataFrame:
    """Rows x columns: how far the measure falls when the row's value gives way to those in `target`."""
    swaps = {name: _typical(target[name]) for name in columns}
    effects = np.empty((len(rows), len(columns)))
    for batch in gen_batches(len(rows), BATCH_ROWS):
        places = np.arange(len(rows))[batch]
        unchanged = measure(rows.iloc[places], places)
        for index, (name, (values, shares)) in enumerate(swaps.items()):
            report(FINDING, (batch.start + len(places) * index / len(columns)) / len(rows))
            repeated = np.tile(places, len(values))
            changed = rows.iloc[repeated].reset_index(drop=True)
            changed[name] = values.repeat(len(places)).reset_index(drop=True)
            effects[batch, index] = unchanged - shares @ measure(changed, repeated).reshape(len(values), -1)
    return pd.DataFrame(effects.round(9), columns=list(columns))


def _typical(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """The values at evenly spaced ranks, each once, and their shares. A random few would be noisier."""
    ranks = ((np.arange(SWAPS) + 0.5) * len(cells) / SWAPS).astype(int)
    values = cells.sort_values(kind="stable").iloc[ranks]
    return values.drop_duplicates(), np.bincount(pd.factorize(values, use_na_sentinel=False)[0]) / SWAPS


def class_effects(model: Model, rows: pd.DataFrame, target: pd.DataFrame) -> pd.DataFrame:
    """Each column's effect on the lead of the row's predicted class."""
    columns = columns_to_explain(model.inputs)
    parse = model.inputs.encodings[0].schema.parse
    rows = parse(rows)
    target = parse(target)
    codes = model.goal.decide(model.scores(model.inputs.transform(rows)))
    return column_effects(
        rows, columns, target, lambda changed, places: _leads(model, changed, codes[places])
    )


def word_effects(model: Model, document: str) -> tuple[Any, pd.Series]:
    """The prediction, and how far its lead falls without each word."""
    variants = dict(islice(without_each_word(document).items(), MOST_WORDS))
    (code,) = model.goal.decide(model.scores(model.inputs.transform([document])))
    leads = _leads(model, [document, *variants.values()], np.full(len(variants) + 1, code))
    return model.classes[code], pd.Series(leads[0] - leads[1:], index=list(variants), dtype=float)


def _leads(model: Model, rows: Any, codes: np.ndarray) -> np.ndarray:
    scores = logarithms(model.shares(model.scores(model.inputs.transform(rows))))
    is_own = codes[:, None] == np.arange(scores.shape[1])
    return scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)


def reasons(model: Model, rows: pd.DataFrame) -> list[str]:
    """For each row, the few columns or words that speak most for its prediction."""
    columns = columns_to_explain(model.inputs)
    found = []
    if not takes_one_text(model.inputs):
        return top_reasons(rows, class_effects(model, rows, rows))
    for document in track(rows[columns[0]].fillna(""), FINDING):
        strongest = word_effects(model, document)[1].nlargest(REASONS)
        found.append("; ".join(strongest.index[strongest > 0]))
    return found


def top_reasons(rows: pd.DataFrame, effects: pd.DataFrame) -> list[str]:
    """The columns with the highest positive effects, each with the row's value."""
    cells = np.column_stack([rows[name].astype(object).map(partial(named_value, name)) for name in effects])
    order = np.argsort(-effects.to_numpy(), axis=1, kind="stable")[:, :REASONS]
    speaks_for = np.take_along_axis(effects.to_numpy(), order, axis=1) > 0
    return ["; ".join(row[best[kept]]) for row, best, kept in zip(cells, order, speaks_for, strict=True)]


def named_value(column: str, value: Any) -> str:
    if pd.isna(value):
        return f"{column} is blank"
    text = f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return f"{column} = {text if len(text) <= 30 else text[:29] + '…'}"

"""Why a model predicts what it does, by changing one column or word at a time. It works for any method."""

from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import gen_batches

from tlcore.errors import InputError
from tlcore.features.columns import Columns
from tlcore.features.words import without_each_word
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.shares import logarithms
from tlcore.pipeline.labelling import takes_one_text
from tlcore.pipeline.model import Inputs, Model
from tlcore.progress import report, track

SWAPS = 12  # values of a column that stand for all of it
BATCH_VALUES = 200_000  # of the features at once. Each is held once for every swap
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
    if inputs.table is None:
        raise InputError("Reasons are for tables and texts, which these rows are not.", "explain")
    if inputs.embeddings():
        message = "Reasons need word features: a pretrained encoder would read each text hundreds of times."
        raise InputError(message, "explain")
    if len(columns := inputs.table.schema.features()) > MOST_COLUMNS:
        raise InputError(f"Reasons take at most {MOST_COLUMNS} columns, not {len(columns):,}.", "explain")
    return columns


def _typical(table: pd.DataFrame) -> pd.DataFrame:
    """Take each column's values at evenly spaced ranks. A random few are noisier."""
    ranks = ((np.arange(SWAPS) + 0.5) * len(table) / SWAPS).astype(int)
    return pd.DataFrame(
        {name: cells.sort_values(kind="stable").iloc[ranks].array for name, cells in table.items()}
    )


def class_effects(model: Model, rows: pd.DataFrame, target: pd.DataFrame) -> pd.DataFrame:
    """Measure how far the predicted class's lead falls when a cell gives way to the values in `target`.

    The swaps are made among the features, so that no row is encoded twice.
    """
    columns = columns_to_explain(model.inputs)
    encodings = model.inputs.encodings
    typical = _typical(encodings[0].schema.parse(target))
    swaps = model.inputs.transform(typical)
    owners = np.concatenate(list(map(_owners, encodings)))
    owners = np.resize(owners, swaps.shape[1])  # positive and negative parts each repeat the features
    width = swaps.nnz // SWAPS + 1 if sparse.issparse(swaps) else swaps.shape[1]
    effects = np.empty((len(rows), len(columns)))
    for batch in gen_batches(len(rows), BATCH_VALUES // width + 1):
        X = model.inputs.transform(rows.iloc[batch])
        scores = model.scorer.scores(X)
        codes = model.decide(X, scores)
        for index, name in enumerate(columns):
            report(FINDING, (batch.start + len(codes) * index / len(columns)) / len(rows))
            _, firsts, counts = np.unique(
                pd.factorize(typical[name])[0], return_index=True, return_counts=True
            )
            changed = _swapped(X, swaps[firsts], owners == name)
            leads = _leads(model, model.scorer.scores(changed), np.tile(codes, len(firsts)))
            effects[batch, index] = (
                _leads(model, scores, codes) - counts @ leads.reshape(len(firsts), -1) / SWAPS
            )
    return pd.DataFrame(effects.round(9), columns=columns)


def _owners(encoding: Columns) -> list[str]:
    """Name the column behind each feature."""
    owners = {feature: block.column for block in encoding.blocks() for feature in block.features}
    return [owners[feature] for feature in sorted(owners)]


def _swapped(X: Matrix, swaps: Matrix, is_swapped: np.ndarray) -> Matrix:
    """Repeat X for each row of `swaps`, which gives it the marked features."""
    kept = X * ~is_swapped
    given = swaps * is_swapped
    if sparse.issparse(X):
        rows, values = np.meshgrid(range(X.shape[0]), range(swaps.shape[0]))
        return kept.tocsr()[rows.ravel()] + given.tocsr()[values.ravel()]
    return (kept + given[:, None]).reshape(-1, X.shape[1])


def word_effects(model: Model, document: str) -> tuple[Any, pd.Series]:
    """Give the prediction, and how far its lead falls without each word."""
    variants = dict(islice(without_each_word(document).items(), MOST_WORDS))
    X = model.inputs.transform([document, *variants.values()])
    scores = model.scorer.scores(X)
    codes = model.decide(X[:1], scores[:1]).repeat(len(scores))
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
    order = np.argsort(-effects.to_numpy(), kind="stable")[:, :REASONS]
    return [
        "; ".join(row[best[own[best] > 0]])
        for row, own, best in zip(cells, effects.to_numpy(), order, strict=True)
    ]


def named_value(column: str, value: Any) -> str:
    if pd.isna(value):
        return f"{column} is blank"
    text = f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return f"{column} = {text if len(text) <= 30 else text[:29] + '…'}"


def explain_document(model: Model, document: str) -> tuple[Any, pd.Series]:
    """The prediction, and each word's pull towards it: how far its lead shrinks without that word."""
    label, pulls = word_effects(model, document)
    if len(pulls):
        pulls = pulls[abs(model.inputs.transform(list(pulls.index))).sum(axis=1) > 0]
    if pulls.empty:
        raise InputError("No word of this text is in the vocabulary, so there is nothing to go on.")
    return label, (pulls / (pulls.abs().max() or 1)).sort_values(ascending=False)

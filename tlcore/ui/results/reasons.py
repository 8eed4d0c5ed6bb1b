"""Which columns matter to a model, overall and for one row."""

from typing import cast

import numpy as np
import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.classification import Classification
from tlcore.pipeline.labelling import takes_one_text
from tlcore.pipeline.reasons import BY_COLUMNS, class_effects, columns_to_explain, named_value, top_reasons
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import HARM, METHOD
from tlcore.ui.charts import chart
from tlcore.ui.literal import literal
from tlcore.ui.results.studies import study
from tlcore.ui.results.tabs import only_if
from tlcore.ui.visitor import Stage

SAMPLED_ROWS = 300
SHOWN_COLUMNS = 12


def has_columns(stage: Stage) -> bool:
    """A lone text has its words instead."""
    inputs = cast(Classification, stage.playback.trial).pipeline.inputs_
    try:
        return bool(columns_to_explain(inputs)) and not takes_one_text(inputs)
    except InputError:
        return False


@only_if(has_columns)
def show_reasons(stage: Stage) -> None:
    trial = cast(Classification, stage.playback.trial)
    model, target = trial.pipeline.model(), trial.task.data.raw.iloc[trial.task.target_rows]
    sample = target.iloc[trial.sample(len(target), SAMPLED_ROWS)]
    effects = study(stage, "reasons", lambda: class_effects(model, sample, target))
    if effects is None:
        return
    overall, for_row = st.columns(2, gap="large")
    with overall:
        sizes = effects.abs().mean().nlargest(SHOWN_COLUMNS)
        _bars("Which columns matter", sizes, f"Mean size of the effect, on {len(sample):,} rows", "columns")
    with for_row:
        number = st.number_input(
            "Row of the target", 1, len(target), 1, help="In the order of the predictions."
        )
        row = target.iloc[[number - 1]]
        own = class_effects(model, row, target)
        why = top_reasons(row, own)[0] or "no column speaks for it more than typical values would"
        label = model.classes[model.goal.decide(trial.model.target_scores_[[number - 1]])[0]]
        st.markdown(f"The model predicts **{literal(str(label))}**: {literal(why)}.")
        largest = own.iloc[0][own.iloc[0].abs().nlargest(SHOWN_COLUMNS // 2).index].sort_values(
            ascending=False
        )
        largest.index = pd.Index(
            [named_value(name, row[name].astype(object).iloc[0]) for name in largest.index]
        )
        _bars(f"For and against {label}", largest, "Effect, in log-odds", "row reasons")
    st.caption(BY_COLUMNS)


def _bars(title: str, effects: pd.Series, x_title: str, key: str) -> None:
    colours = np.where(effects >= 0, METHOD, HARM).tolist()
    figure = bar_chart(
        title, list(effects.index), effects.tolist(), x_title, number_format=".2f", colours=colours
    )
    chart(figure, key, 110 + 28 * len(effects))

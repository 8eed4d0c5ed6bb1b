"""Settings and scores in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.data.catalog import DATASETS
from tlcore.experiments.facts import Facts
from tlcore.experiments.labels import Labels
from tlcore.experiments.run import STOPPED, Run
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import OWN, RunSettings, method_title
from tlcore.experiments.store.runs import headline
from tlcore.experiments.sweeps import Experiment
from tlcore.experiments.sweeps.sweep import sweep_labels
from tlcore.ui.forms import shown_value
from tlcore.wording import counted


def describe(settings: RunSettings, facts: Facts) -> str:
    """One line; settings at their defaults are left out."""
    data = facts.data or settings.data
    if facts.synthetic and "synthetic" not in data.lower():
        data += " (synthetic)"
    parts = [f"{method_title(settings.method)} on {data}"]
    if sources := facts.get("sources"):
        parts.append(f"from {', '.join(sources)} to {facts.get('target')}")
    values = {**settings.data_options, **settings.split, **settings.parameters, "seed": settings.seed}
    parts += listed(values, Labels.of(settings))
    if settings.given_labels:
        parts.append(f"{len(settings.given_labels)} of your labels")
    return "; ".join(parts)


def note_what_a_link_lacks(settings: RunSettings) -> None:
    if settings.given_labels:
        st.caption(
            f"A link cannot carry your {counted(len(settings.given_labels), 'label')}, "
            "so these settings alone give "
            "another result. The script under Reproduce holds the labels."
        )


def describe_score(run: Run) -> str:
    measure, score, baseline = headline(run)
    if measure is None:
        return "no score"
    beside = "" if baseline is None else f" (no transfer {shown_score(baseline, measure)})"
    return f"{MEASURES[measure].title} {shown_score(score, measure)}{beside}" + (
        ", stopped early" if run.status == STOPPED else ""
    )


def shown_score(score: float | None, measure: str) -> str:
    return format(score, MEASURES[measure].format_for(score))


def describe_sweep(experiment: Experiment) -> str:
    sweep, case = experiment.sweep, experiment.sweep.tasks[0]
    data = "your data" if case.data == OWN else DATASETS[case.data].title
    if experiment.description:
        parts = [experiment.title, counted(len(sweep.tasks), "task")]
    else:
        route = [f"from {', '.join(case.sources)} to {case.target}"] if case.sources else []
        route = route or [f"{counted(len(sweep.tasks), 'target')} in turn"] * bool(case.target)
        fixed = listed({**sweep.settings, **case.settings}, sweep_labels(sweep))
        parts = [f"{experiment.title} on {data}", *route, *fixed]
    return "; ".join([*parts, f"Seeds: {', '.join(map(str, sweep.seeds))}"])


def listed(values: Mapping[str, Any], labels: Labels) -> list[str]:
    return [
        f"{labels[name]}: {shown_value(value)}"
        for name, value in values.items()
        if name not in ("groups", "trace")
    ]


def percentages(shares: pd.Series) -> pd.Series:
    """Rounded here, as the headlines are. A browser would round some halves the other way."""
    return shares.map(lambda share: round(100 * float(share), 1))


def number_column(measure: str, label: str | None = None, scores: Any = ()) -> Any:
    title, shown = MEASURES[measure].title, MEASURES[measure].format_for(scores)
    return st.column_config.NumberColumn(label or title, format="%" + shown.replace("%", "f%%"))


def show_scores(run: Run, hidden: tuple[str, ...] = ()) -> None:
    """The method first, then its baselines."""
    methods = sorted(run.scores, key=lambda method: method != run.settings.method)
    table = pd.DataFrame([run.scores[method] for method in methods])
    table = table[[measure for measure in MEASURES if measure in table and measure not in hidden]]
    columns = {measure: number_column(measure, scores=table[measure]) for measure in table}
    table = table.assign(
        **{measure: percentages(table[measure]) for measure in table if MEASURES[measure].is_share}
    )
    table.insert(0, "Method", [method_title(method) for method in methods])
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="")

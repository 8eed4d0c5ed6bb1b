"""Several saved runs on the same charts, and the settings that set them apart."""

from bisect import bisect_right
from collections.abc import Mapping

import pandas as pd
from plotly.graph_objects import Figure

from tlcore.experiments.convergence import Convergence
from tlcore.experiments.labels import Labels, every_setting, shown_value
from tlcore.experiments.run import Run
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import method_title
from tlcore.experiments.store import default_name, headline
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import colour
from tlcore.views.base import (
    SHARE_OF_START,
    Figures,
    Metric,
    as_share,
    curve,
    differ_in_size,
    objective_of,
    shown_score,
)
from tlcore.views.convergence import residual_charts

FINGERPRINT = "Data fingerprint"
MOST_NAMED = 3  # settings in a legend
CURVES = {"objective": "Objective", "accuracy": "Target accuracy", "rmse": "Test RMSE"}


def differences(runs: Mapping[str, Run]) -> pd.DataFrame:
    """Tabulate the settings in which runs differ. Each key is a run's number and name, as in "3: mine"."""
    settings = pd.DataFrame({name: _settings(run) for name, run in runs.items()}).T
    return settings.loc[:, settings.nunique(dropna=False) > 1]


def overlay(runs: Mapping[str, Run]) -> Figures:
    """Draw the runs' curves together, and then their residuals, for each measure of convergence."""
    differing = differences(runs)
    named = [
        (_legend_name(name, run, differing), run, colour(index))
        for index, (name, run) in enumerate(runs.items())
    ]
    by_measure: dict[str, list[tuple[str, Convergence, str]]] = {}
    for name, run, tint in named:
        if (fit := run.facts.convergence).has_verdict:
            by_measure.setdefault(fit.measure, []).append((name, fit, tint))
    curves = {column: _curves(named, column) for column in CURVES}
    for fits in by_measure.values():
        curves |= residual_charts(fits, [])
    return curves


def scores_at(runs: Mapping[str, Run], step: int) -> list[Metric]:
    """Give each run's main score as it stood at a step."""
    metrics = []
    for name, run in runs.items():
        if (measure := headline(run)[0]) and (line := curve(name, run.history, measure)).x:
            score = line.y[max(bisect_right(line.x, step) - 1, 0)]
            metrics.append(
                Metric(
                    f"{name.partition(':')[0]}: {MEASURES[measure].title}", shown_score(score, measure), ""
                )
            )
    return metrics


def _curves(named: list[tuple[str, Run, str]], column: str) -> Figure | None:
    lines = []
    sharing: dict[float, list[Line]] = {}  # the runs' lines, by the score of their baseline
    for name, run, tint in named:
        line = curve(name, run.history, column if column in MEASURES else objective_of(run.history), tint)
        if line.x:
            lines.append(line)
            if (baseline := baseline_score(run, column)) is not None:
                sharing.setdefault(baseline, []).append(line)
    if not lines:
        return None
    extent = (0, max(1, *(line.x[-1] for line in lines)))
    for baseline, own in sharing.items():
        if len(sharing) == 1:
            lines.append(level("No transfer", baseline, extent))
        else:
            numbers = ", ".join(line.name.partition(":")[0] for line in own)
            lines.append(level(f"{numbers}: no transfer", baseline, extent, own[0].colour))
    y_title = CURVES[column]
    if column not in MEASURES and differ_in_size(lines):
        lines = list(map(as_share, lines))
        y_title = SHARE_OF_START
    y_format = ".0%" if column == "accuracy" or y_title == SHARE_OF_START else ""
    chart = line_chart(CURVES[column], lines, "Step", y_title, y_format=y_format)
    return chart.update_layout(showlegend=True)  # also a single line must say whose it is


def _legend_name(name: str, run: Run, differing: pd.DataFrame) -> str:
    """Give the user's own name for the run, or else what sets it apart."""
    number, _, given = name.partition(": ")
    values = differing.loc[name].dropna().drop(FINGERPRINT, errors="ignore")
    if values.empty or given != default_name(run):
        return name
    if "Method" in values:  # whose parameters would all differ too
        values = values.reindex(["Method", "Data", "Target", "Seed"]).dropna()
    shown = [value if label in ("Method", "Data") else f"{label}: {value}" for label, value in values.items()]
    return f"{number}: {'; '.join(shown[:MOST_NAMED])}"


def _settings(run: Run) -> dict[str, str]:
    values = every_setting(run.settings) | {
        "data": run.facts.data,
        "method": method_title(run.settings.method),
        "against": list(map(method_title, run.settings.against)) or None,
        "your_labels": len(run.settings.given_labels),
        "status": run.status,
        "data_fingerprint": run.fingerprint,
    }
    labels = Labels.of(run.settings)
    return {labels[name]: shown_value(value, name) for name, value in values.items()}

"""A run again at other exponents, or from other seeds. Each waits for its button."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.results.convergence import Refits
from tlcore.experiments.run import Run
from tlcore.experiments.settings import SEED, RunSettings
from tlcore.methods.steps import GRADIENT_NORM
from tlcore.plots.curves import Line, line_chart
from tlcore.plots.figure import colour
from tlcore.plots.starts import Start, fan_chart, lowest
from tlcore.ui.charts import chart, chart_row
from tlcore.ui.literal import show_error
from tlcore.ui.live.classifier import measure_of
from tlcore.ui.live.generic import curve, objective_of
from tlcore.ui.live.starts import show_starts
from tlcore.ui.results.convergence import SECONDS, STEPS, significant
from tlcore.ui.results.tabs import show_table
from tlcore.ui.running.progress import follow
from tlcore.ui.summaries import number_column, percentages
from tlcore.ui.visitor import Stage, current_visitor

EXPONENTS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0)
SEEDS = 5
SAME_ERROR = 0.01  # as a share


def compare_exponents(stage: Stage) -> None:
    settings = stage.playback.settings
    st.subheader("Bolder updates")
    st.markdown(
        "Each update multiplies a factor by a ratio, raised to an exponent. The paper's is 0.5, a square "
        "root. A higher one falls faster, until it overshoots. Each fit here takes this run's first start."
    )
    row = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = row.multiselect("Update exponents", EXPONENTS, (0.5, 1.0, 1.5), "{:g}".format, width=560)
    variants = {
        f"Exponent {each:g}": replace(
            settings, parameters={**settings.parameters, "exponent": each, "n_init": 1}
        )
        for each in sorted(chosen)
    }
    _refit(stage, variants if row.button("Compare", disabled=not chosen) else {}, _draw_exponents)


def compare_seeds(stage: Stage) -> None:
    settings = stage.playback.settings
    st.subheader("Other starts")
    st.markdown(
        "sTL starts from random factors, and takes the ratings in a random order. The split stays as it is."
    )
    seeds = [(settings.seed + more) % (int(SEED.high) + 1) for more in range(SEEDS)]
    # What tuning chose is held, so that every seed runs as long.
    chosen = {**settings.parameters, **vars(stage.playback.trial.model.schedule_), "tune": False}
    variants = {f"Seed {seed}": replace(settings, parameters=chosen, seed=seed) for seed in seeds}
    _refit(stage, variants if st.button(f"Fit from {SEEDS} seeds") else {}, _draw_seeds)


def _refit(
    stage: Stage, variants: Mapping[str, RunSettings], draw: Callable[[Mapping[str, Run]], None]
) -> None:
    """Starts the variants, if there are any, and draws the latest that were started."""
    visitor, name = current_visitor(), f"{st.session_state['page']} refits"
    try:
        if variants:
            visitor.start(name, Refits(stage.playback.trial, variants))
    except InputError as error:
        show_error(error)
    if name in visitor.jobs:
        follow(
            visitor.jobs[name],
            lambda refits: (
                draw({name: each.run for name, each in refits.trials.items()}) if refits.trials else None
            ),
        )


def _draw_exponents(runs: Mapping[str, Run]) -> None:
    by_step, by_time, scores = [], [], []
    column, score = measure_of(next(iter(runs.values())))
    for index, (name, run) in enumerate(runs.items()):
        points = run.facts.convergence.kept
        by_step.append(curve(name, run.history, objective_of(run)[0], colour(index)))
        by_time.append(replace(by_step[-1], x=[point.seconds - points[0].seconds for point in points]))
        scores.append(curve(name, run.history, column, colour(index)))
    chart_row(
        {
            "exponents": _objective_chart("Objective by iteration", by_step, "Iteration"),
            "exponents by time": _objective_chart("Objective by time", by_time, SECONDS),
            "exponent scores": line_chart(
                f"{score} by iteration", scores, "Iteration", score, y_format=".1~%", names_all=True
            ),
        },
        height=340,
    )
    goal = by_step[0].y[-1]
    reached = [next((place for place, value in enumerate(line.y) if value <= goal), None) for line in by_step]
    table = pd.DataFrame(
        {
            "Fit": list(runs),
            "Verdict": [run.facts.convergence.verdict.state.capitalize() for run in runs.values()],
            "Last objective": [line.y[-1] for line in by_step],
            "Iterations to match": pd.array(reached, "Int64"),
            "Seconds to match": [
                None if place is None else line.x[place] for line, place in zip(by_time, reached, strict=True)
            ],
            score: percentages(pd.Series([line.y[-1] for line in scores])),
        }
    )
    formats = {
        score: number_column(column, score),
        "Seconds to match": number_column("seconds", "Seconds to match"),
    }
    show_table(table, column_config=significant("Last objective") | formats)
    st.caption(
        "To match is to get as low as the first row ends. Exponents other than 0.5 and 1 need a general "
        "power, which makes each iteration slower."
    )


def _objective_chart(title: str, lines: list[Line], x_title: str) -> Any:
    """An objective that explodes leaves by the top, so that the rest stay readable."""
    first, least = lines[0].y[0], min(min(line.y) for line in lines)
    figure = line_chart(title, lines, x_title, "Objective", names_all=True)
    if least < first:
        figure.update_yaxes(range=[least - 0.05 * (first - least), first + 0.5 * (first - least)])
    return figure


def _draw_seeds(runs: Mapping[str, Run]) -> None:
    starts, x_title = [], STEPS[GRADIENT_NORM]
    for name, run in runs.items():
        objective = curve(name, run.history, "objective")
        starts.append(Start(name, objective.x, objective.y, curve(name, run.history, "rmse").y))
    if not starts[0].scores:
        chart(fan_chart(starts, x_title), "fan")
        st.caption("No ratings are held out, so the starts' errors are unknown.")
        return
    show_starts(starts, x_title, "Test RMSE")
    best = min(starts, key=lambda start: start.scores[-1])
    errors = [start.scores[-1] for start in starts]
    verdict = "agree" if max(errors) <= min(errors) * (1 + SAME_ERROR) else ":orange[disagree]"
    st.markdown(
        f"**The starts {verdict}**: their test errors run from {min(errors):.4f} to {max(errors):.4f}."
    )
    st.caption(
        f"{lowest(starts).name} has the lowest objective, and {best.name.lower()} the lowest test error. "
        "Each seed picks its own likely-positive items, so later rounds' objectives differ a little in "
        "what they count."
    )

"""What every classifier shows while it runs: its score against the baseline, and the map of the target."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tlcore.experiments.classification import LARGE_DISAGREEMENT
from tlcore.experiments.results.checking import ASSUMPTION
from tlcore.experiments.run import Run
from tlcore.experiments.runner import baseline_score
from tlcore.methods.registry import TABLE_BASELINE
from tlcore.methods.shared.goals import ACCURACY, GOAL_TITLES
from tlcore.plots import figure
from tlcore.plots.bars import bar_chart
from tlcore.plots.curves import level, line_chart
from tlcore.plots.points import point_chart, rings
from tlcore.ui.literal import literal, show_notes
from tlcore.ui.live.frame import Frame, headline_row
from tlcore.ui.live.generic import (
    STEP,
    chart_grid,
    class_colours,
    curves,
    metrics,
    objective_of,
    overlaid,
    score_bars,
    span,
    with_pinned,
)
from tlcore.ui.navigation import PAGES, script_of
from tlcore.ui.urls import query_for

NO_DIFFERENCE = 0.5  # points


def measure_of(run: Run) -> tuple[str, str]:
    """Its column and its name."""
    return ("accuracy", "Accuracy") if run.facts.has_truth else ("agreement", "Agreement")


def draw(frame: Frame) -> None:
    headline(frame)
    if not frame.history:
        return
    column, name = measure_of(frame.run)
    maps = {"map": class_map(frame), "adapted": class_map(frame, adapted=True)}
    if frame.is_single:
        bars = score_bars(frame, "accuracy", "Target accuracy", name, ".1%")
        chart_grid({"scores": bars, "classes": _predicted_classes(frame.run), **maps})
        return
    own = curves(frame)
    objective = {key: own.pop(key) for key in objective_of(frame.run)[:1] if key in own}
    chart_grid({**objective, column: accuracy_chart(frame, x_title=STEP), **maps, **own})


def _predicted_classes(run: Run) -> Any:
    """In place of a curve, for a method that ends in one step."""
    counts = run.facts.predicted
    colours = list(class_colours(list(counts)).values())
    return bar_chart(
        "Predicted classes",
        list(counts),
        list(counts.values()),
        "Target rows",
        number_format=",d",
        colours=colours,
    )


def headline(frame: Frame) -> None:
    row = frame.history[-1] if frame.history else {}
    accuracy, baseline = row.get("accuracy"), baseline_score(frame.run, "accuracy")
    figures = headline_row(frame)
    if frame.run.facts.has_truth:
        figures.metric("Target accuracy", _percent(accuracy))
        figures.metric(
            "No transfer", _percent(baseline), help="Logistic regression on all labelled rows, pooled."
        )
        figures.metric("Majority class", _percent(frame.run.facts.majority), help="Always the largest class.")
    else:
        figures.metric("Agreement with no transfer", _percent(row.get("agreement")))
        figures.metric("Target rows", f"{frame.run.facts.target_rows:,}")
    is_over = bool(row) and len(frame.history) == len(frame.run.history)  # the estimate is the last step's
    if estimate := frame.run.facts.estimate:
        figures.metric(
            "Estimated accuracy", _percent(estimate.accuracy if is_over else None), help=ASSUMPTION
        )
    for column, name in metrics(frame).items() if frame.is_single else ():
        figures.metric(literal(name), f"{row[column]:,.4g}")
    st.markdown(verdict(frame.run, row) if row else "Setting up…")
    if is_over:
        show_trust(frame.run)


def show_trust(run: Run) -> None:
    if estimate := run.facts.estimate:
        truth, outcome = run.scores[run.settings.method].get("accuracy"), ""
        if truth is not None:
            held = (
                "inside that range" if estimate.low <= truth <= estimate.high else ":red[outside that range]"
            )
            outcome = f" The true accuracy is {truth:.1%}, {held}."
        st.markdown(f"{estimate}{outcome}", help=ASSUMPTION)
    show_notes(run.facts.warnings())
    if run.facts.warnings():
        link_to_shift(run)


def link_to_shift(run: Run) -> None:
    query = query_for(replace(run.settings, method="", parameters={}, against=()).flat())
    st.page_link(script_of("shift"), label="See what shifted", icon=PAGES["shift"][1], query_params=query)


def verdict(run: Run, row: dict[str, Any]) -> str:
    chose = f" AutoTransfer chose: {literal(run.facts.choice)}." if run.facts.choice is not None else ""
    baseline = baseline_score(run, "accuracy")
    if baseline is None or row.get("accuracy") is None:
        differ = 1 - row["agreement"]
        known = "can only be estimated" if run.facts.estimate else "is unknown"
        absent = f"The target has no held-out labels, so its accuracy {known}."
        if differ > LARGE_DISAGREEMENT:
            return (
                f"{absent} :orange[**{differ:.0%} of the predictions differ from no transfer**]: label "
                f"a sample.{chose}"
            )
        return f"{absent} {differ:.0%} of the predictions differ from no transfer.{chose}"
    goal, own = run.settings.parameters.get("goal", ACCURACY), run.scores.get(run.settings.method, {})
    if goal != ACCURACY and goal in own:  # which gives up accuracy on purpose
        best = max(each.get(goal, 0) for each in run.scores.values() if each is not own)
        reached = f"**The goal, {GOAL_TITLES[goal]}, is {own[goal]:.1%}**"
        return f"{reached}, against {best:.1%} at best for the other methods, which aim at accuracy.{chose}"
    pooling = "simply pooling the sources"
    if TABLE_BASELINE in run.scores and run.settings.method != TABLE_BASELINE:  # trees are no transfer either
        trees = run.scores[TABLE_BASELINE]["accuracy"]
        chose = f" Plain regression gets {baseline:.1%} right, and plain trees {trees:.1%}.{chose}"
        baseline, pooling = max(baseline, trees), "the better plain learner"
    gain = round(100 * row["accuracy"], 1) - round(100 * baseline, 1)  # of the figures as they are shown
    if abs(gain) < NO_DIFFERENCE:
        return f"**Transfer makes no difference here**: {pooling} does as well.{chose}"
    if gain > 0:
        return f":green[**Transfer helps**]: {gain:.1f} points above {pooling}.{chose}"
    return f":red[**Transfer hurts**]: {-gain:.1f} points below {pooling}.{chose}"


def accuracy_chart(frame: Frame, planned: int = 1, x_title: str = "Iteration", **options: Any) -> Any:
    run, (column, name) = frame.run, measure_of(frame.run)
    lines, extent = with_pinned(frame, "This run", column), span(frame, planned)
    if not frame.history and run.facts.first_guess is not None:
        lines[0] = replace(lines[0], x=[0], y=[run.facts.first_guess])
    lines += overlaid(frame, column, extent[1])
    if (baseline := baseline_score(run, "accuracy")) is not None and run.facts.majority is not None:
        lines.append(level("No transfer", baseline, extent, figure.BASELINE))
        lines.append(level("Majority", run.facts.majority, extent, figure.BASELINE, "dot"))
    title = "Target accuracy" if column == "accuracy" else "Agreement with no transfer"
    return line_chart(title, lines, x_title, name, span=extent, y_format=".0%", **options)


def class_map(frame: Frame, adapted: bool = False) -> Any:
    """The target's rows by their predicted class, over the sources' by their true one."""
    facts = frame.run.facts
    shown, taught = (facts.adapted_maps or (None, None)) if adapted else (facts.map, facts.source_map)
    if shown is None or not frame.history:
        return None
    predicted, colours = (
        [facts.classes[code] for code in frame.history[-1]["shown"]],
        class_colours(facts.classes),
    )
    wrong = [truth not in (None, label) for truth, label in zip(shown.truth, predicted, strict=True)]
    title = (
        "After adaptation" if adapted else "Sources ○ and target ●" + (", × wrong" if facts.has_truth else "")
    )
    sources = (
        [rings(taught.points, [colours[label] for label in taught.truth], "A source row")] if taught else []
    )
    return point_chart(title, shown.points, predicted, colours, wrong=wrong, under=sources)


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"

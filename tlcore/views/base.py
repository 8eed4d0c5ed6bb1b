"""What a view is made of, and the curves and tables that any method's run can fill."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, NamedTuple

import pandas as pd
from pandas.io.formats.style import Styler
from plotly.graph_objects import Figure

from tlcore.experiments.run import STOPPED, Row, Run
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import method_title
from tlcore.experiments.store import headline
from tlcore.experiments.trial import Recorder
from tlcore.methods.lookup import find_method
from tlcore.methods.registry import BASELINE as NO_TRANSFER
from tlcore.plots.bars import bar_chart
from tlcore.plots.curves import Line, level, line_chart
from tlcore.plots.figure import BASELINE, METHOD, PINNED, colour, thinned

NOT_METRICS = {
    *MEASURES,
    "iteration",
    "objective",
    "rescaled_objective",
    "flips",
    "starts_agree",
    "changed",
    "fixed",
    "broken",
}
MOST_METRICS = 6
SAME_SIZE = 2  # objectives whose starts differ by less than this factor share an axis as they are
SHARE_OF_START = "Share of its start"


class StepAxis(NamedTuple):
    """The axis that all of a run's curves share."""

    title: str = "Step"
    planned: int = 1  # its last step, until the fit has ended
    breaks: Sequence[tuple[float, str]] = ()  # named places on it
    is_log: bool = False


@dataclass(frozen=True)
class Frame:
    """One moment of a run. Figures are drawn for the last, and tell the player how to go back."""

    view: "View"
    run: Run
    history: list[Row]  # up to the step in view
    pinned: Run | None  # a run to draw beside it
    pinned_as: str  # its name in legends

    @property
    def facts(self) -> Any:
        return self.run.facts

    @property
    def row(self) -> Row:
        """The step in view; empty before the first."""
        return self.history[-1] if self.history else {}

    def by_step(self, column: str, blank: Any = None) -> list[Any]:
        """List a column at the steps that the player stops at, up to the one in view."""
        return [row.get(column, blank) for row in thinned(self.history)]

    @property
    def is_last(self) -> bool:
        """Whether the fit has ended, and its last step is in view."""
        return len(self.history) == len(self.run.history) and bool(self.run.own_scores)

    @property
    def is_single(self) -> bool:
        """Whether the whole fit was one step, so that there is no curve to draw."""
        return self.is_last and len(self.history) == 1

    @property
    def scores(self) -> Row:
        """The measures of the step in view. The last step has all of the run's."""
        return self.row | self.run.own_scores if self.is_last else self.row

    @cached_property
    def axis(self) -> StepAxis:
        return self.view.axis(self)

    @property
    def span(self) -> tuple[int, int]:
        """The first and last iteration of the run, and of those beside it."""
        run = self.run
        histories = (run.history, *run.rivals.values(), _pinned_history(self))
        ends = [each[-1]["iteration"] for each in histories if each]
        first = run.history[0]["iteration"] if run.history else 0
        return min(first, 1), max(2, 0 if run.own_scores else self.axis.planned, *ends)


class Metric(NamedTuple):
    """A headline number."""

    label: str
    value: float | str | None  # None until it is known
    format: str = ".1%"
    help: str | None = None

    def __str__(self) -> str:
        return "–" if self.value is None else format(self.value, self.format)


class Finding(NamedTuple):
    """A sentence whose first words stand out."""

    lead: str
    text: str
    tone: Literal["good", "bad", "doubtful", "neutral"] = "neutral"


class Caption(str):
    """Small print."""


# All text is plain, and may hold a user's: whoever shows it escapes it.
Sentences = list[str | Finding]
Figures = dict[str, Figure | None]  # None for one that this run, or this step, cannot fill
Report = list[str | Finding | list[Metric] | Figures | pd.DataFrame | Styler]  # from top to bottom


@dataclass(frozen=True)
class View:
    """How the runs of an estimator, and of its subclasses, are recorded and shown."""

    estimator: type
    recorders: Sequence[type[Recorder]]
    headline: Callable[[Frame], list[Metric]]
    verdict: Callable[[Frame], Sentences]  # on the last step
    figures: Callable[[Frame], Figures]  # those in sight
    more_figures: Callable[[Frame], Figures] = lambda frame: {}
    story: Callable[[Frame], Sentences] = lambda frame: []  # what is happening, on the steps before it
    panel: Callable[[Frame], Any] = lambda frame: None  # what the player shows of a picked row
    holds: str = ""  # which of a user's rows its figures hold
    caption: str = ""  # under the figures
    equations: Sequence[tuple[str, str]] = ()  # LaTeX, and what it says in Markdown
    origin: str = ""  # of the method, where that needs saying
    main: Sequence[str] = ()  # the parameters in sight; without any, its first few
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where a watched run departs from the method's
    axis: Callable[[Frame], StepAxis] = lambda frame: StepAxis()
    step_name: str = "Step"
    steps_a_second: float = 30


def curve(name: str, history: Sequence[Row], column: str, colour: str = METHOD, dash: str = "solid") -> Line:
    """Make a line of one column of a history, without the steps that lack it."""
    rows = [row for row in history if row.get(column) is not None]
    steps = [row["iteration"] for row in rows]
    return Line(name, steps, [row[column] for row in rows], colour, dash, grows=True)


def objective_of(history: Sequence[Row]) -> str:
    """Name the column of a history that the fit should lower."""
    return "rescaled_objective" if history and "rescaled_objective" in history[0] else "objective"


def step_chart(frame: Frame, title: str, lines: Sequence[Line], y_title: str, y_format: str = "") -> Figure:
    """Draw lines over the run's steps."""
    axis = frame.axis
    return line_chart(
        title,
        lines,
        axis.title,
        y_title,
        span=frame.span,
        y_format=y_format,
        log_x=axis.is_log,
        breaks=axis.breaks,
    )


def objective_chart(
    frame: Frame, title: str, y_title: str, name: str = "This run", floor: Sequence[Line] = ()
) -> Figure:
    """Draw the run's objective, beside those of the pinned run and of the overlaid methods.

    Lines in `floor`, such as a dual, have the unit of the run's own.
    """
    lines = [curve(name, frame.history, objective_of(frame.history))]
    others = [_ghost(frame, objective_of(_pinned_history(frame)))]
    for index, (method, history) in enumerate(dict(frame.run.rivals).items(), 1):
        others.append(curve(method_title(method), history, objective_of(history), colour(index)))
    lines += [line for line in others if len(line.x) > 1]
    if differ_in_size(lines):
        lines = [*map(as_share, lines), *(as_share(line, lines[0]) for line in floor)]
        return step_chart(frame, title, lines, SHARE_OF_START, ".1~%")
    return step_chart(frame, title, [*lines, *floor], y_title)


def differ_in_size(objectives: Sequence[Line]) -> bool:
    starts = [abs(line.y[0]) for line in objectives if line.y]
    return bool(starts) and max(starts) > SAME_SIZE * min(starts)


def as_share(line: Line, of: Line | None = None) -> Line:
    """Divide a line by the size of its first value, or of another's."""
    start = abs(next(iter((of or line).y), 0)) or 1
    return replace(line, y=[value / start for value in line.y])


def title_of(column: str) -> str:
    return column.replace("_", " ").capitalize()


def with_pinned(frame: Frame, column: str, name: str = "This run") -> list[Line]:
    """Make the run's curve, and the pinned run's if it has the same steps, or else its score."""
    lines = [curve(name, frame.history, column)]
    pinned = frame.pinned
    if _pinned_history(frame):
        lines.append(_ghost(frame, column))
    elif pinned and column in pinned.own_scores:
        lines.append(level(frame.pinned_as, pinned.own_scores[column], frame.span, PINNED, "dot"))
    return lines


def _ghost(frame: Frame, column: str) -> Line:
    """Make the pinned run's curve, which is whole from the start."""
    line = curve(frame.pinned_as, _pinned_history(frame), column, PINNED, "dot")
    return replace(line, grows=False, width=1.5)


def score_lines(frame: Frame, column: str, name: str = "This run") -> list[Line]:
    """Make the curves of the run and of all beside it. An overlaid method that ends early keeps its score."""
    end = {"iteration": frame.span[1]}
    overlaid = [
        curve(method_title(method), [*history, history[-1] | end], column, colour(index))
        for index, (method, history) in enumerate(dict(frame.run.rivals).items(), 1)
    ]
    return with_pinned(frame, column, name) + [line for line in overlaid if line.x]


def _pinned_history(frame: Frame) -> list[Row]:
    """Get the pinned run's history, if its steps mean the same as the run's."""
    pinned = frame.pinned
    if (
        pinned
        and find_method(pinned.settings.method).estimator is find_method(frame.run.settings.method).estimator
    ):
        return pinned.history
    return []


def own_columns(frame: Frame) -> list[str]:
    """List the numbers that a method reports of its own accord."""
    columns = [
        name for name, value in frame.row.items() if isinstance(value, Real) and name not in NOT_METRICS
    ]
    return columns[:MOST_METRICS]


def own_metrics(frame: Frame) -> list[Metric]:
    """Give those numbers as headlines, for a fit that has no curve to draw them on."""
    return [Metric(title_of(name), frame.row[name], ",.4g") for name in own_columns(frame) if frame.is_single]


def own_curves(frame: Frame) -> Figures:
    """Draw the objective, and each of those numbers."""
    if frame.is_single:
        return {}
    charts: Figures = {
        name: step_chart(frame, title_of(name), with_pinned(frame, name), title_of(name))
        for name in own_columns(frame)
    }
    column = objective_of(frame.history)
    if frame.row.get(column) is not None:
        charts["objective"] = objective_chart(frame, title_of(column), title_of(column))
    return charts


def score_bars(frame: Frame, measure: str, title: str, x_title: str, number_format: str) -> Figure | None:
    """Draw a bar for each method that has the measure, once the run's own has it."""
    own = frame.run.settings.method
    found = {method: each[measure] for method, each in dict(frame.run.scores).items() if measure in each}
    if not frame.is_last or own not in found:
        return None
    methods = sorted(found, key=lambda method: -found[method])
    return bar_chart(
        title,
        {
            "No transfer" if method == NO_TRANSFER else method_title(method): found[method]
            for method in methods
        },
        x_title,
        number_format,
        [METHOD if method == own else BASELINE for method in methods],
    )


def scores_table(run: Run) -> Styler:
    """Tabulate every measure: the run's method first, then its baselines and rivals."""
    methods = sorted(dict(run.scores), key=lambda method: method != run.settings.method)
    scores = pd.DataFrame([run.scores[method] for method in methods])
    columns = {
        name: (measure.title, measure.format_for(scores[name]))
        for name, measure in MEASURES.items()
        if name in scores
    }
    return in_words(
        scores.assign(method=list(map(method_title, methods))), {"method": ("Method", "")} | columns
    )


def in_words(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> Styler:
    """Keep those of `columns` that the table has, each with its heading and its number format."""
    shown = pd.DataFrame({heading: table[name] for name, (heading, _) in columns.items() if name in table})
    formats: dict[Any, Any] = {heading: f"{{:{spec}}}" for heading, spec in columns.values()}
    return shown.reset_index(drop=True).style.format(formats, na_rep="")


def shown_score(score: float | None, measure: str) -> str:
    return format(score, MEASURES[measure].format_for(score))


def describe_score(run: Run) -> str:
    """Give a run's main score, beside that of no transfer."""
    measure, score, baseline = headline(run)
    if measure is None:
        return "no score"
    beside = "" if baseline is None else f" (no transfer {shown_score(baseline, measure)})"
    words = f"{MEASURES[measure].title} {shown_score(score, measure)}{beside}"
    return f"{words}, stopped early" if run.status == STOPPED else words

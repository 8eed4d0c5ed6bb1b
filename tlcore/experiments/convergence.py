"""A fit's way down its objective, and the verdict on it. Plain data, which a saved run holds."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.methods.steps import DUALITY_GAP, NOISE, TRAIN, Reading, Step
from tlcore.notes import counted

CONVERGED = "converged"
MOVING = "still moving"
STALLED = "stalled"
RISING = "rising"
OBJECTIVE_CHANGE = "Change of the objective"  # the measure of a method that has none of its own
TOLERANCE = 1e-4  # of the objective: a smaller residual has converged
# The share of the latest points that show the trend, and their least number.
TAIL = 0.25
LEAST_TAIL = 3
LEAST_RESIDUAL = 1e-16  # stands in for 0, which has no logarithm
JITTER = 5  # usual steps: a rise under this may be the noise of a stochastic method
IDLE = 0.01  # of the objective's whole fall: a tail that adds less has all but stopped


@dataclass(frozen=True)
class Point:
    iteration: int
    seconds: float  # of processor time in the fit so far, without the measuring
    round: int
    objective: float
    residual: float  # the optimality measure, as a share of the objective
    terms: list[float]


@dataclass(frozen=True)
class Verdict:
    state: str
    residual: float
    rate: float | None  # what a step multiplies the residual by, over the tail
    steps_needed: int | None  # to reach the tolerance, if that rate lasts

    def __str__(self) -> str:
        return f"{self.state.capitalize()}. {self.reason}"

    @property
    def reason(self) -> str:
        reasons = {
            CONVERGED: "Further steps would change little.",
            STALLED: "The steps have almost stopped helping, short of a minimum.",
            RISING: "The objective ends above where it has been, so the steps do harm.",
            MOVING: "Its latest steps do not yet show how many more it needs.",
        }
        if self.state == MOVING and self.steps_needed:
            return f"If its present rate lasts, it needs about {counted(self.steps_needed, 'more step')}."
        return reasons[self.state]


@dataclass
class Convergence:
    measure: str = ""  # empty if the method has no objective
    terms: list[str] = field(default_factory=list)  # of the objective
    starts: list[list[Point]] = field(default_factory=list)

    def record(self, step: Step, seconds: float) -> None:
        readings = step.inspect() if step.inspect else self._from_the_curve(step)
        if not readings:
            return
        self.measure = readings[0].measure
        self.terms = list(readings[0].terms)
        starts = self.starts or [[] for _ in readings]
        for points, each in zip(starts, readings, strict=True):
            share = max(each.residual, 0) / (abs(each.objective) or 1)
            terms = list(each.terms.values())
            points.append(Point(step.iteration, seconds, each.round, each.objective, share, terms))
        self.starts = starts  # only now, as a page may be reading it

    def _from_the_curve(self, step: Step) -> list[Reading]:
        if step.phase != TRAIN or not math.isfinite(step.objective):
            return []
        before = self.starts[0][-1].objective if self.starts else 0.0
        return [Reading(OBJECTIVE_CHANGE, float(step.objective), float(abs(step.objective - before)), {})]

    @property
    def has_verdict(self) -> bool:
        return bool(self.starts) and (self.measure != OBJECTIVE_CHANGE or len(self.starts[0]) > 1)

    @property
    def kept(self) -> list[Point]:
        """The start that ends lowest."""
        return min(self.starts, key=lambda points: points[-1].objective)

    @property
    def verdict(self) -> Verdict:
        return self.judge(self.kept)

    def judge(self, points: Sequence[Point]) -> Verdict:
        points, tail, last = _last_round(points), tail_of(points), points[-1]
        slope = _slope(tail) if len(tail) >= LEAST_TAIL else None
        rate = None if slope is None else math.exp(slope)
        objectives = [point.objective for point in points]
        # A solver of the dual promises nothing of the primal on its way.
        descends = self.measure != DUALITY_GAP
        if descends and _has_risen(objectives, may_jitter=self.measure == OBJECTIVE_CHANGE):
            return Verdict(RISING, last.residual, rate, None)
        if last.residual <= TOLERANCE:
            return Verdict(CONVERGED, last.residual, rate, 0)
        if slope is None:
            return Verdict(MOVING, last.residual, None, None)
        is_idle = tail[0].objective - last.objective <= IDLE * (objectives[0] - last.objective)
        would_halve = slope * (last.iteration - points[0].iteration) < math.log(0.5)  # in as many steps again
        if descends and is_idle and not would_halve:
            return Verdict(STALLED, last.residual, rate, None)
        needed = math.ceil(math.log(TOLERANCE / last.residual) / slope) if slope < 0 else None
        return Verdict(MOVING, last.residual, rate, needed)

    def table(self) -> pd.DataFrame:
        """A row for each start and step, with a column for each term of the objective."""
        rows = [
            {"start": start, **vars(point), **dict(zip(self.terms, point.terms, strict=True))}
            for start, points in enumerate(self.starts, 1)
            for point in points
        ]
        return pd.DataFrame(rows).drop(columns="terms", errors="ignore")


def tail_of(points: Sequence[Point]) -> list[Point]:
    """Those that the rate is fitted to."""
    points = _last_round(points)
    return points[-max(LEAST_TAIL, math.ceil(TAIL * len(points))) :]


def _last_round(points: Sequence[Point]) -> list[Point]:
    return [point for point in points if point.round == points[-1].round]


def _slope(points: Sequence[Point]) -> float:
    """Of the residual's logarithm, a step."""
    logarithms = np.log([max(point.residual, LEAST_RESIDUAL) for point in points])
    return np.polyfit([point.iteration for point in points], logarithms, 1)[0]


def _has_risen(objectives: Sequence[float], may_jitter: bool) -> bool:
    """Looks at the last two, as an overshooting fit may swing up and down by turns."""
    lowest = np.minimum.accumulate(objectives)
    if may_jitter and len(objectives) > 1:
        lowest = np.minimum(lowest + JITTER * np.median(np.abs(np.diff(objectives))), objectives[0])
    return bool((objectives > lowest + NOISE * abs(lowest))[-2:].any())


class Stopwatch:
    """Counts the time spent inside a generator, and not that of its consumer."""

    def __init__(self, now: Callable[[], float] = time.perf_counter) -> None:
        self.seconds = 0.0
        self._now = now

    def timed(self, steps: Iterator[Step]) -> Iterator[Step]:
        start = self._now()
        for step in steps:
            self.seconds += self._now() - start
            yield step
            start = self._now()


def inspect_convergence(model: Any, *data: Any, **more_data: Any) -> Convergence:
    """Fit a model, and measure how far each step is from a minimum of its objective.

    Parameters
    ----------
    model : estimator
        Any method with `iter_fit` that reports an objective. It is left fitted.
    *data, **more_data
        The arguments of its `fit`.

    Returns
    -------
    Convergence
        Its `verdict` says whether the fit has converged, is still moving, has stalled or is rising.
        Its `table()` has a row for each start and step.

    Raises
    ------
    ValueError
        If the method reports no objective over several steps.

    Examples
    --------
    >>> from tlcore import DomainAdaptationMachine, inspect_convergence
    >>> from tlcore.data.domains import make_task
    >>> from tlcore.data.toy import make_toy
    >>> task = make_task(make_toy(), "target")
    >>> model = DomainAdaptationMachine(target="target", trace=True)
    >>> convergence = inspect_convergence(model, task.data.X, task.data.labels, task.data.domains)
    >>> convergence.measure, convergence.verdict.state
    ('Duality gap', 'converged')
    """
    convergence = Convergence()
    clock = Stopwatch(time.process_time)
    for step in clock.timed(model.iter_fit(*data, **more_data)):
        convergence.record(step, clock.seconds)
    if not convergence.has_verdict:
        raise InputError(
            "This method reports no objective over several steps, so there is nothing to judge.", "method"
        )
    return convergence

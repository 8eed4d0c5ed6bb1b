"""Long work as a generator of its progress, so that a fit can show it and stop."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from tlcore.methods.steps import Step

Result = TypeVar("Result")
Given = TypeVar("Given")
Report = TypeVar("Report")
Progress = TypeVar("Progress", float, Step)
ProgressGenerator: TypeAlias = Generator[float, None, Result]  # yields the share done


def reported(
    work: Generator[Given, None, Result], report: Callable[[Given], Report]
) -> Generator[Report, None, Result]:
    """The same work and result, yielding `report` of what it yields."""
    with closing(work):
        while True:
            try:
                given = next(work)
            except StopIteration as end:
                return end.value
            yield report(given)


def scale_progress(
    start: float, end: float, work: Generator[Progress, None, Result]
) -> Generator[Progress, None, Result]:
    """The same work as a part of a longer one: its progress runs from `start` to `end`."""

    def rescaled(done: Any) -> Any:
        if isinstance(done, Step):
            return replace(done, progress=rescaled(done.progress))
        return max(start, end - (end - start) * (1 - done))

    return reported(work, rescaled)


def finish(work: Generator[Any, None, Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value

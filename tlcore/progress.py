"""How long work says where it is, and learns that it must stop.

The work is a plain function that calls `track`, `report` or `checkpoint`. Whoever runs it wraps the call in
`reporting`. With nobody listening, as in a user's script, those calls do nothing.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float], None]  # gets a phase, such as "counting words", and the share of it done


class Stopped(BaseException):
    """Ends work that was asked to stop. It is no `Exception`, so that no handler of failures takes it."""


@dataclass
class _Reporter:
    listener: Listener
    stop: Event = field(default_factory=Event)
    is_tracking: bool = False


_reporter: ContextVar[_Reporter | None] = ContextVar("reporter", default=None)


@contextmanager
def reporting(listener: Listener, stop: Event | None = None) -> Iterator[None]:
    """Send this thread's progress to `listener`. Once `stop` is set, the work raises `Stopped`."""
    token = _reporter.set(_Reporter(listener, stop or Event()))
    try:
        yield
    finally:
        _reporter.reset(token)


def unstoppable() -> AbstractContextManager[None]:
    """Let work that must not be cut short go on reporting, but not stop."""
    return reporting(_current().listener)


def checkpoint() -> None:
    """Raise `Stopped` if the work must stop."""
    if _current().stop.is_set():
        raise Stopped


def report(phase: str, done: float = 0.0) -> None:
    """Say where the work is, and stop here if it must. Inside a tracked loop, the loop's report stands."""
    checkpoint()
    reporter = _current()
    if not reporter.is_tracking:
        reporter.listener(phase, done)


def track(items: Collection[Item], phase: str) -> Iterator[Item]:
    """Go through `items`, and report before each. Of nested loops, the outermost is the one shown."""
    reporter = _current()
    was_tracking = reporter.is_tracking
    try:
        for index, item in enumerate(items):
            reporter.is_tracking = was_tracking
            report(phase, index / len(items))
            reporter.is_tracking = True
            yield item
    finally:
        reporter.is_tracking = was_tracking


def _current() -> _Reporter:
    return _reporter.get() or _Reporter(lambda phase, done: None)

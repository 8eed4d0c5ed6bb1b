"""How long work says where it is, and learns that it must stop.

The work is a plain function that calls `track`, `report` or `checkpoint`. Whoever runs it wraps the call in
`reporting`. With nobody listening, as in a user's script, those calls do nothing.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float], None]  # gets a phase, such as "counting words", and the share of it done


class Stopped(BaseException):
    """Ends work that was asked to stop. It is no `Exception`, so that no handler of failures takes it."""


@dataclass
class _Reporter:
    listener: Listener
    stop: Event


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


def stop_signal() -> Event:
    """The event that is set when this thread's work must stop, for work that picks its own moment."""
    return _current().stop


def checkpoint() -> None:
    """Raise `Stopped` if the work must stop."""
    if _current().stop.is_set():
        raise Stopped


def report(phase: str, done: float = 0.0) -> None:
    """Say where the work is, and stop here if it must."""
    checkpoint()
    _current().listener(phase, done)


def track(items: Collection[Item], phase: str) -> Iterator[Item]:
    """Go through `items`, and report before each. What an item's own work reports is a part of `phase`."""
    reporter = _current()
    outer = reporter.listener
    reporter.listener = lambda _, done: outer(phase, (finished + done) / len(items))
    try:
        for finished, item in enumerate(items):  # noqa: B007 (the listener reads it)
            report(phase)
            yield item
    finally:
        reporter.listener = outer


def _current() -> _Reporter:
    return _reporter.get() or _Reporter(lambda phase, done: None, Event())

"""Further work on a finished run, which starts in the background when its view is first opened."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any

import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.trial import until
from tlcore.methods.steps import Step
from tlcore.ui.literal import show_error
from tlcore.ui.running.progress import follow
from tlcore.ui.visitor import Stage, current_visitor

Work = Callable[[], Generator[Step, None, Any]]


@dataclass
class Study:
    trial: Any
    work: Work
    result: Any = None

    def steps(self, stop: Event) -> Iterator[Step]:
        def kept() -> Iterator[Step]:
            self.result = yield from self.work()

        return until(stop, kept())


def study(stage: Stage, name: str, work: Work) -> Any:
    """What the work returns. Until then None, with its progress or its error on the page."""
    visitor, name, trial = current_visitor(), f"{st.session_state['page']} {name}", stage.playback.trial
    try:
        if name not in visitor.jobs or visitor.jobs[name].work.trial is not trial:
            visitor.start(name, Study(trial, work))
    except InputError as error:
        show_error(error)
        return None
    job = visitor.jobs[name]
    result = job.work.result if job.is_done else None
    if result is None:
        follow(job, lambda _: None)
    return result

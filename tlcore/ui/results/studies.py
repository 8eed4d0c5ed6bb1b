"""Further work on a finished run, which starts in the background when its view is first opened."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from tlcore.errors import InputError
from tlcore.ui.literal import show_error
from tlcore.ui.running.progress import follow
from tlcore.ui.visitor import Stage, current_visitor

Work = Callable[[], Any]


@dataclass
class Study:
    trial: Any
    work: Work
    result: Any = None

    def execute(self) -> None:
        self.result = self.work()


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

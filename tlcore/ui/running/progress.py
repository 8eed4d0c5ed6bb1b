"""Showing background work while it goes on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from tlcore.methods.steps import TRAIN
from tlcore.progress import reporting
from tlcore.ui.limits import is_classroom, limits
from tlcore.ui.literal import literal, show_error
from tlcore.ui.running.jobs import Job


def poll_seconds() -> float:
    return 0.8 if is_classroom() else 0.25


def doing(job: Job) -> str:
    phase = f"waiting: number {job.place} in the queue" if job.place else job.phase
    return "Training" if phase == TRAIN else phase[:1].upper() + phase[1:]


def show_time_limit() -> None:
    allowed = limits().run_seconds
    st.warning(
        f"The work reached this server's time limit of {allowed:g} seconds, and was stopped.",
        icon=":material/timer:",
    )


def follow(job: Job, draw: Callable[[Any], None] = lambda work: None) -> None:
    """Show a job's progress, and `draw` its work again and again, until it is done."""
    was_done = job.is_done

    @st.fragment(run_every=None if was_done else 3 * poll_seconds())
    def view() -> None:
        if job.is_done != was_done:
            st.rerun()
        with st.container():
            if not was_done:
                st.progress(min(1.0, job.done), literal(doing(job)))
            elif job.error:
                show_error(job.error)
            elif job.ran_out_of_time:
                show_time_limit()
            elif job.is_stopped:
                st.warning("Stopped. Only what had finished is shown.", icon=":material/stop:")
        draw(job.work)

    view()


@contextmanager
def progress_bar(label: str) -> Iterator[None]:
    """Show the progress of work that the page itself waits for."""
    bar = st.progress(0.0, label)

    def move(phase: str, done: float) -> None:
        bar.progress(done, label)

    try:
        with reporting(move):
            yield
    finally:
        bar.empty()

"""The tabs that fit or compute more on a finished run, in the background."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from tlcore.errors import InputError
from tlcore.experiments.settings import SEED, RunSettings
from tlcore.experiments.validation import refit, threshold_table, varied
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.stl.estimator import SelfTransferLearning
from tlcore.pipeline.reasons import class_effects, columns_to_explain
from tlcore.ui.forms import control_row
from tlcore.ui.layout import download, show
from tlcore.ui.literal import show_error
from tlcore.ui.results.labelling import name_row
from tlcore.ui.running.progress import follow
from tlcore.ui.visitor import Stage, current_visitor
from tlcore.views import stl, view_of
from tlcore.views.base import Report
from tlcore.views.classifier import column_reasons
from tlcore.views.convergence import diagnosis, race

EXPONENTS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0)
SEEDS = 5
SAMPLED_ROWS = 300  # on which the columns' effects are measured


@dataclass
class Study:
    work: Callable[[], Any]
    key: object  # what it was asked for
    result: Any = None

    def execute(self) -> None:
        self.result = self.work()


def study(name: str, work: Callable[[], Any] | None, key: object = None) -> Any:
    """Get the result of the latest work of that name. Until then None, with its progress on the page.

    `work` starts, unless the latest had the same `key`. A run's studies, whose names start with that of
    its page, end with it.
    """
    visitor = current_visitor()
    job = visitor.jobs.get(name)
    try:
        is_due = job is None or job.work.key != key
        if work and (is_due or (job and job.is_stopped and st.button("Start again"))):
            job = visitor.start(name, Study(work, key))
    except InputError as error:
        show_error(error)
        return None
    if job is None:
        return None
    if not job.wait(0.3):
        st.button("Stop", f"stop {name}", icon=":material/stop:", on_click=job.stop)
    if (result := job.work.result) is None:
        follow(job)
    return result


def convergence(stage: Stage) -> None:
    show(*diagnosis(stage.run, current_visitor().pins.get(stage.page)))
    download("Convergence", "convergence.csv", stage.run.facts.convergence.table)
    if isinstance(stage.trial.model, PSFMSTL):
        _exponents(stage)
    elif isinstance(stage.trial.model, SelfTransferLearning):
        _seeds(stage)


def _exponents(stage: Stage) -> None:
    st.caption("Another start may end in another minimum. To fit several, raise Starts under Advanced.")
    st.subheader("Bolder updates")
    st.markdown(
        "Each update multiplies a factor by a ratio, raised to an exponent. The paper's is 0.5, a square "
        "root. A higher one falls faster, until it overshoots. Each fit here takes this run's first start."
    )
    row = control_row()
    chosen = row.multiselect("Update exponents", EXPONENTS, (0.5, 1.0, 1.5), "{:g}".format, width=560)
    variants = {
        f"Exponent {each:g}": varied(stage.run.settings, exponent=each, n_init=1) for each in sorted(chosen)
    }
    _compare(stage, variants, row.button("Compare", disabled=not chosen), race)


def _seeds(stage: Stage) -> None:
    st.subheader("Other starts")
    st.markdown(
        "sTL starts from random factors, and takes the ratings in a random order. The split stays as it is."
    )
    # What tuning chose is held, so that every seed runs as long.
    held = varied(stage.run.settings, **vars(stage.model.schedule_), tune=False)
    seeds = [(held.seed + more) % (int(SEED.high) + 1) for more in range(SEEDS)]
    variants = {f"Seed {seed}": replace(held, seed=seed) for seed in seeds}
    _compare(stage, variants, st.button(f"Fit from {SEEDS} seeds"), stl.seeds)


def _compare(
    stage: Stage, variants: dict[str, RunSettings], is_asked: bool, view: Callable[..., Report]
) -> None:
    work = partial(refit, stage.trial, variants, view_of(stage.run).recorders)
    if runs := study(f"{stage.page} refits", work if is_asked else None, variants):
        show(*view(runs))


def thresholds(stage: Stage) -> None:
    if stage.run.facts.base_rate is None:
        st.info("This needs hidden ratings to check the picks against.")
        return
    st.markdown(
        f"sTL is fitted again at each r0. A pick is right if its hidden rating is above "
        f"{stage.run.facts.r0:.3g}. "
        "This view uses held-out ratings: to choose r0 without them, turn on tuning under Advanced."
    )
    if (table := study(f"{stage.page} thresholds", partial(threshold_table, stage.trial))) is not None:
        show(stl.thresholds(stage.run, table))


def has_columns(stage: Stage) -> bool:
    try:
        return bool(columns_to_explain(stage.model.inputs_))
    except InputError:
        return False


def reasons(stage: Stage) -> None:
    target = stage.task.data.raw.iloc[stage.task.target_rows]
    sample = target.iloc[stage.trial.sample(len(target), SAMPLED_ROWS)]
    effects = study(f"{stage.page} reasons", partial(class_effects, stage.model.model(), sample, target))
    if effects is not None:
        help = "In the order of the predictions."
        with st.container(horizontal=True):
            wanted = st.text_input("Find a row by its id", width=260).strip()
            number = st.number_input(
                "Or by its number", 1, len(target), help=help, width=200, disabled=bool(wanted)
            )
        place = _place_of(stage, wanted) if wanted else number - 1
        if place is None:
            st.info("No row of the target has that id.")
        else:
            name_row(stage.task, place)
            show(*column_reasons(stage.model, stage.task, effects, place))


def _place_of(stage: Stage, wanted: str) -> int | None:
    """Find the target's row with that cell. Of the columns that have it, the ids are the most varied."""
    rows = stage.task.data.rows.iloc[stage.task.target_rows].astype(str)
    columns = rows.nunique()[(rows == wanted).any()]
    return None if columns.empty else int((rows[columns.idxmax()] == wanted).argmax())

"""A sweep in progress: it builds each task, fits the cells that are not stored, and fills a table."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainTask
from tlcore.errors import InputError
from tlcore.experiments.classification import Classification
from tlcore.experiments.database import StoreError
from tlcore.experiments.run import Run, fingerprint, plain
from tlcore.experiments.runner import baseline_score, build_task, kind_of, run_trial
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import ALONE, OWN, Budget, Data, RunSettings, Task
from tlcore.experiments.sweeps.stored import CellStore, Scores, cell_key
from tlcore.experiments.sweeps.sweep import RESULTS, SCORE, Sweep, expand
from tlcore.experiments.sweeps.workers import (
    FITTING,
    POLL_SECONDS,
    WAITING,
    Order,
    cluster,
    fit_on_workers,
    processes,
)
from tlcore.experiments.validation import CRITERIA, upper_reference
from tlcore.methods.lookup import find_method
from tlcore.methods.steps import Step
from tlcore.notes import Note
from tlcore.parameters import Parameter
from tlcore.progress import Stopped, report, reporting, stop_signal

JOBS = Parameter("Processes", "How many cells are fitted at once; -1 uses every core.", int, -1, 1024)
HOME_STORE = CellStore()


class SweepWork:
    """The work of one sweep. A bad sweep is refused at once. Any thread may read the results so far.

    Parameters
    ----------
    sweep : Sweep
    user_data : the set that tasks with `data="own"` stand for.
    jobs : how many processes fit cells; -1 uses every core.
    scheduler : the address of a Dask scheduler, to use in their place.
    store : where finished cells are kept. With None, nothing is read or kept.
    fresh : whether to fit stored cells again, and replace them.
    budget : the limits on cells and memory.

    Attributes
    ----------
    total, done, reused : how many cells there are, have finished, and were found in the store.
    warning : a Note, if finished cells cannot be kept.

    Examples
    --------
    >>> from tlcore.experiments.sweeps import Case
    >>> work = SweepWork(Sweep(["pooled-lr"], [Case("toy")], seeds=range(2)), store=None)
    >>> work.execute()
    >>> work.table()["seed"].tolist()
    [0, 1]
    """

    def __init__(
        self,
        sweep: Sweep,
        *,
        user_data: Data | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        store: CellStore | None = HOME_STORE,
        fresh: bool = False,
        budget: Budget = ALONE,
    ) -> None:
        JOBS.check("jobs", jobs)
        if jobs == 0:
            raise InputError("jobs must be at least 1, or -1 for every core.", "jobs")
        self.sweep = sweep
        self.cells = expand(sweep, budget)
        for key in sweep.datasets:
            if key == OWN and user_data is None:
                raise InputError("This sweep is for a user's own data, and none is given.", "data")
            if key != OWN and (file := DATASETS[key].file):
                file.path()  # refuses a set that is not downloaded
        self.total = len(self.cells)
        self.reused = 0
        self.warning: Note | None = None
        self._user_data = user_data
        self._jobs = cpu_count() if jobs == -1 else jobs
        self._scheduler = scheduler
        self._store = store
        self._fresh = fresh
        self._budget = budget
        self._rows: dict[int, Scores] = {}
        self.plan = pd.DataFrame(cell.labels for cell in self.cells)  # finished or not
        # For each cell, the number of the choice in which it is a candidate. The candidates of one choice
        # differ only in what `select` chooses.
        alike = list(self.plan.columns.difference(sweep.selected))
        self.choice = self.plan.groupby(alike, sort=False, dropna=False).ngroup()

    @property
    def done(self) -> int:
        return len(self._rows)

    def table(self) -> pd.DataFrame:
        """Give a row for each finished cell, indexed by its place in `cells`.

        With `select`, the best candidate of each choice is `chosen`, once they have all run.
        """
        rows = self._rows.copy()  # the work may go on meanwhile
        results = pd.DataFrame(rows.values(), list(rows), RESULTS).sort_index()
        if self.sweep.select:
            undecided = self.choice.isin(self.choice.drop(results.index))
            scores = results[SCORE].astype(float).fillna(-np.inf)  # a failed cell comes last
            results["chosen"] = results.index.isin(scores.groupby(self.choice[~undecided]).idxmax())
        always = ["fingerprint", "error"]
        scored = results.drop(columns=always).dropna(axis=1, how="all")
        return self.plan.join(scored, how="inner").join(results[always].astype("str"))

    def objective_curves(self) -> pd.DataFrame:
        """Give a row for each step of each cell that has an objective. `cell` is its place in `cells`."""
        steps = [
            (place, *step)
            for place, row in sorted(self._rows.copy().items())
            for step in row.get("curve", ())
        ]
        return pd.DataFrame(steps, columns=["cell", "step", "objective"]).join(self.plan, on="cell")

    def execute(self) -> None:
        """Finish every cell. Stopping abandons those under way, and keeps the rest."""
        caller = copy_context()

        def report_cells(phase: str, _: float) -> None:
            """Tell the caller the share of cells that are done, whatever the progress within one."""
            caller.run(report, phase if phase == WAITING else FITTING, self.done / self.total)

        with reporting(report_cells, stop_signal()):
            if self._scheduler:
                fit_on_workers(self._orders(), partial(cluster, self._scheduler))
            elif self._jobs > 1:
                fit_on_workers(self._orders(), partial(processes, self._jobs))
            else:
                for order in self._orders():
                    order.finish(order.fit())

    def steps(self, stop: Event) -> Iterator[Step]:
        """Execute on a thread, and yield steps whose `iteration` counts the finished cells.

        Setting `stop` ends the work, and so does leaving the loop.
        """
        halt = Event()

        def execute() -> None:
            with reporting(lambda *_: None, halt), suppress(Stopped):
                self.execute()

        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(execute)
            try:
                while not stop.is_set():
                    has_ended = wait([running], POLL_SECONDS).done
                    yield Step(phase=FITTING, iteration=self.done, progress=self.done / self.total)
                    if has_ended:
                        break
            finally:
                halt.set()
        running.result()  # raises what the work raised

    def _orders(self) -> Iterator[Order]:
        """Build each task once, so that its texts are counted once, and give its cells that need a fit."""
        sweep = self.sweep
        for _, sharing in groupby(enumerate(self.cells), lambda each: each[1].task_key):
            cells = dict(sharing)
            runs = [cell.settings for cell in cells.values()]
            try:
                task = build_task(runs[0], self._user_data)
                mark = fingerprint(task)
                task = task.for_fitting([find_method(each.method).estimator for each in runs])
            except Exception as error:  # one task must not end the rest
                self._rows |= dict.fromkeys(cells, _failure(error))
                continue
            shared = {"fingerprint": mark, **self._upper_reference(runs[0], task, mark)}
            for place, cell in cells.items():
                report(FITTING)
                # A method that has one candidate needs no choosing.
                select = sweep.select if cell.labels.keys() & sweep.selected else ""
                key = cell_key(cell.settings, mark, sweep.measure_shift, select)
                if scores := self._find(key):
                    self._rows[place] = scores | shared
                    self.reused += 1
                else:
                    fit = partial(_fit_cell, cell.settings, task, self._budget, sweep.measure_shift, select)
                    yield Order(fit, partial(self._finish, place, key, shared))

    def _finish(self, place: int, key: str | None, shared: Scores, scores: Scores) -> None:
        if "error" not in scores:  # a failed cell gets another chance on resuming
            self._keep(key, scores)
        self._rows[place] = scores | shared

    def _upper_reference(self, settings: RunSettings, task: Task, mark: str) -> Scores:
        if not (self.sweep.upper_reference and isinstance(task, DomainTask) and task.scored.any()):
            return {}
        settings = replace(settings, method=kind_of(settings.method).baseline, parameters={})
        key = cell_key(settings, mark, "upper")
        if not (scores := self._find(key)):
            try:
                scores = plain(upper_reference(settings, task))
            except InputError:  # a target of one class, or of too few rows, has no such reference
                return {}
            self._keep(key, scores)
        return {f"upper_{name}": score for name, score in scores.items()}

    def _find(self, key: str | None) -> Scores | None:
        with self._giving_up_the_store():
            if self._store and key and not self._fresh:
                return self._store.find(key)
        return None

    def _keep(self, key: str | None, scores: Scores) -> None:
        with self._giving_up_the_store():
            if self._store and key:
                self._store.put(key, scores)

    @contextmanager
    def _giving_up_the_store(self) -> Iterator[None]:
        """Go on without the store at its first failure: a locked file would cost a wait for every cell."""
        try:
            yield
        except StoreError as error:
            self._store = None
            self.warning = Note.warning(
                "cells-not-kept", f"Finished cells may not be kept for resuming. {error}"
            )


def _fit_cell(settings: RunSettings, task: Task, budget: Budget, measure_shift: bool, select: str) -> Scores:
    try:
        trial = run_trial(settings, task=task, budget=budget)
        scores = _scores(trial.run)
        if measure_shift and isinstance(trial, Classification):
            scores |= trial.shift_scores()
        if select:
            scores[SCORE] = float(CRITERIA[select](trial))
        return scores
    except Exception as error:  # one cell must not end the rest
        return _failure(error)


def _failure(error: Exception) -> Scores:
    if isinstance(error, InputError):
        return {"error": str(error)}
    logging.getLogger("tlcore").error("A cell failed", exc_info=error)
    return {"error": f"The run failed ({type(error).__name__}). The log has more."}


def _scores(run: Run) -> Scores:
    """Take a run's measures, its baseline's, and what its objective did."""
    baseline = {f"baseline_{name}": baseline_score(run, name) for name in MEASURES}
    scores = run.own_scores | baseline
    first = run.history[0]
    for name in ("objective", "rescaled_objective"):
        objectives: list[Any] = [row.get(name) for row in run.history]
        # A round starts the objective afresh.
        if "round" not in first and None not in objectives and objectives[0]:
            scores[f"{name}_fall"] = (objectives[0] - objectives[-1]) / abs(objectives[0])
            scores[f"{name}_rises"] = sum(later > earlier for earlier, later in pairwise(objectives))
    name = "rescaled_objective" if "rescaled_objective" in first else "objective"
    curve = [[row["iteration"], row[name]] for row in run.history if row[name] is not None]
    return {name: float(score) for name, score in plain(scores).items() if score is not None} | {
        "curve": curve
    }

"""A sweep in progress."""

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby
from threading import Event, Lock
from typing import Any

import pandas as pd
from joblib import cpu_count

from tlcore.data.catalog import DATASETS
from tlcore.data.domains import DomainTask
from tlcore.errors import InputError
from tlcore.experiments.run import fingerprint, plain
from tlcore.experiments.runner import build_task
from tlcore.experiments.scoring import MEASURES
from tlcore.experiments.settings import ALONE, OWN, Budget, Data, Task
from tlcore.experiments.store.database import StoreError
from tlcore.experiments.sweeps.cells import expand
from tlcore.experiments.sweeps.fitting import Order, Outcome, failure
from tlcore.experiments.sweeps.selection import selected_names
from tlcore.experiments.sweeps.stored import CURVE, CellStore, Scores, cell_key
from tlcore.experiments.sweeps.summaries import FIRST_COLUMNS, LAST_COLUMNS, PREFIXES, SCORE, UPPER
from tlcore.experiments.sweeps.sweep import Sweep
from tlcore.experiments.sweeps.versions import method_version
from tlcore.experiments.sweeps.workers import Cluster, Processes, ThisThread, Workers
from tlcore.experiments.validation import upper_reference
from tlcore.methods.lookup import find_method
from tlcore.methods.steps import Step
from tlcore.parameters import Parameter
from tlcore.progress import Stopped, checkpoint, report, reporting, stop_signal

JOBS = Parameter("Processes", "How many cells are fitted at once; -1 uses every core.", int, -1, 1024)
POLL_SECONDS = 0.05
HOME_STORE = CellStore()


class SweepWork:
    """Refuses a bad sweep at once. Any thread may read `done`, `total`, `table()` and `warning`.

    With `store=None` nothing is read or kept. `fresh` fits stored cells again, and replaces them.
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
        self._code = {method: method_version(method) for method in sweep.methods}
        self.sweep, self.cells, self._budget = sweep, expand(sweep, budget), budget
        for key in dict.fromkeys(case.data for case in sweep.tasks):
            _check_at_hand(key, user_data)
        self.total, self.reused = len(self.cells), 0
        self.warning: str | None = None  # why finished cells are not kept
        self._user_data = user_data
        # Each is given up at its first failure, since a locked file would cost the full wait for every cell.
        self._read_from, self._write_to = None if fresh else store, store
        self._jobs, self._scheduler = cpu_count() if jobs == -1 else jobs, scheduler
        self._labels = list(dict.fromkeys([*FIRST_COLUMNS, *(name for c in self.cells for name in c.labels)]))
        self._rows: dict[int, dict[str, Any]] = {}
        self._selected, self._upper = set(selected_names(sweep)), dict[int, Scores]()
        self._lock, self._under_way = Lock(), 0

    @property
    def done(self) -> int:
        return len(self._rows)

    def table(self) -> pd.DataFrame:
        """A row for each finished cell, indexed by its place in `cells`, whatever the order of finishing."""
        with self._lock:
            rows = dict(sorted(self._rows.items()))
        present = set().union(*rows.values())
        scores = [prefix + name for prefix in PREFIXES for name in MEASURES]
        columns = [*self._labels, *(name for name in (*scores, SCORE) if name in present), *LAST_COLUMNS]
        table = pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)
        return table.astype(dict.fromkeys(LAST_COLUMNS, "str"))

    def curves(self) -> dict[int, list[list[float]]]:
        """The steps and objectives of each finished cell that has any."""
        with self._lock:
            return {place: row[CURVE] for place, row in self._rows.items() if row.get(CURVE)}

    def steps(self, stop: Event) -> Generator[Step, None, None]:
        """A step's `iteration` counts the finished cells. Stopping abandons those under way."""
        with closing(self._steps()) as steps, suppress(Stopped):
            while True:
                with reporting(lambda phase, done: None, stop):
                    checkpoint()
                    step = next(steps, None)
                if step is None:
                    return
                yield step

    def execute(self) -> None:
        for step in self.steps(stop_signal()):
            report(step.phase, step.progress)

    def _steps(self) -> Generator[Step, None, None]:
        yield self._step("starting")
        with closing(self._workers()) as workers:
            # Tasks are built here, one ahead of the workers, so that texts are counted once and not by each.
            for _, places in groupby(range(self.total), lambda place: self.cells[place].task_key):
                for order in self._orders(list(places)):
                    while self._under_way >= workers.room:
                        yield self._collect(workers, POLL_SECONDS)
                    workers.submit(order)
                    self._under_way += 1
                yield self._collect(workers, 0)
            while self._under_way:
                yield self._collect(workers, POLL_SECONDS)

    def _workers(self) -> Workers:
        if self._scheduler:
            return Cluster(self._scheduler)
        return ThisThread() if self._jobs == 1 else Processes(self._jobs)

    def _orders(self, places: list[int]) -> list[Order]:
        """Builds the task that these cells share, and settles those that need no fit."""
        try:
            task = build_task(self.cells[places[0]].settings, self._user_data)
            mark = fingerprint(task)
            task = task.for_fitting(
                [find_method(self.cells[place].settings.method).estimator for place in places]
            )
        except Exception as error:  # one task must not end the rest
            outcome = failure(error)
            for place in places:
                self._record(place, outcome, None)
            return []
        self._learn_from_the_target(places, task, mark)
        orders = [
            Order(
                place,
                self.cells[place].settings,
                task,
                mark,
                self._budget,
                self.sweep.measure_shift,
                self._select(place),
            )
            for place in places
        ]
        stored = self._find([self._key(order) for order in orders])
        for order in orders:
            if self._key(order) in stored:
                self._record(order.place, Outcome(stored[self._key(order)]), mark)
                self.reused += 1
        return [order for order in orders if order.place not in self._rows]

    def _select(self, place: int) -> str:
        """A method that has one candidate needs no choosing."""
        return self.sweep.select if self._selected & self.cells[place].labels.keys() else ""

    def _learn_from_the_target(self, places: list[int], task: Task, mark: str) -> None:
        if not (self.sweep.upper_reference and isinstance(task, DomainTask) and task.scored.any()):
            return
        settings = self.cells[places[0]].settings
        key = cell_key(replace(settings, method="", parameters={}), mark, UPPER)
        if (scores := self._find([key]).get(key)) is None:
            try:
                scores = upper_reference(settings, task)
            except InputError:  # a target of one class, or of too few rows, has no such reference
                return
            self._keep(key, plain(scores))
        for place in places:
            self._upper[place] = {UPPER + name: score for name, score in scores.items()}

    def _collect(self, workers: Workers, seconds: float) -> Step:
        for order, outcome in workers.collect(seconds):
            self._under_way -= 1
            if outcome.error is None:  # a failed cell gets another chance on resuming
                self._keep(self._key(order), outcome.scores)
            self._record(order.place, outcome, order.fingerprint)
        return self._step("fitting" if workers.room else "waiting for a worker to join")

    def _key(self, order: Order) -> str:
        code = self._code[order.settings.method]
        return cell_key(order.settings, order.fingerprint, code, order.measure_shift, order.select)

    def _find(self, keys: list[str]) -> dict[str, Scores]:
        try:
            return {} if self._read_from is None else self._read_from.find(keys)
        except StoreError as error:
            self._read_from = self._write_to = None
            self._warn(error)
            return {}

    def _keep(self, key: str, scores: Scores) -> None:
        try:
            if self._write_to is not None:
                self._write_to.put(key, scores)
        except StoreError as error:
            self._write_to = None
            self._warn(error)

    def _warn(self, error: StoreError) -> None:
        self.warning = f"Finished cells may not be kept for resuming. {error}"

    def _record(self, place: int, outcome: Outcome, mark: str | None) -> None:
        row = {
            **self.cells[place].labels,
            **outcome.scores,
            **self._upper.get(place, {}),
            "fingerprint": mark,
            "error": outcome.error,
        }
        with self._lock:
            self._rows[place] = row

    def _step(self, phase: str) -> Step:
        return Step(phase=phase, iteration=self.done, progress=self.done / self.total)


def _check_at_hand(key: str, user_data: Data | None) -> None:
    if key == OWN and user_data is None:
        raise InputError("This sweep is for a user's own data, and none is given.", "data")
    if key != OWN and (file := DATASETS[key].file) is not None:
        file.path()

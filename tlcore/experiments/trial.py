"""A run in progress. Pages, commands and sweeps all fit through it, so they get the same numbers."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from tlcore.data.catalog import Dataset
from tlcore.errors import InputError
from tlcore.experiments.convergence import Stopwatch
from tlcore.experiments.run import FINISHED, RUNNING, STOPPED, Facts, Row, Run, fingerprint, plain, versions
from tlcore.experiments.settings import ALONE, OWN, Budget, Data, RunSettings, Task, load_data, method_title
from tlcore.methods.lookup import find_method
from tlcore.methods.steps import TRAIN, Step
from tlcore.notes import Note
from tlcore.parameters import Parameter, check_names, check_values
from tlcore.progress import checkpoint, report, stop_signal, track, unstoppable


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind of task. Runs, sweeps, the store and the pages read this, and never ask which kind they have."""

    title: str
    estimator: type  # the base class of its methods
    data: type
    datasets: Mapping[str, Dataset]
    split: Mapping[str, Parameter]
    split_defaults: Mapping[str, Any]
    make_task: Callable[..., Any]  # from the data, the settings and the split's values
    read: Callable[..., Any]  # its data, from a list of tables
    trial: "type[Trial]"
    facts: type[Facts]
    demonstration: str  # the key of the data set that needs no download
    measures: tuple[str, ...]
    headlines: tuple[str, ...]  # the measures that sum a sweep up
    command: str  # that runs it on a user's files
    baseline: str  # the method without transfer
    baseline_in_words: str
    measure_baselines: Mapping[str, str] = field(default_factory=dict)  # for measures that have another
    user_split: Mapping[str, Any] = field(default_factory=dict)  # a single run's defaults on a user's data

    def baseline_for(self, measure: str) -> str:
        return self.measure_baselines.get(measure, self.baseline)

    def build_task(self, settings: RunSettings, user_data: Data | None) -> Task:
        data = load_data(settings, user_data)
        if type(data) is not self.data:  # one kind's data may be a subclass of another's
            raise InputError(f"{method_title(settings.method)} does not suit {data.name}.", "data")
        check_names("The split", settings.split, self.split)
        check_values(self.split, settings.split)
        split = {**(self.user_split if settings.data == OWN else {}), **settings.split}
        return self.make_task(data, settings, **split, seed=settings.seed)


class Recorder:
    """Adds to a run what only its charts need."""

    def __init__(self, trial: Any) -> None:
        self.trial = trial
        self.facts = trial.facts

    def observe(self, step: Step) -> Row:
        """Sees every step of the fit. What it returns for a training step joins the history."""
        return {}

    def conclude(self) -> None:
        """Quick work after the last step, which the result waits for."""

    def finish(self) -> None:
        """Further work after the fit, which Stop may cut short."""


class Trial:
    """`execute` prepares the task, fits the method, and compares it with its baselines and rivals.

    It fills `run`, and leaves `task`, and the `fitted` model and `last_steps` of each method.
    `last_step` ends the fit after that many training steps.
    Without `side_fits`, only the baselines follow it.
    """

    REFERENCES: ClassVar[tuple[str, ...]] = ()  # the baselines that every step is measured against
    BASELINES: ClassVar[tuple[str, ...]] = ()  # those that can wait for the end
    task: Task

    def __init__(
        self,
        kind: Kind,
        settings: RunSettings,
        user_data: Data | None = None,
        *,
        task: Task | None = None,
        recorders: Sequence[type[Recorder]] = (),
        last_step: int | None = None,
        side_fits: bool = True,
        budget: Budget = ALONE,
    ) -> None:
        self.kind = kind
        self.settings = settings
        self.method = settings.method
        self.user_data = user_data
        self.last_step = last_step
        self.facts: Any = kind.facts(kind.title)
        self.run = Run(settings, self.facts, versions=versions())
        self.budget = budget
        self._given_task = task
        self._recorders = recorders
        self._side_fits = side_fits
        self.record_charts = bool(recorders)
        self.fitted: dict[str, Any] = {}
        self.last_steps: dict[str, Step] = {}

    @property
    def model(self) -> Any:
        return self.fitted[self.method]

    def execute(self) -> None:
        """Do the run. It has its status and its result before the side fits, which only add to its charts.

        If it is stopped after the first training step, it is scored and usable all the same.
        """
        try:
            self._execute()
        finally:
            if self.run.status == RUNNING:
                self.run.status = STOPPED

    def _execute(self) -> None:
        report("preparing the data")
        self.task = self._given_task or self.kind.build_task(self.settings, self.user_data)
        data = self.task.data
        self.facts.data = data.name
        self.facts.synthetic = data.synthetic
        self.facts.notes = list(data.notes)
        self._prepare()
        self.budget.check_memory(self.settings, self.task)
        self.recorders = [recorder(self) for recorder in self._recorders]
        self._train()
        with unstoppable():
            self._conclude()
            for recorder in self.recorders:
                recorder.conclude()
            self.run.fingerprint = fingerprint(self.task)
            self._compare(self.BASELINES)
        last = self.last_steps[self.method]
        is_cut = last.progress < 1 and (stop_signal().is_set() or len(self.run.history) == self.last_step)
        self.run.status = STOPPED if is_cut else FINISHED
        if is_cut:
            checkpoint()
        if self._side_fits:
            rivals = find_method(self.method).rivals if self.record_charts else ()
            self._compare([*self.settings.against, *rivals])
            for recorder in self.recorders:
                recorder.finish()

    def _train(self) -> None:
        """Fit and score the method."""
        method = self.method
        history = self.run.history
        clock = Stopwatch()
        processor = Stopwatch(time.thread_time)  # other visitors' fits and charts do not count
        steps = clock.timed(processor.timed(self._fit(self.settings)))
        # Between two training steps the model is not usable, so a stop must wait for the next.
        with ExitStack() as training:
            stop = stop_signal()
            for step in steps:
                if step.phase == TRAIN and not history:  # only now, so that the opening stages show at once
                    training.enter_context(unstoppable())
                    self._compare(self.REFERENCES)
                row = self._row(method, step)
                for recorder in self.recorders:
                    row |= recorder.observe(step)
                if step.phase == TRAIN:
                    history.append(plain(row))
                if self.record_charts:  # after the step is shown, so that no first point waits for it
                    self.facts.convergence.record(step, processor.seconds)
                if step.phase == TRAIN and (stop.is_set() or len(history) == self.last_step):
                    break
            self._score(method, clock)

    def _compare(self, methods: Iterable[str]) -> None:
        for method in methods:
            if method == self.method or method in self.run.scores or not self._can_compare(method):
                continue
            settings = self._settings_for(method)
            clock = Stopwatch()
            try:
                self.budget.check_memory(settings, self.task)
                for _ in track([method], f"fitting {method_title(method)} for comparison"):
                    rows = (self._row(method, step) for step in clock.timed(self._fit(settings)))
                    history = [plain(row) for row in rows if row]
            except InputError as error:
                if method in self.REFERENCES:
                    raise
                self.fitted.pop(method, None)
                self.facts.notes.append(
                    Note.remark("rival-left-out", f"{method_title(method)} is left out. {error}")
                )
            else:
                self._score(method, clock)
                if method in self.settings.against:
                    self.run.rivals[method] = history

    def _score(self, method: str, clock: Stopwatch) -> None:
        scores = self._scores(method) | {"seconds": clock.seconds}
        self.run.scores[method] = {name: float(score) for name, score in scores.items()}

    def _settings_for(self, method: str) -> RunSettings:
        """Another method gets the settings that mean the same to it, unless either method presets them."""
        ours, theirs = (find_method(key).free_parameters for key in (self.method, method))
        given = self.settings.parameters
        shared = {name: given[name] for name in ours if name in given and ours[name] == theirs.get(name)}
        return replace(self.settings, method=method, parameters=shared)

    def _row(self, method: str, step: Step) -> Row:
        if step.phase != TRAIN:
            return {}
        before = self.last_steps.get(method)
        self.last_steps[method] = step
        row = {"iteration": step.iteration, "objective": step.objective, **step.metrics}
        return row | self._step_scores(method, step, before)

    def _prepare(self) -> None:
        """Compute the task's features, and note its facts."""
        raise NotImplementedError

    def _fit(self, settings: RunSettings) -> Iterator[Step]:
        """Put the model in `fitted`, and return its steps."""
        raise NotImplementedError

    def _step_scores(self, method: str, step: Step, before: Step | None) -> Row:
        """The quick measures of a training step."""
        raise NotImplementedError

    def _scores(self, method: str) -> Row:
        """All measures, of the model as it stands."""
        raise NotImplementedError

    def _conclude(self) -> None:
        """Note the facts of the fitted model."""

    def _can_compare(self, method: str) -> bool:
        return True

    def sample(self, rows: Any, most: int) -> np.ndarray:
        return np.sort(np.random.default_rng(self.settings.seed).permutation(rows)[:most])

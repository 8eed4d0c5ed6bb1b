"""What belongs to one browser tab: its uploads, its runs in view, and its background work."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import streamlit as st

from tlcore.data.readers import Table
from tlcore.experiments.results.labelling import AllAnswers, LabelStore, TargetAnswers
from tlcore.experiments.run import Run
from tlcore.experiments.settings import OWN, Data, RunSettings
from tlcore.experiments.store import RunStore, StoreError, without_rows
from tlcore.experiments.sweeps import CellStore
from tlcore.experiments.trial import Kind
from tlcore.ui.limits import is_classroom
from tlcore.ui.running.jobs import Job
from tlcore.ui.running.runs import RunJob, job_for

Result = TypeVar("Result")


@dataclass(frozen=True)
class File:
    id: str
    name: str
    content: bytes = field(compare=False, repr=False)


@dataclass(frozen=True)
class Upload:
    data: Data
    reading: str  # the Python that reads the same files into `data`


@dataclass(eq=False)
class Stage:
    """A method page's run in view."""

    page: str
    job: RunJob
    asked: RunSettings  # what the controls said; a refit adds labels to that
    upload: Upload | None
    is_wanted: bool = True  # among the saved runs
    is_saved: bool = False
    name: str = field(default_factory=token_hex)  # a new one makes the player start over
    warning: str = ""
    ghost: Run | None = None  # the run with other settings that it replaced
    before_refit: Any = None  # the predictions of the run that a refit replaced
    answers: TargetAnswers | None = None

    @property
    def run(self) -> Run:
        return self.trial.run

    @property
    def trial(self) -> Any:
        return self.job.work

    @property
    def task(self) -> Any:
        return self.trial.task

    @property
    def model(self) -> Any:
        """The fitted pipeline, or recommender."""
        return self.trial.fitted[self.asked.method]


class Visitor:
    def __init__(self) -> None:
        self.uploads: dict[type, Upload] = {}  # by the class of its data
        self.files: dict[str, list[File]] = {}  # by the uploader that took them
        self._results: dict[str, tuple[Any, Any]] = {}
        self.stages: dict[str, Stage] = {}  # by page
        self.pins: dict[str, Run | None] = {}
        self.answers = AllAnswers(None if is_classroom() else LabelStore())
        self.reviews: list[Table] = []  # the uploaded files of labels
        self.target: str | None = None  # of the upload, the same on every page
        self.jobs: dict[str, Job] = {}
        self._folder = TemporaryDirectory(prefix="tlcore-") if is_classroom() else None
        self.store = RunStore(Path(self._folder.name) / "runs.sqlite" if self._folder else None)
        self.private_cells = CellStore(Path(self._folder.name) / "sweeps.sqlite") if self._folder else None

    def remember(self, name: str, key: Any, compute: Callable[[], Result]) -> Result:
        """Give the latest result of that name, or compute it again if `key` has changed."""
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute()
        return self._results[name][1]

    def remove_upload(self, slots: Iterable[str], data: type) -> None:
        self._results.clear()
        self.withdraw(data)
        for slot in slots:
            self.files.pop(slot, None)

    def offer(self, upload: Upload, replaced: type) -> None:
        """Offer an upload in place of any of the class `replaced`, such as the same files read as numbers."""
        if type(upload.data) not in self.uploads:
            self.withdraw(replaced)
        self.uploads[type(upload.data)] = upload

    def own_data(self, kind: Kind, key: str = OWN) -> Data | None:
        """Give the uploaded data for a kind of task, unless `key` names a built-in set."""
        upload = self.uploads.get(kind.data)
        return upload.data if upload and key == OWN else None

    def upload_of(self, data: type) -> Upload | None:
        """Find the upload of that class of data, or of a subclass."""
        return next((each for each in self.uploads.values() if isinstance(each.data, data)), None)

    def withdraw(self, data: type) -> None:
        """Take an upload, and the results on it, off every page. Its finished runs stay under Runs."""
        self.uploads = {held: each for held, each in self.uploads.items() if not issubclass(held, data)}
        for page, stage in list(self.stages.items()):
            if stage.upload and isinstance(stage.upload.data, data):
                self._clear(page)

    def answers_for(self, stage: Stage) -> TargetAnswers:
        if stage.answers is None:
            stage.answers = TargetAnswers(self.answers, stage.task)
        return stage.answers

    def start_run(
        self, page: str, asked: RunSettings, upload: Upload | None, refitted: RunSettings | None = None
    ) -> Stage:
        """Start a run in place of the page's last. `refitted` is `asked` with the visitor's labels."""
        stage = Stage(page, job_for(refitted or asked, upload.data if upload else None), asked, upload)
        stage.job.watchers.add(stage)
        self._clear(page)
        self.stages[page] = stage
        return stage

    def start(self, name: str, work: Any) -> Job:
        """Start a job in place of the last of that name."""
        self.drop(name)
        self.jobs[name] = Job(work)
        return self.jobs[name]

    def drop(self, name: str) -> None:
        """End a job and its studies, whose names start with its own."""
        for each in [each for each in self.jobs if each.startswith(name)]:
            self.jobs.pop(each).stop()

    def save_ended(self) -> None:
        for stage in self.stages.values():
            if stage.job.is_done:
                self._save(stage)

    def leave(self) -> None:
        for page in list(self.stages):
            self._clear(page, may_return=True)
        self.drop("")  # all

    def _clear(self, page: str, may_return: bool = False) -> None:
        self.drop(page)
        if stage := self.stages.pop(page, None):
            stage.job.leave(stage, may_return)
            self._save(stage)

    def _save(self, stage: Stage) -> None:
        if stage.is_saved or not (stage.is_wanted and stage.job.has_result):
            return
        stage.is_saved = True
        try:
            self.store.save(without_rows(stage.run))
        except StoreError as error:
            stage.warning = f"This run is not saved. {error}"


def current_visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = Visitor()
    _while_connected(st.session_state["visitor"])
    return st.session_state["visitor"]


@st.cache_resource(scope="session", on_release=Visitor.leave, show_spinner=False)
def _while_connected(_visitor: Visitor) -> Visitor:
    """Free a closed tab's work at once. Uploads wait out a dropped connection in the session."""
    return _visitor

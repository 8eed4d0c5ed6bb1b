"""What a run leaves behind: plain data, enough to redraw its charts and to store it.

The facts' names are those of the stored format, so they stay. A new one needs a default.
"""

import hashlib
import math
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from typing import Any, Final, Literal

import numpy as np
import pandas as pd

from tlcore import __version__
from tlcore.experiments.convergence import Convergence
from tlcore.experiments.settings import RunSettings, Task
from tlcore.methods.classifier import Estimate
from tlcore.notes import Note


@dataclass
class Facts:
    kind: str = ""  # the title of its kind of task
    data: str = ""  # its name
    synthetic: bool = False
    notes: list[Note] = field(default_factory=list)
    convergence: Convergence = field(default_factory=Convergence)  # if the run records charts

    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.is_warning]


@dataclass(frozen=True)
class Map:
    """Some rows on a plane."""

    points: list[list[float]]
    truth: list[str | None]


@dataclass(frozen=True)
class Voter:
    """One of DAM's source classifiers."""

    source: str
    name: str
    distance: float | None
    weight: float


@dataclass(frozen=True)
class Pushes:
    """What pushes each followed row towards its last class, at some steps."""

    title: str
    names: list[list[str]]  # for each row, or once for all
    steps: list[int]
    values: str  # steps x rows x names, as `packed` gives them


@dataclass
class Followed:
    """A sample of the target's rows. Classes are places among the run's, and -1 is none."""

    rows: list[int]  # places among the target's rows
    truth: list[int]
    baseline: list[int]  # the class without transfer
    rivals: list[int] = field(default_factory=list)  # the class that each one's last class won against
    cards: list[str] = field(default_factory=list)  # each one's text or cells, or its picture in base64
    are_pictures: bool = False
    about_cards: str = ""
    pushes: list[Pushes] = field(default_factory=list)


@dataclass
class DomainFacts(Facts):
    sources: list[str] = field(default_factory=list)
    target: str | None = None
    rows: int = 0
    target_rows: int = 0
    features: int = 0
    has_truth: bool = True  # whether the target has held-out labels
    choice: str | None = None
    explanation: str | None = None


@dataclass
class ClassFacts(DomainFacts):
    domains: list[str] = field(default_factory=list)  # all of the data set's; their places give their colours
    majority: float | None = None  # the accuracy of always naming the largest class
    classes: list[str] = field(default_factory=list)
    predicted: dict[str, int] = field(default_factory=dict)  # the target's rows, by class
    map: Map | None = None  # of the target
    source_map: Map | None = None  # on the same plane
    adapted_maps: list[Map] = field(default_factory=list)  # those two, where a method has moved the rows
    estimate: Estimate | None = None
    classifiers: list[Voter] = field(default_factory=list)
    n_classifiers: int | None = None
    first_guess: float | None = None  # only in earlier runs: the accuracy of step 0
    subsets: list[list[str]] = field(default_factory=list)
    alone: list[list[float]] = field(default_factory=list)  # each subset's accuracy by step, trained alone
    contributions: dict[str, float] | None = None
    followed: Followed | None = None
    turned_at: int | None = None  # the median step at which the rows that end unlike the baseline turned
    drifted: dict[str, list[str]] = field(default_factory=dict)  # by class, the words that took rows to it


@dataclass
class ValueFacts(DomainFacts):
    outcome: str = "value"  # the name of what is predicted
    # Of the sample of the target's rows whose predictions the history holds.
    true_values: list[float | None] = field(default_factory=list)
    baseline_values: list[float] = field(default_factory=list)
    margins: list[float | None] = field(default_factory=list)  # how far each one's interval reaches


@dataclass(frozen=True)
class ShownPairs:
    titles: list[str]
    ratings: list[float | None]  # the hidden ones
    viewer: str = ""  # whose they all are; an early run has many users' pairs


@dataclass
class RatingFacts(Facts):
    labelled: int = 0
    unlabelled: int = 0
    test: int | None = None
    edges: list[float] = field(default_factory=list)  # of the histograms in the history
    shown: ShownPairs | None = None
    learning_rate: float = 0.0
    reg: float = 0.0
    n_epochs: int = 1
    n_rounds: int = 0
    r0: float = 0.0
    base_rate: float | None = None  # the share of hidden ratings above r0
    top: int = 10  # the length of the lists that are measured
    liked_above: float | None = None  # the test ratings that lists should find; None where those are clicks
    n_sweeps: int = 0
    take_up: str | None = None
    ease_reg: float | None = None
    liking_weight: float | None = None


RUNNING: Final = "running"
FINISHED: Final = "finished"
STOPPED: Final = "stopped"

Row = dict[str, Any]


@dataclass
class Run:
    settings: RunSettings
    facts: Any  # of the class that its kind of task names
    status: Literal["running", "finished", "stopped"] = RUNNING
    history: list[Row] = field(default_factory=list)  # a row for each training step
    rivals: dict[str, list[Row]] = field(default_factory=dict)  # other methods' histories, by key
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by method key, baselines too
    fingerprint: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def own_scores(self) -> dict[str, float]:
        """Those of the run's method. Empty until its fit has ended."""
        return self.scores.get(self.settings.method, {})

    def to_json(self) -> dict[str, Any]:
        # The side fits may be adding to these two.
        others = {"rivals": dict(self.rivals), "scores": dict(self.scores)}
        return {**vars(self), **others, "settings": self.settings.to_json(), "facts": asdict(self.facts)}

    def history_table(self) -> pd.DataFrame:
        """Tabulate the history's numbers, and each subset's score. A blank objective stays."""
        table = pd.DataFrame(self.history or {"objective": []}).astype({"objective": float})
        if "joint" in table:
            measure = "accuracy" if self.facts.has_truth else "agreement"
            names = [f"{measure}: {' + '.join(subset)}" for subset in self.facts.subsets]
            table = table.join(table["joint"].apply(pd.Series).rename(columns=dict(enumerate(names))))
        return table.select_dtypes("number")


def plain(value: Any) -> Any:
    """The value as JSON holds it. NaN and infinity become None."""
    if isinstance(value, np.ndarray | np.generic):
        is_plain = value.dtype.kind in "iubf" and np.isfinite(value).all()
        return value.tolist() if is_plain else plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def fingerprint(task: Task) -> str:
    """Equal for tasks with the same rows, features and labels."""
    arrays, tables = task.contents()
    arrays += [pd.util.hash_pandas_object(table, index=False).to_numpy() for table in tables]
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()[:16]


@cache
def versions() -> dict[str, str]:
    libraries = ("numpy", "scipy", "scikit-learn", "numba")
    return {"tlcore": __version__, **{name: metadata.version(name) for name in libraries}}

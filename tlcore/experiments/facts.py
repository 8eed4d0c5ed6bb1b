"""What a run knows of its task and its fitted model. Each keeps its default until the run gets that far.

The names are those of the stored format, so they stay. A new one needs a default.
"""

from dataclasses import dataclass, field

from tlcore.experiments.convergence import Convergence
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
    first_guess: float | None = None  # the starting labels' accuracy, known long before the first step
    subsets: list[list[str]] = field(default_factory=list)
    alone: list[list[float]] = field(default_factory=list)  # each subset's accuracy by step, trained alone
    contributions: dict[str, float] | None = None


@dataclass
class ValueFacts(DomainFacts):
    outcome: str = "value"  # the name of what is predicted
    # Of the sample of the target's rows whose predictions the history holds.
    true_values: list[float | None] = field(default_factory=list)
    baseline_values: list[float] = field(default_factory=list)
    margins: list[float] = field(default_factory=list)  # half the width of each one's interval


@dataclass(frozen=True)
class ShownPairs:
    titles: list[str]
    ratings: list[float | None]  # the hidden ones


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

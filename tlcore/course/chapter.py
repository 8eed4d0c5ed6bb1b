"""What a chapter is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from tlcore.experiments.classification import Classification
from tlcore.experiments.run import Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.methods.registry import BASELINE
from tlcore.player.scenes import Slider
from tlcore.plots.curves import Line, level, line_chart
from tlcore.views.base import curve


@dataclass(frozen=True)
class Link:
    """A full page, at a scene's settings."""

    page: str
    query: Mapping[str, Any]
    label: str = ""  # if it offers more than the same settings


@dataclass(frozen=True)
class Scene:
    """What one position of the sliders shows."""

    columns: Sequence[Sequence[Any]]  # of figures; those in one column share its height
    reading: str  # Markdown, computed from the result
    link: Link
    passage: str = ""  # Markdown above the figures
    split: float = 0.58  # the upper figure's share of a column that holds two
    widths: Sequence[float] = ()  # of the columns, if they differ
    height: int = 340  # pixels, with the passage


@dataclass(frozen=True)
class Chapter:
    text: str
    question: str
    options: tuple[str, ...]
    answer: int  # its place among the options
    explanation: str
    takeaway: str
    terms: tuple[str, ...]  # of the glossary
    sliders: tuple[Slider, ...]
    scene: Callable[..., Scene]  # takes the sliders' values
    figure_share: float = 0.62  # of the page's width


def percent(share: float) -> str:
    return f"{share:.0%}"


def steps(low: float, high: float, step: float) -> list[float]:
    return [round(low + step * count, 6) for count in range(round((high - low) / step) + 1)]


TENTHS = steps(0, 1, 0.1)  # the values of most sliders
SPORT = "sport"
SCIENCE = "science"
EPOCHS = 15  # a round


def classify(settings: RunSettings) -> Classification:
    return cast(Classification, run_trial(settings))


def link_to(page: str, settings: RunSettings, **more: Any) -> Link:
    return Link(page, {**settings.flat(), **more, "run": 1})


def accuracy(run: Run, method: str | None = None) -> float:
    return run.scores[method or run.settings.method]["accuracy"]


def scores_of(run: Run, measure: str, names: Mapping[str, str]) -> dict[str, float]:
    """Give some methods' scores, under the `names` that a chart has for their keys."""
    return {name: run.scores[method][measure] for method, name in names.items()}


def beside_no_transfer(name: str, run: Run) -> str:
    own = accuracy(run)
    baseline = accuracy(run, BASELINE)
    return f"{name} gets **{own:.0%}** of the target right; no transfer gets {baseline:.0%}."


def race_chart(title: str, run: Run, lines: Sequence[Line] = ()) -> Any:
    """Draw accuracies over the iterations beside no transfer's; by default the run's own."""
    own = curve("PSF-MSTL", run.history, "accuracy")
    baseline = level("No transfer", accuracy(run, BASELINE), (0, own.x[-1]))
    chart = line_chart(title, [*(lines or [own]), baseline], "Iteration", "Target accuracy", y_format=".0%")
    return chart.update_yaxes(range=(0.35, 1.02))


def film_settings(seed: int = 0, fame: float = 0.0, **parameters: Any) -> RunSettings:
    quick = {"n_factors": 8, "n_epochs": EPOCHS, "learning_rate": 0.05}
    return RunSettings(
        "synthetic-ratings", "stl", quick | parameters, {"n_users": 400, "fame": fame}, seed=seed
    )

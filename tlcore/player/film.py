"""A run as the player takes it: its figures, and its headline numbers and sentences at each step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tlcore.experiments.labels import describe
from tlcore.experiments.run import STOPPED, Run
from tlcore.plots.figure import thinned
from tlcore.views import frame_of
from tlcore.views.base import Figures, Finding, Metric, Sentences, describe_score
from tlcore.views.overlay import overlay, scores_at

Film = dict[str, Any]
LEAST_SECONDS = 3  # that a film takes at the normal pace


def film_of(run: Run, pinned: Run | None = None, pinned_as: str = "Pinned") -> Film:
    """Make the film of a run, as far as it has got."""
    whole = frame_of(run, pinned, pinned_as)
    view = whole.view
    history = whole.history
    frames = [replace(whole, history=history[: place + 1]) for place in thinned(range(len(history)))]
    sentences = [view.story(frame) for frame in frames] or [[]]
    if whole.is_last:
        stopped = [Finding("Stopped early.", "")] if run.status == STOPPED else []
        warnings = [Finding("Warning:", note.text, "doubtful") for note in run.facts.warnings()]
        sentences[-1] = [*stopped, *view.verdict(whole), *warnings]
    about: Sentences = [describe(run.settings, run.facts)]
    if pinned:
        about.append(
            Finding(f"{pinned_as}: {describe_score(pinned)}.", describe(pinned.settings, pinned.facts))
        )
    return make_film(
        view.figures(whole),
        view.more_figures(whole),
        [frame.row["iteration"] for frame in frames],
        [view.headline(frame) for frame in frames or [whole]],
        sentences,
        about=_parts(about),
        caption=view.caption,
        panel=view.panel(whole),
        stepName=view.step_name,
        pace=max(len(frames), 1) / max(len(history) / view.steps_a_second, LEAST_SECONDS),
    )


def overlay_film(runs: Mapping[str, Run]) -> Film:
    """Make the film of several runs on the same charts. Each key is a run's number and name."""
    steps = thinned(sorted({row["iteration"] for run in runs.values() for row in run.history}))
    headlines = [scores_at(runs, step) for step in steps]
    return make_film(overlay(runs), {}, steps, headlines, [[]] * len(steps), pace=len(steps) / LEAST_SECONDS)


def make_film(
    figures: Figures,
    more: Figures,
    steps: list[int],
    headlines: list[list[Metric]],
    sentences: list[Sentences],
    **fields: Any,
) -> Film:
    """Lay out a film. It has headlines and sentences for each step, or once if it has no steps."""
    return {
        "figures": _drawn(figures),
        "more": _drawn(more),
        "steps": steps,
        "headlines": [[(metric.label, str(metric)) for metric in each] for each in headlines],
        "helps": {metric.label: metric.help for each in headlines for metric in each},
        "sentences": list(map(_parts, sentences)),
        "about": [],
        "caption": "",
        "stepName": "Step",
        "pace": 1,
        **fields,
    }


def _drawn(figures: Figures) -> dict[str, str]:
    return {name: each.to_json(validate=False) for name, each in figures.items() if each is not None}


def _parts(sentences: Sentences) -> list[Finding]:
    return [each if isinstance(each, Finding) else Finding("", each) for each in sentences]

"""What each method does to points in a plane, at any stage from its start (0) to its end (1)."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tlcore.course.chapter import Link
from tlcore.course.plane import Boundary, Plane, fit_plane
from tlcore.data.builtin.moons import CLASSES, SOURCES
from tlcore.methods.registry import BASELINE
from tlcore.plots.plane import YS, sources_chart

# DANN's settings. On two features its default adversary is too weak to see
EPOCHS = 30
REVERSAL = 6.0


class Stage(NamedTuple):
    boundary: Boundary
    title: str  # of the chart of the sources
    looks: dict[str, Any]  # what that chart shows otherwise than the plane: arguments of `sources_chart`

    def chart(self) -> Any:
        plane = self.boundary.plane
        places = {"sources": plane.sources.xy, "target": plane.target.xy}
        return sources_chart(self.title, plane.sources.codes, CLASSES, **places | self.looks)


class Mechanism(NamedTuple):
    name: str
    stage: Callable[..., Stage]  # takes the plane, whether it is curved, and the progress
    words: str  # what to see in its chart


def playground_link(methods: list[str], **settings: Any) -> Link:
    """Link to these methods beside no transfer. The playground would else open on a turned target."""
    return Link("playground", {"turn": 0, **settings, "methods": [BASELINE, *methods]})


def _unchanged(plane: Plane, curved: bool, progress: float = 1.0) -> Stage:
    return Stage(fit_plane(BASELINE, plane, curved).at(), "It learns from all sources alike", {})


def _weighted(plane: Plane, curved: bool, progress: float = 1.0) -> Stage:
    fit = fit_plane("importance-weighting", plane, curved, weight_power=progress, curved_weights=True)
    title = f"Effective sample size: {fit.model.effective_sample_size_:.0f} of {len(plane.sources.xy)}"
    return Stage(fit.at(), title, {"weights": fit.model.source_weights_})


def _reshared(plane: Plane, curved: bool, progress: float = 1.0) -> Stage:
    return shares_stage(fit_plane("label-shift", plane, curved).at(progress))


def shares_stage(boundary: Boundary) -> Stage:
    title = f"Step {boundary.step.iteration}: it expects {boundary.fitted['class_shares_'][0]:.0%} blue"
    return Stage(boundary, title, {"weights": boundary.fitted["source_weights_"]})


def _moved(method: str, plane: Plane, curved: bool, progress: float = 1.0, **parameters: Any) -> Stage:
    """Move the sources part of the way that a method moves them at once, and refit the boundary there."""
    fit = fit_plane(method, plane, curved, **parameters)
    model = fit.model
    start = plane.sources.xy
    end = model.mapped_sources_
    if method == "subspace":
        end = end @ model.components_ + model.target_mean_
    end = end * model.feature_scale_
    now = start + progress * (end - start)
    boundary = fit.at() if progress == 1 else _unchanged(plane.with_sources_at(now), curved).boundary
    if method == "transport":
        title = "Each line is a point's main route"
        ends = plane.target.xy[model.plan_.argmax(axis=1)]
    else:
        title = f"The sources, moved {progress:.0%} of the way"
        ends = now
    return Stage(boundary, title, {"sources": now, "lines": np.stack([start, ends], axis=1)[::3]})


def _network(plane: Plane, curved: bool, progress: float = 1.0, reversal: float = REVERSAL) -> Stage:
    """Draw DANN's hidden layer in the two directions along which it spreads most at the end."""
    fit = fit_plane("dann", plane, False, reversal=reversal, epochs=EPOCHS)
    boundary = fit.at(progress)
    now, last = (
        np.vstack([each.fitted["mapped_sources_"], each.fitted["mapped_target_"]])
        for each in (boundary, fit.at())
    )
    flat = (now - now.mean(axis=0)) @ np.linalg.eigh(np.cov(last.T))[1][:, :-3:-1]
    sources, target = np.split(
        0.9 * YS[-1] * flat / np.abs(flat).max(axis=0).clip(1e-9), [len(plane.sources.xy)]
    )
    title = f"Its hidden layer at epoch {boundary.step.iteration}"
    return Stage(boundary, title, {"sources": sources, "target": target})


def _voted(plane: Plane, curved: bool, progress: float = 1.0) -> Stage:
    fit = fit_plane("dam", plane, curved)
    shares = fit.model.source_weights_
    title = "Votes: " + ", ".join(
        f"{name[-1]} {share:.0%}" for name, share in zip(SOURCES, shares, strict=True)
    )
    return Stage(fit.at(), title, {"weights": np.repeat(len(shares) * shares, plane.sizes[:-1])})


def _self_trained(plane: Plane, curved: bool, progress: float = 1.0) -> Stage:
    boundary = fit_plane("self-training", plane, curved).at(progress)
    step = boundary.step
    return Stage(boundary, f"Round {step.iteration}: {step.metrics['added_rows']:.0f} guesses added", {})


MECHANISMS = {
    BASELINE: Mechanism("No transfer", _unchanged, "It never looks at the grey points."),
    "importance-weighting": Mechanism(
        "Importance weighting",
        _weighted,
        "A source point grows where the target is commoner than the sources.",
    ),
    "label-shift": Mechanism(
        "Label-shift correction",
        _reshared,
        "A whole class grows or shrinks to its estimated share of the target.",
    ),
    "coral": Mechanism(
        "CORAL",
        partial(_moved, "coral"),
        "Each source is moved and stretched to the target's centre and spread.",
    ),
    "subspace": Mechanism(
        "Subspace alignment",
        partial(_moved, "subspace", components=1),
        "Each domain keeps only its main direction, and the sources' are laid on the target's.",
    ),
    "transport": Mechanism(
        "Optimal transport",
        partial(_moved, "transport"),
        "The sources are carried onto the target by the shortest routes that fill it evenly.",
    ),
    "dann": Mechanism(
        "DANN",
        _network,
        "A network learns features in which the classes part and the domains mix. It always bends.",
    ),
    "dam": Mechanism("DAM", _voted, "The sources vote on the target's labels, and a nearer one counts more."),
    "self-training": Mechanism(
        "Self-training", _self_trained, "Each round also learns from its surest guesses at the grey points."
    ),
}

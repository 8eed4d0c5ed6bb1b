"""Scenes: a film for each position of some sliders, computed beforehand so that no server is needed."""

import base64
import gzip
import json
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

from tlcore.player.film import Film
from tlcore.progress import track


class Axis(NamedTuple):
    """A slider, as the browser gets it."""

    name: str
    label: str
    shown: list[str]  # each value in words
    start: int = 0  # a place among those
    plays: bool = False  # whether its values are moments in time


def compute_scenes(
    axes: Sequence[Axis], film_at: Callable[[tuple[int, ...]], Film], phase: str
) -> dict[str, Any]:
    """Make the film of every position. A position is a place on each axis."""
    positions = list(product(*(range(len(axis.shown)) for axis in axes)))
    # The moments of one fit come together, so that it is fitted once.
    positions.sort(
        key=lambda places: [place for place, axis in zip(places, axes, strict=True) if not axis.plays]
    )
    films = {",".join(map(str, places)): film_at(places) for places in track(positions, phase)}
    packed = base64.b64encode(gzip.compress(json.dumps(films).encode(), 6, mtime=0)).decode()
    return {"axes": [axis._asdict() for axis in axes], "films": packed}

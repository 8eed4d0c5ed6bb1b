"""Scenes: a film for each position of some sliders, computed beforehand so that no server is needed."""

import base64
import gzip
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from tlcore.player.film import Film
from tlcore.progress import track


def plain(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Slider:
    name: str  # in the URL, and of the argument that it feeds
    label: str
    values: Sequence[Any]
    start: Any  # in a chapter, it must not give the answer away
    reveal: Any = None  # where that answer shows
    shown: Callable[[Any], str] = plain
    plays: bool = False  # whether its values are moments in time


def compute_scenes(sliders: Sequence[Slider], film_at: Callable[..., Film], phase: str) -> dict[str, Any]:
    """Make the film of every position of the sliders. `film_at` takes their values by name."""
    positions = list(product(*(range(len(slider.values)) for slider in sliders)))
    # The moments of one fit come together, so that it is fitted once.
    positions.sort(
        key=lambda places: [place for place, each in zip(places, sliders, strict=True) if not each.plays]
    )
    films = {}
    for places in track(positions, phase):
        values = {each.name: each.values[place] for place, each in zip(places, sliders, strict=True)}
        films[",".join(map(str, places))] = film_at(**values)
    axes = [
        {
            "name": each.name,
            "label": each.label,
            "shown": list(map(each.shown, each.values)),
            "start": each.values.index(each.start),
            "plays": each.plays,
        }
        for each in sliders
    ]
    packed = base64.b64encode(gzip.compress(json.dumps(films).encode(), 6, mtime=0)).decode()
    return {"axes": axes, "films": packed}

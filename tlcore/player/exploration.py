"""One run over a grid of settings, as scenes with a slider for each setting."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tlcore.data.export import write_all
from tlcore.errors import InputError
from tlcore.experiments.labels import Labels, shown_value
from tlcore.experiments.runner import build_task, kind_of
from tlcore.experiments.settings import ALONE, Budget, Data, RunSettings, Task, build_model, method_title
from tlcore.experiments.store import without_rows
from tlcore.player.document import document, in_a_frame
from tlcore.player.film import Film, film_of
from tlcore.player.scenes import Slider, compute_scenes
from tlcore.views import record

MOST_POSITIONS = 100


class Exploration:
    """Runs for every position of some sliders, as `tlcore.explore` returns them. In a notebook it plays.

    On a user's own data it holds curves and scores, and none of the rows.
    """

    def __init__(
        self,
        grid: Mapping[str, Sequence[Any]],
        settings_at: Callable[[dict[str, Any]], RunSettings],
        user_data: Data | None = None,
        budget: Budget = ALONE,
    ) -> None:
        """`settings_at` makes the settings of a run from one value for each name in `grid`."""
        count = math.prod(map(len, grid.values()))
        if not 0 < count <= MOST_POSITIONS:
            raise InputError(
                f"These lists give {count:,} positions, and it takes 1 to {MOST_POSITIONS}.", "grid"
            )
        runs = [settings_at(dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
        for settings in runs:
            build_model(settings)  # a bad value is refused before any fit
        tasks: dict[str, Task] = {}

        def film_at(**values: Any) -> Film:
            settings = settings_at(values)
            key = replace(settings, method=kind_of(settings.method).baseline, parameters={}, against=()).key
            if key not in tasks:
                tasks.clear()
                tasks[key] = build_task(settings, user_data)
            run = record(settings, user_data, task=tasks[key], budget=budget).run
            return film_of(without_rows(run)) | {"more": {}, "panel": None}  # which are most of a film's size

        labels = Labels.of(*runs)
        sliders = [
            Slider(
                name,
                labels[name],
                values,
                values[0],
                shown=method_title if name == "method" else partial(shown_value, name=name),
            )
            for name, values in grid.items()
        ]
        self._scenes = compute_scenes(sliders, film_at, "running each position")
        self._title = ", ".join(dict.fromkeys(method_title(each.method) for each in runs))

    def _repr_html_(self) -> str:
        return in_a_frame(self.to_html())

    def to_html(self) -> str:
        return document(self._title, "Scenes", self._scenes)

    def save(self, path: str | os.PathLike) -> None:
        """Write one HTML file that works offline."""
        write_all({Path(path): self.to_html().encode()})

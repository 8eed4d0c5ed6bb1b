"""What a page does, from Python: `tlcore.run` and `tlcore.explore`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from tlcore.data.export import write_all
from tlcore.errors import InputError
from tlcore.experiments.labels import describe
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, Data, RunSettings, data_options, method_title
from tlcore.experiments.store import without_rows
from tlcore.experiments.trial import Trial
from tlcore.methods.lookup import as_method_key, find_method
from tlcore.parameters import Parameter, check_names
from tlcore.player.document import in_a_frame, rows_in_file, run_document
from tlcore.player.exploration import Exploration
from tlcore.views import frame_of, record, view_for
from tlcore.views.base import describe_score
from tlcore.views.rows import Explanation, RowRecorder

# The settings whose one value is a list, or a list of lists.
LIST_DEPTHS = {"sources": 1, "against": 1, "classes": 1, "subset_weights": 1, "groups": 2, "subsets": 2}


class LabRun:
    """A finished run, as `tlcore.run` returns it. In a notebook it plays.

    Attributes
    ----------
    model : TransferPipeline, TransferRegressor or recommender
        The fitted model, which predicts from raw rows.
    scores : dict
        For the method and each baseline, by its key, the measures on held-out labels.
    """

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._run = trial.run
        self.model = trial.fitted[trial.settings.method]
        self.scores = trial.run.scores

    def __repr__(self) -> str:
        return f"{describe(self._run.settings, self._run.facts)}\n{describe_score(self._run)}"

    def _repr_html_(self) -> str:
        return in_a_frame(run_document(self._run))

    def history_table(self) -> pd.DataFrame:
        """Tabulate the objective and the scores, each subset's too, with a row for each training step."""
        return self._run.history_table()

    def figures(self) -> dict[str, Figure]:
        """Draw the page's Plotly figures at the last step, by name, such as "objective" and "accuracy"."""
        frame = frame_of(self._run)
        drawn = frame.view.figures(frame) | frame.view.more_figures(frame)
        return {name: figure for name, figure in drawn.items() if figure is not None}

    def changes(self) -> pd.DataFrame:
        """Tabulate a classifier's target rows, each with its first and last class and when it last turned."""
        return self._rows().changes()

    def explain(self, row: int) -> Explanation:
        """Say why a target row has its class. `row` counts from 0, as in `changes`, and the pages from 1."""
        rows = self._rows()
        Parameter("Row", "", int, 0, len(rows.last) - 1).check("row", row)
        return rows.explain(row)

    def _rows(self) -> RowRecorder:
        for recorder in self._trial.recorders:
            if isinstance(recorder, RowRecorder):
                return recorder
        raise InputError("Only a classifier's rows change class.", "method")

    def save(self, path: str | os.PathLike, *, rows: bool = True) -> None:
        """Write one HTML file that plays this run offline.

        With your own data, it first says which rows the file will hold. With `rows=False` it holds none.
        """
        if rows and self._run.settings.data == OWN:
            warnings.warn(f"{rows_in_file(self._run)} To leave that out, give rows=False.", stacklevel=2)
        page = run_document(self._run if rows else without_rows(self._run))
        write_all({Path(path): page.encode()})


def run(
    method: Any = "psf", data: str | Data | None = None, *, last_step: int | None = None, **settings: Any
) -> LabRun:
    """Fit a method on a task, beside what no transfer gives, and record its steps.

    Parameters
    ----------
    method : str or estimator
        A method's key, such as "psf", "dam" or "stl", or an estimator or its class.
    data : str or data set, optional
        The key of a built-in set, or what `read_domains` and the other readers return.
        The default is synthetic data that suits the method.
    last_step : int, optional
        Stop after this many training steps.
    **settings
        A page's settings, under the names that its address has: `target`, `sources`, `seed`, `against`,
        and those of the method, the data set and the split, such as `k1` or `labels_per_class`.

    Returns
    -------
    LabRun

    Examples
    --------
    >>> import tlcore
    >>> run = tlcore.run("psf", k1=10, max_iter=30)
    >>> run.scores["psf"]["accuracy"] > run.scores["pooled-lr"]["accuracy"]
    True
    """
    own = None if isinstance(data, str) else data
    return LabRun(record(settings_for(method, data, settings), own, last_step=last_step))


def explore(method: Any = "psf", data: str | Data | None = None, **settings: Any) -> Exploration:
    """Run a method for every combination of some settings, and give each of those a slider.

    Parameters
    ----------
    method, data, **settings
        As for `run`. A list of values makes a slider. Where a setting is itself a list, as `sources` is,
        that takes a list of lists. At most 100 combinations are taken.

    Returns
    -------
    Exploration
        It plays in a notebook, and its `save` writes one HTML file.

    Examples
    --------
    >>> import tlcore
    >>> tlcore.explore("psf", k1=[2, 20], max_iter=5).save("concepts.html")
    """
    own = None if isinstance(data, str) else data
    settings = {
        name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in settings.items()
    }
    grid = {
        name: list(value) for name, value in settings.items() if 0 < _depth(value) != LIST_DEPTHS.get(name)
    }
    if not grid:
        raise InputError("Give at least one setting a list of values, such as k1=[2, 5, 20].", "grid")
    return Exploration(grid, lambda values: settings_for(method, data, settings | values), own)


def _depth(value: Any) -> int:
    """Count the lists around a value."""
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple | range) else 0


def settings_for(method: Any, data: str | Data | None, given: Mapping[str, Any]) -> RunSettings:
    """Sort a page's settings into those of the task, the method, the data set and the split."""
    method = as_method_key(method)
    kind = kind_of(method)
    if data is None:
        data = kind.demonstration
    elif not isinstance(data, str | Data):
        raise InputError(
            "data must be the key of a built-in set, or what the readers in tlcore.data.readers return.",
            "data",
        )
    key = data if isinstance(data, str) else OWN
    groups = [
        find_method(method).parameters,
        data_options(key),
        kind.split,
    ]
    known = [
        "target",
        "sources",
        "seed",
        "against",
        "given_labels",
        *(name for each in groups for name in each),
    ]
    check_names(f"{method_title(method)} on this data", given, known)
    parameters, options, split = ({name: given[name] for name in each if name in given} for each in groups)
    return RunSettings(
        key,
        method,
        {**view_for(method).defaults, **parameters},
        options,
        split,
        given.get("target"),
        _several(given["sources"]) if given.get("sources") else None,
        given.get("seed", 0),
        tuple(map(as_method_key, _several(given.get("against", ())))),
        tuple(given.get("given_labels", ())),
    )


def _several(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, Sequence) and not isinstance(given, str) else (given,)

"""A run on the command line: progress and notes on standard error, scores on standard output."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
import pandas as pd
from tqdm import tqdm

from tlcore.experiments.runner import run_trial
from tlcore.experiments.scoring import MEASURES, TITLES
from tlcore.experiments.settings import Data, RunSettings, method_title
from tlcore.experiments.store import RunStore, StoreError, without_rows
from tlcore.experiments.trial import Trial
from tlcore.notes import Note
from tlcore.progress import reporting


def tell(*notes: Note | str) -> None:
    for note in notes:
        click.echo(note, err=True)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the progress of the work inside, on standard error."""
    look = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
    with tqdm(total=100, bar_format=look, leave=False, mininterval=0.5, miniters=0) as bar:

        def show(phase: str, done: float) -> None:
            bar.set_description_str(phase, refresh=False)
            bar.update(100 * done - bar.n)

        with reporting(show):
            yield


def run_with_progress(settings: RunSettings, data: Data) -> Trial:
    tell(*data.notes)
    with progress_bar():
        trial = run_trial(settings, data)
    tell(*trial.run.facts.notes[len(data.notes) :])
    try:
        RunStore().save(without_rows(trial.run))
    except StoreError as error:
        tell(Note.warning("run-not-saved", f"The run is not saved. {error}"))
    return trial


def print_scores(trial: Trial, measures: tuple[str, ...]) -> None:
    """Print those of the measures that the method has, beside its baselines'."""
    own = trial.run.own_scores
    table = pd.DataFrame(trial.run.scores).T[[measure for measure in measures if measure in own]]
    for measure in table:
        shown = MEASURES[measure].format_for(table[measure]) if MEASURES[measure].has_unit else ".4f"
        table[measure] = table[measure].map(f"{{:{shown}}}".format, na_action="ignore").fillna("")
    click.echo(table.rename(index=method_title, columns=TITLES).to_string())

"""What an automatic save keeps of a run on a user's own data.

Lists and objects are kept only if they are named here, so a new record of rows stays out by default.
"""

from dataclasses import replace
from typing import Any

from tlcore.experiments.run import Run
from tlcore.experiments.settings import OWN
from tlcore.notes import Note

# Of the facts and of the history's columns, those that sum up rows, or name domains and classes.
SUMMARIES = {
    "alone",
    "classes",
    "classifiers",
    "contributions",
    "convergence",
    "domains",
    "edges",
    "estimate",
    "histogram",
    "joint",
    "predicted",
    "sources",
    "starts",
    "subset_objectives",
    "subsets",
}


def without_rows(run: Run) -> Run:
    """Copy a run with its curves and scores, and nothing of any single row. One on built-in data is whole."""
    if run.settings.data != OWN:
        return run
    notes = []
    if run.facts.warnings():
        text = "This run had warnings, which may quote your rows and are not saved. Run it again for them."
        notes.append(Note.warning("warnings-not-saved", text))
    if count := len(run.settings.given_labels):
        text = f"This run was given {count:,} of your labels, which are not saved with it."
        notes.append(Note.warning("labels-not-saved", text))
    return replace(
        run,
        settings=replace(run.settings, given_labels=()),
        facts=type(run.facts)(**_summaries(vars(run.facts)), notes=notes),
        history=list(map(_summaries, run.history)),
        rivals={method: list(map(_summaries, rows)) for method, rows in run.rivals.items()},
    )


def _summaries(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in values.items()
        if name in SUMMARIES or isinstance(value, str | int | float | None)
    }

"""Signs, without any target value, that a regressor's intervals are too narrow."""

import numpy as np

from tlcore.methods.regression.intervals import Intervals
from tlcore.methods.shared.problem import CATEGORY, Problem
from tlcore.notes import Note, shown

FEW_ERRORS = 20  # of which a 90% interval leaves out two
MANY_ROWS = 0.2  # of the target
FAR = 2.0  # times the known rows' distance from their mean
ADVICE = "The intervals may be too narrow: give the true value of 20 or so of the target's rows."


def doubts_about(problem: Problem, intervals: Intervals) -> list[Note]:
    doubts = []
    if intervals.count < FEW_ERRORS:
        text = f"The intervals rest on the errors of only {intervals.count} rows, so they are a rough guess."
        doubts.append(Note.warning("few-errors", text))
    if len(problem.given_rows) < FEW_ERRORS and (
        finding := _new_category(problem) or _far(problem, intervals)
    ):
        doubts.append(Note.warning("unlike-sources", f"{finding} {ADVICE}"))
    return doubts


def _new_category(problem: Problem) -> str:
    """The commonest in the target, of those that no row with a value has."""
    known, target = (
        np.asarray((problem.X[rows] != 0).mean(axis=0)).ravel()
        for rows in (problem.known_rows, problem.target_rows)
    )
    new = [
        (target[at], block.column, value)
        for block in problem.blocks
        if block.kind == CATEGORY and not block.part
        for at, value in zip(block.features, block.values, strict=True)
        if not known[at] and target[at] >= MANY_ROWS
    ]
    if not new:
        return ""
    share, column, value = max(new)
    return f"{share:.0%} of the target's rows have {shown(value)} in {column!r}, which no source has."


def _far(problem: Problem, intervals: Intervals) -> str:
    share = np.mean(intervals.remoteness(problem.X[problem.target_rows]) > FAR)
    return f"{share:.0%} of the target's rows lie far from the sources'." if share > 0.5 else ""

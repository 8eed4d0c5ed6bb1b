"""What labels for the target would buy, judged by giving them to each source as it plays the target."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from tlcore.errors import InputError
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.shared.folds import Fold, FoldBuilder
from tlcore.methods.shared.problem import Problem
from tlcore.methods.shared.progress import scale_progress
from tlcore.methods.steps import Step

COUNTS = (0, 10, 25, 50, 100, 200, 400, 800)
MOST_ROWS = 2000  # of a source


def label_curve(model: DomainClassifier, problem: Problem, seed: int) -> Generator[Step, None, pd.DataFrame]:
    """Accuracy by the number of labelled rows, with a column for each left-out source or group of sources.

    The labels are drawn at random from one half of it. Every count is scored on the other half.
    """
    random = np.random.default_rng(seed)
    builder = FoldBuilder.of(problem.sources.values(), problem.codes, MOST_ROWS, random)
    splits = [(sources, rows) for sources, rows in builder.splits() if len(rows) >= 2 * COUNTS[2]]
    if builder.is_halved or not splits:
        raise InputError(
            f"This needs two sources or more, one of them with {2 * COUNTS[2]} labelled rows. A single "
            "source has no shift within it, so it cannot show what labels for a new domain are worth."
        )
    counts = [count for count in COUNTS if count <= min(len(rows) for _, rows in splits) // 2]
    curves, fits = {}, len(splits) * len(counts)
    for turn, (sources, rows) in enumerate(splits):
        name = ", ".join(str(n) for n, members in problem.sources.items() if np.isin(members, rows).any())
        ranks, curves[name] = random.permutation(len(rows)), dict.fromkeys(counts, np.nan)
        for done, count in enumerate(counts, start=turn * len(counts)):
            fold = Fold.of(problem, sources, rows, ranks >= count)
            if fold.is_usable and (count or not model.NEEDS_TARGET_LABELS):
                steps = fold.run(model, "giving labels to each source in turn")
                result = yield from scale_progress(done / fits, (done + 1) / fits, steps)
                curves[name][count] = result.hits[-1][ranks[ranks >= count] >= len(rows) // 2].mean()
    return pd.DataFrame(curves).dropna(axis="columns", how="all").dropna().rename_axis("labels")

"""How far to trust classify's predictions, and the rows whose labels would help most."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import click

from tlcore.cli import options
from tlcore.cli.running import tell
from tlcore.data.domains import DomainSet, DomainTask
from tlcore.data.readers.files import read_sheets
from tlcore.data.review import read_reviews
from tlcore.experiments.classification import LARGE_DISAGREEMENT, Classification
from tlcore.experiments.results.labelling import ASSUMPTION, acceptance, accepting
from tlcore.experiments.runner import build_task
from tlcore.experiments.settings import RunSettings
from tlcore.notes import counted

ACCEPTED = (0.5, 0.8)  # shares of the rows


review_options = options.several(
    click.option("--review", type=options.OUTPUT, help="Also write the rows most worth a label to this CSV."),
    click.option("--review-count", default=50, type=click.IntRange(1), help="Rows to review. Default: 50."),
    click.option(
        "--labels",
        "label_files",
        multiple=True,
        type=options.INPUT,
        help="A file from --review, filled in; repeat it for each round.",
    ),
)


def with_reviewed(settings: RunSettings, data: DomainSet, files: Sequence[Path]) -> RunSettings:
    if not files:
        return settings
    task = cast(DomainTask, build_task(settings, data))
    answers, notes = read_reviews([read_sheets(path.read_bytes(), str(path)) for path in files], task)
    tell(
        [
            *notes,
            f"Learning also from your {counted(len(answers), 'reviewed row')}. "
            "No accuracy below counts them.",
        ]
    )
    return replace(settings, given_labels=tuple(sorted(answers.items())))


def next_round(review: Path, earlier: Sequence[Path]) -> str:
    flags = " ".join(f"--labels {_quoted(path)}" for path in (*earlier, review))
    return f"Fill in the column label of {review}. Then run this again without --review, and with: {flags}"


def _quoted(path: Path) -> str:
    """Double quotes serve in every system's shell."""
    return f'"{path}"' if " " in str(path) else str(path)


def report_trust(trial: Classification) -> None:
    facts = trial.run.facts
    differ = 1 - trial.run.scores[trial.settings.method]["agreement"]
    if facts.estimate is not None:
        table = acceptance(trial)
        rows = [accepting(table, share) for share in ACCEPTED]
        trade = "; ".join(
            f"the surest {row['share']:.0%} (confidence from {row['confidence']:.2f}): {row['expected']:.0%}"
            for row in rows
        )
        tell([str(facts.estimate), ASSUMPTION])
        tell([f"Expected accuracy if you accept only {trade}."])
    elif not facts.has_truth:
        many = " Warning: that is many; check a sample of them." if differ > LARGE_DISAGREEMENT else ""
        tell(
            [
                f"Accuracy is unknown without target labels; --method auto estimates it. {differ:.1%} of the "
                f"predictions differ from no transfer.{many}"
            ]
        )
    if facts.warnings():
        tell(["tlcore shift, given the same files, shows how the target differs from the sources."])

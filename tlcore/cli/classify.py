from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from tlcore.cli import options
from tlcore.cli.domain_files import domain_file_options, fit_on_files, fit_options, read_domain_files
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import print_scores, progress_bar, tell
from tlcore.data.review import review_table
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION, LARGE_DISAGREEMENT, Classification
from tlcore.experiments.results.labelling import ASSUMPTION, acceptance, review_order
from tlcore.experiments.settings import DOMAIN_SPLIT
from tlcore.methods.lookup import as_method_key
from tlcore.methods.registry import DEFAULT
from tlcore.pipeline.labelling import beside, takes_one_text
from tlcore.pipeline.reasons import BY_COLUMNS, BY_WORDS, columns_to_explain, reasons

ACCEPTED = (0.5, 0.8)  # shares of the rows


@click.command()
@options.files_argument
@click.option("--target", help="The domain to predict. Default: the least labelled one.")
@options.output("--out", "The CSV of predictions.", required=True)
@fit_options(CLASSIFICATION, DEFAULT, "classifier")
@click.option("--explain", is_flag=True, help="Add the three columns or words that speak most for each row.")
@options.output("--review", "Also write the rows most worth a label to this CSV.")
@click.option("--review-count", default=50, type=click.IntRange(1), help="Rows to review. Default: 50.")
@click.option(
    "--labels",
    "label_files",
    multiple=True,
    type=options.INPUT,
    help="A file from --review, filled in; repeat it for each round.",
)
@domain_file_options
@options.parameter_options({"labels_per_class": DOMAIN_SPLIT["labels_per_class"]})
@options.parameter_options(options.method_parameters(CLASSIFICATION.estimator))
def classify(out: Path, review: Path | None, **flags: Any) -> None:
    """Predict the labels of a target domain.

    FILES is one table with a domain column, one table a domain, or a folder or zip of domain/class/picture.
    """
    inputs = [*flags["files"], *flags["label_files"]]
    outputs = Outputs(inputs, tables=[out, flags["history"], review], model=flags["save"])
    trial = fit_on_files(CLASSIFICATION, as_method_key, read_domain_files, outputs, flags)
    _report_trust(trial)
    if trial.run.facts.has_truth:
        tell("The target's labels were hidden from the fit, and score it:")
        print_scores(trial, ("accuracy", "balanced_accuracy", "macro_f1", "f1", "roc_auc"))
    table = trial.predictions_table()
    outputs.add_table(out, _with_reasons(trial, table) if flags["explain"] else table, "predictions")
    if review:
        unanswered = dict.fromkeys(review_order(trial, flags["review_count"]), "")
        outputs.add_table(review, review_table(trial.task, unanswered), "rows to review")
    outputs.write()
    if review:
        tell(_next_round(review, flags["label_files"]))


def _with_reasons(trial: Classification, table: pd.DataFrame) -> pd.DataFrame:
    """Add the reasons, where there can be any. A row that a person labelled has none."""
    model = trial.pipeline.model()
    task = trial.task
    try:
        columns_to_explain(model.inputs)
    except InputError as error:
        tell(f"There is no column of reasons. {error}")
        return table
    tell(BY_WORDS if takes_one_text(model.inputs) else BY_COLUMNS)
    with progress_bar():
        found = reasons(model, task.data.raw.iloc[task.target_rows])
    return beside(table, {"reasons": np.where(pd.isna(task.data.labels[task.target_rows]), found, "")})


def _report_trust(trial: Classification) -> None:
    """Say how far to trust the predictions."""
    facts = trial.run.facts
    differ = 1 - trial.run.own_scores["agreement"]
    if facts.estimate and facts.estimate.accuracy is None:
        tell(str(facts.estimate))
    elif facts.estimate:
        trade = "; ".join(
            "the surest {:.0%} (confidence from {:.2f}): {:.0%}".format(share, *acceptance(trial, share))
            for share in ACCEPTED
        )
        tell(str(facts.estimate), ASSUMPTION, f"Expected accuracy if you accept only {trade}.")
    elif not facts.has_truth:
        many = " Warning: that is many; check a sample of them." if differ > LARGE_DISAGREEMENT else ""
        tell(
            f"Accuracy is unknown without target labels; --method auto estimates it. {differ:.1%} of the "
            f"predictions differ from no transfer.{many}"
        )
    if facts.warnings():
        tell("tlcore shift, given the same files, shows how the target differs from the sources.")


def _next_round(review: Path, earlier: Sequence[Path]) -> str:
    # Double quotes serve in every system's shell.
    paths = [f'"{path}"' if " " in str(path) else path for path in (*earlier, review)]
    flags = " ".join(f"--labels {path}" for path in paths)
    return f"Fill in the column label of {review}. Then run this again without --review, and with: {flags}"

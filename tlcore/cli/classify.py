import sys
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from tlcore.cli import options
from tlcore.cli.domain_files import domain_file_options, fit_on_files, read_domain_files
from tlcore.cli.outputs import Outputs
from tlcore.cli.review import next_round, report_trust, review_options
from tlcore.cli.running import print_scores, progress_bar, tell
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION, Classification
from tlcore.experiments.results.labelling import rows_to_review
from tlcore.experiments.settings import DOMAIN_SPLIT
from tlcore.methods.lookup import as_method_key, known_methods
from tlcore.methods.registry import DEFAULT
from tlcore.notes import Note
from tlcore.pipeline.labelling import beside, takes_one_text
from tlcore.pipeline.reasons import BY_COLUMNS, BY_WORDS, columns_to_explain, reasons


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--target", help="The domain to predict. Default: the least labelled one.")
@options.source_option
@click.option(
    "--method",
    default=DEFAULT,
    metavar="NAME",
    help=f"One of: {', '.join(known_methods())}; or any scikit-learn classifier, as "
    "package.module:name. Default: auto.",
)
@click.option("--out", required=True, type=options.OUTPUT, help="The CSV of predictions.")
@options.history_and_save_options
@click.option("--explain", is_flag=True, help="Add the three columns or words that speak most for each row.")
@review_options
@domain_file_options
@options.parameter_options({"labels_per_class": DOMAIN_SPLIT["labels_per_class"]})
@options.parameter_options(options.method_parameters(CLASSIFICATION.estimator))
def classify(method: str, out: Path, review: Path | None, **flags: Any) -> None:
    """Predict the labels of a target domain.

    FILES is one table with a domain column, one table a domain, or a folder or zip of domain/class/picture.
    """
    inputs = [*flags["files"], *flags["label_files"]]
    outputs = Outputs(inputs, tables=[out, flags["history"], review], models=[flags["save"]])
    sys.path.append(str(Path.cwd()))  # for a method in the user's own module
    trial = fit_on_files(CLASSIFICATION, as_method_key(method), read_domain_files, outputs, flags)
    report_trust(trial)
    if trial.run.facts.has_truth:
        tell(["The target's labels were hidden from the fit, and score it:"])
        print_scores(trial, ("accuracy", "balanced_accuracy", "macro_f1", "f1", "roc_auc"))
    table = trial.predictions_table()
    outputs.add_table(out, _with_reasons(trial, table) if flags["explain"] else table, "predictions")
    if review:
        outputs.add_table(review, rows_to_review(trial, flags["review_count"]), "rows to review")
    outputs.write()
    if review:
        tell([next_round(review, flags["label_files"])])


def _with_reasons(trial: Classification, table: pd.DataFrame) -> pd.DataFrame:
    """A row that a person labelled has none. Where there can be none, the predictions are still written."""
    model = trial.pipeline.model()
    task = trial.task
    try:
        columns_to_explain(model.inputs)
    except InputError as error:
        tell([Note.warning("no-reasons", f"There is no column of reasons. {error}")])
        return table
    tell([BY_WORDS if takes_one_text(model.inputs) else BY_COLUMNS])
    with progress_bar():
        found = reasons(model, task.data.raw.iloc[task.target_rows])
    return beside(table, {"reasons": np.where(pd.isna(task.data.labels[task.target_rows]), found, "")})

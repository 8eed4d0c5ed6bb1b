import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import click
import numpy as np
import pandas as pd

from tlcore.cli import options
from tlcore.cli.domain_files import chosen_features, domain_file_options, read_domain_files
from tlcore.cli.outputs import Outputs
from tlcore.cli.review import next_round, report_trust, review_options, with_reviewed
from tlcore.cli.running import check_kind, print_scores, progress_bar, run_with_progress, tell
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION, Classification
from tlcore.experiments.results.tables import predictions_table, rows_to_review
from tlcore.experiments.settings import DOMAIN_SPLIT, OWN, RunSettings, build_model
from tlcore.methods.lookup import as_method_key, known_methods
from tlcore.methods.registry import DEFAULT
from tlcore.pipeline.labelling import beside, takes_one_text
from tlcore.pipeline.reasons import BY_COLUMNS, BY_WORDS, columns_to_explain, reasons

PARAMETERS = {
    name: parameter
    for method in known_methods().values()
    for name, parameter in method.estimator.PARAMETERS.items()
    if name != "source_estimators"
}
LABELS = {"labels_per_class": DOMAIN_SPLIT["labels_per_class"]}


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
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The CSV of predictions.")
@options.history_and_save_options
@click.option("--explain", is_flag=True, help="Add the three columns or words that speak most for each row.")
@review_options
@domain_file_options
@options.parameter_options(LABELS)
@options.parameter_options(PARAMETERS)
def classify(
    files: tuple[Path, ...], method: str, out: Path, history: Path | None, save: Path | None, **flags: Any
) -> None:
    """Predict the labels of a target domain.

    FILES is one table with a domain column, one table a domain, or a folder or zip of domain/class/picture.
    """
    review, label_files = flags["review"], flags["label_files"]
    outputs = Outputs([*files, *label_files], tables=[out, history, review], models=[save])
    parameters, split = options.given_values(flags, PARAMETERS), options.given_values(flags, LABELS)
    sys.path.append(str(Path.cwd()))  # for a method in the user's own module
    settings = RunSettings(
        OWN,
        check_kind(as_method_key(method), CLASSIFICATION),
        parameters,
        chosen_features(flags),
        split,
        seed=flags["seed"],
    )
    build_model(settings)  # refuses a bad setting before a long read
    data, target, sources = read_domain_files(files, flags)
    if data.roles:
        outputs.protect_labels(data.roles.label, data.rows)
    settings = with_reviewed(replace(settings, target=target, sources=sources), data, label_files)
    trial = cast(Classification, run_with_progress(settings, data))
    _report(trial)
    table = predictions_table(trial)
    outputs.add_table(out, _with_reasons(trial, table) if flags["explain"] else table, "predictions")
    if review:
        outputs.add_table(review, rows_to_review(trial, flags["review_count"]), "rows to review")
    if save:
        outputs.add_model(save, trial.pipeline.model())
    if history:
        outputs.add_table(history, trial.run.history_table(), "steps")
    outputs.write()
    if review:
        tell([next_round(review, label_files)])


def _with_reasons(trial: Classification, table: pd.DataFrame) -> pd.DataFrame:
    """A row that a person labelled has none. Where there can be none, the predictions are still written."""
    model, task = trial.pipeline.model(), trial.task
    try:
        columns_to_explain(model.inputs)
    except InputError as error:
        tell([f"Warning: there is no column of reasons. {error}"])
        return table
    tell([BY_WORDS if takes_one_text(model.inputs) else BY_COLUMNS])
    with progress_bar():
        found = reasons(model, task.data.raw.iloc[task.target_rows])
    return beside(table, {"reasons": np.where(pd.isna(task.data.labels[task.target_rows]), found, "")})


def _report(trial: Classification) -> None:
    facts = trial.run.facts
    tell([f"From {', '.join(facts.sources)} to {facts.target}."])
    if facts.explanation is not None:
        tell([facts.explanation])
    report_trust(trial)
    if facts.has_truth:
        tell(["The target's labels were hidden from the fit, and score it:"])
        measures = ("accuracy", "balanced_accuracy", "macro_f1", "f1", "roc_auc")
        print_scores(
            trial, tuple(each for each in measures if each in trial.run.scores[trial.settings.method])
        )

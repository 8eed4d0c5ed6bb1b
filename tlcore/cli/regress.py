import sys
from pathlib import Path
from typing import Any

import click

from tlcore.cli import options
from tlcore.cli.domain_files import fit_on_files, read_value_files, value_file_options
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import print_scores, tell
from tlcore.experiments.regression import REGRESSION, intervals_in_words
from tlcore.experiments.settings import VALUE_SPLIT
from tlcore.methods.lookup import as_regressor_key, known_methods
from tlcore.methods.registry import DEFAULT_REGRESSOR

REGRESSORS = known_methods(REGRESSION.estimator)


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.INPUT)
@click.option("--value-column", "label", required=True, help="The number to predict.")
@click.option("--target", help="The domain to predict. Default: the one with the fewest values.")
@options.source_option
@click.option(
    "--method",
    default=DEFAULT_REGRESSOR,
    metavar="NAME",
    help=f"One of: {', '.join(REGRESSORS)}; or any scikit-learn regressor, as package.module:name. "
    f"Default: {DEFAULT_REGRESSOR}.",
)
@click.option("--out", type=options.OUTPUT, help="The CSV of predictions, each with a 90% interval.")
@options.history_and_save_options
@value_file_options
@options.parameter_options(VALUE_SPLIT)
@options.parameter_options(options.method_parameters(REGRESSION.estimator))
def regress(method: str, out: Path | None, **flags: Any) -> None:
    """Predict a number for the rows of a target domain.

    FILES is one table with a domain column, or one table a domain. Leave blank the values to predict.
    """
    outputs = Outputs(flags["files"], tables=[out, flags["history"]], models=[flags["save"]])
    sys.path.append(str(Path.cwd()))  # for a method in the user's own module
    trial = fit_on_files(REGRESSION, as_regressor_key(method), read_value_files, outputs, flags)
    tell(intervals_in_words(trial.run))
    if trial.run.facts.has_truth:
        tell("The target's values were hidden from the fit, and score it:")
    print_scores(trial, ("rmse", "mae", "r2") if trial.run.facts.has_truth else ("left_out_rmse",))
    if out:
        outputs.add_table(out, trial.predictions_table(), "predictions")
    outputs.write()
    if not out:
        tell("To get the predictions, add --out predictions.csv.")

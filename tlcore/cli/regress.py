from functools import partial
from pathlib import Path
from typing import Any

import click

from tlcore.cli import options
from tlcore.cli.domain_files import fit_on_files, fit_options, read_table_files, value_file_options
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import print_scores, tell
from tlcore.data.readers import read_value_domains
from tlcore.experiments.regression import REGRESSION, intervals_in_words
from tlcore.experiments.settings import VALUE_SPLIT
from tlcore.methods.lookup import as_regressor_key
from tlcore.methods.registry import DEFAULT_REGRESSOR


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.INPUT)
@click.option("--value-column", "label", required=True, help="The number to predict.")
@click.option("--target", help="The domain to predict. Default: the one with the fewest values.")
@options.output("--out", "The CSV of predictions, each with a 90% interval.")
@fit_options(REGRESSION, DEFAULT_REGRESSOR, "regressor")
@value_file_options
@options.parameter_options(VALUE_SPLIT)
@options.parameter_options(options.method_parameters(REGRESSION.estimator))
def regress(out: Path | None, **flags: Any) -> None:
    """Predict a number for the rows of a target domain.

    FILES is one table with a domain column, or one table a domain. Leave blank the values to predict.
    """
    outputs = Outputs(flags["files"], tables=[out, flags["history"]], model=flags["save"])
    read = partial(read_table_files, read=read_value_domains)
    trial = fit_on_files(REGRESSION, as_regressor_key, read, outputs, flags)
    tell(intervals_in_words(trial.run))
    if trial.run.facts.has_truth:
        tell("The target's values were hidden from the fit, and score it:")
    print_scores(trial, ("rmse", "mae", "r2") if trial.run.facts.has_truth else ("left_out_rmse",))
    if out:
        outputs.add_table(out, trial.predictions_table(), "predictions")
    outputs.write()
    if not out:
        tell("To get the predictions, add --out predictions.csv.")

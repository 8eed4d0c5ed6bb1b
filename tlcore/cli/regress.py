import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import click

from tlcore.cli import options
from tlcore.cli.domain_files import chosen_features, read_value_files, value_file_options
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import check_kind, print_scores, run_with_progress, tell
from tlcore.experiments.regression import REGRESSION, Regression, intervals_in_words
from tlcore.experiments.settings import OWN, VALUE_SPLIT, RunSettings, build_model
from tlcore.methods.lookup import as_regressor_key, known_methods
from tlcore.methods.registry import DEFAULT_REGRESSOR

REGRESSORS = known_methods(REGRESSION.estimator)
PARAMETERS = {
    name: each for method in REGRESSORS.values() for name, each in method.estimator.PARAMETERS.items()
}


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
@click.option(
    "--out", type=click.Path(path_type=Path), help="The CSV of predictions, each with a 90% interval."
)
@options.history_and_save_options
@value_file_options
@options.parameter_options(VALUE_SPLIT)
@options.parameter_options(PARAMETERS)
def regress(
    files: tuple[Path, ...],
    method: str,
    out: Path | None,
    history: Path | None,
    save: Path | None,
    **flags: Any,
) -> None:
    """Predict a number for the rows of a target domain.

    FILES is one table with a domain column, or one table a domain. Leave blank the values to predict.
    """
    outputs = Outputs(files, tables=[out, history], models=[save])
    parameters, split = options.given_values(flags, PARAMETERS), options.given_values(flags, VALUE_SPLIT)
    sys.path.append(str(Path.cwd()))  # for a method in the user's own module
    key = check_kind(as_regressor_key(method), REGRESSION)
    settings = RunSettings(OWN, key, parameters, chosen_features(flags), split, seed=flags["seed"])
    build_model(settings)  # refuses a bad setting before a long read
    data, target, sources = read_value_files(files, flags)
    if data.roles:
        outputs.protect_labels(data.roles.label, data.rows)
    trial = cast(Regression, run_with_progress(replace(settings, target=target, sources=sources), data))
    _report(trial)
    if out:
        outputs.add_table(out, trial.predictions_table(), "predictions")
    if save:
        outputs.add_model(save, trial.pipeline.model())
    if history:
        outputs.add_table(history, trial.run.history_table(), "steps")
    outputs.write()
    if not out:
        tell(["To get the predictions, add --out predictions.csv."])


def _report(trial: Regression) -> None:
    facts, margin = trial.run.facts, intervals_in_words(trial.run)
    tell(filter(None, [f"From {', '.join(facts.sources)} to {facts.target}.", facts.explanation, margin]))
    if facts.has_truth:
        tell(["The target's values were hidden from the fit, and score it:"])
    print_scores(trial, ("rmse", "mae", "r2") if facts.has_truth else ("left_out_rmse",))

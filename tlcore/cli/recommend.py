from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

import click
import pandas as pd

from tlcore.cli import options
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import print_scores, progress_bar, run_with_progress, tell
from tlcore.data.ratings import RatingSet
from tlcore.data.readers import RatingColumns, guess_rating_columns, read_ratings
from tlcore.data.readers.rating_columns import READ_AS
from tlcore.errors import InputError
from tlcore.experiments.recommendation import Recommendation
from tlcore.experiments.results.lists import (
    choices_in_words,
    list_standard,
    order_in_words,
    picks_table,
    recommendation_tables,
)
from tlcore.experiments.scoring import LIST_MEASURES
from tlcore.experiments.settings import AVERAGES, OWN, RATING_SPLIT, RunSettings, build_model
from tlcore.methods.lookup import known_methods
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.ranking.estimator import Recommender
from tlcore.methods.registry import DEFAULT_RECOMMENDER
from tlcore.pipeline.recommender import Lists, saved
from tlcore.progress import report

AUTO = "auto"  # the command's name for the default recommender
RECOMMENDERS = known_methods(RecommenderBase)
PARAMETERS = options.method_parameters(RecommenderBase)
SPLIT = {name: each for name, each in RATING_SPLIT.items() if name != "top"}
ROLES = [role.name for role in fields(RatingColumns) if role.name != "read_as"]
TOP = 10
clicked_option = click.option(
    "--exclude-clicked/--include-clicked",
    default=True,
    help="Whether lists leave out what a user has clicked. By default they do.",
)


@click.command()
@click.argument("ratings", type=options.INPUT)
@click.option(
    "--unlabeled", type=options.INPUT, help="A table of (user, item) with no rating, such as a click log."
)
@click.option("--titles", type=options.INPUT, help="A table of (item, title).")
@options.output("--out", "The CSV of recommendations.", required=True)
@click.option(
    "--method",
    type=click.Choice([AUTO, *RECOMMENDERS]),
    default=AUTO,
    help="The default, auto, is the Recommender.",
)
@click.option("--top", default=TOP, show_default=True, type=click.IntRange(1), help="Recommendations a user.")
@clicked_option
@options.output("--save", "Also write the Recommender to this file.")
@options.output("--picks", "Also write the likely-positive items to this CSV.")
@options.history_option
@options.seed_option
@options.several(
    *(click.option(f"--{role.replace('_', '-')}-column", role, metavar="NAME") for role in ROLES)
)
@click.option("--read-as", type=click.Choice(list(READ_AS)), help="What the rows of RATINGS are.")
@options.table_options
@options.parameter_options({**PARAMETERS, **SPLIT})
def recommend(out: Path, picks: Path | None, history: Path | None, save: Path | None, **flags: Any) -> None:
    """Recommend items, from a table of (user, item, rating), or of (user, item) clicks."""
    inputs = [flags["ratings"], flags["unlabeled"], flags["titles"]]
    outputs = Outputs(inputs, tables=[out, picks, history], model=save)
    settings = _settings(flags)
    model = build_model(settings)  # refuses a bad setting before a long read
    if save and not isinstance(model, Recommender):
        raise InputError("Only the Recommender can be saved. Add --method auto.")
    trial = cast(Recommendation, run_with_progress(settings, _read(inputs, flags)))
    _summarise(trial)
    if picks:
        outputs.add_table(picks, picks_table(trial), "likely-positive items")
    if history:
        outputs.add_table(history, trial.run.history_table(), "steps")
    if save:
        outputs.add_model(save, saved(trial.model))
    lists = recommendation_tables(trial, trial.model.users_, flags["top"], flags["exclude_clicked"])
    outputs.add_table(out, with_progress(lists), "recommendations")
    outputs.write()


def _settings(flags: dict[str, Any]) -> RunSettings:
    parameters = options.given_values(flags, PARAMETERS)
    split = options.given_values(flags, SPLIT)
    method = DEFAULT_RECOMMENDER if flags["method"] == AUTO else flags["method"]
    if flags["top"] != TOP:
        split["top"] = int(min(flags["top"], RATING_SPLIT["top"].high))
    against = RECOMMENDERS[method].rivals if split.get("test_share") else ()
    return RunSettings(OWN, method, parameters, split=split, seed=flags["seed"], against=against)


def _read(paths: list[Any], flags: dict[str, Any]) -> RatingSet:
    """Read the ratings. The tables of text, which are several times their size, end with this call."""
    ratings, unlabeled, titles = (path and options.read_file(path, flags) for path in paths)
    given = RatingColumns(**{role.name: flags[role.name] for role in fields(RatingColumns)})
    columns = guess_rating_columns(ratings, unlabeled, titles, given)
    if named := [f"{role}: {name}" for role in ROLES if (name := getattr(columns, role))]:
        tell(f"Columns: {'; '.join(named)}. Read as {columns.read_as or 'ratings'}; see --read-as.")
    return read_ratings(ratings, unlabeled, titles, columns)


def _summarise(trial: Recommendation) -> None:
    run = trial.run
    own = run.own_scores
    tell(*choices_in_words(run.facts), order_in_words(trial))
    if not run.facts.test:
        tell("Nothing was held out. To measure the results beside the baselines, add --test-share 0.2.")
    else:
        print_scores(trial, ("rmse", "mae", *LIST_MEASURES))
        click.echo(list_standard(run.facts))
    if "precision" in own:
        control = run.scores[AVERAGES]["precision"]
        click.echo(f"Picks above r0: {own['precision']:.1%}. Of as many by averages only: {control:.1%}.")


def with_progress(lists: Lists) -> Iterator[pd.DataFrame]:
    count = 0
    with progress_bar():
        for done, table in lists:
            count += len(table)
            yield table
            report("making the lists", done)
    if not count:
        raise InputError("There is nothing left to recommend: everyone has rated or clicked every item.")

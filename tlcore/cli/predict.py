from pathlib import Path
from typing import Any

import click

from tlcore.cli import options
from tlcore.cli.outputs import Outputs
from tlcore.cli.recommend import TOP, clicked_option, with_progress
from tlcore.cli.running import progress_bar, tell
from tlcore.errors import InputError
from tlcore.experiments.results.lists import DECIMALS
from tlcore.pipeline.estimator import BasePipeline
from tlcore.pipeline.labelling import label_rows, read_new_pictures, reader_for, rows_for, takes_pictures
from tlcore.pipeline.loading import load
from tlcore.pipeline.recommender import lists_for


@click.command()
@click.argument("saved", metavar="MODEL", type=options.INPUT)
@options.files_argument
@options.output("--out", "The CSV of predictions.", required=True)
@click.option("--trust", is_flag=True, help="Open a model with an outside estimator, which can run code.")
@click.option(
    "--encoder", metavar="FOLDER", help="Where the model's pretrained encoder is now, if it has moved."
)
@clicked_option
@options.table_options
def predict(saved: Path, files: tuple[Path, ...], out: Path, trust: bool, **flags: Any) -> None:
    """Predict new rows with a model from classify --save or regress --save.

    FILES are tables with the model's columns; or pictures, and folders or zips of them.
    With a model from recommend --save, they are tables of users, and each user gets ten items. A
    new user's own ratings or clicks, if the tables hold them, decide that user's list.
    """
    outputs = Outputs([saved, *files], tables=[out])
    pipeline = load(saved, trust=trust, encoder=flags["encoder"])
    if not isinstance(pipeline, BasePipeline):
        tables = [options.read_file(path, flags) for path in files]
        notes, lists = lists_for(pipeline, tables, TOP, flags["exclude_clicked"])
        tell(*notes)
        outputs.add_table(out, (table.round(DECIMALS) for table in with_progress(lists)), "recommendations")
        outputs.write()
        return
    model = pipeline.model()
    if takes_pictures(model):
        new = read_new_pictures([(path.name, path) for path in files])
    elif folders := [path for path in files if path.is_dir()]:
        raise InputError(f"This model takes tables, and {folders[0]} is a folder.")
    else:
        new = rows_for(model, options.read_files(files, flags, reader_for(model)))
    outputs.protect_labels(model.roles, new.rows)
    tell(*new.notes)
    with progress_bar():
        notes, table = label_rows(model, new)
    tell(*notes)
    outputs.add_table(out, table, "predictions")
    outputs.write()

"""tlcore experiment: a named protocol or a sweep file, with progress and a summary."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from tlcore.cli.options import INPUT, output
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import tell
from tlcore.data.readers import read_table
from tlcore.data.readers.table import file_content
from tlcore.errors import InputError
from tlcore.experiments.runner import kind_of
from tlcore.experiments.settings import OWN, Data
from tlcore.experiments.sweeps.files import PROTOCOLS, REPEATS, read_experiment, with_repeats
from tlcore.experiments.sweeps.formats import writer_for
from tlcore.experiments.sweeps.report import (
    choices_tables,
    failures,
    make_reports,
    scored_measures,
    sensitivity,
    table_with_settings,
)
from tlcore.experiments.sweeps.summaries import check_grouping
from tlcore.experiments.sweeps.sweep import Experiment, Sweep, count_cells
from tlcore.experiments.sweeps.work import JOBS, SweepWork
from tlcore.notes import counted
from tlcore.progress import reporting


@click.command()
@click.argument("name", metavar="NAME_OR_TOML", required=False)
@click.option("--list", "listing", is_flag=True, help="List the named protocols.")
@click.option("--quick", is_flag=True, help="Run the short form.")
@click.option("--repeats", type=int, metavar="N", help=REPEATS.help)
@click.option("--jobs", type=int, default=1, show_default=True, metavar="N", help=JOBS.help)
@click.option("--scheduler", metavar="ADDRESS", help="Send the cells to this Dask scheduler instead.")
@click.option(
    "--data",
    "files",
    multiple=True,
    type=INPUT,
    metavar="FILE",
    help=f'A table for tasks with data = "{OWN}".',
)
@click.option("--fresh", is_flag=True, help="Fit stored cells again.")
@output("--out", "Write a row for each cell to this CSV file.")
@click.option(
    "--summary",
    "summaries",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="Write the summary and the scores by task as .csv, .md or .tex, or the ranks' diagram as .svg. "
    "Repeat it for several.",
)
@click.option(
    "--sensitivity", "by_setting", type=Path, metavar="FILE", help="Write the score by each setting as CSV."
)
@output("--objectives", "Write each cell's objective by step as CSV.")
def experiment(
    name: str | None,
    listing: bool,
    quick: bool,
    repeats: int | None,
    jobs: int,
    scheduler: str | None,
    files: tuple[Path, ...],
    fresh: bool,
    out: Path | None,
    summaries: tuple[Path, ...],
    by_setting: Path | None,
    objectives: Path | None,
) -> None:
    """Repeat a paper's study, or run a sweep from a TOML file. Run it again to resume."""
    if listing:
        for key, each in PROTOCOLS.items():
            size = f"{count_cells(each.sweep):,} cells; quick, {count_cells(each.quick)}"
            click.echo(f"{key}: {each.title} ({size})\n    {each.description}")
        return
    chosen = _find(name)
    sweep = with_repeats(chosen.quick if quick else chosen.sweep, repeats)
    sweep = replace(sweep, upper_reference=sweep.upper_reference or bool(summaries))
    chosen = replace(chosen, sweep=sweep)
    inputs = [Path(file) for file in (name, *files) if file]
    outputs = Outputs(inputs, tables=[out, by_setting, objectives], others=summaries)
    writers = {path: writer_for(path) for path in summaries}
    work = SweepWork(sweep, user_data=_read_own(files, sweep), jobs=jobs, scheduler=scheduler, fresh=fresh)
    # Now, and not after the last cell.
    check_grouping(work.table(), chosen.by, chosen.measures)
    if not any(chosen.against.items() <= cell.labels.items() for cell in work.cells):
        raise InputError(f"No cell has {chosen.against}, so there is none to pair against.", "against")

    _execute(work)
    table = work.table()
    failed = table["error"].count()
    if failed == work.total:
        raise InputError(f"Every cell failed. The first: {table['error'].iloc[0]}")
    measure = (scored_measures(chosen, table) or chosen.measures)[0]
    reports = make_reports(chosen, work, measure)
    click.echo(f"{chosen.title}: {counted(work.total, 'cell')}.")
    if not reports:
        nothing = f"No cell has the measure {measure}, so there is nothing to sum up."
        if summaries:
            raise InputError(nothing, "summary")
        click.echo(nothing)
    tables = [each for report in reports for each in report.tables()]
    for caption, cells, _ in tables + choices_tables(work, measure):
        click.echo(f"\n{click.wrap_text(caption)}\n{cells.to_string(index=False)}")

    if out:
        outputs.add_table(out, table_with_settings(work), "cells")
    if by_setting:
        outputs.add_table(by_setting, sensitivity(work, measure), "means")
    if objectives:
        outputs.add_table(objectives, work.objective_curves(), "steps")
    for path, write in writers.items():
        outputs.add(path, write(chosen.title, reports), "the tables")
    outputs.write()
    if failed:
        tell("\n  ".join([f"{failed:,} of {work.total:,} cells failed, such as:", *failures(work)]))
        raise SystemExit(1)


def _find(name: str | None) -> Experiment:
    if name is None:
        raise InputError("Name a protocol or a TOML file. --list shows the protocols.")
    if name in PROTOCOLS:
        return PROTOCOLS[name]
    if Path(name).name == Path(name).stem == name and not Path(name).exists():
        raise InputError(f"There is no protocol or file {name!r}. The protocols are: {', '.join(PROTOCOLS)}.")
    return read_experiment(name)


def _read_own(files: Sequence[Path], sweep: Sweep) -> Data | None:
    if bool(files) != (OWN in sweep.datasets):
        raise InputError(f'--data and a task with data = "{OWN}" go together, and one is missing.', "data")
    if not files:
        return None
    own = kind_of(sweep.methods[0]).read([read_table(file_content(file), file.name) for file in files])
    tell(*own.notes)
    return own


def _execute(work: SweepWork) -> None:
    """Run the work under a progress bar."""

    def show(phase: str, _: float = 0) -> None:
        bar.set_description_str(phase, refresh=phase != bar.desc)
        bar.update(work.done - bar.n)

    # One BLAS thread, as on the workers, so that --jobs does not change a digit.
    with threadpool_limits(1), tqdm(total=work.total, unit="cell", smoothing=0.05) as bar, reporting(show):
        try:
            work.execute()
            show("done")
        finally:
            if work.warning:  # after Ctrl-C too, which would otherwise seem to have kept the cells
                tell(f"\n{work.warning}")
    if work.reused:
        tell(f"{work.reused:,} of {work.total:,} cells were stored; --fresh fits them again.")

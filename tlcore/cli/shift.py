import textwrap
from pathlib import Path
from typing import Any

import click
import pandas as pd

from tlcore.cli import options
from tlcore.cli.domain_files import chosen_features, domain_file_options, read_domain_files
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import progress_bar, tell
from tlcore.data.domains import default_target, labelled_domains
from tlcore.experiments.settings import SEED
from tlcore.pipeline.shift.findings import HEADINGS, ShiftReport
from tlcore.pipeline.shift.report import report_on_set

PRINTED_COLUMNS = 10


@click.command()
@options.files_argument
@click.option("--target", help="The domain to look at. Default: the least labelled one.")
@click.option(
    "--source",
    "sources",
    multiple=True,
    help="A domain to compare it with; repeat it. Default: all others that have labels, or else all others.",
)
@options.output("--out", "Also write every column's shift to this CSV.")
@domain_file_options
def shift(out: Path | None, **flags: Any) -> None:
    """Show whether, where and how a target differs from the sources.

    FILES are as for classify, but need no labels. The target's are never read.
    """
    outputs = Outputs(flags["files"], tables=[out])
    data, target, sources = read_domain_files(flags, needs_classes=False)
    outputs.protect_labels(data.roles, data.rows)
    SEED.check("seed", flags["seed"])
    data = data.with_features(**chosen_features(flags))
    target = target or default_target(data)
    others = [name for name in data.domain_names if name != target]
    sources = sources or tuple([name for name in labelled_domains(data) if name != target] or others)
    tell(*data.notes, f"Comparing {target} with {', '.join(sources)}.")
    with progress_bar():
        report = report_on_set(data, target, sources, flags["seed"])
    tell(*report.data_notes)
    _print(report)
    if out:
        outputs.add_table(out, report.columns, "columns")
        outputs.write()


def _print(report: ShiftReport) -> None:
    click.echo("\n\n".join(textwrap.fill(paragraph, 100) for paragraph in report.paragraphs))
    tables = [report.sources, report.shifted_columns.head(PRINTED_COLUMNS)]
    if report.shares:
        shares = {"In the sources": report.shares.sources, "Estimated in the target": report.shares.target}
        tables.append(pd.DataFrame(shares).reset_index(names="Class"))
    for table in tables:
        if not table.empty:
            text = table.rename(columns=HEADINGS).to_string(
                index=False, na_rep="", float_format="{:.3f}".format
            )
            click.echo(f"\n{text}")
    if report.shifted and report.has_classes:
        click.echo(f"\nTo try that method, give tlcore classify the same files and --method {report.remedy}.")

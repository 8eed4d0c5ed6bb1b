"""The options and the reading of files of domains, for every command that takes them."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import click

from tlcore.cli import options
from tlcore.cli.outputs import Outputs
from tlcore.cli.running import run_with_progress, tell
from tlcore.data.domains import DomainSet, DomainTask
from tlcore.data.images import read_images
from tlcore.data.readers import Cuts, DomainColumns, guess_domain_columns, read_domains, read_value_domains
from tlcore.data.readers.archives import table_members
from tlcore.data.readers.domain_columns import ROLES
from tlcore.data.readers.domains import file_domains
from tlcore.data.readers.files import read_sheets
from tlcore.data.readers.labels import spelling_key
from tlcore.data.readers.table import listed
from tlcore.data.review import holds_review, read_reviews
from tlcore.errors import InputError
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.runner import build_task, kind_of
from tlcore.experiments.settings import OWN, SEED, RunSettings, build_model
from tlcore.experiments.trial import Kind
from tlcore.features.pretrained.embedding import ENCODER
from tlcore.features.registry import PICTURES, TEXT, feature_parameters
from tlcore.features.words import TEXT_PARAMETERS, TextSettings
from tlcore.notes import counted
from tlcore.parameters import check_values

Reading = tuple[DomainSet, str | None, tuple[str, ...] | None]
FEATURES = feature_parameters(TEXT, PICTURES)["features"]

value_file_options = options.several(
    click.option(
        "--features", "feature_kind", metavar="NAME", help=f"{FEATURES.help} [{' | '.join(FEATURES.choices)}]"
    ),
    click.option("--model", metavar="NAME_OR_FOLDER", help=ENCODER.help),
    click.option("--seed", default=0, help=SEED.help),
    click.option("--domain-column", "domain", help="An empty name means that there is none."),
    click.option("--text-column", "text", help="The documents."),
    click.option(
        "--feature-column", "features", multiple=True, help="A column of numbers or categories; repeat it."
    ),
    options.kind_option,
    options.table_options,
    options.parameter_options(TEXT_PARAMETERS),
)
domain_file_options = options.several(
    click.option("--label-column", "label", help="The classes, or stars or scores to cut."),
    value_file_options,
    click.option(
        "--cuts", nargs=2, type=float, metavar="LOW HIGH", help="Scores up to LOW are low, from HIGH up high."
    ),
    click.option("--keep-neutral", is_flag=True, help="Keep scores between the cuts, as a third class."),
    click.option("--class", "classes", multiple=True, help="A class of pictures to keep; repeat it."),
)


def chosen_features(flags: dict[str, Any]) -> dict[str, Any]:
    named = {"features": flags["feature_kind"], "model": flags["model"]}
    return {name: value for name, value in named.items() if value}


def read_domain_files(flags: dict[str, Any], needs_classes: bool = True) -> Reading:
    """Read pictures or tables of classes. Give the data, and the target and sources that were asked for."""
    files = flags["files"]
    if not any(map(_holds_pictures, files)):
        cuts = flags["cuts"] and Cuts(flags["cuts"][0], flags["cuts"][1], flags["keep_neutral"])
        return _read_tables(
            flags, partial(read_domains, cuts=cuts, needs_classes=needs_classes), needs_classes
        )
    if len(files) > 1:
        raise InputError("Give one folder or zip of pictures, or else only tables.")
    return _with_domains(
        read_images(files[0], name=files[0].stem, classes=flags["classes"] or None), {}, flags
    )


def read_value_files(flags: dict[str, Any]) -> Reading:
    """Read tables whose label column holds the number to predict."""
    return _read_tables(flags, read_value_domains)


def _with_domains(data: DomainSet, aliases: dict[str, str], flags: dict[str, Any]) -> Reading:
    target = None if flags["target"] is None else _domain(flags["target"], data, aliases)
    return data, target, tuple(_domain(name, data, aliases) for name in flags["sources"]) or None


def _holds_pictures(path: Path) -> bool:
    return path.is_dir() or (
        path.suffix.lower() == ".zip" and zipfile.is_zipfile(path) and not table_members(path)
    )


def _read_tables(flags: dict[str, Any], read: Callable[..., DomainSet], needs_label: bool = True) -> Reading:
    files = flags["files"]
    text = options.given_values(flags, TEXT_PARAMETERS)
    check_values(TEXT_PARAMETERS, text)
    tables = options.read_files(files, flags)
    if reviews := [table.name for table in tables if holds_review(table)]:
        raise InputError(f"{reviews[0]} is a file of labels, and no data. Give it to classify with --labels.")
    names = options.file_names(files)
    paths = {name: path for path, name in names.items()}
    own = {table.name: options.roles_of(paths[table.file], flags) for table in tables}
    given = DomainColumns(
        flags["domain"], flags["label"], flags["text"], flags["features"], files=own, kinds=flags["kinds"]
    )
    columns = guess_domain_columns(
        tables, given, [*filter(None, [flags["target"]]), *flags["sources"]], needs_label
    )
    data = read(tables, columns, text=TextSettings(**text))
    features = [column for column in data.raw if column != data.text_column]
    roles = {role: getattr(columns, role) for role in ROLES}
    roles["features"] = f"{len(features)} ({listed(features)})" if features else None
    tell("Columns: " + "; ".join(f"{role}: {name}" for role, name in roles.items() if name) + ".")
    named = zip(tables, file_domains(tables, columns), strict=True)
    aliases = {name: domain for t, domain in named for name in (t.name, str(paths[t.file]))}
    return _with_domains(data, aliases, flags)


def _domain(typed: str, data: DomainSet, aliases: dict[str, str]) -> str:
    """Find the domain that a typed name means. `aliases` are the names of the domains' files."""
    spellings = {spelling_key(name): domain for name, domain in aliases.items()}
    spellings |= {spelling_key(name): name for name in data.domain_names}
    return (
        typed if typed in data.domain_names else spellings.get(spelling_key(str(Path(typed.strip()))), typed)
    )


def fit_on_files(
    kind: Kind, method: str, read: Callable[..., Reading], outputs: Outputs, flags: dict[str, Any]
) -> Any:
    """Do what classify and regress share: read, fit, and add the model and the history to `outputs`."""
    if (own := kind_of(method)) is not kind:
        raise InputError(f"{method} is a method for {own.title.lower()}. Use tlcore {own.command}.")
    parameters = options.given_values(flags, options.method_parameters(kind.estimator))
    split = options.given_values(flags, kind.split)
    settings = RunSettings(OWN, method, parameters, chosen_features(flags), split, seed=flags["seed"])
    build_model(settings)  # refuses a bad setting before a long read
    data, target, sources = read(flags)
    outputs.protect_labels(data.roles, data.rows)
    settings = replace(settings, target=target, sources=sources)
    if files := flags.get("label_files"):
        settings = _with_reviewed(settings, data, files)
    trial = cast(DomainTrial, run_with_progress(settings, data))
    facts = trial.run.facts
    tell(*filter(None, [f"From {', '.join(facts.sources)} to {facts.target}.", facts.explanation]))
    if flags["save"]:
        outputs.add_model(flags["save"], trial.pipeline.model())
    if flags["history"]:
        outputs.add_table(flags["history"], trial.run.history_table(), "steps")
    return trial


def _with_reviewed(settings: RunSettings, data: DomainSet, files: Sequence[Path]) -> RunSettings:
    """Give the fit the labels of those review files."""
    task = cast(DomainTask, build_task(settings, data))
    answers, notes = read_reviews([read_sheets(path.read_bytes(), str(path)) for path in files], task)
    tell(
        *notes,
        f"Learning also from your {counted(len(answers), 'reviewed row')}. No accuracy below counts them.",
    )
    return replace(settings, given_labels=tuple(sorted(answers.items())))

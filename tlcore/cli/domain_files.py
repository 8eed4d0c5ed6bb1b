"""The options and the reading of files of domains, for every command that takes them."""

import sys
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
from tlcore.data.readers import Cuts, DomainColumns, guess_domain_columns, read_domains
from tlcore.data.readers.archives import table_members
from tlcore.data.readers.domain_columns import ROLES
from tlcore.data.readers.domains import file_domains
from tlcore.data.readers.files import read_sheets
from tlcore.data.readers.labels import spelling_key
from tlcore.data.review import holds_review, read_reviews
from tlcore.errors import InputError
from tlcore.experiments.domain_trial import DomainTrial
from tlcore.experiments.runner import build_task, kind_of
from tlcore.experiments.settings import OWN, RunSettings, build_model
from tlcore.experiments.trial import Kind
from tlcore.features.pretrained.embedding import ENCODER
from tlcore.features.registry import PICTURES, TEXT, feature_parameters
from tlcore.features.words import TEXT_PARAMETERS, TextSettings
from tlcore.methods.lookup import known_methods
from tlcore.notes import counted, listed
from tlcore.parameters import check_values

Reading = tuple[DomainSet, str | None, tuple[str, ...] | None]
FEATURES = feature_parameters(TEXT, PICTURES)["features"]

value_file_options = options.several(
    click.option(
        "--features", "feature_kind", metavar="NAME", help=f"{FEATURES.help} [{' | '.join(FEATURES.choices)}]"
    ),
    click.option("--model", metavar="NAME_OR_FOLDER", help=ENCODER.help),
    options.seed_option,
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


def fit_options(kind: Kind, default: str, noun: str) -> options.Decorator:
    """Make the options of `fit_on_files`. `noun` is scikit-learn's word for that kind's methods."""
    return options.several(
        click.option(
            "--source",
            "sources",
            multiple=True,
            help="A domain to learn from; repeat it. Default: all others.",
        ),
        click.option(
            "--method",
            default=default,
            metavar="NAME",
            help=f"One of: {', '.join(known_methods(kind.estimator))}; or any scikit-learn {noun}, as "
            f"package.module:name. Default: {default}.",
        ),
        options.history_option,
        options.output("--save", "Also save the model, for tlcore predict."),
    )


def chosen_features(flags: dict[str, Any]) -> dict[str, Any]:
    named = {"features": flags["feature_kind"], "model": flags["model"]}
    return {name: value for name, value in named.items() if value}


def read_domain_files(flags: dict[str, Any], needs_classes: bool = True) -> Reading:
    """Read pictures or tables of classes. Give the data, and the target and sources that were asked for."""
    files = flags["files"]
    if not any(map(_holds_pictures, files)):
        cuts = flags["cuts"] and Cuts(flags["cuts"][0], flags["cuts"][1], flags["keep_neutral"])
        return read_table_files(
            flags, partial(read_domains, cuts=cuts, needs_classes=needs_classes), needs_classes
        )
    if len(files) > 1:
        raise InputError("Give one folder or zip of pictures, or else only tables.")
    return _with_domains(
        read_images(files[0], name=files[0].stem, classes=flags["classes"] or None), {}, flags
    )


def _with_domains(data: DomainSet, aliases: dict[str, str], flags: dict[str, Any]) -> Reading:
    """Add the domains that the typed names mean. `aliases` are the names of the domains' files."""
    spellings = {spelling_key(name): domain for name, domain in aliases.items()}
    spellings |= {spelling_key(name): name for name in data.domain_names}

    def domain(typed: str) -> str:
        key = spelling_key(str(Path(typed.strip())))
        return typed if typed in data.domain_names else spellings.get(key, typed)

    return data, flags["target"] and domain(flags["target"]), tuple(map(domain, flags["sources"])) or None


def _holds_pictures(path: Path) -> bool:
    return path.is_dir() or (
        path.suffix.lower() == ".zip" and zipfile.is_zipfile(path) and not table_members(path)
    )


def read_table_files(
    flags: dict[str, Any], read: Callable[..., DomainSet], needs_label: bool = True
) -> Reading:
    """Read tables, which `read` makes a set of classes or of numbers."""
    files = flags["files"]
    text = options.given_values(flags, TEXT_PARAMETERS)
    check_values(TEXT_PARAMETERS, text)
    tables = options.read_files(files, flags)
    if reviews := [table.name for table in tables if holds_review(table)]:
        raise InputError(f"{reviews[0]} is a file of labels, and no data. Give it to classify with --labels.")
    paths = options.named_files(files)
    own = {table.name: options.roles_of(paths[table.file], flags) for table in tables}
    given = DomainColumns(
        flags["domain"], flags["label"], flags["text"], flags["features"], files=own, kinds=flags["kinds"]
    )
    columns = guess_domain_columns(
        tables, given, [*filter(None, [flags["target"]]), *flags["sources"]], needs_label
    )
    data = read(tables, columns, text=TextSettings(**text))
    features = [column for column in data.raw if column != data.text_column]
    roles = [f"{role}: {name}" for role in ROLES if (name := getattr(columns, role))]
    if features:
        roles.append(f"features: {len(features)} ({listed(features)})")
    tell(f"Columns: {'; '.join(roles)}.")
    named = zip(tables, file_domains(tables, columns), strict=True)
    aliases = {name: domain for t, domain in named for name in (t.name, str(paths[t.file]))}
    return _with_domains(data, aliases, flags)


def fit_on_files(
    kind: Kind,
    as_key: Callable[[str], str],
    read: Callable[..., Reading],
    outputs: Outputs,
    flags: dict[str, Any],
) -> Any:
    """Do what classify and regress share: read, fit, and add the model and the history to `outputs`."""
    sys.path.append(str(Path.cwd()))  # for a method in the user's own module
    method = as_key(flags["method"])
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

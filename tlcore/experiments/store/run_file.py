"""A run as a JSON file. Whatever is read back has the shape that the runner writes."""

import json
from typing import Annotated, Any

import msgspec

from tlcore.data.readers.limits import MEGABYTE
from tlcore.errors import InputError
from tlcore.experiments.classification import CLASSIFICATION
from tlcore.experiments.facts import Facts
from tlcore.experiments.run import Run, plain
from tlcore.experiments.runner import KINDS, kind_of
from tlcore.methods.lookup import is_method
from tlcore.migration import upgrade_run

FORMAT, VERSION = "tlcore run", 2
MAX_MEGABYTES = 50
NAME_LENGTH = 200


_Value = bool | float | str | None
_Setting = _Value | dict[str, _Value] | list[_Value | list[_Value]]


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]
    name: str
    run: Run


class _Row(msgspec.Struct):
    """The columns of a history that the charts rely on."""

    iteration: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
    objective: float | None
    accuracy: float | None = None
    agreement: float | None = None
    rmse: float | None = None
    mae: float | None = None
    joint: list[float | None] | None = None
    subset_objectives: list[float | None] | None = None
    histogram: list[float] | None = None
    shown: list[float | None] | None = None


def export_run(run: Run, name: str) -> bytes:
    values = plain(run.to_json())
    values["scores"] = {
        method: {measure: score for measure, score in scores.items() if score is not None}
        for method, scores in values["scores"].items()
    }
    document = {"format": FORMAT, "version": VERSION, "name": tidy_name(name), "run": values}
    return json.dumps(document, allow_nan=False, separators=(",", ":")).encode()


def import_run(content: bytes) -> tuple[Run, str]:
    if len(content) > MAX_MEGABYTES * MEGABYTE:
        raise InputError(f"This file is too large for a run: the limit is {MAX_MEGABYTES} MB.")
    return decode_run(content)


def decode_run(content: bytes) -> tuple[Run, str]:
    try:
        document = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError("This file is damaged, or is not an exported run.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This file is not an exported run. Export one from the Runs page.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(f"This run has format {version}, and this tlcore reads up to {VERSION}. Upgrade it.")
    try:
        if version == 1:
            upgrade_run(document["run"])
        checked = msgspec.convert(document, _Document)
        run = checked.run
        if document["run"].keys() != vars(run).keys():
            raise InputError("This run is damaged: it lacks some parts, or has unknown ones.")
        run.facts = _facts(run)
        msgspec.convert([run.settings.parameters, run.settings.data_options], list[dict[str, _Setting]])
        msgspec.convert(run.settings.split, dict[str, float | None])
        for history in (run.history, *run.rivals.values()):
            msgspec.convert(history, list[_Row])
            msgspec.convert(
                history, list[dict[str, float | list[float | None] | None]]
            )  # a method's own columns
    except (msgspec.ValidationError, OverflowError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"This run is damaged: {error}.") from error
    return run, tidy_name(checked.name)


def _facts(run: Run) -> Any:
    """An early run does not name its kind. If its method is not ours, it can only be a classifier."""
    title, method = msgspec.convert(run.facts, Facts).kind, run.settings.method
    kind = KINDS.get(title) or (kind_of(method) if is_method(method) else CLASSIFICATION)
    return msgspec.convert(run.facts | {"kind": kind.title}, kind.facts)


def tidy_name(name: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:NAME_LENGTH]

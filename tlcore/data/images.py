"""A folder or zip of pictures, laid out as domain/class/file, as a set of domains."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainSet
from tlcore.data.readers.categories import merge_spellings
from tlcore.data.readers.limits import MAX_CLASSES, MAX_DOMAINS, MEGABYTE
from tlcore.data.readers.picture_content import brightest_deep_value, content_of, count_pixels
from tlcore.data.readers.picture_files import LAYOUT, File, Picture, Source, find_pictures, open_files
from tlcore.errors import InputError
from tlcore.features.pictures import ColourAndTexture
from tlcore.features.registry import PICTURES, feature_parameters
from tlcore.notes import listed, warning
from tlcore.parameters import check_values

MAX_PICTURES = 30_000
MAX_PICTURE_BYTES = 100 * MEGABYTE
MAX_TOTAL_BYTES = 4000 * MEGABYTE
MAX_PICTURE_PIXELS = 64_000_000
MAX_TOTAL_PIXELS = 30_000_000_000
CACHED_SETS = 3

DEFAULT_FEATURES = "colour and texture"
Progress = Callable[[float], None]

_cache: dict[Hashable, DomainSet] = {}  # the most recently used comes last
_cache_lock = threading.Lock()


def image_classes(source: Source) -> list[str]:
    """The classes, from the files' names alone."""
    with open_files(source) as files:
        return _classes(_listed(files)[0])


def read_images(
    source: Source,
    *,
    name: str = "Pictures",
    features: str = DEFAULT_FEATURES,
    classes: Sequence[str] | None = None,
    progress: Progress = lambda share: None,
    renamed: Mapping[str, str] | None = None,
) -> DomainSet:
    """`source` is a folder, a zip file or a zip's bytes. `classes` keeps those, and unlabelled pictures.

    `renamed` gives some domains or classes other names than their folders'.
    """
    check_values(feature_parameters(PICTURES), {"features": features})
    with open_files(source) as files:
        pictures, notes = _listed(files)
        if renamed:
            pictures = [
                replace(
                    each,
                    domain=renamed.get(each.domain, each.domain),
                    label=renamed.get(each.label or "", each.label),
                )
                for each in pictures
            ]
        pictures = _of_classes(pictures, classes)
        key = tuple((each.file.parts, each.file.version, each.domain, each.label) for each in pictures)
        with _cache_lock:
            data = _cache.get(key)
        if data is None:
            check_limits([each.file for each in pictures])
            data = _read(pictures, progress)
    with _cache_lock:
        _cache.pop(key, None)
        _cache[key] = data
        if len(_cache) > CACHED_SETS:
            del _cache[next(iter(_cache))]
    progress(1.0)
    return replace(data, name=name, rows=data.rows.copy(), notes=(*notes, *data.notes)).with_features(
        features
    )


def _listed(files: list[File]) -> tuple[list[Picture], list[str]]:
    pictures, others = find_pictures(files)
    if not pictures:
        raise InputError(f"No JPEG, PNG, BMP, GIF, TIFF or WebP picture lies in a folder. {LAYOUT}", "data")
    labels, notes = merge_spellings(pd.Series([each.label or "" for each in pictures], dtype="str"), "label")
    pictures = [replace(each, label=label) for each, label in zip(pictures, labels, strict=True)]
    _check_layout(pictures)
    subfolders = [
        {each.subfolder for each in pictures if each.label == label} for label in _classes(pictures)
    ]
    if len(shared := sorted(set.intersection(*subfolders) - {None}, key=str)) > 1:
        extra = warning(
            f"Each of the classes {listed(_classes(pictures))} holds the folders {listed(map(str, shared))}. "
            f"If those are the classes, there is a level of folders too many. {LAYOUT}"
        )
        notes.append(str(extra))
    if others:
        notes.append(
            f"Files left out as no picture of a domain: {len(others):,}, such as {others[0].name!r}."
        )
    return pictures, notes


def _check_layout(pictures: list[Picture]) -> None:
    domains, classes = len({each.domain for each in pictures}), len(_classes(pictures))
    if domains < 2 or classes < 2:
        raise InputError(
            f"At least two domains and two classes are needed; found: {domains} and {classes}. {LAYOUT}",
            "data",
        )
    if domains > MAX_DOMAINS:
        raise InputError(f"There are {domains:,} domains, and the limit is {MAX_DOMAINS}. {LAYOUT}", "data")


def _classes(pictures: list[Picture]) -> list[str]:
    return sorted({each.label for each in pictures if each.label is not None})


def _of_classes(pictures: list[Picture], classes: Sequence[str] | None) -> list[Picture]:
    found = _classes(pictures)
    kept = set(found if classes is None else classes)
    if unknown := sorted(kept - set(found), key=str):
        message = f"There is no class {unknown[0]!r}. The classes are: {', '.join(found[:20])}."
        raise InputError(message, "classes")
    if not 2 <= len(kept) <= MAX_CLASSES:
        raise InputError(f"Keep from 2 to {MAX_CLASSES} classes, not {len(kept):,}.", "classes")
    return [each for each in pictures if each.label is None or each.label in kept]


def check_limits(files: list[File]) -> None:
    if len(files) > MAX_PICTURES:
        message = f"There are {len(files):,} pictures, and the limit is {MAX_PICTURES:,}. Keep fewer classes."
        raise InputError(message, "classes")
    _check_amounts(files, lambda file: file.size, MAX_PICTURE_BYTES, MAX_TOTAL_BYTES, MEGABYTE, "MB")
    _check_amounts(files, count_pixels, MAX_PICTURE_PIXELS, MAX_TOTAL_PIXELS, 10**6, "megapixels")


def _check_amounts(
    files: list[File], amount_of: Callable[[File], float], each: int, in_all: int, unit: int, unit_name: str
) -> None:
    total = 0.0
    for file in files:
        total += (amount := amount_of(file))
        if amount > each:
            message = f"{file.name!r} is over the limit of {each // unit:,} {unit_name} a picture. Shrink it."
            raise InputError(message, "data")
        if total > in_all:
            raise InputError(
                f"The pictures are over the limit of {in_all // unit:,} {unit_name} in all. "
                "Shrink them, or keep fewer classes.",
                "classes",
            )


def read_contents(files: list[File], progress: Progress) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Which files are sound pictures, those pictures, and notes."""
    contents = np.empty(len(files), dtype=object)
    for index, file in enumerate(files):
        if index % 20 == 0:
            progress(index / len(files))
        contents[index] = content_of(file)
    is_sound = ~pd.isna(contents)
    first = files[int(is_sound.argmin())].name
    notes = (
        []
        if is_sound.all()
        else [f"Pictures that could not be read: {(~is_sound).sum():,}, such as {first!r}."]
    )
    brightest = max(map(brightest_deep_value, compress(files, is_sound)), default=0)
    if 0 < brightest < 2**14:
        dark = warning(
            f"The 16-bit pictures use only {brightest.bit_length()} bits: their brightest value is "
            f"{brightest:,} of 65,535, so they are read as nearly black. Unless all of the model's pictures "
            "are so, save them with 8 bits or stretched to 16."
        )
        notes.append(str(dark))
    return is_sound, contents[is_sound], notes


def _read(pictures: list[Picture], progress: Progress) -> DomainSet:
    is_sound, contents, notes = read_contents([each.file for each in pictures], progress)
    kept = list(compress(pictures, is_sound))
    if not is_sound.all() and (len(_classes(kept)) < 2 or len({each.domain for each in kept}) < 2):
        raise InputError(f"{notes[0]} The rest do not make two domains and two classes.", "data")
    contents.flags.writeable = False  # the cache gives it to every caller
    return DomainSet(
        "",
        contents,
        np.array([each.label for each in kept], dtype=object),
        np.array([each.domain for each in kept], dtype=object),
        pd.DataFrame({"file": [each.file.name for each in kept]}),
        ColourAndTexture(),
        PICTURES,
        notes=tuple(notes),
    )

"""A folder or zip of pictures, laid out as domain/class/file, as a set of domains."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from threading import Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from PIL import Image

from tlcore.data.domains import DomainSet
from tlcore.data.readers.archives import File, Source, is_picture_file, open_files
from tlcore.data.readers.labels import merge_spellings
from tlcore.data.readers.table import MAX_CLASSES, MAX_DOMAINS, MEGABYTE
from tlcore.errors import InputError
from tlcore.features.pictures import FORMATS, LARGE_SIDE, ColourAndTexture, as_jpeg, open_picture
from tlcore.features.registry import PICTURES
from tlcore.notes import Notes, listed
from tlcore.progress import track

MAX_PICTURES = 30_000
MAX_PICTURE_BYTES = 100 * MEGABYTE
MAX_TOTAL_BYTES = 4000 * MEGABYTE
MAX_PICTURE_PIXELS = 64_000_000
MAX_TOTAL_PIXELS = 30_000_000_000
KEPT_BYTES = 40_000  # about what a shrunk picture takes
CACHED_SETS = 3
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}
LAYOUT = "Lay the pictures out as domain/class/file; those directly in a domain's folder have no label."


def image_classes(source: Source) -> list[str]:
    """List the classes, from the files' names alone."""
    with open_files(source) as files:
        return _classes(_listed(files, {}, Notes()))


def read_images(
    source: Source,
    *,
    name: str = "Pictures",
    features: str | None = None,
    classes: Sequence[str] | None = None,
    renamed: Mapping[str, str] | None = None,
) -> DomainSet:
    """Read a folder, a zip file or a zip's bytes. `classes` keeps those, and the unlabelled pictures.

    `features` is a kind for pictures, by default colour and texture. `renamed` gives some domains or classes
    other names than their folders'.
    """
    notes = Notes()
    with open_files(source) as files:
        pictures = _of_classes(_listed(files, renamed or {}, notes), classes)
        is_sound, contents, read_notes = _cached_contents(tuple(pictures["file"]))
    pictures = pictures[is_sound]
    if not is_sound.all() and pictures[["domain", "label"]].nunique().min() < 2:
        raise InputError(f"{read_notes[0]} The rest do not make two domains and two classes.", "data")
    return DomainSet(
        name,
        contents,
        pictures["label"].to_numpy(dtype=object, na_value=None),
        pictures["domain"].to_numpy(dtype=object),
        pd.DataFrame({"file": [file.name for file in pictures["file"]]}),
        ColourAndTexture(),
        PICTURES,
        notes=(*notes, *read_notes),
    ).with_features(features)


def _listed(files: list[File], renamed: Mapping[str, str], notes: Notes) -> pd.DataFrame:
    """List the pictures with their domains and classes, and check their layout."""
    pictures = _find_pictures(files, notes)
    if pictures.empty:
        raise InputError(f"No JPEG, PNG, BMP, GIF, TIFF or WebP picture lies in a folder. {LAYOUT}", "data")
    pictures["label"] = merge_spellings(pictures["label"], "label", notes)
    pictures = pictures.replace({"domain": renamed, "label": renamed})
    domains = pictures["domain"].nunique()
    classes = _classes(pictures)
    if not 2 <= domains <= MAX_DOMAINS or len(classes) < 2:
        raise InputError(
            f"From two to {MAX_DOMAINS} domains and at least two classes are needed; found: {domains:,} "
            f"and {len(classes)}. {LAYOUT}",
            "data",
        )
    shared = set.intersection(*pictures.groupby("label")["subfolder"].apply(set)) - {""}
    if len(shared) > 1:
        notes.warning(
            "extra-level",
            f"Each of the classes {listed(classes)} holds the folders {listed(sorted(shared))}. "
            f"If those are the classes, there is a level of folders too many. {LAYOUT}",
        )
    return pictures


def _classes(pictures: pd.DataFrame) -> list[str]:
    return sorted(pictures["label"].dropna().unique())


def _of_classes(pictures: pd.DataFrame, classes: Sequence[str] | None) -> pd.DataFrame:
    found = _classes(pictures)
    kept = set(found if classes is None else classes)
    if unknown := sorted(kept - set(found), key=str):
        raise InputError(
            f"There is no class {unknown[0]!r}. The classes are: {', '.join(found[:20])}.", "classes"
        )
    if not 2 <= len(kept) <= MAX_CLASSES:
        raise InputError(f"Keep from 2 to {MAX_CLASSES} classes, not {len(kept):,}.", "classes")
    return pictures[~pictures["label"].isin(set(found) - kept)]


def read_contents(files: Sequence[File]) -> tuple[np.ndarray, np.ndarray, Notes]:
    """Give which files are sound pictures, those pictures, and notes. The limits are checked first."""
    if len(files) > MAX_PICTURES:
        raise InputError(
            f"There are {len(files):,} pictures, and the limit is {MAX_PICTURES:,}. Keep fewer classes.",
            "classes",
        )
    _check_amounts(files, lambda file: file.size, MAX_PICTURE_BYTES, MAX_TOTAL_BYTES, MEGABYTE, "MB")
    _check_amounts(files, _count_pixels, MAX_PICTURE_PIXELS, MAX_TOTAL_PIXELS, 10**6, "megapixels")
    contents = np.array([_content_of(file) for file in track(files, "reading the pictures")], dtype=object)
    is_sound = pd.notna(contents)
    notes = Notes()
    if not is_sound.all():
        notes.remark(
            "damaged-pictures",
            f"Pictures that could not be read: {(~is_sound).sum():,}, such as "
            f"{files[int(is_sound.argmin())].name!r}.",
        )
    brightest = max(map(_brightest_deep_value, compress(files, is_sound)), default=0)
    if 0 < brightest < 2**14:
        notes.warning(
            "few-bits",
            f"The 16-bit pictures use only {brightest.bit_length()} bits: their brightest value is "
            f"{brightest:,} of 65,535, so they are read as nearly black. Unless all of the model's "
            "pictures are so, save them with 8 bits or stretched to 16.",
        )
    contents = contents[is_sound]
    contents.flags.writeable = False  # the cache gives it to every caller
    return is_sound, contents, notes


# The key holds no file, which would keep its whole zip in memory.
_cached_contents = cached(
    LRUCache(CACHED_SETS), key=lambda files: tuple((file.parts, file.version) for file in files), lock=Lock()
)(read_contents)


def _check_amounts(
    files: Sequence[File],
    amount_of: Callable[[File], float],
    each: int,
    in_all: int,
    unit: int,
    unit_name: str,
) -> None:
    amounts = np.array(list(map(amount_of, files)))
    if amounts.max() > each:
        raise InputError(
            f"{files[int(amounts.argmax())].name!r} is over the limit of {each // unit:,} {unit_name} a "
            "picture. Shrink it.",
            "data",
        )
    if amounts.sum() > in_all:
        raise InputError(
            f"The pictures are over the limit of {in_all // unit:,} {unit_name} in all. "
            "Shrink them, or keep fewer classes.",
            "classes",
        )


def _count_pixels(file: File) -> float:
    """Count a picture's pixels from its header alone. A file that is no picture has none."""
    try:
        with file.open() as stream, Image.open(stream, formats=FORMATS) as picture:
            return picture.width * picture.height
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        return np.inf
    except Exception:  # each decoder has its own errors
        return 0


def _brightest_deep_value(file: File) -> int:
    """Find the brightest value of a sound picture of 16-bit grey. Any other gives 0, from its header."""
    with file.open() as stream, Image.open(stream, formats=FORMATS) as picture:
        return int(np.asarray(picture).max()) if picture.mode.startswith("I") else 0


def _content_of(file: File) -> bytes | None:
    """Give a small file as it is, and a large one shrunk. None if it is damaged or no picture."""
    try:
        with file.open() as stream:
            content = stream.read()
        picture = open_picture(content, LARGE_SIDE)
    except Exception:  # a damaged zip has its own errors too
        return None
    return content if len(content) <= KEPT_BYTES else as_jpeg(picture, quality=92)


def _find_pictures(files: list[File], notes: Notes) -> pd.DataFrame:
    """List the pictures in a domain's folder (file, domain, label, subfolder), and note any other file."""
    depth = _wrapping_depth(list(filter(is_picture_file, files)), 0)
    domains: dict[str, list[File]] = {}
    others = []
    for file in files:
        if is_picture_file(file) and len(file.parts) >= depth + 2:
            domains.setdefault(file.parts[depth], []).append(replace(file, parts=file.parts[depth:]))
        else:
            others.append(file)
    if others:
        notes.remark(
            "other-files",
            f"Files left out as no picture of a domain: {len(others):,}, such as {others[0].name!r}.",
        )
    pictures = []
    for domain, own in domains.items():
        level = _wrapping_depth(own, 1)  # Office-31 has domain/images/class/file
        paths = [file.parts[level:-1] for file in own]
        # "train" may also be a class, but then among others.
        if any(path[1:] for path in paths) and all(path[0].lower() in SPLITS for path in paths if path):
            level += 1
        for file in own:
            label, subfolder, *_ = (*file.parts[level:-1], "", "")
            pictures.append((file, domain, label, subfolder))
    return pd.DataFrame(pictures, columns=["file", "domain", "label", "subfolder"])


def _wrapping_depth(files: list[File], depth: int) -> int:
    """Step into a folder for as long as it is the only one and holds further folders."""
    while len({file.parts[depth] for file in files if len(file.parts) > depth + 1}) == 1 and any(
        len(file.parts) > depth + 2 for file in files
    ):
        depth += 1
    return depth

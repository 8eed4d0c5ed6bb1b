"""20 Newsgroups. A domain pairs one group of each class."""

import os
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from tlcore.data.builtin.downloads import DataFile, reading
from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.features.registry import TEXT
from tlcore.features.table import TableFeatures
from tlcore.features.words import Words
from tlcore.parameters import Parameter

NEWSGROUPS_FILE = DataFile(
    "20news-bydate.tar.gz",
    "Collected by Ken Lang, split by Jason Rennie. No terms are published. 14 MB.",
    "https://ndownloader.figshare.com/files/5975967",
    "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
)
REC = ("rec.autos", "rec.motorcycles", "rec.sport.baseball", "rec.sport.hockey")
SCI = ("sci.crypt", "sci.electronics", "sci.med", "sci.space")
TALK = ("talk.politics.guns", "talk.politics.mideast", "talk.politics.misc", "talk.religion.misc")
COMP = ("comp.graphics", "comp.os.ms-windows.misc", "comp.sys.ibm.pc.hardware", "comp.sys.mac.hardware")
GROUPS = tuple(
    sorted(
        (*REC, *SCI, *TALK, *COMP, "comp.windows.x", "alt.atheism", "misc.forsale", "soc.religion.christian")
    )
)
NEWSGROUPS_PARAMETERS = {
    "groups": Parameter(
        "Groups", "For each class, its groups. Domain 1 takes the first of each.", also=(list, tuple)
    ),
    "per_group": Parameter("Posts a group", "Drawn at random; the paper takes 200.", int, 10, 1000, 50),
}
FEATURES = TableFeatures(kinds={"text": TEXT}, text=Words(stop_words=True))

Groups = Sequence[Sequence[str]]


def paper_tasks() -> list[tuple[Groups, str]]:
    """List the 96 rec/sci tasks, as (groups, target): 24 pairings, with each domain as the target."""
    pairings = [[list(REC), list(sci)] for sci in permutations(SCI)]
    return [(groups, target) for groups in pairings for target in domain_names(groups)]


def domain_names(groups: Groups) -> list[str]:
    return [" / ".join(map(_short_name, members)) for members in zip(*groups, strict=True)]


def load_newsgroups(*, groups: Groups = (REC, SCI), per_group: int = 200, seed: int = 0) -> DomainSet:
    _check(groups)
    chosen = tuple(sorted(group for members in groups for group in members))
    posts = _sample(NEWSGROUPS_FILE.path(), chosen, per_group, seed)
    # A group's place among those of its class is its domain.
    place_of = {group: place for members in groups for place, group in enumerate(members)}
    class_of = {
        group: name for members, name in zip(groups, _class_names(groups), strict=True) for group in members
    }
    places = posts["group"].map(place_of).to_numpy()
    labels = posts["group"].map(class_of).to_numpy(dtype=object)
    domains = np.array(domain_names(groups), dtype=object)[places]
    data = DomainSet("20 Newsgroups", posts[["text"]], labels, domains, posts, FEATURES, TEXT, "text")
    return data.take(np.argsort(places, kind="stable"))


def _check(groups: Groups) -> None:
    if len(groups) < 2 or not all(isinstance(members, list | tuple) for members in groups):
        raise InputError("groups must hold a list of newsgroups for each of at least two classes.", "groups")
    chosen = [group for members in groups for group in members]
    for group in chosen:
        if group not in GROUPS:
            raise InputError(f"There is no newsgroup {group!r}.", "groups")
        if chosen.count(group) > 1:
            raise InputError(f"{group} is picked twice. A group can serve one class only.", "groups")
    if len({len(members) for members in groups}) > 1 or len(groups[0]) < 2:
        raise InputError(
            "Pick equally many groups for each class, at least two: they pair up into domains.", "groups"
        )


def _short_name(group: str) -> str:
    parts = 2 if group.endswith(("misc", "hardware", ".x")) else 1
    return ".".join(group.split(".")[-parts:])


def _class_names(groups: Groups) -> list[str]:
    prefixes = [".".join(os.path.commonprefix([group.split(".") for group in members])) for members in groups]  # noqa: RUF071
    return [
        prefix if prefix and prefixes.count(prefix) == 1 else f"class {number}"
        for number, prefix in enumerate(prefixes, start=1)
    ]


@lru_cache(maxsize=4)
def _sample(path: Path, groups: tuple[str, ...], per_group: int, seed: int) -> pd.DataFrame:
    """Draw the posts, which are shared by all pairings of the same groups."""
    rows = []
    with reading(path):
        for group in groups:
            posts = _read_posts(path)[group]
            random = np.random.default_rng([seed, zlib.crc32(group.encode())])
            drawn = random.permutation(len(posts))[:per_group]
            rows += [(group, posts[index].decode("latin-1").strip()) for index in drawn]
    return pd.DataFrame(rows, columns=["group", "text"])


@lru_cache(maxsize=1)
def _read_posts(path: Path) -> dict[str, list[bytes]]:
    """Read each group's posts, without their headers, which give the group away."""
    posts = defaultdict(list)
    with tarfile.open(path) as archive:
        for member in archive:
            if (file := archive.extractfile(member)) is not None:
                group, number = member.name.split("/")[-2:]
                posts[group].append((number, file.read().partition(b"\n\n")[2]))
    if missing := set(GROUPS) - set(posts):  # raised here, so that a wrong file is not cached
        raise LookupError(f"it has no {min(missing)}")
    return {group: [body for _, body in sorted(numbered)] for group, numbered in posts.items()}

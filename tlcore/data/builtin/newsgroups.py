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
from tlcore.data.domains import DomainSet, text_set
from tlcore.errors import InputError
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
OTHERS = ("comp.windows.x", "alt.atheism", "misc.forsale", "soc.religion.christian")
GROUPS = tuple(sorted(REC + SCI + TALK + COMP + OTHERS))
NEWSGROUPS_PARAMETERS = {
    "groups": Parameter(
        "Groups", "For each class, its groups. Domain 1 takes the first of each.", also=(list, tuple)
    ),
    "per_group": Parameter("Posts a group", "Drawn at random; the paper takes 200.", int, 10, 1000, 50),
}

Groups = Sequence[Sequence[str]]


def paper_tasks() -> list[tuple[Groups, str]]:
    """List the 96 rec/sci tasks, as (groups, target): 24 pairings, with each domain as the target."""
    pairings = [[list(REC), list(sci)] for sci in permutations(SCI)]
    return [(groups, target) for groups in pairings for target in domain_names(groups)]


def domain_names(groups: Groups) -> list[str]:
    return [" / ".join(map(_short_name, members)) for members in zip(*groups, strict=True)]


def load_newsgroups(*, groups: Groups = (REC, SCI), per_group: int = 200, seed: int = 0) -> DomainSet:
    _check(groups)
    path = NEWSGROUPS_FILE.path()
    classes = _class_names(groups)
    with reading(path):
        rows = [
            (domain, label, group, post)
            for domain, members in zip(domain_names(groups), zip(*groups, strict=True), strict=True)
            for group, label in sorted(zip(members, classes, strict=True))
            for post in _sample(path, group, per_group, seed)
        ]
    posts = pd.DataFrame(rows, columns=["domain", "label", "group", "text"])
    return text_set("20 Newsgroups", posts, Words(stop_words=True))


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


def _sample(path: Path, group: str, count: int, seed: int) -> list[str]:
    """Draw a group's posts, which are the same in every pairing."""
    posts = _read_posts(path)[group]
    random = np.random.default_rng([seed, zlib.crc32(group.encode())])
    return [posts[index].decode("latin-1").strip() for index in random.permutation(len(posts))[:count]]


@lru_cache(maxsize=1)
def _read_posts(path: Path) -> dict[str, list[bytes]]:
    """Read each group's posts, without their headers, which give the group away."""
    posts = defaultdict(list)
    with tarfile.open(path) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                group, number = member.name.split("/")[-2:]
                posts[group].append((number, file.read().partition(b"\n\n")[2]))
    if missing := set(GROUPS) - set(posts):  # raised here, so that a wrong file is not cached
        raise LookupError(f"it has no {min(missing)}")
    return {group: [body for _, body in sorted(numbered)] for group, numbered in posts.items()}

"""The chapters in order, the tracks, and the glossary. Listing loads no chapter, so Home can paint first."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from tlcore.home import APP_FOLDER

if TYPE_CHECKING:  # it loads the methods
    from tlcore.course.chapter import Chapter


class Entry(NamedTuple):
    title: str
    minutes: int  # in class, with the vote and a few moves of the sliders
    tracks: tuple[str, ...]


FOUNDATIONS = "foundations"
PAPERS = "papers"
PRACTICE = "practice"
WHOLE = "all"
TRACKS = {
    FOUNDATIONS: ("Foundations", "The kinds of shift, the standard remedy for each, and what none can do."),
    PAPERS: ("The three papers", "Inside the three methods that have a page of their own."),
    PRACTICE: ("Practice", "What to try first on your own data, and how far to trust the result."),
    WHOLE: ("The whole course", "Every chapter."),
}
_EVERY = (FOUNDATIONS, PAPERS, PRACTICE)
PARTS = {
    "When the domain changes": {
        "new-domain": Entry("Why does a classifier fail on a new domain?", 4, _EVERY),
        "shifts": Entry("In which ways can a domain shift?", 5, _EVERY),
        "few-labels": Entry("What do a few target labels buy?", 3, (FOUNDATIONS, PRACTICE)),
    },
    "The standard remedies": {
        "reweighting": Entry("Can some source rows count more?", 5, (FOUNDATIONS,)),
        "label-shift": Entry("Can you find the class shares without labels?", 5, (FOUNDATIONS,)),
        "alignment": Entry("Can you move the sources onto the target?", 6, (FOUNDATIONS,)),
        "adversary": Entry("Can a network learn to ignore the domain?", 5, (FOUNDATIONS,)),
        "remedies": Entry("Which remedy fits which shift?", 6, (FOUNDATIONS, PRACTICE)),
        "bound": Entry("How large can the target's error be?", 7, (FOUNDATIONS,)),
    },
    "Learning the target's words": {
        "concepts": Entry("What are identical and alike concepts?", 4, (PAPERS,)),
        "inside-psf": Entry("What happens inside PSF-MSTL?", 7, (PAPERS,)),
        "k1-k2": Entry("How many concepts does it need?", 4, (PAPERS,)),
        "power-set": Entry("Why use every subset of the sources?", 4, (PAPERS,)),
        "negative-transfer": Entry("When does transfer hurt?", 4, (PAPERS, PRACTICE)),
    },
    "Weighing the sources": {
        "source-weights": Entry("How does DAM weigh its sources?", 4, (PAPERS,)),
        "blind-spot": Entry("Which harmful source can DAM not see?", 3, (PAPERS,)),
    },
    "Learning from clicks": {
        "inside-stl": Entry("How does a click become a likely positive?", 5, (PAPERS,)),
        "threshold": Entry("How sure must a pick be?", 4, (PAPERS,)),
        "lists": Entry("Do good ratings make a good list?", 4, (PAPERS,)),
    },
    "In practice": {
        "features": Entry("Better features, or a better method?", 4, (PRACTICE,)),
        "trust": Entry("How far can you trust a result without labels?", 5, (PRACTICE,)),
    },
}
ENTRIES = {key: entry for chapters in PARTS.values() for key, entry in chapters.items()}
TITLES = {key: entry.title for key, entry in ENTRIES.items()}


def chapters_of(track: str) -> list[str]:
    return [key for key, entry in ENTRIES.items() if track in (*entry.tracks, WHOLE)]


def minutes_of(track: str) -> int:
    return sum(ENTRIES[key].minutes for key in chapters_of(track))


def load_chapter(key: str) -> "Chapter":
    return import_module(f"tlcore.course.chapters.{key.replace('-', '_')}").CHAPTER


@cache
def definitions() -> dict[str, str]:
    """Read the glossary's terms, which docs/glossary.md holds."""
    page = (APP_FOLDER / "docs" / "glossary.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^## (.+)\n\n((?:.+\n)+)", page, re.MULTILINE))

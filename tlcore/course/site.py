"""The course as static files, which work from a disk and from any static host."""

import json
import math
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from plotly.offline import get_plotlyjs

from tlcore.course.chapter import Chapter, Slider
from tlcore.course.contents import TITLES, TRACKS, WHOLE, chapters_of, definitions, load_chapter
from tlcore.data.export import write_all
from tlcore.errors import InputError
from tlcore.player import SCRIPT, STYLE
from tlcore.player.film import Film, make_film
from tlcore.player.scenes import compute_scenes
from tlcore.progress import track

MOST_POSITIONS = 400  # of a chapter's sliders
FILES = "course-files-"  # starts the name of the folder beside index.html. Each export has a new one
MARK = '<meta name="generator" content="tlcore export course">'
HERE = Path(__file__).parent
_markdown = MarkdownIt()


def export_course(out: Path, track_name: str = WHOLE, most_positions: int = MOST_POSITIONS) -> Path:
    """Write a track into a folder, and return its page. An earlier export stays whole until this one is."""
    page = out / "index.html"
    is_ours = page.is_file() and MARK.encode() in page.read_bytes()
    if out.exists() and not (out.is_dir() and (is_ours or not any(out.iterdir()))):
        raise InputError(
            f"{out} exists, and is not an exported course. Name a new or an empty folder.", "out"
        )
    folder = out / f"{FILES}{token_hex(4)}"
    keys = chapters_of(track_name)
    files = {}
    for key in track(keys, "computing the chapters' figures"):
        files[folder / f"{key}.js"] = f"arrived({json.dumps(chapter_data(key, most_positions))})"
    tracks = {name: (*TRACKS[name], chapters_of(name)) for name in TRACKS if track_name in (name, WHOLE)}
    course = {
        "folder": folder.name,
        "tracks": tracks,
        "titles": {key: TITLES[key] for key in keys},
        "glossary": {term: as_html(text) for term, text in definitions().items()},
    }
    files[folder / "plotly.js"] = get_plotlyjs()
    files[folder / "course.js"] = (
        f"const COURSE = {json.dumps(course)};{SCRIPT}{(HERE / 'site.js').read_text('utf-8')}"
    )
    files[page] = (
        (HERE / "site.html").read_text("utf-8").replace("{files}", folder.name).replace("/* player */", STYLE)
    )
    try:
        folder.mkdir(parents=True)
        write_all({path: text.encode() for path, text in files.items()})
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.", "out") from error
    finally:
        _remove_unused(out, page)
    return page


def _remove_unused(out: Path, page: Path) -> None:
    """Remove the files of earlier or failed exports. Anything else in the folder is the user's."""
    used = page.read_text("utf-8") if page.exists() else ""
    for folder in out.glob(f"{FILES}{'[0-9a-f]' * 8}"):
        if folder.name not in used:
            shutil.rmtree(folder)


def chapter_data(key: str, most_positions: int) -> dict[str, Any]:
    chapter = load_chapter(key)
    sliders = thinned(chapter.sliders, most_positions)
    return {
        "key": key,
        "text": as_html(f"{chapter.text}\n\n**{chapter.question}**"),
        "options": list(map(as_html, chapter.options)),
        "answer": chapter.answer,
        "why": as_html(f"**Why.** {chapter.explanation}\n\n> **Take away.** {chapter.takeaway}"),
        "terms": chapter.terms,
        "reveal": [each.values.index(each.reveal) for each in sliders],
        "scenes": compute_scenes(sliders, partial(_film, chapter), key),
    }


def thinned(sliders: tuple[Slider, ...], most_positions: int) -> list[Slider]:
    """Take evenly spaced values of the longest sliders, and always those of the start and the answer."""
    counts = [len(slider.values) for slider in sliders]
    while True:
        kept = [_with_count(slider, count) for slider, count in zip(sliders, counts, strict=True)]
        if math.prod(len(slider.values) for slider in kept) <= most_positions or not any(counts):
            return kept
        counts[np.argmax(counts)] -= 1


def _with_count(slider: Slider, count: int) -> Slider:
    places = np.linspace(0, len(slider.values) - 1, count).round()
    needed = (slider.start, slider.reveal)
    return replace(
        slider, values=[each for place, each in enumerate(slider.values) if place in places or each in needed]
    )


def _film(chapter: Chapter, **values: Any) -> Film:
    scene = chapter.scene(**values)
    figures = [figure for column in scene.columns for figure in column]
    named = {str(number): figure for number, figure in enumerate(figures)}
    return make_film(
        named, {}, [], [[]], [[]], passage=as_html(scene.passage), reading=as_html(scene.reading)
    )


def as_html(text: str) -> str:
    """Render a chapter's Markdown, with its equations and Streamlit's directives, such as :small[...]."""
    # As entities, the characters of an equation are no Markdown.
    text = re.sub(
        r"\$(.+?)\$", lambda found: re.sub(r"[*_\[\]]", lambda c: f"&#{ord(c[0])};", convert(found[1])), text
    )
    count = 1
    while count:  # from the innermost outwards
        text, count = re.subn(r":([a-z-]+)\[([^][]*)\]", r'<span class="\1">\2</span>', text)
    return _markdown.render(text)

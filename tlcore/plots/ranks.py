"""The critical-difference diagram (Demšar, 2006). As SVG, so that drawing it takes no browser."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from tlcore.plots.figure import METHOD, shorten

# In pixels.
AXIS = 360  # its length
ROW = 20  # the height of a line of text
BAR_ROW = 8
LETTER = 7
LONGEST_NAME = 60
MOST_TICKS = 15


class RankPanel(NamedTuple):
    """One diagram: an axis of ranks, on which bars join those that do not differ."""

    title: str
    ranks: Mapping[str, float]
    critical_difference: float  # infinite if no test separates any
    note: str = ""

    def cliques(self) -> list[tuple[float, float]]:
        """Give the first and last rank of each largest group that is within the critical difference."""
        ranks = sorted(self.ranks.values())
        first_of: dict[float, float] = {}  # by a group's last rank
        for rank, following in pairwise(ranks):
            if following - rank <= self.critical_difference:
                last = max(other for other in ranks if other - rank <= self.critical_difference)
                first_of.setdefault(last, rank)
        return [(first, last) for last, first in first_of.items()]


def rank_diagram(panels: Sequence[RankPanel]) -> str:
    """Draw the panels below each other."""
    longest = max((len(name) for panel in panels for name in panel.ranks), default=0)
    margin = LETTER * (min(longest, LONGEST_NAME) + 16)
    width = AXIS + 2 * margin
    height = 0
    groups = ""
    for panel in panels:
        groups += f'<g transform="translate({margin} {height})">{"".join(_draw(panel))}</g>'
        height += (6 + math.ceil(len(panel.ranks) / 2)) * ROW + BAR_ROW * len(panel.cliques())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="13" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}">'
        f'<rect width="100%" height="100%" fill="white"/>{groups}</svg>'
    )


def _draw(panel: RankPanel) -> Iterator[str]:
    count = len(panel.ranks)
    axis = 4 * ROW
    cliques = panel.cliques()

    def x(rank: float) -> int:
        return round(AXIS * (rank - 1) / max(count - 1, 1))

    yield _text(AXIS / 2, ROW, shorten(panel.title, 80))
    yield _text(AXIS / 2, 2 * ROW, panel.note)
    yield _path(f"M0 {axis} H{AXIS}")
    for tick in range(1, count + 1, count // MOST_TICKS + 1):
        yield _path(f"M{x(tick)} {axis} v-5")
        yield _text(x(tick), axis - 10, str(tick))
    # The better half is named on the left, and the rest on the right.
    for place, (name, rank) in enumerate(sorted(panel.ranks.items(), key=lambda each: each[1])):
        y = axis + BAR_ROW * len(cliques) + ROW * (1 + min(place, count - 1 - place))
        is_left = place < count / 2
        end = -2 * LETTER if is_left else AXIS + 2 * LETTER
        yield _path(f"M{x(rank)} {axis} V{y} H{end}")
        yield _text(end, y + 4, f" {shorten(name, LONGEST_NAME)}: {rank:.2f} ", "end" if is_left else "start")
    for place, (low, high) in enumerate(cliques, start=1):
        yield _path(f"M{x(low) - 3} {axis + BAR_ROW * place} H{x(high) + 3}", METHOD, 4)


def _path(moves: str, colour: str = "black", width: int = 1) -> str:
    return f'<path d="{moves}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)  # XML has no control codes
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" xml:space="preserve">{escape(printable)}</text>'

"""The playground's points: two moons in three sources and a target, which one can shift in several ways."""

from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainSet
from tlcore.parameters import Parameter

CLASSES = ("blue", "orange")
SOURCES = ("Source A", "Source B", "Source C")
TARGET = "Target"
SOURCE_POINTS = 80
TARGET_POINTS = 160
POOL = 1200  # points that a domain's own are chosen from
NOISE = 0.13


def _placement(domain: str, prefix: str = "") -> dict[str, Parameter]:
    return {
        f"{prefix}turn": Parameter(f"Turn {domain}", "In degrees, anticlockwise.", float, -180, 180, 5),
        f"{prefix}move": Parameter(
            f"Move {domain} sideways", "To the right; a moon is 2 wide.", float, -1, 1, 0.1
        ),
    }


TARGET_PARAMETERS = {
    **_placement("the target"),
    "lift": Parameter("Lift it", "Upwards; a moon is 1 high.", float, -1, 1, 0.1),
    "skew": Parameter("Skew it: the share of blue", "Label shift.", float, 0.05, 0.95, 0.05),
    "crowd": Parameter("Crowd it into the middle", "Covariate shift.", float, 0, 1, 0.1),
    "swap": Parameter("Swap its classes, from the right", "Concept shift.", float, 0, 1, 0.05),
}
SOURCE_PARAMETERS = _placement("source A", "a_") | _placement("source B", "b_") | _placement("source C", "c_")
FLIPPED = Parameter("Flip a source's labels", "Its points stay where they are.", choices=(None, *SOURCES))
MOONS_PARAMETERS = {**TARGET_PARAMETERS, **SOURCE_PARAMETERS, "flipped": FLIPPED}


@dataclass(frozen=True)
class Moons:
    xy: np.ndarray
    codes: np.ndarray  # places in CLASSES
    ids: np.ndarray  # a point keeps its id under every shift


def make_moons(
    *,
    turn: float = 0,
    move: float = 0.0,
    lift: float = 0.0,
    skew: float = 0.5,
    crowd: float = 0.0,
    swap: float = 0.0,
    a_turn: float = -15,
    a_move: float = 0.0,
    b_turn: float = 0,
    b_move: float = 0.0,
    c_turn: float = 15,
    c_move: float = 0.0,
    flipped: str | None = None,
    seed: int = 0,
) -> dict[str, Moons]:
    random = np.random.default_rng(seed)
    places = zip(SOURCES, (a_turn, b_turn, c_turn), (a_move, b_move, c_move), strict=True)
    sources = {
        name: _domain(SOURCE_POINTS, random, degrees, offset, skew=0.5, crowd=0, swap=float(name == flipped))
        for name, degrees, offset in places
    }
    return {**sources, TARGET: _domain(TARGET_POINTS, random, turn, move + 1j * lift, skew, crowd, swap)}


@wraps(make_moons, assigned=())  # for its signature, which holds the defaults
def load_moons(**settings: Any) -> DomainSet:
    points = pd.concat(
        pd.DataFrame(each.xy, columns=["x", "y"]).assign(label=np.take(CLASSES, each.codes), domain=name)
        for name, each in make_moons(**settings).items()
    )
    return point_set("The playground's moons", points)


def point_set(name: str, points: pd.DataFrame) -> DomainSet:
    """Make a synthetic set of a table with the columns x, y, label and domain."""
    rows = points[["x", "y"]].reset_index(drop=True)
    labels, domains = points[["label", "domain"]].to_numpy(object).T
    return DomainSet(name, rows, labels, domains, rows, synthetic=True)


def sample_moons(is_upper: np.ndarray, noise: float, random: np.random.Generator) -> np.ndarray:
    """Draw points of the moons as complex numbers, which turn by a product."""
    arc = np.exp(1j * random.uniform(0, np.pi, len(is_upper))) - (0.5 + 0.25j)
    return np.where(is_upper, arc, -arc) + random.normal(0, noise, (len(is_upper), 2)) @ [1, 1j]


def _domain(
    count: int,
    random: np.random.Generator,
    turn: float,
    move: complex,
    skew: float,
    crowd: float,
    swap: float,
) -> Moons:
    codes = np.arange(POOL) % 2
    pool = sample_moons(codes == 0, NOISE, random)
    # Crowding chooses points by their place alone, so a place's class stays what it was.
    order = np.argsort(10 * crowd * np.abs(pool) ** 2 - random.gumbel(size=POOL))
    blue = round(skew * count)
    ids = np.concatenate(
        [order[codes[order] == code][:size] for code, size in enumerate((blue, count - blue))]
    )
    is_swapped = np.argsort(np.argsort(-pool[ids].real)) < round(swap * count)
    points = pool[ids] * np.exp(1j * np.radians(turn)) + move
    return Moons(np.column_stack([points.real, points.imag]), codes[ids] ^ is_swapped, ids)

from functools import cache

import pandas as pd

from tlcore.course.chapter import Chapter, Scene, Slider
from tlcore.course.mechanisms import MECHANISMS, playground_link
from tlcore.course.plane import KINDS, line_under, make_plane, shift_of
from tlcore.methods.registry import BASELINE
from tlcore.plots.grids import heat_map

MOVERS = ("coral", "subspace", "transport")
REMEDIES = ("importance-weighting", "label-shift", *MOVERS, "dann")
AMOUNT = 0.8


@cache
def measure(kind: str, seed: int = 0) -> dict[str, float]:
    """Give each remedy's gain in accuracy over the same classifier without it: a line, or DANN's network."""
    plane = make_plane(seed=seed, **shift_of(kind, AMOUNT))

    def accuracy(method: str, **parameters: float) -> float:
        return MECHANISMS[method].stage(plane, False, **parameters).boundary.accuracy

    without = dict.fromkeys(REMEDIES, accuracy(BASELINE)) | {"dann": accuracy("dann", reversal=0.0)}
    return {method: accuracy(method) - without[method] for method in REMEDIES}


def scene(kind: str) -> Scene:
    names = {key: MECHANISMS[key].name for key in REMEDIES}
    tried = pd.DataFrame({each: measure(each) for each in KINDS[: KINDS.index(kind) + 1]}).rename(names)
    points = (100 * tried).round().reindex(columns=list(KINDS)) + 0.0  # no -0
    table = heat_map(
        "Points of accuracy gained", points, "Kind of shift", "", number_format="+", around_zero=True
    )
    table.update_traces(zmin=-40, zmax=40, textfont_size=15)
    gains = points[kind][[names[key] for key in MOVERS]]
    line = line_under(kind, AMOUNT)
    return Scene(
        [[table], [line.chart(f"{kind.capitalize()}, with no transfer")]],
        f"Here no transfer gets {line.accuracy:.0%}. The three remedies that move the sources change that "
        f"by **{gains.min():+.0f} to {gains.max():+.0f}** points. DANN is compared with its own network, "
        "without the adversary.",
        playground_link(list(REMEDIES), curved=False, **shift_of(kind, AMOUNT)),
        widths=(4, 3),
    )


CHAPTER = Chapter(
    text="Here are six standard remedies. **Importance weighting** and **label-shift correction** change how "
    "much each source point counts. **CORAL**, **subspace alignment** and **optimal transport** move the "
    "sources onto the target. **DANN** is a network that learns to hide the domain.\n\nIn the first column "
    "the whole target has moved, and the three that move points win.",
    question="Now try label shift, where blue becomes commoner. How do those three do?",
    options=("They win again", "They change nothing", "They can do real harm"),
    answer=2,
    explanation="They must cover a mostly blue target with sources that are half orange, "
    "so they carry orange labels onto blue points. Weights suit this shift, and covariate shift, where "
    "DANN does harm. Shares estimated on a moved target do harm too. Now slide on to concept shift: "
    "nothing mends that.",
    takeaway="Each remedy assumes a kind of shift, and the wrong one can cost as much as the right one "
    "gains. So first find out what shifted: the Shift page does that.",
    terms=(
        "Importance weighting",
        "Label-shift correction",
        "CORAL",
        "Subspace alignment",
        "Optimal transport",
        "DANN",
    ),
    sliders=(Slider("kind", "Try the kinds of shift up to", KINDS, "moved", "label"),),
    scene=scene,
)

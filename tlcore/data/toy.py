"""Two interlocking moons in a plane, where a decision boundary can be drawn."""

import numpy as np
import pandas as pd

from tlcore.data.builtin.moons import point_set, sample_moons
from tlcore.data.domains import DomainSet
from tlcore.parameters import Parameter, check_values

# Each domain's share of the rotation and of the shift.
DISPLACEMENTS = {"near": 0.1, "middle": 0.75, "far": 1.0, "target": 0.0}
ROWS_A_CLASS = 100
NOISE = 0.12

TOY_PARAMETERS = {
    "rotation": Parameter(
        "Rotation", "Degrees by which the far source is turned; the others turn less.", float, 0, 180, 5.0
    ),
    "shift": Parameter("Shift", "How far the far source is moved; the others move less.", float, 0, 3, 0.1),
    "flipped": Parameter(
        "Source with flipped labels",
        "Its points stay where they are, so its distance from the target cannot show the harm.",
        choices=(None, "near", "middle", "far"),
    ),
}


def make_toy(
    *, rotation: float = 90.0, shift: float = 1.0, flipped: str | None = None, seed: int = 0
) -> DomainSet:
    check_values(TOY_PARAMETERS, {"rotation": rotation, "shift": shift, "flipped": flipped})
    random = np.random.default_rng(seed)
    is_upper = np.repeat([True, False], ROWS_A_CLASS)
    domains = []
    for domain, share in DISPLACEMENTS.items():
        moons = sample_moons(is_upper, NOISE, random)
        points = moons * np.exp(1j * np.radians(share * rotation)) + share * shift
        labels = np.where(is_upper != (domain == flipped), "upper", "lower")
        domains.append(pd.DataFrame({"x": points.real, "y": points.imag, "label": labels, "domain": domain}))
    return point_set("Two moons", pd.concat(domains))

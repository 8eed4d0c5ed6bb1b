from tlcore.course.chapter import TENTHS, Chapter, Scene, Slider, percent, steps
from tlcore.course.mechanisms import playground_link, shares_stage
from tlcore.course.plane import Boundary, fit_plane, make_plane

METHOD = "label-shift"
LAST_STEP = 12


def measure(step: int, skew: float, lift: float, seed: int = 0) -> Boundary:
    boundaries = fit_plane(METHOD, make_plane(seed=seed, skew=skew, lift=lift), False).boundaries
    return boundaries[min(step, len(boundaries) - 1)]


def scene(step: int, skew: float, lift: float) -> Scene:
    boundary = measure(step, skew, lift)
    before = f", against {measure(0, skew, lift).accuracy:.0%} before the first step" if step else ""
    return Scene(
        [[shares_stage(boundary).chart()], [boundary.chart("The target's true classes, and the line")]],
        f"In truth {skew:.0%} of the target is blue. The line gets **{boundary.accuracy:.0%}** "
        f"right{before}. Always saying the commoner class gets {boundary.plane.commoner_share:.0%}.",
        playground_link([METHOD], curved=False, skew=skew, lift=lift),
    )


CHAPTER = Chapter(
    text="This is label shift: half of the sources is blue, but nine tenths of the target. The classifier "
    "does not know that, and expects half.\n\nIt can find out without labels, by a loop called **EM**. "
    "Average its probabilities of blue over the target, and take that as blue's share. Correct every "
    "probability to that share, and average again.",
    question="EM finds that blue is common. Where does the line go?",
    options=("It stays", "Into the blue moon", "Into the orange moon"),
    answer=2,
    explanation="Where blue is nine times as common, a doubtful point is more likely blue. So the line gives "
    "up some orange points to win more blue ones. Now lift the target by 0.5. Points land on the blue side "
    "for another reason, and EM wrongly concludes that all are blue.",
    takeaway="Class shares can be estimated without labels, but only if each class looks as it did in the "
    "sources.",
    terms=("Label shift", "EM", "Calibration", "BBSE"),
    sliders=(
        Slider("step", "Step of EM", range(LAST_STEP + 1), 0, LAST_STEP, plays=True),
        Slider("skew", "Share of blue", steps(0.1, 0.9, 0.1), 0.9, 0.9, percent),
        Slider("lift", "Lift the target", TENTHS, 0.0, 0.0),
    ),
    scene=scene,
)

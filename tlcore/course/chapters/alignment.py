from tlcore.course.chapter import TENTHS, Chapter, Scene, Slider, percent
from tlcore.course.mechanisms import MECHANISMS, Stage, playground_link
from tlcore.course.plane import make_plane

METHODS = ("coral", "subspace", "transport")
MOVED = {"move": 0.8, "lift": 0.6}


def measure(progress: float, method: str, turn: int, seed: int = 0) -> Stage:
    return MECHANISMS[method].stage(make_plane(seed=seed, turn=turn, **MOVED), True, progress)


def scene(progress: float, method: str, turn: int) -> Scene:
    stage = measure(progress, method, turn)
    plain = measure(0.0, method, turn)
    return Scene(
        [[stage.chart()], [stage.boundary.chart("The target's true classes, and the boundary")]],
        f"{MECHANISMS[method].words} The boundary gets **{stage.boundary.accuracy:.0%}** of the target "
        f"right; no transfer gets {plain.boundary.accuracy:.0%}.",
        playground_link([method], **MOVED, turn=turn, progress=progress),
    )


CHAPTER = Chapter(
    text="This target has moved, as when a sensor is replaced. Weights cannot mend that.\n\n"
    "**Alignment** moves the sources onto the target, labels and all, and trains there. **CORAL** matches "
    "their centre and spread. **Subspace alignment** matches their main directions. **Optimal transport** "
    "carries each point by a short route, until the target is filled evenly. Press Play.",
    question="Turn the target by 180°. The aligned sources again cover it closely. How many labels are "
    "right?",
    options=("Nearly all", "About half", "Nearly none"),
    answer=2,
    explanation="Half a turn puts each moon where the other was, so the grey cloud looks as before. "
    "Alignment sees only that cloud, and lays the blue sources on the orange target. Nothing in the first "
    "figure warns you.",
    takeaway="Alignment matches clouds, not classes. It assumes that the smallest change which makes them "
    "match is the true one.",
    terms=("Alignment", "CORAL", "Subspace alignment", "Optimal transport"),
    sliders=(
        Slider("progress", "The sources' move", TENTHS, 1.0, 1.0, percent, plays=True),
        Slider("method", "Method", METHODS, "transport", "transport", lambda key: MECHANISMS[key].name),
        Slider("turn", "Turn the target", range(0, 181, 15), 0, 180, "{}°".format),
    ),
    scene=scene,
)

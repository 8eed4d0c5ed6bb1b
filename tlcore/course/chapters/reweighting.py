from tlcore.course.chapter import TENTHS, Chapter, Scene, Slider, percent
from tlcore.course.mechanisms import MECHANISMS, Stage, playground_link
from tlcore.course.plane import make_plane

METHOD = "importance-weighting"


def measure(power: float, crowd: float, seed: int = 0) -> Stage:
    return MECHANISMS[METHOD].stage(make_plane(seed=seed, crowd=crowd), False, power)


def scene(power: float, crowd: float) -> Scene:
    stage = measure(power, crowd)
    line = stage.boundary
    plain = measure(0.0, crowd).boundary
    before = f" Without weights it got {plain.accuracy:.0%} and {plain.source_accuracy:.0%}."
    return Scene(
        [[stage.chart()], [line.chart("The target's true classes, and the line")]],
        f"The line gets **{line.accuracy:.0%}** of the target right, and **{line.source_accuracy:.0%}** of "
        f"the sources.{before if power else ''}",
        playground_link([METHOD], curved=False, crowd=crowd, progress=power),
    )


CHAPTER = Chapter(
    text="This is covariate shift: the grey target gathers in the middle, where the sources' line is "
    "poor.\n\n**Importance weighting** makes a source point count more where the target is commoner. To find "
    "those places, a **domain classifier** learns to tell source points from target points. The **effective "
    "sample size** says how many evenly weighted points would teach as much.",
    question="Turn the weights on. What happens to the line's accuracy?",
    options=(
        "It rises on the target and on the sources",
        "It rises on the target, and falls on the sources",
        "It stays: no label was added",
    ),
    answer=1,
    explanation="A straight line cannot be right everywhere, and the weights say where it must be. The price "
    "is in the first title: most source points now hardly count. A curved boundary is right everywhere, and "
    "needs no weights; try it in the playground.",
    takeaway="Weights help a simple model under covariate shift. They cannot teach it about places where the "
    "sources have no points.",
    terms=("Importance weighting", "Covariate shift", "Domain classifier", "Effective sample size"),
    sliders=(
        Slider("power", "Strength of the weights", TENTHS, 0.0, 1.0, percent, plays=True),
        Slider("crowd", "How much the target gathers", TENTHS, 0.6, 0.6, percent),
    ),
    scene=scene,
)

import numpy as np

from tlcore.course.chapter import TENTHS, Chapter, Scene, Slider, percent
from tlcore.course.mechanisms import playground_link
from tlcore.course.plane import line_under, shift_of
from tlcore.data.builtin.moons import CLASSES
from tlcore.plots.plane import UNKNOWN, plane_chart

KINDS = {
    "moved": "The points move up, and take their classes along.",
    "covariate": "The points gather where the moons interlock. Each place keeps its class.",
    "label": "Blue becomes commoner. Each class keeps its shape.",
    "concept": "The points stay. From the right, they change class.",
}


def scene(kind: str, amount: float) -> Scene:
    line = line_under(kind, amount)
    before = line_under(kind, 0).accuracy
    xy = line.plane.target.xy
    right = f"The line gets **{line.accuracy:.0%}** right"
    seen = plane_chart("The target as you get it", xy, np.full(len(xy), UNKNOWN), CLASSES)
    shifted = f"{KINDS[kind]} {right}, against {before:.0%} with no shift"
    reading = shifted if amount else f"Nothing shifts until you raise the amount. {right}"
    return Scene(
        [[seen], [line.chart("Its true classes, and the sources' line")]],
        f"{reading}. Always saying the commoner class gets {line.plane.commoner_share:.0%}.",
        playground_link([], curved=False, **shift_of(kind, amount)),
    )


CHAPTER = Chapter(
    text="Here each row is a point, and the two classes form two moons. A classifier drew a straight line "
    "between them in the sources. The target can differ in four ways.\n\n"
    "- **Moved:** the points move, each with its class.\n"
    "- **Covariate shift:** some places become commoner.\n"
    "- **Label shift:** the classes come in other shares.\n"
    "- **Concept shift:** the same place has another class.\n\n"
    "You get the target without its labels, as in the first figure.",
    question="Which shift leaves no trace in that figure?",
    options=("Covariate shift", "Label shift", "Concept shift"),
    answer=2,
    explanation="Under concept shift the grey points stand still while the accuracy falls. Now try the "
    "others. A moved target slides across the line. Covariate shift sends points to where the line was "
    "always poor. Label shift thins out one moon, until naming the other does better than the line.",
    takeaway="Unlabelled data can show that the inputs have changed. Only labels can show that their "
    "meaning has.",
    terms=("Moved target", "Covariate shift", "Label shift", "Concept shift"),
    sliders=(
        Slider("kind", "Kind of shift", list(KINDS), "moved", "concept"),
        Slider("amount", "Amount", TENTHS, 0.0, 0.6, percent),
    ),
    scene=scene,
)

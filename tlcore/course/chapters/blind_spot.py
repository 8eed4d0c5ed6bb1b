from tlcore.course.chapter import Chapter, Scene, Slider, link_to
from tlcore.course.chapters.source_weights import (
    SELECTIVITY,
    measure,
    reading,
    source_chart,
    target_chart,
    weight_chart,
)

NONE = "none"


def scene(flipped: str, beta: float) -> Scene:
    trial = measure(beta, None if flipped == NONE else flipped)
    source = source_chart(trial, "near" if flipped == NONE else flipped)
    return Scene(
        [[source, weight_chart(trial)], [target_chart(trial)]],
        reading(trial),
        link_to("adaptation_machine", trial.run.settings, labels_per_class=0),
    )


CHAPTER = Chapter(
    text="These are the same three sources, and DAM rightly trusts the near one.\n\nNow someone exports that "
    "source with its two labels mixed up. Every “upper” becomes “lower”, and every “lower” becomes “upper”. "
    "Its points stay where they are.",
    question="What happens to the near source's weight?",
    options=("It drops to nearly 0", "It drops a little", "It does not change"),
    answer=2,
    explanation="The source's colours have swapped, and the bars have not moved. The distance compares "
    "where the points lie, and never looks at a label. So DAM follows the bad source, and does far worse "
    "than a coin.",
    takeaway="Looking like the target is not the same as being right about it. This is concept shift again: "
    "check a source against a few target labels, or against the other sources.",
    terms=("DAM", "MMD", "Concept shift", "Negative transfer"),
    sliders=(
        Slider("flipped", "Source with flipped labels", [NONE, "near", "middle", "far"], NONE, "near"),
        Slider("beta", "β · source selectivity", SELECTIVITY, 100.0, 100.0, "{:g}".format),
    ),
    scene=scene,
)

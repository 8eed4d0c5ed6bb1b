from tlcore.course.chapter import Chapter, Scene, Slider
from tlcore.course.chapters import source_weights

NONE = "none"


def scene(flipped: str, beta: float) -> Scene:
    if flipped == NONE:
        return source_weights.scene(beta, "near")
    return source_weights.scene(beta, flipped, flipped)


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
        Slider("beta", "β · source selectivity", source_weights.SELECTIVITY, 100.0, 100.0),
    ),
    scene=scene,
)

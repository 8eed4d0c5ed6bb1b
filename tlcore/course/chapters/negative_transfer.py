import numpy as np

from tlcore.course.chapter import (
    Chapter,
    Scene,
    Slider,
    beside_no_transfer,
    classify,
    link_to,
    percent,
    race_chart,
    steps,
)
from tlcore.experiments.settings import RunSettings
from tlcore.plots.curves import line_chart
from tlcore.views.base import curve

ITERATIONS = 100


def settings(distraction: float, seed: int = 0) -> RunSettings:
    data = {"shift": 0.7, "distraction": distraction, "per_domain": 100}
    sources = ("football / astronomy", "tennis / biology")
    return RunSettings("synthetic-text", "psf", {}, data, sources=sources, seed=seed)


def scene(distraction: float) -> Scene:
    run = classify(settings(distraction)).run
    objective = curve("Objective", run.history, "rescaled_objective")
    return Scene(
        [
            [line_chart("What the method sees", [objective], "Iteration", "Objective")],
            [race_chart("What only labels can show", run)],
        ],
        f"The objective fell in {(np.diff(objective.y) < 0).sum()} of {ITERATIONS} iterations. "
        f"{beside_no_transfer('PSF-MSTL', run)}",
        link_to("power_set", run.settings, against=["psf-guarded"]),
    )


CHAPTER = Chapter(
    text="The method **PSF-MSTL** labels the target by rebuilding all documents from a few bags of words. "
    "Each step, or **iteration**, lowers its **objective**: the error of that rebuilding. Without target "
    "labels, that curve is all that you can watch.\n\nNow let every document also chat about money or "
    "about the weather, at random. This side topic says nothing of sport or science.",
    question="Six words in ten are on the side topic. What do the two curves do?",
    options=(
        "The objective falls, and the accuracy rises",
        "The objective falls, and so does the accuracy",
        "The objective rises, and warns you",
    ),
    answer=1,
    explanation="The best way to rebuild these documents is to split them into money and weather. The "
    "method does just that, and calls the two groups sport and science. The full page adds a guarded "
    "form, which first tries the method out on the sources. It calls this curve the **rescaled objective**.",
    takeaway="A falling objective shows that the optimiser works, not that the answer is right. Ending "
    "below no transfer is called **negative transfer**.",
    terms=("PSF-MSTL", "Objective", "Rescaled objective", "Negative transfer", "No transfer"),
    sliders=(Slider("distraction", "Words on the side topic", steps(0, 0.7, 0.05), 0.0, 0.6, percent),),
    scene=scene,
)

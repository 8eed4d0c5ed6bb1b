from functools import cache

from tlcore.course.chapter import Chapter, Scene, Slider, accuracy, link_to, race_chart
from tlcore.experiments.run import Run
from tlcore.experiments.settings import RunSettings
from tlcore.methods.registry import BASELINE
from tlcore.plots import figure
from tlcore.plots.bars import subset_scores
from tlcore.plots.curves import Line
from tlcore.views import record
from tlcore.views.base import curve
from tlcore.views.classifier import domain_colours

ITERATIONS = 40
CONCEPTS = (2, 3, 5, 10)
SAMPLES = range(1, 9)


def settings(concepts: int, seed: int = 0) -> RunSettings:
    parameters = {"k1": concepts, "k2": concepts, "max_iter": ITERATIONS}
    data = {"shift": 0.7, "distraction": 0.3, "per_domain": 100}
    return RunSettings("synthetic-text", "psf", parameters, data, seed=seed)


@cache
def measure(concepts: int, seed: int = 0) -> Run:
    return record(settings(concepts, seed)).run


def scene(iteration: int, concepts: int, sample: int) -> Scene:
    run = measure(concepts, sample - 1)
    row = run.history[iteration]
    baseline = accuracy(run, BASELINE)
    alone = [scores[iteration] for scores in run.facts.alone]
    merged = run.facts.alone[-1]  # the last subset holds every source
    lines = [
        curve("Power set", run.history[: iteration + 1], "accuracy"),
        Line("Sources merged", range(iteration + 1), merged[: iteration + 1], figure.PINNED),
    ]
    race = race_chart("Power set against merged sources", run, lines)
    by_subset = subset_scores(
        "Accuracy", run.facts.subsets, row["joint"], alone, baseline, domain_colours(run)
    )
    by_subset.layout.yaxis.range = (-0.06, 1.06)
    return Scene(
        [[race], [by_subset]],
        f"The power set gets **{row['accuracy']:.0%}**, the merged sources **{merged[iteration]:.0%}**, "
        f"and no transfer {baseline:.0%}. Trained alone, the subsets run from "
        f"{min(alone):.0%} to {max(alone):.0%}. A blue dot is one subset's own vote within the power set.",
        link_to("power_set", run.settings),
    )


CHAPTER = Chapter(
    text="Three sources have seven subsets: A, B, C, AB, AC, BC and ABC. Together they are the **power "
    "set**. PSF-MSTL fits a model to each, and makes them all share one set of target labels.\n\nThe simple "
    "way is to **merge** the sources, and fit ABC alone. Here each model gets only two concepts of each "
    "kind, and the documents are noisy. Both ways start from much the same guess.",
    question="The merged model sees every document that the power set sees. Which usually ends higher?",
    options=("The merged sources", "They end level", "The power set"),
    answer=2,
    explanation="A model trained alone can pair “goal” with “magma”, and then learn from its own mistake. "
    "In the power set all subsets learn from the same target labels, so one subset's slip is corrected "
    "before it can grow. Try other samples: merging is sometimes as good. With ten concepts of each kind, "
    "there is little left to gain.",
    takeaway="The power set buys steadiness, at the price of a model for each subset.",
    terms=("Power set", "PSF-MSTL", "No transfer"),
    sliders=(
        Slider("iteration", "Iteration", range(ITERATIONS + 1), 1, ITERATIONS, plays=True),
        Slider("concepts", "Concepts of each kind", CONCEPTS, 2, 2),
        Slider("sample", "Sample of documents", SAMPLES, 1, 1),
    ),
    scene=scene,
)

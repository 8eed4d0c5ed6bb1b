from functools import cache

from tlcore.course.chapter import Chapter, Scene, Slider, accuracy, classify, link_to
from tlcore.experiments.settings import RunSettings
from tlcore.methods.registry import BASELINE
from tlcore.plots import figure
from tlcore.plots.curves import Line, level, line_chart

COUNTS = (1, 2, 3, 5, 10, 20, 40)
ALONE = "svm-t"


def _settings(count: int, seed: int = 0) -> RunSettings:
    data = {"shift": 0.8, "distraction": 0.6}
    against = (ALONE,) if count else ()
    return RunSettings(
        "synthetic-text", BASELINE, {}, data, {"labels_per_class": count}, seed=seed, against=against
    )


@cache
def measure(count: int, seed: int = 0) -> dict[str, float]:
    """Give each method's accuracy."""
    run = classify(_settings(count, seed)).run
    return {method: accuracy(run, method) for method in run.scores}


def scene(labels: int) -> Scene:
    counts = [count for count in COUNTS if count <= labels]
    sources = measure(0)[BASELINE]
    lines = [
        Line("Sources and target labels", counts, [measure(count)[BASELINE] for count in counts]),
        Line("Target labels alone", counts, [measure(count)[ALONE] for count in counts], figure.PINNED),
        level("Sources alone", sources, (COUNTS[0], COUNTS[-1])),
    ]
    chart = line_chart(
        "What the labels buy", lines, "Target labels a class", "Accuracy", y_format=".0%", log_x=True
    )
    chart.layout.xaxis.tickvals = COUNTS
    chart.layout.yaxis.range = (0.45, 1.01)
    return Scene(
        [[chart]],
        f"With {labels} a class, the target's labels alone get **{measure(labels)[ALONE]:.0%}** right. "
        f"Added to the sources they get **{measure(labels)[BASELINE]:.0%}**. The sources alone get "
        f"{sources:.0%}.",
        link_to("experiments", _settings(labels), methods=[BASELINE, ALONE], seeds=1, in_turn=False),
    )


CHAPTER = Chapter(
    text="Back to sport and science, now in harder documents that also chat about money and the weather.\n\n"
    "The sources hold 600 labelled documents. You may label a few of the target's by hand. You can train on "
    "those alone, or add them to the sources. With one label a class, the sources are a great help. The "
    "target's other labels are **held out**: they only score the result.",
    question="You label 20 target documents of each class. What do the 600 source labels still add?",
    options=("Over 20 points of accuracy", "About 10 points", "Next to nothing"),
    answer=2,
    explanation="Each target label teaches words that no source has. A few dozen of them cover the target's "
    "small vocabulary. The more words a domain has, the more labels that takes.",
    takeaway="Transfer is worth most when target labels are scarcest. Before you try a clever method, ask "
    "what an hour of labelling would buy.",
    terms=("Source", "Target", "Held-out label"),
    sliders=(Slider("labels", "Target labels a class", COUNTS, 1, 20),),
    scene=scene,
)

from tlcore.course.chapter import Chapter, Scene, Slider, beside_no_transfer, classify, link_to, race_chart
from tlcore.data.builtin.demo_text import planted_concept
from tlcore.experiments.run import Run
from tlcore.experiments.settings import RunSettings
from tlcore.views.psf import rank_concepts, top_words

COUNTS = (1, 2, 5, 10, 20, 50)
CHAT = ("filler", "side topic")


def measure(k1: int, k2: int, seed: int = 0) -> tuple[Run, str, str]:
    """Fit, and show the identical and the alike concept that are most tied to a class, in the target."""
    trial = classify(RunSettings("demo-text", "psf", {"k1": k1, "k2": k2}, seed=seed))
    words = trial.pipeline.input_names()
    identical, alike = (_marked(top_words(kind[0].target, words)) for kind in rank_concepts(trial.model, -1))
    return trial.run, identical, alike


def _marked(words: list[str]) -> str:
    return " ".join(word if planted_concept(word) in CHAT else f":blue-background[{word}]" for word in words)


def scene(k1: int, k2: int) -> Scene:
    run, identical, alike = measure(k1, k2)
    return Scene(
        [[race_chart("Accuracy as it trains", run)]],
        beside_no_transfer("PSF-MSTL", run),
        link_to("power_set", run.settings, view="Concepts"),
        f"**An identical concept:** {identical}\n\n"
        f"**An alike concept, in the target:** {alike}\n\n"
        ":small[Of each kind, the one most tied to a class. :blue-background[Marked] words praise or blame.]",
    )


CHAPTER = Chapter(
    text="You choose how many concepts PSF-MSTL gets: **k1** identical ones, and **k2** alike ones.\n\n"
    "Here it tells good reviews from bad. The sources sell books, clothes and groceries, and the target "
    "sells electronics. A few words of praise or blame are shared, such as “great”. More belong to one "
    "shop, such as “fast”. Most words are chat, about the delivery or the price.",
    question="It has two concepts of each kind. You may raise one kind to 20. Which helps more?",
    options=("k1, the identical concepts", "k2, the alike concepts", "Both help about as much"),
    answer=1,
    explanation="Two alike concepts must hold the target's chat as well as its opinions. With 20, words of "
    "opinion get bags of their own. Now put k2 back to 2, and raise k1 to 20. It gains nothing: an "
    "identical concept has the same words on both sides, and no source says “fast”.",
    takeaway="k1 is room for what the domains share, and k2 for what each says in its own way. With too "
    "little room, transfer can do worse than none.",
    terms=("k1 and k2", "Identical concept", "Alike concept", "No transfer"),
    sliders=(
        Slider("k1", "k1 · identical concepts", COUNTS, 2, 2),
        Slider("k2", "k2 · alike concepts", COUNTS, 2, 20),
    ),
    scene=scene,
)

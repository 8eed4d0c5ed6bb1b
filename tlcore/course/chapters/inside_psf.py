from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tlcore.course.chapter import SCIENCE, SPORT, Chapter, Link, Scene, Slider
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.steps import TRAIN
from tlcore.plots.grids import Block, matrix_chart

WORDS = [
    "team",
    "coach",
    "study",
    "theory",
    "goal",
    "star",
    "racket",
    "gene",
    "boat",
    "mast",
    "rock",
    "magma",
]
DOCUMENTS = {  # in each domain, the first half is on sport
    "A": ["team coach goal", "team goal", "study theory star", "study star"],
    "B": ["team coach racket", "coach racket", "study theory gene", "theory gene"],
    "T": [
        "team coach boat",
        "team boat mast",
        "boat mast",
        "study theory rock",
        "study rock magma",
        "rock magma",
    ],
}
NAMES = [f"{domain}{number + 1}" for domain, texts in DOCUMENTS.items() for number in range(len(texts))]
DOMAINS = np.array([name[0] for name in NAMES])
X = np.array(
    [[word in text.split() for word in WORDS] for texts in DOCUMENTS.values() for text in texts], float
)
SUBSETS = ("A", "B", "A + B")
ASKED = 2  # the place among the target's documents of the one that the question is about
ITERATIONS = 20
LARGER = {
    "data": "synthetic-text",
    "method": "psf",
    "sources": ["football / astronomy", "tennis / biology"],
    "run": 1,
}
SEED = 7  # a start whose concepts are easy to read; most others give the same labels
# The four tables come in one at a time. The last is step 0, the start of training.
TABLES = {
    "the documents": "**X** holds the documents. Each column is one, and is dark at the words that it has. "
    "Find T3, “boat mast”.",
    "their concepts": "**F** holds the concepts. Each column is a bag of words, and a larger number is a "
    "stronger tie. They start from word counts.",
    "the concepts' classes": "**H** says how much each concept serves each class. A, B and A + B each have "
    "their own F and H.",
    "the documents' classes": "**G** holds each document's class. The target's, **Gt**, starts as no "
    r"transfer's guess. Multiplied, the three rebuild the documents: $X \approx \hat X = F\, H\, G^\top$.",
}


class Update(NamedTuple):
    factor: str
    equation: str
    words: str
    block: Block  # in that factor's figure


def _rule(symbol: str, term: str) -> str:
    """Write an update rule. `term` has a # for the documents: real above the line, and the model's below."""
    data = term.replace("#", "X")
    model = term.replace("#", r"\hat X")
    return rf"{symbol} \leftarrow {symbol} \odot \sqrt{{\dfrac{{{data}}}{{{model}}}}}"


_WORDS = range(len(WORDS))
_CLASSES = range(2)
UPDATES = (  # Eqs. 14-19
    Update(
        "F",
        _rule("F^1", r"(#_S G_S + #_t G_t)\, H^{1\top}"),
        "The identical concepts learn from both sides.",
        (_WORDS, range(2)),
    ),
    Update(
        "F",
        _rule("F^2", r"#_S G_S\, H^{2\top}"),
        "The alike concepts' source side learns from the sources alone.",
        (_WORDS, range(2, 4)),
    ),
    Update(
        "F",
        _rule("F^{2t}", r"#_t G_t\, H^{2\top}"),
        "Their target side learns from the target alone.",
        (_WORDS, range(4, 6)),
    ),
    Update(
        "H",
        _rule("H^1", r"F^{1\top} (#_S G_S + #_t G_t)"),
        "The identical concepts are tied to the classes.",
        (_CLASSES, range(2)),
    ),
    Update(
        "H",
        _rule("H^2", r"F^{2\top} #_S G_S + F^{2t\top} #_t G_t"),
        "Both sides of an alike concept get one tie to the classes.",
        (_CLASSES, range(2, 4)),
    ),
    Update(
        "G",
        _rule("G_t", r"\sum_S #_t^\top [F^1\; F^{2t}]\, H"),
        "All three subsets together move the one shared Gt.",
        (range(3, 5), range(len(DOCUMENTS["T"]))),
    ),
)
# In updates done: each one of the first three iterations, and then whole iterations.
MOMENTS = [*range(1 - len(TABLES), 18), *range(18, ITERATIONS * len(UPDATES) + 1, len(UPDATES))]


@dataclass(frozen=True)
class State:
    """The factors at one moment. The classes are sport, then science."""

    F: np.ndarray  # subsets x words x (identical, alike in the sources, alike in the target)
    H: np.ndarray  # subsets x classes x concepts
    G: np.ndarray  # each subset's vote for sport, then the classes x the target's documents


@cache
def measure(seed: int = SEED) -> list[State]:
    """Collect the estimator's factors at the start and after each iteration."""
    halves = [np.repeat([SPORT, SCIENCE], len(texts) // 2) for texts in DOCUMENTS.values()]
    y = np.where(DOMAINS == "T", np.array(None), np.concatenate(halves))
    model = PSFMSTL(target="T", k1=2, k2=2, max_iter=ITERATIONS, random_state=seed)
    states = []
    for step in model.iter_fit(X, y, DOMAINS):
        if step.phase == TRAIN:
            F = [
                np.vstack([each.identical, each.alike_source, each.alike_target]).T for each in model.factors_
            ]
            evidence = np.array([each.target_profile @ X[DOMAINS == "T"].T for each in model.factors_])
            G = np.vstack([evidence[:, 1] / evidence.sum(axis=1), model.target_scores_.T[::-1]])
            states.append(
                State(np.array(F), np.array([each.associations.T[::-1] for each in model.factors_]), G)
            )
    return states


def state_after(updates: int) -> State:
    """Give the factors partway through an iteration. The blocks that are done come from its end."""
    iteration, done = divmod(updates, len(UPDATES))
    state = deepcopy(measure()[iteration])
    for update in UPDATES[:done]:
        block = np.s_[..., update.block[1]]
        getattr(state, update.factor)[block] = getattr(measure()[iteration + 1], update.factor)[block]
    return state


def scene(update: int, subset: str) -> Scene:
    state = state_after(max(update, 0))
    place = SUBSETS.index(subset)
    last = UPDATES[(update - 1) % len(UPDATES)]
    outline = {last.factor: last.block} if update > 0 else {}
    shown = np.isin(DOMAINS, [*subset.split(" + "), "T"])
    concepts = ["identical", "alike, source", "alike, target"]
    documents = matrix_chart(
        "X: documents", X[shown].T, WORDS, np.array(NAMES)[shown].tolist(), numbered=False
    )
    F = matrix_chart("F: concepts", state.F[place], WORDS, concepts, outlined=outline.get("F"))
    ties = ["identical", "alike"]
    H = matrix_chart("H: their classes", state.H[place], [SPORT, SCIENCE], ties, outlined=outline.get("H"))
    rows = [*(f"{name}: sport" for name in SUBSETS), f"Gt: {SPORT}", f"Gt: {SCIENCE}"]
    G = matrix_chart("Gᵀ: votes, and the shared Gt", state.G, rows, NAMES[-6:], outlined=outline.get("G"))
    columns = [[documents], [F], [H, G] if update >= 0 else [H]][: update + len(TABLES)]
    reading = f"Gt has T3, “boat mast”, as **{state.G[3, ASKED]:.0%} sport**. "
    reading += "X̂ is X as the model rebuilds it: a cell grows where the data hold more than it expects."
    return Scene(
        columns,
        reading if update >= 0 else "Move the first slider one step to the right for the next table.",
        Link("power_set", LARGER, "Open a larger example on the Power set page"),
        f"${last.equation}$ &emsp; {last.words}" if update > 0 else list(TABLES.values())[update - 1],
        split=0.36,
        widths=(3, 4, 4)[: len(columns)],
        height=400,
    )


def _moment(update: int) -> str:
    if update <= 0:
        return list(TABLES)[update - 1]
    iteration, done = divmod(update - 1, len(UPDATES))
    return f"iteration {iteration + 1}, update {done + 1}"


CHAPTER = Chapter(
    text="Here is all of PSF-MSTL, on twelve words. Sources A and B have labels, and the target T has "
    "none.\n\nWords form concepts, concepts serve classes, and documents belong to classes. Each of these "
    "is a table of numbers. Step the first slider to meet them one by one. Then training begins: six "
    "updates make an iteration.",
    question="Document T3 is “boat mast”. No source has either word. Where does it end?",
    options=("As sport", "As science", "Undecided, at 50%"),
    answer=0,
    explanation="T1 and T2 lean to sport through “team”. They draw “boat” and “mast” into a concept that "
    "serves sport, and that concept draws T3 after them. Press Play, and follow the red outline. After "
    "each iteration, a word is scaled to sum to 1 over each kind of concept, and a concept over the "
    "classes.",
    takeaway="Guessed labels teach the concepts, and the concepts improve the guesses. That loop is the "
    "whole method.",
    terms=("PSF-MSTL", "Identical concept", "Alike concept", "Iteration"),
    sliders=(
        Slider("update", "Step", MOMENTS, MOMENTS[0], MOMENTS[-1], _moment, True),
        Slider("subset", "Sources in view", SUBSETS, "A", "A"),
    ),
    scene=scene,
    figure_share=0.72,
)

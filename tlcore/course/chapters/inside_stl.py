from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from tlcore.course.chapter import EPOCHS, Chapter, Scene, Slider, film_settings, link_to, steps
from tlcore.data.ratings import RatingTask
from tlcore.experiments.runner import build_task
from tlcore.experiments.settings import build_model
from tlcore.methods.steps import TRAIN
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import BASELINE, METHOD, RIVAL
from tlcore.plots.ratings import viewer_chart

ROUNDS = 3
PARTS = ["Averages", "Own ratings", "All clicks", "Round 1's picks", "Round 2's picks"]


class Moment(NamedTuple):
    scores: np.ndarray  # of the viewer's clicks
    sets: np.ndarray  # for each click, the round that it is picked for, or 0
    parts: np.ndarray  # of the unseen film's predicted rating, as in PARTS
    predicted: float


class Result(NamedTuple):
    loved: str
    films: list[str]  # clicked
    unseen: str  # a film of the loved genre
    moments: list[Moment]  # an epoch each


@cache
def measure(r0: float, seed: int = 0) -> Result:
    settings = film_settings(seed, r0=r0)
    task = cast(RatingTask, build_task(settings))
    model = build_model(settings)
    viewer = task.unlabeled["user"].iloc[0]
    titles = task.data.titles
    loved = viewer.split("loves ")[1].split(",")[0]
    clicks = np.sort(task.unlabeled["item"][task.unlabeled["user"] == viewer])
    watched = set(task.data.ratings["item"][task.data.ratings["user"] == viewer])
    unseen = next(item for item, title in titles.items() if f"({loved})" in title and item not in watched)
    pairs = pd.DataFrame({"user": viewer, "item": [*clicks, unseen]})
    sets = np.zeros(len(clicks), int)
    moments = []
    for step in model.iter_fit(task.labelled, task.unlabeled):
        if step.phase == TRAIN:
            if step.metrics["epoch"] == EPOCHS:
                picks = model.likely_positive_
                rounds = picks[picks["user"] == viewer].set_index("item")["round"]
                sets = rounds.reindex(clicks, fill_value=0).to_numpy()
            *scores, predicted = model.predict(pairs)
            moments.append(
                Moment(np.array(scores), sets, _parts(model, viewer, unseen, clicks, sets), predicted)
            )
    return Result(loved, [titles[item] for item in clicks], titles[unseen], moments)


def _parts(model: Any, viewer: str, film: int, clicks: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Give the terms of the prediction rule. A round's model has a W for each set so far."""
    mean, user_bias, item_bias, U, V, W = model.factors_
    user = model.users_.get_loc(viewer)
    item = model.items_.get_loc(film)
    clicked = model.items_.get_indexer(clicks)
    parts = np.zeros(len(PARTS))
    parts[:2] = mean[0] + user_bias[user] + item_bias[item], U[user] @ V[item]
    for number, vectors in enumerate(W):
        members = clicked[sets == number] if number else clicked
        parts[2 + number] = vectors[members].sum(axis=0) @ V[item] / np.sqrt(max(len(members), 1))
    return parts


def scene(epoch: int, r0: float) -> Scene:
    result = measure(r0)
    moment = result.moments[epoch - 1]
    clicks = viewer_chart(
        f"Clicks of a viewer who loves {result.loved}", result.films, moment.scores, moment.sets, r0
    )
    colours = [BASELINE, BASELINE, BASELINE, METHOD, RIVAL]
    parts = bar_chart(
        "What one prediction adds up from",
        pd.Series(moment.parts, PARTS),
        "Stars",
        ".2f",
        colours,
        (-1.2, 3.6),
    )
    picked = [film for film, number in zip(result.films, moment.sets, strict=True) if number]
    loved = sum(f"({result.loved})" in film for film in picked)
    of_genre = f", and {loved} of those are {result.loved} films" if picked else ""
    picks = f"**{len(picked)} of {len(result.films)}** clicks are picked{of_genre}"
    if epoch % EPOCHS:
        picks += f"; the next picks come after epoch {EPOCHS}"
    return Scene(
        [[clicks], [parts]],
        f"{picks}. The bars add up the "
        f"prediction for an unseen film, {result.unseen}: {moment.parts.sum():.2f} stars, of which the "
        f"picks give **{moment.parts[3:].sum():.2f}**.",
        link_to("self_transfer", film_settings(r0=r0)),
    )


def _moment(epoch: int) -> str:
    return f"round {(epoch - 1) // EPOCHS}, epoch {(epoch - 1) % EPOCHS + 1}"


CHAPTER = Chapter(
    text="Viewers rate a few films, and click on many more without a word. Self-transfer learning (**sTL**) "
    "takes the ratings as its source and the clicks as its target.\n\nIt trains in rounds of "
    f"{EPOCHS} **epochs**, or passes over the ratings. At the end of a round, it predicts a rating for every "
    "click. Those above the threshold **r0** are picked as **likely positives**, and the next round starts "
    "afresh, knowing them.",
    question="What does the next round do with a picked film?",
    options=(
        "It treats it as a five-star rating",
        "It uses it to describe the viewer's taste",
        "It leaves it out",
    ),
    answer=1,
    explanation="No rating is made up. The picked films become one more term in the viewer's taste, the "
    "blue bar, and the real ratings decide what that term is worth. Play it from the start to see the clicks "
    "spread out, cross r0 and enter the next round.",
    takeaway="“Clicked, and probably liked” says more about a viewer than “clicked” alone.",
    terms=("sTL", "Likely positive", "r0", "Epoch"),
    sliders=(
        Slider("epoch", "Training", range(1, ROUNDS * EPOCHS + 1), EPOCHS, 2 * EPOCHS, _moment, True),
        Slider("r0", "r0 · threshold", steps(2, 4.5, 0.25), 3.25, 3.25),
    ),
    scene=scene,
)

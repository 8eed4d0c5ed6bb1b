from dataclasses import replace
from typing import NamedTuple, cast

import pandas as pd

from tlcore.course.chapter import Chapter, Scene, Slider, film_settings, link_to, scores_of, steps
from tlcore.data.ratings import RatingTask
from tlcore.experiments.run import Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.scoring import pick_quality, with_hidden
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import BASELINE, METHOD, RIVAL
from tlcore.plots.ratings import click_histogram

LIKED_ABOVE = 3.5  # stars; fixed, so that every r0 is judged alike
MODELS = {"stl": "With picks (sTL)", "svd++": "With clicks alone", "mf": "Ratings alone"}


class Result(NamedTuple):
    run: Run
    clicks: pd.DataFrame  # each one's hidden `rating`, and the `score` that it is picked by
    picks: int
    quality: dict[str, float]  # precision, if there are picks, and recall


def measure(r0: float, reg: float, seed: int = 0) -> Result:
    trial = run_trial(replace(film_settings(seed, r0=r0, reg=reg, n_rounds=1), against=("svd++",)))
    task = cast(RatingTask, trial.task)
    # SVD++ is sTL's round 0, whose predictions decide the picks.
    clicks = with_hidden(trial.fitted["svd++"].score_pairs(task.unlabeled), task)
    picks = with_hidden(trial.model.likely_positive_, task)["rating"]
    return Result(trial.run, clicks, len(picks), pick_quality(picks, task, LIKED_ABOVE))


def scene(r0: float, reg: float) -> Scene:
    run, clicks, picks, quality = measure(r0, reg)
    rmse = scores_of(run, "rmse", MODELS)
    with_picks, without, _ = rmse.values()
    scores = click_histogram(clicks["score"].to_numpy(), clicks["rating"].to_numpy() > LIKED_ABOVE, r0)
    error = bar_chart(
        "The error of predicted ratings",
        rmse,
        "RMSE; lower is better",
        ".2f",
        [METHOD, RIVAL, BASELINE],
        (0, 1.25),
    )
    right = f", and **{quality['precision']:.0%}** of them were liked" if picks else ""
    return Scene(
        [[scores], [error]],
        f"sTL picks {picks:,} of {len(clicks):,} clicks{right}. That finds "
        f"**{quality['recall']:.0%}** of the liked films. Its error is {with_picks:.2f} stars, against "
        f"{without:.2f} with no picks.",
        link_to("self_transfer", run.settings, view="Threshold"),
    )


CHAPTER = Chapter(
    text="Behind each click here is a rating that we hid from sTL, so we can check its picks. A film "
    f"counts as liked above {LIKED_ABOVE} stars.\n\nThe threshold **r0** says how high a prediction must be "
    "for a pick. The penalty **λ** (lambda) pulls the numbers that describe tastes towards 0, against "
    "learning noise. **RMSE** is the typical error of a predicted rating, in stars.",
    question="Raise r0 from 2.5 to 4 stars. What happens to the picks?",
    options=("Fewer, and more often right", "Fewer, and no more often right", "More, and more often right"),
    answer=0,
    explanation="A high bar lets only the surest films through, and misses many that were liked. Now raise "
    "λ to 0.3. All tastes shrink away, little is left to pick by, and the gain over ratings alone is gone.",
    takeaway="r0 trades how right the picks are (**precision**) for how many liked films they find "
    "(**recall**). Neither helps unless λ leaves the model room to learn tastes.",
    terms=("r0", "λ", "Likely positive", "Precision and recall", "RMSE"),
    sliders=(
        Slider("r0", "r0 · threshold", steps(1, 4.75, 0.25), 2.5, 4.0),
        Slider("reg", "λ · penalty", [0.0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3], 0.01, 0.01),
    ),
    scene=scene,
)

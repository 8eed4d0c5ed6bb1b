from typing import NamedTuple

from tlcore.course.chapter import Chapter, Scene, Slider, film_settings, film_task, fitted, link_to, steps
from tlcore.experiments.scoring import control_scores, list_scores, rating_errors
from tlcore.experiments.settings import RunSettings
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import BASELINE, METHOD, RIVAL

LISTERS = {"stl": "sTL: best rating", "popularity": "Most watched", "ease": "Watched together"}


class Result(NamedTuple):
    settings: RunSettings
    rmse: float  # of sTL
    averages_rmse: float
    ndcg: dict[str, float]  # by method


def measure(fame: float, seed: int = 0) -> Result:
    settings = film_settings(seed, fame)
    task = film_task(settings)
    models = {
        method: fitted(RunSettings(settings.data, method, seed=seed), task) for method in list(LISTERS)[1:]
    }
    models = {"stl": fitted(settings, task), **models}
    return Result(
        settings,
        rating_errors(models["stl"], task.test)["rmse"],
        control_scores(task, 0, 0)["rmse"],
        {method: list_scores(model, task, seed)["ndcg"] for method, model in models.items()},
    )


def scene(fame: float) -> Scene:
    result = measure(fame)
    errors = bar_chart(
        "Predicting the rating",
        {"sTL": result.rmse, "Averages only": result.averages_rmse},
        "RMSE; lower is better",
        ".2f",
        [METHOD, BASELINE],
        (0, 1.25),
    )
    lists = bar_chart(
        "Filling a top ten",
        {LISTERS[method]: ndcg for method, ndcg in result.ndcg.items()},
        "NDCG; higher is better",
        ".2f",
        [METHOD, BASELINE, RIVAL],
        (0, 0.7),
    )
    return Scene(
        [[errors], [lists]],
        f"sTL's error is {result.rmse:.2f} stars. Its lists score **{result.ndcg['stl']:.2f}**, and a list "
        f"of the most watched films scores **{result.ndcg['popularity']:.2f}**.",
        link_to("self_transfer", result.settings, view="Scores"),
    )


CHAPTER = Chapter(
    text="Viewers get a list, not a predicted rating. **NDCG** scores a top ten by the films in it that the "
    "viewer went on to watch and like.\n\nSo far, all films were equally well known. In life a few hits get "
    "most of the audience. sTL lists the films that it rates highest. The plainest rival lists the most "
    "watched, and knows nothing of tastes.",
    question="Make a few films famous. sTL still predicts ratings well. Whose lists are better?",
    options=("sTL's", "They are equally good", "Those of the most watched films"),
    answer=2,
    explanation="RMSE asks how much a viewer would like a film, given that they watched it. A list must "
    "also guess what they will watch, and sTL never learns that. The method **EASE** does: it lists the "
    "films that are watched together with the viewer's own.",
    takeaway="Measure what you will use. A model can win on RMSE and lose on lists, so always put the most "
    "watched beside it.",
    terms=("RMSE", "NDCG", "sTL", "EASE"),
    sliders=(Slider("fame", "How unequal the films' fame is", steps(0, 3, 0.25), 0.0, 2.5),),
    scene=scene,
)

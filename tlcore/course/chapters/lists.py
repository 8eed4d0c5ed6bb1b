from dataclasses import replace

from tlcore.course.chapter import Chapter, Scene, Slider, film_settings, link_to, scores_of, steps
from tlcore.experiments.run import Run
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import AVERAGES
from tlcore.plots.bars import bar_chart
from tlcore.plots.figure import BASELINE, METHOD, RIVAL

RATERS = {"stl": "sTL", AVERAGES: "Averages only"}
LISTERS = {"stl": "sTL: best rating", "popularity": "Most watched", "ease": "Watched together"}


def measure(fame: float, seed: int = 0) -> Run:
    return run_trial(replace(film_settings(seed, fame), against=("ease",))).run


def scene(fame: float) -> Scene:
    run = measure(fame)
    rmse = scores_of(run, "rmse", RATERS)
    ndcg = scores_of(run, "ndcg", LISTERS)
    errors = bar_chart(
        "Predicting the rating", rmse, "RMSE; lower is better", ".2f", [METHOD, BASELINE], (0, 1.25)
    )
    colours = [METHOD, BASELINE, RIVAL]
    lists = bar_chart("Filling a top ten", ndcg, "NDCG; higher is better", ".2f", colours, (0, 0.7))
    own = run.own_scores
    return Scene(
        [[errors], [lists]],
        f"sTL's error is {own['rmse']:.2f} stars. Its lists score **{own['ndcg']:.2f}**, and a list "
        f"of the most watched films scores **{ndcg['Most watched']:.2f}**.",
        link_to("self_transfer", film_settings(fame=fame), view="Scores"),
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

"""The views, which need no page."""

import json
from dataclasses import replace
from functools import cache

import pytest

from tlcore.experiments.settings import RunSettings
from tlcore.experiments.store import export_run, import_run
from tlcore.player.film import film_of, overlay_film
from tlcore.views import classifier, frame_of, psf, record, view_of
from tlcore.views.base import SHARE_OF_START, Finding, scores_table

TEXT = {"per_domain": 40}
RATINGS = {"n_users": 40}
SETTINGS = {
    "psf": RunSettings("synthetic-text", "psf", {"max_iter": 4, "k1": 2, "k2": 2, "n_init": 2}, TEXT),
    "rival": RunSettings("synthetic-text", "rcd-plsa", {"max_iter": 3, "refine_iter": 2}, TEXT),
    "auto": RunSettings("synthetic-text", "auto", {}, TEXT),
    "coral": RunSettings("toy", "coral"),
    "dam": RunSettings("toy", "dam", {"trace": True}),
    "ridge": RunSettings("homes", "ridge"),
    "stl": RunSettings("synthetic-ratings", "stl", {"n_epochs": 2}, RATINGS),
    "recommender": RunSettings("synthetic-ratings", "recommender", {"n_sweeps": 4}, RATINGS),
    "ease": RunSettings("synthetic-ratings", "ease", {}, RATINGS),
}
NAMES = {
    "psf": {"objective", "accuracy", "subsets", "start_objectives"},
    "rival": {"objective", "accuracy", "map"},
    "auto": {"accuracy", "map"},
    "coral": {"accuracy", "map", "adapted"},
    "dam": {"objective", "weights", "distances"},
    "ridge": {"predicted", "scores"},
    "stl": {"objective", "rmse", "likely_positive", "histogram"},
    "recommender": {"objective", "rmse", "likely_positive", "histogram"},
    "ease": {"lists"},
}


@cache
def trial_of(name):
    return record(SETTINGS[name])


def drawn(frame):
    view = view_of(frame.run)
    figures = view.figures(frame) | view.more_figures(frame)
    return {
        name: json.loads(each.to_json(validate=False)) for name, each in figures.items() if each is not None
    }


@pytest.mark.parametrize("name", SETTINGS)
def test_every_step_draws_and_a_saved_run_draws_the_same(name):
    run = trial_of(name).run
    saved, _ = import_run(export_run(run, name))
    view = view_of(run)
    for steps in range(len(run.history) + 1):
        frame = replace(frame_of(run, pinned=run), history=run.history[:steps])
        figures = drawn(frame)
        assert all(str(metric) != "nan" for metric in view.headline(frame))
    assert view.verdict(frame)
    assert NAMES[name] <= set(figures)
    assert figures == drawn(frame_of(saved, pinned=saved))
    assert len(scores_table(run).data) == len(run.scores)


def test_a_run_of_a_method_that_is_gone_gets_the_view_of_its_kind():
    run = trial_of("rival").run
    assert view_of(replace(run, settings=replace(run.settings, method="gone"))) is classifier.VIEW


@pytest.mark.parametrize(
    ("method", "data"), [("psf", "synthetic-text"), ("dam", "toy"), ("stl", "synthetic-ratings")]
)
def test_transfer_helps_on_each_papers_demonstration(method, data):
    split = {"labels_per_class": 3} if method == "dam" else {}
    run = record(RunSettings(data, method, split=split), side_fits=method == "stl").run
    findings = [each for each in view_of(run).verdict(frame_of(run)) if isinstance(each, Finding)]
    assert findings[0].tone == "good"


def test_an_estimate_is_a_headline_beside_the_truth_and_the_choice_lists_its_evidence():
    trial = trial_of("auto")
    run = trial.run
    numbers = {metric.label: metric.value for metric in classifier.headline(frame_of(run))}
    assert numbers["Estimated accuracy"] == "{:.0%} to {:.0%}".format(*trial.model.accuracy_range_)
    assert numbers["No transfer"] == run.scores["pooled-lr"]["accuracy"]
    evidence, sources = (part.data for part in classifier.choice(trial.model) if hasattr(part, "data"))
    assert len(evidence) == len(trial.model.evidence_)
    assert sources["Used"].tolist() == ["Yes"] * 3


def test_the_sources_gains_stand_beside_no_transfer():
    run = trial_of("psf").run
    finding, figures, _ = psf.contributions(run)
    assert f"{run.scores['pooled-lr']['accuracy']:.1%}" in finding.text
    assert figures["contributions"].data[0].customdata == pytest.approx(
        [100 * gain for gain in run.facts.contributions.values()]
    )


def test_a_ratings_run_that_ends_at_its_first_step_has_its_baselines():
    run = record(SETTINGS["stl"], last_step=1, side_fits=False).run
    assert (len(run.history), set(run.scores)) == (1, {"stl", "mf", "popularity"})


@pytest.mark.parametrize("name", SETTINGS)
def test_a_film_has_every_part_for_every_step_and_the_verdict_only_at_the_last(name):
    run = trial_of(name).run
    view = view_of(run)
    film = film_of(run)
    assert len(film["steps"]) == len(film["headlines"]) == len(film["sentences"])
    for figure in map(json.loads, (film["figures"] | film["more"]).values()):
        for move in figure["layout"].get("meta", {}).get("moves", []):
            assert len(json.loads(move["steps"])) == len(film["steps"])
    verdict = [each for each in view.verdict(frame_of(run)) if isinstance(each, Finding)]
    assert verdict and set(verdict) <= set(film["sentences"][-1])
    assert {each.tone for sentences in film["sentences"][:-1] for each in sentences} <= {"neutral"}


def test_a_long_run_is_thinned_and_keeps_its_ends():
    run = trial_of("rival").run
    long = replace(run, history=[run.history[-1] | {"iteration": step} for step in range(1000)])
    steps = film_of(long)["steps"]
    assert (steps[0], steps[-1]) == (0, 999) and len(steps) <= 201


@pytest.mark.parametrize(("factor", "as_shares"), [(1.5, False), (100, True)])
@pytest.mark.parametrize("beside", ["pinned", "overlaid", "saved"])
def test_objectives_of_other_sizes_share_an_axis_only_as_shares_of_their_start(beside, factor, as_shares):
    run = trial_of("psf").run
    values = [row["rescaled_objective"] for row in run.history]
    rows = [row | {"rescaled_objective": factor * row["rescaled_objective"]} for row in run.history]
    other = replace(run, history=rows)
    if beside == "saved":
        film = overlay_film({"1: one": run, "2: other": other})
    else:
        film = film_of(run, other) if beside == "pinned" else film_of(replace(run, rivals={"sda": rows}))
    chart = json.loads(next(text for name, text in film["figures"].items() if "objective" in name))
    expected = [[value / values[0] for value in values]] * 2
    if not as_shares:
        expected = [[size * value for value in values] for size in (1, factor)]
    assert [line["y"] for line in chart["data"]] == [pytest.approx(each, rel=1e-3) for each in expected]
    assert (chart["layout"]["yaxis"]["title"]["text"] == SHARE_OF_START) == as_shares


@pytest.mark.parametrize("name", ["stl", "recommender"])
def test_the_first_figure_follows_one_viewers_items_and_the_models_picks(name):
    trial = trial_of(name)
    run, task = trial.run, trial.task
    shown, last = run.facts.shown, run.history[-1]
    own = task.hidden[task.hidden["user"] == shown.viewer].head(len(shown.titles))
    picks = trial.model.likely_positive_.query("user == @shown.viewer")
    assert next(iter(drawn(frame_of(run)))) == "likely_positive"
    assert (shown.titles, shown.ratings) == (list(own["item"].map(task.data.titles)), list(own["rating"]))
    assert last["shown"] == pytest.approx(trial.model.predict(own), abs=1e-3)
    assert last["picked"] == list(own["item"].isin(picks["item"])) and "picked" not in run.history[0]


@pytest.mark.parametrize("seed", [0, 1])
def test_on_the_default_ratings_some_of_the_viewers_items_are_picked_and_some_are_not(seed):
    run = record(RunSettings("synthetic-ratings", "stl", seed=seed), side_fits=False).run
    assert set(run.history[-1]["picked"]) == {0, 1}

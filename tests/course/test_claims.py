"""A chapter's fixed words hold on several samples, for the move from its start to its answer."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tlcore.course.chapter import accuracy
from tlcore.course.chapters import (
    adversary,
    alignment,
    bound,
    concepts,
    features,
    few_labels,
    inside_psf,
    inside_stl,
    k1_k2,
    label_shift,
    lists,
    negative_transfer,
    new_domain,
    power_set,
    remedies,
    reweighting,
    shifts,
    source_weights,
    threshold,
    trust,
)
from tlcore.course.contents import TITLES, load_chapter
from tlcore.course.mechanisms import MECHANISMS
from tlcore.course.plane import fit_plane, line_under
from tlcore.experiments.runner import run_trial
from tlcore.methods.registry import BASELINE
from tlcore.methods.shared.divergence import domain_test, mmd

SEEDS = range(3)
every_seed = pytest.mark.parametrize("seed", SEEDS)


def position(key, moment):
    return {slider.name: getattr(slider, moment) for slider in load_chapter(key).sliders}


def start(key):
    return position(key, "start")


def reveal(key):
    return position(key, "reveal")


def test_every_chapter_has_a_test():
    assert {f"test_{key.replace('-', '_')}" for key in TITLES} <= set(globals())


@pytest.mark.parametrize("key", TITLES)
def test_an_answer_changes_one_thing(key):
    """Or what the reader sees change could have another cause than the one that is explained."""
    *others, _ = (name for name, value in reveal(key).items() if value != start(key)[name])
    scene = load_chapter(key).scene
    for name in others:
        assert scene(**start(key) | {name: reveal(key)[name]}).columns == scene(**start(key)).columns


@every_seed
def test_new_domain(seed):
    before, after = (new_domain.measure(**at("new-domain"), seed=seed) for at in (start, reveal))
    assert min(before.sources.accuracy, before.target.accuracy, after.sources.accuracy) > 0.97
    assert after.target.accuracy < 0.9
    assert after.leanings["goal"] > 0 > after.leanings["galaxy"]
    assert after.leanings["regatta"] == 0


@every_seed
def test_shifts(seed):
    plain, concept = (line_under(**at("shifts"), seed=seed) for at in (start, reveal))
    moved, covariate, label, _ = (line_under(kind, reveal("shifts")["amount"], seed) for kind in shifts.KINDS)
    assert np.array_equal(moved.plane.target.codes, plain.plane.target.codes)
    assert np.mean(moved.step.predictions != plain.step.predictions) > 0.2
    assert np.array_equal(concept.plane.target.xy, plain.plane.target.xy)
    assert max(concept.accuracy, covariate.accuracy) < plain.accuracy - 0.1
    assert covariate.plane.target.xy.std() < 0.7 * plain.plane.target.xy.std()
    assert np.mean(label.plane.target.codes == 0) == 0.8
    assert line_under("label", 1, seed).accuracy < 0.95  # the commoner class's share


@every_seed
def test_reweighting(seed):
    even, weighted = (reweighting.measure(**at("reweighting"), seed=seed) for at in (start, reveal))
    assert weighted.boundary.accuracy > even.boundary.accuracy + 0.2
    assert weighted.boundary.source_accuracy < even.boundary.source_accuracy - 0.1
    assert np.median(weighted.looks["weights"]) < 0.25  # most points hardly count
    assert fit_plane(BASELINE, even.boundary.plane, True).at().accuracy > 0.95


@every_seed
def test_label_shift(seed):
    before, after = (label_shift.measure(**at("label-shift"), seed=seed) for at in (start, reveal))
    assert before.fitted["class_shares_"][0] == 0.5
    assert after.fitted["class_shares_"][0] == pytest.approx(0.9, abs=0.05)
    is_orange = after.plane.target.codes == 1
    assert after.wrong[is_orange].sum() > before.wrong[is_orange].sum()
    assert after.accuracy > max(before.accuracy + 0.05, after.plane.commoner_share)
    lifted = label_shift.measure(**reveal("label-shift") | {"lift": 0.5}, seed=seed)
    assert lifted.fitted["class_shares_"][0] > 0.99


@every_seed
def test_alignment(seed):
    unmoved = alignment.measure(0.0, "transport", 0, seed)
    for method in alignment.METHODS:
        assert alignment.measure(1.0, method, 0, seed).boundary.accuracy > unmoved.boundary.accuracy + 0.1
    upright, turned = (alignment.measure(**at("alignment"), seed=seed) for at in (start, reveal))
    assert turned.boundary.accuracy < 0.05
    target = turned.boundary.plane.target.xy
    assert mmd(turned.looks["sources"], target) < mmd(turned.boundary.plane.sources.xy, target) / 3
    assert domain_test(upright.boundary.plane.target.xy, target).auc < 0.65  # the cloud looks as before
    weighted = MECHANISMS["importance-weighting"].stage(unmoved.boundary.plane, True)
    assert weighted.boundary.accuracy < unmoved.boundary.accuracy + 0.05


@pytest.mark.slow
@every_seed
def test_adversary(seed):
    plain, strong = (adversary.measure(**at("adversary"), seed=seed).boundary for at in (start, reveal))
    weak = adversary.measure(start("adversary")["epoch"], 1.0, seed).boundary
    assert max(plain.accuracy, weak.accuracy) < 0.7
    assert strong.accuracy > 0.9
    assert strong.step.metrics["domain_accuracy"] < plain.step.metrics["domain_accuracy"] - 0.2
    lowered = strong.plane.target.xy - (0, 1.5)  # to the sources' height
    assert np.mean(strong.scorer.scores(lowered).argmax(axis=1) == strong.step.predictions) > 0.9


@pytest.mark.slow
@every_seed
def test_remedies(seed):
    gains = pd.DataFrame({kind: remedies.measure(kind, seed) for kind in remedies.KINDS})
    movers = list(remedies.MOVERS)
    before, after = (gains[at("remedies")["kind"]] for at in (start, reveal))
    assert set(before.nlargest(3).index) == set(movers)
    assert before[movers].min() > 0.1
    assert after[movers].max() < -0.1
    assert gains["label"][["importance-weighting", "label-shift"]].min() > 0.05
    assert gains["covariate"].idxmax() == "importance-weighting"
    assert gains["concept"].max() < 0.03
    assert max(gains["moved"]["label-shift"], gains["covariate"]["dann"]) < -0.1


@pytest.mark.slow
def test_the_remedies_caption_shows_a_win_and_then_harm():
    before, after = (remedies.scene(**at("remedies")).reading for at in (start, reveal))
    assert re.findall(r"([+-])\d\d", before + after) == ["+", "+", "-", "-"]


@every_seed
def test_bound(seed):
    plain, concept = (bound.measure(**at("bound"), seed=seed) for at in (start, reveal))
    assert (concept.source_error, concept.distance) == (plain.source_error, plain.distance)
    assert concept.joint_error > plain.joint_error + 0.1
    for kind in bound.KINDS:
        result = bound.measure(kind, 1, seed)
        assert result.ceiling > 1 - result.boundary.accuracy + 0.15
        assert (result.distance > plain.distance + 0.1) == (kind != "concept")


def test_the_bound_counts_the_points_between_each_two_lines():
    says = np.array([[0, 0, 1, 1], [0, 1, 1, 1], [1, 1, 0, 0]])
    assert bound._disagreements(says).tolist() == [[0, 0.25, 1], [0.25, 0, 0.75], [1, 0.75, 0]]


@every_seed
def test_few_labels(seed):
    one, many = (few_labels.measure(at("few-labels")["labels"], seed) for at in (start, reveal))
    assert one[BASELINE] > one[few_labels.ALONE] + 0.1
    assert many[BASELINE] < many[few_labels.ALONE] + 0.03
    assert many[few_labels.ALONE] > 0.9


@pytest.mark.slow
@every_seed
def test_concepts(seed):
    before, after = (concepts.measure(**at("concepts"), seed=seed).for_sport for at in (start, reveal))
    np.testing.assert_allclose(before, 0.5, rtol=1e-5)
    source, target = after[concepts.IN_SOURCE], after[concepts.IN_TARGET]
    assert min(source["alike: football"], target["alike: sailing"], *after.loc["identical: sport"]) > 0.8
    assert max(source["alike: astronomy"], target["alike: geology"]) < 0.2
    silent = source["alike: sailing"], target["alike: football"], *after.loc["filler"]
    np.testing.assert_allclose(silent, 0.5, atol=0.15)


@pytest.mark.parametrize("seed", [inside_psf.SEED, *SEEDS])
def test_inside_psf(seed):
    states = inside_psf.measure(seed)
    first = states[0]
    last = states[reveal("inside-psf")["update"] // len(inside_psf.UPDATES)]
    assert first.G[3, inside_psf.ASKED] == pytest.approx(0.5, abs=0.01)
    assert (first.G[3, :2] > 0.53).all()
    assert (last.G[3, :3] > 0.8).all()
    assert (last.G[4, 3:] > 0.8).all()
    sport, science = last.H[0] @ last.F[0][inside_psf.WORDS.index("boat"), [0, 1, 4, 5]]
    assert sport > science


def test_the_tables_come_in_one_at_a_time():
    scenes = [inside_psf.scene(start("inside-psf")["update"] + step, "A") for step in range(4)]
    assert [sum(map(len, scene.columns)) for scene in scenes] == [1, 2, 3, 4]


@every_seed
def test_k1_k2(seed):
    (few, _, mixed), (many, _, clear) = (k1_k2.measure(**at("k1-k2"), seed=seed) for at in (start, reveal))
    assert accuracy(many) > accuracy(few) + 0.08
    assert mixed.count("blue-background") <= 4 < clear.count("blue-background")  # words of opinion
    assert accuracy(k1_k2.measure(20, 2, seed)[0]) <= accuracy(few)
    assert accuracy(k1_k2.measure(20, 1, seed)[0]) < accuracy(few, BASELINE)


def test_each_update_changes_its_own_block_and_six_make_the_estimators_iteration():
    for number, update in enumerate(inside_psf.UPDATES):
        before, after = vars(inside_psf.state_after(6 + number)), vars(inside_psf.state_after(7 + number))
        changed = {name: np.nonzero(before[name] != after[name])[-1] for name in before}
        assert set(changed.pop(update.factor)) == set(update.block[1])
        assert not any(map(len, changed.values()))
    assert all(np.array_equal(after[name], factor) for name, factor in vars(inside_psf.measure()[2]).items())


@pytest.mark.slow
def test_power_set():
    def leads(concepts, seeds):
        runs = [power_set.settings(concepts, seed) for seed in seeds]
        merged = [replace(each, method="psf-merged") for each in runs]
        ours, theirs = ([accuracy(run_trial(each).run) for each in side] for side in (runs, merged))
        return np.subtract(ours, theirs)

    few = leads(2, range(len(power_set.SAMPLES)))
    assert np.median(few) > 0.05 and -0.01 < few.min() < 0.01  # merging is sometimes as good
    assert abs(leads(10, SEEDS)).max() < 0.02
    shown = power_set.measure(2)
    assert shown.facts.subsets[-1] == list(shown.facts.sources)
    assert shown.history[0]["accuracy"] == pytest.approx(shown.facts.alone[-1][0], abs=0.05)
    before, after = (
        shown.history[step]["accuracy"] - shown.facts.alone[-1][step]
        for step in (at("power-set")["iteration"] for at in (start, reveal))
    )
    assert before < 0.05 < after


@every_seed
def test_negative_transfer(seed):
    calm, trial = (
        run_trial(negative_transfer.settings(**at("negative-transfer"), seed=seed)) for at in (start, reveal)
    )
    assert accuracy(calm.run) >= accuracy(calm.run, BASELINE)
    curve = trial.run.history_table()["accuracy"]
    assert curve.iloc[-1] < curve.iloc[0] - 0.1
    assert (np.diff(trial.run.history_table()["rescaled_objective"]) < 0).all()
    assert accuracy(trial.run) < accuracy(trial.run, BASELINE) - 0.15
    texts = trial.task.data.rows["text"].iloc[trial.task.target_rows]
    on_money = texts.str.contains("money|budget|price|sponsor|cost|salary|ticket|profit|loan")
    assert abs(np.mean(on_money == (trial.predictions == "sport")) - 0.5) > 0.45


@every_seed
def test_source_weights(seed):
    even, choosy = (source_weights.measure(at("source-weights")["beta"], seed=seed) for at in (start, reveal))
    assert even.model.source_weights_ == pytest.approx([1 / 3] * 3)
    assert choosy.model.source_weights_[0] > 0.85
    assert accuracy(choosy.run) > max(accuracy(even.run), accuracy(even.run, source_weights.POOLED)) + 0.1


@every_seed
def test_blind_spot(seed):
    honest, flipped = (
        source_weights.measure(start("blind-spot")["beta"], seed=seed),
        source_weights.measure(**reveal("blind-spot"), seed=seed),
    )
    assert flipped.model.source_weights_ == pytest.approx(honest.model.source_weights_)
    assert accuracy(flipped.run) < 0.2
    before, after = (source_weights.source_chart(trial, "near").data for trial in (honest, flipped))
    assert (before[1].x, before[2].x) == (after[2].x, after[1].x)


@every_seed
def test_inside_stl(seed):
    at = reveal("inside-stl")
    result = inside_stl.measure(at["r0"], seed)
    epochs = (1, start("inside-stl")["epoch"], at["epoch"])
    first, picking, revealed = (result.moments[epoch - 1] for epoch in epochs)
    assert picking.scores.std() > 2 * first.scores.std()
    assert np.array_equal(picking.sets == 1, picking.scores > at["r0"])
    assert picking.parts[3] == 0
    assert revealed.parts[3] > 0.3
    for moment in result.moments:
        assert moment.parts.sum().clip(0.5, 5) == pytest.approx(moment.predicted, abs=1e-3)


@every_seed
def test_threshold(seed):
    low, high = (threshold.measure(**at("threshold"), seed=seed) for at in (start, reveal))
    assert high.picks == (high.clicks["score"] > reveal("threshold")["r0"]).sum() < low.picks / 2
    assert high.quality["precision"] > low.quality["precision"] + 0.2
    assert high.quality["recall"] < low.quality["recall"] - 0.2
    scores = high.run.scores
    assert scores["stl"]["rmse"] < scores["svd++"]["rmse"] < scores["mf"]["rmse"]
    shrunk = threshold.measure(4.0, 0.3, seed).run.scores
    assert shrunk["stl"]["rmse"] == pytest.approx(shrunk["mf"]["rmse"], abs=0.02)


@every_seed
def test_lists(seed):
    even, famous = (pd.DataFrame(lists.measure(**at("lists"), seed=seed).scores).T for at in (start, reveal))
    assert even.ndcg["stl"] > even.ndcg["popularity"]
    assert famous.rmse["stl"] < 0.8 * famous.rmse[lists.AVERAGES]
    assert famous.ndcg["stl"] + 0.05 < famous.ndcg["popularity"] < famous.ndcg["ease"]


@pytest.mark.slow
@every_seed
def test_features(seed):
    words = features.measure(0, seed)
    few, many = (features.measure(at("features")["documents"], seed) for at in (start, reveal))
    assert max(words.values()) - min(words.values()) > 0.15
    assert min(many.values()) > 0.97
    assert many["No transfer"] > few["No transfer"] + 0.1


@pytest.mark.slow
@every_seed
def test_trust(seed):
    before, after = (trust.measure(**at("trust"), seed=seed) for at in (start, reveal))
    assert after.estimate == before.estimate
    assert after.truth < after.estimate.low
    assert after.sample.low <= after.truth <= after.sample.high
    many = trust.measure(reveal("trust")["swapped"], 100, seed).sample
    assert many.high - many.low < after.sample.high - after.sample.low

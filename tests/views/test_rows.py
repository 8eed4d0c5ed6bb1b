"""Which rows turn, and why."""

import base64
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import tlcore
from tests.oracles.psf import DensePSF
from tests.user_files import csv, documents
from tlcore.data.readers import read_domains, read_table
from tlcore.errors import InputError
from tlcore.experiments.runner import build_task
from tlcore.experiments.store import export_run, import_run, without_rows
from tlcore.lab import settings_for
from tlcore.player.film import film_of
from tlcore.views import classifier, pushes, record, rows

TEXT = {"data": "synthetic-text", "per_domain": 40, "distraction": 0.3, "k1": 3, "k2": 3, "max_iter": 30}
DIGITS = {"data": "digits", "sources": ["blurred", "slanted"], "labels_per_class": 3}


@cache
def text_run():
    return tlcore.run("psf", **TEXT)


def unpacked(text, *shape):
    return np.frombuffer(base64.b64decode(text), np.int8).reshape(shape) / 127


@pytest.mark.parametrize("normalization", ["rows", "columns"])
@pytest.mark.parametrize("settings", [TEXT, DIGITS | {"labels_per_class": 0}], ids=["two classes", "ten"])
def test_the_pushes_add_up_to_the_lead_that_eq_19_gives(settings, normalization):
    settings = settings | {"normalization": normalization, "max_iter": 3, "k1": 3, "k2": 3}
    run = tlcore.run("psf", **settings)
    task = build_task(settings_for("psf", settings.pop("data"), settings))
    X = task.data.X.toarray() if hasattr(task.data.X, "toarray") else task.data.X
    model = tlcore.PSFMSTL(**run.model.method_.get_params())
    next(step for step in model.iter_fit(X, task.data.labels, task.data.domains) if step.phase == "train")
    oracle = DensePSF(model, X, task.data.labels, task.data.domains)
    for _ in range(2):
        oracle.iterate()
    for pair in oracle.pairs:
        pair.update(oracle.Xt, oracle.Gt, oracle.step)
    FH = [np.hstack([pair.F1, pair.F2t]) @ np.vstack([pair.H1, pair.H2]) for pair in oracle.pairs]
    ratios = oracle.Xt.T @ sum(FH) / (oracle.Gt @ sum(each.T @ each for each in FH))
    for row in range(0, 40, 7):
        why = run.explain(row)
        ours, theirs = np.searchsorted(model.classes_, [why.label, why.rival])
        lead = pytest.approx(ratios[row, ours] - ratios[row, theirs], abs=1e-3 * ratios[row, ours])
        assert (why.lead, why.subsets.sum(), why.words.sum()) == (lead, lead, lead)
        assert len(why.subsets) == len(model.subsets_) + 1


def test_the_changes_the_counts_and_the_sentence_agree():
    run = text_run()
    changes = run.changes()
    last = run.history_table().iloc[-1]
    assert list(changes) == ["row", "truth", "first", "last", "changed_at"]
    assert (changes["last"] == changes["truth"]).mean() == last["accuracy"]
    assert changes["changed_at"][changes["first"] != changes["last"]].between(1, 30).all()
    assert (last["fixed"] - last["broken"]) / 40 == pytest.approx(
        last["accuracy"] - run.scores["pooled-lr"]["accuracy"]
    )
    assert last["changed"] == last["fixed"] + last["broken"] > 0
    assert f"fixed {last['fixed']:.0f}" in str(film_of(run._run)["sentences"][-1])


def test_the_player_gets_the_pushes_that_python_gives_also_from_a_saved_run():
    run = text_run()
    panel = film_of(import_run(export_run(run._run, ""))[0])["panel"]
    words, subsets = panel["pushes"]
    for row in (0, 11):
        why = run.explain(row)
        for shown, names, own in [
            (words, words["names"][row], why.words),
            (subsets, subsets["names"][0], why.subsets),
        ]:
            bars = unpacked(shown["values"], len(shown["steps"]), 40, -1)[-1, row]
            assert bars == pytest.approx((own[names] / own[names].abs().max()).to_numpy(), abs=0.01)
        assert panel["rows"][row]["last"] == why.label


def test_a_large_target_is_sampled_and_a_long_run_skips_steps(monkeypatch):
    for module in (rows, classifier):
        monkeypatch.setattr(module, "FOLLOWED_ROWS", 10)
    monkeypatch.setattr(pushes, "MOST_PUSHES", 1000)
    run = tlcore.run("psf", **TEXT)
    monkeypatch.undo()
    panel = film_of(run._run)["panel"]
    assert len(panel["rows"]) == len(run.figures()["rows"].data[1].x) == 10
    assert panel["pushes"][0]["steps"] == [5, 10, 15, 20, 25, 30]
    assert run.changes().equals(text_run().changes())


def test_dams_votes_times_their_weights_are_the_virtual_labels():
    run = tlcore.run("dam", **DIGITS)
    why = run.explain(5)
    dam = run.model.method_
    ours, theirs = dam.virtual_labels_[5, np.searchsorted(dam.classes_, [why.label, why.rival])]
    assert why.sources.index.tolist() == dam.source_names_
    assert why.sources.prod(axis=1).sum() == pytest.approx((ours - theirs) / 2)
    panel = film_of(run._run)["panel"]
    assert panel["arePictures"] and len(panel["pushes"][0]["names"][0]) == 2
    assert len(run.figures()["rows"].layout.annotations) == 10


def test_without_true_labels_rows_are_changed_and_an_automatic_save_holds_none():
    data = read_domains([read_table(csv(documents()), "mine.csv")])
    run = record(settings_for("psf", data, {"max_iter": 3, "k1": 2, "k2": 2}), data).run
    assert "changed" in run.history[-1] and "fixed" not in run.history[-1]
    text = documents()["text"].iloc[-1]
    assert text in film_of(run)["panel"]["cards"]
    private = without_rows(run)
    assert text not in export_run(private, "").decode()
    assert film_of(private)["panel"] is None and "rows" not in film_of(private)["figures"]


def test_held_out_labels_decide_no_push():
    settings = settings_for("psf", "synthetic-text", {"per_domain": 40, "max_iter": 3})
    task = build_task(settings)
    one, other = (
        record(settings, task=each, side_fits=False).run
        for each in (task, replace(task, truth=task.truth[::-1]))
    )
    assert one.facts.followed.pushes == other.facts.followed.pushes


def test_only_a_classifiers_own_rows_are_explained():
    with pytest.raises(InputError, match="0 to 39"):
        text_run().explain(40)
    with pytest.raises(InputError, match="classifier"):
        tlcore.run("ridge").changes()


def test_on_the_books_under_constraint_6_the_sentence_names_the_words_that_did_the_harm(real_data):
    real_data("processed_acl.tar.gz")
    settings = settings_for("psf", "sentiment", {"target": "books", "normalization": "columns"})
    run = record(settings, side_fits=False).run
    assert run.history[-1]["broken"] > run.history[-1]["fixed"]
    assert "book" in run.facts.drifted["positive"] and "he" in run.facts.drifted["negative"]
    assert "only word counts" in json.dumps(film_of(run)["panel"]["aboutCards"])

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.data.saving import noted
from tlcore import PSFMSTL
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.data.domains import DomainSet, default_target, make_task
from tlcore.errors import InputError
from tlcore.features.base import AsGiven


def numbered(labels="xy" * 30):
    """Three interleaved domains of 20 rows. A row's feature is its number; a dot is a missing label."""
    numbers = np.arange(60)
    return DomainSet(
        "Numbered",
        numbers[:, None],
        np.array([None if label == "." else label for label in labels], dtype=object),
        np.array(list("abc") * 20, dtype=object),
        pd.DataFrame({"number": numbers}),
        AsGiven(),
    )


def predictions(task):
    model = PSFMSTL(target=task.target, k1=3, k2=3, max_iter=5)
    return model.fit(task.data.X, task.data.labels, task.data.domains).target_scores_


def test_a_task_hides_the_targets_labels_and_keeps_rows_in_step():
    data = numbered()
    task = make_task(data, "a", ["c"])
    kept = np.flatnonzero(data.domains != "b").tolist()
    assert task.data.X.ravel().tolist() == task.data.rows["number"].tolist() == kept
    assert task.data.raw.ravel().tolist() == kept
    assert task.truth.tolist() == data.labels[::3].tolist() and task.scored.all()
    assert np.flatnonzero(pd.isna(task.data.labels)).tolist() == task.target_rows.tolist()
    assert data.labels.tolist() == list("xy" * 30)


def test_the_default_target_is_the_least_labelled_and_else_the_last():
    assert default_target(numbered()) == "c"
    task = make_task(numbered("x.x" + "yx" * 28 + "y"))
    assert (task.target, task.sources) == ("b", ("a", "c"))
    assert pd.isna(task.data.labels).sum() == 1 and not task.scored.any()


def test_the_order_of_the_chosen_sources_does_not_matter():
    assert make_task(numbered(), "b", ["c", "a", "c"]).sources == ("a", "c")


def test_given_labels_are_drawn_by_the_seed_and_never_scored():
    tasks = [make_task(numbered(), "a", labels_per_class=3, seed=seed) for seed in (0, 0, 1)]
    given = tasks[0].data.labels[tasks[0].target_rows]
    assert sorted(given[~tasks[0].scored]) == list("xxxyyy") and pd.isna(given[tasks[0].scored]).all()
    assert tasks[0].scored.tolist() == tasks[1].scored.tolist() != tasks[2].scored.tolist()


@pytest.mark.parametrize(
    ("share", "counts"), [(0.2, (2, 10)), (0.5, (10, 10)), (0.77, (10, 3)), (0.01, (1, 10))]
)
def test_skewing_drops_as_few_target_rows_as_it_can(share, counts):
    task = make_task(numbered(), "b", first_class_share=share)
    assert ((task.truth == "x").sum(), (task.truth == "y").sum()) == counts
    assert len(task.data.X) == 40 + sum(counts)


def test_shuffling_the_held_out_labels_changes_no_prediction():
    data = make_text(per_domain=40)
    labels = data.labels.copy()
    np.random.default_rng(0).shuffle(labels[-40:])
    task, shuffled = make_task(data), make_task(replace(data, labels=labels))
    assert (task.truth != shuffled.truth).any()
    np.testing.assert_array_equal(predictions(task), predictions(shuffled))


def test_empty_and_stop_word_documents_are_counted_and_still_predicted():
    data = make_text(per_domain=20)
    data.features.set_params(text__stop_words=True)
    task = make_task(replace(data, raw=pd.DataFrame({"text": [*data.raw["text"][:-2], "", "the of and"]})))
    assert noted(task.data.featured, "no-known-word", "2")
    assert predictions(task).shape == (20, 2) and np.isfinite(predictions(task)).all()


def test_a_source_that_lacks_classes_gets_a_note():
    task = make_task(numbered("xxx" * 18 + "xyyxzz"))
    [note] = task.data.notes
    assert note.code == "source-lacks-class" and "'a'" in note.text and "y, z" in note.text


@pytest.mark.parametrize(
    ("arguments", "setting", "message"),
    [
        ({"target": "d"}, "target", "no domain 'd'. The domains are: a, b, c"),
        ({"target": "a", "sources": ["d"]}, "sources", "no domain 'd'"),
        ({"target": "a", "sources": ["a", "b"]}, "sources", "cannot also be a source"),
        ({"target": "a", "sources": []}, "sources", "no source"),
        ({"target": "a", "sources": ["c"]}, "sources", "'c' has no labels"),
        ({"target": "a", "labels_per_class": 10}, "labels_per_class", "no target row to score"),
        ({"target": "a", "first_class_share": 1.0}, "first_class_share", "between 0 and 1"),
        ({"target": "c", "first_class_share": 0.5}, "first_class_share", "fully labelled"),
    ],
)
def test_refusals_name_their_cause_and_setting(arguments, setting, message):
    with pytest.raises(InputError, match=message) as raised:
        make_task(numbered("xy.yx." * 10), **arguments)
    assert raised.value.setting == setting

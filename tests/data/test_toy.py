import numpy as np
import pytest

from tlcore.data.domains import make_task
from tlcore.data.toy import make_toy
from tlcore.errors import InputError
from tlcore.methods.registry import METHODS


def fitted(key, data):
    task = make_task(data)
    model = METHODS[key].build(target=task.target).fit(task.data.X, task.data.labels, task.data.domains)
    return model, (model.transduction_[task.target_rows] == task.truth).mean()


@pytest.mark.parametrize("seed", range(3))
def test_dam_finds_the_near_source_and_beats_pooling(seed):
    data = make_toy(seed=seed)
    model, accuracy = fitted("dam", data)
    assert model.source_names_[model.source_weights_.argmax()] == "near"
    assert accuracy > 0.9
    assert accuracy > fitted("svm-pooled", data)[1] + 0.1


def test_flipped_labels_do_harm_that_the_distances_miss():
    (sound, _), (flipped, accuracy) = fitted("dam", make_toy()), fitted("dam", make_toy(flipped="near"))
    assert (flipped.source_weights_ == sound.source_weights_).all()
    assert accuracy < 0.2


def test_turns_and_moves_the_sources_but_not_the_target():
    still, moved = make_toy(rotation=0, shift=0), make_toy(rotation=180, shift=2)
    far, target = still.domains == "far", still.domains == "target"
    assert moved.X[far] == pytest.approx(np.array([2, 0]) - still.X[far])
    assert (moved.X[target] == still.X[target]).all()
    assert moved.synthetic


def test_names_an_unknown_source():
    with pytest.raises(InputError, match="flipped must be"):
        make_toy(flipped="target")

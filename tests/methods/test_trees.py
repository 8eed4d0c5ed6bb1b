from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from tlcore.methods.shared.problem import CATEGORY, NUMBER, Block, Problem
from tlcore.methods.shared.trees import MOST_NUMBERS, fit_trees

BLOCKS = (
    Block("size", NUMBER, (0,)),
    Block("town", CATEGORY, tuple(range(1, 41))),
    Block("shop", CATEGORY, (41, 42, 43)),
)


def shops(rows, seed):
    """Some rows have a town without a column. The training rows, of seed 0, lack the first ten towns."""
    random = np.random.default_rng(seed)
    size, town, shop = random.normal(size=rows), random.integers(41, size=rows), random.integers(3, size=rows)
    town = town if seed else np.maximum(town, 10)
    X = np.column_stack([size, np.eye(41)[town, :40], np.eye(3)[shop]])
    return X, size + 2 * (town % 3 == 1) + (shop == 2)


def problem_of(X, y, n_classes=0, blocks=BLOCKS):
    rows = np.arange(len(y))
    return Problem(X, np.arange(n_classes), y, {"shops": rows}, rows, blocks)


@pytest.mark.parametrize("n_classes", [None, 2, 3])
def test_the_arrays_predict_what_scikit_learn_does(n_classes, monkeypatch):
    boosters, (X, y), (new, _) = [], shops(800, 0), shops(500, 1)
    kind = HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor

    def kept(**settings):
        boosters.append(kind(**settings))
        return boosters[0]

    monkeypatch.setattr(f"tlcore.methods.shared.trees.{kind.__name__}", kept)
    y = np.digitize(y, [1, 2][: n_classes - 1]) if n_classes else y
    trees = fit_trees(problem_of(X, y, n_classes or 0), rounds=10)
    predict = boosters[0].decision_function if n_classes else boosters[0].predict
    expected = predict(trees.codes(new)).reshape(len(new), -1)
    assert trees.goes_left.any()
    assert trees.values(new) == pytest.approx(expected)
    assert trees.values(sparse.csr_array(new)) == pytest.approx(expected)
    *_, (rounds, _, values) = trees.stages(new)
    assert (rounds, values) == (10, pytest.approx(expected))


def test_of_very_many_features_the_telling_ones_are_kept():
    X = sparse.random_array((200, 2000), density=0.05, format="lil", rng=0)
    X[:, [1500]] = (y := np.arange(200) % 2)[:, None]
    trees = fit_trees(problem_of(X.tocsr(), y, 2, ()), rounds=5)
    assert len(trees.codes.numbers) == MOST_NUMBERS
    assert ((trees.values(X.tocsr())[:, 0] > 0) == y).all()


@pytest.mark.parametrize("field", ["roots", "children", "column", "subset"])
@pytest.mark.parametrize("damage", [lambda a: a + 10_000, lambda a: -a - 1, lambda a: a[:0]])
def test_damaged_arrays_are_refused_before_the_kernel_reads_them(field, damage):
    X, y = shops(300, 0)
    trees = fit_trees(problem_of(X, y), rounds=2)
    with pytest.raises(ValueError, match="do not form trees"):
        replace(trees, **{field: damage(getattr(trees, field))})

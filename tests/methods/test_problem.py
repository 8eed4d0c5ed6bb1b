import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import DataConversionWarning

from tlcore.errors import InputError
from tlcore.methods.pooled import PooledLogisticRegression
from tlcore.methods.shared.problem import UNLABELLED, make_problem

X = np.eye(6)
DOMAINS = ["b", "t", "a", "b", "t", "a"]
LABELS = [1, None, 2, 2, None, 1]


def rows(problem):
    return {name: each.tolist() for name, each in problem.sources.items()}, problem.target_rows.tolist()


@pytest.mark.parametrize(
    "classes", [[0, 1], [1, 2], [3, 7], [-1, 1], ["ham", "spam"], ["NA", "None"], [1, "x"]]
)
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_any_labels_are_classes_and_only_blanks_are_missing(classes, missing):
    first, second = classes
    problem = make_problem(X, [second, missing, first, first, missing, second], DOMAINS, "t")
    assert list(map(repr, problem.classes.tolist())) == list(map(repr, classes))
    assert problem.codes.tolist() == [1, UNLABELLED, 0, 0, UNLABELLED, 1]


@pytest.mark.parametrize("dtype", ["Int64", "category", object])
def test_a_column_of_whole_labels_and_blanks_stays_whole(dtype):
    problem = make_problem(X, pd.Series(LABELS, index=range(10, 16), dtype=dtype), pd.Series(DOMAINS), "t")
    assert repr(problem.classes.tolist()) == "[1, 2]"
    assert (problem.target_codes == UNLABELLED).all()


def test_sources_hold_their_labelled_rows_and_the_target_keeps_its_few_labels():
    problem = make_problem(X, [1, 2, 2, None, None, 1], DOMAINS, "t")
    assert rows(problem) == ({"b": [0], "a": [2, 5]}, [1, 4])
    assert problem.source_rows.tolist() == [0, 2, 5]
    assert problem.target_codes.tolist() == [1, UNLABELLED]


def test_without_a_target_it_is_the_unlabelled_rows_or_else_all():
    assert rows(make_problem(X, LABELS, DOMAINS, None)) == ({"b": [0, 3], "a": [2, 5]}, [1, 4])
    assert rows(make_problem(X, [0, 1] * 3, None, None)) == ({"source": [*range(6)]}, [*range(6)])


def test_domains_may_be_numbers():
    assert rows(make_problem(X, LABELS, np.array([7, 0, 5, 7, 0, 5]), 0)) == ({7: [0, 3], 5: [2, 5]}, [1, 4])


def test_sources_fitted_elsewhere_need_no_rows():
    problem = make_problem(X, None, None, None, known_classes=["y", "n"])
    assert problem.classes.tolist() == ["n", "y"]
    assert rows(problem) == ({}, [*range(6)]) and len(problem.source_rows) == 0


def test_a_fully_labelled_target_and_a_column_vector_are_warned_of():
    with pytest.warns(UserWarning):
        model = PooledLogisticRegression(target="t").fit(X, [0, 1] * 3, DOMAINS)
    assert [note.code for note in model.notes()] == ["target-fully-labelled"]
    with pytest.warns(DataConversionWarning):
        assert make_problem(X, np.array(LABELS)[:, None], DOMAINS, "t").classes.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("y", "domains", "target", "message"),
    [
        (None, DOMAINS, "t", "requires y"),
        (LABELS[:5], DOMAINS, "t", "y must hold one value for each of X's 6 rows"),
        (LABELS, "t", "t", "domains must hold one value"),
        (LABELS, [*DOMAINS[:5], None], "t", "Row 5 has no domain"),
        (LABELS, None, "t", "needs `domains`"),
        (LABELS, DOMAINS, "T", "The domains are 'b', 't', 'a'"),
        (LABELS, ["t"] * 6, "t", "no source"),
        ([None] * 6, DOMAINS, None, "no source"),
        ([1, None, 1, 1, None, 1], DOMAINS, "t", "only one class, 1"),
        (np.linspace(0, 1, 6), None, None, "Cut the scores into classes"),
        ([0, np.inf] * 3, None, None, "continuous"),
    ],
)
def test_refusals_name_their_cause(y, domains, target, message):
    with pytest.raises(InputError, match=message):
        make_problem(X, y, domains, target)


@pytest.mark.parametrize("marker", [-1, "?"])
def test_a_marker_that_only_the_target_has_is_no_label(marker):
    problem = make_problem(np.eye(5), [0, 1, marker, marker, 1], list("aabbb"), "b")
    assert problem.classes.tolist() == [0, 1] and problem.open_rows.tolist() == [2, 3]


def test_a_few_given_labels_of_a_rare_class_named_minus_one_are_kept():
    y = [-1, *[1] * 9, -1, *[None] * 9]
    assert make_problem(np.eye(20), y, np.repeat(["a", "b"], 10), "b").given_rows.tolist() == [10]

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from tlcore.methods.classifier import Estimate
from tlcore.methods.shared.goals import Goal

SCORES = {
    "accuracy": accuracy_score,
    "balanced_accuracy": balanced_accuracy_score,
    "f1": lambda truth, predicted: f1_score(truth == 1, predicted == 1),
}


def calibrated(rows=20_000):
    random = np.random.default_rng(0)
    chances = random.beta(0.6, 5, rows)
    return np.column_stack([1 - chances, chances]), (random.random(rows) < chances).astype(int)


@pytest.mark.parametrize("name", SCORES)
def test_the_rows_scores_average_to_scikit_learns(name):
    truth, predicted = np.random.default_rng(0).choice(3, size=(2, 200), p=[0.7, 0.1, 0.2])
    assert Goal(name, 1).row_scores(predicted, truth).mean() == pytest.approx(SCORES[name](truth, predicted))


@pytest.mark.parametrize("name", SCORES)
def test_a_tuned_goal_is_as_good_as_the_best_threshold_in_hindsight(name):
    probabilities, truth = calibrated()
    best = max(SCORES[name](truth, 1 * (probabilities[:, 1] > each)) for each in np.arange(0.05, 0.6, 0.05))
    assert SCORES[name](truth, Goal(name, 1).tuned(probabilities).decide(probabilities)) > best - 0.01


@pytest.mark.parametrize(
    ("classes", "positive", "code"),
    [
        (["No", "Yes"], "yes", 1),
        ([0, 1], "1", 1),
        (["0", "1"], 1, 1),
        (["A", "a"], "a", 1),
        ([3, 4], None, 0),
    ],
)
def test_finds_the_positive_class_as_it_is_typed(classes, positive, code):
    assert Goal.of("f1", positive, np.array(classes), np.array([0, 1, 1])).positive == code


def test_an_unknown_positive_class_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="'no', 'yes', not 'maybe'"):
        Goal.of("f1", "maybe", np.array(["no", "yes"]), np.array([0, 1]))


def test_a_sample_narrows_an_estimate_and_overrules_a_wrong_one():
    estimate = Estimate(0.8, 0.71, 0.88)
    few, many, refuted = estimate.narrowed(16, 20), estimate.narrowed(160, 200), estimate.narrowed(15, 50)
    assert estimate.low < few.low < many.low < 0.8 < many.high < few.high < estimate.high
    assert refuted.accuracy == pytest.approx(0.3, abs=0.01)
    assert refuted.high < 0.45
    assert Estimate(1.0, 0.0, 1.0).narrowed(1, 1).high <= 1


def test_a_sample_alone_stands_in_for_a_withheld_estimate():
    measured = Estimate(None).narrowed(15, 50)
    assert 0.2 < measured.low < measured.accuracy == 0.3 < measured.high < 0.4

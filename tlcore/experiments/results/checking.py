"""How good are the predictions? Their confidence says what to expect, and a labelled sample what is true."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from tlcore.experiments.classification import Classification
from tlcore.experiments.scoring import share_interval
from tlcore.experiments.settings import RunSettings, method_title
from tlcore.methods.classifier import Estimate
from tlcore.methods.lookup import find_method
from tlcore.wording import counted

Answers = Mapping[int, str]  # by place among the target's rows
FEWEST_FOR_SHARES = 50  # labels of a sample. A fit is held to its shares, and fewer miss by over 7 points
ASSUMPTION = (
    "The estimate uses no target label. It assumes that the labels mean the same in the target as in the "
    "sources, and that the target differs from them about as they differ from each other. Its range is meant "
    "to hold the truth four times in five."
)


def unseen(trial: Classification, answers: Answers) -> Answers:
    """Keep the answers that the fit was not told, and that can therefore measure it."""
    told = dict(trial.settings.given_labels)
    return {place: label for place, label in answers.items() if place not in told}


def sample_order(trial: Classification) -> list[int]:
    """Shuffle the rows whose labels the fit did not see, so that any first part is a random sample."""
    return np.random.default_rng([trial.settings.seed, 1]).permutation(trial.unlabelled_rows).tolist()


def sample_accuracy(trial: Classification, answers: Answers) -> pd.DataFrame:
    places = list(answers)
    labels = np.array(list(answers.values()), dtype=object)
    candidates = {
        method_title(trial.settings.method): trial.predictions,
        "No transfer": trial.baseline_predictions,
    }
    return _shares(
        {name: int(np.sum(made[places] == labels)) for name, made in candidates.items()}, len(places)
    )


def sample_estimate(trial: Classification, answers: Answers) -> Estimate | None:
    """The method's own estimate, narrowed by the sample."""
    right = sum(trial.predictions[place] == label for place, label in answers.items())
    estimate = trial.model.estimate()
    return estimate and estimate.narrowed(int(right), len(answers))


def sample_shares(trial: Classification, answers: Answers) -> pd.DataFrame:
    labels = list(answers.values())
    table = _shares({label: labels.count(label) for label in trial.model.classes_}, len(labels))
    return table.assign(predicted=[np.mean(trial.predictions == label) for label in table.index])


def with_answers(settings: RunSettings, answers: Answers) -> RunSettings:
    return replace(settings, given_labels=tuple(sorted({**dict(settings.given_labels), **answers}.items())))


def with_sample(settings: RunSettings, sample: Answers, classes: Iterable[str]) -> RunSettings:
    """The same run, told a random sample's labels and its class shares. Reviewed rows would bias those."""
    parameters = dict(settings.parameters)
    labels = list(sample.values())
    if len(labels) >= FEWEST_FOR_SHARES and "class_prior" in find_method(settings.method).parameters:
        # One is added, so that a class which a small sample missed is not ruled out.
        parameters["class_prior"] = {str(c): labels.count(c) + 1 for c in classes}
    return replace(with_answers(settings, sample), parameters=parameters)


def describe_refit(trial: Classification, before: np.ndarray | None) -> str:
    """Say what a user's labels changed since the predictions `before`, on rows that no fit was told."""
    told = f"Refitted with your {counted(len(trial.settings.given_labels), 'label')}."
    if before is None:
        return told
    rows = trial.unlabelled_rows
    changed = int(np.sum(trial.predictions[rows] != before[rows]))
    told += f" That changed {changed:,} of the other {counted(len(rows), 'prediction')}."
    if not (changed and trial.run.facts.has_truth):
        return told
    then, now = (trial.match(each[rows], rows) for each in (before, trial.predictions))
    return f"{told} Their accuracy went from {then:.1%} to {now:.1%}."


def _shares(hits: Mapping[str, int], total: int) -> pd.DataFrame:
    rows = {name: (count / total, *share_interval(count, total)) for name, count in hits.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["share", "low", "high"])


def acceptance(trial: Classification) -> pd.DataFrame:
    """For each share of the unlabelled rows, the surest first: the least confidence, and the accuracy."""
    scores = trial.model.target_scores_
    confidence = scores[np.arange(len(scores)), trial.model.tuned_goal().decide(scores)]
    rows = trial.unlabelled_rows[np.argsort(-confidence[trial.unlabelled_rows], kind="stable")]
    counts = np.arange(1, len(rows) + 1)
    table = pd.DataFrame(
        {
            "share": counts / len(rows),
            "confidence": confidence[rows],
            "expected": confidence[rows].cumsum() / counts,
        }
    )
    if trial.run.facts.has_truth:
        hits = (trial.predictions == trial.task.truth)[rows].cumsum()
        table["true"] = hits / np.maximum(trial.task.scored[rows].cumsum(), 1)
    return table


def accepting(table: pd.DataFrame, share: float) -> pd.Series:
    return table.iloc[max(round(share * len(table)), 1) - 1]

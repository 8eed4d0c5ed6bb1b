"""For each kind of task, the lines of Python that fit a run's model again and print its score."""

from collections.abc import Mapping
from typing import Any

import tlcore
from tlcore.experiments.run import STOPPED, Run
from tlcore.experiments.settings import RunSettings, build_model
from tlcore.methods.lookup import find_method
from tlcore.methods.registry import BASELINE
from tlcore.methods.steps import TRAIN
from tlcore.parameters import defaults_of


def recommending(run: Run, reading: str, split: Mapping[str, Any]) -> list[str]:
    settings = run.settings
    importing, making = _model(settings, None)
    lines = [
        importing,
        "from tlcore.data.ratings import split_ratings",
        reading,
        f"task = split_ratings(data, {arguments(split)})",
        f"model = {making}",
        _fitting(run, "task.labelled, unlabeled=task.unlabeled"),
        "recommendations = model.recommend(model.users_, n=task.top)",
        "print(recommendations.head(10))",
    ]
    if "rmse" in run.scores[settings.method]:
        lines += [
            'misses = model.score_pairs(task.test)["score"].to_numpy() - task.test["rating"].to_numpy()',
            'print(f"Test RMSE: {(misses**2).mean() ** 0.5:.4f}")',
        ]
    if "ndcg" in run.scores[settings.method]:
        lines.insert(2, "from tlcore.experiments.scoring import list_scores")
        lines += [
            f'ndcg = list_scores(model, task, {settings.seed})["ndcg"]',
            'print(f"NDCG at N: {ndcg:.4f}")',
        ]
    return lines


def classifying(run: Run, reading: str, split: Mapping[str, Any]) -> list[str]:
    settings = run.settings
    target = run.facts.target
    importing, making = _model(settings, target)
    lines = [
        importing,
        "from tlcore import TransferPipeline",
        "from tlcore.data.domains import make_task",
        reading,
        f"task = make_task(data, {_task_arguments(run, split)})",
    ]
    if settings.given_labels:
        lines += [
            f"for place, label in {settings.given_labels!r}:  # your labels: seen, and no longer scored",
            "    task.data.labels[task.target_rows[place]], task.truth[place] = label, None",
        ]
    baseline = arguments({"method": BASELINE, "target": target, "random_state": settings.seed})
    rows = "task.data.raw, task.data.labels, domains=task.data.domains"
    lines += [
        f"model = TransferPipeline(method={making}, features=task.data.features)",
        _fitting(run, rows),
        "predictions = model.transduction_[task.target_rows]",
        f"baseline = TransferPipeline({baseline}, features=task.data.features)",
        f"plain = baseline.fit({rows}).transduction_[task.target_rows]",
    ]
    if run.facts.has_truth:
        return [
            *lines,
            'print(f"Target accuracy: {(predictions == task.truth)[task.scored].mean():.1%}")',
            'print(f"No transfer: {(plain == task.truth)[task.scored].mean():.1%}")',
        ]
    return [
        *lines,
        "unlabelled = [label is None for label in task.data.labels[task.target_rows]]",
        'print(f"Agreement with no transfer: {(predictions == plain)[unlabelled].mean():.1%}")',
    ]


def regressing(run: Run, reading: str, split: Mapping[str, Any]) -> list[str]:
    settings = run.settings
    target = run.facts.target
    importing, making = _model(settings, target)
    lines = [
        importing,
        "from tlcore import TransferRegressor",
        "from tlcore.data.domains import make_value_task",
        reading,
        f"task = make_value_task(data, {_task_arguments(run, split)})",
        f"model = TransferRegressor(method={making}, features=task.data.features)",
        _fitting(run, "task.data.raw, task.data.labels, domains=task.data.domains"),
        "predictions = model.transduction_[task.target_rows]",
    ]
    if not run.facts.has_truth:
        return [*lines, 'print(f"Left-out RMSE: {model.left_out_rmse_:.4f}")']
    return [
        *lines,
        "errors = (predictions - task.truth)[task.scored]",
        'print(f"Test RMSE: {(errors**2).mean() ** 0.5:.4f}")',
    ]


def _task_arguments(run: Run, split: Mapping[str, Any]) -> str:
    sources = {} if run.settings.sources is None else {"sources": list(run.settings.sources)}
    return arguments({"target": run.facts.target, **sources, **split})


def _model(settings: RunSettings, target: str | None) -> tuple[str, str]:
    """The line that imports it, and the call that makes it."""
    if find_method(settings.method).wrapped is not None:  # its own text would need unknown imports
        given = arguments({**settings.parameters, "target": target, "random_state": settings.seed})
        return (
            "from tlcore.methods.lookup import find_method",
            f"find_method({settings.method!r}).build({given})",
        )
    model = build_model(settings, target)
    kind = type(model)
    defaults = defaults_of(type(model))
    changed = {
        name: value for name, value in model.get_params(deep=False).items() if value != defaults.get(name)
    }
    module = "tlcore" if kind.__name__ in tlcore.__all__ else kind.__module__
    return f"from {module} import {kind.__name__}", f"{kind.__name__}({arguments(changed)})"


def _fitting(run: Run, given: str) -> str:
    if run.status != STOPPED:
        return f"model.fit({given})"
    return (
        f"for step in model.iter_fit({given}):\n"
        f"    if step.phase == {TRAIN!r} and step.iteration == {run.history[-1]['iteration']}:\n"
        "        break  # where the run was stopped"
    )


def arguments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())

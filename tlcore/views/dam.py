"""The Domain Adaptation Machine: its sources' weights, its solver, and how it ranks the target's rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_curve

from tlcore.experiments.run import Row, Voter, plain
from tlcore.experiments.scoring import by_class
from tlcore.experiments.settings import method_title
from tlcore.experiments.trial import Recorder
from tlcore.methods.dam.estimator import AdaptationStep, DomainAdaptationMachine
from tlcore.methods.registry import BASELINE as NO_TRANSFER
from tlcore.methods.steps import Step
from tlcore.notes import counted
from tlcore.plots.bars import bar_chart, grouped_bars
from tlcore.plots.curves import Line, line_chart
from tlcore.plots.figure import BASELINE, METHOD, colour
from tlcore.plots.points import point_chart
from tlcore.views import classifier
from tlcore.views.base import (
    Figures,
    Frame,
    Report,
    StepAxis,
    curve,
    objective_chart,
    step_chart,
    with_pinned,
)
from tlcore.views.pushes import VoteRecorder
from tlcore.views.rows import figures as row_figures

MOST_POINTS = 1500
ADAPTATION_MACHINE = [
    (
        r"\gamma_s \propto \exp(-\beta\, \mathrm{MMD}_s^{\,\rho})",
        "Each source has a classifier $f_s$. Its weight falls with the distance between its rows and the "
        "target's. That distance looks at features only, so it cannot see wrong labels.",
    ),
    (
        r"\tilde y(x) = \sum_s \gamma_s f_s(x)",
        "An unlabelled target row gets the weighted vote as its **virtual label**. A labelled one keeps ±1.",
    ),
    (
        r"\min\; \tfrac12 \lVert w \rVert^2 + C \sum_i \ell_\varepsilon\big(w \cdot \phi(x_i) + b - f_i\big) "
        r"\\+ \tfrac{\theta}{2} \Big( \lVert f_l - y_l \rVert^2 + \sum_s \gamma_s \lVert f_u - f^s_u "
        r"\rVert^2 \Big)",
        "A new classifier learns those labels on target rows alone. Errors under $\\varepsilon$ are free, so "
        "few rows remain as support vectors, and no source is needed to predict. The solver is done when "
        "this primal meets its dual.",
    ),
]


class SourceRecorder(Recorder):
    """Records the sources' classifiers as they are trained."""

    def observe(self, step: Step) -> Row:
        if isinstance(step, AdaptationStep):
            self.facts.classifiers = [Voter(**plain(vars(each))) for each in step.classifiers]
            self.facts.n_classifiers = step.n_classifiers
        return {}


def figures(frame: Frame) -> Figures:
    facts = frame.facts
    colours = list(classifier.domain_colours(frame.run).values())
    trained = pd.DataFrame(facts.classifiers, columns=["source", "distance", "weight"])
    sources = trained.groupby("source").agg({"distance": "first", "weight": "sum"}).reindex(facts.sources)
    total = counted(facts.n_classifiers, "classifier") if facts.n_classifiers else "…"
    dual = [curve("Dual", frame.history, "dual", BASELINE)]
    return {
        **row_figures(frame),
        "weights": bar_chart(
            f"Weights: {len(trained)} of {total} trained", sources["weight"], "Weight γ", ".0%", colours
        ),
        "objective": objective_chart(frame, "Primal and dual", "Objective", "Primal", dual),
        "distances": bar_chart("Distance from the target", sources["distance"], "MMD", ".3~g", colours),
    }


def more_figures(frame: Frame) -> Figures:
    vectors = with_pinned(frame, "support_vectors")
    return {
        "accuracy": classifier.accuracy_chart(frame),
        "map": classifier.class_map(frame),
        "support_vectors": step_chart(frame, "Support vectors", vectors, "Mean a class"),
    }


VIEW = replace(
    classifier.VIEW,
    estimator=DomainAdaptationMachine,
    recorders=[classifier.MapRecorder, VoteRecorder, SourceRecorder],
    figures=figures,
    more_figures=more_figures,
    caption="MMD is the distance between two domains' mean rows. The primal is the objective, and the dual a "
    "floor that rises to meet it.",
    equations=ADAPTATION_MACHINE,
    main=("kernel", "C", "theta", "epsilon", "beta"),
    defaults={"trace": True},
    story=lambda frame: ["A new classifier learns the weighted vote of the sources, on the target's rows."],
    axis=lambda frame: StepAxis("Solver steps", is_log=True),
    step_name="Solver step",
    steps_a_second=4,
)


def ranking(trial: Any, column: int) -> Report:
    """Show how the rows are ranked for the class in `column`: against the sources' vote, and the rivals."""
    dam = trial.model
    task = trial.task
    is_class = task.truth == dam.classes_[column]
    rows = np.flatnonzero(pd.isna(task.data.labels[task.target_rows]))[:MOST_POINTS]
    points = np.column_stack([dam.virtual_labels_[rows, column], dam.target_scores_[rows, column]])
    other = "Another class" if trial.facts.has_truth else "A target row"
    axes = ("Virtual label (sources' vote)", "Final score")
    colours = {other: BASELINE, "Truly this class": METHOD}
    virtual = point_chart(
        "Virtual labels against final scores", points, is_class[rows].astype(int), colours, axes
    )
    if not is_class.any():  # precision and recall need held-out labels
        return [{"virtual": virtual}]
    looks = {NO_TRANSFER: ("No transfer", BASELINE), trial.method: ("DAM", METHOD)}
    lines = []
    precisions = {}
    for index, key in enumerate(dict(trial.run.scores)):
        each = trial.fitted[key]
        precision, recall, _ = precision_recall_curve(
            is_class[task.scored], each.target_scores_[task.scored, column]
        )
        name, tint = looks.get(key, (method_title(key), colour(index - 1)))
        lines.append(Line(name, recall.tolist(), precision.tolist(), tint, width=2))
        precisions[name] = by_class(task, each, average_precision_score)
    curves = line_chart("Precision and recall", lines, "Recall", "Precision", y_format=".0%")
    tints = [line.colour for line in lines]
    bars = grouped_bars(
        "Average precision of each class", pd.DataFrame(precisions), tints, "Average precision"
    )
    return [{"virtual": virtual, "precision": curves}, {"average_precision": bars}]

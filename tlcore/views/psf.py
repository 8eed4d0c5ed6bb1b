"""PSF-MSTL: its subsets while it runs, its concepts, and what each source adds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from sklearn.base import clone
from sklearn.preprocessing import normalize

from tlcore.data.builtin import demo_text, synthetic_text
from tlcore.data.domains import DomainSet
from tlcore.experiments.run import Row, Run, plain
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.settings import build_model
from tlcore.experiments.trial import Recorder
from tlcore.features.registry import PICTURES, TEXT, is_pretrained
from tlcore.methods.contributions import estimated_worth, shapley_values
from tlcore.methods.psf.estimator import PSFMSTL, PowerSetStep
from tlcore.methods.psf.membership import documents
from tlcore.methods.steps import Step
from tlcore.pipeline.estimator import TransferPipeline
from tlcore.plots.bars import bar_chart, initials, subset_scores
from tlcore.plots.curves import Line
from tlcore.plots.figure import METHOD, colour, move, thinned
from tlcore.progress import track
from tlcore.views import classifier, convergence
from tlcore.views.base import (
    Caption,
    Figures,
    Finding,
    Frame,
    Report,
    Sentences,
    StepAxis,
    curve,
    objective_chart,
    objective_of,
    step_chart,
    title_of,
    with_pinned,
)
from tlcore.views.convergence import lowest, start_charts
from tlcore.views.pictures import address, enlarged, picture
from tlcore.views.pushes import PushRecorder
from tlcore.views.rows import figures as row_figures

SUBSET_ROWS = 2000  # of the target, on which each subset is scored at every step
MOST_CURVES = 31
MOST_NAMES = 7
MOST_EXAMPLES = 10  # concepts that are shown by pictures or by rows
EXAMPLE_CHARACTERS = 200
AGREEMENT = 0.95  # of the target's rows: starts that label so many alike agree
PLANTED = {"demo-text": demo_text.planted_concept, "synthetic-text": synthetic_text.planted_concept}
POWER_SET = [
    (
        r"X \approx F\,H\,G^\top",
        "Documents $X$ are explained by concepts $F$ (bags of words), by how much each concept serves each "
        "class ($H$), and by each document's class ($G$). For the sources $G$ is known.",
    ),
    (
        r"\min \sum_{S} \Big( \lVert X_S - [F^1_S\; F^2_S]\, H_S\, G_S^\top \rVert^2 \\"
        r"+ \lVert X_t - [F^1_S\; F^{2t}_S]\, H_S\, G_t^\top \rVert^2 \Big)",
        "Every subset $S$ of the sources is factorised with the target. Its **k1 identical** concepts $F^1$ "
        "are the same on both sides. Its **k2 alike** concepts have their own words in the target "
        "($F^{2t}$), but the same $H$, so they mean the same.",
    ),
    (
        r"G_t \leftarrow G_t \odot \sqrt{\frac{\sum_S X_t^\top P_S}{\sum_S G_t\, P_S^\top P_S}} \\"
        r"P_S = [F^1_S\; F^{2t}_S]\, H_S",
        "All subsets share one $G_t$, the target's classes, so each corrects the others. It starts from "
        "logistic regression, and then follows the target's own clusters: a gain if those are the classes, "
        "and a loss if not.",
    ),
]
START = "The target's labels start as the guess of the sources' logistic regressions."
STORY = "Each subset of the sources refines its concepts, and together they relabel the target."
RESCALED = (
    "The paper's algorithm (Eq. 20) scales each word's factors to sum to 1, so its raw objective (Eq. 5) may "
    "rise. The rescaled objective, a measure of ours, gives each word its best scale. The paper's constraint "
    "6, under Advanced, scales each concept instead, and needs no rescaling."
)


class SubsetRecorder(Recorder):
    """Records each subset of the sources within the joint model, and trained alone."""

    def observe(self, step: Step) -> Row:
        trial = self.trial
        rows = trial.unlabelled_rows
        if not isinstance(step, PowerSetStep):
            return {}
        if not trial.run.history:
            self._checked = trial.sample(rows, SUBSET_ROWS)
            self._checked_X = documents(trial.inputs(self._checked), trial.model.row_norm)
            self.facts.subsets = plain(trial.model.subsets_)
        joint = [
            trial.match(each, self._checked)
            for each in trial.model.predict_by_subset(self._checked_X, check_input=False)
        ]
        row: Row = {"subset_objectives": step.subset_objectives, "joint": joint}
        if trial.model.n_init > 1:
            labels = trial.model.restart_labels_[:, rows]
            row["starts"] = [trial.match(each, rows) for each in labels]
            row["starts_agree"] = (labels == labels[0]).all(axis=0).mean()
        return row

    def finish(self) -> None:
        trial = self.trial
        subsets = trial.model.subsets_
        curves = self.facts.alone = [[] for _ in subsets]
        last = {}
        # Each runs exactly as long as the joint model did.
        as_long = {"max_iter": trial.model.n_iter_, "tol": 0.0, "stopping": None, "subset_weights": None}
        for subset, scores in track(list(zip(subsets, curves, strict=True)), "training each subset alone"):
            alone = TransferPipeline(method=clone(trial.model).set_params(subsets=[subset], **as_long))
            for step in trial.iter_fit(alone):
                if step.predictions is not None:
                    last[subset] = step.predictions
                    scores.append(trial.match(step.predictions[self._checked], self._checked))
        if len(subsets) == 2 ** len(trial.task.sources) - 1:
            self.facts.contributions = plain(self._contributions(last))

    def _contributions(self, predictions: dict[Any, np.ndarray]) -> dict[str, float]:
        """Compute the sources' Shapley values. With no source at all, one can only guess."""
        task = self.trial.task
        rows = self.trial.unlabelled_rows
        if self.facts.has_truth:
            worth = {subset: self.trial.match(labels[rows], rows) for subset, labels in predictions.items()}
        else:
            worth = estimated_worth(
                task.data.X, task.data.labels, task.data.domains, task.target, predictions
            )
        return dict(shapley_values(task.sources, worth, 1 / len(self.facts.classes)))


def verdict(frame: Frame) -> Sentences:
    sentences = classifier.verdict(frame)
    objectives, scores = _starts(frame)
    if not objectives:
        return sentences
    if (share := frame.row.get("starts_agree")) is not None:  # older saved runs lack it
        evidence = f"they give {share:.1%} of the target's rows the same label."
        sentences.append(convergence.agreement(share >= AGREEMENT, evidence))
    sentences.append("The start with the lowest objective is kept.")
    if frame.facts.has_truth:
        behind = 100 * (max(line.y[-1] for line in scores) - scores[lowest(objectives)].y[-1])
        if behind >= classifier.NO_DIFFERENCE:
            sentences.append(Finding("It is not the best:", f"another is {behind:.1f} points more accurate."))
    return sentences


def figures(frame: Frame) -> Figures:
    run = frame.run
    if frame.history and "joint" not in frame.row:  # a command records no subsets
        return classifier.figures(frame)
    name = title_of(classifier.measure_of(run))
    column = objective_of(frame.history)
    title = "Objective (Eq. 5)" if column == "objective" and frame.history else title_of(column)
    objectives, scores = _starts(frame)
    return {
        **row_figures(frame),
        "accuracy": classifier.accuracy_chart(frame),
        "objective": objective_chart(frame, title, "Squared error"),
        "subsets": _subset_chart(frame, name),
        **(start_charts(objectives, scores, "Iteration", name, ".1~%", frame.span) if objectives else {}),
    }


def _subset_chart(frame: Frame, measure: str) -> Figure:
    run = frame.run
    joint = frame.by_step("joint") or [[]]
    # The subsets are trained alone after the fit, one by one.
    alone = [
        [each[place] if place < len(each) else None for each in run.facts.alone]
        for place in thinned(range(len(frame.history)))
    ] or [[]]
    subsets = run.facts.subsets if frame.history else []
    baseline = baseline_score(run, "accuracy")
    chart = subset_scores(measure, subsets, joint[-1], alone[-1], baseline, classifier.domain_colours(run))
    return move(move(chart, 0, "y", joint), 1, "y", alone)


def more_figures(frame: Frame) -> Figures:
    if "joint" not in frame.row:
        return {}
    score = title_of(classifier.measure_of(frame.run))
    raw = step_chart(
        frame, "Raw objective (Eq. 5)", [curve("This run", frame.history, "objective")], "Squared error"
    )
    return {
        "map": classifier.class_map(frame),
        "joint": _by_subset(frame, "joint", "Subsets within the joint model", score, ".1~%"),
        "flips": step_chart(frame, "Labels flipped a step", with_pinned(frame, "flips"), "Target rows"),
        "subset_objectives": _by_subset(
            frame, "subset_objectives", "Objective of each subset", "Squared error"
        ),
        "raw_objective": None if objective_of(frame.history) == "objective" else raw,
    }


def _by_subset(frame: Frame, column: str, title: str, y_title: str, y_format: str = "") -> Figure:
    """Draw a line for each subset. A single source has its domain's colour, and all together the method's."""
    sources = frame.facts.sources
    colours = {(name,): tint for name, tint in classifier.domain_colours(frame.run).items()}
    colours[tuple(sources)] = METHOD
    lines = [
        Line(
            initials(subset, sources),
            [row["iteration"] for row in frame.history],
            [row[column][index] for row in frame.history],
            colours.get(tuple(subset), colour(index + 1)),
            "solid" if tuple(subset) in colours else "dot",
            1.8,
            grows=True,
        )
        for index, subset in enumerate(frame.facts.subsets[:MOST_CURVES])
    ]
    chart = step_chart(frame, title, lines, y_title, y_format=y_format)
    return chart.update_layout(showlegend=len(lines) <= MOST_NAMES)  # hovering still names each line


def _starts(frame: Frame) -> tuple[list[Line], list[Line]]:
    """Make each start's objective and score, if the fit has several."""
    paths = frame.facts.convergence.starts
    rows = frame.history[: min(map(len, paths), default=0)]  # the newest step may not be measured yet
    objectives = []
    scores = []
    for index, points in enumerate(paths if rows and len(paths) > 1 else ()):
        line = curve(f"Start {index + 1}", rows, "objective")
        objectives.append(replace(line, y=[point.objective for point in points[: len(rows)]]))
        scores.append(replace(line, y=[row["starts"][index] for row in rows]))
    return objectives, scores


VIEW = replace(
    classifier.VIEW,
    estimator=PSFMSTL,
    recorders=[classifier.MapRecorder, PushRecorder, SubsetRecorder],
    verdict=verdict,
    figures=figures,
    more_figures=more_figures,
    story=lambda frame: [STORY if frame.row["iteration"] else START],
    axis=lambda frame: StepAxis("Iteration", build_model(frame.run.settings).max_iter),
    step_name="Iteration",
    caption=RESCALED,
    equations=POWER_SET,
    main=("k", "k1", "k2", "max_iter", "refine_iter"),
)


class Concept(NamedTuple):
    label: Any  # the class that it serves most
    share: float  # of its weight, which goes to that class
    source: np.ndarray  # a weight for each feature
    target: np.ndarray


def concepts(trial: Any, subset: int = -1) -> Report:
    """Show the identical and the alike concepts of one subset, the most telling first."""
    identical, alike = rank_concepts(trial.model, subset)
    return [
        Finding("Identical concepts", "have the same features in the sources and the target."),
        _concept_table(trial, identical, {"Both": "source"}),
        Finding("Alike concepts", "serve the same class on both sides, each side with its own features."),
        _concept_table(trial, alike, {"Sources": "source", "Target": "target"}),
    ]


def _concept_table(trial: Any, found: list[Concept], sides: dict[str, str]) -> Any:
    """Show concepts by their pixels, their top words, or where features have no names, their nearest rows."""
    data = trial.task.data
    if not found:
        return Caption("This run has none.")
    by_examples = data.kind == PICTURES or is_pretrained(data.features)
    if by_examples or data.features.pixel_shape:
        found = found[:MOST_EXAMPLES]
    table = pd.DataFrame({"Class": [f"{each.label} ({each.share:.0%})" for each in found]})
    for name, side in sides.items():
        weights = np.array([getattr(each, side) for each in found])
        if data.features.pixel_shape:
            table[name] = [address(enlarged(data, row)) for row in weights]
        elif by_examples:
            count = (6 if data.kind == PICTURES else 2) // len(sides)
            for rank, nearest in enumerate(_nearest_rows(trial, name, weights)[:count], 1):
                table[f"{name}: example {rank}"] = [_example(data, row) for row in nearest]
        else:
            names = trial.pipeline.input_names()
            words = [top_words(row, names) for row in weights]
            if planted_concept := PLANTED.get(trial.settings.data):
                table[f"{name}: planted as"] = [_main_planting(map(planted_concept, each)) for each in words]
            table[f"{name}: top {'words' if data.kind == TEXT else 'features'}"] = list(map(", ".join, words))
    return table


def _nearest_rows(trial: Any, side: str, weights: np.ndarray) -> np.ndarray:
    """Rank one side's rows by how nearly they point the way of each concept: ranks x concepts."""
    task = trial.task
    in_target = task.data.domains == task.target
    among = np.flatnonzero((in_target == (side == "Target")) | (side == "Both"))
    X = normalize(trial.pipeline.inputs_.join([task.data.X[among]]))
    return among[np.argsort(-(X @ weights.T), axis=0, kind="stable")]


def _example(data: DomainSet, row: int) -> str:
    if data.kind == PICTURES:
        return address(picture(data, row))
    return data.rows[data.text_column].iloc[row][:EXAMPLE_CHARACTERS]


def _main_planting(concepts: Iterable[str]) -> str:
    """Name the commonest of some words' planted concepts. Filler is everywhere, so it comes last."""
    planted = Counter(concept for concept in concepts if concept != "filler")
    return planted.most_common(1)[0][0] if planted else "filler"


def rank_concepts(method: PSFMSTL, subset: int) -> tuple[list[Concept], list[Concept]]:
    """List the identical and the alike concepts of one subset, the most telling first."""
    factors = method.factors_[subset]
    identical, in_sources, in_target = factors.word_distributions()
    of_identical, of_alike = np.split(factors.associations, [len(identical)])

    def ranked(source: np.ndarray, target: np.ndarray, weights: np.ndarray) -> list[Concept]:
        order = np.argsort(weights.mean(axis=1) - weights.max(axis=1), kind="stable")
        return [
            Concept(
                method.classes_[weights[j].argmax()],
                weights[j].max() / weights[j].sum(),
                source[j],
                target[j],
            )
            for j in order
        ]

    return ranked(identical, identical, of_identical), ranked(in_sources, in_target, of_alike)


def top_words(weights: np.ndarray, words: np.ndarray, count: int = 8) -> list[str]:
    """List a concept's heaviest words, but none with under a fiftieth of the first one's weight."""
    best = np.argsort(-weights, kind="stable")[:count]
    return words[best[weights[best] >= weights[best[0]] / 50]].tolist()


def contributions(run: Run) -> Report:
    """Show what each source adds to the accuracy."""
    facts = run.facts
    if facts.contributions is None:
        return ["Contributions need the whole power set, with each subset trained alone. Run it to the end."]
    gains = pd.Series(facts.contributions)[facts.sources]
    basis = "With no target labels, a label-free estimate stands in for accuracy."
    if facts.has_truth:
        guessing = 1 / len(facts.classes)
        basis = (
            f"They add up to the step from guessing ({guessing:.1%}) to all sources merged "
            f"({guessing + gains.sum():.1%}). No transfer reaches {baseline_score(run, 'accuracy'):.1%}."
        )
    colours = list(classifier.domain_colours(run).values())
    bars = bar_chart("Each source's gain over guessing", 100 * gains, "Points of accuracy", "+.1f", colours)
    return [
        Finding(
            "These gains are over guessing, not over no transfer,",
            f"so all can be positive when transfer hurts. {basis}",
        ),
        {"contributions": bars},
        Caption(
            "Exact Shapley values: a source's mean gain on joining a subset that is trained alone. One run "
            "is noisy, since a subset alone may name the target's clusters rightly or wrongly by luck."
        ),
    ]

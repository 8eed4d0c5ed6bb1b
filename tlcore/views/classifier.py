"""What every classifier shows, a stranger's too: its score against the baseline, and a map of the target."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import normalize

from tlcore.data.domains import DomainTask
from tlcore.experiments import scoring
from tlcore.experiments.classification import LARGE_DISAGREEMENT
from tlcore.experiments.results.labelling import ASSUMPTION
from tlcore.experiments.run import Map, Row, Run
from tlcore.experiments.runner import baseline_score
from tlcore.experiments.settings import load_data
from tlcore.experiments.trial import Recorder
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.registry import TABLE_BASELINE
from tlcore.methods.shared.goals import ACCURACY, GOAL_TITLES
from tlcore.methods.shared.problem import Matrix
from tlcore.methods.shared.scaling import are_histograms, dense, standard_deviations
from tlcore.methods.steps import Step
from tlcore.notes import counted
from tlcore.pipeline.reasons import BY_COLUMNS, class_effects, explain_document, named_value, top_reasons
from tlcore.plots.bars import bar_chart
from tlcore.plots.curves import level
from tlcore.plots.figure import HARM, METHOD, colour, dots, move
from tlcore.plots.grids import heat_map
from tlcore.plots.points import SYMBOLS, point_chart
from tlcore.views import rows
from tlcore.views.base import (
    Caption,
    Figures,
    Finding,
    Frame,
    Metric,
    Report,
    Sentences,
    View,
    in_words,
    own_curves,
    own_metrics,
    score_bars,
    score_lines,
    step_chart,
    title_of,
)
from tlcore.views.rows import FOLLOWED_ROWS, RowRecorder, class_colours

MAP_SOURCE_ROWS = 200
HOLDS = (
    f"the text, picture or cells of up to {FOLLOWED_ROWS} target rows, with their labels and predictions, "
    f"and the labels and map points of {MAP_SOURCE_ROWS} source rows"
)
NO_DIFFERENCE = 0.5  # points of accuracy
MOST_BARS = 12  # of words, or of columns
EVIDENCE = {
    "candidate": ("Method", ""),
    "accuracy": ("Validation accuracy", ".1%"),
    "balanced_accuracy": ("Validation balanced accuracy", ".1%"),
    "f1": ("Validation F1", ".1%"),
    "with uneven classes": ("With uneven classes", ".1%"),
    "on your labels": ("On your labels", ".1%"),
    "gain": ("Gain", "+.1%"),
    "error": ("Margin of error", ".1%"),
    "verdict": ("Verdict", ""),
}
SOURCES = {
    "source": ("Source", ""),
    "rows": ("Labelled rows", ","),
    "accuracy": ("Accuracy on the other sources", ".1%"),
    "agreement": ("Agrees on the target", ".1%"),
    "used": ("Used", ""),
}


class MapRecorder(Recorder):
    """Records some rows of the sources and the target on a plane."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        data: Any = load_data(trial.settings, trial.user_data)
        self.facts.domains = data.domain_names  # a domain's colour follows its place among all domains
        task = self._task = trial.task
        taught = np.setdiff1d(np.flatnonzero(pd.notna(task.data.labels)), task.target_rows)
        self._target = trial.sample(trial.unlabelled_rows, FOLLOWED_ROWS)
        self._rows = np.append(task.target_rows[self._target], trial.sample(taught, MAP_SOURCE_ROWS))

    def observe(self, step: Step) -> Row:
        if self.trial.run.history:  # after the first point, which must not wait for it
            self._place()
        return {}

    def finish(self) -> None:
        self._place()
        if hasattr(self.trial.model, "adapted_rows"):
            self.facts.adapted_maps = self._maps(self.trial.adapted(self._rows))

    def _place(self) -> None:
        if self.facts.map is None:
            self.facts.map, self.facts.source_map = self._maps(self._task.data.X[self._rows])

    def _maps(self, X: Any) -> list[Map]:
        """Map the target's rows and the sources' on one plane."""
        count = len(self._target)
        points = _map_rows(X).round(4).tolist()
        target = Map(points[:count], self._task.truth[self._target].tolist())
        return [target, Map(points[count:], self._task.data.labels[self._rows[count:]].tolist())]


def measure_of(run: Run) -> str:
    """Name the column that scores a step. Without true labels, that is the agreement with no transfer."""
    return "accuracy" if run.facts.has_truth else "agreement"


def domain_colours(run: Run) -> dict[str, str]:
    """Give each source the colour that it has on every page."""
    domains = run.facts.domains or run.facts.sources
    return {source: colour(domains.index(source)) for source in run.facts.sources}


def headline(frame: Frame) -> list[Metric]:
    facts = frame.facts
    if facts.has_truth:
        pooled = "Logistic regression on all labelled rows, pooled."
        metrics = [
            Metric("Target accuracy", frame.row.get("accuracy")),
            Metric("No transfer", baseline_score(frame.run, "accuracy"), help=pooled),
            Metric("Majority class", facts.majority, help="Always the largest class."),
        ]
    else:
        metrics = [
            Metric("Agreement with no transfer", frame.row.get("agreement")),
            Metric("Target rows", facts.target_rows, ","),
        ]
    if facts.estimate and frame.is_last:
        shown = None if facts.estimate.accuracy is None else "{:.0%} to {:.0%}".format(*facts.estimate.range)
        metrics.append(
            Metric("Estimated accuracy", shown, "", ASSUMPTION if shown else facts.estimate.caveat)
        )
    return metrics + rows.counts(frame) + own_metrics(frame)


def verdict(frame: Frame) -> Sentences:
    estimate = frame.facts.estimate
    accuracy = frame.row.get("accuracy")
    sentences = _without_truth(frame) if accuracy is None else _against_baseline(frame.run, accuracy)
    sentences += rows.summary(frame)
    if choice := frame.facts.choice:
        sentences.append(f"AutoTransfer chose: {choice}.")
    if estimate:
        sentences.append(str(estimate))
        if accuracy is not None and not estimate.low <= accuracy <= estimate.high:
            sentences.append(Finding("The true accuracy is outside that range.", "", "bad"))
    return sentences


def _without_truth(frame: Frame) -> Sentences:
    estimate = frame.facts.estimate
    known = "can only be estimated" if estimate and estimate.accuracy is not None else "is unknown"
    share = 1 - frame.row["agreement"]
    differ = f"{share:.0%} of the predictions differ from no transfer."
    return [
        f"The target has no held-out labels, so its accuracy {known}.",
        Finding(differ, "Label some rows on the Predict page.", "doubtful")
        if share > LARGE_DISAGREEMENT
        else differ,
    ]


def _against_baseline(run: Run, accuracy: float) -> Sentences:
    goal = run.settings.parameters.get("goal", ACCURACY)
    own = run.own_scores
    if goal != ACCURACY and goal in own:  # which gives up accuracy on purpose
        best = max(each.get(goal, 0) for each in run.scores.values() if each is not own)
        rest = f"against {best:.1%} at best for the other methods, which aim at accuracy."
        return [Finding(f"The goal, {GOAL_TITLES[goal]}, is {own[goal]:.1%},", rest)]
    baseline = baseline_score(run, "accuracy") or 0
    rival = "simply pooling the sources"
    if TABLE_BASELINE in run.scores and run.settings.method != TABLE_BASELINE:  # trees are no transfer either
        trees = run.scores[TABLE_BASELINE]["accuracy"]
        rival = f"the better of plain regression ({baseline:.1%}) and plain trees ({trees:.1%})"
        baseline = max(baseline, trees)
    gain = round(100 * accuracy, 1) - round(100 * baseline, 1)  # of the numbers as they are shown
    if abs(gain) < NO_DIFFERENCE:
        return [Finding("Transfer makes no difference here:", f"{rival} does as well.")]
    if gain > 0:
        return [Finding("Transfer helps:", f"{gain:.1f} points above {rival}.", "good")]
    return [Finding("Transfer hurts:", f"{-gain:.1f} points below {rival}.", "bad")]


def figures(frame: Frame) -> Figures:
    if not frame.history:
        return {}
    maps = {"map": class_map(frame), "adapted": class_map(frame, adapted=True)}
    if not frame.is_single:
        charts = {"accuracy": accuracy_chart(frame), "objective": None, **maps}
        return {**rows.figures(frame), **charts, **own_curves(frame)}
    counts = frame.facts.predicted
    colours = list(class_colours(counts).values())
    return {
        "accuracy": score_bars(frame, "accuracy", "Target accuracy", "Accuracy", ".1%"),
        "classes": bar_chart("Predicted classes", counts, "Target rows", ",d", colours),
        **maps,
    }


def accuracy_chart(frame: Frame) -> Figure:
    facts = frame.facts
    column = measure_of(frame.run)
    lines = score_lines(frame, column)
    if (baseline := baseline_score(frame.run, "accuracy")) is not None and facts.majority is not None:
        lines.append(level("No transfer", baseline, frame.span))
        lines.append(level("Majority", facts.majority, frame.span, dash="dot"))
    title = "Target accuracy" if facts.has_truth else "Agreement with no transfer"
    return step_chart(frame, title, lines, title_of(column), ".0%")


def class_map(frame: Frame, adapted: bool = False) -> Figure | None:
    """Draw the target's rows by their predicted class, over the sources' by their true one."""
    facts = frame.facts
    target, sources = (facts.adapted_maps or (None, None)) if adapted else (facts.map, facts.source_map)
    if target is None or not frame.history:
        return None
    codes = np.array(frame.by_step("shown"))
    truth = pd.Index(facts.classes).get_indexer(target.truth)
    wrong = (codes != truth) & pd.notna(target.truth)
    colours = class_colours(facts.classes)
    title = "Sources ○ and target ●, × wrong" if facts.has_truth else "Sources ○ and target ●"
    under = []
    if sources:
        rings = {"color": [colours[label] for label in sources.truth], "symbol": "circle-open", "size": 6}
        under = [
            dots(
                sources.points,
                marker=rings,
                opacity=0.45,
                hoverinfo="name",
                name="A source row",
                showlegend=False,
            )
        ]
    title = "After adaptation" if adapted else title
    chart = point_chart(title, target.points, codes[-1], colours, under=under)
    move(chart, len(under), "marker.color", codes.tolist(), list(colours.values()))
    return move(chart, len(under), "marker.symbol", wrong.astype(int).tolist(), SYMBOLS)


VIEW = View(
    DomainClassifier, [MapRecorder, RowRecorder], headline, verdict, figures, panel=rows.panel, holds=HOLDS
)


def confusion(task: DomainTask, predictions: np.ndarray) -> Report:
    """Show which classes are taken for which, if the target has held-out labels."""
    if not task.scored.any():
        return []
    table = scoring.confusion(task, predictions)
    scored = counted(task.scored.sum(), "target row whose label", "target rows whose labels")
    matrix = heat_map("Confusion matrix", table, "Predicted", "True", number_format="d")
    return [Caption(f"Scored on {scored} no method saw."), {"confusion": matrix}]


def choice(auto: Any) -> Report:
    """Show what AutoTransfer chose, what it rejected, and how well each source does alone."""
    used = [
        f"No: {auto.left_out_[name]}" if name in auto.left_out_ else "Yes" for name in auto.sources_["source"]
    ]
    return [
        *auto.explanation_.split("\n\n"),
        in_words(auto.evidence_, EVIDENCE),
        Caption(
            f"The gain is over the baseline, which here is: {auto.learner_}. The more the winner's gain "
            "exceeds its margin of error, the more of the baseline's labels it may change."
        ),
        in_words(auto.sources_.assign(used=used).dropna(axis="columns", how="all"), SOURCES),
        Caption(
            "A regression learns from each source alone. It is scored on the other sources, whose labels "
            "are known, and compared with the final predictions for the target."
        ),
    ]


def document_reasons(model: Any, baseline: Any, document: str) -> Report:
    """Classify a text, and show the words behind its class."""
    label, pulls = explain_document(model.model(), document)
    x_title = "Loss of lead without the word (the strongest is 1)"
    return [
        Finding(f"Prediction: {label}.", f"With no transfer: {baseline.predict([document])[0]}."),
        {"words": _effect_bars(f"Words for and against {label}", pulls, x_title)},
    ]


def column_reasons(model: Any, task: DomainTask, effects: pd.DataFrame, place: int) -> Report:
    """Show which columns matter: by their `effects` on a sample of the target, and for the row at `place`."""
    saved = model.model()
    target = task.data.raw.iloc[task.target_rows]
    row = target.iloc[[place]]
    own = class_effects(saved, row, target)
    label = saved.predict(row).outcomes[0]
    why = top_reasons(row, own)[0] or "no column speaks for it more than typical values would"
    by_value = own.iloc[0].rename(lambda name: named_value(name, row[name].astype(object).iloc[0]))
    overall = f"Mean size of the effect, on {len(effects):,} rows"
    return [
        Finding(f"The model predicts {label}:", f"{why}."),
        {
            "row": _effect_bars(f"For and against {label}", by_value, "Effect, in log-odds"),
            "columns": _effect_bars("Which columns matter", effects.abs().mean(), overall),
        },
        Caption(BY_COLUMNS),
    ]


def _effect_bars(title: str, effects: pd.Series, x_title: str) -> Figure:
    largest = effects.sort_values(key=abs, ascending=False).head(MOST_BARS).sort_values(ascending=False)
    return bar_chart(title, largest, x_title, ".2f", np.where(largest >= 0, METHOD, HARM).tolist())


def _map_rows(X: Matrix) -> np.ndarray:
    """Project a thousand rows or so on their two main directions. Two features are their own map."""
    if X.shape[1] == 2:
        return dense(X)
    if X.shape[0] < 2:
        return np.zeros((X.shape[0], 2))
    # Histograms are compared by direction, and measurements in standard deviations.
    scaled = normalize(X) if sparse.issparse(X) or are_histograms(X) else X / standard_deviations(X)
    # With the linear kernel this is PCA, which then takes sparse rows and few columns alike.
    return KernelPCA(2, eigen_solver="dense").fit_transform(scaled)

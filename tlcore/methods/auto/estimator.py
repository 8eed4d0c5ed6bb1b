from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tlcore.methods.auto.blend import (
    AccuracyEstimator,
    Blend,
    HeldOut,
    LogOdds,
    Mixer,
    clearly_differ,
    log_scores,
)
from tlcore.methods.auto.candidates import Candidate, build_candidates, view_columns, view_of
from tlcore.methods.auto.explanation import Explanation, score_sources
from tlcore.methods.auto.validation import PLAIN, Validation, choose, validate, with_validated_reach
from tlcore.methods.classifier import Estimate, ProbabilisticClassifier
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.screening import doubtful_sources
from tlcore.methods.shared.divergence import one_class, unlike_sources
from tlcore.methods.shared.goals import ACCURACY, GOAL_TITLES, Goal
from tlcore.methods.shared.neighbours import Graph
from tlcore.methods.shared.problem import UNLABELLED, Matrix, Problem, Size
from tlcore.methods.shared.scaling import LEAST_ROWS, Directions, are_directions
from tlcore.methods.shared.shares import CLASS_PRIOR, HeldShares, missed_shares, stated_shares
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import Step, with_settings
from tlcore.notes import Note
from tlcore.parameters import Parameter

MAPPING = Parameter("", "", choices=(None,), also=(Mapping,))


@with_settings
class AutoTransfer(ProbabilisticClassifier):
    """Validates several methods on the sources, and mixes the winner with a baseline.

    The baseline is a logistic regression or, on a table, an even blend of that and boosted trees. The
    winner's validated gain caps how many of the baseline's labels it may change.

    Parameters
    ----------
    goal : {"accuracy", "balanced_accuracy", "f1"}, default="accuracy"
        Decides the choice and the thresholds, so a row's label need not be its most probable class.
    positive : label, optional
        The class whose F1 is the goal. By default the rarest.
    class_prior : "sources" or mapping, optional
        The target's class shares, if you know them.
    candidates : mapping, optional
        Classifiers of your own by name, which are tried beside the built-in ones.
    views : mapping, optional
        The widths of consecutive blocks of X's columns, by name, which each describe the whole row. The
        baseline sees the first.
    target : str, optional
        The target domain's name. Without it, the target is the rows without a label.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    transduction_ : ndarray
        A label for each row of X. Given labels are kept.
    history_ : DataFrame
        A row for each training step, with its "objective".
    choice_, learner_ : str
        The names of the winner and of the baseline. `model_` is the winner, fitted.
    explanation_ : str
        What was chosen and why.
    evidence_ : DataFrame
        Each candidate's score in validation, its "gain" over the baseline, that gain's margin of "error",
        and the "verdict".
    sources_ : DataFrame
        Each source's accuracy alone. `left_out_` names those not used, each with the reason.
    accuracy_range_ : tuple of float
        Where the accuracy on the target's unlabelled rows probably lies. `estimated_accuracy_` is the best
        guess. Both are NaN where the data cannot support them, and `estimate()` then says why.
    warnings_ : list of str
        Signs that the labels cannot be trusted.

    Examples
    --------
    >>> from tlcore import AutoTransfer
    >>> from tlcore.data.catalog import load_dataset
    >>> from tlcore.data.domains import make_task
    >>> task = make_task(load_dataset("synthetic-text"))  # which hides the target's labels
    >>> data = task.data
    >>> model = AutoTransfer(target=task.target).fit(data.X, data.labels, domains=data.domains)
    >>> bool((model.transduction_[task.target_rows] == task.truth).mean() > 0.8)
    True
    """

    PARAMETERS: ClassVar = {
        "goal": Parameter(
            "Goal",
            "Balanced accuracy counts each class alike. F1 is for finding one rare class.",
            choices=tuple(GOAL_TITLES),
        ),
        "positive": Parameter(
            "Class to find",
            "The class whose F1 is the goal. Default: the rarest.",
            choices=(None,),
            also=(str, Real, np.bool_),
        ),
        "class_prior": CLASS_PRIOR,
    }
    COMPARES_FEATURES = True
    goal: str = ACCURACY
    positive: Any = None
    class_prior: Any = None
    candidates: Mapping[str, Any] | None = None
    views: Mapping[str, int] | None = None

    def estimate(self) -> Estimate:
        return self._mixed.estimate

    def tuned_goal(self) -> Goal:
        return self._mixed.goal

    @property
    def estimated_accuracy_(self) -> float:
        return self.estimate().point

    @property
    def accuracy_range_(self) -> tuple[float, float]:
        return self.estimate().range

    @property
    def explanation_(self) -> str:
        shares = getattr(self.model_, "class_shares_", None) if self._shares is None else self._shares
        return self._explanation.text(self._mixed, self.classes_.tolist(), self._by_class(shares))

    @property
    def warnings_(self) -> list[str]:
        return [note.text for note in self.notes() if note.is_warning]

    def notes(self) -> list[Note]:
        labels = self._outcomes[self.target_rows_]
        if self._shares is not None:
            return super().notes() + missed_shares(self._shares, self.classes_, labels)
        advice = " To find a rare class, make F1 the goal." if self.goal == ACCURACY else ""
        lopsided = one_class(labels[self._problem.is_open])
        return [replace(note, text=note.text + advice) for note in lopsided] + super().notes()

    @property
    def sources_(self) -> pd.DataFrame:
        table = self._explanation.source_scores.copy()
        codes = self.tuned_goal().decide(self.target_scores_)
        table["agreement"] = [np.mean(own == codes) for own in table.pop("codes")]
        return table.assign(used=[name not in self.left_out_ for name in table["source"]])

    def memory_bytes(self, size: Size) -> float:
        """One more copy of X, beside the largest candidate. PSF-MSTL is the largest only on words."""
        models = [DomainAdaptationMachine(), *([] if size.is_dense else [PSFMSTL(subsets="merged")])]
        return max(model.memory_bytes(size) for model in models) + 10.0 * size.values

    def _steps(self, problem: Problem) -> Iterator[Step]:
        MAPPING.check("candidates", self.candidates)
        MAPPING.check("views", self.views)
        seed = self._seed()
        views = view_columns(self.views, problem.X.shape[1])
        goal = Goal.of(self.goal, self.positive, problem.classes, problem.codes[problem.is_known])
        self._shares = shares = stated_shares(self.class_prior, problem)
        first = view_of(problem, next(iter(views.values())))
        has_target = problem.is_open.sum() >= LEAST_ROWS

        yield Step(phase="checking the sources' labels")
        doubtful = doubtful_sources(first, seed)
        source_scores = score_sources(first, seed)
        candidates = build_candidates(
            first,
            views,
            self._by_class(shares),
            self.candidates or {},
            bool(doubtful),
            target=self.target,
            random_state=seed,
        )
        validation = Validation(problem, doubtful, shares, seed)
        folds = [*validation.source_folds(), *(validation.target_folds() if has_target else [])]
        tried = {
            name: each for name, each in candidates.items() if each.is_baseline or (has_target and folds)
        }
        scores = validate(tried, folds)
        labelled_X = first.X[problem.known_rows]
        unlabelled_X = first.X[problem.open_rows]
        self.learner_ = next(iter(tried))
        self.choice_, change_cap, evidence = choose(scores, goal)
        self._explanation = Explanation(
            candidates,
            self.learner_,
            self.choice_,
            evidence,
            validation.builder.is_halved,
            doubtful,
            source_scores,
        )
        self._baseline = tried[self.learner_]
        self._chosen = tried[self.choice_]
        self.model_ = self._chosen.model
        self.left_out_ = {} if self._chosen is self._baseline else doubtful
        self.evidence_ = (
            evidence.rename(columns={"score": goal.name})
            .assign(
                chosen=evidence.index == self.choice_, verdict=evidence.index.map(self._explanation.verdict)
            )
            .reset_index(names="candidate")
        )

        self._notes += unlike_sources(labelled_X, unlabelled_X)
        as_directions = are_directions(first.X)

        def graph(X: Matrix) -> Graph:
            rows = Directions.of(X, as_directions)(X)
            return Graph.of(rows, np.full(X.shape[0], UNLABELLED), problem.n_classes, seed)

        held_out = [
            HeldOut(
                fold.with_shares(scores[self.learner_][fold]),
                fold.with_shares(scores[self.choice_][fold]),
                fold.whole.truth,
                graph(fold.whole.hidden_X[:, slice(*self._baseline.columns)]),
            )
            for fold in folds
            if fold.kind == PLAIN
        ]
        target_graph = graph(unlabelled_X) if has_target else None
        lacks_shift = validation.builder.is_halved and clearly_differ(labelled_X, unlabelled_X, seed)
        accuracy = AccuracyEstimator(held_out, target_graph, lacks_shift)
        goal = with_validated_reach(goal, scores[self.choice_])
        yield from self._train(problem, change_cap, goal, accuracy)

    def _train(
        self, problem: Problem, change_cap: float, goal: Goal, accuracy: AccuracyEstimator
    ) -> Iterator[Step]:
        target = problem.target_X
        held = HeldShares.of(self._shares, problem.target_codes)
        steps: Iterable[Step] = list(self._baseline.fit(problem.without([])))
        baseline = _log_odds(self._baseline).scores(target)
        mixer = Mixer(baseline, problem.is_open, change_cap, held, goal, accuracy)
        if self._chosen is not self._baseline:
            steps = self._chosen.fit(problem.without(self.left_out_))
        for step in steps:
            if step.scores is None:
                yield step
                continue
            if step.progress < 1:
                chosen = log_scores(step.scores, hasattr(self.model_, "predict_proba"))
            else:  # the very scores that `predict` gives
                chosen = _log_odds(self._chosen).scores(target)
            self._mixed = mixer.mix(chosen)
            yield replace(step, scores=self._mixed.probabilities, metrics={})

    def _by_class(self, shares: np.ndarray | None) -> dict[Any, float] | None:
        return None if shares is None else dict(zip(self.classes_.tolist(), shares.tolist(), strict=True))

    def _scorer(self) -> Scorer:
        mixed = self._mixed
        baseline = _log_odds(self._baseline)
        weight = 0.0 if self._chosen is self._baseline else mixed.weight
        return Blend(
            baseline,
            _log_odds(self._chosen) if weight else baseline,
            weight,
            mixed.inverse_temperature,
            mixed.offsets,
        )


def _log_odds(candidate: Candidate) -> LogOdds:
    return LogOdds(candidate.model.scorer(), hasattr(candidate.model, "predict_proba"), candidate.columns)
